"""Filling an HTML template. Names reach a page only as JSON, or escaped."""

from base64 import b64encode
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from fuzzgan.files import write_bytes


def inline(png: bytes) -> str:
    return f"data:image/png;base64,{b64encode(png).decode()}"


def write_page(name: str, title: str, data: object, path: Path) -> None:
    """The template NAME.html, with NAME.css and NAME.js inside it. The script gets `data`."""
    environment = Environment(
        loader=PackageLoader("fuzzgan.web"), undefined=StrictUndefined, autoescape=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    page = environment.get_template(f"{name}.html").render(name=name, title=title, data=data)
    write_bytes(path, f"{page}\n".encode(errors="replace"))
