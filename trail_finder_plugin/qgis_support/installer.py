"""Installs the missing packages into the plugin's private folder, and nowhere else."""

import json
import os
import re
import sys
import tempfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from qgis.PyQt.QtCore import QProcess, QProcessEnvironment

from ..core.errors import InputError
from ..core.progress import Progress
from .dependencies import PACKAGES, missing_packages, outdated_message, private_folder, use_private_folder
from .look import tr

_PIP = ("-m", "pip", "install", "--only-binary=:all:", "--no-input", "--disable-pip-version-check")
_POLL_MS = 100


class InstallError(InputError):
    """Nothing was installed."""


def install_missing(progress: Progress) -> list[str]:
    """Return what was installed, as name==version."""
    if message := outdated_message():
        raise InstallError(message)
    if not (missing := missing_packages()):
        return []
    try:
        folder = private_folder()
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as work:
            python, draft = _interpreter(progress), Path(work) / "packages"
            wanted = _resolve(python, missing, Path(work), progress)
            progress.advance(0.5)
            _run(python, [*_PIP, "--no-deps", "--target", str(draft), *wanted], progress)
            progress.advance(0.9)
            _run(
                python,
                ["-c", f"import sys; sys.path.append(sys.argv[1]); import {', '.join(PACKAGES)}", str(draft)],
                progress,
            )
            folder.mkdir(exist_ok=True)
            for item in draft.iterdir():
                if not (folder / item.name).exists():
                    item.rename(folder / item.name)
    except (InstallError, OSError) as error:
        summary = tr("The packages could not be installed, and QGIS is as it was: {}").format(error)
        raise InstallError(f"{summary}\n\n{manual_commands(missing)}") from error
    use_private_folder()
    progress.advance(1)
    return wanted


def manual_commands(packages: list[str]) -> str:
    names = " ".join(packages)
    debian = " ".join(f"python3-{module.lower()}" for module, (name, _) in PACKAGES.items() if name in packages)
    return "\n".join(
        [
            tr("To install them yourself, run the command for your system, and restart QGIS."),
            tr("Windows, in the OSGeo4W Shell:") + f"  python -m pip install --user {names}",
            tr("macOS, in Terminal:")
            + f"  /Applications/QGIS.app/Contents/MacOS/bin/python3 -m pip install --user {names}",
            tr("Linux (Debian or Ubuntu):") + f"  sudo apt install {debian}",
            tr("conda, in QGIS's environment:") + f"  conda install -c conda-forge {names}",
        ]
    )


def _interpreter(progress: Progress) -> str:
    """The Python that QGIS embeds. `sys.executable` may be QGIS itself, or another Python."""
    version = "{}.{}".format(*sys.version_info)
    folders = Path(sys.exec_prefix), Path(sys.executable or ".").parent
    names = f"python{version}", "python3", "python", "python.exe"
    for path in (folder / below / name for folder in folders for below in ("", "bin") for name in names):
        if path.is_file() and os.access(path, os.X_OK):
            try:
                _run(
                    str(path), ["-c", f"import sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"], progress
                )
            except InstallError:
                continue
            return str(path)
    raise InstallError(tr("the program of its Python {} was not found.").format(version))


def _resolve(python: str, missing: list[str], work: Path, progress: Progress) -> list[str]:
    """The versions of the missing packages, and of what they need, that suit what QGIS has."""
    present = {_canonical(it.name): it.version for it in reversed(list(metadata.distributions())) if it.name}
    pins = (f"{name}=={version}\n" for name, version in present.items() if re.fullmatch(r"\d+(\.\d+)*", version or ""))
    constraints, report = work / "constraints.txt", work / "report.json"
    constraints.write_text("".join(pins), "utf-8")
    asked = [f"{name}>={oldest}" for name, oldest in PACKAGES.values() if name in missing or name in present]
    _run(python, [*_PIP, "--dry-run", "--report", str(report), "--constraint", str(constraints), *asked], progress)
    chosen = (item["metadata"] for item in json.loads(report.read_text("utf-8"))["install"])
    # Some builds of QGIS ship a package without the record that pip looks for.
    shipped = {name for module, (name, _) in PACKAGES.items() if find_spec(module)} | set(present)
    return [f"{it['name']}=={it['version']}" for it in chosen if _canonical(it["name"]) not in shipped]


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _run(python: str, arguments: list[str], progress: Progress) -> None:
    environment, process, output = QProcessEnvironment.systemEnvironment(), QProcess(), ""
    environment.insert("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
    environment.insert("PYTHONUTF8", "1")
    process.setProcessEnvironment(environment)
    process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
    process.start(python, ["-u", *arguments])
    if not process.waitForStarted():
        raise InstallError(process.errorString())
    try:
        while process.state() != QProcess.ProcessState.NotRunning or process.canReadLine():
            process.waitForFinished(_POLL_MS)
            progress.check()
            while process.canReadLine():
                output += (line := bytes(process.readLine()).decode("utf-8", "replace"))
                if line.startswith(("Collecting", "Downloading", "Successfully")):
                    progress.info(line.strip())
    finally:
        process.kill()
        process.waitForFinished()
    if process.exitCode() or process.exitStatus() != QProcess.ExitStatus.NormalExit:
        raise InstallError("\n".join(output.strip().splitlines()[-12:]))
