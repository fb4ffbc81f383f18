from collections import Counter
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.stats import chisquare

from trail_finder_plugin.core.trails.quasi_dijkstra import NearMinQueue, sample_paths


def assert_drawn_with(counts, probabilities):
    assert set(counts) <= set(probabilities)
    observed = [counts[outcome] for outcome in probabilities]
    assert chisquare(observed, sum(observed) * np.array(list(probabilities.values()))).pvalue > 0.001


def eq15(distances, beta):
    total = sum(distance**-beta for distance in distances.values())
    return {node: distance**-beta / total for node, distance in distances.items()}


def random_grid(rng, side):
    nodes = np.arange(side * side).reshape(side, side)
    pairs = np.hstack([[nodes[:, :-1].ravel(), nodes[:, 1:].ravel()], [nodes[:-1].ravel(), nodes[1:].ravel()]])
    return csr_array((rng.uniform(1, 10, pairs.size), (pairs.ravel(), pairs[::-1].ravel())))


@pytest.mark.parametrize("beta", [0, 1.5, 3])
def test_draws_follow_eq_15_as_nodes_come_go_and_get_nearer(beta):
    first, later = {0: 1.0, 1: 2.0, 2: 3.0}, {2: 0.9, 3: 1.5}
    rng, counts = np.random.default_rng(0), Counter()
    for _ in range(6000):
        queue = NearMinQueue(beta, rng)
        for node, distance in first.items():
            queue.put(node, distance)
        drawn = queue.draw()
        for node, distance in later.items():
            if node != drawn:
                queue.put(node, distance)
        counts[drawn, queue.draw()] += 1
    expected = {
        (drawn, second): p * q
        for drawn, p in eq15(first, beta).items()
        for second, q in eq15({node: d for node, d in (first | later).items() if node != drawn}, beta).items()
    }
    assert_drawn_with(counts, expected)


def test_paths_have_the_distribution_of_an_exhaustive_enumeration():
    weights = (
        np.random.default_rng(1).uniform(1, 2, (5, 5))
        * (1 + np.subtract.outer(range(5), range(5)) ** 2)
        * (1 - np.eye(5))
    )
    expected = Counter()

    def explore(node, queue, closed, probability):
        queue = dict(queue)
        distance, path = queue.pop(node)
        if node == 4:
            expected[path] += probability
            return
        for other in set(range(5)) - closed - {node}:
            queue[other] = min(queue.get(other, (np.inf,)), (distance + weights[node, other], (*path, other)))
        for drawn, p in eq15({other: entry[0] for other, entry in queue.items()}, 1.5).items():
            explore(drawn, queue, closed | {node}, probability * p)

    explore(0, {0: (0, (0,))}, set(), 1)
    paths = islice(sample_paths(csr_array(weights), 0, 4, 1.5, np.random.default_rng(0)), 5000)
    assert len(expected) > 4
    assert_drawn_with(Counter(tuple(path.tolist()) for path in paths), expected)


def test_tends_to_dijkstra_as_beta_grows():
    rng = np.random.default_rng(0)
    graph = random_grid(rng, 15)
    shortest = dijkstra(graph, indices=0)[224]
    excess = [
        np.mean([graph[p[:-1], p[1:]].sum() for p in islice(sample_paths(graph, 0, 224, beta, rng), 60)]) - shortest
        for beta in (1.5, 15, 100, 1e6)
    ]
    assert excess[0] > excess[1] > excess[2] > excess[3] == pytest.approx(0)


@given(st.integers(0, 10**6), st.floats(0, 1e4), st.integers(0, 35), st.integers(0, 35))
def test_every_sample_is_a_simple_path_between_the_ends(seed, beta, source, target):
    graph = random_grid(np.random.default_rng(seed), 6)
    path = next(sample_paths(graph, source, target, beta, np.random.default_rng(seed)))
    assert (path[0], path[-1]) == (source, target)
    assert len(set(path)) == len(path)
    assert (graph.toarray()[path[:-1], path[1:]] > 0).all()
