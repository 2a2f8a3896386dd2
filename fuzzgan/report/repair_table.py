"""A repair's result in words and as rows, for the command and for the pipeline's report."""

from fuzzgan.repair.judging import Errors, Measure, Unseen
from fuzzgan.report.markdown import NOTHING, percent, with_interval

HEADER = ("Errors (95% interval)", "Before", "Control", "After", "After less control, in points")
TITLES = {
    "clean": "Clean test images",
    "search": "A new search",
    "corruptions": "Unseen corruptions",
}
NOT_IMPROVED = (
    "The model was not repaired, and the weights are the original ones: no checkpoint beat it on "
    "validation images without losing clean accuracy."
)


def _cell(errors: Errors) -> str:
    return with_interval(errors.share, errors.interval) if errors.images else NOTHING


def repair_rows(unseen: Unseen) -> list[tuple[str, ...]]:
    def row(title: str, each: Measure) -> tuple[str, ...]:
        low, high = (100 * end for end in each.interval)
        change = f"{100 * (each.after.share - each.control.share):+.1f} ({low:+.1f} to {high:+.1f})"
        cells = map(_cell, (each.before, each.control, each.after))
        return title, *cells, f"{change}: {each.verdict}"

    return [row(title, getattr(unseen, name)) for name, title in TITLES.items()]


def _against_control(measure: Measure, what: str) -> str:
    if measure.verdict == "no measurable gain":
        return f"no measurable gain in {what}"
    if measure.verdict == "worse":
        return f"more {what} ({measure.after.share:.1%}, against {measure.control.share:.1%})"
    return f"{1 - measure.after.share / measure.control.share:.0%} fewer {what}"


def repair_finding(unseen: Unseen, improved: bool) -> str:
    if not improved:
        return NOT_IMPROVED
    clean = unseen.clean
    return (
        "Against a control that trained as long, the repaired model shows "
        f"{_against_control(unseen.search, 'failures under a new search')}, and "
        f"{_against_control(unseen.corruptions, 'errors on unseen corruptions')}. Clean test "
        f"accuracy went from {percent(1 - clean.before.share)} to {percent(1 - clean.after.share)} "
        f"(the control: {percent(1 - clean.control.share)})."
    )
