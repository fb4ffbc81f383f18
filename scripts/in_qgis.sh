#!/usr/bin/env bash
# Run a command in a conda-forge environment with real QGIS, creating the environment if need be.
# QGIS_VERSION chooses the release (default 3.44). Needs micromamba, mamba or conda.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
version=${QGIS_VERSION:-3.44}
prefix=${TRAIL_FINDER_ENVS:-$root/.envs}/qgis-$version

conda=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "QGIS comes from conda-forge: install micromamba (https://mamba.readthedocs.io) first." >&2
  exit 2
}
wanted=$(sed "s/qgis>=.*/qgis=$version/" "$root/environment.yml")
if [ "$wanted" != "$(cat "$prefix.yml" 2>/dev/null)" ] || [ ! -e "$prefix/complete" ]; then
  rm -rf "$prefix"
  mkdir -p "$(dirname "$prefix")"
  echo "$wanted" >"$prefix.yml"
  "$conda" env create --yes --quiet --prefix "$prefix" --file "$prefix.yml"
  touch "$prefix/complete"
fi
exec "$conda" run --prefix "$prefix" "$@"
