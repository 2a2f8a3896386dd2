"""LSUN's training and validation lmdbs as two stores."""

import hashlib
from pathlib import Path
from typing import Any

from fuzzgan.data.lmdbs import identify
from fuzzgan.data.settings import LsunPrepareSettings, lmdb_name
from fuzzgan.data.store import build_store
from fuzzgan.errors import FuzzGANError

# Raise it whenever decoding gives other pixels.
STORE_VERSION = 1
# LSUN withholds its test labels, so its validation images are our test split.
PARTS = {"known": "train", "test": "val"}


def prepare_lsun(
    folder: Path, downloaded: dict[str, Any], settings: LsunPrepareSettings, root: Path
) -> dict[str, Any]:
    """A manifest of the stores in `folder`. Each is named by all that decides its contents."""
    manifest = {"classes": downloaded["classes"], "side": settings.side, "skipped": {}}
    for part, split in PARTS.items():
        names = [lmdb_name(category, split) for category in downloaded["classes"]]
        lmdbs, digests = {}, []
        for listed in (downloaded["lmdbs"][name] for name in names):
            path = root / listed["path"]
            if not path.exists() or identify(path)["digest"] != listed["digest"]:
                raise FuzzGANError(
                    f"{path} is gone or has changed. Run: dvc repro --force --single-item download"
                )
            cap = settings.images_per_category if part == "known" else None
            lmdbs[path] = min(listed["records"], cap or listed["records"])
            digests.append(listed["digest"])
        recipe = repr((STORE_VERSION, settings.side, digests, list(lmdbs.values())))
        store = f"store-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
        done = build_store(folder / store, lmdbs, settings.side, settings.max_undecodable)
        manifest[part] = {"store": store, "images": done.images}
        manifest["skipped"] |= {
            n: keys for n, keys in zip(names, done.skipped, strict=True) if keys
        }
    return manifest
