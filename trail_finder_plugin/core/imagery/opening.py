"""From the files and folders that the user names to one surface."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from ..errors import DamagedImageError, InputError
from ..settings import MAX_PIXEL_M, SHEET_SUFFIXES
from .file_sheet import NotImageryError, open_sheet
from .mosaic import Mosaic
from .sheet import Sheet, too_coarse


def open_mosaic(
    images: Mapping[str, str | None],
    folder: str | None = None,
    default_crs: str | None = None,
    tolerant: bool = False,
    services: Sequence[Sheet] = (),
    dems: Collection[str] = (),
) -> Mosaic:
    """Open `images`, which maps each path to a CRS that overrides its own, and the rasters in `folder`.

    A `tolerant` mosaic takes what is damaged for no-data, and remembers it. The `dems` may share the folder.
    """
    heights = {Path(path).resolve() for path in dems}
    found = [path for path in _sheets_in(folder) if Path(path).resolve() not in heights] if folder else []
    sheets: dict[str, Sheet] = {}
    unreadable: dict[str, str] = {}
    for path in [*images, *found]:
        try:
            sheet = (
                open_sheet(path, images.get(path), default_crs) if str(Path(path).absolute()) not in sheets else None
            )
        except NotImageryError:
            if path in images:
                raise
        except DamagedImageError as error:
            if not tolerant:
                raise
            unreadable[path] = str(error)
        else:
            if sheet:
                if (pixel_m := sheet.pixel_m().max()) > MAX_PIXEL_M * 1.01:
                    raise too_coarse(f"The image {path}", pixel_m)
                sheets[sheet.path] = sheet
    if not sheets and not services:
        if unreadable:
            raise InputError(next(iter(unreadable.values())))
        raise (
            _empty(folder)
            if folder
            else InputError("No imagery was given. Choose at least one image, or a folder of them.")
        )
    return Mosaic([*sheets.values(), *services], tolerant, list(unreadable.values()))


def _sheets_in(folder: str) -> list[str]:
    if not Path(folder).is_dir():
        raise InputError(f"The folder {folder} does not exist.")
    if not (
        found := [str(path) for path in sorted(Path(folder).glob("[!.]*")) if path.suffix.lower() in SHEET_SUFFIXES]
    ):
        raise _empty(folder)
    return found


def _empty(folder: str) -> InputError:
    return InputError(f"The folder {folder} holds no imagery ({', '.join(SHEET_SUFFIXES)}).")
