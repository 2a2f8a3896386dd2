"""Train the classifier under test."""

from fuzzgan.steps.train_target import train_target
from stages.runner import run

if __name__ == "__main__":
    run(train_target)
