"""Bringing videos and other tools' labels into a study: read, match to clips, plan, then store."""
