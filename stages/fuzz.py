"""Make one method's suite."""

from fuzzgan.workflow.fuzz import fuzz_step
from stages.runner import run

if __name__ == "__main__":
    run(fuzz_step)
