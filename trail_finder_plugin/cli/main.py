"""The command line. Each subcommand is a module that is imported only when it runs."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from ..core import settings
from ..core.errors import TrailFinderError

UNUSABLE_INPUT, INTERRUPTED = 2, 130


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="trail-finder",
        description="Trace trails on orthoimagery, and score lines against GPS tracks.",
        epilog="Exit status: 0 when no route failed, 1 when some did, 2 on unusable input.",
    )
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    def imagery_command(name: str, summary: str) -> argparse.ArgumentParser:
        parser = command(name, summary)
        parser.add_argument("images", nargs="*", metavar="IMAGE", help="georeferenced sheets of orthoimagery")
        parser.add_argument("--folder", help="also use every sheet in this folder and its subfolders")
        model = parser.add_mutually_exclusive_group()
        model.add_argument("--model", metavar="FILE", help="a model file, instead of a shipped model")
        model.add_argument(
            "--recipe",
            choices=settings.SHIPPED_TRAIL_MODELS,
            default=settings.DEFAULT_RECIPE,
            help="which shipped model (default: %(default)s)",
        )
        return parser

    trace = imagery_command("trace", "Trace the trail through each group of points.")
    trace.add_argument(
        "--endpoints", required=True, metavar="FILE", help="points: each route's start, via points and end"
    )
    trace.add_argument("--group-by", metavar="FIELD", help="says which route a point belongs to (default: one route)")
    trace.add_argument("--order-by", metavar="FIELD", help="orders the points of a route (default: the file's order)")
    trace.add_argument(
        "--selection",
        choices=[selection.value for selection in settings.Selection],
        default=settings.DEFAULT_SELECTION.value,
        help="how the line is chosen (default: %(default)s)",
    )
    trace.add_argument(
        "--seed", type=int, default=settings.DEFAULT_SEED, help="of the proposals (default: %(default)s)"
    )
    trace.add_argument("--output", required=True, metavar="FILE", help="the lines: .gpkg, .geojson, .shp or .fgb")
    trace.add_argument("--failed", metavar="FILE", help="the points of the routes that failed, with the reasons")

    evaluate = command("evaluate", "Score lines against GPS tracks by Hausdorff distance.")
    evaluate.add_argument("lines", metavar="LINES", help="the lines to score")
    evaluate.add_argument("--tracks", required=True, nargs="+", metavar="FILE", help="GPX, KML or other line files")
    evaluate.add_argument("--match-field", metavar="FIELD", help="pairs lines with tracks (default: by location)")
    evaluate.add_argument("--track-field", metavar="FIELD", help="that field's name in the tracks, if it differs")
    evaluate.add_argument(
        "--threshold",
        type=float,
        default=settings.DEFAULT_THRESHOLD_M,
        metavar="METRES",
        help="a line succeeds under this distance (default: %(default)g)",
    )
    evaluate.add_argument("--output", required=True, metavar="FILE", help="the lines with their scores")

    evidence = imagery_command("evidence", "Map what a trail model sees in the imagery.")
    evidence.add_argument(
        "--extent", nargs=4, type=float, metavar=("XMIN", "YMIN", "XMAX", "YMAX"), help="in the first image's CRS"
    )
    evidence.add_argument(
        "--output", required=True, metavar="TIF", help="likelihood ratio, direction and concentration"
    )
    evidence.add_argument(
        "--direction", metavar="TIF", help="a picture of direction as hue, concentration as saturation"
    )
    evidence.add_argument("--textons", metavar="TIF", help="the texton label of each cell")
    evidence.add_argument("--superpixels", metavar="FILE", help="the superpixels, as polygons")

    demo = command("demo", "Trace a generated scene, and write the layer and a picture.")
    demo.add_argument("folder", nargs="?", default="demo", help="where to write them (default: %(default)s)")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return import_module(f".{arguments.command}", __package__).run(arguments)
    except TrailFinderError as error:
        print(f"error: {error}", file=sys.stderr)
        return UNUSABLE_INPUT
    except KeyboardInterrupt:
        print("Cancelled.", file=sys.stderr)
        return INTERRUPTED
