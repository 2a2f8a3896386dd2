"""Filling a markdown template."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzgan.report import markdown


def render(template: str, **values: object) -> bytes:
    environment = Environment(
        loader=PackageLoader("fuzzgan.report"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "percent": markdown.percent,
        "percent_of": markdown.percent_of,
        "points": markdown.points,
        "text": markdown.text,
        "names": markdown.names,
        "covered": markdown.covered,
        "stopped_at": markdown.stopped_at,
        "count": "{:,}".format,
    }
    return environment.get_template(template).render(values).encode(errors="replace")
