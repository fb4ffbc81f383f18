"""A structure model: what is observed at each site, and the field over those observations."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np

from ..imagery.contrast import normalise
from ..imagery.tiles import trim
from ..models.model_file import read_model, write_model
from ..models.network import Layer, pack_network, run_network, unpack_network
from .colour import colour_features
from .field import Field
from .histograms import SITE_PX, multi_scale

_KIND = "structures"


# By name: the side of a site in pixels, and its features from a network, a normalised image and its halo.
_OBSERVERS: dict[str, tuple[int, Callable[[tuple[Layer, ...], np.ndarray, int], np.ndarray]]] = {
    "network": (8, lambda layers, image, halo: np.concatenate(run_network(layers, image, halo), -1)),
    "colour": (SITE_PX, lambda _, image, halo: trim(colour_features(image), halo // SITE_PX)),
    "paper": (SITE_PX, lambda _, image, halo: trim(multi_scale(image[..., 0]), halo // SITE_PX)),
}


@dataclass(frozen=True, eq=False)
class Observer:
    name: str
    layers: tuple[Layer, ...] = ()
    pixel_m: float = 1.0

    @property
    def site_px(self) -> int:
        return _OBSERVERS[self.name][0]

    def features(self, rgb: np.ndarray, valid: np.ndarray, halo_px: int = 0) -> np.ndarray:
        """(rows, columns, features) for each site of a (3, rows, columns) image, less its halo."""
        return _OBSERVERS[self.name][1](self.layers, normalise(rgb, valid), halo_px).astype(np.float32)


@dataclass(frozen=True, eq=False)
class StructureModel:
    observer: Observer
    field: Field
    threshold: float
    """The probability above which a site is a structure."""
    credit: str = ""

    def save(self, path: Path) -> None:
        plan, arrays = pack_network(self.observer.layers)
        header = {
            "features": self.observer.name,
            "pixel_m": self.observer.pixel_m,
            "threshold": self.threshold,
            "network": plan,
            "credit": self.credit,
        }
        write_model(path, _KIND, header, arrays | {f"field_{k}": v for k, v in asdict(self.field).items()})

    @classmethod
    def load(cls, path: Path) -> "StructureModel":
        return read_model(path, _KIND, cls._build)

    @classmethod
    def _build(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "StructureModel":
        observer = Observer(header["features"], unpack_network(header["network"], arrays), float(header["pixel_m"]))
        field = Field(**{part.name: arrays[f"field_{part.name}"] for part in fields(Field)})
        if not (0 < header["threshold"] < 1 and field.spread.min() > 0):
            raise ValueError("impossible settings")
        # Parts that do not fit together fail here, where the file is blamed, and not in the middle of a run.
        features = observer.features(np.zeros((3, 32, 32), np.float32), np.ones((32, 32), bool))
        field.potentials(features, np.ones((32 // observer.site_px,) * 2, bool))
        return cls(observer, field, header["threshold"], header["credit"])
