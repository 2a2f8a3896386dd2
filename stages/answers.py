"""Table IV: score the raters' answers in answers/."""

from pathlib import Path
from typing import Annotated, Any

from fuzzgan.core.errors import some, warn
from fuzzgan.core.files import write_json
from fuzzgan.paper.study.answers import read_answers
from fuzzgan.paper.study.design import Key
from fuzzgan.paper.study.scores import score_raters
from fuzzgan.steps.job import File, Json, Result, Subject, Top
from stages.runner import run


def main(
    subject: Subject,
    subjects: Annotated[list[str], Top("subjects")],
    stored: Annotated[dict[str, Any], Json("study.json")],
    folder: Annotated[Path, File("../../answers")],
    out: Result,
) -> None:
    answers = read_answers(folder, key := Key(**stored))
    elsewhere = tuple(f"{name}-" for name in subjects if name != subject)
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
    write_json(out, result)


if __name__ == "__main__":
    run(main)
