"""Decode the data set, where it needs that."""

from fuzzgan.workflow.prepare import prepare_step
from stages.runner import run

if __name__ == "__main__":
    run(prepare_step)
