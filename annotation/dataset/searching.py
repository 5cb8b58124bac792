"""Finding the stretches of frames that answer a question, across a study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from django.urls import reverse

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.dataset import index
from annotation.dataset.counting import CLIP, EVENT, SPAN
from annotation.dataset.question import Question
from annotation.dataset.scope import Scope
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.runs import in_any, in_both
from annotation.media.crops import WHOLE_FRAME
from annotation.media.stored import has_face
from annotation.models import Clip, Coding

PICTURE_WIDTH = 240
# Subjects are laid this far apart, so that one search covers them all.
_APART = 2**32


class Hit(NamedTuple):
    """`offset` is the last frame, and `frame` the middle one, which `picture` shows."""

    clip_id: int
    subject: str
    clip: str
    onset: int
    offset: int
    frame: int
    picture: str
    editor: str


@dataclass
class Found:
    """All that was found, by subject, clip and frame. Only the slice that is asked for is looked up."""

    user: Actor
    scope: Scope
    question: Question
    view: str
    runs: np.ndarray
    clips: np.ndarray
    clip_ids: np.ndarray

    def __len__(self) -> int:
        return len(self.runs)

    @property
    def frame_count(self) -> int:
        return int(np.diff(self.runs).sum())

    @property
    def clip_count(self) -> int:
        return int(np.count_nonzero(np.diff(np.searchsorted(self.runs[:, 0], self.clips))))

    def __getitem__(self, part: slice) -> list[Hit]:
        """Whoever sees these has been shown labels, and can no longer code their clips blind."""
        runs = self.runs[part]
        owners = np.searchsorted(self.clips[:, 0], runs[:, 0], "right") - 1
        ids, within = self.clip_ids[owners].tolist(), (runs - self.clips[owners, :1]).tolist()
        curated = Coding.objects.filter(clip__in=ids).curated().select_related("clip__subject")
        codings = {coding.clip_id: coding for coding in curated.defer("seen_spans", "clip__transcript")}
        permissions.show(self.user, codings)
        shown = zip(ids, within, strict=True)
        return [self._hit(codings[pk], first, after - 1) for pk, (first, after) in shown if pk in codings]

    def _hit(self, coding: Coding, onset: int, offset: int) -> Hit:
        clip, frame = coding.clip, (onset + offset) // 2
        clip.study = self.scope.study
        picture = reverse("api:frame-jpeg", args=[clip.pk, frame])
        lane = f"&au={self.question.aus[0]}" if self.question.aus else ""
        return Hit(
            *(clip.pk, clip.subject.code, clip.name, onset, offset, frame),
            picture=f"{picture}?view={self._view_of(clip)}&width={PICTURE_WIDTH}",
            editor=f"{clip.get_absolute_url()}?coding={coding.pk}#frame={frame}{lane}",
        )

    def _view_of(self, clip: Clip) -> str:
        return self.view if has_face(clip.folder) else WHOLE_FRAME


def search(
    user: Actor,
    scope: Scope,
    question: Question,
    view: str = "",
    shortest: float | None = None,
    longest: float | None = None,
) -> Found:
    """Call `index.catch_up` first. The first AU's events last from `shortest` to under `longest` seconds."""
    study, subject, tag = scope
    if others := set(question.aus) - set(study.aus):
        raise UserError(f"This study does not code AU{min(others)}.")
    if not question.aus and (shortest or longest):
        raise UserError("A duration is that of an AU's events, so name an AU.")
    aus, phones = [f"AU{au}" for au in question.aus], [f"phone {phone}" for phone in question.phones]
    tags = [f"tag {tag.pk}"] if tag else []
    stored = index.read(study, ["clips", *aus, *phones, *tags], subject)
    entries = [stored[pk] for pk in study.subjects.values_list("pk", flat=True) if pk in stored]
    sets = [_lane(entries, name, SPAN)[0] for name in tags]
    if phones:
        sets.append(in_any([_lane(entries, name, SPAN)[0] for name in phones]))
    for name in aus:
        runs, events = _lane(entries, name, EVENT)
        if name == aus[0] and (shortest or longest):
            runs = runs[(events["seconds"] >= (shortest or 0)) & (events["seconds"] < (longest or math.inf))]
        sets.append(runs)
    clips, records = _lane(entries, "clips", CLIP)
    runs = reduce(in_both, sorted(sets, key=len))
    return Found(user, scope, question, view or _usual_view(question), runs, clips, records["id"])


def _lane(entries: Sequence[Mapping[str, bytes]], name: str, kind: np.dtype) -> tuple[np.ndarray, Any]:
    """One entry of every subject: its runs in the study's frames, and its records."""
    parts = [own.get(name, b"") for own in entries]
    records = np.frombuffer(b"".join(parts), kind)
    sizes = np.array([len(data) // kind.itemsize for data in parts], np.int64)
    return records["edges"] + np.repeat(np.arange(len(parts)) * _APART, sizes)[:, None], records


def _usual_view(question: Question) -> str:
    views = set(map(facs.view_of, question.aus)) or {"mouth"}
    return views.pop() if len(views) == 1 else "face"
