"""What someone finds when they open a clip in the editor."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q
from django.http import QueryDict

from annotation.blinding.blinding import SHUFFLED_BY
from annotation.codebook import rules
from annotation.coding import checkout, editing, lifecycle
from annotation.core import hooks, permissions
from annotation.domain import facs
from annotation.domain.labels import NOT_CODED, UNSCORABLE
from annotation.models import Clip, Coding, Note, Protocol, Study
from annotation.models.codings import OPEN_STATUSES, QUEUED_KINDS, TAKEN_ON, CodingQuerySet


@dataclass(frozen=True)
class Visit:
    """`coding` is the one on screen, and `query` is that of the editor's address."""

    user: User
    clip: Clip
    coding: Coding | None
    editable: bool
    query: QueryDict


def visit(user: User, clip: Clip, coding_id: int | None, query: QueryDict) -> Visit:
    """Others' labels are shown when asked for, or when that costs no chance to code the clip blind."""
    visible = permissions.visible_codings(user).filter(clip=clip)
    if coding_id is not None:
        coding: Coding | None = permissions.get_or_404(visible, "such coding of this clip", pk=coding_id)
    else:
        coding = checkout.open_clip(user, clip)
    if coding is None and not checkout.may_code_blind(user, clip):
        coding = visible.curated().first() or labelled_codings(user, clip).first()
    if coding:
        coding = permissions.show_coding(user, coding.pk)
    return Visit(user, clip, coding, bool(coding and editing.may_edit(user, coding)), query)


def labelled_codings(user: User, clip: Clip) -> CodingQuerySet:
    """The codings that the user may see and that hold any work. Their preview counts on a free clip."""
    is_free = Q(clip__in=Clip.everything.filter(~lifecycle.is_taken(), pk=clip.pk))
    has_notes = Exists(Note.objects.filter(coding=OuterRef("pk")))
    worth_showing = Q(TAKEN_ON | is_free | has_notes, user=user) | ~Q(status=Coding.Status.NOT_STARTED)
    found = permissions.visible_codings(user).filter(worth_showing, clip=clip)
    return found.exclude(kind=Coding.Kind.DISCARDED).order_by("kind", "pk")


def extensions(visit: Visit) -> dict[str, Any]:
    """The editor loads static/editor/extensions/NAME.js for each hook that has data for this visit."""
    offered = {name: offer(visit) for name, offer in hooks.get("editor_extension").items()}
    return {name: data for name, data in offered.items() if data is not None}


def rules_of(study: Study) -> dict[str, Any]:
    """Shown live: the masks that submitting applies, and the codes that exclude each other."""
    masks = [{"by": code, "aus": aus, "state": UNSCORABLE} for code, aus in facs.hidden_by(study.aus).items()]
    if study.protocol == Protocol.STANDARD:
        masks.insert(0, {"by": facs.SPEECH, "aus": facs.MASKED_BY_SPEECH, "state": NOT_CODED})
    return {"masks": masks, "exclusions": rules.exclusions(study)}


def neighbours(clip: Clip, shuffled: bool = False) -> tuple[Clip | None, Clip | None]:
    """The clips before and after this one in the study's list."""
    own = clip.subject.clips.select_related("study", "subject")
    others = clip.study.clips.select_related("subject")

    def nearest(beyond: str, sign: str) -> Clip | None:
        if shuffled:
            further = others.filter(**{f"{SHUFFLED_BY}__{beyond}": getattr(clip, SHUFFLED_BY)})
            return further.order_by(sign + SHUFFLED_BY).first()
        in_subject = own.filter(**{f"name__{beyond}": clip.name}).order_by(f"{sign}name")
        further = others.filter(**{f"subject__code__{beyond}": clip.subject.code})
        return in_subject.first() or further.order_by(f"{sign}subject__code", f"{sign}name").first()

    return nearest("lt", "-"), nearest("gt", "")


def next_clip(user: User, clip: Clip) -> Clip | None:
    """The next clip assigned to the user, or else one that nobody has taken."""
    others = clip.study.clips.filter(subject__allows_coding=True).exclude(pk=clip.pk)
    codings = Coding.objects.filter(clip=OuterRef("pk"), kind__in=QUEUED_KINDS)
    mine = codings.filter(user=user, status__in=OPEN_STATUSES)
    started = mine.filter(status=Coding.Status.IN_PROGRESS)
    order = SHUFFLED_BY if clip.study.shuffles_clips else "pk"
    for wanted in (Exists(mine.filter(assigned=True)), Exists(started) | ~lifecycle.is_taken()):
        waiting = others.filter(wanted).select_related("study", "subject").order_by(order)
        if found := waiting.filter(**{f"{order}__gt": getattr(clip, order)}).first() or waiting.first():
            return found
    return None
