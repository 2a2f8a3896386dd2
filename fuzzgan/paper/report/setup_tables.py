"""Tables I to III: the target, the architectures and the settings, as run."""

from fuzzgan.paper.method import METHODS
from fuzzgan.paper.report.results import Results
from fuzzgan.report.markdown import percent, table


def target_table(results: Results) -> str:
    paper, layers = results.published, results.target["layers"]
    sizes = ", ".join(f"{name} {size}" for name, size in layers.items())
    return table(
        ["", "The paper", "Ours"],
        [
            ["Classes", paper.classes, len(results.classes)],
            ["Layers", paper.layers, len(layers)],
            ["Neurons", paper.neurons, f"{results.neurons} ({sizes})"],
            ["Test accuracy", percent(paper.accuracy), percent(results.target["test_accuracy"], 2)],
        ],
    )


def architecture_table(results: Results) -> str:
    stages = ("paper", "refereed", "target", "judge-referee", "judge-auditor")
    return table(
        ["Network", "The paper", "Ours", "Parameters"],
        (
            [
                name,
                results.published.architecture.get(name, ""),
                built["layers"],
                f"{built['parameters']:,}",
            ]
            for stage in stages
            for name, built in results.stages[f"train_{stage}"]["networks"].items()
        ),
    )


def settings_table(results: Results) -> str:
    paper, settings = results.published, results.settings
    refereed, faithful = both = [results.trained_with(method) for method in METHODS]
    size = "×".join(map(str, results.target["shape"][1:]))
    warm = settings.warm_start
    start = f"{warm.autoencoder_steps + warm.adversarial_steps:,} steps of warm start"
    lambda2 = [
        ", ".join(f"{layer} {value:g}" for layer, value in s["lambda2"].items()) for s in both
    ]
    return table(
        ["", "The paper", *(f"`{method}`" for method in METHODS)],
        [
            ["Image size", paper.image_size, size, size],
            [
                "Training images",
                f"{paper.training_images:,}",
                *[f"{results.target['training_images']:,}"] * 2,
            ],
            ["Transformers", paper.layers, "none: one editor", len(results.target["layers"])],
            [
                "Starts from",
                "random weights",
                start,
                start if faithful["warm_start"] else "random weights",
            ],
            ["Learning rate", paper.learning_rate, *(s["learning_rate"] for s in both)],
            ["Batch size", paper.batch_size, *(s["batch_size"] for s in both)],
            [
                "Length",
                f"{paper.epochs} epochs",
                f"{refereed['steps']:,} steps",
                f"{faithful['epochs']} epochs",
            ],
            ["λ1", paper.lambda1, *(f"{s['lambda1']:g}" for s in both)],
            ["λ2", "not given", *lambda2],
            [
                "Equation 2 takes",
                "real and generated",
                "",
                "real and generated" if faithful["class_head_sees_generated"] else "real images",
            ],
            ["Equation 6 takes", "dnn(x)", "", f"the target's {faithful['error_outputs']}"],
            ["Equation 7 takes", "a layer's outputs", "", f"{faithful['neuron_outputs']} outputs"],
        ],
    )
