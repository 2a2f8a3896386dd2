import hashlib
import shutil
import zipfile
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmarks.lsun_archives import pack, serving, write_lmdb
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.lmdbs import keys_after, values
from fuzzgan.downloads import transfer
from fuzzgan.downloads.lsun import LsunDownloadSettings, get_lsun, unpack

NAMES = [f"{category}_{split}_lmdb" for split in ("val", "train") for category in "ab"]
DATA = Path("data/lsun")


def records(name):
    return [hashlib.shake_128(f"{name}{n}".encode()).digest(500) for n in range(6)]


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Answers as its `script` says, request by request, and then as a good host does."""
    monkeypatch.setattr(transfer, "CHUNK_BYTES", 100)
    state = SimpleNamespace(script=[], starts=[], folder=tmp_path / "served/lsun")

    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self):
            body = (state.folder / self.path.rpartition("/")[2]).read_bytes()
            act = state.script.pop(0) if state.script else "good"
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            state.starts.append(start)
            if isinstance(act, int):
                self.send_error(act)
                return
            start *= act not in ("whole", "page", "notice")
            rest = {"page": b"<html>Busy</html>", "notice": b"Busy", "flipped": body[::-1]}.get(
                act, body[start:]
            )
            self.send_response(206 if start else 200)
            if start:
                self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
            if act not in ("closed", "endless", "notice"):
                self.send_header("Content-Length", len(rest))
            self.end_headers()
            self.wfile.write(
                {"cut": rest[:500], "closed": rest[:500], "endless": rest * 3}.get(act, rest)
            )

        def log_message(self, *_):
            pass

    state.archives = {name: pack(state.folder, name, records(name)) for name in NAMES}
    with serving(state.folder, Handler) as state.address:
        yield state


def get(host, root, **changes):
    settings = {
        "categories": ["a", "b"],
        "folder": None,
        "address": host.address,
        "transfer": {"timeout_seconds": 5, "retries": 2, "first_wait_seconds": 0},
        "archives": host.archives,
    }
    manifest = get_lsun(DATA, LsunDownloadSettings(**settings | changes), root, True)
    for name, listed in manifest["lmdbs"].items():
        path = root / listed["path"]
        assert sorted(values(path, keys_after(path, b"", 99))) == sorted(records(name))
    return manifest


def test_a_download_says_its_size_and_happens_once(host, tmp_path, capsys):
    first = get(host, tmp_path)
    assert "GB to download" in capsys.readouterr().out
    assert get(host, tmp_path) == first
    assert host.starts == [0] * 4
    assert {path.name for path in (tmp_path / DATA).glob("*/*")} == {"data.mdb"}


@pytest.mark.parametrize(
    ("script", "starts"),
    [
        (["cut", "closed", "cut", "cut"], [0, 500, 1000, 1500, 2000]),
        (["cut", 503, 429], [0, 500, 500, 500]),
        (["cut", "page"], [0, 500, 500]),
        (["notice", "cut", "notice"], [0, 0, 500, 500]),
        (["cut", "whole"], [0, 500]),
    ],
)
def test_a_download_resumes(host, tmp_path, script, starts):
    host.script = list(script)
    get(host, tmp_path)
    assert host.starts == [*starts, 0, 0, 0]


def test_a_host_that_stays_down_loses_nothing(host, tmp_path):
    host.script = ["cut", 503, 503, 503]
    with pytest.raises(FuzzGANError, match="500 bytes that arrived are kept"):
        get(host, tmp_path)
    get(host, tmp_path)
    assert host.starts[4] == 500


@pytest.mark.parametrize(
    ("act", "cause"), [("flipped", "SHA-256"), ("endless", "SHA-256"), (404, "404")]
)
def test_wrong_bytes_are_never_unpacked(host, tmp_path, act, cause):
    host.script = [act]
    with pytest.raises(FuzzGANError, match=cause):
        get(host, tmp_path)
    assert not list((tmp_path / DATA).glob("*/*"))
    get(host, tmp_path)


def test_a_small_disk_is_found_before_any_request(host, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1000))
    with pytest.raises(FuzzGANError, match=r"LSUN needs .* is free"):
        get(host, tmp_path)
    assert host.starts == []


def test_archives_in_a_mirror_folder_are_verified_and_left_there(host, tmp_path, monkeypatch):
    monkeypatch.setenv("FUZZGAN_MIRROR", "served")
    get(host, tmp_path)
    assert len(list(host.folder.glob("*.zip"))) == 4
    shutil.rmtree(tmp_path / DATA)
    (host.folder / "a_val_lmdb.zip").write_bytes(b"other")
    with pytest.raises(FuzzGANError, match="wrong size or SHA-256"):
        get(host, tmp_path)
    (host.folder / "a_val_lmdb.zip").unlink()
    with pytest.raises(FuzzGANError, match=r"lacks a_val_lmdb\.zip"):
        get(host, tmp_path)
    assert host.starts == []


def test_no_name_in_an_archive_becomes_a_path(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "x.zip", "w") as contents:
        for name in ("../out", "x/../../out", "x/data.mdb"):
            contents.writestr(name, name)
    (folder := tmp_path / "deep/x").mkdir(parents=True)
    unpack(archive, "x", folder)
    assert {p for p in tmp_path.rglob("*") if p.is_file()} == {archive, folder / "data.mdb"}
    with pytest.raises(FuzzGANError, match=r"y/data\.mdb"):
        unpack(archive, "y", folder)


def test_a_users_folder_is_only_read(host, tmp_path):
    def listing():
        return {p: p.stat().st_mtime_ns for p in tmp_path.rglob("*")}

    for name in NAMES:
        write_lmdb(tmp_path / "my scènes" / name, records(name))
        (tmp_path / "my scènes" / name / "lock.mdb").unlink()
    before = listing()
    get(host, tmp_path, folder="my scènes", archives={})
    assert listing() == before
    with pytest.raises(FuzzGANError, match=r"lacks c_val_lmdb/data\.mdb, c_train"):
        get(host, tmp_path, folder="my scènes", categories=["a", "c"])
    cut = tmp_path / "my scènes/a_val_lmdb/data.mdb"
    cut.write_bytes(cut.read_bytes()[:8192])
    with pytest.raises(FuzzGANError, match="cut short"):
        get(host, tmp_path, folder="my scènes")
    assert host.starts == []
