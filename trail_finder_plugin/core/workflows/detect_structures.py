"""From imagery to a polygon layer of built sites."""

from contextlib import ExitStack
from pathlib import Path

import numpy as np
import shapely
from scipy import ndimage

from ..errors import InputError
from ..imagery.coverage import Extent, covered_boxes
from ..imagery.lattice import Lattice, Window
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import tiles_over
from ..imagery.writing import RasterFormat, lattice_raster, outlines
from ..parallel import thread_pool
from ..progress import Progress
from ..settings import DEFAULT_INFERENCE, DEFAULT_STRUCTURE_MODEL, Inference
from ..structures.inference import LOOPY_ROUNDS
from ..structures.model import StructureModel
from ..structures.scan import scan
from ..vectors.layers import ResultLayer, Row

FIELDS: dict[str, type] = {"confidence": float, "area_m2": float}
_PROBABILITY = RasterFormat("float32", ("probability of a structure",), np.nan)
# A patch is kept if one of its sites has this many times the odds of the threshold. Lone doubtful sites are
# mostly cars and rocks, while the doubtful sites around a sure one are mostly its own eaves.
_PEAK_ODDS = 4.0
# Pieces are joined in whole numbers of sites, where neighbours from different tiles meet exactly.
_WHOLE_SITES = Lattice("", 1.0)


def detect_structures(
    mosaic: Mosaic,
    progress: Progress,
    model_path: str | Path = DEFAULT_STRUCTURE_MODEL,
    probability_path: str | None = None,
    extent: Extent | None = None,
    threshold: float | None = None,
    inference: Inference = DEFAULT_INFERENCE,
) -> ResultLayer:
    """`threshold` overrides the model's own."""
    model = StructureModel.load(Path(model_path))
    threshold = model.threshold if threshold is None else threshold
    if not 0 < threshold < 1:
        raise InputError(f"The threshold must be a probability between 0 and 1, not {threshold:g}.")
    site_px = model.observer.site_px
    lattice, boxes = covered_boxes(mosaic, model.observer.pixel_m, extent)
    sites, window = lattice.coarser(site_px), Window.around(boxes, site_px)
    # The ground just outside an extent still has its say in the field.
    keys = tiles_over(boxes + np.array([-1, -1, 1, 1]) * LOOPY_ROUNDS * site_px * (extent is not None))

    tiles = [_pieces(np.zeros((1, 1)), np.zeros((1, 1), bool), np.zeros(2))]
    with thread_pool() as pool, ExitStack() as files:
        if probability_path:
            write = files.enter_context(lattice_raster(Path(probability_path), sites, window, _PROBABILITY))
        for key, probabilities in scan(mosaic, lattice, keys, model, inference, pool, progress):
            corner = np.multiply(key, len(probabilities))
            if probability_path:
                write(corner, probabilities[None])
            tiles.append(
                _pieces(probabilities, (probabilities > threshold) & window.holds(corner, probabilities.shape), corner)
            )

    polygons, sums, peaks = _dissolve(*map(np.concatenate, zip(*tiles, strict=True)))
    sure = peaks * (1 - threshold) > _PEAK_ODDS * threshold * (1 - peaks)
    polygons, sums = polygons[sure], sums[sure]
    result = ResultLayer("Polygon", lattice.crs, FIELDS, {})
    on_map = shapely.transform(polygons, lambda xy: xy * sites.pixel_m + sites.origin)
    for polygon, total, count in zip(on_map, sums.tolist(), shapely.area(polygons).tolist(), strict=True):
        result.rows.append(Row(polygon, {"confidence": round(total / count, 3), "area_m2": count * sites.pixel_m**2}))
    progress.info(f"{len(result.rows)} built site(s) found, covering {shapely.area(on_map).sum() / 1e4:.1f} ha.")
    return result


def _pieces(probabilities: np.ndarray, detected: np.ndarray, corner: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each patch of sites in a tile: its outline, total and peak probability, and whether it is at the border."""
    ids, _ = ndimage.label(detected)
    regions, shapes = outlines(ids, detected, _WHOLE_SITES, corner)
    totals, peaks = _total_and_peak(ids[detected] - 1, probabilities[detected], probabilities[detected], len(regions))
    return shapes, totals, peaks, np.isin(regions, [ids[0], ids[-1], ids[:, 0], ids[:, -1]])


def _dissolve(
    pieces: np.ndarray, totals: np.ndarray, peaks: np.ndarray, at_border: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Join the pieces that tile borders cut apart."""
    joined = shapely.simplify(shapely.get_parts(shapely.union_all(pieces[at_border])), 0)
    owners, members = shapely.STRtree(shapely.point_on_surface(pieces[at_border])).query(joined, "contains")
    cut = joined, *_total_and_peak(owners, totals[at_border][members], peaks[at_border][members], len(joined))
    whole = shapely.get_parts(pieces[~at_border]), totals[~at_border], peaks[~at_border]
    return tuple(map(np.concatenate, zip(whole, cut, strict=True)))


def _total_and_peak(
    groups: np.ndarray, totals: np.ndarray, peaks: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    highest = np.zeros(count)
    np.maximum.at(highest, groups, peaks)
    return np.bincount(groups, totals, count), highest
