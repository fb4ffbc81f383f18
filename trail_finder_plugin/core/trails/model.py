"""A trail model: a recipe, with the network and textons fitted for it."""

from dataclasses import asdict, astuple, dataclass, field, fields
from pathlib import Path
from typing import Any

import numpy as np

from ..models.model_file import read_model, write_model
from ..models.network import Layer, pack_network, unpack_network
from .confidence import CUES
from .network_recipe import NetworkRecipe
from .paper_recipe import PaperRecipe
from .recipe import Recipe
from .textons import Textons

RECIPES: dict[str, type[Recipe]] = {recipe.name: recipe for recipe in (NetworkRecipe, PaperRecipe)}
_KIND = "trails"


@dataclass(frozen=True, eq=False)
class TrailModel:
    recipe: Recipe
    textons: Textons
    layers: tuple[Layer, ...] = ()
    pixel_m: float = 1.0
    credit: str = ""
    confidence: np.ndarray = field(default_factory=lambda: np.zeros(CUES))
    """The weight of each of the cues to whether a line is right."""

    @property
    def cell_m(self) -> float:
        return self.pixel_m * self.recipe.cell_px

    def save(self, path: Path) -> None:
        plan, arrays = pack_network(self.layers)
        header = {
            "recipe": self.recipe.name,
            "settings": asdict(self.recipe),
            "pixel_m": self.pixel_m,
            "network": plan,
            "credit": self.credit,
        }
        arrays["confidence"] = self.confidence
        write_model(path, _KIND, header, arrays | {f"texton_{k}": v for k, v in asdict(self.textons).items()})

    @classmethod
    def load(cls, path: Path) -> "TrailModel":
        return read_model(path, _KIND, cls._build)

    @classmethod
    def _build(cls, header: dict[str, Any], arrays: dict[str, np.ndarray]) -> "TrailModel":
        model = cls(
            RECIPES[header["recipe"]](**header["settings"]),
            Textons(**{part.name: arrays[f"texton_{part.name}"] for part in fields(Textons)}),
            unpack_network(header["network"], arrays),
            float(header["pixel_m"]),
            header["credit"],
            arrays["confidence"].reshape(CUES),
        )
        settings = astuple(model.recipe)
        if not np.isfinite(np.hstack(settings)).all() or any(np.ndim(value) == 0 and value < 0 for value in settings):
            raise ValueError("impossible settings")
        # Parts that do not fit together fail here, where the file is blamed, and not in the middle of a run.
        features = model.recipe.features(model.layers, np.zeros((3, 32, 32), np.float32), np.ones((32, 32), bool))
        model.textons.label(features, np.ones((32 // model.recipe.cell_px,) * 2, bool))
        return model
