"""The model file: a NumPy .npz archive of plain arrays, with a JSON header in the entry `header`."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ..errors import InputError
from ..settings import MAX_MODEL_BYTES

FORMAT = "trail-finder-model"
FORMAT_VERSION = 1

Model = TypeVar("Model")


def write_model(path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
    text = json.dumps({"format": FORMAT, "version": FORMAT_VERSION, "kind": kind, **header})
    entries: dict[str, Any] = {"header": np.array(text), **arrays}
    with path.open("wb") as file:
        np.savez(file, **entries)


def read_model(path: Path, kind: str, build: Callable[[dict[str, Any], dict[str, np.ndarray]], Model]) -> Model:
    """Return `build(header, arrays)`, which may raise KeyError, TypeError or ValueError if they make no sense."""
    try:
        with zipfile.ZipFile(path) as entries, np.load(path, allow_pickle=False) as archive:
            size = sum(entry.file_size for entry in entries.infolist())
            if size > MAX_MODEL_BYTES:
                raise InputError(f"The model {path} holds {size >> 20} MB; the limit is {MAX_MODEL_BYTES >> 20} MB.")
            header = json.loads(str(archive["header"]))
            if header["format"] != FORMAT:
                raise ValueError
            if header["version"] > FORMAT_VERSION:
                raise InputError(f"The model {path} was saved by a newer Trail Finder. Update the plugin to open it.")
            if header["kind"] != kind:
                raise InputError(f"The model {path} finds {header['kind']}, not {kind}.")
            arrays = {name: archive[name] for name in archive.files if name != "header"}
        if not all(np.isfinite(array).all() for array in arrays.values()) or not 0.05 <= float(header["pixel_m"]) <= 10:
            raise ValueError
        return build(header, arrays)
    except OSError as error:
        raise InputError(f"The model {path} cannot be read: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, TypeError, ValueError) as error:
        raise InputError(f"The file {path} is damaged, or is not a Trail Finder model.") from error
