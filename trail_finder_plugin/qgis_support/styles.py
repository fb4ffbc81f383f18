"""Styles for outputs, applied when QGIS loads them."""

from collections.abc import Callable
from typing import ClassVar

from qgis.core import (
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

# Stops at even steps of the logarithm; 1 favours neither trail nor background.
_RATIO_COLOURS = {0.03: "#000004", 0.2: "#320a5e", 1: "#932667", 5: "#dd513a", 30: "#fca50a", 200: "#fcffa4"}


def style_ratio(layer: QgsRasterLayer) -> None:
    ramp = QgsColorRampShader(min(_RATIO_COLOURS), max(_RATIO_COLOURS))
    items = [QgsColorRampShader.ColorRampItem(at, QColor(colour), f"{at:g}") for at, colour in _RATIO_COLOURS.items()]
    ramp.setColorRampItemList(items)
    # A continuous legend is linear, and would be all one colour.
    legend = QgsColorRampLegendNodeSettings()
    legend.setUseContinuousLegend(False)
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader()
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(min(_RATIO_COLOURS))
    renderer.setClassificationMax(max(_RATIO_COLOURS))
    renderer.setShader(shader)
    layer.setRenderer(renderer)


def style_outlines(layer: QgsVectorLayer) -> None:
    symbol = QgsFillSymbol.createSimple({"style": "no", "outline_color": "#ffe14d", "outline_width": "0"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def style_trails(layer: QgsVectorLayer) -> None:
    symbol = QgsLineSymbol.createSimple({"color": "#ff2bd6", "width": "0.7", "capstyle": "round", "joinstyle": "round"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


class _Styler(QgsProcessingLayerPostProcessorInterface):
    # QGIS does not keep the Python object alive until it is used.
    waiting: ClassVar[list["_Styler"]] = []

    def __init__(self, style: Callable[[QgsMapLayer], None]) -> None:
        super().__init__()
        self._style = style
        self.waiting.append(self)

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> None:
        self._style(layer)
        layer.triggerRepaint()
        self.waiting.remove(self)


def style_on_load(context: QgsProcessingContext, output: str | None, style: Callable[[QgsMapLayer], None]) -> None:
    if output and context.willLoadLayerOnCompletion(output):
        context.layerToLoadOnCompletionDetails(output).setPostProcessor(_Styler(style))
