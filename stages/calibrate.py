"""Measure the radii, and check the referee."""

from fuzzgan.workflow.calibrate import calibrate_step
from stages.runner import run

if __name__ == "__main__":
    run(calibrate_step)
