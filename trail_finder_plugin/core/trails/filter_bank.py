"""The paper's oriented filters (section 2)."""

from functools import lru_cache

import numpy as np

SIGMA_ACROSS_PX, SIGMA_ALONG_PX = 4.0, 16.0
ORIENTATIONS = np.radians(np.arange(0, 180, 15))
REACH_PX = 48


def oriented_responses(brightness: np.ndarray, quadrature: bool) -> np.ndarray:
    """(12, rows, columns) responses to filters that lie along ORIENTATIONS, clockwise from east.

    Each is an elongated Gaussian, or with `quadrature` the amplitude of the pair formed by the
    Gaussian's second derivative across and that derivative's Hilbert transform.
    """
    from scipy import fft  # slow to import, and the default recipe does without it

    rows, columns = brightness.shape
    shape = fft.next_fast_len(rows + REACH_PX), fft.next_fast_len(columns + REACH_PX)
    spectrum = fft.fft2(brightness, shape)
    responses = (fft.ifft2(spectrum * gain)[:rows, :columns] for gain in _gains(shape, quadrature))
    return np.stack([np.abs(response) if quadrature else response.real for response in responses])


@lru_cache(maxsize=2)
def _gains(shape: tuple[int, int], quadrature: bool) -> list[np.ndarray]:
    down, east = np.ix_(*(2 * np.pi * np.fft.fftfreq(side).astype(np.float32) for side in shape))
    gains = []
    for sine, cosine in zip(np.sin(ORIENTATIONS).tolist(), np.cos(ORIENTATIONS).tolist(), strict=True):
        along, across = SIGMA_ALONG_PX * (east * cosine + down * sine), SIGMA_ACROSS_PX * (down * cosine - east * sine)
        # Capped, as arithmetic on vanishingly small floats is very slow.
        gaussian = np.exp(-np.minimum(along**2 + across**2, 60) / 2)
        # Doubling one half of the spectrum and dropping the other makes the odd filter the imaginary part.
        gains.append(gaussian * across**2 * (1 + np.sign(across)) if quadrature else gaussian)
    return gains
