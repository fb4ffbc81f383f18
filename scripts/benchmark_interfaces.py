"""Time each algorithm through the command and through qgis_process, as whole processes. Run it by in_qgis.sh."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from .benchmark import output_of, print_header
from .headless import install_plugin

_COMMAND = sys.executable, "-c", "import sys; from trail_finder_plugin.cli.main import main; sys.exit(main())"


def seconds(*words: object) -> str:
    started = time.perf_counter()
    output_of(*words, allowed=(0, 1) if words[0] == sys.executable else (0,))
    return f"{time.perf_counter() - started:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds trails/, structures/ and formats/")
    data = parser.parse_args().data.absolute()
    alps, town, gps = data / "trails/alps", data / "structures/dev", data / "formats/tracks"
    sheets, tracks, houses = (
        {"FOLDER": alps / "sheets"},
        {"TRACKS": alps / "noisy_tracks.gpkg"},
        town / "buildings.gpkg",
    )
    with tempfile.TemporaryDirectory() as folder:
        work = install_plugin(Path(folder))
        os.environ |= {"QGIS_CUSTOM_CONFIG_PATH": folder, "QT_QPA_PLATFORM": "offscreen"}
        output_of("qgis_process", "plugins", "enable", "trail_finder")
        routes = sheets | {"ENDPOINTS": alps / "endpoints.gpkg", "GROUP_EXPRESSION": "route"}
        jobs: list[tuple[str, str, dict[str, object], str]] = [
            ("trace", "tracetrails", {**routes}, "lines.gpkg"),
            ("evaluate", "evaluatetrails", {"INPUT": work / "lines.gpkg", **tracks}, "scored.gpkg"),
            ("snap", "snaptracks", {**sheets, **tracks}, "snapped.gpkg"),
            ("import-tracks", "importtracks", {"FOLDER": gps}, "tracks.gpkg"),
            ("split", "splittracks", {"TRACKS": work / "tracks.gpkg"}, "pieces.gpkg"),
            ("train", "traintrailmodel", {**sheets, **tracks}, "trails.tfmodel"),
            ("crossvalidate", "crossvalidatetrails", {**sheets, **tracks}, "validated.gpkg"),
            ("evidence", "trailevidence", {"INPUT": alps / "sheets/ftan.tif"}, "evidence.tif"),
            ("structures", "detectstructures", {"FOLDER": town / "sheets"}, "built.gpkg"),
            ("train-structures", "trainstructuremodel", {"FOLDER": town / "sheets", "STRUCTURES": houses}, "a.tfmodel"),
            ("evaluate-structures", "evaluatestructures", {"INPUT": work / "built.gpkg", "REFERENCE": houses}, ""),
        ]
        print_header("Algorithm", "Command, seconds", "qgis_process, seconds")
        print(f"| Starting alone | {seconds(*_COMMAND, '--help')} | {seconds('qgis_process', 'list')} |")
        for command, algorithm, inputs, output in jobs:
            values = inputs | ({"OUTPUT": work / output} if output else {})
            flags = {"GROUP_EXPRESSION": "group-by", "FOLDER": "tracks" if algorithm == "importtracks" else "folder"}
            words = [
                it if name == "INPUT" else f"--{flags.get(name, name.lower())}={it}" for name, it in values.items()
            ]
            in_qgis = "qgis_process", "run", f"trailfinder:{algorithm}", "--", *(f"{k}={v}" for k, v in values.items())
            print(f"| `{algorithm}` | {seconds(*_COMMAND, command, *words)} | {seconds(*in_qgis)} |", flush=True)


if __name__ == "__main__":
    main()
