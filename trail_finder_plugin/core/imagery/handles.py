"""Open raster files, lent to one thread at a time, as two that read one handle crash."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import rasterio

_VRT_READS = 16


class Handles:
    """Closing a file frees GDAL's cache of it, so each read opens it anew.

    A VRT of thousands of sheets takes longer to open than to read, and is kept for a few reads.
    """

    def __init__(self) -> None:
        self._idle: deque[tuple[rasterio.DatasetReader, int]] = deque()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Handles, ()

    @contextmanager
    def lend(self, path: str) -> Iterator[rasterio.DatasetReader]:
        try:
            source, reads = self._idle.pop()
        except IndexError:
            source, reads = rasterio.open(path), 0
        try:
            with rasterio.Env():
                yield source
        finally:
            if source.driver == "VRT" and reads < _VRT_READS:
                self._idle.append((source, reads + 1))
            else:
                source.close()
