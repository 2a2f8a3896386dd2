"""From parsed options to calls of the API."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import asdict, replace
from typing import Any

import yaml

import fuzzgan
from fuzzgan.cli.summaries import summarise
from fuzzgan.cli.text import describe
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.settings import under_torchrun

INPUT_OPTIONS = ("weights", "weights_key", "output", "channel_order", "mean", "std", "size")
DATA_OPTIONS = ("resize", "interpolation", "layers")
OWN_OPTIONS = ("model", "data", "classes", *INPUT_OPTIONS, *DATA_OPTIONS)


def _listed(values: list[str] | None) -> Any:
    """Takes a b c and a,b,c alike."""
    return values and [p.strip() for value in values for p in value.split(",") if p.strip()]


def _classes(options: Namespace) -> Any:
    values = options.classes
    return values[0] if values and len(values) == 1 else _listed(values)


def _input(options: Namespace, prefix: str) -> dict[str, Any]:
    given = {key: getattr(options, prefix + key) for key in INPUT_OPTIONS}
    return given | {key: " ".join(given[key]) for key in ("mean", "std", "size") if given[key]}


def _model(options: Namespace, role: str = "model") -> Any:
    given = _input(options, "" if role == "model" else f"{role}_")
    if getattr(options, role) is None:
        if any(given.values()):
            raise FuzzGANError(f"--{role} is missing.")
        return None
    if role == "model" and "layers" in options:
        given |= {key: getattr(options, key) for key in DATA_OPTIONS}
        given["layers"] = _listed(options.layers)
    return fuzzgan.Model(getattr(options, role), **given)


def _settings(options: Namespace) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    if criterion := getattr(options, "criterion", None):
        settings |= {"coverage.criterion": criterion.lower(), "coverage.keep": "gains"}
    if start := getattr(options, "start", None):
        settings["rule.start"] = start
    if search := getattr(options, "search", None):
        settings["rule.search"] = search
    if (minutes := getattr(options, "minutes", None)) is not None:
        settings["conditions.minutes"] = minutes
    for change in options.set:
        key, equals, value = change.partition("=")
        try:
            if not equals:
                raise yaml.YAMLError("it should be KEY=VALUE")
            settings[key.strip()] = yaml.safe_load(value)
        except (ValueError, yaml.YAMLError) as error:
            raise FuzzGANError(f"Cannot read --set {change}: {error}") from error
    return settings


def _check(o: Namespace) -> fuzzgan.Check:
    referee = _model(o, "referee")
    return fuzzgan.check(
        _model(o),
        o.data,
        classes=_classes(o),
        referee=referee,
        conditions=o.conditions or (),
        settings=_settings(o),
    )


def _run(o: Namespace) -> fuzzgan.Run:
    shared, referee = {"budget": o.budget, "settings": _settings(o)}, _model(o, "referee")
    if o.subject and not any(
        getattr(o, name) for name in (*OWN_OPTIONS, "start", "search", "conditions", "referee")
    ):
        return fuzzgan.run_subject(o.subject, o.out, **shared)
    if o.subject or not (o.model and o.data):
        raise FuzzGANError("Give either --model and --data, or --subject alone.")
    return fuzzgan.run(
        _model(o),
        o.data,
        o.out,
        classes=_classes(o),
        referee=referee,
        conditions=o.conditions or (),
        **shared,
    )


def _compare(o: Namespace) -> fuzzgan.Comparison:
    old, given = _model(o), _input(o, "new_")
    if not (o.new_model or any(given.values())):
        raise FuzzGANError("Give --new-weights, or --new-model.")
    changes = {key: value for key, value in given.items() if value}
    # Without --new-model it is the old one, but for what is given.
    same = replace(old, **({"weights_key": None} if o.new_weights else {}) | changes)
    return fuzzgan.compare(
        old,
        fuzzgan.Model(o.new_model, **given) if o.new_model else same,
        o.data,
        o.out,
        classes=_classes(o),
        referee=_model(o, "referee"),
        conditions=o.conditions or (),
        fail_if_worse=o.fail_if_worse,
        budget=o.budget,
        settings=_settings(o),
    )


def _fuzz(o: Namespace) -> fuzzgan.Fuzzed:
    code = {"model": o.model, "referee": o.referee}
    return fuzzgan.fuzz(
        o.run, o.out, count=o.count, conditions=o.conditions or (), settings=_settings(o), **code
    )


def _replay(o: Namespace) -> fuzzgan.Replay:
    gate = {"min_accuracy": o.min_accuracy, "junit": o.junit, "wrong_labels": o.wrong_labels}
    return fuzzgan.replay(o.suite, _model(o), classes=_classes(o), settings=_settings(o), **gate)


def _coverage(o: Namespace) -> fuzzgan.Coverage:
    criteria = _listed(o.criteria and [name.lower() for name in o.criteria])
    return fuzzgan.measure_coverage(
        _model(o), o.data, reference=o.reference, criteria=criteria, settings=_settings(o)
    )


def _retrain(o: Namespace) -> fuzzgan.Repair:
    code = {"model": o.model, "referee": o.referee}
    lessons = {"suite": o.suite, "wrong_labels": o.wrong_labels, "conditions": o.conditions or ()}
    return fuzzgan.retrain(o.run, o.out, settings=_settings(o), **lessons, **code)


COMMANDS: dict[str, Callable[[Namespace], Any]] = {
    "check": _check,
    "run": _run,
    "compare": _compare,
    "fuzz": _fuzz,
    "replay": _replay,
    "coverage": _coverage,
    "retrain": _retrain,
}


def execute(options: Namespace) -> bool:
    """Prints the result, and says whether any gate was passed."""
    try:
        with redirect_stdout(sys.stderr):  # A user's code may print.
            result = COMMANDS[options.command](options)
    except (FuzzGANError, OSError) as error:
        if options.json:
            print(json.dumps({"error": str(error)}))
        raise
    if under_torchrun() and os.environ["RANK"] != "0":
        return True  # The first process speaks for all, and is not ended before it has.
    words = summarise if getattr(options, "markdown", False) else describe
    text = json.dumps(asdict(result), indent=2, default=str) if options.json else words(result)
    # A file's name may not fit the terminal's encoding.
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
    return getattr(result, "passed", True)
