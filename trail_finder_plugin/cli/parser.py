"""The command's arguments. It imports nothing slow, so that --help is instant."""

from argparse import ArgumentParser
from collections.abc import Callable
from enum import Enum

from ..core import settings


def build_parser() -> ArgumentParser:
    parser = ArgumentParser(
        prog="trail-finder",
        description="Trace trails and find structures on orthoimagery, and score the results.",
        epilog="Exit status: 0 when no route failed, 1 when some did, 2 on unusable input.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    definitions: dict[str, tuple[str, Callable[[ArgumentParser], None]]] = {
        "trace": ("Trace the trail through each group of points.", _trace),
        "evaluate": ("Score lines against GPS tracks by Hausdorff distance.", _evaluate),
        "snap": ("Move GPS tracks or old map lines onto the trails in the imagery.", _snap),
        "import-tracks": ("Gather GPS files into one clean layer of lines.", _import_tracks),
        "split": ("Cut tracks into pieces that can be traced from their ends.", _split),
        "train": ("Train a trail model on your own imagery and tracks.", _train),
        "crossvalidate": ("Measure how such a model does on ground that it has not seen.", _crossvalidate),
        "evidence": ("Map what a trail model sees in the imagery.", _evidence),
        "structures": ("Outline the built sites in the imagery.", _structures),
        "train-structures": ("Train a structure model on your own building outlines.", _train_structures),
        "evaluate-structures": ("Score detected structures against reference buildings.", _evaluate_structures),
        "demo": ("Trace a generated scene, and write the layer and a picture.", _demo),
    }
    for name, (summary, add_arguments) in definitions.items():
        add_arguments(commands.add_parser(name, help=summary, description=summary))
    return parser


def _trace(parser: ArgumentParser) -> None:
    _imagery(parser)
    add = parser.add_argument
    add(
        "--endpoints", required=True, metavar="FILE", help="points: each route's start, via points and end; or sketches"
    )
    add("--group-by", metavar="FIELD", help="says which route a point belongs to (default: one route)")
    add("--order-by", metavar="FIELD", help="orders the points of a route (default: the file's order)")
    add("--output", required=True, metavar="FILE", help="the lines: .gpkg, .geojson, .shp, .fgb or .gpx")
    add("--stretches", metavar="FILE", help="the lines, cut into their seen and guessed parts")
    add("--alternatives", metavar="FILE", help="the runners-up")
    add("--failed", metavar="FILE", help="the points of the routes that failed, with the reasons")
    add("--dem", nargs="+", default=[], metavar="RASTER", help="heights, which make steep short cuts unlikely")
    add("--avoid", metavar="FILE", help="polygons to keep out of")
    _choice(parser, "--avoid-mode", settings.DEFAULT_AVOIDANCE, "whether they may ever be crossed")
    add("--scheduler", metavar="ADDRESS", help="hand the routes to this Dask cluster")
    _trail_model(parser)
    _choice(parser, "--selection", settings.DEFAULT_SELECTION, "how the line is chosen")
    add("--seed", type=int, default=settings.DEFAULT_SEED, help="of the proposals (default: %(default)s)")


