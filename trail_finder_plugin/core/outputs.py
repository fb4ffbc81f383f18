"""Rules for output files: checked before the work starts, and never seen half-written."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import InputError


def check_outputs(outputs: Iterable[str | None], inputs: Iterable[str | None]) -> None:
    """Refuse files that cannot be written, or that are also an input or another output."""
    taken = {os.path.normcase(os.path.realpath(path)): "an input" for path in inputs if path}
    for output in filter(None, outputs):
        path = Path(output)
        if role := taken.get(resolved := os.path.normcase(os.path.realpath(path))):
            raise InputError(f"The output {path} is also {role}. Choose another file.")
        taken[resolved] = "another output"
        with writing(path):
            tempfile.TemporaryFile(dir=path.parent).close()
            if path.exists():
                path.open("r+b").close()


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Give a place to write `path`, and move it there with its sidecar files only if that succeeds."""
    with writing(path), tempfile.TemporaryDirectory(prefix=".trail-finder-", dir=path.parent) as folder:
        yield Path(folder) / path.name
        for file in Path(folder).iterdir():
            file.replace(path.parent / file.name)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"The output {path} cannot be written: {error.strerror or error}.") from error
