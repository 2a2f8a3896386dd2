"""Fetch the data set."""

from fuzzgan.workflow.download import download_step
from stages.runner import run

if __name__ == "__main__":
    run(download_step)
