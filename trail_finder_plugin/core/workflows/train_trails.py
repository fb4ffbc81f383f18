"""Train a trail model on the user's own imagery and GPS tracks."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..evaluation.summary import summarise
from ..imagery.mosaic import Mosaic
from ..outputs import staged
from ..parallel import thread_pool
from ..progress import Progress
from ..settings import DEFAULT_PIECE_M, DEFAULT_RECIPE, DEFAULT_SELECTION, DEFAULT_THRESHOLD_M, DEFAULT_TRAIL_MODEL
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.network_recipe import NATURAL_COLOUR
from ..trails.teaching import prepare_lessons
from ..vectors.folds import deal_folds
from ..vectors.layers import Layer
from ..vectors.lines import required_lines
from .report import paragraph, write_report
from .scorecard import Case, followed, scorecard
from .trials import length_of, place_tracks

_FOLDS, _MOST_TESTED = 4, 12
_NEW, _SHIPPED = "New model", "Shipped model"
_FOLLOWED_TIE = 0.01


@dataclass(frozen=True)
class Training:
    """The shares of the held-back tracks that were traced successfully; None if none could be held back."""

    success_rate: float | None
    shipped_success_rate: float | None


def train_trail_model(
    mosaic: Mosaic,
    tracks: Layer,
    output: str,
    progress: Progress,
    recipe: str = DEFAULT_RECIPE,
    report: str | None = None,
) -> Training:
    # A few short tracks are cut smaller, so that there is something to hold back.
    size_m = np.clip(sum(line.length_m for line in required_lines(tracks)) / 8, 250, DEFAULT_PIECE_M)
    pieces = place_tracks(mosaic, tracks, float(size_m), progress.part(0, 0.1))
    folds = deal_folds([piece.line.space for piece in pieces], _FOLDS)
    first_fold = min(filter(None, folds))
    held_back = [index for index, fold in enumerate(folds) if fold == first_fold]
    tested = [pieces[index] for index in held_back[:: -(-len(held_back) // _MOST_TESTED)]]
    cases: dict[str, list[Case]] = {_NEW: [], _SHIPPED: []}
    with thread_pool() as pool:
        lessons = prepare_lessons(mosaic, [piece.placed for piece in pieces], recipe, pool, progress.part(0.1, 0.6))
        model = lessons.fit(pool, progress.part(0.6, 0.7))
        try:
            rivals = lessons.fit(pool, progress.part(0.7, 0.8), held_back), TrailModel.load(DEFAULT_TRAIL_MODEL)
        except InputError:
            verdict = "The tracks all share their ground, so none could be held back and the model is untested."
        else:
            for number, (found, rival) in enumerate(zip(cases.values(), rivals, strict=True)):
                evidence, testing = Evidence(mosaic, rival, pool), progress.part(0.8, 1).step(number, 2)
                for index, piece in enumerate(tested):
                    found.append(
                        piece.case(piece.traced(evidence, DEFAULT_SELECTION, testing.step(index, len(tested))))
                    )
            verdict = _verdict(cases[_NEW], cases[_SHIPPED])
    progress.advance(1)
    with staged(Path(output)) as draft:
        model.save(draft)

    account = (
        f"{length_of(pieces) / 1000:.1f} km of the tracks lie on the imagery, "
        f"and a trail shows along {lessons.seen_share:.0%} of that."
    )
    if tuple(getattr(model.recipe, "band_mix", NATURAL_COLOUR)) != NATURAL_COLOUR:
        account += " The model mixes this imagery's bands in its own way, so use it only on imagery of the same kind."
    progress.info(f"{account} {verdict}")
    if report:
        method = (
            "For the test, a model learned without about a quarter of the ground, and traced the tracks there from "
            "their ends. The saved model learned from all of it. Cross-validate trails tests on every track."
        )
        parts = map(paragraph, (verdict, f"{tracks.name}: {account}", method))
        write_report(Path(report), f"Trail model ({recipe})", *parts, *scorecard(cases, DEFAULT_THRESHOLD_M))
    return Training(*(_successes(found) / len(found) if found else None for found in cases.values()))


def _successes(cases: list[Case]) -> int:
    return summarise([case.fit.hausdorff_m for case in cases], DEFAULT_THRESHOLD_M).successes


def _verdict(new: list[Case], shipped: list[Case]) -> str:
    gain = followed(new) - followed(shipped)
    signs = np.sign(_successes(new) - _successes(shipped)) + np.sign(gain) * (abs(gain) > _FOLLOWED_TIE)
    outcome = "beats" if signs > 0 else "does worse than" if signs < 0 else "does about as well as"
    return (
        f"The new model {outcome} the shipped one on {len(new)} held-back piece(s) of track: "
        f"{_successes(new)} against {_successes(shipped)} within {DEFAULT_THRESHOLD_M:g} m, and "
        f"{followed(new):.1%} against {followed(shipped):.1%} followed.{' So few prove little.' * (len(new) < 10)}"
    )
