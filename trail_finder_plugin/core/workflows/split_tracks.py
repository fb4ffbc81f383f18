"""Cut tracks into pieces that can be traced from their ends."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import shapely

from ..errors import InputError, require_distance
from ..progress import Progress
from ..settings import DEFAULT_FOLDS, DEFAULT_PIECE_M, MAX_FOLDS, MAX_LEG_M, MIN_PIECE_M
from ..vectors.folds import deal_folds
from ..vectors.layers import Layer, ResultLayer, Row, carry
from ..vectors.lines import Line, required_lines
from ..vectors.splitting import cuts

PIECE_FIELDS: dict[str, type] = {"route": int, "fold": int, "length_m": float}
END_FIELDS: dict[str, type] = {"route": int, "seq": int, "fold": int}


def split_tracks(
    tracks: Layer, progress: Progress, size_m: float = DEFAULT_PIECE_M, folds: int = DEFAULT_FOLDS
) -> tuple[ResultLayer, ResultLayer]:
    """The pieces and their endpoints, in the CRS of the tracks."""
    check_splitting(size_m, folds)
    whole = required_lines(tracks)
    pieces = list(pieces_of(whole, size_m, progress))
    # A field of ours that the tracks have too describes the whole track, so it would mislead.
    names = [name for name in tracks.fields if name != "length_m"]
    lines = ResultLayer("LineString", str(tracks.crs), PIECE_FIELDS, carry(names, PIECE_FIELDS))
    ends = ResultLayer("Point", str(tracks.crs), END_FIELDS, carry(names, END_FIELDS))
    for route, (piece, fold) in enumerate(zip(pieces, deal_folds([it.space for it in pieces], folds), strict=True), 1):
        values = {"route": route, "fold": fold, "length_m": round(piece.length_m, 1)}
        lines.rows.append(Row(shapely.LineString(piece.xy), values, piece.source))
        for seq, xy in enumerate(piece.xy[[0, -1]], 1):
            ends.rows.append(Row(shapely.Point(xy), {"route": route, "seq": seq, "fold": fold}, piece.source))
    kept, given = (sum(line.length_m for line in each) for each in (pieces, whole))
    progress.info(f"{len(pieces)} piece(s), {kept / 1000:.1f} km in all.")
    if given - kept > 1:
        progress.warn(f"{given - kept:.0f} m are left out, in pieces under {MIN_PIECE_M / 2:g} m long.")
    return lines, ends


def check_splitting(size_m: float, folds: int) -> None:
    require_distance("size of a piece", size_m, MIN_PIECE_M, MAX_LEG_M / 2)
    if not 2 <= folds <= MAX_FOLDS:
        raise InputError(f"The number of folds must be from 2 to {MAX_FOLDS}, not {folds}.")


def pieces_of(lines: Iterable[Line], size_m: float, progress: Progress) -> Iterator[Line]:
    lines = list(lines)
    for index, line in enumerate(lines):
        progress.advance(index / len(lines))
        for start, stop in pairwise(cuts(line.space, size_m)):
            if stop - start >= MIN_PIECE_M / 2:
                yield line.part(start, stop)
