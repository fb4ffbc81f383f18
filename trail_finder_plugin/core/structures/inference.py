"""The probability of a structure at each site, from the (3, rows, columns) potentials of a field."""

from itertools import product

import numpy as np
from scipy.special import expit, logsumexp

from ..settings import Inference
from .field import neighbour_sums

LOOPY_ROUNDS = 24
"""A message travels one site a round, so nothing farther than this affects a site's result."""
_GENERALISED_ROUNDS = 60
_GIBBS_BURN_IN, _GIBBS_SWEEPS = 200, 1000
_SPINS = np.array([-1.0, 1.0])


def infer(potentials: np.ndarray, method: Inference) -> np.ndarray:
    if not potentials[1:].any():
        return expit(potentials[0])
    return {Inference.LOOPY: loopy, Inference.GENERALISED: generalised, Inference.GIBBS: gibbs}[method](potentials)


def loopy(potentials: np.ndarray) -> np.ndarray:
    """Loopy belief propagation, damped. Messages are half log odds."""
    own = potentials[0] / 2
    # The messages that arrive from above, below, the left and the right.
    senders = np.s_[:-1, :], np.s_[1:, :], np.s_[:, :-1], np.s_[:, 1:]
    strengths = np.tanh(potentials[1:]) * np.float32(1 - 1e-6)
    messages = np.zeros((4, *own.shape), own.dtype)
    for _ in range(LOOPY_ROUNDS):
        cavities = np.tanh(own + messages.sum(0) - messages)
        for side, sender in enumerate(senders):
            sent = np.arctanh(strengths[side // 2][senders[side & 2]] * cavities[side ^ 1][sender])
            arrived = messages[side][senders[side ^ 1]]
            arrived += 0.7 * (sent - arrived)
    return expit(2 * (own + messages.sum(0)))


def gibbs(potentials: np.ndarray) -> np.ndarray:
    """Gibbs sampling, a colour of the chequerboard at a time, averaging the conditional probabilities."""
    rng, own = np.random.default_rng(0), potentials[0]
    black = np.indices(own.shape).sum(0) % 2 == 0
    labels, total = np.where(own > 0, np.float32(1), np.float32(-1)), np.zeros(own.shape)
    for sweep in range(_GIBBS_BURN_IN + _GIBBS_SWEEPS):
        draws = rng.random(own.shape, np.float32)
        for colour in black, ~black:
            chance = expit(own + 2 * neighbour_sums(labels, potentials[1, :-1], potentials[2, :, :-1]))
            np.copyto(labels, np.sign(chance - draws), where=colour)
            if sweep >= _GIBBS_BURN_IN:
                total += chance
    return total / (2 * _GIBBS_SWEEPS)


def generalised(potentials: np.ndarray) -> np.ndarray:
    """Generalised belief propagation on the Kikuchi regions of 2 x 2 sites, their shared edges, and their sites.

    A square's table has the axes top left, top right, bottom left, bottom right, row and column. A ring
    of free sites, which changes no marginal, gives every real edge two squares and every real site four.
    """
    own, down, across = np.pad(potentials.astype(float), ((0, 0), (1, 1), (1, 1)))
    down[-2], across[:, -2] = 0, 0
    spins = [np.reshape(_SPINS, [2 if axis == corner else 1 for axis in range(6)]) for corner in range(4)]
    corners = np.s_[:-1, :-1], np.s_[:-1, 1:], np.s_[1:, :-1], np.s_[1:, 1:]
    edges = ((0, 1, across), (2, 3, across), (0, 2, down), (1, 3, down))
    squares = sum(spin * own[corner] / 8 for spin, corner in zip(spins, corners, strict=True))
    squares = squares + sum(spins[i] * spins[j] * coupling[corners[i]] / 2 for i, j, coupling in edges)

    # Each kind of shared region: its counting number, and in each of its squares, where it is and that square's offset.
    kinds: list[tuple[int, list[tuple[tuple[int, ...], tuple[int, int]]]]] = [
        (-1, [((2, 3), (0, 0)), ((0, 1), (1, 0))]),
        (-1, [((1, 3), (0, 0)), ((0, 2), (0, 1))]),
        (1, [((3,), (0, 0)), ((2,), (0, 1)), ((1,), (1, 0)), ((0,), (1, 1))]),
    ]
    groups = []
    for (counting, members), parity in product(kinds, product(range(2), repeat=2)):
        # Regions of one parity share no square, so they can be updated together.
        stop = np.array(squares.shape[4:]) - members[-1][1]
        views = [squares[(..., *map(slice, np.add(parity, offset), stop + offset, (2, 2)))] for _, offset in members]
        others = [tuple(set(range(4)) - set(axes)) for axes, _ in members]
        groups.append((counting, views, others, [np.zeros(()) for _ in members]))
    for _ in range(_GENERALISED_ROUNDS):
        for counting, views, others, sent in groups:
            _exchange(counting, views, others, sent)
    log_odds = np.diff(logsumexp(squares, (0, 1, 2)), axis=0)[0]
    return expit(log_odds[:-1, :-1])


def _exchange(counting: int, squares: list[np.ndarray], others: list[tuple[int, ...]], sent: list[np.ndarray]) -> None:
    """Bring the squares around shared regions towards one marginal (Heskes, Albers and Kappen's update)."""
    marginals = [np.logaddexp.reduce(table, axes) for table, axes in zip(squares, others, strict=True)]
    received = [marginal - before for marginal, before in zip(marginals, sent, strict=True)]
    belief = sum(received) / (len(squares) + counting)
    for index, (table, axes) in enumerate(zip(squares, others, strict=True)):
        change = 0.5 * (belief - marginals[index])
        change -= change.mean(tuple(range(change.ndim - 2)))
        sent[index] = sent[index] + change
        table += np.expand_dims(change, axes)
