"""Train the classifier under test."""

from fuzzgan.workflow.train_target import train_target_step
from stages.runner import run

if __name__ == "__main__":
    run(train_target_step, trains=True)
