"""Finding the code of a run's models after the project's folder was moved or copied."""

from pathlib import Path

from fuzzgan.errors import FuzzGANError


def _file_and_name(spec: str) -> tuple[Path, str]:
    place, _, name = spec.rpartition(":")
    if spec.endswith(".safetensors"):
        return Path(spec), ""
    return Path(place if place.endswith(".py") else place.partition(".")[0]), f":{name}"


def _holds(root: Path, file: Path) -> bool:
    """A module is a file or a folder."""
    return (root / file).exists() or (root / f"{file}.py").is_file()


def relocated(spec: str, old_root: Path, roots: list[Path]) -> tuple[str, Path]:
    """The model's name, and the first of `roots` that holds its code, unless it is installed."""
    file, name = _file_and_name(spec)
    if file.is_absolute() and file.is_relative_to(old_root):
        file = file.relative_to(old_root)
        spec = f"{file}{name}"
    found = [root for root in roots if _holds(root, file.expanduser())]
    if not found and file.suffix:
        raise FuzzGANError(
            f"This run's model is {spec}, and there is no {file} here or where the run was made. "
            "Say where it is now with --model, or for a referee with --referee."
        )
    return spec, found[0] if found else Path()
