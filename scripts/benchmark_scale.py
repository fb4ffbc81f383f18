"""Time whole commands, and take their peak memory, on inputs of growing size, for docs/benchmarks.md.

The large inputs are VRTs of copies of the timing sheet and of the training sheets. Run it on an idle machine.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from xml.sax.saxutils import escape

import numpy as np
import rasterio
import rasterio.shutil
import shapely

from trail_finder_plugin.cli.vector_files import read_layer, write_layer
from trail_finder_plugin.core.vectors.layers import LINES, ResultLayer, Row

from .benchmark import print_header


def measure(title: str, *words: object, repeats: int = 1) -> None:
    runs = []
    for _ in range(repeats):
        started = time.perf_counter()
        child = subprocess.Popen(
            ["trail-finder", *map(str, words)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {title}")
        runs.append((time.perf_counter() - started, usage.ru_maxrss / 1024))
    print("| {} | {:.1f} | {:.0f} |".format(title, *np.median(runs, 0)), flush=True)


def repeated(sheet: Path, count: int, path: Path, filled: int | None = None) -> Path:
    """A VRT with room for `count` by `count` copies, of which `filled` by `filled` are there, or all."""
    with rasterio.open(sheet) as source:
        side, crs, grid = source.width, escape(source.crs.to_wkt()), ",".join(map(str, source.transform.to_gdal()))
    size, bands = f'xSize="{side}" ySize="{side}"', ""
    for band in 1, 2, 3:
        copies = "".join(
            f"<SimpleSource><SourceFilename>{escape(str(sheet.absolute()))}</SourceFilename>"
            f'<SourceBand>{band}</SourceBand><SrcRect xOff="0" yOff="0" {size}/>'
            f'<DstRect xOff="{column * side}" yOff="{row * side}" {size}/></SimpleSource>'
            for row, column in np.ndindex(filled or count, filled or count)
        )
        bands += f'<VRTRasterBand dataType="Byte" band="{band}">{copies}</VRTRasterBand>'
    shape = f'rasterXSize="{count * side}" rasterYSize="{count * side}"'
    path.write_text(f"<VRTDataset {shape}><SRS>{crs}</SRS><GeoTransform>{grid}</GeoTransform>{bands}</VRTDataset>")
    return path


def tracing_rows(sheet: Path, work: Path) -> None:
    with rasterio.open(sheet) as source:
        grid, crs = source.transform, source.crs.to_wkt()
    large, sparse = repeated(sheet, 50, work / "large.vrt"), repeated(sheet, 50, work / "sparse.vrt", 1)
    rasterio.shutil.copy(
        repeated(sheet, 3, work / "nine.vrt"), nine := work / "nine.tif", "GTiff", tiled=True, compress="jpeg"
    )

    def trace(title: str, image: Path, pixels: np.ndarray, repeats: int = 1) -> None:
        rows = [
            Row(shapely.MultiPoint([grid * tuple(it) for it in ends]), {"route": n}) for n, ends in enumerate(pixels)
        ]
        write_layer(points := work / "points.fgb", ResultLayer("MultiPoint", crs, {"route": int}, {}, rows))
        measure(
            title,
            "trace",
            image,
            "--endpoints",
            points,
            "--group-by",
            "route",
            "--output",
            work / "a.fgb",
            repeats=repeats,
        )

    across = np.array([[(290, 290), (1710, 1710)]])
    trace("Trace 30 m", sheet, np.array([[(900, 900), (930, 900)]]), 3)
    trace("Trace 2 km in a 2,000 px GeoTIFF", sheet, across, 5)
    trace("The same, with that sheet alone in a 100,000 px VRT", sparse, across, 5)
    trace("The same, in the middle of a 6,000 px GeoTIFF", nine, across + 2000, 5)
    trace("The same, in a 100,000 px VRT of 2,500 sheets", large, across + 2000, 5)
    trace("Trace one leg of 20 km", large, np.array([[(3000, 3000), (17_100, 17_100)]]))
    starts = (np.argwhere(np.ones((10, 10))) + 1) * 4000 + 700
    for count in 10, 100:
        trace(
            f"Trace {count} routes of 700 m, each on ground of its own",
            large,
            starts[:count, None] + [(0, 0), (500, 500)],
        )
    middle = repeated(sheet, 5, work / "middle.vrt")
    measure("Evidence rasters of 10,000 x 10,000 px", "evidence", middle, "--output", work / "a.tif")
    measure("Structures of 10,000 x 10,000 px", "structures", middle, "--output", work / "a.fgb")


def training_rows(folder: Path, work: Path) -> None:
    roads = read_layer(str(folder / "network.gpkg"), LINES)
    lines = [shapely.LineString(part) for feature in roads.features for part in feature.merged_lines()]
    lines = [line for line in np.random.default_rng(0).permutation(np.array(lines)) if line.length > 150]
    for km in 20, 195:
        rows = [Row(line, {}) for line in lines[: np.searchsorted(np.cumsum(shapely.length(lines)), 1000 * km) + 1]]
        write_layer(tracks := work / "tracks.fgb", ResultLayer("LineString", str(roads.crs), {}, {}, rows))
        inputs = "--folder", folder / "sheets", "--tracks", tracks
        measure(
            f"Train on {km} km of tracks, scattered over 39 sheets", "train", *inputs, "--output", work / "a.tfmodel"
        )
        if km == 20:
            measure("Snap them", "snap", *inputs, "--output", work / "a.fgb")
    measure("Split those", "split", "--tracks", tracks, "--output", work / "a.fgb")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds speed/ and train/")
    parser.add_argument("--only", choices=("tracing", "training"))
    arguments = parser.parse_args()
    print_header("Job", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as work:
        if arguments.only != "training":
            tracing_rows(arguments.data / "speed/sheets/square.tif", Path(work))
        if arguments.only != "tracing":
            training_rows(arguments.data / "train", Path(work))


if __name__ == "__main__":
    main()
