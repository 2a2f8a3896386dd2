"""Decode the data set, where it needs that."""

from fuzzgan.steps.download import prepare
from stages.runner import run

if __name__ == "__main__":
    run(prepare)
