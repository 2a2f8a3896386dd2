"""Measure the radii, and check the referee."""

from fuzzgan.steps.calibrate import calibrate
from stages.runner import run

if __name__ == "__main__":
    run(calibrate)
