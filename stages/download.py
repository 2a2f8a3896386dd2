"""Fetch the data set."""

from fuzzgan.steps.download import download
from stages.runner import run

if __name__ == "__main__":
    run(download)
