"""Build the zip that QGIS installs with Plugins > Manage and Install Plugins > Install from ZIP."""

import argparse
import configparser
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
_CONTENTS = (
    "__init__.py",
    "metadata.txt",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "algorithms/**/*",
    "trail_finder_plugin/**/*",
)
_LEFT_OUT = {"__pycache__", "cli"}


def build_zip(folder: Path) -> Path:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt")
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"trail_finder-{metadata['general']['version']}.zip"
    files = sorted(file.relative_to(ROOT) for pattern in _CONTENTS for file in ROOT.glob(pattern) if file.is_file())
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            if _LEFT_OUT.isdisjoint(file.parts):
                archive.write(ROOT / file, "trail_finder" / file)
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=ROOT / "dist")
    print(build_zip(parser.parse_args().folder))
