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
    """The keys of the arriving items that are sampled, given which earlier ones were.

    A biased coin, as in Pocock and Simon's minimisation: a clip's chance rises by as many clips as the
    study, its subject and its tags are behind their share. So the share holds in each, and nobody can
    count to the next check.
    """
    behind: dict[object, float] = defaultdict(float)

    def settle(stratum: Stratum, chosen: bool) -> None:
        for group in _weights(stratum):
            behind[group] += share - chosen

    for stratum, chosen in earlier:
        settle(stratum, chosen)
    random, sampled = Random(seed), set()
    for key in random.sample(sorted(arriving), len(arriving)):
        stratum = arriving[key]
        if random.random() < share + sum(
            weight * behind[group] for group, weight in _weights(stratum).items()
        ):
            sampled.add(key)
        settle(stratum, key in sampled)
    return sampled


def _weights(stratum: Stratum) -> dict[object, float]:
    return {
        "study": 1,
        ("subject", stratum.subject): 1,
        **{("tag", tag): 1 / len(stratum.tags) for tag in stratum.tags},
    }
