"""Takes the spikes, pauses and jumps out of a GPS recording."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import shapely

from ..geodesy import to_space
from ..outputs import LAYER_MARK
from ..polylines import chainage, running_mean
from ..settings import MAX_TRACK_GAP_M, TRACK_SUFFIXES
from .layers import LINES, AnyLayer

_SPIKE_M, _SPIKE_STEPS, _SPIKE_POINTS = 25.0, 3.0, 3
_PAUSE_RADIUS_M, _PAUSE_WANDER_M, _PAUSE_S = 15.0, 100.0, 120.0
_SLOWEST_M_PER_S, _JITTER_COSINE = 0.25, 0.3
_JUMP_M, _JUMP_STEPS, _UNTIMED_JUMP_STEPS = 60.0, 8.0, 20.0
_FASTEST_M_PER_S = 60.0
_USUAL_OVER = 10


def clean(lonlat: np.ndarray, seconds: np.ndarray | None) -> list[np.ndarray]:
    """The unbroken stretches of one recorded segment. `seconds` is the time of each point, or NaN."""
    seconds = np.full(len(lonlat), np.nan) if seconds is None else seconds
    fixed = (np.abs(lonlat) <= (360, 90)).all(1) & lonlat.any(1)  # with no fix, some units write 0, 0
    lonlat, seconds = lonlat[fixed], seconds[fixed]
    points = to_space(lonlat)
    kept = np.flatnonzero(np.diff(chainage(points), prepend=-1) > 0)[: len(points)]
    if len(kept) < 2:
        return []
    kept = kept[~_spikes(points[kept])]
    stretches = np.split(kept, np.flatnonzero(_jumps(points[kept], seconds[kept])) + 1)
    stretches = [stretch[~_pauses(points[stretch], seconds[stretch])] for stretch in stretches]
    return [lonlat[stretch] for stretch in stretches if len(stretch) > 1]


def cleaned_if_recorded(layer: AnyLayer, source: str) -> AnyLayer:
    """A layer that was read straight from a GPS file, without what shows in its geometry alone; any other as it is."""
    if Path(source.partition(LAYER_MARK)[0]).suffix.lower() not in TRACK_SUFFIXES:
        return layer
    parts = ([part for line in feature.parts(LINES) for part in clean(line, None)] for feature in layer.features)
    features = [
        replace(old, geometry=shapely.MultiLineString(new)) for old, new in zip(layer.features, parts, strict=True)
    ]
    return replace(layer, features=features)


def _usual(steps: np.ndarray) -> np.ndarray:
    """The median of the steps around each one, since a track may be part walked and part driven."""
    padded = np.pad(steps, _USUAL_OVER, "symmetric")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * _USUAL_OVER + 1), 1)


def _spikes(points: np.ndarray) -> np.ndarray:
    """Points reached by a leap from which the track leaps straight back."""
    steps = np.diff(chainage(points))
    leaps = np.flatnonzero(steps > np.maximum(_SPIKE_M, _SPIKE_STEPS * _usual(steps)))
    spikes = np.zeros(len(points), bool)
    for index, out in enumerate(leaps):
        for back in leaps[index + 1 : index + 1 + _SPIKE_POINTS]:
            returns = np.linalg.norm(points[back + 1] - points[out]) < 0.6 * min(steps[out], steps[back])
            if back - out <= _SPIKE_POINTS and returns and not spikes[out]:
                spikes[out + 1 : back + 1] = True
    return spikes


def _jumps(points: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Steps over which nothing was recorded. A long step at the usual pace may be just a straight stretch."""
    steps, waits = np.diff(chainage(points)), np.diff(seconds)
    if not len(steps):
        return steps > 0
    usual = _usual(steps)
    untimed = (steps > MAX_TRACK_GAP_M) & (steps > _UNTIMED_JUMP_STEPS * usual)
    if not np.mean(waits > 0) > 0.5:
        return untimed
    too_fast = (steps > _FASTEST_M_PER_S * np.maximum(waits, 1)) & (steps > _JUMP_STEPS * usual)
    silent = waits > _JUMP_STEPS * _usual(np.nan_to_num(waits))
    return untimed | ((steps > np.maximum(_JUMP_M, 2 * usual)) & (silent | too_fast))


def _pauses(points: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """All but the middle one of the points that linger, or jitter about, in one place. Switchbacks do neither."""
    along, clock = chainage(points), np.fmax.accumulate(np.nan_to_num(seconds, nan=np.nanmin([*seconds, 1e18])))
    later = np.minimum(np.searchsorted(along, along + _PAUSE_WANDER_M), np.searchsorted(clock, clock + _PAUSE_S))
    starts = np.flatnonzero(later < len(points))
    starts = starts[np.linalg.norm(points[later[starts]] - points[starts], axis=1) < _PAUSE_RADIUS_M]
    dropped, stop = np.zeros(len(points), bool), 0
    for start in starts:
        if start < stop:
            continue
        steps = np.diff(window := points[start : later[start] + 1], axis=0)
        units = steps / np.maximum(np.linalg.norm(steps, axis=1, keepdims=True), 1e-9)
        jitters = len(steps) > 5 and np.median((units[1:] * units[:-1]).sum(1)) < _JITTER_COSINE
        if not jitters and along[later[start]] - along[start] > _SLOWEST_M_PER_S * (clock[later[start]] - clock[start]):
            continue
        centre = np.median(window, 0)
        distances = np.linalg.norm(points[start : start + 10_000] - centre, axis=1)
        count = np.argmax(np.append(running_mean(distances, 1) > _PAUSE_RADIUS_M, True))
        if start + count > later[start] and count > 3:
            stop = start + count
            dropped[start + 1 : stop - 1] = True
            dropped[start + distances[:count].argmin()] = False
    return dropped
