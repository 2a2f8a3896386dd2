"""Train the referee or the auditor."""

from fuzzgan.steps.train_judge import train_a_judge
from stages.runner import run

if __name__ == "__main__":
    run(train_a_judge)
