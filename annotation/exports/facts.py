"""A dataset in numbers, and its folds."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from annotation.domain import packing
from annotation.domain.labels import NOT_CODED, PRESENT, PROVENANCES, STATES, UNSCORABLE
from annotation.exports.selection import Selection

FOLDS = 5


def folds_of(selection: Selection, earlier: Mapping[str, int]) -> dict[str, int]:
    """Subjects keep their earlier fold. The others go, longest first, to the fold with the fewest frames."""
    frames: Counter[str] = Counter()
    for coding in selection.codings:
        frames[coding.subject] += coding.frame_count
    folds = {subject: earlier[subject] for subject in frames if subject in earlier}
    loads = {fold: sum(frames[s] for s in folds if folds[s] == fold) for fold in range(1, FOLDS + 1)}
    for subject, count in frames.most_common():
        if subject not in folds:
            folds[subject] = min(loads, key=loads.__getitem__)
            loads[folds[subject]] += count
    return folds


def facts_of(selection: Selection) -> dict[str, Any]:
    codings = selection.codings
    rows = np.concatenate([coding.rows for coding in codings])
    owner = np.repeat(np.arange(len(codings)), [len(coding.rows) for coding in codings])
    present = rows["state"] == STATES.index(PRESENT)
    provenance = np.bincount(rows["provenance"][present], minlength=len(PROVENANCES))
    aus = []
    for au in selection.aus:
        mine = rows["au"] == packing.au_number(au)
        aus.append({"au": au, **_au_facts(selection, au, rows[mine], owner[mine])})
    return {
        "protocol": selection.study.protocol,
        "subjects": len({coding.subject for coding in codings}),
        "clips": len(codings),
        "frames": sum(coding.frame_count for coding in codings),
        "seconds": round(sum(clip.duration for clip, _ in selection.clips), 3),
        "origins": dict(Counter(coding.origin for coding in codings)),
        "provenance": dict(zip(PROVENANCES, provenance.tolist(), strict=True)),
        "aus": aus,
    }


def _au_facts(selection: Selection, au: str, lane: np.ndarray, owner: np.ndarray) -> dict[str, int]:
    codings = selection.codings
    lengths = lane["offset"].astype(np.int64) - lane["onset"] + 1
    frames = {state: int(lengths[lane["state"] == n].sum()) for n, state in enumerate(STATES)}
    counts = np.array([coding.frame_count for coding in codings])
    coded = np.array([au in coding.coded for coding in codings])
    between = counts - np.bincount(owner, lengths, len(codings)).astype(np.int64)
    present = lane["state"] == STATES.index(PRESENT)
    events, whose = lane[present], owner[present]
    continued = (whose[1:] == whose[:-1]) & (events["onset"][1:] == events["offset"][:-1] + 1)
    return {
        "events": len(events) - int(continued.sum()),
        "subjects": len({codings[n].subject for n in set(whose.tolist())}),
        "present": frames[PRESENT],
        "absent": int(between[coded].sum()),
        "not_coded": frames[NOT_CODED] + int(between[~coded].sum()),
        "unscorable": frames[UNSCORABLE],
    }
