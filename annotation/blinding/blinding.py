"""What a study's switches keep from its coders. Leads and viewers, who read the results, are told all."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import NotAllowed
from annotation.models import Clip, Study, Subject, aliases

CONDITION_SWITCHES = ("hides_names", "shuffles_clips", "hides_tags", "hides_speech")
SWITCHES = (*CONDITION_SWITCHES, "hides_suggestions")
# Keys are random, so their order is a shuffle that more clips do not disturb.
SHUFFLED_BY = "key"


class Hidden(NamedTuple):
    names: bool = False
    order: bool = False
    tags: bool = False
    speech: bool = False


class ListedClip(NamedTuple):
    """All that a list or the API says of a clip. What is not here cannot be shown by mistake."""

    id: int
    subject: str
    name: str
    transcript: str
    tags: list[str]
    stage: str
    frame_count: int
    duration: float
    width: int
    height: int
    has_sound: bool
    problem: str
    recording: str
    first_frame: int | None

    def __str__(self) -> str:
        return f"{self.subject}/{self.name}"


def hidden_from(user: Actor, study: Study) -> Hidden:
    switched = Hidden(*(getattr(study, name) for name in CONDITION_SWITCHES))
    return switched if any(switched) and permissions.is_blinded(user, study) else Hidden()


def studies_with_aliases(user_id: int | None) -> set[int]:
    found = permissions.blinded_study_ids(user_id).filter(study__hides_names=True)
    return set(found.values_list("study", flat=True))


def require_sound(user: Actor, study: Study) -> None:
    if hidden_from(user, study).speech:
        raise NotAllowed("This study is coded without sound, words or transcripts.")


def may_work_on_speech(user: Actor, study: Study) -> bool:
    """The history and the notes of words and phones name clips and files, so hidden names close them too."""
    hidden = hidden_from(user, study)
    return not (hidden.speech or hidden.names)


def require_speech_work(user: Actor, study: Study) -> None:
    if not may_work_on_speech(user, study):
        raise NotAllowed(
            "This study is coded blind to condition, so its leads look after words and phonemes."
        )


def clip_order(shuffled: bool, path: str = "") -> tuple[str, ...]:
    """For `order_by`, where `path` leads to the clip."""
    return tuple(path + field for field in ((SHUFFLED_BY,) if shuffled else ("subject__code", "name")))


def matching(hidden: Hidden, word: str) -> Q:
    """The clips in which a search finds this word. It looks only at what the searcher may read."""
    found = Q(subject=aliases.subject_id(word) or 0)
    if keys := aliases.clip_keys(word):
        found |= Q(key__range=keys)
    if not hidden.names:
        found |= Q(name__icontains=word) | Q(subject__code__icontains=word)
    return found if hidden.speech else found | Q(transcript__icontains=word)


def of_subject(hidden: Hidden, code: str) -> Q:
    return Q(subject=aliases.subject_id(code) or 0) if hidden.names else Q(subject__code=code)


def subjects_by_alias(subjects: QuerySet[Subject], words: Iterable[str]) -> list[Subject]:
    """In the order of their aliases, since that of their codes would sort them into their groups."""
    found = (subject for subject in subjects if all(word.upper() in subject.alias for word in words))
    return sorted(found, key=lambda subject: subject.alias)


def listed(hidden: Hidden, clip: Clip, stage: str) -> ListedClip:
    return ListedClip(
        id=clip.pk,
        subject=clip.subject.alias if hidden.names else clip.subject.code,
        name=clip.alias if hidden.names else clip.name,
        transcript="" if hidden.speech else clip.transcript,
        tags=[] if hidden.tags else [tag.name for tag in clip.tags.all()],
        stage=stage,
        frame_count=clip.frame_count,
        duration=clip.duration,
        width=clip.recording.width,
        height=clip.recording.height,
        has_sound=clip.recording.has_sound and not hidden.speech,
        problem=problem_of(hidden, clip),
        recording="" if hidden.names else clip.appearance.name,
        first_frame=None if hidden.order else clip.first_frame,
    )


def problem_of(hidden: Hidden, clip: Clip) -> str:
    """The stored reason can name the file, or say what was heard."""
    if clip.appearance.problem and (hidden.names or hidden.speech):
        return "Face tracking is not available for this clip. A lead can see why."
    return clip.appearance.problem


def described(user: Actor, clip: Clip, media: dict[str, Any]) -> dict[str, Any]:
    """What `recordings.api.media.describe` says, less what is hidden from the user."""
    hidden = hidden_from(user, clip.study)
    told = media | {"problem": problem_of(hidden, clip)}
    if hidden.speech:
        told["has_sound"] = False
    if clip.is_excerpt and any(hidden) and (box := media["face_box"]):
        # A frame outside the trial would tell where in its recording it lies.
        told["face_box"] = box | {"frame": box["frame"] * (0 <= box["frame"] < clip.frame_count)}
    return told
