#!/usr/bin/env bash
# Run all the tests in real QGIS. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
exec scripts/in_qgis.sh python -m pytest "$@"