def _evaluate(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("lines", metavar="LINES", help="the lines to score")
    _tracks(parser)
    add("--match-field", metavar="FIELD", help="pairs lines with tracks (default: by location)")
    add("--track-field", metavar="FIELD", help="that field's name in the tracks, if it differs")
    _threshold(parser)
    _metres(parser, "--tolerance", settings.DEFAULT_DEVIATION_M, "a stretch farther from its track is a deviation")
    add("--output", required=True, metavar="FILE", help="the lines with their scores")
    add("--deviations", metavar="FILE", help="the stretches beyond the tolerance")
    add("--report", metavar="HTML", help="the figures, with maps of the worst cases")


def _snap(parser: ArgumentParser) -> None:
    _imagery(parser)
    _tracks(parser)
    _metres(parser, "--max-offset", settings.DEFAULT_MAX_OFFSET_M, "how far a line may move")
    add = parser.add_argument
    add("--output", required=True, metavar="FILE", help="the snapped lines")
    add("--stretches", metavar="FILE", help="their moved and kept stretches")
    _model_file(add)


def _import_tracks(parser: ArgumentParser) -> None:
    _tracks(parser)
    parser.add_argument("--output", required=True, metavar="FILE", help="the lines, in longitude and latitude")


def _split(parser: ArgumentParser) -> None:
    _tracks(parser)
    _pieces(parser)
    parser.add_argument("--output", required=True, metavar="FILE", help="the pieces")
    parser.add_argument("--endpoints", metavar="FILE", help="their ends, for trace --group-by route")


def _train(parser: ArgumentParser) -> None:
    _lessons(parser)
    _model_output(parser)


def _crossvalidate(parser: ArgumentParser) -> None:
    _lessons(parser)
    _pieces(parser)
    _threshold(parser)
    parser.add_argument("--output", metavar="FILE", help="the line traced for each piece, with its scores")
    parser.add_argument("--report", metavar="HTML", help="the figures, with maps of the worst cases")


def _evidence(parser: ArgumentParser) -> None:
    _imagery(parser)
    _extent(parser)
    add = parser.add_argument
    add("--output", required=True, metavar="TIF", help="likelihood ratio, direction and concentration")
    add("--direction", metavar="TIF", help="a picture of direction as hue, and concentration as saturation")
    add("--textons", metavar="TIF", help="the texton label of each cell")
    add("--superpixels", metavar="FILE", help="the superpixels, as polygons")
    _trail_model(parser)


def _structures(parser: ArgumentParser) -> None:
    _imagery(parser)
    _extent(parser)
    add = parser.add_argument
    add("--output", required=True, metavar="FILE", help="the polygons: .gpkg, .geojson, .shp or .fgb")
    add("--probability", metavar="TIF", help="the probability of a structure at each site")
    add("--model", metavar="FILE", default=str(settings.DEFAULT_STRUCTURE_MODEL), help="instead of the shipped model")
    add("--threshold", type=float, metavar="P", help="detect above this probability (default: the model's own)")
    _choice(parser, "--inference", settings.DEFAULT_INFERENCE, "how the probabilities are found")


def _train_structures(parser: ArgumentParser) -> None:
    _imagery(parser)
    add = parser.add_argument
    add("--structures", required=True, metavar="FILE", help="outlines of buildings")
    add("--area", metavar="FILE", help="where the outlines are complete (default: within 100 m of their hull)")
    _model_output(parser)
    _choice(parser, "--kind", settings.DEFAULT_FIELD_KIND, "the random field")
    add(
        "--features",
        choices=settings.STRUCTURE_FEATURES,
        default=settings.DEFAULT_FEATURES,
        help="(default: %(default)s)",
    )


def _evaluate_structures(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("detections", metavar="POLYGONS", help="the detected structures")
    add("--reference", required=True, metavar="FILE", help="the true outlines")
    add("--area", metavar="FILE", help="score only inside these polygons")
    _metres(parser, "--tolerance", settings.DEFAULT_TOLERANCE_M, "how far from a building a detection may lie")
    add("--report", metavar="HTML", help="the figures, with a map of the errors")


def _demo(parser: ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="demo", help="where to write them (default: %(default)s)")


def _imagery(parser: ArgumentParser) -> None:
    parser.add_argument("images", nargs="*", metavar="IMAGE", help="georeferenced sheets of orthoimagery")
    parser.add_argument("--folder", help="also use every sheet in this folder")
    parser.add_argument("--crs", help="of the sheets that name none, such as EPSG:2056")


def _extent(parser: ArgumentParser) -> None:
    corners = ("XMIN", "YMIN", "XMAX", "YMAX")
    parser.add_argument(
        "--extent", nargs=4, type=float, metavar=corners, help="only this part, in the first image's CRS"
    )


def _tracks(parser: ArgumentParser) -> None:
    meaning = "GPX, KML, KMZ or other line files, or folders of GPS files"
    parser.add_argument("--tracks", required=True, nargs="+", metavar="PATH", help=meaning)


def _pieces(parser: ArgumentParser) -> None:
    _metres(parser, "--size", settings.DEFAULT_PIECE_M, "each piece fits a square of this side")
    meaning = "how many groups that share no ground (default: %(default)s)"
    parser.add_argument("--folds", type=int, default=settings.DEFAULT_FOLDS, help=meaning)


def _threshold(parser: ArgumentParser) -> None:
    _metres(parser, "--threshold", settings.DEFAULT_THRESHOLD_M, "a line succeeds under this distance")


def _lessons(parser: ArgumentParser) -> None:
    _imagery(parser)
    _tracks(parser)
    _recipe(parser.add_argument, "the kind of model")


def _model_output(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--output", required=True, metavar="FILE", help=f"the model, by custom a .{settings.MODEL_EXTENSION} file")
    add("--report", metavar="HTML", help="how it does on held-back ground")


def _trail_model(parser: ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    _model_file(add)
    _recipe(add, "the shipped model")


def _model_file(add: Callable[..., object]) -> None:
    add("--model", metavar="FILE", help="a model file, instead of a shipped model")


def _recipe(add: Callable[..., object], meaning: str) -> None:
    choices, default = settings.SHIPPED_TRAIL_MODELS, settings.DEFAULT_RECIPE
    add("--recipe", choices=choices, default=default, help=f"{meaning} (default: %(default)s)")


def _choice(parser: ArgumentParser, flag: str, default: Enum, meaning: str) -> None:
    choices = [choice.value for choice in type(default)]
    parser.add_argument(flag, choices=choices, default=default.value, help=f"{meaning} (default: %(default)s)")


def _metres(parser: ArgumentParser, flag: str, default: float, meaning: str) -> None:
    parser.add_argument(flag, type=float, default=default, metavar="METRES", help=f"{meaning} (default: %(default)g)")
