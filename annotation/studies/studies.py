"""Making and changing studies, subjects and the descriptions of clips."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.accounts import accounts
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.models import Clip, Coding, Membership, Protocol, Role, StoredInterval, Study, Subject, Tag

MAX_ATTRIBUTES = 100
MAX_ATTRIBUTE_LENGTH = 1000
MAX_TAGS = 50


@transaction.atomic
def create_study(user: Actor, name: str, aus: Iterable[str] = facs.SPEECH_AUS, **fields: Any) -> Study:
    """Its maker leads it. The first account leads a study that a command makes."""
    study = Study()
    _save_study(study, {"name": name, "aus": aus, **fields})
    if lead := user or accounts.first_account():
        Membership.objects.create(study=study, user=lead, role=Role.LEAD)
    return study


@transaction.atomic
def change_study(user: Actor, study: Study, **fields: Any) -> Study:
    permissions.require(user, study, permissions.LEADS)
    aus, protocol = set(study.aus), study.protocol
    _save_study(study, fields)
    codings = Coding.objects.filter(clip__study=study)
    marked = StoredInterval.objects.filter(coding__in=codings.exclude(status=Coding.Status.NOT_STARTED))
    if in_use := marked.filter(au__in=aus - set(study.aus)).values_list("au", flat=True).first():
        raise UserError(f"AU{in_use} has labels in this study, so it cannot be taken out.")
    if study.protocol != protocol and codings.filter(imported=False, submitted_at__isnull=False).exists():
        raise UserError("Codings have been submitted under this study's protocol, so it cannot be changed.")
    return study


def _save_study(study: Study, fields: Mapping[str, Any]) -> None:
    vars(study).update(fields)
    study.name = clean_name(study.name, "study")
    if Study.objects.filter(name__iexact=study.name).exclude(pk=study.pk).exists():
        raise UserError(f"There is already a study called “{study.name}”.")
    aus = [facs.parse_score(au).au for au in study.aus]
    if not aus:
        raise UserError("A study needs at least one AU.")
    study.aus = facs.in_order([*aus, facs.SPEECH] if study.protocol == Protocol.STANDARD else aus)
    study.save()


def subject_called(study: Study, code: str) -> Subject:
    """The subject with this code, made if it is new."""
    return study.subjects.get_or_create(code=clean_name(code, "subject"))[0]


def save_subject(user: Actor, subject: Subject, **fields: Any) -> Subject:
    permissions.require(user, subject.study, permissions.LEADS)
    vars(subject).update(fields)
    subject.code = clean_name(subject.code, "subject")
    if subject.study.subjects.filter(code=subject.code).exclude(pk=subject.pk).exists():
        raise UserError(f"There is already a subject “{subject.code}”.")
    if len(subject.attributes) > MAX_ATTRIBUTES:
        raise UserError(f"A subject can have at most {MAX_ATTRIBUTES} attributes.")
    if any(len(f"{name}{value}") > MAX_ATTRIBUTE_LENGTH for name, value in subject.attributes.items()):
        raise UserError(f"An attribute can have at most {MAX_ATTRIBUTE_LENGTH} characters.")
    if subject.withdrawn_at and (subject.allows_coding or subject.allows_training or subject.allows_sharing):
        raise UserError(f"Subject {subject} has withdrawn, and so consents to nothing.")
    subject.save()
    return subject


@transaction.atomic
def change_clip(user: Actor, clip: Clip, name: str | None = None, tags: Iterable[str] | None = None) -> Clip:
    permissions.require(user, clip.study, permissions.LEADS)
    if name is not None:
        clip.name = clean_name(name, "clip")
        if clip.subject.clips.filter(name=clip.name).exclude(pk=clip.pk).exists():
            raise UserError(f"There is already a clip {clip}.")
        clip.save(update_fields=["name"])
    if tags is not None:
        clip.tags.set(tags_called(clip.study, tags))
    return clip


@transaction.atomic
def tag_clips(user: Actor, study: Study, clips: QuerySet[Clip], tag: str, remove: bool = False) -> None:
    permissions.require(user, study, permissions.LEADS)
    (found,) = tags_called(study, [tag])
    ids = clips.filter(study=study).values_list("pk", flat=True)
    (found.clips.remove if remove else found.clips.add)(*ids)


def tags_called(study: Study, names: Iterable[str]) -> list[Tag]:
    cleaned = {clean_name(name, "tag").lower() for name in names}
    if len(cleaned) > MAX_TAGS:
        raise UserError(f"A clip can have at most {MAX_TAGS} tags.")
    return [study.tags.get_or_create(name=name)[0] for name in sorted(cleaned)]


def tags_in_use(study: Study) -> QuerySet[Tag]:
    return study.tags.filter(Exists(Clip.objects.filter(tags=OuterRef("pk"))))


def find_subjects(study: Study, text: str = "") -> QuerySet[Subject]:
    subjects = study.subjects.all()
    for word in text.split()[:10]:
        subjects = subjects.filter(Q(code__icontains=word) | Q(attributes__icontains=word))
    return subjects
