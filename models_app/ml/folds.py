"""Splitting examples so that nothing is judged on a subject it was fitted to."""

from collections.abc import Sequence
from typing import NamedTuple

from models_app.ml.base import Example

# With one subject, a fold for each of hundreds of clips would take hours and tell no more.
MAX_CLIP_FOLDS = 10


class Fold(NamedTuple):
    train: list[Example]
    test: list[Example]


def subjects_of(examples: Sequence[Example]) -> list[str]:
    return sorted({example.recording.subject for example in examples})


def groups_of(examples: Sequence[Example]) -> list[str]:
    """What is held out together with each example: its subject, or its clip when there is one subject."""
    by_subject = len(subjects_of(examples)) > 1
    return [e.recording.subject if by_subject else e.recording.key for e in examples]


def inner_folds(examples: Sequence[Example], most: int) -> list[Fold]:
    """At most `most` folds, by subject, or by clip when there is one subject. One clip gives none."""
    groups = groups_of(examples)
    place = {group: index % most for index, group in enumerate(sorted(set(groups)))}
    count = min(most, len(place))
    return [
        Fold(
            [e for e, group in zip(examples, groups, strict=True) if place[group] != fold],
            [e for e, group in zip(examples, groups, strict=True) if place[group] == fold],
        )
        for fold in range(count if count > 1 else 0)
    ]


def outer_folds(examples: Sequence[Example], extra: Sequence[Example] = ()) -> list[Fold]:
    """Leave one subject out. `extra` examples only train, and never in the fold that tests their subject."""
    subjects = subjects_of(examples)
    folds = inner_folds(examples, len(subjects) if len(subjects) > 1 else MAX_CLIP_FOLDS)
    return [
        Fold(train + [e for e in extra if e.recording.subject != test[0].recording.subject], test)
        for train, test in folds
    ]
