#!/usr/bin/env bash
# In a QGIS that has only pip: install the zip and its dependencies from PyPI, trace, and reproject.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
conda=$(command -v micromamba || command -v mamba || command -v conda)
"$conda" create --yes --quiet --prefix "$work/env" --override-channels -c conda-forge "qgis=${QGIS_VERSION:-3.40}" "sqlite>=3.46" pip
export QT_QPA_PLATFORM=offscreen PROJ_NETWORK=OFF QGIS_CUSTOM_CONFIG_PATH=$work
bare() { "$conda" run --prefix "$work/env" "$@"; }

bare python -c "from scripts.headless import *; install_plugin(Path('$work'))"
bare qgis_process plugins enable trail_finder >/dev/null
refusal=$(bare qgis_process run trailfinder:tracetrails -- OUTPUT="$work/none.gpkg" 2>&1 || true)
grep "which this QGIS lacks" <<<"$refusal"
bare qgis_process run trailfinder:installdependencies
bare python -m tests.bare_session "$work"
