"""Measure the radii, and check the referee."""

from fuzzgan.steps.calibrate import calibrate
from fuzzgan.steps.conditions_oracle import fit_oracle
from stages.runner import run

if __name__ == "__main__":
    run(calibrate, conditions=fit_oracle)
