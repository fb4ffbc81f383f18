"""What training and cross-validation share: tracks as pieces on the imagery, and tracing those that are held back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, RouteError
from ..evaluation.lines import compare
from ..geodesy import LONLAT, describe_extent, flatten, to_space
from ..imagery.lattice import Placed, Window
from ..imagery.mosaic import Mosaic
from ..polylines import points_at, runs
from ..progress import Progress
from ..settings import MIN_PIECE_M, MIN_TRAINING_M, Selection
from ..trails.evidence import Evidence
from ..trails.tracer import Tracer
from ..vectors.layers import Layer
from ..vectors.lines import Line, required_lines
from .scorecard import Case
from .split_tracks import pieces_of

_STEP_M = 10.0
_COARSE_PX = 8


@dataclass(frozen=True)
class Piece:
    name: str
    line: Line
    placed: Placed

    def case(self, positions: np.ndarray) -> Case:
        """Compare a line on the piece's lattice with it."""
        origin = self.line.space[0]
        line = flatten(to_space(self.placed.lattice.coordinates(positions, LONLAT)), origin)
        truth = flatten(self.line.space, origin)
        return Case(self.name, line, truth, compare(line, truth))

    def straight(self) -> np.ndarray:
        return self.placed.line[[0, -1]]

    def traced(self, evidence: Evidence, selection: Selection, progress: Progress) -> np.ndarray:
        """A route that fails counts as a straight line, so that no method gains by giving up."""
        try:
            return Tracer(evidence, self.placed.lattice, selection).leg(self.straight(), progress).line
        except RouteError as error:
            progress.warn(f"{self.name} is scored as a straight line: {error}.")
            return self.straight()


def place_tracks(mosaic: Mosaic, tracks: Layer, size_m: float, progress: Progress) -> list[Piece]:
    """The pieces of the tracks that lie on imagery, if they are enough to learn from."""
    whole = required_lines(tracks)
    on_sheets = [part for line in whole for part in _where(line, mosaic.covers(_stations(line)[1], LONLAT))]
    candidates = list(pieces_of(on_sheets, size_m, progress.part(0, 0.1)))
    pieces: list[Piece] = []
    for index, line in enumerate(candidates):
        progress.advance(0.1 + 0.9 * index / len(candidates))
        if not (covered := mosaic.covers(lonlat := _stations(line)[1], LONLAT)).any():
            continue
        lattice = mosaic.lattice_at(lonlat[covered][0], LONLAT, 1.0)
        cells = (lattice.positions(lonlat, LONLAT) // _COARSE_PX).astype(int)
        valid = mosaic.read(lattice.coarser(_COARSE_PX), Window(*cells.min(0), *np.ptp(cells, axis=0) + 1))[1]
        for part in _where(line, valid[tuple((cells - cells.min(0)).T)]):
            name = f"{tracks.name_of(part.source)}, piece {len(pieces) + 1}"
            pieces.append(Piece(name, part, Placed(lattice, lattice.positions(part.lonlat, LONLAT))))
    if (usable := length_of(pieces)) < MIN_TRAINING_M:
        given = sum(line.length_m for line in whole)
        extents = (
            f" The tracks cover {describe_extent(np.vstack([line.lonlat for line in whole]))}; "
            f"the imagery covers {mosaic.describe_extent()}."
        )
        raise InputError(
            f"Too little to learn from: of {given / 1000:.2f} km of tracks, {usable / 1000:.2f} km lie on the imagery "
            f"in stretches of {MIN_PIECE_M / 2:g} m or more. Training needs {MIN_TRAINING_M / 1000:g} km, "
            f"and does better with 10 km.{extents * (usable < given / 2)}"
        )
    return pieces


def length_of(pieces: Sequence[Piece]) -> float:
    return sum(piece.line.length_m for piece in pieces)


def _stations(line: Line) -> tuple[np.ndarray, np.ndarray]:
    along = np.linspace(0, line.length_m, int(line.length_m / _STEP_M) + 2)
    return along, points_at(line.lonlat, line.along, along)


def _where(line: Line, usable: np.ndarray) -> Iterator[Line]:
    along = _stations(line)[0]
    for start, stop in runs(usable):
        if along[stop - 1] - along[start] >= MIN_PIECE_M / 2:
            yield line.part(along[start], along[stop - 1])
