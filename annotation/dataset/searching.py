"""Finding the stretches of frames that answer a question, across a study."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple
from urllib.parse import quote

import numpy as np
from django.urls import reverse

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.dataset import index
from annotation.dataset.counting import CLIP, EVENT, SPAN, STEP
from annotation.dataset.question import Question, parse_question
from annotation.dataset.scope import Scope
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.results.timeline import Steps
from annotation.domain.runs import in_any, in_both
from annotation.media.crops import WHOLE_FRAME
from annotation.media.stored import has_face
from annotation.models import Clip, Coding, Study
from annotation.results.combinations import spelled_out
from annotation.results.factors import clips_where
from annotation.results.labels import times_of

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
        lane = f"&au={quote(self.question.aus[0])}" if self.question.aus else ""
        return Hit(
            *(clip.pk, clip.subject.code, clip.name, onset, offset, frame),
            picture=f"{picture}?view={self._view_of(clip)}&width={PICTURE_WIDTH}",
            editor=f"{clip.get_absolute_url()}?coding={coding.pk}#frame={frame}{lane}",
        )

    def _view_of(self, clip: Clip) -> str:
        return self.view if has_face(clip.folder) else WHOLE_FRAME


def question_in(study: Study, text: str) -> Question:
    return parse_question(spelled_out(study, [text])[0], study.aus)


def search(
    user: Actor,
    scope: Scope,
    question: Question,
    view: str = "",
    shortest: float | None = None,
    longest: float | None = None,
    where: Sequence[str] = (),
    from_s: float | None = None,
    to_s: float | None = None,
) -> Found:
    """Call `index.catch_up` first. The first AU's events last from `shortest` to under `longest` seconds.

    The clips meet each `name=value` of `where`. `from_s` and `to_s` count from each clip's first frame.
    """
    study, subject, tag = scope
    if not question.aus and (shortest or longest):
        raise UserError("A duration is that of an AU's events, so name an AU.")
    steps = {au: f"steps {study.aus.index(au)}" for au in question.aus}
    lasting = [f"events {study.aus.index(question.aus[0])}"] if shortest or longest else []
    phones, tags = [f"phone {phone}" for phone in question.phones], [f"tag {tag.pk}"] if tag else []
    stored = index.read(study, ["clips", *steps.values(), *lasting, *phones, *tags], subject)
    entries = [stored[pk] for pk in study.subjects.values_list("pk", flat=True) if pk in stored]
    clips, records = _lane(entries, "clips", CLIP)
    sets = [_lane(entries, name, SPAN)[0] for name in tags]
    if phones:
        sets.append(in_any([_lane(entries, name, SPAN)[0] for name in phones]))
    if question.combination:
        sets.append(question.combination.steps(lambda au: _steps(entries, steps[au])).present())
    for runs, events in (_lane(entries, name, EVENT) for name in lasting):
        sets.append(
            runs[(events["seconds"] >= (shortest or 0)) & (events["seconds"] < (longest or math.inf))]
        )
    if where or from_s or to_s is not None:
        sets.append(
            _parts_of_clips(study, dict(zip(records["id"].tolist(), clips, strict=True)), where, from_s, to_s)
        )
    runs = reduce(in_both, sorted(sets, key=len))
    return Found(user, scope, question, view or _usual_view(study, question), runs, clips, records["id"])


def _parts_of_clips(
    study: Study,
    places: Mapping[int, np.ndarray],
    where: Sequence[str],
    from_s: float | None,
    to_s: float | None,
) -> np.ndarray:
    chosen = sorted(
        (clip for clip in clips_where(study, where) if clip.pk in places), key=lambda c: places[c.pk][0]
    )
    runs = np.array([places[clip.pk] for clip in chosen], np.int64).reshape(-1, 2)
    if from_s or to_s is not None:
        times, numbers = times_of(chosen), np.arange(len(chosen))
        within = [times.frames_from(numbers, s) for s in (from_s or 0, math.inf if to_s is None else to_s)]
        runs = runs[:, :1] + np.column_stack(within) - times.firsts[:, None]
    return runs[runs[:, 0] < runs[:, 1]]


def _steps(entries: Sequence[Mapping[str, bytes]], name: str) -> Steps:
    starts, records = _lane(entries, name, STEP)
    return Steps(starts, records["level"].astype(float))


def _lane(entries: Sequence[Mapping[str, bytes]], name: str, kind: np.dtype) -> tuple[np.ndarray, Any]:
    """One entry of every subject: its runs in the study's frames, and its records."""
    parts = [own.get(name, b"") for own in entries]
    records = np.frombuffer(b"".join(parts), kind)
    sizes = np.array([len(data) // kind.itemsize for data in parts], np.int64)
    return (records["edges"].T + np.repeat(np.arange(len(parts)) * _APART, sizes)).T, records


def _usual_view(study: Study, question: Question) -> str:
    views = {facs.view_of(au) for au in study.aus if au in question.aus} or {"mouth"}
    return views.pop() if len(views) == 1 else "face"
