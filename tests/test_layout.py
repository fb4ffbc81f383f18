"""Imports run down the list of packages, never up."""

import ast
import configparser
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from scripts.build_zip import build_zip
from tests.helpers import ROOT

LEVELS = (
    ("algorithms", "gui", "cli"),
    ("qgis_support",),
    ("workflows",),
    ("trails",),
    ("structures",),
    ("evaluation",),
    ("models",),
    ("imagery",),
    ("vectors",),
    ("core",),
)
LEVEL = {name: level for level, names in enumerate(LEVELS) for name in names}
SOURCES = [
    path.relative_to(ROOT) for top in ("algorithms", "trail_finder_plugin") for path in (ROOT / top).rglob("*.py")
]


def imports(path):
    """Yield whether each import is relative, and the parts of the name that it leads to."""
    for node in ast.walk(ast.parse((ROOT / path).read_text())):
        if isinstance(node, ast.Import):
            yield from ((False, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(path.parts[: -node.level]) if node.level else []
            yield bool(node.level), base + (node.module or "").split(".")


def package(parts):
    return next((part for part in reversed(parts) if part in LEVEL), None)


@pytest.mark.parametrize("path", SOURCES, ids=str)
def test_imports(path):
    own = package(path.parts[:-1])
    for relative, parts in imports(path):
        if relative:
            assert package(parts) == own or LEVEL[package(parts)] > LEVEL[own], parts
        else:
            assert parts[0] not in (
                "trail_finder_plugin",
                "trail_finder",
                "pickle",
                "multiprocessing",
                "PyQt5",
                "torch",
            )
            assert parts[0] not in ("qgis", "osgeo") or own in ("algorithms", "gui", "qgis_support")
            assert parts[0] not in ("pyogrio", "tqdm", "PIL") or own == "cli"


@pytest.mark.parametrize(
    ("modules", "unwanted"), [(["settings", "errors", "progress"], "numpy"), (["workflows.trace"], "sklearn")]
)
def test_slow_packages_are_not_loaded_needlessly(modules, unwanted):
    code = "".join(f"import trail_finder_plugin.core.{name};" for name in modules) + "import sys; print(*sys.modules)"
    assert unwanted not in subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True).split()


def test_plugin_and_wheel_have_one_version():
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt")
    assert f'version = "{metadata["general"]["version"]}"' in (ROOT / "pyproject.toml").read_text()


def test_the_zip_meets_the_rules_of_the_plugin_site(tmp_path):
    with zipfile.ZipFile(path := build_zip(tmp_path)) as archive:
        names = [Path(name) for name in archive.namelist()]
    assert path.stat().st_size < 25e6
    assert {name.parts[0] for name in names} == {"trail_finder"}
    assert {"LICENSE", "metadata.txt", "__init__.py"} <= {name.name for name in names if len(name.parts) == 2}
    assert {name.suffix for name in names} == {"", ".py", ".txt", ".md", ".svg", ".model3", ".tfmodel"}
    assert not [name for name in names if any(part.startswith((".", "__pycache__")) for part in name.parts)]


def test_the_links_of_the_manual_lead_somewhere():
    for page in ROOT / "README.md", *ROOT.glob("docs/*.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / (file or page.name)
            assert target.exists(), (page, file)
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
                assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in titles], (page, anchor)
