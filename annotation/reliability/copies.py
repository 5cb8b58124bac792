"""Telling a second coding from one file that was imported under two names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from annotation.domain import packing
from annotation.models import Submission
from annotation.reliability.pairs import PAIRS_A_QUERY, ComparedPair

# Two people may agree to the frame on a few intervals, but not on this many: in all that they share,
# or in one clip among others that differ.
MIN_INTERVALS_IN_ALL, MIN_INTERVALS_IN_A_CLIP = 3, 20


@dataclass(frozen=True)
class Copy:
    coder: str
    of: str
    clips: int

    def __str__(self) -> str:
        return (
            f"The imported labels of {self.coder} are identical to those of {self.of} in "
            f"{self.clips:,} clip{'s' * (self.clips != 1)}, so they were taken for a copy and left out."
        )


def without_copies(found: Sequence[ComparedPair]) -> tuple[list[ComparedPair], list[Copy]]:
    """A copy is in no pair, or its original would count twice against a third coder."""
    by_coders = defaultdict(list)
    for pair in found:
        if pair.first.imported or pair.second.imported:
            by_coders[pair.coders].append(pair)
    alike = [pair for pairs in by_coders.values() for pair in _suspects(pairs)]
    identical = dict(_identical(alike))
    copied: dict[int, tuple[str, str]] = {}
    for pairs in by_coders.values():
        in_all = (
            identical.keys() >= set(pairs) and sum(identical[pair] for pair in pairs) >= MIN_INTERVALS_IN_ALL
        )
        for pair in pairs:
            if in_all or identical.get(pair, 0) >= MIN_INTERVALS_IN_A_CLIP:
                original, copy = pair if pair.second.imported else reversed(pair)
                copied.setdefault(copy.submission, (copy.coder, original.coder))
    kept = [
        pair for pair in found if pair.first.submission not in copied and pair.second.submission not in copied
    ]
    return kept, [Copy(*names, clips) for names, clips in sorted(Counter(copied.values()).items())]


def _may_be_long(pair: ComparedPair) -> bool:
    return pair.first.size >= MIN_INTERVALS_IN_A_CLIP * packing.ROW.itemsize


def _suspects(pairs: list[ComparedPair]) -> list[ComparedPair]:
    """Sizes rule out most, whose labels then need not be read."""
    same_size = [pair for pair in pairs if pair.first.size == pair.second.size]
    return same_size if len(same_size) == len(pairs) else list(filter(_may_be_long, same_size))


def _identical(pairs: Sequence[ComparedPair]) -> Iterator[tuple[ComparedPair, int]]:
    """With the number of their intervals."""
    for start in range(0, len(pairs), PAIRS_A_QUERY):
        some = pairs[start : start + PAIRS_A_QUERY]
        stored = Submission.objects.filter(pk__in={entry.submission for pair in some for entry in pair})
        rows = dict(stored.values_list("pk", "rows"))
        for pair in some:
            if (packed := rows[pair.first.submission]) == rows[pair.second.submission]:
                yield pair, len(packing.rows(packed))
