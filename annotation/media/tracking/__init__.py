"""Tracking the subject's face through a clip."""

from annotation.media.tracking.storing import track, tracking

__all__ = ["track", "tracking"]
