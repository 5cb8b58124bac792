"""The labels that adjudication starts from."""

from collections.abc import Iterator
from itertools import pairwise

from annotation.domain import facs
from annotation.domain.labels import DRAWN, NOT_CODED, PRESENT, UNSCORABLE, Interval, Labels


def starting_consensus(first: Labels, second: Labels) -> Labels:
    """What both marked, without the intensities and sides on which they differ.

    Frames that only one of them coded keep that coder's labels: nobody disputes them, and the consensus
    takes the place of both codings. Frames that either found unscorable start as unscorable.
    """
    coded = first.coded | second.coded
    intervals: list[Interval] = []
    for au in facs.in_order([*first.aus, *second.aus]):
        cuts = {
            edge for labels in (first, second) for i in labels.lane(au) for edge in (i.onset, i.offset + 1)
        }
        edges = sorted({0, first.frame_count, *cuts})
        for one, other in zip(_pieces(first, au, edges), _pieces(second, au, edges), strict=True):
            if (piece := _agreed(one, other)) and (piece.state != NOT_CODED or au in coded):
                _append(intervals, piece)
    return Labels(first.frame_count, tuple(intervals), coded)


def _pieces(labels: Labels, au: str, edges: list[int]) -> Iterator[Interval | None]:
    """What the coder says between each two edges; None is absent."""
    remaining = list(reversed(labels.lane(au)))
    for start, after in pairwise(edges):
        if remaining and remaining[-1].offset < start:
            remaining.pop()
        if remaining and remaining[-1].onset <= start:
            yield remaining[-1].cut(start, after - 1)
        else:
            yield None if au in labels.coded else Interval(au, start, after - 1, NOT_CODED)


def _agreed(one: Interval | None, other: Interval | None) -> Interval | None:
    for piece, rest in ((one, other), (other, one)):
        if piece and piece.state == NOT_CODED:
            return rest
    for piece in (one, other):
        if piece and piece.state == UNSCORABLE:
            return piece
    if not one or not other:
        return None
    intensities = {one.intensity, other.intensity} - {""}
    apexes = {one.apex, other.apex}
    return Interval(
        *one[:3],
        PRESENT,
        intensities.pop() if len(intensities) == 1 else "",
        one.side if one.side == other.side else "",
        apexes.pop() if len(apexes) == 1 else None,
        one.provenance if one.provenance == other.provenance else DRAWN,
    )


def _append(intervals: list[Interval], piece: Interval) -> None:
    """Add the piece, or lengthen the last interval when the piece only carries it on."""
    last = intervals[-1] if intervals else None
    if (
        last
        and last.offset + 1 == piece.onset
        and None in (last.apex, piece.apex)
        and _style(last) == _style(piece)
    ):
        intervals[-1] = last._replace(
            offset=piece.offset, apex=piece.apex if last.apex is None else last.apex
        )
    else:
        intervals.append(piece)


def _style(interval: Interval) -> Interval:
    return interval._replace(onset=0, offset=0, apex=None)
