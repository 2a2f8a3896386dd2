"""Running a saved suite against a model, as a regression gate."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from torch import Tensor

from fuzzgan.files import write_bytes
from fuzzgan.fuzzing.suite import Suite

NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Outcome:
    """`before` is the answer of the model that the suite was made for."""

    file: str
    label: str
    before: str
    predicted: str


@dataclass(frozen=True)
class Replay:
    """`passed` is false only if the accuracy is below `min_accuracy`.

    The files `left_out` were marked as wrongly labelled, and count in nothing else.
    """

    tests: int
    accuracy: float
    min_accuracy: float | None
    passed: bool
    same_model: bool
    mean: list[float]
    std: list[float]
    fixed: list[Outcome]
    failing: list[Outcome]
    left_out: list[str]


def outcomes(suite: Suite, predicted: Tensor, classes: list[str]) -> tuple[list[Outcome], ...]:
    """The fixed tests and the failing ones. `classes` name the model's outputs."""
    names = suite.summary["classes"]
    answers = (each.tolist() for each in (suite.tests.labels, suite.predicted, predicted))
    rows = zip(suite.files, *answers, strict=True)
    every = [Outcome(file, names[a], names[b], classes[c]) for file, a, b, c in rows]
    return tuple([o for o in every if (o.label == o.predicted) == fixed] for fixed in (True, False))


def write_junit(replay: Replay, path: Path) -> None:
    """A case for each test."""

    def element(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
        text = {key: NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items()}
        return ElementTree.SubElement(parent, tag, text)

    root = ElementTree.Element("testsuites")
    counts = {"failures": len(replay.failing), "errors": 0, "skipped": len(replay.left_out)}
    tests = replay.tests + len(replay.left_out)
    suite = element(root, "testsuite", name="fuzzgan", tests=tests, **counts)
    for test in sorted(replay.fixed + replay.failing, key=lambda test: test.file):
        case = element(suite, "testcase", classname=test.label, name=test.file)
        if test.predicted != test.label:
            element(case, "failure", message=f"{test.label} was read as {test.predicted}")
    for file in replay.left_out:
        case = element(suite, "testcase", classname="left out", name=file)
        element(case, "skipped", message="marked as wrongly labelled")
    write_bytes(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))
