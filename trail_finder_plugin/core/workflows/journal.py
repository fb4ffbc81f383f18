"""Remembers finished routes on disk, so that a run that was killed can go on where it stopped."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import shapely

from ..outputs import writing
from ..progress import Progress
from ..vectors.routes import Route
from .route_job import Outcome, RouteJob


class Journal:
    """One line of JSON for the inputs and settings, then one for each traced route."""

    def __init__(self, path: Path, job: RouteJob, model_path: Path, progress: Progress) -> None:
        self._path = path
        self._done: dict[str, Outcome] = {}
        header = json.dumps({"trail-finder-resume": _fingerprint(job, model_path)})
        with writing(path):
            first, *entries = path.read_text("utf-8", "replace").splitlines() or [""] if path.exists() else [""]
            if first == header:
                for entry in entries:
                    with suppress(ValueError):  # the line that was being written at the end
                        key, xy, flags, *rest = json.loads(entry)
                        self._done[key] = Outcome(np.array(xy), np.array(flags, bool), *rest)
                return
            if first:
                progress.warn(
                    "The imagery, model or settings have changed since the unfinished run, so it starts again."
                )
            path.write_text(header, "utf-8")

    def recall(self, route: Route) -> Outcome | None:
        return self._done.get(_key(route))

    def record(self, route: Route, outcome: Outcome) -> None:
        """Failed routes are left to be tried again."""
        if len(outcome.xy):
            entry = _key(route), outcome.xy.tolist(), outcome.flags.astype(int).tolist(), outcome.values
            with writing(self._path), self._path.open("a", encoding="utf-8") as file:
                file.write("\n" + json.dumps([*entry, outcome.alternatives]))


def _key(route: Route) -> str:
    return hashlib.sha256(route.xy.tobytes() + bytes([route.guided])).hexdigest()


def _fingerprint(job: RouteJob, model_path: Path) -> str:
    sheets = [*job.mosaic.sheets, *(job.terrain.mosaic.sheets if job.terrain else ())]
    files = [Path(file) for sheet in sheets for file in getattr(sheet, "files", ())]
    stamps = [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]
    polygons = None if job.avoided is None else shapely.to_wkb(job.avoided, hex=True).tolist()
    settings = job.crs, job.selection, job.seed, job.avoidance, job.with_alternatives, polygons
    described = repr((stamps, [(sheet.path, sheet.crs) for sheet in sheets], settings))
    return hashlib.sha256(described.encode() + model_path.read_bytes()).hexdigest()
