from itertools import combinations

import numpy as np
import pytest

from tests.helpers import CRS, arc, hausdorff, meadow, on_map, write_raster
from trail_finder_plugin.core.imagery.mosaic import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import DEFAULT_TRAIL_MODEL
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.model import TrailModel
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
        area = survey(evidence, lattice, ends, Progress()).area
        shared = lattice.positions(on_map(np.mgrid[250:380, 250:400].reshape(2, -1).T), CRS)
        seen.append((area.strength_at(shared), area.textons_at(shared)))
    assert len(np.unique(seen[0][1])) > 10
    assert np.array_equal(*seen)


def test_proposals_are_ranked_and_distinct(tmp_path, prepare):
    ways = [arc((150, 150), 100, 0, 180), arc((150, 150), 100, 0, -180)]
    evidence, lattice, ends = prepare(write_raster(tmp_path / "ring.tif", meadow(300, *ways)), on_map(ways[0][[0, -1]]))
    proposals = list(Tracer(evidence, lattice).leg(ends, Progress()).ranking)
    scores = [proposal.log_likelihood + proposal.log_prior for proposal in proposals]
    assert scores == sorted(scores, reverse=True)
    assert all(hausdorff(a.line, b.line) > 10 for a, b in combinations(proposals, 2))
    for way in ways:
        assert min(hausdorff(p.line, lattice.positions(on_map(way), CRS)) for p in proposals[:2]) < 10


def test_only_the_ground_near_a_clear_route_is_read(tmp_path, prepare):
    trail = [(700, 700), (720, 760)]
    bands = np.pad(meadow(1024, trail), ((0, 0), (0, 2000), (0, 2000)), "reflect")
    evidence, lattice, ends = prepare(write_raster(tmp_path / "wide.tif", bands), on_map(trail))
    assert survey(evidence, lattice, ends, Progress()).area.superpixels.size.sum() <= 4 * 256**2
