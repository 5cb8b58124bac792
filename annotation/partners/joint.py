"""The final labels of the people in one recording, on its one clock."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.db.models import F, QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import NotAllowed
from annotation.domain.excerpts import labels_within
from annotation.domain.labels import FRAME_ABSENT, FRAME_VALUES, PRESENT, UNSCORABLE, Labels
from annotation.domain.results.scores import DECIMALS
from annotation.media.stored import read_clock
from annotation.models import Clip, Coding, Submission
from annotation.partners.naming import people_in

_CELLS = {FRAME_VALUES[PRESENT]: 1, FRAME_ABSENT: 0, FRAME_VALUES[UNSCORABLE]: UNSCORABLE}


class PartnerLabels(NamedTuple):
    labels: Labels
    model_labelled: bool


def _by_subject(user: Actor, codings: QuerySet[Coding]) -> defaultdict[int, list[Submission]]:
    """They count as shown. Where trials overlap, the earlier speaks for the frames that they share."""
    current = Submission.objects.filter(coding__in=codings, is_current=True).select_related("coding__clip")
    found = defaultdict(list)
    for submission in current.order_by("coding__clip__first_frame", "coding__clip"):
        found[submission.coding.clip.subject_id].append(submission)
    permissions.show(user, (one.coding.clip_id for some in found.values() for one in some))
    return found


def _on_frames_of(clip: Clip, submissions: list[Submission]) -> Labels:
    shifted = [(one.labels(), one.coding.clip.first_frame - clip.first_frame) for one in submissions]
    return labels_within(clip.frame_count, shifted)


def partner_codings(user: User, clip: Clip) -> QuerySet[Coding]:
    """The others' final labels that share frames with the clip, as far as the user may see them."""
    overlapping = permissions.visible_codings(user).filter(
        clip__recording=clip.recording_id,
        clip__first_frame__lte=clip.last_frame,
        clip__first_frame__gt=clip.first_frame - F("clip__frame_count"),
    )
    return overlapping.exclude(clip__subject=clip.subject_id).curated()


def partner_labels(user: User, clip: Clip) -> list[PartnerLabels]:
    """On the clip's own frames, and without names."""
    if permissions.is_blind_on(user, clip):
        raise NotAllowed("A partner's labels are not shown while you code this clip blind.")
    return [
        PartnerLabels(_on_frames_of(clip, some), any(s.coding.origin == Coding.Origin.MODEL for s in some))
        for _, some in sorted(_by_subject(user, partner_codings(user, clip)).items())
    ]


def joint_table(user: Actor, clip: Clip) -> tuple[list[str], Iterator[tuple[Any, ...]]]:
    """A header, and a row for each frame of the recording with a group of columns for each subject."""
    clips = clip.study.clips.filter(recording=clip.recording_id)
    by_subject = _by_subject(user, permissions.whole_view(user, clip.study, clips).curated())
    coded = (au for some in by_subject.values() for one in some for au in one.coded_aus)
    aus, clock = facs.in_order({*clip.study.aus, *coded}), read_clock(clip.folder.whole)
    columns: dict[str, Any] = {
        "frame": range(clock.frame_count),
        "time": clock.starts.round(DECIMALS).tolist(),
    }
    for whole in {whole.subject_id: whole for whole in people_in(clip)}.values():
        submissions = by_subject[whole.subject_id]
        names, origins = np.full((2, clock.frame_count), None)
        for one in reversed(submissions):
            own = one.coding.clip
            names[own.folder.frames], origins[own.folder.frames] = own.name, one.coding.origin
        labels = _on_frames_of(whole, submissions)
        group = {"clip": names, "origin": origins}
        group |= {facs.label(au): map(_CELLS.get, labels.frames(au).tolist()) for au in aus}
        columns |= {f"{whole.subject.code}.{name}": cells for name, cells in group.items()}
    return list(columns), zip(*columns.values(), strict=True)
