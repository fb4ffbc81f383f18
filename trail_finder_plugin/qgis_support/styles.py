"""Styles for outputs, applied when QGIS loads them."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from qgis.core import (
    QgsCategorizedSymbolRenderer,
    QgsColorRampLegendNodeSettings,
    QgsColorRampShader,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMapLayer,
    QgsMarkerSymbol,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
    QgsRasterLayer,
    QgsRasterShader,
    QgsRendererCategory,
    QgsSingleBandPseudoColorRenderer,
    QgsSingleSymbolRenderer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from .look import tr

TRAIL_COLOUR, GUESS_COLOUR, _ALARM_COLOUR = "#ff2bd6", "#ffb300", "#ff3b1f"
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
    layer.setRenderer(QgsSingleSymbolRenderer(_line(TRAIL_COLOUR)))


def style_tracks(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(_line("#00d5ff", 0.5)))


def style_alternatives(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(_line("#8f7bff", 0.5)))


def style_deviations(layer: QgsVectorLayer) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(_line(_ALARM_COLOUR, 1.4)))


def style_ends(layer: QgsVectorLayer) -> None:
    _mark(layer, "#ffe14d")


def style_failures(layer: QgsVectorLayer) -> None:
    _mark(layer, _ALARM_COLOUR)


def style_stretches(layer: QgsVectorLayer) -> None:
    solid, dashed = _line(TRAIL_COLOUR), _line(GUESS_COLOUR, dashed=True)
    kinds = {"seen": (tr("Seen"), solid), "guessed": (tr("Guessed"), dashed)}
    _classify(layer, '"kind"', kinds)


def style_snapping(layer: QgsVectorLayer) -> None:
    kinds = {"moved": (tr("Moved"), _line(TRAIL_COLOUR)), "kept": (tr("Kept"), _line(GUESS_COLOUR, dashed=True))}
    _classify(layer, '"kind"', kinds)


def style_scores(threshold_m: float) -> Callable[[QgsVectorLayer], None]:
    def style(layer: QgsVectorLayer) -> None:
        kinds = {
            "under": (tr("Under {:g} m").format(threshold_m), _line("#00d5ff")),
            "over": (tr("{:g} m or more").format(threshold_m), _line("#ff9d00")),
            "none": (tr("Unmatched"), _line("#cccccc", dashed=True)),
        }
        _classify(layer, f"if(hausdorff IS NULL, 'none', if(hausdorff < {threshold_m}, 'under', 'over'))", kinds)

    return style


def _line(colour: str, width_mm: float = 0.7, dashed: bool = False) -> QgsLineSymbol:
    dashes = {"line_style": "dash", "capstyle": "flat"} if dashed else {"capstyle": "round"}
    return QgsLineSymbol.createSimple({"color": colour, "width": str(width_mm), "joinstyle": "round", **dashes})


def _mark(layer: QgsVectorLayer, colour: str) -> None:
    layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple({"color": colour, "size": "3"})))


def _classify(layer: QgsVectorLayer, expression: str, kinds: Mapping[str, tuple[str, QgsLineSymbol]]) -> None:
    categories = [QgsRendererCategory(value, symbol, label) for value, (label, symbol) in kinds.items()]
    layer.setRenderer(QgsCategorizedSymbolRenderer(expression, categories))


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
        details = context.layerToLoadOnCompletionDetails(output)
        details.setPostProcessor(_Styler(style))
        # These lie exactly under the whole lines, which would hide them.
        details.layerSortKey = int(style in (style_stretches, style_snapping, style_deviations))
