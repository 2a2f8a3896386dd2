"""Score the suite of a user's own subject."""

from fuzzgan.steps.audit import audit
from stages.runner import run

if __name__ == "__main__":
    run(audit)
