"""Each equation of the paper against an independent answer. Eq. 1 and 15 are tested with their own modules."""

from dataclasses import replace
from itertools import combinations, pairwise

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, ndimage, optimize, signal, stats
from skimage.graph import route_through_array

from tests.helpers import CRS, arc, hausdorff, layer, meadow, on_map, trace, write_raster
from trail_finder_plugin.core.imagery.opening import open_mosaic
from trail_finder_plugin.core.parallel import thread_pool
from trail_finder_plugin.core.polylines import chainage, resample
from trail_finder_plugin.core.progress import Progress
from trail_finder_plugin.core.settings import SHIPPED_TRAIL_MODELS, Selection
from trail_finder_plugin.core.trails.evidence import Evidence
from trail_finder_plugin.core.trails.filter_bank import ORIENTATIONS, oriented_responses
from trail_finder_plugin.core.trails.footprint import pixel_path, reduce_vertices
from trail_finder_plugin.core.trails.model import TrailModel
from trail_finder_plugin.core.trails.paper_fitting import fit_prior
from trail_finder_plugin.core.trails.paper_recipe import PaperRecipe, crossing_direction, trail_pixels
from trail_finder_plugin.core.trails.proposals import rank_proposals
from trail_finder_plugin.core.trails.steering import Steering
from trail_finder_plugin.core.trails.superpixels import describe, segment
from trail_finder_plugin.core.trails.survey import survey
from trail_finder_plugin.core.trails.vonmises import bhattacharyya
from trail_finder_plugin.core.workflows.train_trails import train_trail_model

seeds = st.integers(0, 10**6)


def axial_density(theta, mean, concentration):
    return 2 * stats.vonmises.pdf(2 * theta, concentration, 2 * mean)


def overlap(first, second):
    return integrate.quad(lambda t: np.sqrt(axial_density(t, *first) * axial_density(t, *second)), 0, np.pi, limit=200)[
        0
    ]


def curvature_arguments(line):
    """Eq. 2, from the interior angles on one side of the line."""
    z = line[:, 1] + 1j * line[:, 0]
    interior = np.angle((z[:-2] - z[1:-1]) / (z[2:] - z[1:-1])) % (2 * np.pi)
    return (interior[:-1] - interior[1:]) / 2


def wiggle(rng, count=50, step=30):
    heading = np.cumsum(rng.normal(0, 0.3, count))
    return np.cumsum(step * np.column_stack([np.sin(heading), np.cos(heading)]), 0)


@pytest.fixture(scope="module")
def prepared(scene):
    """The survey of a part of the scene's trail, and its ends."""
    mosaic = open_mosaic({scene.image: None})
    lattice = mosaic.lattice_at(scene.trail[0], CRS, 1)
    ends, model = lattice.positions(scene.trail[[0, 25]], CRS), TrailModel.load(SHIPPED_TRAIL_MODELS["paper"])
    with thread_pool() as pool:
        evidence = Evidence(mosaic, replace(model, recipe=replace(model.recipe, samples=12)), pool)
        return survey(evidence, Steering(lattice), ends, Progress()), ends


def test_the_shipped_model_has_the_papers_constants():
    model = TrailModel.load(SHIPPED_TRAIL_MODELS["paper"])
    assert (model.textons.means.shape, model.recipe.beta, model.recipe.samples) == ((100, 13), 1.5, 200)


@pytest.mark.parametrize("index", range(12))
def test_plain_filters_are_elongated_gaussians(index):
    image = np.random.default_rng(0).standard_normal((70, 90), "f")
    turn = np.array(
        [
            [np.sin(ORIENTATIONS[index]), np.cos(ORIENTATIONS[index])],
            [np.cos(ORIENTATIONS[index]), -np.sin(ORIENTATIONS[index])],
        ]
    )
    kernel = stats.multivariate_normal(cov=turn.T @ np.diag([16**2, 4**2]) @ turn).pdf(
        np.mgrid[-70:71, -70:71].transpose(1, 2, 0)
    )
    assert np.allclose(oriented_responses(image, False)[index], signal.convolve(image, kernel, "same"), atol=1e-3)


