"""trailfinder:trainstructuremodel"""

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeedback,
)

from ..trail_finder_plugin.core.settings import DEFAULT_FEATURES, DEFAULT_FIELD_KIND, STRUCTURE_FEATURES, FieldKind
from ..trail_finder_plugin.qgis_support.look import tr
from ..trail_finder_plugin.qgis_support.worker import run_in_worker
from .base import STRUCTURES, Values
from .imagery_base import ImageryAlgorithm


class TrainStructureModel(ImageryAlgorithm):
    subject = STRUCTURES

    def name(self) -> str:
        return "trainstructuremodel"

    def displayName(self) -> str:
        return tr("Train structure model")

    def tags(self) -> list[str]:
        return tr("building,hut,train,learn,drf,mrf,logistic").split(",")

    def shortHelpString(self) -> str:
        return tr(
            "Learns what structures look like in your own imagery, from outlines of buildings. "
            "Give the model to Detect structures.\n"
            "Inside the area, everything that is not outlined is learned as nature: outline every building there, "
            "and include some of the rock, forest and water that the model should leave alone."
        )

    def initAlgorithm(self, config: Values | None = None) -> None:
        self.add_imagery()
        self.add_polygons("STRUCTURES", tr("Structures"), tr("Outlines of buildings: a few dozen or more."))
        self.add_polygons(
            "AREA",
            tr("Area in which they are complete"),
            tr("Without it, the ground within 100 m of the convex hull of the structures."),
            optional=True,
        )
        self.add_choice(
            "KIND",
            tr("Kind of model"),
            [tr("Logistic"), tr("Ising MRF"), tr("DRF")],
            list(FieldKind).index(DEFAULT_FIELD_KIND),
            tr("Neighbouring sites affect each other not at all, all alike, or according to the image."),
        )
        self.add_choice(
            "FEATURES",
            tr("Features"),
            list(STRUCTURE_FEATURES),
            STRUCTURE_FEATURES.index(DEFAULT_FEATURES),
            tr("The shipped network's; the paper's orientation histograms with colour added; or the paper's alone."),
        )
        self.add_model_output(tr("Structure model"))
        self.add_numbers(F1=tr("F1 on held-back sites"))

    def execute(self, parameters: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback) -> Values:
        from ..trail_finder_plugin.core.workflows.train_structures import train_structure_model

        mosaic = self.open_imagery(parameters, context, feedback)
        structures, area = (
            self.polygons(parameters, "STRUCTURES", context),
            self.optional_polygons(parameters, "AREA", context),
        )
        kind = list(FieldKind)[self.parameterAsEnum(parameters, "KIND", context)]
        features = STRUCTURE_FEATURES[self.parameterAsEnum(parameters, "FEATURES", context)]
        self.check_outputs(parameters, context, [*mosaic.paths, structures.file, area.file if area else None])
        output, report = (self.parameterAsFileOutput(parameters, name, context) for name in ("OUTPUT", "REPORT"))

        score = run_in_worker(
            lambda progress: train_structure_model(mosaic, structures, output, progress, area, kind, features, report),
            feedback,
        )
        return {"OUTPUT": output, "F1": score.f1, "REPORT": report}
