"""Train the clean generator."""

from fuzzgan.workflow.warm_start import warm_start_step
from stages.runner import run

if __name__ == "__main__":
    run(warm_start_step, trains=True)
