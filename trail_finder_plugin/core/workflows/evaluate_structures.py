"""Score a layer of detected structures against reference buildings."""

from pathlib import Path

import numpy as np
import shapely

from ..errors import InputError
from ..evaluation.structures import StructureScore, score_structures
from ..geodesy import LONLAT, utm_zone
from ..progress import Progress
from ..settings import DEFAULT_TOLERANCE_M
from ..vectors.layers import Layer
from ..vectors.polygons import optional_polygons, polygon_parts, required_polygons
from .report import paragraph, polygon_map, table, write_report

# Reprojection opens hairline gaps between pieces that touch.
_HAIRLINE_M = 0.01


def evaluate_structures(
    detected: Layer,
    reference: Layer,
    progress: Progress,
    area: Layer | None = None,
    tolerance_m: float = DEFAULT_TOLERANCE_M,
    report: str | None = None,
) -> StructureScore:
    """With an `area`, only what lies inside it counts."""
    if not 0 <= tolerance_m < np.inf:
        raise InputError(f"The tolerance must be a distance of 0 m or more, not {tolerance_m:g}.")
    anchors = shapely.get_coordinates(required_polygons(area or reference, LONLAT))
    crs = utm_zone(*np.median(anchors, 0))
    buildings, detections = required_polygons(reference, crs), optional_polygons(detected, crs)
    merged = shapely.union_all(shapely.buffer(detections, _HAIRLINE_M, join_style="mitre"))
    if area is not None:
        inside = shapely.union_all(required_polygons(area, crs))
        shapely.prepare(inside)
        merged, buildings = merged & inside, buildings[shapely.intersects(inside, shapely.point_on_surface(buildings))]
        if not len(buildings):
            raise InputError(f"{reference.name} has no polygon inside the area.")
    detections = polygon_parts(merged)
    score = score_structures(detections, buildings, tolerance_m, progress)

    near = f"within {tolerance_m:g} m of a reference building"
    figures = [
        (
            "Detection rate",
            f"{score.detection_rate:.1%}",
            f"{score.found.sum()} of {len(buildings)} buildings are covered",
        ),
        ("False positives", score.stray.sum(), f"of {len(detections)} detections, these are not {near}"),
        ("Precision", f"{score.precision:.1%}", f"of the detected area is {near}"),
        ("F1", f"{score.f1:.3f}", "the harmonic mean of detection rate and precision"),
    ]
    progress.info("; ".join(f"{name} {value}" for name, value, _ in figures) + ".")
    if report:
        layers = [
            ("Detections", "#c5dcef", detections[~score.stray]),
            ("Buildings found", "#2166ac", buildings[score.found]),
            ("False positives", "#e69f00", detections[score.stray]),
            ("Buildings missed", "#c51b7d", buildings[~score.found]),
        ]
        sources = paragraph(f"{detected.name} is the detections. {reference.name} is the reference.")
        write_report(
            Path(report), "Structure detection", sources, table(("Measure", "Value", ""), figures), polygon_map(layers)
        )
    return score
