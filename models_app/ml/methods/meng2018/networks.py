"""What the network methods share: groups of AUs small enough for exact inference, and missing evidence."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

import numpy as np
from scipy.ndimage import maximum_filter1d

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from models_app.ml.base import Arrays, Graph, Link, Model, nested, unnested
from models_app.ml.methods.meng2018.checks import checked_indices

MAX_IN_GROUP = 7
# A network in time carries on this far past its last evidence. Beyond that it would give only its prior.
REACH_SECONDS = 0.25
PHONEME_NODE = "Phoneme"


def group_aus(aus: Sequence[str], scored: np.ndarray) -> np.ndarray:
    """A group number for each AU, or -1 for one never scored. `scored` is frames by AUs.

    A network learns from frames in which all its AUs were scored, so AUs that are mostly scored apart,
    such as those masked during speech, get networks of their own. So do face regions, when AUs are many.
    """
    regions = [facs.region_of(au) if len(aus) > MAX_IN_GROUP else "" for au in aus]
    groups = np.full(len(aus), -1)

    def has_room(members: list[int], au: int) -> bool:
        together = scored[:, [*members, au]]
        shared = 2 * together.all(axis=1).sum() > together.sum(axis=0).max()
        return len(members) < MAX_IN_GROUP and regions[members[0]] == regions[au] and shared

    for au in np.flatnonzero(scored.any(axis=0)).tolist():
        open_groups = (number for number, members in enumerate(members_of(groups)) if has_room(members, au))
        groups[au] = next(open_groups, groups.max() + 1)
    return groups


def members_of(groups: np.ndarray) -> list[list[int]]:
    return [np.flatnonzero(groups == number).tolist() for number in range(groups.max() + 1)]


def near(evidence: np.ndarray, clock: FrameClock) -> np.ndarray:
    """The frames within reach of one that has evidence."""
    return maximum_filter1d(evidence, 2 * int(REACH_SECONDS * clock.rate) + 1, axis=0)


def measurement_link(node: str) -> Link:
    return Link(node, f"{node} measured")


class Group(Protocol):
    def links(self, names: Sequence[str]) -> Iterable[Link]:
        """Among the phoneme and the group's AUs, which have these names."""


class Networks(Model):
    """A network for each group of AUs. Each is a few named arrays, which `read_group` makes ready for use."""

    @abstractmethod
    def read_group(self, arrays: Mapping[str, np.ndarray], au_count: int) -> Group: ...

    @abstractmethod
    def measured_nodes(self) -> list[str]: ...

    def keep(self, groups: np.ndarray, each: Iterable[Arrays], others: Arrays) -> None:
        arrays = {"groups": groups, **others}
        for number, group in enumerate(each):
            arrays |= nested(f"group{number}", group)
        self.load_arrays(arrays)

    def to_arrays(self) -> Arrays:
        return self.arrays

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = dict(arrays)
        self.members = members_of(
            checked_indices(arrays["groups"] + 1, (len(self.aus),), len(self.aus) + 1) - 1
        )
        if not all(0 < len(members) <= MAX_IN_GROUP for members in self.members):
            raise ValueError("a group of AUs is empty or too large")
        self.groups: list = [
            self.read_group(unnested(f"group{number}", arrays), len(members))
            for number, members in enumerate(self.members)
        ]

    def graph(self) -> Graph:
        links = [
            link
            for members, group in zip(self.members, self.groups, strict=True)
            for link in group.links([facs.label(self.aus[au]) for au in members])
        ]
        measurements = [measurement_link(node) for node in self.measured_nodes()]
        hidden = [*self.measured_nodes(), *(node for link in links for node in link[:2])]
        nodes = {node: "phoneme" if node == PHONEME_NODE else "au" for node in hidden}
        nodes |= {link.target: "measurement" for link in measurements}
        return Graph(nodes, list(dict.fromkeys([*links, *measurements])))
