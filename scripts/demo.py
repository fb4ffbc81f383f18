"""Install the command into a private environment, and trace a generated scene. Needs only Python."""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".envs" / "demo"


def main() -> int:
    programs = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
    print(f"Installing Trail Finder into {ENVIRONMENT}", flush=True)
    venv.create(ENVIRONMENT, with_pip=True)
    installed = subprocess.call([programs / "python", "-m", "pip", "install", "--quiet", ROOT])
    return installed or subprocess.call([programs / "trail-finder", "demo", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
