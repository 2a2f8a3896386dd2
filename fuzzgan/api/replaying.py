"""Running a suite against a model, as a regression gate."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import torch

from fuzzgan.api.arguments import (
    AnyModel,
    Place,
    Places,
    Settings,
    described,
    entry_point,
    general_and_rest,
    only,
    paths,
)
from fuzzgan.checking.suite_fit import Fitted, fit_to_suite, own_input
from fuzzgan.classifiers.adapter import Adapter
from fuzzgan.classifiers.opaque import is_identified
from fuzzgan.classifiers.preflight import check_classes
from fuzzgan.classifiers.published import published
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.classifiers.white_box import logits_of, predict
from fuzzgan.core.devices import set_up
from fuzzgan.core.errors import FuzzGANError, some
from fuzzgan.core.settings import validate
from fuzzgan.layouts.listing import composed
from fuzzgan.reading.classes import ClassList, class_list
from fuzzgan.suites.junit import require_junit_place, write_junit
from fuzzgan.suites.replay import Replay, outcomes
from fuzzgan.suites.review import load_reviewed
from fuzzgan.suites.suite import Suite

# Failing tests in an assertion's message.
NAMED = 20


def _answers_as_before(network: Adapter, suite: Suite) -> bool:
    """Given the suite's input. A wrapper round the same weights changes their fingerprint."""
    with suppress(FuzzGANError), network.trying(**dict(own_input(suite))):
        return torch.equal(predict(network, suite.tests.pixels), suite.predicted)
    return False


def _replayed(
    suite: Suite, left_out: list[str], fitted: Fitted, names: list[str], min_accuracy: float | None
) -> Replay:
    check_classes(network := fitted.network, names, "suite")
    logits = logits_of(network, suite.tests.pixels)
    if logits.isnan().any():  # argmax would call that a class, and might pass the gate.
        raise FuzzGANError("The model's outputs are NaN for some tests.")
    fixed, failing = outcomes(suite, logits.argmax(1), names)
    accuracy, notes = len(fixed) / len(suite.tests), list(fitted.notes)
    if resampled := "size" in fitted.changes:
        sizes = suite.summary["image_shape"][1:], network.preprocessing.size
        notes.append(
            "The tests were resampled from {}x{} to {}x{}, which alone undoes some faults.".format(
                *sizes[0], *sizes[1]
            )
        )
    is_same = fitted.same_weights and (
        is_identified(network.model) or torch.equal(logits.argmax(1), suite.predicted)
    )
    changes = fitted.changes + ([] if names == suite.summary["classes"] else ["class order"])
    if in_disguise := bool(changes) and (is_same or _answers_as_before(network, suite)):
        notes.append(
            f"This is the suite's own model with another {' and '.join(changes)}. "
            "That mends nothing, so it passes no gate."
        )
    return Replay(
        tests=len(suite.tests),
        accuracy=accuracy,
        min_accuracy=min_accuracy,
        passed=not min_accuracy or (accuracy >= min_accuracy and not in_disguise),
        same_model=is_same,
        mean=network.preprocessing.mean,
        std=network.preprocessing.std,
        fixed=fixed,
        failing=failing,
        left_out=left_out,
        resampled=resampled,
        problems=suite.summary["problems"],
        notes=notes,
        device=str(fitted.probe.device),
    )


@entry_point
def replay(
    suite: Place,
    model: AnyModel,
    *,
    min_accuracy: float | None = None,
    classes: ClassList | None = None,
    wrong_labels: Places = (),
    junit: Place | None = None,
    settings: Settings = None,
) -> Replay:
    """Run a suite against `model`. Its normalisation and classes are the suite's unless given.

    Tests in the lists `wrong_labels`, or in a wrong_labels*.csv in the suite, are left out.
    """
    if min_accuracy is not None and (isinstance(min_accuracy, str) or not 0 <= min_accuracy <= 1):
        raise FuzzGANError(f"The minimum accuracy should be from 0 to 1, not {min_accuracy!r}.")
    (general, changes), (fields, given) = general_and_rest(None, settings), described(model)
    only(changes, "device")
    checked = validate(ModelSettings, fields)
    listed = None if classes is None else class_list(classes)
    if junit:
        require_junit_place(Path(junit))
    device = set_up(general).device
    tests, left_out = load_reviewed(Path(suite), paths(wrong_labels))
    names = [composed(name) for name in listed or tests.summary["classes"]]
    if lacking := [name for name in tests.summary["classes"] if name not in names]:
        raise FuzzGANError(f"The suite has classes that --classes lacks: {some(lacking)}")
    fitted = fit_to_suite(checked, given, tests, device)
    if not listed and sorted(own := published(fitted.network.model).classes or []) == sorted(names):
        names = own
    result = _replayed(tests, left_out, fitted, names, min_accuracy)
    if junit:
        write_junit(result, Path(junit))
    return result


def assert_passes(suite: Place, model: AnyModel, min_accuracy: float = 1, **options: Any) -> Replay:
    """`replay` as a test. Its AssertionError names each failing test's cause and picture."""
    __tracebackhide__ = True  # pytest then points at the caller's line.
    if (result := replay(suite, model, min_accuracy=min_accuracy, **options)).passed:
        return result
    lines = [
        f"{len(result.failing):,} of {result.tests:,} tests fail; {min_accuracy:.0%} must pass.",
        *result.notes,
        *(
            f"{test.mistake}: {Path(suite, test.file).absolute()}"
            for test in result.failing[:NAMED]
        ),
    ]
    more = len(result.failing) - NAMED
    raise AssertionError("\n".join(lines + [f"and {more:,} more"] * (more > 0)))
