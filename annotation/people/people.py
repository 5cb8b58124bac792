"""A study's members, and the one-time links that stand in for a mail server."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.accounts import accounts
from annotation.coding import managing
from annotation.core import permissions
from annotation.domain.errors import Conflict, NotAllowed, NotFound
from annotation.models import Coding, Link, Membership, Role, Study
from annotation.models.codings import QUEUED_KINDS

INVITATION_DAYS = 7
RESET_HOURS = 24
_RANKS: tuple[str, ...] = (Role.VIEWER, Role.CODER, Role.LEAD)


def members(user: User, study: Study) -> QuerySet[Membership]:
    permissions.require(user, study, permissions.LEADS)
    return study.memberships.select_related("user").order_by("user__username")


def member_called(user: User, study: Study, name: str) -> Membership:
    return permissions.get_or_404(members(user, study), f"member “{name}” in {study}", user__username=name)


@transaction.atomic
def set_role(user: User, study: Study, name: str, role: str | None) -> Membership:
    """None removes the member. What they coded stays; clips that they have not started are freed."""
    leads = list(study.memberships.select_for_update().filter(role=Role.LEAD))
    member = member_called(user, study, name)
    if role != Role.LEAD and leads == [member]:
        raise Conflict("A study needs a lead. Make someone else a lead first.")
    if role not in permissions.CODERS:
        managing.drop_unstarted(
            Coding.objects.filter(clip__study=study, user=member.user, kind__in=QUEUED_KINDS)
        )
    if role is None:
        member.delete()
    else:
        member.role = role
        member.save()
    return member


def invite(user: User, study: Study, role: str) -> str:
    permissions.require(user, study, permissions.LEADS)
    return _new_link(user, study, timedelta(INVITATION_DAYS), role=role)


def invitations(user: User, study: Study) -> QuerySet[Link]:
    permissions.require(user, study, permissions.LEADS)
    return (
        study.links.filter(user=None, expires_at__gt=timezone.now()).select_related("made_by").order_by("pk")
    )


def withdraw_invitation(user: User, study: Study, link_id: int) -> None:
    permissions.get_or_404(invitations(user, study), "such invitation", pk=link_id).delete()


def invitation_for(token: str) -> Link:
    return _live_link(token, reset=False)


def would_change(invitation: Link, user: User) -> bool:
    role = permissions.role_of(user, invitation.study)
    return role is None or _RANKS.index(invitation.role) > _RANKS.index(role)


@transaction.atomic
def join(token: str, user: User) -> Study:
    """A member gains the invitation's role if that lets them do more, and never loses one by it.

    Otherwise the link stays good for whom it was meant.
    """
    link = invitation_for(token)
    if would_change(link, user):
        _use_up(link)
        Membership.objects.update_or_create(study=link.study, user=user, defaults={"role": link.role})
    return link.study


@transaction.atomic
def join_as_new(token: str, username: str, password: str) -> User:
    invitation_for(token)
    user = accounts.create(username, password)
    join(token, user)
    return user


def may_reset(lead: User, member: User) -> bool:
    """A reset hands over the account, so it must open nothing that the lead cannot already reach."""
    led = Membership.objects.filter(user=lead, role=Role.LEAD).values("study")
    return not member.is_staff and not member.memberships.exclude(study__in=led).exists()


@transaction.atomic
def offer_reset(user: User, study: Study, name: str) -> str:
    member = member_called(user, study, name).user
    if not may_reset(user, member):
        raise NotAllowed(
            f"{member} has access beyond the studies that you lead, so you cannot reset their password. "
            "Whoever runs this installation can, with “facslab adduser”."
        )
    Link.objects.filter(user=member).delete()
    return _new_link(user, study, timedelta(hours=RESET_HOURS), user=member)


def account_to_reset(token: str) -> User:
    """The rule is applied again, since the member may have joined another study since the link was made."""
    link = _live_link(token, reset=True)
    if (
        link.user is None
        or permissions.role_of(link.user, link.study) is None
        or not may_reset(link.made_by, link.user)
    ):
        raise _gone()
    return link.user


@transaction.atomic
def reset_password(token: str, password: str) -> User:
    user = account_to_reset(token)
    _use_up(_live_link(token, reset=True))
    accounts.set_password(user, password)
    return user


def _new_link(maker: User, study: Study, life: timedelta, **fields: object) -> str:
    token = secrets.token_urlsafe(24)
    study.links.create(digest=_digest(token), made_by=maker, expires_at=timezone.now() + life, **fields)
    return token


def _digest(token: str) -> str:
    # Only this is stored, so a copy of the database holds no working link.
    return hashlib.sha256(token.encode()).hexdigest()


def _live_link(token: str, reset: bool) -> Link:
    links = Link.objects.filter(user__isnull=not reset, expires_at__gt=timezone.now(), study__binned_at=None)
    link = links.filter(digest=_digest(token)).first()
    if link is None or permissions.role_of(link.made_by, link.study) != Role.LEAD:
        raise _gone()
    return link


def _use_up(link: Link) -> None:
    if not link.delete()[0]:
        raise _gone()


def _gone() -> NotFound:
    return NotFound("This link has been used or has run out. Ask the study's lead for a new one.")
