"""Self-contained HTML reports. All text is escaped here, so callers pass it as it is."""

from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np
import shapely

from ..outputs import staged

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:50em;margin:2em auto;padding:0 1em;color:#222;background:#fff}"
    "table{border-collapse:collapse}td,th{padding:.3em .8em;border-bottom:1px solid #ccc;text-align:left}"
    "svg{width:100%;max-height:45em;background:#f6f6f3}path{vector-effect:non-scaling-stroke;fill-rule:evenodd}"
)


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
        legend += f'<span style="color:{colour}">■</span>&nbsp;{escape(title)} ({len(polygons)}) &emsp;'
    size = f"{east - west:.0f} {north - south:.0f}"
    return f'<p>{legend}</p><svg viewBox="0 0 {size}">{shapes}</svg><p>The map is {east - west:,.0f} m wide.</p>'


def write_report(path: Path, title: str, *parts: str) -> None:
    """`parts` come from the other functions of this module."""
    head = f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{escape(title)}</title><style>{_STYLE}</style>'
    with staged(path) as draft:
        draft.write_text(f"{head}<h1>{escape(title)}</h1>{''.join(parts)}</html>", "utf-8")
