"""Print the default method's figures from one or more finished runs, side by side."""

from argparse import ArgumentParser
from pathlib import Path

from fuzzgan.core.files import read_json
from fuzzgan.paper.report.neuron_tables import tests_to_match
from fuzzgan.paper.report.quality_tables import worst_class
from fuzzgan.report.markdown import gain, percent, points, table


def figures(folder: Path) -> dict[str, object]:
    target, scored, neurons, repair = (
        read_json(folder / "results" / f"{name}.json")
        for name in ("train_target", "error_rate", "enhancement", "repair")
    )
    quality, models = scored["sources"]["refereed"], repair["models"]
    aimed, unaimed = (neurons["gains"][name]["wider"] for name in ("refereed", "refereed_unaimed"))
    growth, total = neurons["growth"]["refereed"], sum(target["layers"].values())
    return {
        "Seed": read_json(folder / "suite-refereed" / "summary.json")["seed"],
        "Target's test accuracy": percent(target["test_accuracy"], 2),
        "Confirmed faults": percent(quality["confirmed"]),
        "Confirmed in the worst class": percent(worst_class(quality)),
        "Distinct": percent(quality["distinct"]),
        "Natural": percent(quality["natural"]),
        "Pairs": quality["pairs"],
        "Finds that the auditor reads": percent(quality["auditor_reads"], 2),
        "Output of the neuron aimed at": gain(aimed["processed"]),
        "Its activations": gain(aimed["activations"]),
        "Both, given random neurons": ", ".join(map(gain, unaimed.values())),
        "Neurons covered by a small suite": f"{min(growth['covered'])} to {max(growth['covered'])}",
        "Neurons covered by the test set": total - len(neurons["real_unreached"]),
        "Tests needed to match the test set": tests_to_match(growth["tests_to_match"]),
        "The same, given random neurons": tests_to_match(
            neurons["growth"]["refereed_unaimed"]["tests_to_match"]
        ),
        "Other tests repaired": percent(models["refereed"]["tests"]["refereed"]),
        "The same, by the control": percent(models["control"]["tests"]["refereed"]),
        "Clean accuracy against the control": points(
            models["refereed"]["clean"] - models["control"]["clean"], 2
        ),
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path, help="such as artifacts/mnist-quick")
    runs = [figures(folder) for folder in parser.parse_args().runs]
    header, *rows = ([name, *(str(run[name]) for run in runs)] for name in runs[0])
    print(table(header, rows))


if __name__ == "__main__":
    main()
