"""Self-contained HTML reports. All text is escaped here, so callers pass it as it is."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path

import numpy as np
import shapely

from ..outputs import staged

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:50em;margin:2em auto;padding:0 1em;color:#222;background:#fff}"
    "table{border-collapse:collapse}td,th{padding:.3em .8em;border-bottom:1px solid #ccc;text-align:left}"
    "svg{width:100%;max-height:45em;background:#f6f6f3}path{vector-effect:non-scaling-stroke;fill-rule:evenodd}"
    "figure{display:inline-block;width:31%;margin:0 2% 1em 0;vertical-align:top;font-size:14px;overflow-wrap:anywhere}"
    "td{overflow-wrap:break-word}text{font-size:13px;fill:#444}"
)
_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#777777")
_CHART_PX = (620, 300)


def heading(text: str) -> str:
    return f"<h2>{escape(text)}</h2>"


def paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def row(cells: Sequence[object], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells) + "</tr>"

    return f"<table>{row(header, 'th')}{''.join(row(cells, 'td') for cells in rows)}</table>"


def polygon_map(layers: Sequence[tuple[str, str, np.ndarray]]) -> str:
    """A north-up map with a legend, of (title, colour, polygons in metres) from the bottom layer to the top."""
    west, south, east, north = shapely.total_bounds(np.concatenate([polygons for *_, polygons in layers]))
    shapes, legend = "", ""
    for title, colour, polygons in layers:
        rings = (shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.simplify(polygons, 1)))
        outline = "".join("M" + " ".join(f"{x - west:.0f},{north - y:.0f}" for x, y in xy) + "z" for xy in rings)
        shapes += f'<path d="{outline}" fill="{colour}" stroke="{colour}" stroke-width="0.5"/>'
        legend += _key(f"{title} ({len(polygons)})", colour)
    size = f"{east - west:.0f} {north - south:.0f}"
    return f'<p>{legend}</p><svg viewBox="0 0 {size}">{shapes}</svg><p>The map is {east - west:,.0f} m wide.</p>'


def line_maps(titles: Sequence[str], maps: Iterable[tuple[str, Sequence[np.ndarray]]]) -> str:
    """Small north-up maps, each a caption and lines in metres east and north, which `titles` name from the top down."""
    figures = ""
    for caption, lines in maps:
        points = np.vstack(lines)
        centre, side = (points.min(0) + points.max(0)) / 2, 1.1 * max(np.ptp(points, axis=0).max(), 10)
        strokes = [
            _stroke((line - centre) * (300 / side, -300 / side) + 150, colour, 2 + 1.5 * depth)
            for depth, (line, colour) in enumerate(zip(lines, _COLOURS, strict=False))
        ]
        drawing = f'<svg viewBox="0 0 300 300">{"".join(reversed(strokes))}</svg>'
        figures += f"<figure>{drawing}<figcaption>{escape(caption)}<br>{side:,.0f} m across</figcaption></figure>"
    return f"<p>{''.join(map(_key, titles, _COLOURS))}</p>{figures}"


def share_chart(series: Mapping[str, Sequence[float]], axis_title: str, limit: float) -> str:
    """For each named list of values, the share that are under each threshold from 0 to `limit`."""
    (width, height), drawing = _CHART_PX, ""
    for tick in np.linspace(0, 1, 5):
        x, y = tick * width, (1 - tick) * height
        drawing += f'<path d="M0,{y}H{width}M{x},0V{height}" stroke="#ddd"/>'
        drawing += f'<text x="-8" y="{y + 4}" text-anchor="end">{tick:.0%}</text>'
        drawing += f'<text x="{x}" y="{height + 18}" text-anchor="middle">{tick * limit:g}</text>'
    drawing += f'<text x="{width / 2}" y="{height + 38}" text-anchor="middle">{escape(axis_title)}</text>'
    thresholds = np.linspace(0, limit, width)
    for values, colour in reversed(list(zip(series.values(), _COLOURS, strict=False))):
        shares = np.searchsorted(np.sort(values), thresholds) / len(values)
        drawing += _stroke(np.column_stack([np.arange(width), (1 - shares) * height]), colour, 2)
    legend = "".join(map(_key, series, _COLOURS))
    return f'<p>{legend}</p><svg viewBox="-55 -15 {width + 80} {height + 65}">{drawing}</svg>'


def _stroke(points: np.ndarray, colour: str, width: float) -> str:
    course = " ".join(f"{x:.1f},{y:.1f}" for x, y in shapely.LineString(points).simplify(0.2).coords)
    return f'<path d="M{course}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"/>'


def _key(title: str, colour: str) -> str:
    return f'<span style="white-space:nowrap"><span style="color:{colour}">■</span> {escape(title)}</span> &emsp;'


def write_report(path: Path, title: str, *parts: str) -> None:
    """`parts` come from the other functions of this module."""
    head = f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    with staged(path) as draft:
        draft.write_text(f"{head}<h1>{escape(title)}</h1>{''.join(parts)}</html>", "utf-8")
