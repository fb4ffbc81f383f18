"""Write the routes on which search settings are chosen, so that the scoring sets stay untouched.

`roads` are winding routes on the held-back training sheets; `blurred` are the same at 2.5 m, and
`hidden` the same with a stretch under trees.
`generated` are generated trails, with a stream and side trails to mislead, over generated ground and over the
unlabelled mountain sheet. `trackless` are straight lines over woods and generated ground where no trail runs.
"""

import argparse
from pathlib import Path

import numpy as np
import pyogrio.raw
import rasterio
import shapely
from PIL import Image
from rasterio.transform import Affine
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree

from trail_finder_plugin.core.imagery.painting import blend, plant_trees
from trail_finder_plugin.core.trails.quasi_dijkstra import walk_back

from .training.generated import Rng, add_woods, ground, hidden_parts, paint_stream, paint_trail, trail_course
from .training.scenes import countryside, crop, photograph
from .training.sheets import HELD_BACK, load_mapped, load_unlabelled

CRS = "EPSG:26986"
Routes = list[tuple[str, shapely.LineString]]


def winding_routes(rng: Rng, roads: np.ndarray, count: int) -> list[shapely.LineString]:
    """Shortest paths through the road network that are far from straight, and have no rival nearly as short."""
    nodes = np.unique(shapely.get_coordinates(shapely.segmentize(roads, 5)), axis=0)
    tree = KDTree(nodes)
    graph = csr_array(tree.sparse_distance_matrix(tree, 7))
    routes: list[shapely.LineString] = []
    for source, target in rng.integers(len(nodes), size=(2000, 2)):
        lengths, previous = dijkstra(graph, True, source, True, limit=2100)
        if not max(450, 1.15 * np.hypot(*(nodes[source] - nodes[target]))) < lengths[target] < 2100:
            continue
        route = shapely.LineString(nodes[walk_back(previous, target)]).simplify(0.5)
        if len(routes) < count and all(route.hausdorff_distance(other) > 250 for other in routes):
            dearer = graph * (1 + 0.6 * shapely.contains_xy(route.buffer(10), nodes))
            rival = nodes[walk_back(dijkstra(dearer.tocsr(), True, source, True)[1], target)]
            if route.hausdorff_distance(shapely.LineString(rival)) < 20:
                routes.append(route)
    return routes


def under_trees(rgb: np.ndarray, grid: Affine, route: shapely.LineString) -> np.ndarray:
    """Hide 50 to 150 m of a route under a wood."""
    rng = np.random.default_rng(int(route.length))
    centre = np.array(~grid * route.interpolate(rng.uniform(0.2, 0.8), normalized=True).coords[0])[::-1]
    top, left = np.clip(centre.astype(int) - 100, 0, len(rgb) - 200)
    window, radius = np.s_[top : top + 200, left : left + 200], rng.uniform(25, 75)
    inside = radius - np.linalg.norm(np.mgrid[window].transpose(1, 2, 0) - centre, axis=2)
    foliage, planted = np.array([0.2, 0.28, 0.19]), rgb.copy()
    planted[window] = 255 * plant_trees(
        rng, blend(rgb[window] / 255, foliage, inside / 5), inside > 0, 4, 10, foliage
    ).clip(0, 1)
    return planted


def write_sheet(path: Path, rgb: np.ndarray, grid: Affine, mask: np.ndarray) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with rasterio.open(path, "w", "GTiff", *mask.shape[::-1], 3, CRS, grid, "uint8") as sheet:
        sheet.write(rgb.transpose(2, 0, 1))
        sheet.write_mask(mask)


def write_routes(folder: Path, routes: Routes) -> None:
    sheets, lines = (np.array(column, object) for column in zip(*routes, strict=True))
    names = np.array([f"{sheet}-{index}" for index, sheet in enumerate(sheets)], object)
    ends = shapely.get_point(lines[:, None], [0, -1]).ravel()
    for name, geometries, repeats in ("tracks", lines, 1), ("endpoints", ends, 2):
        columns = [names.repeat(repeats), sheets.repeat(repeats)]
        options = {"crs": CRS, "geometry_type": geometries[0].geom_type}
        pyogrio.raw.write(folder / f"{name}.gpkg", shapely.to_wkb(geometries), columns, ["route", "sheet"], **options)


