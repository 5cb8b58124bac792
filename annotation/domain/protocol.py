"""What one code means for the others, applied when a coding is submitted."""

from collections.abc import Collection, Mapping

from annotation.domain import facs
from annotation.domain.labels import NOT_CODED, UNSCORABLE, Interval, Labels, join_spans


def apply_protocol(labels: Labels, aus: Collection[str], standard: bool) -> Labels:
    """Speech leaves 25, 26 and 27 not coded under the standard protocol; 70-74 make a region unscorable."""
    if standard:
        labels = _masked(labels, aus, {facs.SPEECH: facs.MASKED_BY_SPEECH}, NOT_CODED)
    return _masked(labels, aus, facs.hidden_by(aus), UNSCORABLE)


def _masked(labels: Labels, aus: Collection[str], masks: Mapping[str, tuple[str, ...]], state: str) -> Labels:
    covers = [
        Interval(au, first, last, state)
        for au in aus
        for first, last in join_spans(
            event for code, masked in masks.items() if au in masked for event in labels.events(code)
        )
    ]
    return labels.overlaid(covers) if covers else labels
