"""What needs no run: replaying a suite, and measuring coverage."""

from collections.abc import Sequence
from pathlib import Path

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
from fuzzgan.coverage.settings import CoverageSettings, CriterionName
from fuzzgan.data.classes import ClassList, class_list
from fuzzgan.devices import set_up
from fuzzgan.errors import FuzzGANError
from fuzzgan.evaluation.junit import require_junit_place, write_junit
from fuzzgan.evaluation.replay import Replay
from fuzzgan.own.measuring import Coverage, coverage_of
from fuzzgan.own.replaying import replay_on
from fuzzgan.own.settings import Policy
from fuzzgan.params import own_policy, own_sections, split_changes
from fuzzgan.settings import (
    changed,
    default_params,
    validate,
)
from fuzzgan.target.settings import ModelSettings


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
    names = None if classes is None else class_list(classes)
    if junit:
        require_junit_place(Path(junit))
    lists, compute = paths(wrong_labels), set_up(general)
    result = replay_on(Path(suite), lists, checked, given, names, min_accuracy, compute)
    if junit:
        write_junit(result, Path(junit))
    return result


@entry_point
def measure_coverage(
    model: AnyModel,
    data: Place,
    *,
    reference: Place | None = None,
    criteria: Sequence[CriterionName] | None = None,
    settings: Settings = None,
) -> Coverage:
    """Measure a suite, or the held-out images of `data`, or all of them if it has no splits.

    KMNC, NBC and SNAC need ranges: from `reference`, `data`'s training split, or the suite's own.
    """
    (general, changes), (fields, given) = general_and_rest(None, settings), described(model)
    params = default_params()
    for_policy, rest = split_changes(only(changes, "coverage", "reading"), Policy)
    sections = changed(own_sections(params, "drawings", general.budget), rest)
    return coverage_of(
        validate(ModelSettings, fields),
        given,
        Path(data),
        Path(reference) if reference else None,
        criteria,
        validate(CoverageSettings, sections["coverage"], "coverage"),
        own_policy(params, general.budget, for_policy).reading,
        set_up(general),
    )
