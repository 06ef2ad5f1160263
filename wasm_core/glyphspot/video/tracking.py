"""Tracking by detection: greedy IoU matching, camera motion compensation and adaptive smoothing."""

import itertools
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ..arrays import FloatArray
from ..core.result import Line, Quad, Word, get_quads
from ..geometry.boxes import compute_intersection_areas, find_overlapping_pairs, quads_to_boxes
from ..geometry.shapes import TextBoxes

# A track's score is the capped sum of its detection scores. A high-score line is confirmed at once
# and a low-score line on its second frame. After a few detections, the former survives two misses.
_MIN_CONFIRMATION_SCORE = 0.7
_MAX_TRACK_SCORE = 2.5
_MISS_PENALTY = 1.12

_MIN_MATCH_IOU = 0.25  # between a track's predicted box and a detection
_MAX_MISSED_COVERAGE = 0.5  # a missed track ends if detections cover this fraction of its area
_JITTER_THRESHOLD = 0.25  # in line heights: smaller corner displacements are smoothed
_MOTION_LINE_COUNT = 24  # camera motion is estimated from this many of the longest lines


class TrackedLine(Line):
    id: int


@dataclass(frozen=True)
class _Track:
    """A line's latest detection, with an `id` that is constant for the life of the track."""

    id: int
    line: Line
    score: float
    is_confirmed: bool
    is_missed: bool = False  # in the latest frame


class LineTracker:
    """Tracks the lines of one stream. Call `update` with every frame's lines, in order."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._quads: FloatArray = np.empty((0, 4, 2))  # each track's smoothed corners
        self._boxes = TextBoxes.empty()  # its latest detection, shifted by the camera motion since
        self._velocity: FloatArray = np.zeros(2)  # (x, y) in pixels per frame
        self._ids = itertools.count(1)

    def update(self, lines: list[Line]) -> list[TrackedLine]:
        """Match `lines` to the tracks, and return the confirmed tracks' smoothed lines."""
        if not lines and not self._tracks:
            return []
        quads = get_quads(lines)
        detected_boxes = quads_to_boxes(quads)
        self._velocity = _estimate_camera_motion(self._boxes, detected_boxes, self._velocity)
        predicted_boxes = self._boxes.to_image_coordinates(self._velocity[0], self._velocity[1], 1)
        predicted_quads = self._quads + self._velocity
        line_to_track, coverage = _match_detections(predicted_boxes, detected_boxes)

        line_indices, track_indices = np.array([*line_to_track.items()], np.intp).reshape(-1, 2).T
        quads[line_indices] = _smooth_quads(
            predicted_quads[track_indices],
            quads[line_indices],
            detected_boxes.heights[line_indices],
        )
        tracks = [self._update_track(line, line_to_track.get(i)) for i, line in enumerate(lines)]
        retained_indices = [
            i
            for i in sorted(set(range(len(self._tracks))).difference(line_to_track.values()))
            if self._tracks[i].score > _MISS_PENALTY and coverage[i] < _MAX_MISSED_COVERAGE
        ]
        tracks += [
            replace(self._tracks[i], score=self._tracks[i].score - _MISS_PENALTY, is_missed=True)
            for i in retained_indices
        ]
        self._tracks = tracks
        self._quads = np.concatenate((quads, predicted_quads[retained_indices]))
        self._boxes = TextBoxes.concatenate((detected_boxes, predicted_boxes[retained_indices]))
        return self._serialize_tracks()

    def restart_tracks(self, ids: set[int]) -> list[TrackedLine]:
        """End the tracks with these `ids`, and return the latest frame's lines again.

        A track that was detected in that frame continues under a new id.
        """
        indices = [
            i for i, track in enumerate(self._tracks) if not (track.id in ids and track.is_missed)
        ]
        self._tracks = [
            replace(track, id=next(self._ids)) if track.id in ids else track
            for track in (self._tracks[i] for i in indices)
        ]
        self._quads, self._boxes = self._quads[indices], self._boxes[indices]
        return self._serialize_tracks()

    def _update_track(self, line: Line, track_index: int | None) -> _Track:
        """Return the track at `track_index` updated with `line`, or a new track if it is None."""
        if track_index is None:
            is_confirmed = line["score"] >= _MIN_CONFIRMATION_SCORE
            return _Track(next(self._ids), line, line["score"], is_confirmed)
        track = self._tracks[track_index]
        # Retaining low-score tracks would mostly prolong false positives, however often detected.
        score = min(track.score + line["score"], _MAX_TRACK_SCORE * line["score"] ** 2)
        return _Track(track.id, line, score, is_confirmed=True)

    def _serialize_tracks(self) -> list[TrackedLine]:
        """Return the confirmed tracks' lines, with words translated like their line's center."""
        lines = [track.line for track in self._tracks]
        shifts = (self._quads - get_quads(lines)).sum(axis=1, keepdims=True) / 4
        word_quads = get_quads([word for line in lines for word in line["words"]])
        word_quads += np.repeat(shifts, [len(line["words"]) for line in lines], axis=0)
        word_quad_iterator = iter(word_quads.round(1).tolist())
        tracked_lines = []
        quads = self._quads.round(1).tolist()
        for track, quad, shift in zip(self._tracks, quads, shifts, strict=True):
            words = [
                _move_box(word, next(word_quad_iterator), shift) for word in track.line["words"]
            ]
            if track.is_confirmed:
                line = {**_move_box(track.line, quad, shift), "words": words, "id": track.id}
                tracked_lines.append(cast("TrackedLine", line))
        return tracked_lines


