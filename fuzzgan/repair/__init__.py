"""Mending a model by a closed loop, and judging the result on what it did not see."""
