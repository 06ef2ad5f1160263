"""Matches one image's detections to its labels, under the ICDAR competitions' protocols."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from glyphspot.arrays import BoolArray, FloatArray, IndexArray

Outlines = Sequence[FloatArray] | FloatArray  # each (point_count, 2)

# Wolf and Jolion's t_r, t_p and f_sc, as ICDAR 2013 sets them.
MIN_AREA_RECALL = 0.8
MIN_AREA_PRECISION = 0.4
SPLIT_CREDIT = 0.8
MIN_IOU = 0.5


@dataclass(frozen=True)
class Matching:
    """The credit in [0, 1] of each label and each detection; NaN for those that are ignored."""

    label_credit: FloatArray
    detection_credit: FloatArray


@dataclass(frozen=True)
class Overlap:
    """The (label, detection) pairs that intersect, sorted by label and then by detection.

    Each array has one entry per pair, so memory is linear in the box count. `recalls` is the
    intersection's fraction of the label's area, and `precisions` of the detection's.
    """

    label_count: int
    detection_count: int
    label_indices: IndexArray
    detection_indices: IndexArray
    recalls: FloatArray
    precisions: FloatArray

    @property
    def area_recall(self) -> FloatArray:
        """`recalls` as a dense (label_count, detection_count) matrix, to inspect a small set."""
        return self._to_dense(self.recalls)

    @property
    def area_precision(self) -> FloatArray:
        """`precisions` as a dense (label_count, detection_count) matrix."""
        return self._to_dense(self.precisions)

    def _to_dense(self, values: FloatArray) -> FloatArray:
        matrix = np.zeros((self.label_count, self.detection_count))
        matrix[self.label_indices, self.detection_indices] = values
        return matrix


def to_polygons(outlines: Outlines) -> NDArray[np.object_]:
    """A quad's corners may be in any order. Only an outline with more points can be concave."""
    polygons = np.array([shapely.Polygon(outline) for outline in outlines], dtype=object)
    is_quad = np.array([len(outline) <= 4 for outline in outlines], dtype=bool)
    polygons[is_quad] = shapely.convex_hull(polygons[is_quad])
    polygons[~is_quad] = shapely.make_valid(polygons[~is_quad])
    return polygons


def measure_overlap(
    labels: Outlines, detections: Outlines, *, axis_aligned: bool = False
) -> Overlap:
    """Intersect two sets of outlines or, if `axis_aligned`, their bounding boxes."""
    label_polygons, detection_polygons = to_polygons(labels), to_polygons(detections)
    if axis_aligned:
        label_polygons = shapely.envelope(label_polygons)
        detection_polygons = shapely.envelope(detection_polygons)
    rows, columns = shapely.STRtree(detection_polygons).query(label_polygons)
    areas = shapely.area(shapely.intersection(label_polygons[rows], detection_polygons[columns]))
    order = np.lexsort((columns, rows))
    pairs = order[areas[order] > 0]
    rows, columns, areas = rows[pairs], columns[pairs], areas[pairs]
    recalls = areas / shapely.area(label_polygons)[rows]
    precisions = areas / shapely.area(detection_polygons)[columns]
    return Overlap(len(labels), len(detections), rows, columns, recalls, precisions)


def _init_matching(overlap: Overlap, ignored: BoolArray, ignore_threshold: float) -> Matching:
    """Return zero credits. A detection that lies mostly on an ignored label is ignored too."""
    is_ignored_pair = ignored[overlap.label_indices] & (overlap.precisions > ignore_threshold)
    detection_credit = np.zeros(overlap.detection_count)
    detection_credit[overlap.detection_indices[is_ignored_pair]] = np.nan
    return Matching(np.where(ignored, np.nan, 0.0), detection_credit)


def match_deteval(overlap: Overlap, ignored: BoolArray) -> Matching:
    """Wolf and Jolion's DetEval: one-to-one, then one-to-many, then many-to-one matches."""
    matching = _init_matching(overlap, ignored, MIN_AREA_PRECISION)
    label_credit, detection_credit = matching.label_credit, matching.detection_credit
    is_scored = ~ignored[overlap.label_indices] & (detection_credit[overlap.detection_indices] == 0)
    rows, columns = overlap.label_indices[is_scored], overlap.detection_indices[is_scored]
    recalls, precisions = overlap.recalls[is_scored], overlap.precisions[is_scored]
    meets_recall, meets_precision = recalls >= MIN_AREA_RECALL, precisions >= MIN_AREA_PRECISION

    is_exclusive = (np.bincount(rows)[rows] == 1) & (np.bincount(columns)[columns] == 1)
    one_to_one = meets_recall & meets_precision & is_exclusive
    label_credit[rows[one_to_one]] = detection_credit[columns[one_to_one]] = 1

    # The competition's script rounds these sums to four decimals before it compares them.
    for label_index, pairs in _group_repeated_values(rows):
        split_pairs = pairs[(detection_credit[columns[pairs]] == 0) & meets_precision[pairs]]
        if recalls[split_pairs].sum().round(4) >= MIN_AREA_RECALL:
            credit = SPLIT_CREDIT if len(split_pairs) > 1 else 1
            label_credit[label_index] = detection_credit[columns[split_pairs]] = credit

    for detection_index, pairs in _group_repeated_values(columns):
        merge_pairs = pairs[(label_credit[rows[pairs]] == 0) & meets_recall[pairs]]
        is_unmatched = detection_credit[detection_index] == 0
        if is_unmatched and precisions[merge_pairs].sum().round(4) >= MIN_AREA_PRECISION:
            label_credit[rows[merge_pairs]] = detection_credit[detection_index] = 1
    return matching


def _group_repeated_values(values: IndexArray) -> list[tuple[int, IndexArray]]:
    """Return (value, its indices) for each value that occurs more than once, in ascending order."""
    groups = np.split(np.argsort(values, kind="stable"), np.cumsum(np.bincount(values)))
    return [(value, indices) for value, indices in enumerate(groups) if len(indices) > 1]


def match_iou(overlap: Overlap, ignored: BoolArray) -> Matching:
    """ICDAR 2015: each label takes the first unmatched detection with an IoU above 0.5."""
    matching = _init_matching(overlap, ignored, MIN_IOU)
    label_credit, detection_credit = matching.label_credit, matching.detection_credit
    # IoU is rp / (r + p - rp), for the area recall r and the area precision p.
    product = overlap.recalls * overlap.precisions
    meets_iou = product > MIN_IOU * (overlap.recalls + overlap.precisions - product)
    rows, columns = overlap.label_indices[meets_iou], overlap.detection_indices[meets_iou]
    for label_index, detection_index in zip(rows, columns, strict=True):
        if label_credit[label_index] == 0 and detection_credit[detection_index] == 0:
            label_credit[label_index] = detection_credit[detection_index] = 1
    return matching


PROTOCOLS: dict[str, Callable[[Overlap, BoolArray], Matching]] = {
    "deteval": match_deteval,
    "iou": match_iou,
}
