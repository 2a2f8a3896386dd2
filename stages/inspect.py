"""Check one of the subjects under `own`, and store its images, weights and settings."""

from fuzzgan.params import own_subjects
from fuzzgan.settings import read_params
from fuzzgan.workflow.inspect import inspect, inspect_step
from fuzzgan.workflow.stage import Stage
from stages.runner import PARAMS, run


def main(stage: Stage) -> None:
    params = read_params(PARAMS)
    inspect_step(stage, inspect(stage, own_subjects(params)[stage.subject], params))


if __name__ == "__main__":
    run(main)
