"""The command line. It imports nothing slow, so that help and mistakes are answered at once."""

from argparse import ArgumentParser
from typing import Any

from fuzzgan import __version__

MODEL_FORMS = (
    "file.py:name or package.module:name (a module, its builder, or a function of uint8 images); "
    "timm:NAME, torchvision:NAME or hf:NAME; or an .onnx or .pt2 file"
)


def _input(parser: Any, prefix: str = "") -> None:
    add = parser.add_argument
    add(
        f"--{prefix}weights",
        metavar="FILE",
        help="a .safetensors file, a checkpoint, or a save_pretrained folder",
    )
    add(
        f"--{prefix}weights-key",
        metavar="KEY",
        help="one of a checkpoint's sets, such as model_ema",
    )
    add(f"--{prefix}output", metavar="NAME", help="one of the model's outputs, by key or from 0")
    add(f"--{prefix}channel-order", choices=("rgb", "bgr"), help="default: rgb")
    add(f"--{prefix}mean", nargs="+", metavar="M", help="for pixels in [0, 1]: one value or three")
    add(f"--{prefix}std", nargs="+", metavar="S", help="likewise")
    add(
        f"--{prefix}size",
        nargs="+",
        metavar="N",
        help="of the input: 224, or 96x128 (height first)",
    )


def _model(parser: ArgumentParser, required: bool = True, reads_data: bool = True) -> None:
    group = parser.add_argument_group("the model")
    group.add_argument("--model", required=required, help=MODEL_FORMS)
    _input(group)
    if reads_data:
        add = group.add_argument
        add(
            "--resize",
            metavar="HOW",
            help="stretch or crop to that size, or scale to 256 (shorter side) or 256x256 and crop "
            "the centre (default: stretch, or as the model's library does)",
        )
        add("--interpolation", metavar="NAME", help="bilinear (default), bicubic, nearest, lanczos")
        add("--layers", nargs="+", metavar="NAME", help="whose neurons count; patterns work")


def _classes(parser: Any) -> None:
    parser.add_argument(
        "--classes",
        nargs="+",
        metavar="NAME",
        help="in the model's order: a,b,c, or a text or JSON file",
    )


def _conditions(parser: Any) -> None:
    parser.add_argument(
        "--conditions",
        nargs="+",
        action="extend",
        metavar="WHICH",
        help="names to try alone, such as shake,exposure; bounds, such as tilt=0 or "
        "exposure=-2:0.5; or your own, as file.py:function",
    )


def _subject(parser: ArgumentParser, required: bool, may_edit: bool = True) -> None:
    _model(parser, required)
    group = parser.add_argument_group("the data")
    group.add_argument(
        "--data", required=required, help="image folders, a CSV, an .npz, IDX files or LSUN lmdbs"
    )
    _classes(group)
    group = parser.add_argument_group("the search")
    if may_edit:
        add = group.add_argument
        add(
            "--search",
            choices=("conditions", "edit"),
            help="named conditions (the default for photos), or a trained edit (for drawings)",
        )
        add("--start", choices=("generated", "real"), help="what the edit starts from")
    _conditions(group)
    group = parser.add_argument_group("your own referee, in place of a judge made here")
    group.add_argument("--referee", metavar="MODEL", help=MODEL_FORMS)
    _input(group, "referee-")


def _minutes(parser: ArgumentParser) -> None:
    parser.add_argument("--minutes", type=float, metavar="N", help="bound a search by conditions")


def _new_run(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", required=True, metavar="RUN", help="a new folder, or one to resume")
    add("--budget", choices=("smoke", "quick", "full"), help="default: quick")


def _steering(parser: ArgumentParser) -> None:
    _minutes(parser)
    parser.add_argument(
        "--criterion",
        metavar="NAME",
        help="aim for nc, kmnc, nbc, snac, tknc or nlc, and keep only tests that raise it",
    )


def _reviewed(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--wrong-labels",
        action="append",
        default=[],
        metavar="FILE",
        help="leave out the tests in this list, saved from the fault browser",
    )


def _finished_run(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="a folder that `fuzzgan run` wrote")
    parser.add_argument("--model", help="the model's code, if it has moved")
    parser.add_argument("--referee", metavar="MODEL", help="your referee's code, if it has moved")


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "fuzzgan",
        description="Find the images that a classifier gets wrong.",
        epilog="Exit status: 0, 1 for a failed gate, 2 for bad input.",
    )
    parser.add_argument("--version", action="version", version=f"fuzzgan {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, for_ci: bool = False) -> ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        add = sub.add_mutually_exclusive_group().add_argument
        add("--json", action="store_true", help="print the result as JSON")
        if for_ci:
            add("--markdown", action="store_true", help="print a summary for a pull request")
        sub.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="change a default, such as seed=1, device=cpu or refereed.steps=500",
        )
        return sub

    _subject(command("check", "Try a model on its data, in seconds."), required=True)

    run = command("run", "Check and search, and write a suite and a report.", True)
    _new_run(run)
    run.add_argument("--subject", help="mnist or lsun, in place of --model and --data")
    _steering(run)
    _subject(run, required=False)

    compare = command("compare", "Find what a new model gets wrong and the old one right.", True)
    _new_run(compare)
    compare.add_argument("--fail-if-worse", action="store_true", help="exit with 1 if it is worse")
    _minutes(compare)
    _subject(compare, required=True, may_edit=False)
    new = compare.add_argument_group(
        "the new model, which takes the old one's input unless it has its own"
    )
    new.add_argument("--new-model", metavar="MODEL", help="default: --model")
    _input(new, "new-")

    fuzz = command("fuzz", "Make another suite with what a run has trained.")
    _finished_run(fuzz)
    fuzz.add_argument("--out", required=True, metavar="SUITE", help="a new folder")
    fuzz.add_argument("--count", type=int, help="of tests")
    _conditions(fuzz)
    _steering(fuzz)

    replay = command("replay", "Show which of a suite's tests a model gets right.", True)
    replay.add_argument("suite", metavar="SUITE")
    replay.add_argument("--min-accuracy", type=float, metavar="SHARE", help="exit with 1 below it")
    replay.add_argument("--junit", metavar="FILE", help="write a JUnit XML report")
    _reviewed(replay)
    _classes(replay)
    _model(replay, reads_data=False)

    coverage = command("coverage", "Measure the coverage of images or of a suite.")
    coverage.add_argument("--data", required=True, metavar="DATA_OR_SUITE")
    coverage.add_argument("--reference", metavar="DATA", help="training images, for the ranges")
    coverage.add_argument("--criteria", nargs="+", metavar="NAME", help="default: all six")
    _model(coverage)

    retrain = command("retrain", "Repair a copy of a run's model, and judge it on unseen images.")
    _finished_run(retrain)
    retrain.add_argument("--out", required=True, metavar="FILE", help="a new .safetensors file")
    retrain.add_argument("--suite", help="in place of the run's own")
    _conditions(retrain)
    _reviewed(retrain)
    return parser
