"""Line tracking, change detection and incremental recognition across video frames."""

from dataclasses import dataclass, field

from ..core.result import Line
from ..image.source import PixelSource
from .change_detection import ChangeDetector
from .incremental_recognition import IncrementalRecognizer
from .tracking import LineTracker, TrackedLine


@dataclass(frozen=True)
class StreamState:
    """The state of a sequence of frames with one `frame_size`: (width, height) in pixels."""

    frame_size: tuple[int, int]
    tracker: LineTracker = field(default_factory=LineTracker)
    change_detector: ChangeDetector = field(default_factory=ChangeDetector)
    recognizer: IncrementalRecognizer = field(default_factory=IncrementalRecognizer)

    def track_lines(self, source: PixelSource, lines: list[Line]) -> list[TrackedLine]:
        """Assign ids to a frame's `lines`. A line whose pixels have changed gets a new one."""
        tracked_lines = self.tracker.update(lines)
        if changed_ids := self.change_detector.find_changed_ids(source, tracked_lines):
            tracked_lines = self.tracker.restart_tracks(changed_ids)
        self.change_detector.add_references(source, tracked_lines)
        return tracked_lines
