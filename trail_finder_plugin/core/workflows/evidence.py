"""Write what a trail model sees as rasters, and its superpixels as polygons."""

import colorsys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import shapely

from ..errors import InputError
from ..imagery.coverage import Extent, covered_boxes
from ..imagery.lattice import Lattice, Window
from ..imagery.mosaic import Mosaic
from ..imagery.tiles import TILE_PX, tiles_over
from ..imagery.writing import RasterFormat, lattice_raster, outlines
from ..parallel import map_ahead, thread_pool
from ..progress import Progress
from ..settings import MAX_SUPERPIXEL_KM2
from ..trails.evidence import Evidence
from ..trails.model import TrailModel
from ..trails.superpixels import segment
from ..trails.textons import NO_DATA, Textons
from ..vectors.layers import ResultLayer, Row

SUPERPIXEL_FIELDS: dict[str, type] = {
    "texton": int,
    "ratio": float,
    "direction": float,
    "kappa": float,
    "area_m2": float,
}
_FULL_SATURATION = 3.0


@dataclass(frozen=True)
class _Product:
    """A raster whose every cell is a function of its texton."""

    format: RasterFormat
    by_label: np.ndarray
    """(bands, 256)."""


def map_evidence(
    mosaic: Mosaic,
    model_path: str | Path,
    rasters: Mapping[str, str],
    progress: Progress,
    extent: Extent | None = None,
    superpixels: bool = False,
) -> ResultLayer:
    """`rasters` gives the paths of any of "output", "direction" and "textons". Returns the superpixels if asked."""
    model = TrailModel.load(Path(model_path))
    lattice, boxes = covered_boxes(mosaic, model.pixel_m, extent)
    if (
        superpixels
        and (km2 := shapely.union_all(shapely.box(*boxes.T)).area * model.pixel_m**2 / 1e6) > MAX_SUPERPIXEL_KM2
    ):
        raise InputError(
            f"Superpixel polygons are limited to {MAX_SUPERPIXEL_KM2:g} km², and this is {km2:.0f} km². Set an extent."
        )
    cell_px = model.recipe.cell_px
    cells, window, side = lattice.coarser(cell_px), Window.around(boxes, cell_px), TILE_PX // cell_px
    products, polygons = _products(model.textons), ResultLayer("MultiPolygon", lattice.crs, SUPERPIXEL_FIELDS, {})
    # In strips, so that the output's blocks are complete before GDAL's cache lets go of them.
    keys = sorted(tiles_over(boxes), key=lambda key: key[1] // 8)

    with thread_pool() as pool, ExitStack() as files:
        writers = {
            name: files.enter_context(lattice_raster(Path(path), cells, window, products[name].format))
            for name, path in rasters.items()
        }
        evidence = Evidence(mosaic, model, pool)
        for index, seen in enumerate(map_ahead(pool, lambda key: evidence.see(lattice, key), keys)):
            progress.advance((index + 1) / len(keys))
            if seen is None:
                continue
            labels, corner = seen[0], np.multiply(keys[index], side)
            for name, write in writers.items():
                write(corner, products[name].by_label[:, labels])
            if superpixels:
                ids = segment(labels, model.recipe.grid_cells, model.recipe.uncut_cells)
                shown = (labels != NO_DATA) & window.holds(corner, labels.shape)
                polygons.rows.extend(_superpixels(ids, labels, shown, cells, corner, products["output"].by_label))
    return polygons


def _products(textons: Textons) -> dict[str, _Product]:
    direction, concentration = textons.axis
    azimuth = (np.degrees(direction) + 90) % 180
    numbers = np.stack([np.exp(textons.log_ratio), azimuth, concentration])
    numbers[:, NO_DATA] = np.nan
    saturation = np.minimum(concentration / _FULL_SATURATION, 1)
    colours = np.transpose([(*colorsys.hsv_to_rgb(a / 180, s, 1), 1) for a, s in zip(azimuth, saturation, strict=True)])
    colours[:, NO_DATA] = 0
    labels = np.arange(NO_DATA + 1, dtype=np.uint8)
    palette = {int(label): tuple(np.random.default_rng(label).integers(30, 256, 3).tolist()) for label in labels}
    return {
        "output": _Product(
            RasterFormat("float32", ("likelihood ratio", "direction", "concentration"), np.nan), numbers
        ),
        "direction": _Product(
            RasterFormat("uint8", ("red", "green", "blue", "alpha")), (colours * 255).astype(np.uint8)
        ),
        "textons": _Product(RasterFormat("uint8", ("texton",), NO_DATA, palette), labels[None]),
    }


def _superpixels(
    ids: np.ndarray, labels: np.ndarray, shown: np.ndarray, cells: Lattice, corner: np.ndarray, numbers: np.ndarray
) -> Iterator[Row]:
    textons = np.empty(ids.max() + 1, int)
    textons[ids] = labels
    values = [[label, *figures] for label, figures in enumerate(numbers.T.astype(float).round(4).tolist())]
    regions, shapes = outlines(ids, shown, cells, corner)
    for texton, shape, area in zip(textons[regions], shapes, shapely.area(shapes).round(2).tolist(), strict=True):
        yield Row(shape, dict(zip(SUPERPIXEL_FIELDS, [*values[texton], area], strict=True)))
