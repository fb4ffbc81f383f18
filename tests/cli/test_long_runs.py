import os
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from tests.helpers import ROOT, command, read_vector, write_raster, write_vector


@pytest.fixture(scope="module")
def district(scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("district")
    stops = np.linspace(0, len(scene.trail) - 1, 41).astype(int).repeat(2)[1:-1]
    points = write_vector(folder / "points.gpkg", shapely.points(scene.trail[stops]), route=np.arange(80) // 2)
    options = ["--endpoints", points, "--group-by", "route"]
    assert command("trace", scene.image, *options, "--output", folder / "expected.gpkg") == 0
    return SimpleNamespace(options=options, expected=read_vector(folder / "expected.gpkg"))


def same(one, other):
    return shapely.equals_exact(one[0], other[0], 1e-6).all() and one[1] == other[1]


def wait_for_routes(journal, count):
    deadline = time.monotonic() + 120
    while not journal.exists() or journal.read_text().count("\n") < count:
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize("change", [None, "seed", "imagery"])
def test_a_killed_run_resumes_unless_something_changed(scene, district, tmp_path, capsys, change):
    image, output, journal = (
        write_raster(tmp_path / "scene.tif", scene.bands),
        tmp_path / "a.gpkg",
        tmp_path / "a.gpkg.resume",
    )
    words = ["trace", image, *district.options, "--output", str(output)]
    with subprocess.Popen(
        [sys.executable, "-c", f"from trail_finder_plugin.cli.main import main; main({words})"], cwd=ROOT
    ) as run:
        wait_for_routes(journal, 3)
        run.kill()
    assert not output.exists()
    with journal.open("a") as file:
        file.write('\n["cut short", [[1')
    if change == "imagery":
        os.utime(image, (1, 1))
    assert command(*words, *["--seed", 1] * (change == "seed")) == 0
    printed = capsys.readouterr()
    assert ("Resuming" in printed.out, "have changed" in printed.err) == (not change, bool(change))
    assert change == "seed" or same(read_vector(output), district.expected)
    assert not journal.exists()


def test_a_cluster_gives_the_same_lines_though_a_worker_is_killed(scene, district, tmp_path, monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    output, killed = tmp_path / "a.gpkg", []
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:

        def kill_a_worker():
            wait_for_routes(tmp_path / "a.gpkg.resume", 1)
            busy = max(cluster.scheduler.workers.values(), key=lambda worker: len(worker.processing))
            killed.append(len(busy.processing))
            os.kill(cluster.workers[busy.name].pid, 9)

        (killer := threading.Thread(target=kill_a_worker)).start()
        assert (
            command(
                "trace", scene.image, *district.options, "--output", output, "--scheduler", cluster.scheduler_address
            )
            == 0
        )
        killer.join()
    assert killed[0] > 0
    assert same(read_vector(output), district.expected)
