"""Which coding someone gets when they open a clip."""

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from annotation.coding import editing, lifecycle
from annotation.core import hooks, permissions
from annotation.domain.errors import Conflict, NotAllowed
from annotation.domain.labels import SUGGESTED, Labels
from annotation.models import Clip, Coding
from annotation.models.codings import OPEN_STATUSES, OWN_KINDS, TAKEN_ON


def own_coding(user: User, clip: Clip) -> Coding | None:
    """The coding that the user has taken on. A preview is not one, and a repeat only while it is open."""
    own = Q(TAKEN_ON, kind__in=OWN_KINDS) | Q(kind=Coding.Kind.REPEAT, status__in=OPEN_STATUSES)
    repeat_last = clip.codings.alias(is_repeat=Q(kind=Coding.Kind.REPEAT)).order_by("is_repeat")
    return repeat_last.filter(own, user=user).last()


def may_code(user: User, clip: Clip) -> bool:
    return clip.subject.allows_coding and permissions.role_of(user, clip.study) in permissions.CODERS


def may_code_blind(user: User, clip: Clip) -> bool:
    has_one = clip.codings.filter(TAKEN_ON, kind__in=OWN_KINDS, coder=user.username).exists()
    return may_code(user, clip) and not has_one and not permissions.has_been_shown(user, clip)


@transaction.atomic
def open_clip(user: User, clip: Clip) -> Coding | None:
    """The user's coding, or a preview if nobody has the clip. Until it is begun it gets new suggestions."""
    if not may_code(user, clip):
        return own_coding(user, clip)
    hooks.run("before_checkout", clip)
    _lock(clip)
    # Labels imported under the user's name are theirs.
    clip.codings.filter(kind__in=OWN_KINDS, coder=user.username, user=None).update(user=user)
    coding = own_coding(user, clip)
    if coding is None and not Clip.everything.filter(lifecycle.is_taken(), pk=clip.pk).exists():
        coding = _preview(user, clip)
    if coding and coding.status == Coding.Status.NOT_STARTED:
        _fill_with_suggestions(user, coding)
    return coding


@transaction.atomic
def start_blind(user: User, clip: Clip) -> Coding:
    """A coding of their own, for someone who has seen neither labels nor suggestions for the clip."""
    permissions.require(user, clip.study, permissions.CODERS)
    _lock(clip)
    if own_coding(user, clip):
        raise Conflict("You already have a coding of this clip.")
    if not may_code_blind(user, clip):
        raise NotAllowed(
            "You have been shown this clip's labels or suggestions, or it is not open for coding."
        )
    coding = _preview(user, clip)
    clip.codings.filter(pk=coding.pk).update(blind=True)
    lifecycle.fill_primaries([clip.pk])
    coding.refresh_from_db(fields=["kind", "blind"])
    return coding


def _lock(clip: Clip) -> None:
    """Also reads again whether it is in a random sample, which may be newer than the loaded clip."""
    clip.refresh_from_db(fields=["is_check", "unassisted"], from_queryset=Clip.everything.select_for_update())


def _preview(user: User, clip: Clip) -> Coding:
    """It reserves nothing. Its kind is settled when it is taken on."""
    if preview := clip.codings.filter(kind__in=OWN_KINDS, coder=user.username).first():
        return preview
    has_primary = clip.codings.filter(kind=Coding.Kind.PRIMARY).exists()
    kind = Coding.Kind.SECOND if has_primary else Coding.Kind.PRIMARY
    return clip.codings.create(user=user, coder=user.username, kind=kind)


def _fill_with_suggestions(user: User, coding: Coding) -> None:
    clip = coding.clip
    if (
        clip.is_check
        or clip.unassisted
        or clip.study.hides_suggestions
        or permissions.is_blind_on(user, clip)
    ):
        # It may have been filled before that was so.
        editing.prefill(coding, Labels(clip.frame_count))
    elif suggestions := clip.codings.filter(kind=Coding.Kind.SUGGESTION).first():
        events = tuple(
            interval._replace(provenance=SUGGESTED)
            for interval in suggestions.labels().intervals
            if interval.state == "present" and interval.au in clip.study.aus
        )
        editing.prefill(coding, Labels(clip.frame_count, events), suggestions.coder if events else "")
        if events:
            permissions.show(user, [clip.pk])
