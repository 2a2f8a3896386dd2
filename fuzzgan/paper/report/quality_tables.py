"""Tables V and VI, and the comparison with the baselines."""

from statistics import fmean
from typing import Any

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.results import SOURCES, Results
from fuzzgan.report.markdown import NOT_RUN, percent, percent_of, table, with_interval

NOT_REPORTED = "not reported"


def inception_table(results: Results) -> str:
    paper = results.published
    rows = []
    for name in ("real", *METHODS):
        ours = results.inception.get(name)
        published = paper.inception_real if name == "real" else paper.inception_generated
        measured = [f"{ours['score']:.2f}", f"{ours['images']:,}"] if ours else [NOT_RUN, ""]
        rows.append([SOURCES[name], f"{published:.2f}", *measured])
    return table(["Images", "The paper", "Ours", "Sample size"], rows)


def error_table(results: Results) -> str:
    scores = [results.quality[method] for method in METHODS]
    return table(
        ["", "The paper", *(f"`{method}`" for method in METHODS)],
        [
            ["Candidates", "1,000", *(f"{s['candidates']:,}" for s in scores)],
            [
                "Errors (95% interval)",
                percent(results.published.error_rate),
                *(with_interval(s["errors"], s["errors_interval"]) for s in scores),
            ],
            [
                "Confirmed faults (95% interval)",
                NOT_REPORTED,
                *(with_interval(s["confirmed"], s["confirmed_interval"]) for s in scores),
            ],
            *(
                [
                    key.title(),
                    NOT_REPORTED,
                    *(percent_of(s[key], s["sample"]) for s in scores),
                ]
                for key in ("distinct", "natural")
            ),
        ],
    )


def worst_class(score: dict[str, Any]) -> float:
    return float(min(share for share in score["confirmed_by_class"] if share is not None))


def comparison_table(results: Results) -> str:
    rows = []
    for name, title in SOURCES.items():
        score, tuning = results.quality[name], results.stages["baselines"].get(name)
        at_edge = tuning and tuning["strength"] in (min(tuning["grid"]), max(tuning["grid"]))
        rows.append(
            [
                title,
                f"{tuning['strength']:g}{' (end of its grid)' if at_edge else ''}"
                if tuning
                else "",
                f"{score['candidates']:,}",
                *map(percent, (score["errors"], score["confirmed"], worst_class(score))),
                f"{score['sample']:,}",
                *map(percent, (score["distinct"], score["natural"])),
                score["pairs"],
            ]
        )
    header = ["Method", "Strength", "Candidates", "Errors", "Confirmed", "Worst class"]
    return table([*header, "Sample", "Distinct", "Natural", "Pairs"], rows)


def tests_table(results: Results) -> str:
    scores = ((title, results.quality[name]) for name, title in SOURCES.items())
    return table(
        ["Method", "Tests", "Auditor reads the class", f"Neurons covered, of {results.neurons}"],
        (
            [title, f"{s['tests']:,}", percent(s["auditor_reads"]), s["covered"]]
            for title, s in scores
        ),
    )


def wins(results: Results) -> list[str]:
    """For each measure, every other source that beats the default method."""
    scores = {
        name: score | {"worst": worst_class(score)} for name, score in results.quality.items()
    }
    measures = {
        "confirmed": "Confirmed faults",
        "worst": "Confirmed in the worst class",
        "distinct": "Distinct",
        "natural": "Natural",
        "pairs": "Pairs",
        "auditor_reads": "Auditor reads the class",
        "covered": "Neurons covered",
    }
    lines = []
    for key, title in measures.items():
        show = str if key in ("pairs", "covered") else percent
        ours = scores["refereed"][key]
        ahead = [name for name in SOURCES if (scores[name][key] or 0) > (ours or 0)]
        beaten = ", ".join(f"{SOURCES[name]} ({show(scores[name][key])})" for name in ahead)
        verdict = f"is beaten by {beaten}" if ahead else "is not beaten"
        lines.append(f"{title}: `refereed` ({show(ours)}) {verdict}.")
    return lines


def carried_over(results: Results, source: str) -> float | None:
    """The mean over the witnesses."""
    found = results.stages["error_rate"]["carry_over"][source]
    return fmean(found["failed"].values()) if found["faults"] and found["failed"] else None


def carry_over_table(results: Results) -> str:
    witnesses, found = results.stages["train_witnesses"], results.stages["error_rate"]["carry_over"]
    rows = (
        [
            title,
            f"{found[name]['faults']:,}",
            percent(carried_over(results, name)),
            *(percent(found[name]["failed"][witness]) for witness in witnesses),
        ]
        for name, title in SOURCES.items()
    )
    titles = (f"{name} ({percent(right)} right)" for name, right in witnesses.items())
    return table(["Method", "Confirmed faults", "Mean", *titles], rows)
