"""Train the referee or the auditor."""

from fuzzgan.workflow.train_judge import train_judge_step
from stages.runner import run

if __name__ == "__main__":
    run(train_judge_step, trains=True)
