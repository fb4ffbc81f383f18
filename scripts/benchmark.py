"""Measure accuracy and speed beside the peers, and print the tables of docs/benchmarks.md.

SHARED holds data/ and bench/, the independent scorer and peers. Run it on an idle machine, with
the `trail-finder` command on the PATH.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import rasterio

from trail_finder_plugin.core.evaluation.summary import summarise
from trail_finder_plugin.core.settings import DEFAULT_THRESHOLD_M, SHIPPED_TRAIL_MODELS, Selection

SETS = ("woods", "alps", "scrub")
PEERS = ("straight", "ridge", "forest")
OURS = tuple(f"{recipe}:{selection.value}" for recipe in SHIPPED_TRAIL_MODELS for selection in Selection)


def output_of(*command: object, allowed: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True)
    if done.returncode not in allowed:
        sys.exit(f"failed: {shlex.join(done.args)}")
    return done.stdout


def changed_copy(sheets: Path, folder: Path, change: Callable[[np.ndarray], np.ndarray]) -> Path:
    folder.mkdir()
    for path in sheets.glob("*.tif"):
        with rasterio.open(path) as source:
            bands = change(source.read((1, 2, 3)).astype(np.float32)).round().clip(0, 255).astype("uint8")
            with rasterio.open(
                folder / path.name, "w", "GTiff", *bands.shape[::-1], source.crs, source.transform, "uint8", tiled=True
            ) as copy:
                copy.write(bands)
                copy.write_mask(source.dataset_mask())
    return folder


def grey(rgb: np.ndarray) -> np.ndarray:
    return np.tensordot([[0.299, 0.587, 0.114]], rgb, 1)


def run_method(method: str, bench: Path, data: Path, output: Path) -> None:
    if method in PEERS:
        output_of(sys.executable, bench / "peers.py", method, data, output)
        return
    recipe, _, selection = ("network:qd-map" if method == "grey" else method).partition(":")
    sheets = changed_copy(data / "sheets", output.with_suffix(""), grey) if method == "grey" else data / "sheets"
    routes = ["--folder", sheets, "--endpoints", data / "endpoints.gpkg", "--group-by", "route"]
    output_of(
        "trail-finder",
        "trace",
        *routes,
        "--recipe",
        recipe,
        "--selection",
        selection,
        "--output",
        output,
        allowed=(0, 1),
    )


def accuracy_row(method: str, bench: Path, folders: list[Path], work: Path) -> str:
    pairs = [(folder, work / f"{method.replace(':', '-')}-{folder.name}.gpkg") for folder in folders]
    for folder, output in pairs:
        run_method(method, bench, folder, output)
    *each, pooled = (
        json.loads(output_of(sys.executable, bench / "score.py", "trails", *chain(*chosen)))
        for chosen in (*([pair] for pair in pairs), pairs)
    )
    summary = summarise(list(pooled["errors_m"].values()), DEFAULT_THRESHOLD_M)

    def interval(statistic: Callable[..., float]) -> str:
        return "({:.0f}-{:.0f})".format(*summary.interval(statistic))

    low, high = summary.success_interval()
    cells = [
        method,
        *(f"{round(one['success_50m'] * one['routes'])}/{one['routes']}" for one in each),
        f"{pooled['success_50m']:.0%} ({100 * low:.0f}-{100 * high:.0f})",
        f"{pooled['success_10m']:.0%}",
        f"{pooled['median_m']} {interval(np.median)}",
        f"{pooled['mean_m']} {interval(np.mean)}",
        f"{pooled['followed']:.0%}",
    ]
    return f"| {' | '.join(cells)} |"


def speed_row(recipe: str, bench: Path, work: Path) -> str:
    command = work / recipe
    command.write_text(f'#!/bin/sh\nexec trail-finder "$@" --recipe {recipe}\n')
    command.chmod(0o755)
    figures = json.loads(output_of(sys.executable, bench / "speed.py", command))
    return "| {} | {seconds} | {peer_seconds} | {ratio} | {peak_mb} |".format(recipe, **figures)


def structure_rows(shared: Path, work: Path) -> Iterator[str]:
    """Ours is timed as a whole process; the peer prints its own seconds, from reading to result."""
    bench, dev = shared / "bench", shared / "data/structures/dev"
    started = time.perf_counter()
    output_of("trail-finder", "structures", "--folder", dev / "sheets", "--output", work / "ours.gpkg")
    seconds = {"ours": time.perf_counter() - started}
    seconds["peer"] = float(output_of(sys.executable, bench / "peers.py", "sites", dev, work / "peer.gpkg"))
    for name, spent in seconds.items():
        score = json.loads(output_of(sys.executable, bench / "score.py", "structures", dev, work / f"{name}.gpkg"))
        figures = "{recall} | {precision} | {f1} | {strays}".format(**score)
        yield f"| {name} | {figures} | {spent:.1f} | {spent / seconds['peer']:.2f} |"


def print_header(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n{'|---' * len(titles)}|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, metavar="SHARED")
    methods = (*PEERS, *OURS, "grey")
    parser.add_argument("--accuracy", nargs="*", choices=methods, default=methods, help="the rows to measure")
    parser.add_argument("--speed", nargs="*", choices=SHIPPED_TRAIL_MODELS, default=list(SHIPPED_TRAIL_MODELS))
    parser.add_argument("--sets", nargs="+", type=Path, help="other folders of routes, such as the validation sets")
    parser.add_argument("--structures", action=argparse.BooleanOptionalAction, default=True)
    arguments = parser.parse_args()
    bench, folders = (
        arguments.shared / "bench",
        arguments.sets or [arguments.shared / "data/trails" / name for name in SETS],
    )
    with tempfile.TemporaryDirectory() as work:
        print_header(
            "Method",
            *(folder.name for folder in folders),
            "Under 50 m",
            "Under 10 m",
            "Median, m",
            "Mean, m",
            "Followed",
        )
        for method in arguments.accuracy:
            print(accuracy_row(method, bench, folders, Path(work)), flush=True)
        print_header("Recipe", "Seconds", "Ridge peer, seconds", "Ratio", "Peak MB")
        for recipe in arguments.speed:
            print(speed_row(recipe, bench, Path(work)), flush=True)
        if arguments.structures:
            print_header("Structures", "Recall", "Precision", "F1", "Strays", "Seconds", "Ratio")
            print(*structure_rows(arguments.shared, Path(work)), sep="\n")


if __name__ == "__main__":
    main()
