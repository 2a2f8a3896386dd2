"""Each result as text for a person."""

from collections import Counter
from collections.abc import Sequence
from functools import singledispatch
from textwrap import fill, wrap

from tabulate import tabulate

import fuzzgan
from fuzzgan.core.errors import some
from fuzzgan.report.markdown import covered, percent
from fuzzgan.report.repair_table import HEADER, repair_rows

STARTS = {"generated": "generated images", "real": "real, held-out images"}
ORACLES = {
    "head": "a head fitted on pretrained features",
    "stock": "a stock ImageNet model",
    "referee": "your referee",
    "none": "none, so the tests will be unjudged",
}
SHOWN_FAILURES = 8


def _normalisation(mean: list[float], std: list[float]) -> str:
    return "mean {}, std {}".format(*(" ".join(f"{v:.4g}" for v in each) for each in (mean, std)))


def _table(rows: list[tuple[str, ...]], header: tuple[str, ...] = ()) -> str:
    return tabulate(rows, header, "simple" if header else "plain", disable_numparse=True)


@singledispatch
def describe(result: object) -> str:
    raise NotImplementedError(type(result))


def _framing(result: fuzzgan.Check) -> str:
    mode, scaled = result.framing["mode"], tuple(result.framing["scaled"])
    how = {"stretch": "stretched to", "cover": "scaled to cover", "within": "scaled to fit"}[mode]
    crop = "" if (mode, scaled) == ("stretch", result.shape[1:]) else ", then the centre"
    return f"{how} {scaled[0]}x{scaled[1]} ({result.framing['interpolation']}){crop}"


def _remarks(notes: list[str], problems: Sequence[str] = ()) -> list[str]:
    return [*(f"Note: {note}" for note in notes), *(f"Warning: {each}" for each in problems)]


@describe.register
def _check(result: fuzzgan.Check) -> str:
    neurons = sum(result.layers.values())
    how = "by named conditions" if result.conditions else f"from {STARTS[result.start]}"
    order = f"{result.channel_order}, " if result.shape[0] == 3 else ""
    rows: list[tuple[str, ...]] = [
        ("Images", ", ".join(f"{count:,} {split}" for split, count in result.images.items())),
        ("Classes", f"{len(result.classes):,}: {some(result.classes, 12)}"),
        (
            "Input",
            f"{'x'.join(map(str, result.shape))}, {order}{_normalisation(result.mean, result.std)}",
        ),
        ("Resizing", _framing(result)),
        ("Output", f"{result.head}: {result.outputs}" if result.head else result.outputs),
        (
            "Accuracy",
            "no labels"
            if result.accuracy is None
            else f"{result.accuracy:.1%} of {result.sample:,} images",
        ),
        ("Layers", f"{len(result.layers)}, with {neurons:,} neurons: {some(result.layers, 6)}"),
        ("Recipe", f"{result.recipe}, {how}: {result.reason}"),
        *(
            [("Bounds", "\n".join(wrap(", ".join(result.conditions), 88)))]
            if result.conditions
            else []
        ),
        *([("Oracle", ORACLES[result.oracle])] if result.oracle else []),
        *(("Note", note) for note in result.notes),
    ]
    return f"{_table(rows)}\nReady to run."


@describe.register
def _run(result: fuzzgan.Run) -> str:
    lines = [
        result.finding
        or f"{result.tests:,} distinct, confirmed faults, "
        f"from {STARTS[result.start]}. {result.confirmed_share:.1%} of candidates were confirmed."
    ]
    if result.already_wrong is not None:
        lines.append(
            f"Held-out images that the model already gets wrong: {result.already_wrong:,}."
        )
    if result.problems:
        lines.append(
            "The tests are unjudged, so look at them."
            if result.finding
            else "A check failed, so do not trust these figures. The report says why."
        )
    places = [f"Suite:  {result.suite}", f"Report: {result.report}", f"Browse: {result.browser}"]
    return "\n".join([*lines, *places])


@describe.register
def _comparison(result: fuzzgan.Comparison) -> str:
    gate = [] if result.passed else ["FAILED: the new model is worse."]
    places = [f"Suite:  {result.suite}", f"Report: {result.report}", f"Browse: {result.browser}"]
    return "\n".join([result.finding, *_remarks([], result.problems), *places, *gate])


@describe.register
def _fuzzed(result: fuzzgan.Fuzzed) -> str:
    kind = "confirmed" if result.confirmed == result.tests else "unjudged"
    return (
        f"{result.tests:,} distinct, {kind} faults, from "
        f"{result.attempts:,} attempts. {result.criterion.upper()}: "
        f"{covered(result.coverage, result.criterion)}.\n"
        f"Suite:  {result.suite}\nBrowse: {result.browser}"
    )


def _left_out(count: int) -> list[str]:
    return [f"Left out, as wrongly labelled: {count:,}."] if count else []


@describe.register
def _replay(result: fuzzgan.Replay) -> str:
    pairs = Counter((test.label, test.predicted) for test in result.failing)
    rows: list[tuple[str, ...]] = [(*p, f"{n:,}") for p, n in pairs.most_common(SHOWN_FAILURES)]
    lines = [
        f"{len(result.fixed):,} of {result.tests:,} tests are fixed ({result.accuracy:.1%}), "
        f"and {len(result.failing):,} still fail.",
        f"The weights are {'those' if result.same_model else 'not those'} that the suite was made "
        f"for. Input: {_normalisation(result.mean, result.std)}.",
        *_left_out(len(result.left_out)),
        *_remarks(result.notes, result.problems),
    ]
    if rows:
        lines += ["", _table(rows, ("Class", "Read as", "Tests"))]
    if result.min_accuracy is not None:
        verdict = "Passed" if result.passed else "FAILED"
        lines += ["", f"{verdict}: the gate asks for {result.min_accuracy:.1%}."]
    return "\n".join(lines)


@describe.register
def _coverage(result: fuzzgan.Coverage) -> str:
    found = result.criteria.items()
    rows: list[tuple[str, ...]] = [
        (layer, f"{size:,}", *(covered(each.layers[layer], name) for name, each in found))
        for layer, size in result.layers.items()
    ]
    totals = (covered(each.total, name) for name, each in found)
    rows.append(("all", f"{sum(result.layers.values()):,}", *totals))
    header = ("Layer", "Neurons", *(name.upper() for name in result.criteria))
    skipped = (f"{name.upper()} was not run: {why}." for name, why in result.not_run.items())
    return "\n".join(
        [
            f"Coverage of {result.images:,} images:",
            _table(rows, header),
            *skipped,
            *_remarks(result.notes),
        ]
    )


@describe.register
def _repair(result: fuzzgan.Repair) -> str:
    models = {"Before": result.before, "Control, without the suite": result.control}
    rows: list[tuple[str, ...]] = [
        (name, percent(score.clean), percent(score.suite), percent(score.fresh))
        for name, score in (models | {"After": result.after}).items()
    ]
    header = (
        "Right on",
        f"{result.clean_images:,} test images",
        f"the suite's {result.tests:,}",
        f"{result.fresh_faults:,} fresh faults",
    )
    lines = [
        fill(result.finding, 100),
        f"\n{_table(repair_rows(result.unseen), HEADER)}\n",
        f"Training took {result.seconds:,.0f} s, and the control {result.control_seconds:,.0f} s. "
        f"Of the suite's tests, {result.trained_on:,} were trained on.",
        f"\n{_table(rows, header)}\n",
        *_left_out(result.left_out),
        *_remarks(result.notes),
        f"Weights: {result.weights}{'' if result.improved else ' (the original ones)'}",
    ]
    return "\n".join(lines)
