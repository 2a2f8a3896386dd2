"""Table IV: score the raters' answers in answers/."""

from pathlib import Path

from fuzzgan.errors import some, warn
from fuzzgan.files import read_json, write_json
from fuzzgan.study.answers import read_answers
from fuzzgan.study.design import Key
from fuzzgan.study.scores import score_raters
from fuzzgan.workflow.stage import Stage
from stages.runner import run


def main(stage: Stage) -> None:
    key = Key(**read_json(stage.folder / "study.json"))
    answers = read_answers(Path("answers"), key)
    elsewhere = tuple(f"{name}-" for name in stage.general.subjects if name != stage.subject)
    refused = {k: files for k, files in answers.refused.items() if not k.startswith(elsewhere)}
    # Not an error: every experiment has a study of its own, and must still finish.
    for other, files in refused.items():
        warn([f"Refused, as answers to the study {other} and not {key.study}: {some(files)}"])
    result = {
        "study": key.study,
        "method": key.method,
        "images": len(key.labels),
        "raters": len(answers.raters),
        "scores": score_raters(answers.raters, key),
        "refused": refused,
    }
    write_json(stage.result(stage.name), result)


if __name__ == "__main__":
    run(main)
