"""Reads the files and folders of --tracks."""

from collections.abc import Sequence

from ..core.vectors.cleaning import cleaned_if_recorded
from ..core.vectors.layers import LINES
from ..core.workflows.import_tracks import import_tracks, track_files
from .console import console_progress
from .vector_files import FileLayer, as_source, read_layer


def read_tracks(paths: Sequence[str], as_recorded: bool = False) -> FileLayer:
    """One file keeps its fields. A folder, or several files, are imported."""
    files = track_files(paths)
    if len(paths) == 1 and files == list(paths):
        layer = read_layer(files[0], LINES)
        return layer if as_recorded else cleaned_if_recorded(layer, files[0])
    with console_progress("Importing") as progress:
        return as_source("The set of tracks", import_tracks(files, read_layer, progress).tracks)
