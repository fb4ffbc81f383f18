"""Draw the pictures in docs/images from the generated demo scene."""

import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import rasterio
import shapely
from PIL import Image, ImageDraw

from trail_finder_plugin.cli.main import main as command
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import SHIPPED_TRAIL_MODELS
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.steering import Steering
from trail_finder_plugin.core.trails.survey import survey
from trail_finder_plugin.core.trails.tracer import Tracer
from trail_finder_plugin.core.workflows.demo import CRS, NORTH, WEST, generate_demo

IMAGES = Path(__file__).resolve().parents[1] / "docs/images"
PANEL_PX = 440


def evidence_panels(image: Path, recipe: str) -> dict[str, Image.Image]:
    ratio, direction = image.with_name("ratio.tif"), image.with_name("direction.tif")
    command(["evidence", str(image), "--recipe", recipe, "--output", str(ratio), "--direction", str(direction)])
    with rasterio.open(ratio) as numbers, rasterio.open(direction) as colours:
        shade = np.interp(np.log(numbers.read(1)), (-3, 4), (0, 255)).astype(np.uint8)
        return {"Likelihood ratio": Image.fromarray(shade), "Direction": Image.fromarray(np.dstack(colours.read()[:3]))}


def search_panel(image: Path, recipe: str) -> Image.Image:
    scene, mosaic, model = (
        generate_demo(),
        open_mosaic({str(image): None}),
        TrailModel.load(SHIPPED_TRAIL_MODELS[recipe]),
    )
    xy = shapely.get_coordinates(scene.trail)[[0, -1]]
    lattice = mosaic.lattice_at(xy[0], CRS, model.pixel_m)
    ends, picture = lattice.positions(xy, CRS), Image.fromarray(scene.image)
    with thread_pool() as pool:
        evidence = Evidence(mosaic, model, pool)
        found, chosen = (
            survey(evidence, Steering(lattice), ends, Progress()),
            Tracer(evidence, lattice).leg(ends, Progress()),
        )
    samples = found.corridor(size=model.recipe.corridor_size).sample_paths(model.recipe.beta, np.random.default_rng(0))
    paths = *model.recipe.exact_paths(found), *islice(samples, model.recipe.samples)
    lines = [(model.recipe.line_through(found.area, path, ends), "cyan", 2) for path in paths]
    for line, colour, width in (*lines, (chosen.line, "magenta", 5)):
        pixels = (lattice.coordinates(line, CRS) - (WEST, NORTH)) * (1, -1)
        ImageDraw.Draw(picture).line(pixels.ravel().tolist(), colour, width)
    return picture


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        command(["demo", folder])
        Image.open(Path(folder) / "demo_picture.png").resize((1200, 600)).save(IMAGES / "demo.jpg", quality=82)
        image = Path(folder) / "demo_scene.tif"
        for recipe in SHIPPED_TRAIL_MODELS:
            panels = evidence_panels(image, recipe) | {"Proposals and the chosen line": search_panel(image, recipe)}
            figure = Image.new("RGB", (PANEL_PX * len(panels), PANEL_PX))
            for index, (title, panel) in enumerate(panels.items()):
                figure.paste(panel.resize((PANEL_PX, PANEL_PX)), (index * PANEL_PX, 0))
                pen = ImageDraw.Draw(figure)
                pen.text((index * PANEL_PX + 8, 6), title, "white", font_size=20, stroke_width=2, stroke_fill="black")
            figure.save(IMAGES / f"{recipe}.jpg", quality=82)


if __name__ == "__main__":
    main()
