"""Which coding someone gets when they open a clip."""

from django.contrib.auth.models import User
from django.db import transaction

from annotation.coding import editing
from annotation.core import hooks, permissions
from annotation.domain.errors import Conflict, NotAllowed
from annotation.domain.labels import SUGGESTED, Labels
from annotation.models import Clip, Coding
from annotation.models.codings import OWN_KINDS


def own_coding(user: User, clip: Clip) -> Coding | None:
    return clip.codings.filter(kind__in=OWN_KINDS, user=user).first()


def may_code(user: User, clip: Clip) -> bool:
    return clip.subject.allows_coding and permissions.role_of(user, clip.study) in permissions.CODERS


def may_code_blind(user: User, clip: Clip) -> bool:
    has_one = clip.codings.filter(kind__in=OWN_KINDS, coder=user.username).exists()
    return may_code(user, clip) and not has_one and not permissions.has_been_shown(user, clip)


@transaction.atomic
def open_clip(user: User, clip: Clip) -> Coding | None:
    """The user's coding, made if nobody else is coding the clip, and filled with the newest suggestions."""
    if not may_code(user, clip):
        return own_coding(user, clip)
    hooks.run("before_checkout", clip)
    _lock(clip)
    # Labels imported under the user's name are theirs.
    clip.codings.filter(kind__in=OWN_KINDS, coder=user.username, user=None).update(user=user)
    coding = _take_primary(user, clip, own_coding(user, clip))
    if coding and coding.status == Coding.Status.NOT_STARTED:
        _fill_with_suggestions(user, coding)
    return coding


@transaction.atomic
def start_blind(user: User, clip: Clip) -> Coding:
    """A second coding, by someone who has seen neither labels nor suggestions for the clip."""
    permissions.require(user, clip.study, permissions.CODERS)
    _lock(clip)
    if own_coding(user, clip):
        raise Conflict("You already have a coding of this clip.")
    if not may_code_blind(user, clip):
        raise NotAllowed(
            "You have been shown this clip's labels or suggestions, or it is not open for coding."
        )
    has_primary = clip.codings.filter(kind=Coding.Kind.PRIMARY).exists()
    kind = Coding.Kind.SECOND if has_primary else Coding.Kind.PRIMARY
    return clip.codings.create(user=user, coder=user.username, kind=kind, blind=True)


def _lock(clip: Clip) -> None:
    """Also reads the draw again, which may have happened since the clip was loaded."""
    clip.refresh_from_db(fields=["is_check", "unassisted"], from_queryset=Clip.everything.select_for_update())


def _take_primary(user: User, clip: Clip, own: Coding | None) -> Coding | None:
    """Looking at a clip does not reserve it: an untouched coding gives way to the next person."""
    if own and (own.kind != Coding.Kind.SECOND or own.blind or own.assigned):
        return own
    if primary := clip.codings.filter(kind=Coding.Kind.PRIMARY).first():
        if primary.assigned or primary.status != Coding.Status.NOT_STARTED:
            return own
        # It is kept, because its coder may still have the editor open.
        clip.codings.filter(pk=primary.pk).update(kind=Coding.Kind.SECOND)
    blind = (clip.is_check or clip.unassisted) and not permissions.has_been_shown(user, clip)
    coding = own or Coding(clip=clip, user=user, coder=user.username, blind=blind)
    coding.kind = Coding.Kind.PRIMARY
    coding.save(update_fields=["kind"] if own else None)
    return coding


def _fill_with_suggestions(user: User, coding: Coding) -> None:
    clip = coding.clip
    if coding.blind or coding.kind != Coding.Kind.PRIMARY or clip.is_check or clip.unassisted:
        return
    if suggestions := clip.codings.filter(kind=Coding.Kind.SUGGESTION).first():
        events = tuple(
            interval._replace(provenance=SUGGESTED)
            for interval in suggestions.labels().intervals
            if interval.state == "present" and interval.au in clip.study.aus
        )
        editing.prefill(coding, Labels(clip.frame_count, events), assisted_by=suggestions.coder)
        if events:
            permissions.record_shown(user, [clip.pk])