def test_quadrature_filters_are_the_envelope_of_the_second_derivative():
    image = np.pad(np.random.default_rng(0).standard_normal((60, 60), "f"), 100)
    even = 4**2 * ndimage.gaussian_filter(image.astype(float), (4, 16), order=(2, 0), truncate=6)
    assert np.allclose(oriented_responses(image, True)[0], np.abs(signal.hilbert(even, axis=0)), atol=1e-4)


def test_only_superpixels_over_16384_px_are_cut():
    labels = np.zeros((256, 256), "uint8")
    labels[64:192, 64:192] = 1
    sizes = np.bincount(segment(labels, PaperRecipe.grid_cells, PaperRecipe.uncut_cells).ravel())
    assert sorted(sizes) == [128**2 - 64**2] * 4 + [16_384]


@given(st.floats(0, 3.1), st.floats(0.01, 50), st.floats(0, 3.1), st.floats(0.01, 50))
def test_eq_13_is_the_integral(mean, kappa, other_mean, other_kappa):
    expected = overlap((mean, kappa), (other_mean, other_kappa))
    assert bhattacharyya(mean, kappa, other_mean, other_kappa) == pytest.approx(expected, abs=1e-6)


@given(seeds)
def test_edge_direction_is_the_fit_to_random_lines(seed):
    rng = np.random.default_rng(seed)
    down, across = np.indices((rng.integers(3, 9), rng.integers(3, 9))) - 0.9
    ids = (rng.random() * down + 0.5 * across > 0).astype(int)
    superpixels = describe(ids, ids, np.zeros(2), 1)
    first, second = (rng.choice(np.argwhere(ids == i), 40_000) + rng.random((40_000, 2)) for i in (0, 1))
    lines = (second - first) @ (1j, 1)
    expected = np.average(np.exp(2j * np.angle(lines)), weights=np.abs(lines) ** 2)
    (mean,), (kappa,) = crossing_direction(superpixels[[0]], superpixels[[1]])
    assert stats.vonmises.expect(np.cos, (kappa,)) * np.exp(2j * mean) == pytest.approx(expected, abs=0.02)


def test_eq_14_in_both_directions(prepared):
    area = prepared[0].area
    recipe, textons, edges = area.model.recipe, area.model.textons, area.graph.tocoo()
    for index in np.random.default_rng(0).choice(edges.nnz, 20):
        tail, head = (area.superpixels[[node[index]]] for node in (edges.row, edges.col))
        if (k := head.texton[0]) < 100:
            b = overlap((textons.direction[k], textons.concentration[k]), np.ravel(crossing_direction(tail, head)))
            ratio = textons.on_trail[k] / textons.off_trail[k] * b
            assert edges.data[index] == pytest.approx(head.size[0] / (1 + recipe.gamma * ratio**recipe.alpha), rel=1e-3)


@given(seeds)
def test_the_pixel_path_is_the_shortest_through_the_footprint(seed):
    parts, _ = ndimage.label(np.random.default_rng(seed).random((20, 20)) < 0.55, np.ones((3, 3)))
    footprint = parts == np.bincount(parts[parts > 0]).argmax()
    pixels = np.argwhere(footprint)
    path = pixel_path(pixels - 7, pixels[[0, -1]] - 7) + 7
    assert footprint[tuple(path.T)].all()
    assert (np.abs(np.diff(path, axis=0)).max(1) == 1).all()
    assert chainage(path)[-1] == pytest.approx(route_through_array(np.where(footprint, 1.0, -1), *pixels[[0, -1]])[1])


@given(seeds, st.integers(3, 6))
def test_the_dynamic_programme_finds_the_best_vertices(seed, count):
    path = wiggle(np.random.default_rng(seed), 12, 5)
    z = path @ (1j, 1)

    def error(chosen):
        return sum(
            (((z[i:j] - z[i]) / (z[j] - z[i])).imag ** 2).sum() * abs(z[j] - z[i]) ** 2 for i, j in pairwise(chosen)
        )

    best = min(((0, *inner, 11) for inner in combinations(range(1, 11), count - 2)), key=error)
    assert np.array_equal(reduce_vertices(path, count), path[list(best)])


