# Real QGIS and everything that the tests need. scripts/in_qgis.sh chooses the QGIS version.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - qgis>=3.40
  - sqlite>=3.46 # with an older one, libgdal fails to load
  - numpy
  - pyproj
  - rasterio
  - scikit-image
  - scikit-learn
  - scipy
  - shapely
  - sortedcontainers
  - distributed
  - pillow
  - pyogrio
  - tqdm
  - bandit
  - hypothesis
  - mypy
  - pip
  - pytest
  - ruff
  - setuptools>=77
