"""Making and changing studies, subjects and the descriptions of clips."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet, Value
from django.utils import timezone

from annotation.accounts import accounts
from annotation.blinding import blinding
from annotation.codebook import codebook, table
from annotation.codebook.codebook import Entry
from annotation.core import bulk, hooks, permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.models import (
    Appearance,
    Clip,
    Coding,
    Membership,
    Role,
    Study,
    Subject,
    Tag,
    Withdrawal,
)
from annotation.models.studies import StudyKind
from annotation.studies.kinds import TEMPLATES

MAX_ATTRIBUTES = 100
MAX_ATTRIBUTE_LENGTH = 1000
MAX_TAGS = 50
CONSENTS = ("allows_coding", "allows_training", "allows_sharing")


@transaction.atomic
def create_study(
    user: Actor, name: str, aus: Iterable[str] | None = None, entries: Sequence[Entry] = (), **fields: Any
) -> Study:
    """Its maker leads it. The first account leads a study that a command makes.

    Its codes are the FACS codes `aus` and the codebook's `entries`. What is not given follows its `kind`.
    """
    study, template = Study(), TEMPLATES[fields.get("kind") or StudyKind.SPEECH]
    _save_study(study, {"name": name, **template.fields, **fields})
    if aus is None:
        aus = () if entries else template.aus
    with codebook.changing(None, study) as draft:
        draft.set_facs_codes(aus)
        table.fill(draft, entries)
    if lead := user or accounts.first_account():
        Membership.objects.create(study=study, user=lead, role=Role.LEAD)
    return study


@transaction.atomic
def change_study(user: Actor, study: Study, **fields: Any) -> Study:
    permissions.require(user, study, permissions.LEADS)
    aus, protocol, tracked = fields.pop("aus", None), study.protocol, study.tracks_faces
    language = study.language
    if any(fields.get(switch) and not getattr(study, switch) for switch in blinding.SWITCHES):
        fields["blinded_at"] = timezone.now()
    _save_study(study, fields)
    codebook.set_codes(study, study.codes.aus() if aus is None else aus)
    codings = Coding.objects.filter(clip__study=study)
    if study.protocol != protocol and codings.filter(imported=False, submitted_at__isnull=False).exists():
        raise UserError("Codings have been submitted under this study's protocol, so it cannot be changed.")
    if study.tracks_faces != tracked:
        hooks.run("tracking_switched", study)
    if study.language != language:
        hooks.run("language_changed", study)
    return study


def _save_study(study: Study, fields: Mapping[str, Any]) -> None:
    vars(study).update(fields)
    study.name = clean_name(study.name, "study")
    if Study.objects.filter(name__iexact=study.name).exclude(pk=study.pk).exists():
        raise UserError(f"There is already a study called “{study.name}”.")
    study.save()


def subject_called(study: Study, code: str) -> Subject:
    """The subject with this code, made if it is new."""
    refuse_withdrawn(study, code := clean_name(code, "subject"))
    return study.subjects.get_or_create(code=code)[0]


def refuse_withdrawn(study: Study, code: str) -> None:
    if withdrawal := study.withdrawals.filter(digest=Withdrawal.digest_of(study, code)).first():
        raise UserError(
            f"Subject {code} withdrew from this study on {withdrawal.at:%Y-%m-%d}, so nothing can be added "
            "under that code. If they have consented again, or this is someone else, use another code."
        )


@transaction.atomic
def save_subject(user: Actor, subject: Subject, **fields: Any) -> Subject:
    """Only these fields are changed, so that a consent which was taken back meanwhile stays so."""
    permissions.require(user, subject.study, permissions.LEADS)
    stored = Subject.everything.select_for_update().filter(pk=subject.pk).first()
    if stored and fields:
        subject.refresh_from_db()
    vars(subject).update(fields)
    subject.code = clean_name(subject.code, "subject")
    if not stored or stored.code != subject.code:
        refuse_withdrawn(subject.study, subject.code)
    if subject.study.subjects.filter(code=subject.code).exclude(pk=subject.pk).exists():
        raise UserError(f"There is already a subject “{subject.code}”.")
    if len(subject.attributes) > MAX_ATTRIBUTES:
        raise UserError(f"A subject can have at most {MAX_ATTRIBUTES} attributes.")
    if any(len(f"{name}{value}") > MAX_ATTRIBUTE_LENGTH for name, value in subject.attributes.items()):
        raise UserError(f"An attribute can have at most {MAX_ATTRIBUTE_LENGTH} characters.")
    if subject.withdrawn_at and any(getattr(subject, name) for name in CONSENTS):
        raise UserError(f"Subject {subject} has withdrawn, and so consents to nothing.")
    subject.save()
    if stored and (
        revoked := {name: False for name in CONSENTS if getattr(stored, name) > getattr(subject, name)}
    ):
        # A namesake in the bin is the same person, and a release may hold them.
        Subject.everything.filter(study=subject.study, code=stored.code).update(**revoked)
    return subject


@transaction.atomic
def change_clip(user: Actor, clip: Clip, name: str | None = None, tags: Iterable[str] | None = None) -> Clip:
    permissions.require(user, clip.study, permissions.LEADS)
    if name is not None:
        clip.name = clean_name(name, "clip")
        if clip.subject.clips.filter(name=clip.name).exclude(pk=clip.pk).exists():
            raise UserError(f"There is already a clip {clip}.")
        clip.save(update_fields=["name"])
        if not clip.is_excerpt:
            Appearance.objects.filter(pk=clip.appearance_id).update(name=clip.name)
    if tags is not None:
        clip.tags.set(tags_called(clip.study, tags))
    return clip


@transaction.atomic
def tag_clips(user: Actor, study: Study, clips: QuerySet[Clip], tag: str, remove: bool = False) -> None:
    permissions.require(user, study, permissions.LEADS)
    (found,) = tags_called(study, [tag])
    chosen, links = clips.filter(study=study).order_by(), Clip.tags.through
    if remove:
        links.objects.filter(tag=found, clip__in=chosen).delete()
    else:
        bulk.insert_missing(links, chosen, clip_id=F("pk"), tag_id=Value(found.pk))


def tags_called(study: Study, names: Iterable[str]) -> list[Tag]:
    cleaned = {clean_name(name, "tag").lower() for name in names}
    if len(cleaned) > MAX_TAGS:
        raise UserError(f"A clip can have at most {MAX_TAGS} tags.")
    return [study.tags.get_or_create(name=name)[0] for name in sorted(cleaned)]


def tags_in_use(study: Study) -> QuerySet[Tag]:
    return study.tags.filter(Exists(Clip.objects.filter(tags=OuterRef("pk"))))


def sees_attributes(user: Actor, study: Study) -> bool:
    """An attribute can be a diagnosis or a condition, which coders must not know."""
    return permissions.role_of(user, study) in permissions.READERS


def find_subjects(user: Actor, study: Study, text: str = "") -> QuerySet[Subject] | list[Subject]:
    subjects, words = study.subjects.all(), text.split()[:10]
    if blinding.hidden_from(user, study).names:
        return blinding.subjects_by_alias(subjects, words)
    in_attributes = sees_attributes(user, study)
    for word in words:
        subjects = subjects.filter(
            Q(code__icontains=word) | (Q(attributes__icontains=word) if in_attributes else Q())
        )
    return subjects
