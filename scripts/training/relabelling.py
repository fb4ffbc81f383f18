"""A first network finds the trails that nobody mapped, so that the final one is not taught to miss them."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import expit
from skimage.measure import find_contours
from skimage.morphology import skeletonize

from trail_finder_plugin.core.imagery.contrast import BLOCK_PX, normalise
from trail_finder_plugin.core.models.network import Layer, run_network

from .sheets import TORRENT, TrainingSheet


def predict(layers: Sequence[Layer], sheet: TrainingSheet) -> np.ndarray:
    """The probability that the network gives each pixel of the sheet, averaged over four turns."""
    size = sheet.unsure.shape[::-1]
    width, height = (round(side * sheet.pixel_m / BLOCK_PX) * BLOCK_PX for side in size)
    pixels = np.array(Image.fromarray(sheet.pixels).resize((width, height)), np.float32).transpose(2, 0, 1)
    image = normalise(pixels[:3], pixels[3] > 250)
    turns = [np.rot90(expit(run_network(layers, np.rot90(image, k))[0][..., 0]), -k) for k in range(4)]
    probability = Image.fromarray(np.mean(turns, 0)).resize(size, Image.Resampling.BILINEAR)
    return np.array(probability) * (sheet.pixels[..., 3] > 0)


def long_centrelines(mask: np.ndarray, length_px: float) -> np.ndarray:
    parts, _ = ndimage.label(skeletonize(mask), np.ones((3, 3)))
    return (parts > 0) & (np.bincount(parts.ravel())[parts] > length_px)


def relabel(layers: Sequence[Layer], sheet: TrainingSheet) -> None:
    """Excuse likely trails from being background; on a sheet with no map, also adopt the surest as labels."""
    probability = predict(layers, sheet)
    mapped = np.zeros_like(sheet.unsure)
    if sheet.is_mapped:
        mapped[tuple(np.clip(sheet.trails, 0, np.array(mapped.shape) - 1).astype(int).T)] = True
    likely = long_centrelines(probability > 0.23, 40 / sheet.pixel_m) & ~ndimage.maximum_filter(mapped, 17)
    if not sheet.is_mapped:
        probability[TORRENT] = 0
        sure = long_centrelines(probability > 0.4, 90 / sheet.pixel_m)
        # In the mountains, a faint line that leads to no trail is a gully or a strip of sunlight.
        likely &= ndimage.binary_propagation(sure, mask=probability > 0.2)
        # The tight outline of a skeleton is its pixels in order.
        outlines = find_contours(sure.astype(float), 0.95, fully_connected="high")
        sheet.trails = np.concatenate([ndimage.uniform_filter1d(line, 13, 0)[::2] for line in outlines]) + 0.5
    sheet.unsure = ndimage.maximum_filter(likely, 9)
