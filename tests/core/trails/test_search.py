from itertools import combinations

import numpy as np
import pytest

from tests.helpers import CRS, arc, hausdorff, meadow, on_map, write_raster
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL, Selection
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.proposals import rank_proposals
from trail_finder_plugin.core.trails.rivals import splice
from trail_finder_plugin.core.trails.steering import Steering
from trail_finder_plugin.core.trails.survey import survey
from trail_finder_plugin.core.trails.tracer import Tracer


@pytest.fixture
def prepare():
    def prepare(image, xy):
        mosaic = open_mosaic({image: None})
        lattice = mosaic.lattice_at(xy[0], CRS, 1)
        return Evidence(mosaic, TrailModel.load(DEFAULT_TRAIL_MODEL), pool), lattice, lattice.positions(xy, CRS)

    with thread_pool() as pool:
        yield prepare


def test_overlapping_requests_give_equal_evidence(scene, prepare):
    seen = []
    for xy in scene.ends, on_map([(300, 300), (330, 360)]):
        evidence, lattice, ends = prepare(scene.image, xy)
        area = survey(evidence, Steering(lattice), ends, Progress()).area
        shared = lattice.positions(on_map(np.mgrid[250:380, 250:400].reshape(2, -1).T), CRS)
        seen.append((area.strength_at(shared), area.textons_at(shared)))
    assert len(np.unique(seen[0][1])) > 10
    assert np.array_equal(*seen)


def test_proposals_are_ranked_and_distinct(tmp_path, prepare):
    ways = [arc((150, 150), 100, 0, 180), arc((150, 150), 100, 0, -180)]
    evidence, lattice, ends = prepare(write_raster(tmp_path / "ring.tif", meadow(300, *ways)), on_map(ways[0][[0, -1]]))
    found = survey(evidence, Steering(lattice), ends, Progress())
    proposals = list(rank_proposals(found, ends, Selection.QD_MAP, 0, Progress()).distinct())
    scores = [proposal.score for proposal in proposals]
    assert scores == sorted(scores, reverse=True)
    assert all(hausdorff(a.line, b.line) > 10 for a, b in combinations(proposals, 2))
    for way in ways:
        assert min(hausdorff(p.line, lattice.positions(on_map(way), CRS)) for p in proposals[:2]) < 10


def test_repair_joins_the_stretches_of_several_rivals():
    shortest = np.arange(10)
    first, second = np.array([0, 1, 20, 21, 3, *range(4, 10)]), np.array([*range(7), 30, 8, 9])
    assert splice(first, second, shortest).tolist() == [0, 1, 20, 21, 3, 4, 5, 6, 30, 8, 9]
    assert splice(first, np.array([0, 1, 2, 40, *range(4, 10)]), shortest) is None
    assert splice(first, shortest, shortest) is None


def test_hairpins_are_followed(tmp_path, prepare):
    legs = [arc((60 + 24 * turn, (60, 240)[turn % 2]), 12, -90, (-270, 90)[turn % 2]) for turn in range(5)]
    trail = np.vstack([(48, 240), *legs, (168, 240)])
    evidence, lattice, ends = prepare(write_raster(tmp_path / "a.tif", meadow(300, trail)), on_map(trail[[0, -1]]))
    assert hausdorff(Tracer(evidence, lattice).leg(ends, Progress()).line, lattice.positions(on_map(trail), CRS)) < 4


def test_only_the_ground_near_a_clear_route_is_read(tmp_path, prepare):
    trail = [(700, 700), (720, 760)]
    bands = np.pad(meadow(1024, trail), ((0, 0), (0, 2000), (0, 2000)), "reflect")
    evidence, lattice, ends = prepare(write_raster(tmp_path / "wide.tif", bands), on_map(trail))
    assert survey(evidence, Steering(lattice), ends, Progress()).area.superpixels.size.sum() <= 4 * 256**2
