"""Train the edit of the `refereed` method."""

from fuzzgan.workflow.train_refereed import train_refereed_step
from stages.runner import run

if __name__ == "__main__":
    run(train_refereed_step, trains=True)
