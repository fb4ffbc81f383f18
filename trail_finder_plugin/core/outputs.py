"""Rules for output files: checked before the work starts, and never seen half-written."""

import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError

LAYER_MARK = "|layername="
"""Separates a file's path from the name of one of its layers, as in QGIS."""
_SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg")


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse files that cannot be written, or that are also an input or another output.

    An output that names a layer may share its file with other layers.
    """
    taken = [(*_identity(source), "an input") for source in inputs if source]
    for output in filter(None, outputs):
        file, layer = _identity(output)
        for other_file, other_layer, role in taken:
            if file == other_file and (layer == other_layer or not layer or not other_layer):
                raise InputError(f"The output {output} is also {role}. Choose another name.")
        taken.append((file, layer, "another output"))
        with writing(path := Path(output.partition(LAYER_MARK)[0])):
            tempfile.TemporaryFile(dir=path.parent).close()
            if path.exists():
                path.open("r+b").close()


def _identity(source: str) -> tuple[str, str]:
    file, _, layer = source.partition(LAYER_MARK)
    path = Path(file).resolve()
    if path.suffix.lower() in _SHAPEFILE_PARTS:
        return os.path.normcase(path.with_suffix(".shp")), ""
    return os.path.normcase(path), layer.lower()


def layer_name(path: Path) -> str:
    """The name of the layer that is written to a file: its own, if a GeoPackage allows that."""
    return f"layer_{path.stem}" if re.match(r"gpkg|[\W_]", path.stem) else path.stem


def joins_geopackage(path: Path) -> bool:
    """Whether a layer written to `path` must go in beside others."""
    return path.suffix.lower() == ".gpkg" and path.is_file() and path.stat().st_size > 0


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a place to write `path`, and move it there with its sidecar files only if that succeeds."""
    with writing(path), tempfile.TemporaryDirectory(prefix=".trail-finder-", dir=path.parent) as folder:
        yield Path(folder) / path.name
        # Statistics, overviews and indexes would still describe the file that is replaced.
        stale = [path.with_name(path.name + suffix) for suffix in (".aux.xml", ".ovr", ".msk")]
        if path.suffix.lower() == ".shp":
            stale += [path.with_suffix(suffix) for suffix in (".qix", ".sbn", ".sbx")]
        for file in stale:
            file.unlink(missing_ok=True)
        for file in Path(folder).iterdir():
            file.replace(path.parent / file.name)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"The output {path} cannot be written: {error.strerror or error}.") from error