@given(seeds)
def test_eq_2_and_3(seed):
    line = wiggle(np.random.default_rng(seed))
    chord = np.hypot(*(line[-1] - line[0]))
    length = stats.expon.pdf((49 * 30 - chord) / max(chord, 100), scale=1 / 3)
    curvature = np.prod(stats.vonmises.pdf(curvature_arguments(line), 8))
    prior = PaperRecipe(curvature_concentration=8, length_rate=3).log_prior(line)
    assert prior == pytest.approx(np.log(length * curvature ** (1 / 47)))


def test_the_prior_is_fitted_by_maximum_likelihood():
    routes = [wiggle(np.random.default_rng(seed)) for seed in range(8)]
    trails = [reduce_vertices(np.rint(resample(route, 1)), 50) for route in routes]
    best = optimize.minimize(
        lambda x: -sum(PaperRecipe(curvature_concentration=x[0], length_rate=x[1]).log_prior(it) for it in trails),
        (10, 1),
        bounds=[(0.01, None)] * 2,
    )
    recipe = fit_prior(PaperRecipe(), routes)
    assert (recipe.curvature_concentration, recipe.length_rate) == pytest.approx(best.x, rel=0.01)


def test_trail_pixels_and_their_directions():
    pixels, angles = trail_pixels(np.array([(0, 0), (0, 2), (3, 2)]))
    assert pixels.tolist() == [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [3, 2]]
    assert np.degrees(angles) == pytest.approx([0, 0, 45, 90, 90, 90])


def test_eq_11_is_the_ratio_of_eq_9_to_eq_7(prepared):
    found, ends = prepared
    textons, line = found.area.model.textons, np.array([ends[0], ends.mean(0) - 9, ends[1]])
    pixels, angles = trail_pixels(np.floor(line).astype(int))
    k = found.area.textons_at(pixels + 0.5)
    on = textons.on_trail[k] * axial_density(angles, textons.direction[k], textons.concentration[k])
    expected = stats.gmean(on / (textons.off_trail[k] / np.pi))
    assert found.area.model.recipe.log_likelihood(found.area, line) == pytest.approx(np.log(expected), abs=1e-4)


def test_eq_12_and_the_other_selections_choose_as_the_paper_says(prepared):
    found, ends = prepared
    area, recipe = found.area, found.area.model.recipe
    paths = found.corridor(size=recipe.corridor_size).sample_paths(1.5, np.random.default_rng(4))
    lines = [recipe.line_through(area, next(paths), ends) for _ in range(12)]
    assert {len(line) for line in lines} == {50}
    expected = {
        Selection.SHORTEST: recipe.line_through(area, found.corridor().shortest_path(), ends),
        Selection.QD_ML: max(lines, key=lambda line: recipe.log_likelihood(area, line)),
        Selection.QD_MAP: max(lines, key=lambda line: recipe.log_likelihood(area, line) + recipe.log_prior(line)),
    }
    for selection, line in expected.items():
        assert np.array_equal(rank_proposals(found, ends, selection, 4, Progress()).best.line, line)


def test_a_fitted_model_traces_a_trail_that_it_has_not_seen(tmp_path):
    taught, unseen = arc((150, 150), 110, 0, 250), arc((150, 150), 80, 100, 280)
    mosaic = open_mosaic({write_raster(tmp_path / "taught.tif", meadow(300, taught)): None})
    tracks = layer([shapely.LineString(on_map(taught))] * 4)
    train_trail_model(mosaic, tracks, str(tmp_path / "model"), Progress(), "paper")
    image, options = write_raster(tmp_path / "unseen.tif", meadow(300, unseen)), {"selection": Selection.SHORTEST}
    (row,) = trace(image, on_map(unseen[[0, -1]]), model_path=tmp_path / "model", **options).traced.rows
    assert hausdorff(row.geometry, on_map(unseen)) < 10


@pytest.mark.parametrize("length", [0.3, 1, 3, 30])
def test_short_legs(scene, length):
    ends = np.array([scene.trail[0], scene.trail[0] + (length, 0)])
    (row,) = trace(scene.image, ends, model_path=SHIPPED_TRAIL_MODELS["paper"]).traced.rows
    assert hausdorff(row.geometry, ends) <= length / 2 + 2
