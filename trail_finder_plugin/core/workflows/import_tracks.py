"""From GPS files to one clean layer of lines."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ..errors import InputError
from ..geodesy import LONLAT, steps_m
from ..outputs import LAYER_MARK
from ..progress import Progress
from ..settings import TRACK_SUFFIXES
from ..vectors.cleaning import clean
from ..vectors.layers import LINES, POINTS, Layer, ResultLayer, Row, as_text
from ..vectors.lines import lines_of

FIELDS: dict[str, type] = {"file": str, "name": str, "date": str, "kind": str, "length_m": float}

Reader = Callable[[str, int], Layer]
"""Reads the geometry of one dimension from `path`, or from `path|layername=NAME`."""


@dataclass(frozen=True)
class Import:
    tracks: ResultLayer
    imported: int
    refused: int


@dataclass(frozen=True)
class _Recording:
    name: str
    date: str
    kind: str
    lonlat: np.ndarray
    seconds: np.ndarray | None
    """NaN where unknown; None for a line that was drawn, whose long steps are meant."""


def track_files(paths: Sequence[str]) -> list[str]:
    """Each file once, with folders replaced by the GPS files in them and in their subfolders."""
    files: list[str] = []
    for path in paths:
        if not Path(path).is_dir() or Path(path).suffix.lower() == ".gdb":
            files.append(path)
            continue
        found = sorted(str(file) for file in Path(path).rglob("[!.]*") if file.suffix.lower() in TRACK_SUFFIXES)
        if not found:
            raise InputError(f"The folder {path} holds no GPS files ({', '.join(TRACK_SUFFIXES)}).")
        files += found
    if not files:
        raise InputError("No tracks were given. Choose at least one GPS file, or a folder of them.")
    return list({Path(file).resolve(): file for file in files}.values())


def import_tracks(files: Sequence[str], read: Reader, progress: Progress) -> Import:
    """One row for each unbroken stretch. A file that gives none is named, and the rest go on."""
    tracks, refused = ResultLayer("LineString", LONLAT, FIELDS, {}), 0
    for index, file in enumerate(files):
        progress.advance(index / len(files))
        try:
            rows = [row for recording in _recordings(file, read) for row in _rows(file, recording)]
            if not rows:
                raise InputError(f"The file {file} holds no track or route with two or more distinct points.")
            tracks.rows.extend(rows)
        except InputError as error:
            if len(files) == 1:
                raise
            progress.warn(f"{error} It is left out.")
            refused += 1
    if not tracks.rows:
        raise InputError(f"None of the {len(files)} files holds a track or a route.")
    kilometres = sum(row.values["length_m"] for row in tracks.rows) / 1000
    progress.info(f"{len(tracks.rows)} line(s), {kilometres:.1f} km in all, from {len(files) - refused} file(s).")
    return Import(tracks, len(files) - refused, refused)


def _rows(file: str, recording: _Recording) -> Iterator[Row]:
    for lonlat in [recording.lonlat] if recording.seconds is None else clean(recording.lonlat, recording.seconds):
        if (length := float(steps_m(lonlat).sum())) > 0:
            values = Path(file).name, recording.name or Path(file).stem, recording.date or None, recording.kind
            yield Row(shapely.LineString(lonlat), dict(zip(FIELDS, (*values, round(length, 1)), strict=True)))


def _recordings(file: str, read: Reader) -> Iterator[_Recording]:
    suffix = Path(file).suffix.lower()
    if suffix == ".gpx":
        yield from _gpx_tracks(
            read(f"{file}{LAYER_MARK}tracks", LINES), read(f"{file}{LAYER_MARK}track_points", POINTS)
        )
    layer = read(f"{file}{LAYER_MARK}routes" if suffix == ".gpx" else file, LINES)
    names, *dates = (layer.column(layer.find_field(name) or "") for name in ("name", "date", "begin", "timestamp"))
    for line in lines_of(layer):
        date = next((as_text(column[line.source])[:10] for column in dates if column[line.source]), "")
        seconds = np.full(len(line.xy), np.nan) if suffix in (".kml", ".kmz") else None
        yield _Recording(
            as_text(names[line.source]), date, "route" if suffix == ".gpx" else "track", line.lonlat, seconds
        )


def _gpx_tracks(tracks: Layer, points: Layer) -> Iterator[_Recording]:
    """Built from the points, which alone have times."""
    segments = defaultdict(list)
    for index, key in enumerate(zip(points.column("track_fid"), points.column("track_seg_id"), strict=True)):
        segments[key].append(index)
    names, times = tracks.column("name"), points.column("time")
    for (track, _), members in segments.items():
        lonlat = shapely.get_coordinates([points.features[index].geometry for index in members])
        date = next((as_text(times[index])[:10] for index in members if times[index]), "")
        yield _Recording(as_text(names[track]), date, "track", lonlat, np.array([_seconds(times[i]) for i in members]))


def _seconds(time: Any) -> float:
    if not time:
        return np.nan
    moment = datetime.fromisoformat(str(time).replace("Z", "+00:00"))
    return (moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo)).total_seconds()
