"""What results can be pooled by: subject, clip, and the attributes of either."""

import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet

from annotation.domain.errors import UserError
from annotation.models import Clip, Study

SUBJECT, CLIP, CODER, CONDITION = "subject", "clip", "coder", "condition"


class ClipFacts(NamedTuple):
    """Lighter than a Clip, of which a page could not load thousands."""

    pk: int
    subject: str
    name: str
    attributes: Mapping[str, Any]
    recording: uuid.UUID
    first_frame: int
    frame_count: int


def clips_of(clips: QuerySet[Clip]) -> list[ClipFacts]:
    rows = clips.values_list(
        "pk", "subject__code", "name", "attributes", "recording", "first_frame", "frame_count"
    )
    return sorted(map(ClipFacts._make, rows), key=lambda clip: (clip.subject, clip.name))


class Factor:
    """A value for each clip. It is empty where the clip or its subject lacks the attribute."""

    def __init__(self, name: str, values: Sequence[str], of_subject: bool = False) -> None:
        self.name, self.values, self.of_subject = name, values, of_subject

    @cached_property
    def levels(self) -> list[str]:
        return sorted(set(self.values), key=_natural)

    @cached_property
    def numbers(self) -> np.ndarray:
        """Each clip's place in `levels`."""
        places = {level: place for place, level in enumerate(self.levels)}
        return np.array([places[value] for value in self.values], np.int64)


def _natural(text: str) -> tuple[Any, ...]:
    """Numbers by their size, trial2 before trial10, and the empty value last."""
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
        return 0, float(text), text
    return 1 if text else 2, re.sub("[0-9]+", lambda digits: digits[0].zfill(12), text.casefold()), text


class Factors:
    def __init__(self, study: Study, clips: Sequence[ClipFacts], coders: Sequence[str] = ()) -> None:
        self._by_name = {
            SUBJECT: Factor(SUBJECT, [clip.subject for clip in clips], of_subject=True),
            CLIP: Factor(CLIP, [clip.name for clip in clips]),
            CODER: Factor(CODER, coders or [""] * len(clips)),
        }
        subjects = dict(study.subjects.values_list("code", "attributes"))
        own = [clip.attributes for clip in clips]
        self.attributes: list[Factor] = []
        # A name that both have means the clip's.
        for name in _names(subjects.values()):
            values = {code: _text(attributes.get(name)) for code, attributes in subjects.items()}
            called = f"{SUBJECT}_{name}" if any(name in attributes for attributes in own) else name
            self._add(SUBJECT, called, [values[clip.subject] for clip in clips])
        for name in _names(own):
            self._add(CLIP, name, [_text(attributes.get(name)) for attributes in own])

    def _add(self, owner: str, name: str, values: Sequence[str]) -> None:
        while name in self._by_name:
            name = f"{owner}_{name}"
        self._by_name[name] = Factor(name, values, of_subject=owner == SUBJECT)
        self.attributes.append(self._by_name[name])

    @property
    def comparable(self) -> list[Factor]:
        """What subjects' scores can be compared by."""
        return [*self.attributes, self._by_name[CLIP]]

    def find(self, name: str) -> Factor | None:
        in_any_case = (
            factor for known, factor in self._by_name.items() if known.casefold() == name.casefold()
        )
        return self._by_name.get(name) or next(in_any_case, None)

    def __getitem__(self, name: str) -> Factor:
        if factor := self.find(name):
            return factor
        known = ", ".join([SUBJECT, CLIP, *(factor.name for factor in self.attributes)])
        raise UserError(f"No subject or clip has the attribute “{name[:40]}”. There are: {known}.")


def _names(attributes: Iterable[Mapping[str, Any]]) -> list[str]:
    return sorted({name for own in attributes for name in own})


def _text(value: Any) -> str:
    return "" if value is None else str(value)


def clips_where(study: Study, conditions: Iterable[str]) -> list[ClipFacts]:
    """The clips that meet each `name=value`."""
    clips = clips_of(study.clips.all())
    factors, kept = Factors(study, clips), np.ones(len(clips), bool)
    for condition in conditions:
        # A name may hold the sign too.
        splits = [
            (condition[: sign.start()], condition[sign.end() :]) for sign in re.finditer("=", condition)
        ]
        if not splits:
            raise UserError(f"Write “{condition[:40]}” as a name and a value, like condition=pain.")
        name, value = next((split for split in splits if factors.find(split[0])), splits[0])
        kept &= np.array([own == value for own in factors[name].values], bool)
    return [clip for clip, keep in zip(clips, kept.tolist(), strict=True) if keep]
