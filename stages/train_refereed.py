"""Train the edit of the `refereed` method."""

from fuzzgan.steps.train_refereed import train_edit
from stages.runner import run

if __name__ == "__main__":
    run(train_edit)
