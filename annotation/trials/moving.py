"""Moving a recording that was filed under the wrong subject."""

from django.db import transaction

from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict
from annotation.models import Appearance, Clip, IndexEntry, Release, Subject
from annotation.studies import studies
from annotation.trials.storing import suggest_for


@transaction.atomic
def move_to_subject(user: Actor, clip: Clip, code: str) -> Subject:
    """A recording shows one person throughout, so all its trials go with it, and their labels and words."""
    permissions.require(user, clip.study, permissions.LEADS)
    before, subject = clip.subject, studies.subject_called(clip.study, code)
    if subject == before:
        return subject
    if before.withdrawn_at:
        raise Conflict(f"Subject {before} has withdrawn, so their clips stay where they are.")
    clips = Clip.everything.filter(appearance=clip.appearance_id)
    names = Clip.with_divided().filter(appearance=clip.appearance_id).values("name")
    if taken := Clip.with_divided().filter(subject=subject, name__in=names).first():
        raise Conflict(f"There is already a clip {taken}. Rename one of the two first.")
    if not Clip.everything.filter(subject=subject).exists():
        # Correcting a code must not grant what the person has refused.
        refused = {name: False for name in studies.CONSENTS if not getattr(before, name)}
        Subject.objects.filter(pk=subject.pk).update(**refused)
    Subject.everything.filter(neutral_clip__in=clips).update(neutral_clip=None, neutral_frame=None)
    Appearance.objects.filter(pk=clip.appearance_id).update(subject=subject)
    clips.update(subject=subject)
    # What was made from the clips now holds this person, and must answer to their consent.
    subject.releases.add(*Release.objects.filter(clips__clip__in=clips))
    hooks.run("clips_moved", before, subject)
    IndexEntry.objects.filter(subject=before).delete()
    measured_anew = Clip.objects.filter(subject__in=[before, subject])
    suggest_for(clip.study, list(measured_anew.values_list("pk", flat=True)))
    clip.subject = subject
    return subject
