"""Run the whole LSUN pipeline on other photos, packed as LSUN's archives and served on loopback.

It runs in a copy of the project, so that none of the photos reaches this one's reports.
"""

import os
import shutil
import subprocess
import sys
import tarfile
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from benchmarks.lsun_archives import pack, serving
from fuzzgan.core.errors import FuzzGANError, guarded
from fuzzgan.core.files import read_json, write_json
from fuzzgan.core.settings import BUDGETS, read_params
from fuzzgan.downloads.lsun import lmdb_name
from fuzzgan.downloads.transfer import MIRROR_VARIABLE
from stages.runner import PARAMS

FILES = ("dvc.yaml", ".dvcignore", ".gitignore")
DVC_CONFIG = "[core]\nno_scm = true\nanalytics = false\ncheck_update = false\n"


def photos_by_class(archive: Path) -> dict[str, list[bytes]]:
    """From a tar of CLASS/NAME.jpg."""
    photos = defaultdict(list)
    try:
        with tarfile.open(archive) as tar:
            for member in tar:
                path = PurePosixPath(member.name)
                is_photo = path.suffix.lower() in (".jpg", ".jpeg", ".webp") and path.name[0] != "."
                if is_photo and member.isfile() and (file := tar.extractfile(member)):
                    photos[path.parent.name].append(file.read())
    except (OSError, tarfile.TarError) as error:
        raise FuzzGANError(f"Cannot read {archive}: {error}") from error
    return dict(sorted(photos.items()))


def _packed(folder: Path, tars: dict[str, Path]) -> Any:
    """Packed once, so that a second run resumes with the same checksums."""
    if not (listing := folder / "archives.json").exists():
        shutil.rmtree(folder / "lsun", ignore_errors=True)
        splits = {split: photos_by_class(tar) for split, tar in tars.items()}
        archives = {
            lmdb_name(name, split): pack(folder / "lsun", lmdb_name(name, split), records)
            for split, photos in splits.items()
            for name, records in photos.items()
        }
        write_json(listing, {"categories": list(splits["train"]), "archives": archives})
    return read_json(listing)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="a tar of CLASS/NAME.jpg")
    parser.add_argument("val", type=Path, help="the same, for testing")
    parser.add_argument("out", type=Path, help="a new folder, or that of a run to resume")
    parser.add_argument("--budget", choices=BUDGETS, default="quick")
    parser.add_argument("--stages", nargs="*", default=[], help="run only as far as these")
    arguments = parser.parse_args()
    served, project = arguments.out / "served", arguments.out / "project"
    if any(arguments.out.glob("*")) and not served.exists():
        raise FuzzGANError(f"{arguments.out} holds other files. Choose a new folder.")
    params: dict[str, Any] = read_params(PARAMS) | {
        "subjects": ["lsun"],
        "budget": arguments.budget,
    }
    packed = _packed(served, {"train": arguments.train, "val": arguments.val})
    params["lsun"]["download"] |= packed | {"folder": None}
    for folder in ("fuzzgan", "stages", "answers", "docs"):
        shutil.copytree(folder, project / folder, dirs_exist_ok=True)
    for file in FILES:
        shutil.copy(file, project)
    (project / PARAMS).write_text(yaml.safe_dump(params, sort_keys=False))
    dvc = [sys.executable, "-m", "dvc"]
    (project / ".dvc").mkdir(exist_ok=True)
    (project / ".dvc/config").write_text(DVC_CONFIG)
    with serving(served) as address:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {MIRROR_VARIABLE: address, "PATH": path}
        sys.exit(subprocess.call([*dvc, "repro", *arguments.stages], cwd=project, env=environment))


if __name__ == "__main__":
    guarded(main)
