"""The paper's site features: moments and peaks of gradient orientation histograms (section 3)."""

import numpy as np
from scipy import ndimage

SITE_PX = 16
BINS = 50
BANDWIDTH = 1.5
SCALES_PX = (16, 32, 64)
_GRADIENT_SIGMA_PX = 0.7
# Every window is centred on a site, so it is made of whole cells of half a site.
CELL_PX = SITE_PX // 2
ANGLES = (np.arange(BINS) + 0.5) * np.pi / BINS


def orientation_histograms(brightness: np.ndarray, scales: tuple[int, ...] = SCALES_PX) -> list[np.ndarray]:
    """For each scale, (site rows, site columns, BINS) smoothed gradient magnitude per pixel, by orientation."""
    down, across = (ndimage.gaussian_filter(brightness, _GRADIENT_SIGMA_PX, order) for order in ((1, 0), (0, 1)))
    bins = np.floor(np.arctan2(down, across) * (BINS / np.pi)).astype(int) % BINS
    rows, columns = (np.arange(side) // CELL_PX for side in brightness.shape)
    slots = (rows[:, None] * (columns[-1] + 1) + columns) * BINS + bins
    shape = (rows[-1] + 1, columns[-1] + 1, BINS)
    cells = np.bincount(slots.ravel(), np.hypot(down, across).ravel(), np.prod(shape)).reshape(shape) / CELL_PX**2
    return [smooth_histograms(window_means(cells, scale)) for scale in scales]


def window_means(cells: np.ndarray, scale_px: int) -> np.ndarray:
    """Average cells over the window of `scale_px` around each site, or the part of it that is in the image."""
    for _ in range(2):
        offsets = np.arange(len(cells)) + 0.5 - np.arange(1, len(cells), 2)[:, None]
        inside = np.abs(offsets) < scale_px / CELL_PX / 2
        cells = np.tensordot(inside / inside.sum(1, keepdims=True), cells, 1).swapaxes(0, 1)
    return cells


def smooth_histograms(histograms: np.ndarray) -> np.ndarray:
    """Eq. 2, with K((j - i) / bw) and the distance taken round the circle of orientations."""
    apart = np.abs(np.arange(BINS)[:, None] - np.arange(BINS))
    kernel = np.exp(-((np.minimum(apart, BINS - apart) / BANDWIDTH) ** 2))
    return histograms @ (kernel / kernel.sum(0))


def single_scale(histograms: np.ndarray) -> np.ndarray:
    """Five features: v0, v1 and v2 of eq. 3, the highest peak's angle, and the sine of that to the second."""
    mean = histograms.mean(-1)
    excess = np.maximum(histograms - mean[..., None], 0)
    moments = [(excess ** (p + 1)).sum(-1) / (excess.sum(-1) + 1e-12) for p in (1, 2)]
    highest = histograms.argmax(-1)
    peaks = (histograms > np.roll(histograms, 1, -1)) & (histograms >= np.roll(histograms, -1, -1))
    peaks &= np.arange(BINS) != highest[..., None]
    second = np.where(peaks.any(-1), (histograms * peaks).argmax(-1), highest)
    return np.stack([mean, *moments, ANGLES[highest], np.abs(np.sin(ANGLES[highest] - ANGLES[second]))], -1)


def multi_scale(brightness: np.ndarray) -> np.ndarray:
    """Fourteen features: the five at each scale, with the three means replaced by two differences."""
    scales = [single_scale(histograms) for histograms in orientation_histograms(brightness)]
    differences = [scale[..., :1] - scales[0][..., :1] for scale in scales[1:]]
    return np.concatenate([*differences, *(scale[..., 1:] for scale in scales)], -1)
