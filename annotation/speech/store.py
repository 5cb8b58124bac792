"""The one writer of words and phones. Every change goes into the clip's history."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.phones import mapping_problem
from annotation.domain.speech import Speech
from annotation.domain.tiers import SpeechChange
from annotation.jobs import jobs
from annotation.models import Clip
from annotation.models.speech import ClipSpeech, Source, SpeechEdit


def speech_of(clip: Clip) -> Speech | None:
    return speeches_of([clip]).get(clip.pk)


def speeches_of(clips: Iterable[Clip]) -> dict[int, Speech]:
    """By clip id, for those of the clips that have any."""
    rows = ClipSpeech.objects.exclude(source=Source.NONE).only("words", "phones")
    found = rows.in_bulk([clip.pk for clip in clips])
    return {pk: row.speech for pk, row in found.items()}


def state_of(clip: Clip) -> ClipSpeech:
    """For reading: a clip that has no row yet gets an unsaved one."""
    state = ClipSpeech.objects.filter(clip=clip).first() or ClipSpeech()
    state.clip = clip
    return state


@contextmanager
def changing(clip: Clip) -> Iterator[ClipSpeech]:
    """The clip's row, locked, and saved afterwards."""
    with transaction.atomic():
        state, _ = ClipSpeech.objects.select_for_update().get_or_create(clip=clip)
        state.clip = clip
        yield state
        state.save()


def store_speech(clip: Clip, speech: Speech, source: Source) -> None:
    with changing(clip) as state:
        replace(state, speech, source, None, "Came with the clip")


def replace(state: ClipSpeech, speech: Speech, source: str, user: Actor, summary: str) -> None:
    """Put other speech in place of what is there, with its edits and flags."""
    state.source, state.edited = source, False
    state.misfit, state.aligned_text, state.unknown_words = "", "", {}
    _record(state, speech, user, summary)
    jobs.after("clip_analysed", clip=state.clip)


def _record(state: ClipSpeech, speech: Speech, user: Actor, summary: str) -> None:
    change = SpeechChange.between(state.speech, speech)
    state.words, state.phones = list(speech.words), list(speech.phones)
    state.mapping_problem = mapping_problem(speech)
    state.revision += 1
    state.wanted_at = None
    SpeechEdit.objects.create(
        clip=state.clip,
        revision=state.revision,
        user=user,
        summary=summary[:200],
        change=change.to_json(),
        source=state.source,
    )


def edit(user: Actor, clip: Clip, revision: int, change: SpeechChange) -> ClipSpeech:
    """Apply someone's correction to the speech as it stood at `revision`."""
    permissions.require(user, clip.study, permissions.CODERS)
    with changing(clip) as state:
        if revision != state.revision:
            if history(clip).filter(revision=revision + 1, user=user, change=change.to_json()).exists():
                return state  # The same request again, after its answer was lost.
            raise Conflict("Someone has changed these words or phones meanwhile.")
        speech = change.applied_to(state.speech)
        _check_within(clip, change)
        if speech != state.speech:
            state.edited = True
            state.source = Source.HAND if state.source == Source.NONE else state.source
            _record(state, speech, user, change.summary())
    return state


def _check_within(clip: Clip, change: SpeechChange) -> None:
    """Sound and picture need not start or end together, hence the margin."""
    old = [time for segment in (*change.remove.words, *change.remove.phones) for time in segment[1:]]
    first, last = min([-60, *old]), max([clip.duration + 60, *old])
    for label, start, end in (*change.add.words, *change.add.phones):
        if start < first or end > last:
            raise UserError(f"“{label[:40]}” lies outside the clip, which lasts {clip.duration:.2f} s.")


def history(clip: Clip) -> QuerySet[SpeechEdit]:
    """Newest first."""
    return SpeechEdit.objects.filter(clip=clip).select_related("user").order_by("-revision")


def restore(user: Actor, clip: Clip, revision: int) -> ClipSpeech:
    """Go back to an earlier revision, as a new edit."""
    permissions.require(user, clip.study, permissions.CODERS)
    with changing(clip) as state:
        wanted = permissions.get_or_404(
            history(clip), f"revision {revision} of this speech", revision=revision
        )
        speech = state.speech
        for change in history(clip).filter(revision__gt=revision).values_list("change", flat=True).iterator():
            speech = SpeechChange.from_json(change).inverse().applied_to(speech)
        replace(state, speech, wanted.source, user, f"Went back to version {revision}")
        state.edited = True
    return state
