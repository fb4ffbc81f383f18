import json
import sys

from qgis import utils
from qgis.core import QgsProcessingAlgRunnerTask, QgsProcessingContext, QgsProcessingFeedback
from qgis.PyQt.QtCore import QEventLoop, QTimer

from scripts.make_reference import PAGE, reference
from tests.helpers import read_vector


def test_qgis_process_traces_and_evaluates(qgis_process, scene, tmp_path):
    trace = ["run", "trailfinder:tracetrails", "--", f"INPUT={scene.image}", f"ENDPOINTS={scene.points}"]
    assert qgis_process(*trace, f"OUTPUT={tmp_path}/traced.gpkg").returncode == 0
    scoring = [f"INPUT={tmp_path}/traced.gpkg", f"TRACKS={scene.track}", f"OUTPUT={tmp_path}/scored.gpkg"]
    results = json.loads(qgis_process("run", "trailfinder:evaluatetrails", "--json", "--", *scoring).stdout)["results"]
    assert results["SUCCESS_RATE"] == 1
    assert results["MEDIAN"] < 5

    refused = qgis_process(*trace, f"MODEL={scene.image}", "OUTPUT=refused.gpkg")
    assert refused.returncode != 0
    assert "not a Trail Finder model" in refused.stderr
    assert "Traceback" not in refused.stderr


def test_survives_30_background_tasks_in_a_row(application, scene, tmp_path):
    def in_background(name, **parameters):
        context, feedback, loop, outcome = QgsProcessingContext(), QgsProcessingFeedback(), QEventLoop(), []
        algorithm = application.processingRegistry().algorithmById(f"trailfinder:{name}")
        task = QgsProcessingAlgRunnerTask(algorithm, parameters, context, feedback)
        task.executed.connect(lambda succeeded, _: (outcome.append(succeeded), loop.quit()))
        QTimer.singleShot(120_000, loop.quit)
        application.taskManager().addTask(task)
        loop.exec()
        assert outcome == [True], feedback.textLog()

    errors = set()
    for index in range(30):
        traced, scored = (str(tmp_path / f"{name}{index}.gpkg") for name in ("traced", "scored"))
        in_background("tracetrails", INPUT=[scene.image], ENDPOINTS=scene.points, OUTPUT=traced)
        in_background("evaluatetrails", INPUT=traced, TRACKS=scene.track, OUTPUT=scored)
        errors.add(read_vector(scored)[1]["hausdorff"][0])
    (error,) = errors
    assert error < 5


def test_unloads_and_loads_again_without_its_packages(application, monkeypatch):
    registry = application.processingRegistry()
    assert utils.unloadPlugin("trail_finder")
    assert registry.providerById("trailfinder") is None
    for name in "rasterio", "scipy", "shapely", "pyproj":
        monkeypatch.setitem(sys.modules, name, None)
    assert utils.loadPlugin("trail_finder")
    assert utils.startProcessingPlugin("trail_finder")
    ready, reason = registry.algorithmById("trailfinder:tracetrails").canExecute()
    assert not ready
    assert "scipy, rasterio, shapely, pyproj" in reason


def test_every_parameter_has_help(application):
    algorithms = application.processingRegistry().providerById("trailfinder").algorithms()
    assert len(algorithms) == 14
    for algorithm in algorithms:
        assert algorithm.shortHelpString()
        assert all(parameter.help() for parameter in algorithm.parameterDefinitions())
        assert algorithm.tags()
        assert algorithm.outputDefinitions()
        assert not algorithm.icon().isNull()


def test_the_reference_page_is_up_to_date(application):
    assert PAGE.read_text("utf-8") == reference(application.processingRegistry().providerById("trailfinder"))


def test_the_chain_around_structures_runs(qgis_process, scene, tmp_path):
    inputs = f"INPUT={scene.image}", f"ENDPOINTS={scene.points}", f"TRACKS={scene.track}", "GROUP_EXPRESSION=route"
    outputs = f"structures={tmp_path}/a.gpkg", f"scored_lines={tmp_path}/b.gpkg", f"report={tmp_path}/c.html"
    done = qgis_process("run", "trailfinder:tracearoundstructures", "--", *inputs, *outputs)
    assert done.returncode == 0, done.stderr
    assert read_vector(tmp_path / "b.gpkg")[1]["hausdorff"][0] < 10
    assert "Success against threshold" in (tmp_path / "c.html").read_text()


def test_the_chain_that_learns_is_scored_on_other_tracks(qgis_process, estate, tmp_path):
    outputs = f"trail_model={tmp_path}/a.tfmodel", f"scored_lines={tmp_path}/b.gpkg", f"report={tmp_path}/c.html"
    done = qgis_process(
        "run", "trailfinder:learnandtest", "--", f"INPUT={estate.negative}", f"FOLDER={estate.folder}", *outputs
    )
    assert done.returncode == 0, done.stderr
    scores = read_vector(tmp_path / "b.gpkg")[1]
    assert scores["fold"] == [1]
    assert scores["hausdorff"][0] < 20
