"""Write the .model3 chains in algorithms/. Run it in the oldest QGIS that the plugin supports."""

from typing import Any

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
    QgsProcessingParameters,
)
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtCore import QPointF

from .build_zip import ROOT
from .headless import qgis_with_plugin

Step = tuple[str, dict[str, Any], dict[str, str]]
"""An algorithm, its inputs, and the titles of the outputs that the chain gives. Inputs are explained in `source`."""

CHAINS: dict[str, tuple[str, str, dict[str, Step]]] = {
    "trace_around_structures": (
        "Trace around structures, and evaluate",
        "Detects structures, traces the routes without crossing them, and scores the lines against GPS tracks.",
        {
            "detect": ("trailfinder:detectstructures", {"INPUT": ..., "EXTENT": ...}, {"OUTPUT": "Structures"}),
            "trace": (
                "trailfinder:tracetrails",
                {
                    "INPUT": ...,
                    "ENDPOINTS": ...,
                    "GROUP_EXPRESSION": ...,
                    "ORDER_EXPRESSION": ...,
                    "AVOID": ("detect", "OUTPUT"),
                },
                {},
            ),
            "evaluate": (
                "trailfinder:evaluatetrails",
                {"INPUT": ("trace", "OUTPUT"), "TRACKS": ...},
                {"OUTPUT": "Scored lines", "REPORT": "Report"},
            ),
        },
    ),
    "learn_and_test": (
        "Learn from tracks, and test",
        "Imports GPS files and cuts the tracks into pieces. A model learns from about three quarters of the ground, "
        "and traces the pieces in the rest, which are then scored.",
        {
            "import": ("trailfinder:importtracks", {"FILES": ..., "FOLDER": ...}, {}),
            "split": ("trailfinder:splittracks", {"TRACKS": ("import", "OUTPUT"), "SIZE": ..., "FOLDS": 4}, {}),
            "taught": ("native:extractbyexpression", {"INPUT": ("split", "OUTPUT"), "EXPRESSION": '"fold" > 1'}, {}),
            "tested": ("native:extractbyexpression", {"INPUT": ("split", "OUTPUT"), "EXPRESSION": '"fold" = 1'}, {}),
            "ends": ("native:extractbyexpression", {"INPUT": ("split", "ENDPOINTS"), "EXPRESSION": '"fold" = 1'}, {}),
            "train": (
                "trailfinder:traintrailmodel",
                {"INPUT": ..., "TRACKS": ("taught", "OUTPUT")},
                {"OUTPUT": "Trail model"},
            ),
            "trace": (
                "trailfinder:tracetrails",
                {
                    "INPUT": ...,
                    "ENDPOINTS": ("ends", "OUTPUT"),
                    "GROUP_EXPRESSION": "route",
                    "ORDER_EXPRESSION": "seq",
                    "MODEL": ("train", "OUTPUT"),
                },
                {},
            ),
            "evaluate": (
                "trailfinder:evaluatetrails",
                {"INPUT": ("trace", "OUTPUT"), "TRACKS": ("tested", "OUTPUT"), "MATCH_FIELD": "route"},
                {"OUTPUT": "Scored lines", "REPORT": "Report"},
            ),
        },
    ),
}
_ROW, _COLUMN = 110, 300


def source(model: QgsProcessingModelAlgorithm, algorithm: str, name: str, value: Any) -> Source:
    """`...` is an input of the chain, like the algorithm's own; a pair is a step's output; anything else is fixed."""
    if isinstance(value, tuple):
        return Source.fromChildOutput(*value)
    if value is not ...:
        return Source.fromStaticValue(value)
    if model.parameterDefinition(name) is None:
        own = QgsApplication.processingRegistry().algorithmById(algorithm).parameterDefinition(name)
        definition = QgsProcessingParameters.parameterFromVariantMap(own.toVariantMap())
        if name in ("INPUT", "ENDPOINTS"):
            definition.setFlags(definition.flags() & ~Qgis.ProcessingParameterFlag.Optional)
        model.setHelpContent(model.helpContent() | {name: own.help()})
        component = QgsProcessingModelParameter(name)
        component.setPosition(QPointF(150, 60 + _ROW * len(model.parameterComponents())))
        model.addModelParameter(definition, component)
        model.setParameterOrder(
            [
                *sorted(
                    model.parameterComponents(),
                    key=lambda it: (it != "INPUT", model.parameterComponent(it).position().y()),
                )
            ]
        )
    return Source.fromModelParameter(name)


def build(title: str, description: str, steps: dict[str, Step]) -> QgsProcessingModelAlgorithm:
    model = QgsProcessingModelAlgorithm(title, "Trail Finder")
    model.setHelpContent({"ALG_DESC": description})
    for row, (step, (algorithm, inputs, outputs)) in enumerate(steps.items()):
        child = QgsProcessingModelChildAlgorithm(algorithm)
        child.setChildId(step)
        child.setDescription(
            f"{child.algorithm().displayName()} ({step})" if "native" in algorithm else child.algorithm().displayName()
        )
        child.setPosition(QPointF(150 + _COLUMN, 60 + _ROW * row))
        for name, value in inputs.items():
            child.addParameterSources(name, [source(model, algorithm, name, value)])
        given = {}
        for index, (name, output_title) in enumerate(outputs.items()):
            given[output_title] = output = QgsProcessingModelOutput(output_title, output_title)
            output.setChildId(step)
            model.setHelpContent(
                model.helpContent()
                | {output_title.lower().replace(" ", "_"): child.algorithm().parameterDefinition(name).help()}
            )
            output.setChildOutputName(name)
            output.setPosition(QPointF(150 + 2 * _COLUMN, 90 + _ROW * (row + index / 2)))
        child.setModelOutputs(given)
        model.addChildAlgorithm(child)
    model.updateDestinationParameters()
    return model


if __name__ == "__main__":
    with qgis_with_plugin():
        for stem, chain in CHAINS.items():
            build(*chain).toFile(str(ROOT / "algorithms" / f"{stem}.model3"))
