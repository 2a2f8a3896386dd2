"""Listing a folder for each class, with or without a folder for each split above them."""

import os
from pathlib import Path

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.pictures import EXTENSIONS
from fuzzgan.layouts.listing import Listing, Part, Wanted, composed, files_part, split_named


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in ("__MACOSX", "__pycache__", "@eaDir")


def _is_image(name: str) -> bool:
    return _is_visible(name) and name.lower().endswith(EXTENSIONS)


def _is_ours(folder: Path) -> bool:
    """A run or a suite that was written beside the classes is not one of them."""
    marks = (("run.json", ".fuzzgan.lock"), ("run.json", "work"), ("summary.json", "manifest.csv"))
    return any(all((folder / name).exists() for name in names) for names in marks)


def subfolders(folder: Path) -> list[Path]:
    found = (path for path in folder.iterdir() if _is_visible(path.name) and path.is_dir())
    return sorted(path for path in found if not _is_ours(path))


def _holds_images(folder: Path) -> bool:
    return any(_is_image(path.name) for path in folder.iterdir())


def _stop(error: OSError) -> None:
    raise error


def _files_under(folder: Path, root: Path) -> list[str]:
    found, visited = [], set()
    for place, folders, files in os.walk(folder, onerror=_stop, followlinks=True):
        if (real := os.path.realpath(place)) in visited:  # A link has led round in a circle.
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        prefix = Path(place).relative_to(root).as_posix()
        found += [f"{prefix}/{name}" for name in sorted(filter(_is_visible, files))]
    return found


def images_under(root: Path) -> list[str]:
    """At any depth."""
    nested = (name for folder in subfolders(root) for name in _files_under(folder, root))
    loose = sorted(path.name for path in root.iterdir())
    return [name for name in (*loose, *nested) if _is_image(name)]


def _split_folders(root: Path) -> dict[Path, str | None]:
    """A folder called "train" that holds images itself is a class, as among vehicles."""
    children = subfolders(root)
    splits: dict[Path, str | None] = {
        child: split_named(child.name)
        for child in children
        if split_named(child.name) and subfolders(child)
    }
    others = [child for child in children if not split_named(child.name)]
    if not splits or (others and all(map(_holds_images, splits))):
        return {root: None}
    if len(splits) == 1 and (rivals := list(filter(_holds_images, others))):
        raise FuzzGANError(
            f"In {root}, {next(iter(splits)).name} looks like a split and {rivals[0].name} like a "
            "class. Keep only splits there, or only classes."
        )
    return splits


def _list_loose(root: Path) -> Listing | None:
    """The images of a folder that has no classes, or of its splits, all under one label."""
    folders = subfolders(root) or [root]
    splits = [split_named(folder.name) if folder != root else None for folder in folders]
    if (root not in folders and not all(splits)) or any(map(subfolders, folders)):
        return None
    parts = []
    for folder, split in zip(folders, splits, strict=True):
        names = [(folder / name).relative_to(root).as_posix() for name in images_under(folder)]
        parts.append(files_part(split, root, names, ["image"] * len(names)))
    return Listing(parts, labelled=False) if any(part.names for part in parts) else None


def _is_unlabelled(part: Part, parts: list[Part]) -> bool:
    """As test/unknown/ and val/images/ are."""
    known = {composed(label) for each in parts if each.split == "train" for label in {*each.labels}}
    labels = set(map(composed, {*part.labels}))
    return len(labels) == 1 and bool(known) and not labels & known


def list_folders(root: Path, wanted: Wanted) -> Listing | None:
    if root.is_file():
        return None
    if not wanted.labelled and (loose := _list_loose(root)):
        return loose
    splits = _split_folders(root)
    parts, empty = [], []
    skipped = [f"{path.name}/" for path in subfolders(root) if not {root, path} & splits.keys()]
    for folder, split in splits.items():
        # Archives often unpack to seg_train/seg_train/.
        while [child.name for child in subfolders(folder)] == [folder.name]:
            folder /= folder.name
        names, labels = [], []
        for child in subfolders(folder):
            files = _files_under(child, root)
            images = [name for name in files if name.lower().endswith(EXTENSIONS)]
            names += images
            labels += [child.name] * len(images)
            skipped += [name for name in files if not name.lower().endswith(EXTENSIONS)]
            empty += [] if images else [child.name]
        parts.append(files_part(split, root, names, labels))
    if not any(part.names for part in parts):
        raise FuzzGANError(
            f"{root} holds no labelled images. Give a folder with a subfolder for each class, a "
            "CSV file of paths and labels, an .npz file, or a folder of IDX files or LSUN lmdbs."
        )
    unlabelled = [part for part in parts if _is_unlabelled(part, parts)]
    skipped += [f"{part.names[0].rpartition('/')[0]}/" for part in unlabelled]
    parts = [part for part in parts if part not in unlabelled]
    return Listing(parts, empty_classes=empty, skipped=skipped)
