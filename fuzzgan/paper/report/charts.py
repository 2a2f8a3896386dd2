"""Line charts: coverage, retraining, epochs and training curves."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, PercentFormatter

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.neuron_tables import GROWTH
from fuzzgan.paper.report.results import Results

COLOURS = {"refereed": "#0072B2", "paper": "#D55E00", "real": "#333333", "real_errors": "#009E73"}
GREY = "#888888"


def coverage_chart(results: Results) -> Figure:
    figure = Figure((8, 4.2), layout="constrained")
    axes = figure.subplots()
    for name, title in GROWTH.items():
        curve = results.enhancement["growth"][name]["curve"]
        colour, style = COLOURS[name.removesuffix("_unaimed")], "--" if "unaimed" in name else "-"
        axes.plot(range(1, len(curve) + 1), curve, style, color=colour, label=title)
    whole_set = 1 - len(results.enhancement["real_unreached"]) / results.neurons
    axes.axhline(whole_set, color=GREY, linestyle=":", label="the whole test set")
    paper = results.published
    axes.plot(paper.coverage_tests, paper.coverage, "k*", markersize=10, label="the paper's figure")
    axes.set(xlabel="Tests in the suite", ylabel="Neuron coverage", xscale="log")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.25)
    axes.legend(loc="lower right")
    return figure


def retraining_chart(results: Results) -> Figure:
    figure = Figure((10, 3.8), layout="constrained")
    clean, mixed = figure.subplots(1, 2)
    for name in ("control", *METHODS):
        curve = [
            results.models["before"]["clean"],
            *results.models[name]["training"]["clean_by_epoch"],
        ]
        clean.plot(curve, "o-", color=COLOURS.get(name, GREY), label=name)
    clean.set(title="Clean test set", xlabel="Epoch of retraining", ylabel="Accuracy")
    clean.xaxis.set_major_locator(MaxNLocator(integer=True))
    clean.legend()
    for place, method in enumerate(METHODS):
        bars = mixed.bar(
            [3.5 * place + bar for bar in range(3)],
            [results.models[model]["mixed"][method] for model in ("before", "control", method)],
            color=["#CCCCCC", GREY, COLOURS[method]],
            label=[*(["_", "_"] if place else ["before", "control"]), f"retrained: {method}"],
        )
        mixed.bar_label(bars, fmt="{:.1%}")
    mixed.set_xticks(
        [3.5 * place + 1 for place in range(len(METHODS))], [f"{m} tests" for m in METHODS]
    )
    mixed.legend(loc="lower center", ncols=2, framealpha=1)
    mixed.set(title="Other tests mixed with real images", ylim=(0, 1.08))
    for axes in (clean, mixed):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


def epochs_chart(results: Results) -> Figure:
    panels = {
        "errors": "Errors, of all candidates",
        "confirmed": "Confirmed faults, of all candidates",
        "distinct": "Distinct, of confirmed faults",
        "distinct_candidates": "Distinct, of all candidates",
    }
    scores = pd.DataFrame.from_dict(results.epochs, orient="index")[list(panels)].astype(float)
    figure = Figure((12, 3.5), layout="constrained")
    for axes, key in zip(figure.subplots(1, 4, sharey=True), panels, strict=True):
        axes.plot(scores[key], "o-", color=COLOURS["paper"], label="paper", clip_on=False)
        for name, title in (("refereed", "refereed, trained"), ("real", "real test images")):
            if (level := results.quality[name][key]) is not None:
                axes.axhline(level, color=COLOURS[name], linestyle="--", label=title)
        if key == "errors":
            paper = results.published
            axes.axhline(paper.error_rate, color=GREY, linestyle=":", label="the paper's figure")
            figure.legend(loc="outside lower center", ncols=4)
        axes.set_title(panels[key], size=11)
        axes.set(xlabel="Epoch", ylim=(-0.02, 1.02))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(alpha=0.25)
    return figure


def training_chart(results: Results) -> Figure:
    def curves(stage: str) -> pd.DataFrame:
        return pd.DataFrame(results.stages[stage]["curves"]).set_index("step")

    warm = curves("warm_start")
    methods = {method: curves(f"train_{method}") for method in METHODS}
    judges = {name: curves(f"train_judge-{name}")["loss"] for name in ("referee", "auditor")}
    panels = {
        "Target: loss": curves("train_target"),
        "Judges: loss": pd.DataFrame(judges),
        "Warm start: autoencoder loss": warm.filter(["autoencoder"]),
        "Warm start: GAN losses": warm.filter(["generator", "discriminator"]),
    }
    for method, frame in methods.items():
        panels[f"{method}: loss terms"] = frame.drop(columns="error_rate")
        panels[f"{method}: error rate"] = frame[["error_rate"]]
    figure = Figure((12, 5.6), layout="constrained")
    for axes, (title, frame) in zip(figure.subplots(2, 4).flat, panels.items(), strict=True):
        for name, values in frame.items():
            axes.plot(values.dropna(), label=str(name))
        axes.set(title=title, xlabel="Step")
        axes.grid(alpha=0.25)
        if frame.shape[1] > 1:
            axes.legend(fontsize=8)
        if "error_rate" in frame:
            axes.set_ylim(0, 1.02)
    return figure
