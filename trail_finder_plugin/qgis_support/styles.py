"""Styles for outputs, applied when QGIS loads them."""

from collections.abc import Callable, Mapping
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
_PROBABILITY_COLOURS = {0: "#00fff3b0", 0.25: "#90ffe14d", 0.5: "#c0ff9d00", 1: "#e0e0261c"}  # alpha first


def style_ratio(layer: QgsRasterLayer) -> None:
    _colour_first_band(layer, _RATIO_COLOURS)


def style_probability(layer: QgsRasterLayer) -> None:
    _colour_first_band(layer, _PROBABILITY_COLOURS)


def _colour_first_band(layer: QgsRasterLayer, colours: Mapping[float, str]) -> None:
    ramp = QgsColorRampShader(min(colours), max(colours))
    items = [QgsColorRampShader.ColorRampItem(at, QColor(colour), f"{at:g}") for at, colour in colours.items()]
    ramp.setColorRampItemList(items)
    # A continuous legend is linear, which hides a logarithmic scale.
    legend = QgsColorRampLegendNodeSettings()
    legend.setUseContinuousLegend(False)
    ramp.setLegendSettings(legend)
    shader = QgsRasterShader()
    shader.setRasterShaderFunction(ramp)
    renderer = QgsSingleBandPseudoColorRenderer(layer.dataProvider(), 1)
    renderer.setClassificationMin(min(colours))
    renderer.setClassificationMax(max(colours))
    renderer.setShader(shader)
    layer.setRenderer(renderer)


def style_outlines(layer: QgsVectorLayer) -> None:
    symbol = QgsFillSymbol.createSimple({"style": "no", "outline_color": "#ffe14d", "outline_width": "0"})
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def style_structures(layer: QgsVectorLayer) -> None:
    symbol = QgsFillSymbol.createSimple({"color": "255,120,0,60", "outline_color": "#ff7800", "outline_width": "0.4"})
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