def _move_box(box: Word, quad: Quad, shift: FloatArray) -> Word:
    """Return a copy of a word or line with the new `quad`, and its polygon moved by `shift`."""
    moved_box: Word = {**box, "quad": quad}
    if "polygon" in box:
        moved_box["polygon"] = (shift + box["polygon"]).round(1).tolist()
    return moved_box


def _estimate_camera_motion(
    previous: TextBoxes, current: TextBoxes, previous_motion: FloatArray
) -> FloatArray:
    """Return the (x, y) translation in pixels with the most inliers among similar-sized box pairs.

    It is measured on the current frame, so it has no lag.
    """
    previous, current = (
        boxes[np.argsort(-boxes.lengths)[:_MOTION_LINE_COUNT]] for boxes in (previous, current)
    )
    length_ratios = previous.lengths[:, None] / (current.lengths + 1e-6)
    height_ratios = previous.heights[:, None] / (current.heights + 1e-6)
    has_similar_length = (length_ratios > 0.85) & (length_ratios < 1.18)
    i, j = np.nonzero(has_similar_length & (height_ratios > 0.7) & (height_ratios < 1.43))
    shifts = (current.x[j] - previous.x[i]) + 1j * (current.y[j] - previous.y[i])
    heights = current.heights[j]
    residuals = np.abs(shifts - complex(*previous_motion)) / heights
    candidates = np.argsort(residuals)[: 3 * _MOTION_LINE_COUNT]
    shifts, heights, residuals = shifts[candidates], heights[candidates], residuals[candidates]
    inlier_masks = np.abs(shifts[:, None] - shifts) < 0.5 * heights
    # Penalize changes of velocity, or each line of a page could be matched to its neighbor.
    scores = inlier_masks.sum(axis=1) - np.log1p(residuals)
    if not len(scores) or scores.max() <= 0:
        return 0.7 * previous_motion
    inlier_mask = inlier_masks[scores.argmax()]
    motion = shifts[inlier_mask].sum() / inlier_mask.sum()
    return np.array([motion.real, motion.imag])


def _match_detections(
    tracks: TextBoxes, detections: TextBoxes
) -> tuple[dict[int, int], list[float]]:
    """Match greedily by IoU.

    Returns each matched line's track index, and the fraction of each track that detections cover.
    """
    track_indices, line_indices = find_overlapping_pairs(tracks, detections)
    intersections = compute_intersection_areas(tracks[track_indices], detections[line_indices])
    track_areas = tracks.areas[track_indices] + 1e-6
    line_areas = detections.areas[line_indices] + 1e-6
    ious = intersections / np.maximum(track_areas + line_areas - intersections, 1e-6)

    line_to_track: dict[int, int] = {}
    matched_tracks = set()
    order = np.argsort(-ious)[: np.count_nonzero(ious >= _MIN_MATCH_IOU)]
    for i, j in zip(track_indices[order].tolist(), line_indices[order].tolist(), strict=True):
        if i not in matched_tracks and j not in line_to_track:
            line_to_track[j] = i
            matched_tracks.add(i)
    coverage = np.bincount(track_indices, intersections / track_areas, len(tracks))
    return line_to_track, coverage.tolist()


def _smooth_quads(predicted: FloatArray, detected: FloatArray, heights: FloatArray) -> FloatArray:
    """Blend (n, 4, 2) quads with a gain that grows with the error, to bound the lag."""
    errors = np.abs(detected - predicted).max(axis=(1, 2))
    gains = np.minimum(0.3 + errors / (_JITTER_THRESHOLD * heights + 1e-6), 1)
    smoothed: FloatArray = predicted + gains[:, None, None] * (detected - predicted)
    return smoothed
