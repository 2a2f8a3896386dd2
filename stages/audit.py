"""Score the suite of a user's own subject."""

from fuzzgan.workflow.audit import audit_step
from stages.runner import run

if __name__ == "__main__":
    run(audit_step)
