"""Results as a few lines of markdown, which fit a pull request."""

from collections import Counter
from functools import singledispatch

import fuzzgan
from fuzzgan.report.comparison_page import change
from fuzzgan.report.markdown import percent, table, text

ROWS = 8


def _joined(*parts: str, problems: list[str]) -> str:
    warnings = (f"> **Warning.** {text(each)}" for each in problems)
    return "\n\n".join(filter(None, [*parts, *warnings]))


@singledispatch
def summarise(result: object) -> str:
    raise NotImplementedError(type(result))


@summarise.register
def _run(result: fuzzgan.Run) -> str:
    return _joined(
        f"### FuzzGAN: {result.tests:,} faults",
        text(result.finding or f"{result.confirmed_share:.1%} of candidates were confirmed."),
        f"Report: {text(str(result.report))}",
        problems=result.problems,
    )


@summarise.register
def _replay(result: fuzzgan.Replay) -> str:
    gate = "" if result.min_accuracy is None else "passed, " if result.passed else "failed, "
    causes = Counter(
        part.split()[0] for test in result.failing for part in test.cause.split("; ") if part
    )
    common = ", ".join(f"{text(name)} ({count:,})" for name, count in causes.most_common(3))
    shown = result.failing[:ROWS]
    rows = [[*map(text, (t.file, t.label, t.predicted, t.cause))] for t in shown]
    return _joined(
        f"### FuzzGAN: {gate}{len(result.fixed):,} of {result.tests:,} tests are right",
        f"The gate asks for {result.min_accuracy:.1%}." if gate else "",
        common and f"Commonest causes: {common}.",
        table(("Picture", "Class", "Read as", "Cause"), rows) if rows else "",
        f"And {len(result.failing) - ROWS:,} more." if len(result.failing) > ROWS else "",
        *map(text, result.notes),
        problems=result.problems,
    )


@summarise.register
def _comparison(result: fuzzgan.Comparison) -> str:
    groups = [each for each in (*result.conditions, *result.classes) if each.is_alarm]
    shown = [result.overall, *sorted(groups, key=lambda each: each.new - each.old)[:ROWS]]
    rows = [(text(d.name), percent(d.old), percent(d.new), change(d), d.verdict) for d in shown]
    return _joined(
        f"### FuzzGAN: the new model is {result.verdict}",
        text(result.finding),
        table(("Right on", "Old", "New", "Change, in points", "Verdict"), rows),
        f"Report: {text(str(result.report))}",
        problems=result.problems,
    )
