"""Filling a template. Names reach an HTML page only as JSON, or escaped."""

from base64 import b64encode
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined

from fuzzgan.core.files import write_bytes
from fuzzgan.report import markdown

FILTERS = ("percent", "percent_of", "points", "text", "names", "covered", "stopped_at")


def render(template: str, package: str = "fuzzgan.report", **values: object) -> bytes:
    """The template is the `package`'s, and may build on those here."""
    is_page = template.endswith(".html")
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader("fuzzgan.report")]),
        undefined=StrictUndefined,
        autoescape=is_page,
        trim_blocks=not is_page,
        lstrip_blocks=not is_page,
        keep_trailing_newline=not is_page,
    )
    environment.filters |= {name: getattr(markdown, name) for name in FILTERS}
    environment.filters["count"] = "{:,}".format
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template(template).render(values).encode(errors="replace")


def inline(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def write_page(
    name: str, title: str, data: object, path: Path, package: str = "fuzzgan.report"
) -> None:
    """NAME.html, with NAME.css and NAME.js inside it, to work offline. The script gets `data`."""
    write_bytes(path, render(f"{name}.html", package, name=name, title=title, data=data) + b"\n")
