"""Getting LSUN's lmdbs: from a folder that the user has, or out of its archives."""

import shutil
import zipfile
import zlib
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import (
    atomic,
    exclusively,
    gigabytes,
    remove_scratch,
    require_space,
    size_of,
)
from fuzzgan.core.settings import Section
from fuzzgan.data.lmdbs import identify
from fuzzgan.downloads.transfer import (
    MIRROR_VARIABLE,
    Archive,
    TransferSettings,
    Url,
    fetch,
    is_intact,
    mirror_of,
)

# An allowance for an lmdb's pages over its zip. The true size is checked before unpacking.
UNPACKED_PER_BYTE = 1.3
# The paper's categories take 34.5 GB at 64×64, from 53.6 GB of archives.
DECODED_PER_BYTE = 0.65


def lmdb_name(category: str, split: str) -> str:
    return f"{category}_{split}_lmdb"


class LsunDownloadSettings(Section):
    categories: Annotated[list[Annotated[str, Field(pattern=r"^\w[\w-]*$")]], Field(min_length=2)]
    folder: str | None
    address: Url
    transfer: TransferSettings
    archives: dict[str, Archive]

    @property
    def lmdb_names(self) -> list[str]:
        return [lmdb_name(name, split) for split in ("val", "train") for name in self.categories]

    @model_validator(mode="after")
    def _categories_can_be_had(self) -> Self:
        if len(set(self.categories)) < len(self.categories):
            raise ValueError("categories has a name twice")
        unlisted = [name for name in self.lmdb_names if name not in self.archives]
        if unlisted and self.folder is None:
            raise ValueError(f"set folder, or add {', '.join(unlisted)} to archives")
        return self


def unpack(archive: Path, name: str, destination: Path) -> None:
    """Copy out the one member that is needed. No name in the archive ever becomes a path."""
    try:
        with zipfile.ZipFile(archive) as contents:
            member = contents.getinfo(f"{name}/data.mdb")
            require_space(destination, member.file_size, f"Unpacking {archive.name}")
            with (
                atomic(destination / "data.mdb") as scratch,
                contents.open(member) as source,
                scratch.open("wb") as sink,
            ):
                shutil.copyfileobj(source, sink)
    except (KeyError, OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise FuzzGANError(f"Cannot unpack {archive}: {error}") from error


def _download(
    folder: Path, settings: LsunDownloadSettings, root: Path, decoding_all: bool
) -> dict[str, Path]:
    archives = {name: settings.archives[name] for name in settings.lmdb_names}
    # Named by checksum, so that other data under the same name is never taken for this.
    places = {name: folder / f"{name}-{archive.sha256[:12]}" for name, archive in archives.items()}
    missing = [name for name in archives if not (places[name] / "data.mdb").exists()]
    for name, place in places.items():  # What a kill left.
        remove_scratch(place / "data.mdb")
        if name not in missing:
            (place / "archive.part").unlink(missing_ok=True)
    source = mirror_of("lsun", root) or settings.address
    local = {
        name: place / f"{name}.zip"
        for place in ([source, folder] if isinstance(source, Path) else [folder])
        for name in missing
        if (place / f"{name}.zip").exists()
    }
    parts = {name: places[name] / "archive.part" for name in missing if name not in local}
    if parts and isinstance(source, Path):
        raise FuzzGANError(
            f"{MIRROR_VARIABLE} is set, but {source} lacks {', '.join(f'{n}.zip' for n in parts)}."
        )
    if missing:
        remaining = [archives[name].bytes - size_of(part) for name, part in parts.items()]
        packed = sum(archives[name].bytes for name in missing)
        decoded = DECODED_PER_BYTE * sum(each.bytes for each in archives.values()) * decoding_all
        # Each download is deleted once it is unpacked, and decoding starts after the last.
        needed = round(UNPACKED_PER_BYTE * packed + max([decoded, *remaining]))
        print(f"LSUN: {gigabytes(sum(remaining))} to download, about {gigabytes(needed)} of disk.")
        require_space(folder, needed, "LSUN")
    for name in missing:
        places[name].mkdir(exist_ok=True)
        if name in parts:
            url = f"{str(source).rstrip('/')}/{name}.zip"
            fetch(url, parts[name], archives[name], settings.transfer)
        elif not is_intact(local[name], archives[name]):
            raise FuzzGANError(f"{local[name]} has the wrong size or SHA-256.")
        unpack((local | parts)[name], name, places[name])
        (places[name] / "archive.part").unlink(missing_ok=True)
    return places


def get_lsun(
    folder: Path, settings: LsunDownloadSettings, root: Path, decoding_all: bool
) -> dict[str, Any]:
    """A manifest of each category's two lmdbs. Its paths, like `folder`, start at `root`.

    With `decoding_all`, the check of free disk leaves room for a store of every image.
    """
    if settings.folder is None:
        with exclusively(root / folder):
            found = _download(root / folder, settings, root, decoding_all)
        places = {name: folder / place.name for name, place in found.items()}
    else:
        places = {name: Path(settings.folder).expanduser() / name for name in settings.lmdb_names}
        if absent := [n for n, place in places.items() if not (root / place / "data.mdb").exists()]:
            raise FuzzGANError(
                f"lsun.download.folder is {settings.folder}, which lacks "
                + ", ".join(f"{name}/data.mdb" for name in absent)
            )
    lmdbs = {
        name: {"path": place.as_posix(), **identify(root / place)} for name, place in places.items()
    }
    return {"classes": settings.categories, "lmdbs": lmdbs}
