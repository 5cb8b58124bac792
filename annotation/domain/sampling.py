"""A random share of clips that stays spread over subjects and tags, however the clips arrive."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from random import Random
from typing import NamedTuple


class Stratum(NamedTuple):
    subject: int
    tags: tuple[int, ...] = ()


def sample(
    earlier: Iterable[tuple[Stratum, bool]], arriving: Mapping[int, Stratum], share: float, seed: str
) -> set[int]:
    """The keys of the arriving lots that are drawn, given which earlier ones were.

    A biased coin, as in Pocock and Simon's minimisation: a clip's chance rises by as many clips as the
    study, its subject and its tags are behind their share. So the share holds in each, and nobody can
    count to the next check.
    """
    behind: dict[object, float] = defaultdict(float)

    def settle(lot: Stratum, chosen: bool) -> None:
        for group in _weights(lot):
            behind[group] += share - chosen

    for lot, chosen in earlier:
        settle(lot, chosen)
    random, drawn = Random(seed), set()
    for key in random.sample(sorted(arriving), len(arriving)):
        lot = arriving[key]
        if random.random() < share + sum(weight * behind[group] for group, weight in _weights(lot).items()):
            drawn.add(key)
        settle(lot, key in drawn)
    return drawn


def _weights(lot: Stratum) -> dict[object, float]:
    return {"study": 1, ("subject", lot.subject): 1, **{("tag", tag): 1 / len(lot.tags) for tag in lot.tags}}
