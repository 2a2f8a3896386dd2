"""A replay as JUnit XML, with a case for each test."""

import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import require_writable, size_of, write_bytes
from fuzzgan.suites.replay import Replay

NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _is_junit(path: Path) -> bool:
    with suppress(ElementTree.ParseError, ValueError, LookupError), path.open("rb") as file:
        _, root = next(ElementTree.iterparse(file, ["start"]))
        return root.tag in ("testsuites", "testsuite")
    return False


def require_junit_place(path: Path) -> None:
    """Only an earlier report, or an empty file that was made for one, may be replaced."""
    is_blank = path.suffix.lower() in ("", ".xml") and not size_of(path)
    if path.exists() and not (path.is_file() and (is_blank or _is_junit(path))):
        kind = "a folder" if path.is_dir() else "a file of another kind"
        raise FuzzGANError(f"{path} is {kind}. Give --junit a new file, or an earlier report.")
    require_writable(path)


def _element(parent: ElementTree.Element, tag: str, **attributes: object) -> ElementTree.Element:
    text = {key: NOT_XML.sub("\ufffd", str(value)) for key, value in attributes.items()}
    return ElementTree.SubElement(parent, tag, text)


def write_junit(replay: Replay, path: Path) -> None:
    root = ElementTree.Element("testsuites")
    counts = {"failures": len(replay.failing), "errors": 0, "skipped": len(replay.left_out)}
    tests = replay.tests + len(replay.left_out)
    suite = _element(root, "testsuite", name="fuzzgan", tests=tests, **counts)
    properties = _element(suite, "properties")
    for kind, remarks in (("problem", replay.problems), ("note", replay.notes)):
        for remark in remarks:
            _element(properties, "property", name=kind, value=remark)
    for test in sorted(replay.fixed + replay.failing, key=lambda test: test.file):
        name = f"{test.label}/{Path(test.file).name}"
        case = _element(suite, "testcase", classname=test.label, name=name, file=test.file)
        if test.predicted != test.label:
            _element(case, "failure", message=test.mistake)
    for file in replay.left_out:
        case = _element(suite, "testcase", classname="left out", name=unquote(file), file=file)
        _element(case, "skipped", message="marked as wrongly labelled")
    require_junit_place(path)
    write_bytes(path, ElementTree.tostring(root, "utf-8", xml_declaration=True))
