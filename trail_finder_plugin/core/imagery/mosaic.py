"""A list of sheets as one surface, resampled onto a ground lattice."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from ..errors import DamagedImageError
from ..geodesy import LONLAT, describe_extent, is_true_to_scale, reproject
from .lattice import Lattice, Window
from .resampling import KNOT_PX, paste
from .sheet import Sheet

_LEVEL_PX, _LEVEL_FACTOR = 256, 4


class Mosaic:
    """Where sheets overlap, files show before services, and colour before grey, which may be a DEM; then the finest."""

    def __init__(self, sheets: Sequence[Sheet], tolerant: bool = False, unreadable: Sequence[str] = ()) -> None:
        """`unreadable` says why each of the sheets that could not even be opened is missing."""
        self.first, self.unreadable = sheets[0], unreadable
        self.paths = [sheet.path for sheet in sheets]
        self.sheets = sorted(
            sheets,
            key=lambda sheet: (sheet.is_service, -len(sheet.bands), sheet.pixel_m().max().round(2), sheet.path),
        )
        self._tolerant = tolerant
        self._damaged: dict[str, str] = {}
        self._gains = _gains(self.sheets)
        corners = np.array([sheet.corners() for sheet in self.sheets])
        pixels = np.array([np.abs(sheet.axes).sum(0) for sheet in self.sheets])
        self._boxes = corners.min(1) - pixels, corners.max(1) + pixels
        self._in_crs = {crs: np.array([it.crs == crs for it in self.sheets]) for crs in {it.crs for it in self.sheets}}

    def sheets_under(self, xy: np.ndarray, crs: str) -> list[Sheet]:
        """The sheets whose extent holds any of the points, in the order that the points reach them."""
        hits = [(sheet, sheet.holds(local)) for sheet, local in self._in_each_sheet(xy, crs)]
        return [sheet for sheet, held in sorted(hits, key=lambda hit: hit[1].argmax()) if held.any()]

    def covers(self, xy: np.ndarray, crs: str) -> np.ndarray:
        """Which of the points are in the extent of some sheet."""
        return np.any(
            [np.zeros(len(xy), bool), *(sheet.holds(local) for sheet, local in self._in_each_sheet(xy, crs))], 0
        )

    def damage_under(self, xy: np.ndarray, crs: str) -> list[str]:
        """What has been found wrong with the sheets under the points, or that might be where there are none."""
        causes = [self._damaged[sheet.path] for sheet in self.sheets_under(xy, crs) if sheet.path in self._damaged]
        return causes + ([] if self.covers(xy, crs).all() else list(self.unreadable))

    def silence_at(self, xy: np.ndarray, crs: str) -> str:
        """A message if a service is under the points, and none of them has imagery. QGIS reports no outage itself."""
        names = [sheet.name for sheet in self.sheets_under(xy, crs) if sheet.is_service]
        if names and not any(self.has_data_at(point, crs) for point in xy):
            return f"the service {names[0]} sent no imagery there; check that QGIS can draw it"
        return ""

    def describe_extent(self) -> str:
        return describe_extent(np.vstack([sheet.corners_lonlat() for sheet in self.sheets]))

    def lattice_at(self, xy: np.ndarray, crs: str, pixel_m: float) -> Lattice:
        """The lattice for the ground at one point, which must be on a sheet."""
        sheet = self.sheets_under(xy[None], crs)[0]
        if not is_true_to_scale(sheet.crs, reproject(xy[None], crs, sheet.crs)[0]):
            return Lattice.near(reproject(xy[None], crs, LONLAT)[0], pixel_m)
        # In step with the sheet's own pixels, which then need no resampling if they are the right size.
        x, y = sheet.corner.round(4) % pixel_m
        return Lattice(sheet.crs, pixel_m, (round(x, 4), round(y, 4)))

    def read(self, lattice: Lattice, window: Window) -> tuple[np.ndarray, np.ndarray]:
        """Return (3, rows, columns) float red, green and blue, and where they are valid.

        A pixel's value does not depend on the window.
        """
        rgb = np.zeros((3, window.rows, window.columns), np.float32)
        valid = np.zeros(rgb.shape[1:], bool)
        rows, columns = np.arange(window.rows) + window.top, np.arange(window.columns) + window.left
        knots = [np.arange(pixels[0] // KNOT_PX, pixels[-1] // KNOT_PX + 2) * KNOT_PX for pixels in (rows, columns)]
        grid = (np.stack(np.meshgrid(*knots, indexing="ij"), -1) + 0.5) * lattice.pixel_m
        xy = lattice.coordinates(grid.reshape(-1, 2), lattice.crs)
        for sheet, local in self._in_each_sheet(xy, lattice.crs):
            source = sheet.to_pixels(local).T.reshape(2, *grid.shape[:2])
            if (source.max((1, 2)) > 0).all() and (source.min((1, 2)) < sheet.shape).all():
                try:
                    paste(
                        sheet, source, rows - knots[0][0], columns - knots[1][0], rgb, valid, self._gains[sheet.dtype]
                    )
                except DamagedImageError as error:
                    if not self._tolerant:
                        raise
                    self._damaged[sheet.path] = str(error)
                if valid.all():
                    break
        return rgb, valid

    def has_data_at(self, xy: np.ndarray, crs: str) -> bool:
        """Whether there is a valid pixel within about 2 m of one point."""
        if not self.sheets_under(xy[None], crs):
            return False
        lattice = self.lattice_at(xy, crs, 1.0)
        row, column = np.floor(lattice.positions(xy[None], crs)[0]).astype(int)
        return bool(self.read(lattice, Window(row - 2, column - 2, 5, 5))[1].any())

    def _in_each_sheet(self, xy: np.ndarray, crs: str) -> Iterator[tuple[Sheet, np.ndarray]]:
        """The sheets that the points' bounding box touches, each with the points in its own CRS."""
        local, touched = {}, np.zeros(len(self.sheets), bool)
        for target, members in self._in_crs.items():
            local[target] = points = reproject(xy, crs, target)
            if len(finite := points[np.isfinite(points).all(1)]):
                touched |= members & ((self._boxes[0] <= finite.max(0)) & (self._boxes[1] >= finite.min(0))).all(1)
        return ((self.sheets[index], local[self.sheets[index].crs]) for index in np.flatnonzero(touched))


def _gains(sheets: Sequence[Sheet]) -> dict[str, float]:
    """Factors that bring each bit depth to one brightness, so that a seam between two is not a cliff."""
    gains = dict.fromkeys((sheet.dtype for sheet in sheets), 1.0)
    for sheet in {sheet.dtype: sheet for sheet in reversed(sheets)}.values() if len(gains) > 1 else ():
        factor = np.minimum(sheet.shape, _LEVEL_FACTOR)
        shape = np.minimum(sheet.shape // factor, _LEVEL_PX)
        pixels, valid = np.empty((1, 0)), np.empty(0, bool)
        if not sheet.is_service:
            with suppress(DamagedImageError):
                pixels, valid = sheet.read((sheet.shape // factor - shape) // 2, shape, factor)
        if valid.any() and (level := float(np.median(pixels[:, valid]))) > 0:
            gains[sheet.dtype] = 100 / level
    return gains