def write_real(rng: Rng, data: Path, output: Path) -> None:
    _, _, geometries, (names,) = pyogrio.raw.read(data / "train/network.gpkg")
    routes: Routes = []
    for name in HELD_BACK:
        with rasterio.open(data / f"train/sheets/{name}.tif") as source:
            rgb, mask, grid = source.read().transpose(1, 2, 0), source.dataset_mask(), source.transform
        write_sheet(output / f"roads/sheets/{name}.tif", rgb, grid, mask)
        size = (round(len(mask) / 2.5),) * 2
        coarse = np.array(Image.fromarray(rgb).resize(size, Image.Resampling.BILINEAR))
        coarse_mask = np.array(Image.fromarray(mask).resize(size, Image.Resampling.NEAREST))
        write_sheet(
            output / f"blurred/sheets/{name}.tif", coarse, grid * Affine.scale(len(mask) / size[0]), coarse_mask
        )
        for route in winding_routes(rng, shapely.from_wkb(geometries[names == name]), 15):
            write_sheet(output / f"hidden/sheets/wood{len(routes)}.tif", under_trees(rgb, grid, route), grid, mask)
            routes.append((name, route))
    write_routes(output / "hidden", [(f"wood{index}", route) for index, (_, route) in enumerate(routes)])
    for name in "roads", "blurred":
        write_routes(output / name, routes)


def write_generated(rng: Rng, data: Path, output: Path, count: int = 120, size: int = 512) -> None:
    mountains = load_unlabelled(data)
    routes: Routes = []
    while len(routes) < count:
        real, pixel_m = len(routes) % 2, 1 if len(routes) % 5 else 2.5
        line, width = trail_course(rng, size, 0.9 * pixel_m)
        inside = shapely.LineString(line.points[::4]).intersection(shapely.box(20, 20, size - 20, size - 20))
        trail = max(shapely.get_parts(inside), key=shapely.length)
        if trail.length < max(450, 1.2 * shapely.distance(*shapely.get_point(trail, [0, -1]))) or not trail.is_simple:
            continue
        background = countryside(rng, mountains, size)
        if not background.valid.all() or (real and background.image.mean() > 0.42):
            continue  # off the sheet, or in the town
        bare, clearance = paint_stream(rng, background.image if real else ground(rng, size)), line.distance - width / 2
        for side, side_width in (trail_course(rng, size, 0.9 * pixel_m) for _ in range(3)):
            # One that met the trail twice would be just as true a way.
            if shapely.LineString(side.points[::4]).intersection(inside.buffer(15)).length < 60:
                bare, clearance = paint_trail(rng, bare, side, side_width), np.minimum(clearance, side.distance - 2)
        image = paint_trail(rng, bare, line, width)
        if hidden_parts(line, bare, image)[line.distance < 1].mean() > 0.3:
            continue
        if not real:
            image = add_woods(rng, image, clearance)
        add_scene(output / "generated", routes, photograph(rng, image, pixel_m), np.array(trail.coords))
    write_routes(output / "generated", routes)


def write_trackless(rng: Rng, data: Path, output: Path, count: int = 40, size: int = 512) -> None:
    sheets = [sheet for sheet in load_mapped(data) if sheet.name in HELD_BACK]
    routes: Routes = []
    while len(routes) < count:
        ends = rng.uniform(30, size - 30, (2, 2))
        scene = crop(rng, sheets[rng.integers(len(sheets))], size, 1, on_road=False)
        way = shapely.LineString(ends)
        if way.length < 150 or not scene.valid.all():
            continue
        if len(routes) % 2:
            scene.image = add_woods(rng, ground(rng, size), np.full((size, size), 99))
        elif shapely.dwithin(way, shapely.multipoints(np.argwhere(scene.distance < 1)), 100):
            continue
        add_scene(output / "trackless", routes, photograph(rng, scene.image, 1), ends)
    write_routes(output / "trackless", routes)


def add_scene(folder: Path, routes: Routes, image: np.ndarray, trail: np.ndarray) -> None:
    name, west = f"scene{len(routes)}", 102_400 + 2048 * len(routes)
    grid, valid = Affine(1, 0, west, 0, -1, 921_600), np.ones(image.shape[:2], bool)
    write_sheet(folder / f"sheets/{name}.tif", (image * 255).astype(np.uint8), grid, valid)
    routes.append((name, shapely.LineString(trail[:, ::-1] * (1, -1) + (west, 921_600))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds train/ and unlabelled/")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    write_real(np.random.default_rng(1), arguments.data, arguments.output)
    write_generated(np.random.default_rng(2), arguments.data, arguments.output)
    write_trackless(np.random.default_rng(3), arguments.data, arguments.output)


if __name__ == "__main__":
    main()
