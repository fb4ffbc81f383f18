"""Train a structure model on the user's own imagery and building outlines."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import shapely

from ..errors import InputError
from ..evaluation.sites import SiteScore, score_sites
from ..geodesy import LONLAT
from ..imagery.coverage import Extent, covered_boxes
from ..imagery.lattice import Lattice
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import TILE_PX, TileKey, block_means, tiles_over
from ..imagery.writing import burn
from ..outputs import staged
from ..parallel import map_ahead, thread_pool
from ..progress import Progress
from ..settings import DEFAULT_FEATURES, DEFAULT_FIELD_KIND, DEFAULT_STRUCTURE_MODEL, FieldKind
from ..structures.learning import Example, predict
from ..structures.model import Observer, StructureModel
from ..structures.scan import observe
from ..structures.training import BUILT_SHARE, fit_structure_model
from ..vectors.layers import Layer
from ..vectors.polygons import required_polygons
from .report import paragraph, table, write_report

_BLOCK_PX = 128
_HELD_BACK_EVERY = 4
_LEAST_SITES, _LEAST_BLOCKS = 40, 4
_MOST_TILES = 40
# Without an area, the outlines are taken to be complete this far around their convex hull.
_HULL_MARGIN_M = 100.0
_SERVICE_MARGIN_DEGREES = 0.002


def train_structure_model(
    mosaic: Mosaic,
    structures: Layer,
    output: str,
    progress: Progress,
    area: Layer | None = None,
    kind: FieldKind = DEFAULT_FIELD_KIND,
    features: str = DEFAULT_FEATURES,
    report: str | None = None,
) -> SiteScore:
    """Save the model, and return its score on held-back sites."""
    shipped = StructureModel.load(DEFAULT_STRUCTURE_MODEL)
    comparable = features == shipped.observer.name
    observer = shipped.observer if comparable else Observer(features)
    extent = None
    if any(sheet.is_service for sheet in mosaic.sheets):
        bounds = shapely.total_bounds(required_polygons(area or structures, LONLAT))
        extent = Extent(tuple(bounds + np.array([-1, -1, 1, 1]) * _SERVICE_MARGIN_DEGREES), LONLAT)
    lattice, boxes = covered_boxes(mosaic, observer.pixel_m, extent)
    buildings = required_polygons(structures, lattice.crs)
    if area is None:
        complete = shapely.geometrycollections(buildings).convex_hull.buffer(_HULL_MARGIN_M)
    else:
        complete = shapely.union_all(required_polygons(area, lattice.crs))
    keys = _training_tiles(tiles_over(boxes), lattice, buildings, complete)
    blocks = _labelled_blocks(mosaic, lattice, keys, observer, buildings, complete, progress.part(0, 0.4))

    built, natural = (sum(int((block.labels == label).sum()) for block in blocks) for label in (1, -1))
    spread = sum(bool((block.labels > 0).any()) for block in blocks)
    site_m = observer.site_px * observer.pixel_m
    if min(built, natural) < _LEAST_SITES or spread < _LEAST_BLOCKS:
        raise InputError(
            f"Too little to learn from: the imagery has {built} built sites of {site_m:g} m, in {spread} squares of "
            f"{_BLOCK_PX * observer.pixel_m:g} m, and {natural} natural sites. Training needs {_LEAST_SITES} of each "
            f"kind, with the built ones in {_LEAST_BLOCKS} squares. Outline more structures, or widen the area."
        )
    # Dealt out in order of how built-up they are, so that both shares have structures.
    blocks.sort(key=lambda block: -int((block.labels > 0).sum()))
    held_back = blocks[1::_HELD_BACK_EVERY]
    del blocks[1::_HELD_BACK_EVERY]
    model, score = fit_structure_model(observer, blocks, held_back, kind, progress.part(0.4, 1))
    with staged(Path(output)) as draft:
        replace(model, credit=shipped.credit if comparable else "").save(draft)

    scores = {"New model": score}
    if comparable:
        detected = np.array([predict(shipped.field, block) > shipped.threshold for block in held_back])
        scores["Shipped model"] = score_sites(detected, np.array([block.labels for block in held_back]))
    progress.info(
        "F1 on held-back sites: " + ", ".join(f"{name.lower()} {it.f1:.3f}" for name, it in scores.items()) + "."
    )
    if report:
        rows = [
            (name, f"{it.detection_rate:.1%}", f"{it.precision:.1%}", f"{it.f1:.3f}") for name, it in scores.items()
        ]
        write_report(
            Path(report),
            "Structure model",
            paragraph(
                f"{structures.name} gave {built} built and {natural} natural sites of {site_m:g} m. "
                f"The model is of kind '{kind.value}', on the '{features}' features, "
                f"and detects above a probability of {model.threshold:g}."
            ),
            table(("On held-back sites", "Detection rate", "Precision", "F1"), rows),
            paragraph(
                "A quarter of the ground was held back to choose the regularisation and the threshold, which flatters "
                "the new model a little; the saved model then learned from all of it. Sites are compared one by one, "
                "with no tolerance, so these figures are lower than those of Evaluate structures."
            ),
        )
    return score


def _labelled_blocks(
    mosaic: Mosaic,
    lattice: Lattice,
    keys: list[TileKey],
    observer: Observer,
    buildings: np.ndarray,
    complete: shapely.Geometry,
    progress: Progress,
) -> list[Example]:
    index, site = shapely.STRtree(buildings), observer.site_px
    blocks, step = [], _BLOCK_PX // site
    with thread_pool() as pool:
        for done, seen in enumerate(map_ahead(pool, lambda key: observe(mosaic, lattice, key, observer), keys)):
            progress.advance((done + 1) / len(keys))
            if seen is None:
                continue
            nearby = buildings[index.query(_outline(lattice, keys[done]))]
            built, known = (
                block_means(burn(shapes, lattice, np.multiply(keys[done], TILE_PX), TILE_PX), site)
                for shapes in (nearby, [complete])
            )
            labels = np.where(built > BUILT_SHARE, 1, -1) * (seen[1][:-1, :-1] & (known > 0.9))
            for row, column in product(range(0, len(labels), step), repeat=2):
                if labels[block := np.s_[row : row + step, column : column + step]].any():
                    blocks.append(Example(seen[0][block], labels[block]))
    return blocks


def _training_tiles(
    keys: list[TileKey], lattice: Lattice, buildings: np.ndarray, complete: shapely.Geometry
) -> list[TileKey]:
    """The tiles in the area. Of too many, a random choice in which up to three quarters hold structures."""
    outlines = shapely.STRtree([_outline(lattice, key) for key in keys])
    inside = np.random.default_rng(0).permutation(outlines.query(complete, "intersects"))
    has_building = np.isin(inside, outlines.query(buildings, "intersects")[1])
    built, bare = inside[has_building], inside[~has_building]
    built = built[: _MOST_TILES - min(len(bare), _MOST_TILES // 4)]
    return sorted(keys[index] for index in [*built, *bare][:_MOST_TILES])


def _outline(lattice: Lattice, key: TileKey) -> shapely.Polygon:
    corners = np.array([key, np.add(key, 1)]) * TILE_PX * lattice.pixel_m
    return shapely.box(*lattice.coordinates(corners, lattice.crs).ravel())
