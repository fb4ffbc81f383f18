"""Reads the files and folders of --tracks."""

from collections.abc import Sequence

from ..core.vectors.layers import LINES
from ..core.workflows.import_tracks import import_tracks, track_files
from .console import console_progress
from .vector_files import FileLayer, as_source, read_layer


def read_tracks(paths: Sequence[str]) -> FileLayer:
    """One file is read as it is, with its fields. A folder, or several files, are imported."""
    files = track_files(paths)
    if len(paths) == 1 and files == list(paths):
        return read_layer(files[0], LINES)
    with console_progress("Importing") as progress:
        return as_source("The set of tracks", import_tracks(files, read_layer, progress).tracks)
