"""Tracking the subject's face through a recording."""

from annotation.media.tracking.tracking import track

__all__ = ["track"]
