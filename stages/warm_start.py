"""Train the clean generator."""

from fuzzgan.steps.warm_start import train_clean_gan
from stages.runner import run

if __name__ == "__main__":
    run(train_clean_gan)
