"""Measure how well a model learned from the user's tracks does on ground that it has not seen."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import shapely

from ..errors import InputError, require_distance
from ..evaluation.summary import Summary, summarise
from ..imagery.mosaic import Mosaic
from ..parallel import thread_pool
from ..progress import Progress
from ..settings import (
    DEFAULT_FOLDS,
    DEFAULT_PIECE_M,
    DEFAULT_RECIPE,
    DEFAULT_SELECTION,
    DEFAULT_THRESHOLD_M,
    DEFAULT_TRAIL_MODEL,
    Selection,
)
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.teaching import prepare_lessons
from ..vectors.folds import deal_folds
from ..vectors.layers import Layer, ResultLayer, Row, carry
from .report import paragraph, write_report
from .scorecard import followed, scorecard
from .split_tracks import check_splitting
from .trials import length_of, place_tracks

FIELDS: dict[str, type] = {"piece": int, "fold": int, "hausdorff": float, "followed": float, "shipped": float}
_METHODS = {Selection.QD_MAP: "QD-MAP", Selection.QD_ML: "QD-ML", Selection.SHORTEST: "Shortest path"}
_SHIPPED, _STRAIGHT = "Shipped model", "Straight line"


@dataclass(frozen=True)
class CrossValidation:
    lines: ResultLayer
    """What the learned models traced, under the default selection."""
    summary: Summary


def cross_validate(
    mosaic: Mosaic,
    tracks: Layer,
    progress: Progress,
    recipe: str = DEFAULT_RECIPE,
    fold_count: int = DEFAULT_FOLDS,
    size_m: float = DEFAULT_PIECE_M,
    threshold_m: float = DEFAULT_THRESHOLD_M,
    report: str | None = None,
) -> CrossValidation:
    check_splitting(size_m, fold_count)
    require_distance("threshold", threshold_m)
    pieces = place_tracks(mosaic, tracks, size_m, progress.part(0, 0.05))
    folds = defaultdict(list)
    for index, fold in enumerate(deal_folds([piece.line.space for piece in pieces], fold_count)):
        folds[fold].append(index)
    shared = folds.pop(None, [])
    if len(folds) < 2:
        raise InputError(
            f"The tracks give {len(pieces)} piece(s), all on the same ground, and cross-validation needs two that "
            "are apart. Give more tracks, or cut them into smaller pieces."
        )
    if len(folds) < fold_count:
        progress.warn(f"The tracks make only {len(folds)} folds that share no ground, not {fold_count}.")

    lines = ResultLayer("LineString", str(tracks.crs), FIELDS, carry(tracks.fields, FIELDS))
    cases = defaultdict(list)
    with thread_pool() as pool:
        lessons = prepare_lessons(mosaic, [piece.placed for piece in pieces], recipe, pool, progress.part(0.05, 0.3))
        shipped = Evidence(mosaic, TrailModel.load(DEFAULT_TRAIL_MODEL), pool)
        for number, (_, members) in enumerate(sorted(folds.items())):
            working = progress.part(0.3, 1).step(number, len(folds))
            learned = Evidence(mosaic, lessons.fit(pool, working.part(0, 0.3), members), pool)
            runs = {name: (learned, selection) for selection, name in _METHODS.items()}
            runs[_SHIPPED] = shipped, DEFAULT_SELECTION
            for done, index in enumerate(members):
                piece, tracing = pieces[index], working.part(0.3, 1).step(done, len(members))
                traced = {
                    name: piece.traced(*run, tracing.step(step, len(runs)))
                    for step, (name, run) in enumerate(runs.items())
                }
                for name, line in (traced | {_STRAIGHT: piece.straight()}).items():
                    cases[name].append(piece.case(line))
                fit, shipped_fit = (cases[name][-1].fit for name in (_METHODS[DEFAULT_SELECTION], _SHIPPED))
                figures = round(fit.hausdorff_m, 2), round(fit.followed, 3), round(shipped_fit.hausdorff_m, 2)
                xy = piece.placed.lattice.coordinates(traced[_METHODS[DEFAULT_SELECTION]], lines.crs)
                values = dict(zip(FIELDS, (index + 1, number + 1, *figures), strict=True))
                lines.rows.append(Row(shapely.LineString(xy), values, piece.line.source))
    progress.advance(1)

    summaries = {
        name: summarise([case.fit.hausdorff_m for case in found], threshold_m) for name, found in cases.items()
    }
    for name, summary in summaries.items():
        progress.info(f"{name}. {summary}; {followed(cases[name]):.1%} followed.")
    if report:
        introduction = (
            f"{tracks.name} gave {len(pieces)} pieces of track on the imagery, {length_of(pieces) / 1000:.1f} km in "
            f"all, in {len(folds)} folds. Each piece was traced from its two ends by a '{recipe}' model that learned "
            "only from other ground; the first three rows are that model's ways of choosing a line."
        )
        if shared:
            introduction += f" {len(shared)} piece(s) run along two folds, and were not tested."
        write_report(Path(report), "Trail cross-validation", paragraph(introduction), *scorecard(cases, threshold_m))
    return CrossValidation(lines, summaries[_METHODS[DEFAULT_SELECTION]])
