"""Tables VII and VIII, and the figures behind Figure 4."""

from statistics import mean

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.results import Results
from fuzzgan.report.markdown import gain, names, table

GROWTH = {
    "refereed": "refereed",
    "refereed_unaimed": "refereed, random neurons",
    "paper": "paper",
    "paper_unaimed": "paper, random neurons",
    "real": "random real images",
    "real_errors": "misclassified real images",
}


def _cell(original: float, processed: float, activations: int) -> str:
    return f"{original:.2f} / {processed:.2f} / {activations}"


def neuron_table(results: Results) -> str:
    ours = (
        [f"`{neuron}`", *(_cell(**sets[name]) for name in ("real", *METHODS))]
        for neuron, sets in results.enhancement["neurons"].items()
    )
    published = (
        [f"The paper's example {name}", _cell(*real), "", _cell(*generated)]
        for name, (real, generated) in results.published.neuron_examples.items()
    )
    return table(["Neuron", "Real", *(f"`{method}`" for method in METHODS)], [*ours, *published])


def gain_table(results: Results) -> str:
    paper, measured = results.published, results.enhancement
    sets = {"chosen": len(measured["neurons"]), "wider": results.wider_neurons}
    measures = {"processed": "Output", "activations": "Activations"}
    rows = (
        [title, *(gain(measured["gains"][name][part][key]) for part in sets for key in measures)]
        for name, title in GROWTH.items()
        if name in measured["gains"]
    )
    return table(
        [
            "Generator",
            *(f"{title}, {n} neurons" for n in sets.values() for title in measures.values()),
        ],
        [["The paper", gain(paper.output_gain), gain(paper.activation_gain), "", ""], *rows],
    )


def tests_to_match(counts: list[int | None]) -> str:
    done = [count for count in counts if count is not None]
    if not done:
        return "in no run"
    return f"{mean(done):.1f} (at most {max(done)}), in {len(done)} of {len(counts)} runs"


def growth_table(results: Results) -> str:
    rows = []
    for name, title in GROWTH.items():
        growth = results.enhancement["growth"][name]
        covered = f"{mean(growth['covered']):.1f} (at least {min(growth['covered'])})"
        rows.append(
            [title, covered, tests_to_match(growth["tests_to_match"]), names(growth["unreached"])]
        )
    header = [
        "Suite",
        f"Neurons covered, of {results.neurons}",
        "Tests to match the test set",
        "Reached in no run",
    ]
    return table(header, rows)


def never_reached(results: Results) -> list[str]:
    """The neurons that neither suite, no small suite and no real test image covered."""
    lists = [growth["unreached"] for growth in results.enhancement["growth"].values()]
    suites = [suite for suite in results.suites.values() if suite.summary["criterion"] == "nc"]
    lists += [suite.summary["uncovered"] for suite in suites]
    return [
        name
        for name in results.enhancement["real_unreached"]
        if all(name in each for each in lists)
    ]
