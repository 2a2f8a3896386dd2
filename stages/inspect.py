"""Check one of the subjects under `own`, and store its images, weights and settings."""

from fuzzgan.steps.inspect import store_inspection
from stages.runner import run

if __name__ == "__main__":
    run(store_inspection)
