"""`trail-finder demo`: the other commands, run on a generated scene."""

import shlex
from argparse import Namespace
from pathlib import Path

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ..core.outputs import staged, writing
from ..core.vectors.layers import LINES, ResultLayer, Row
from ..core.workflows.demo import CRS, NORTH, WEST, DemoScene, generate_demo
from .main import main
from .vector_files import read_layer, write_layer


def run(arguments: Namespace) -> int:
    folder = Path(arguments.folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    image, points, track, traced, scored, picture = (
        folder / f"demo_{name}"
        for name in ("scene.tif", "points.gpkg", "track.gpkg", "traced.gpkg", "scored.gpkg", "picture.png")
    )
    print("This scene is generated, not real imagery.")
    scene = generate_demo()
    scene.save(image)
    for path, geometries in (points, shapely.get_point(scene.trail, [0, -1])), (track, [scene.trail]):
        rows = [Row(geometry, {"route": "demo"}) for geometry in geometries]
        layer = ResultLayer(geometries[0].geom_type, CRS, {"route": str}, {}, rows)
        write_layer(path, layer)
    for command in (
        ["trace", str(image), "--endpoints", str(points), "--output", str(traced)],
        ["evaluate", str(traced), "--tracks", str(track), "--output", str(scored)],
    ):
        print(f"$ trail-finder {shlex.join(command)}")
        if status := main(command):
            return status
    with staged(picture) as draft:
        _draw(scene, read_layer(str(traced), LINES).features[0].parts(LINES)[0]).save(draft)
    print(f"The line is in {traced}, and a picture of it in {picture}.")
    return 0


def _draw(scene: DemoScene, xy: np.ndarray) -> Image.Image:
    """The scene with the two points, beside the scene with the traced line."""
    size = len(scene.image)
    picture = Image.fromarray(np.hstack([scene.image, scene.image]))
    pen = ImageDraw.Draw(picture)
    pixels = (xy - (WEST, NORTH)) * (1, -1)
    pen.line(np.add(pixels, (size, 0)).ravel().tolist(), "magenta", 3, "curve")
    pen.line((size, 0, size, size), "white", 4)
    for left, caption in (0, "Generated scene and two points"), (size, "Traced line"):
        pen.text((left + 14, 10), caption, "white", font_size=26, stroke_width=2, stroke_fill="black")
        for x, y in pixels[[0, -1]]:
            pen.circle((left + x, y), 8, "yellow", "black", 2)
    return picture
