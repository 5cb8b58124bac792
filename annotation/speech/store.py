"""The one writer of words and phones. They belong to an appearance, and a clip sees its own stretch."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.cuts import said_between
from annotation.domain.errors import Conflict, UserError
from annotation.domain.phones import mapping_problem, spoken
from annotation.domain.speech import Speech
from annotation.domain.tiers import SpeechChange
from annotation.jobs import jobs
from annotation.models import Clip
from annotation.models.speech import Source, SpeechEdit, StoredSpeech

# What the aligner or a file had to say about one version, which goes and comes back with it.
_NO_FLAGS: dict[str, Any] = {"misfit": "", "aligned_text": "", "unknown_words": {}}


def speech_of(clip: Clip) -> Speech | None:
    return speeches_of([clip]).get(clip.pk)


def speeches_of(clips: Iterable[Clip]) -> dict[int, Speech]:
    """By clip id, for those of the clips that have any."""
    clips = list(clips)
    rows = StoredSpeech.objects.exclude(source=Source.NONE).only("words", "phones")
    found = {key: row.speech for key, row in rows.in_bulk({clip.appearance_id for clip in clips}).items()}
    return {
        clip.pk: seen_in(clip, found[clip.appearance_id]) for clip in clips if clip.appearance_id in found
    }


def seen_in(clip: Clip, whole: Speech) -> Speech:
    return clip.excerpt.speech_in(whole) if clip.excerpt else whole


def text_of(clip: Clip, state: StoredSpeech) -> str:
    """What someone who wants to correct the words starts from."""
    known = clip.transcript if clip.is_excerpt else state.transcript or state.aligned_text
    return known or " ".join(word.label for word in spoken(seen_in(clip, state.speech).words))


def is_replaceable(clip: Clip, state: StoredSpeech) -> bool:
    """Whether aligning the clip would only redo the aligner's own work."""
    if not clip.is_excerpt or state.is_replaceable:
        return state.is_replaceable
    by_aligner = state.source in (Source.ALIGNED, Source.GUESSED)
    return by_aligner and not is_touched_by(clip, history(clip).exclude(user=None))


def state_of(clip: Clip) -> StoredSpeech:
    """For reading: an appearance that has no row yet gets an unsaved one."""
    stored = StoredSpeech.objects.filter(appearance=clip.appearance_id).first()
    return stored or StoredSpeech(appearance_id=clip.appearance_id)


@contextmanager
def changing(clip: Clip) -> Iterator[StoredSpeech]:
    """The row of the clip's appearance, locked, and saved afterwards."""
    with transaction.atomic():
        state, _ = StoredSpeech.objects.select_for_update().get_or_create(appearance_id=clip.appearance_id)
        yield state
        state.save()


def store_speech(clip: Clip, speech: Speech, source: Source) -> None:
    with changing(clip) as state:
        replace(clip, state, speech, source, None, "Came with the clip")


def replace(
    clip: Clip, state: StoredSpeech, speech: Speech, source: str, user: Actor, summary: str, **flags: Any
) -> None:
    """Put other speech in place of the clip's. For an excerpt that is an edit of the whole."""
    if clip.excerpt:
        speech, summary = clip.excerpt.spliced(state.speech, speech), f"{summary}: {clip.name}"
        state.source, state.edited = source if state.source == Source.NONE else state.source, True
        if (misfit := flags.get("misfit")) or state.misfit.startswith(f"In {clip.name}: "):
            state.misfit = f"In {clip.name}: {misfit}" if misfit else ""
    else:
        state.source, state.edited = source, False
        vars(state).update(_NO_FLAGS | flags)
    _record(state, speech, user, summary)
    for analysed in [clip] if clip.is_excerpt else Clip.objects.filter(appearance=state.pk):
        jobs.after("clip_analysed", clip=analysed)


def _record(state: StoredSpeech, speech: Speech, user: Actor, summary: str) -> None:
    change = SpeechChange.between(state.speech, speech)
    state.words, state.phones = list(speech.words), list(speech.phones)
    state.mapping_problem = mapping_problem(speech)
    state.revision += 1
    state.wanted_at = None
    SpeechEdit.objects.create(
        appearance_id=state.pk,
        revision=state.revision,
        user=user,
        summary=summary[:200],
        change=change.to_json(),
        source=state.source,
        flags={name: getattr(state, name) for name in _NO_FLAGS},
    )
    if (changed := change.remove.words + change.add.words) and state.source != Source.GUESSED:
        first, last = min(word.start for word in changed), max(word.end for word in changed)
        excerpts = Clip.everything.filter(appearance=state.pk, is_excerpt=True)
        touched = list(excerpts.filter(start__lt=last, start__gt=first - F("duration")))
        for excerpt in touched:
            excerpt.transcript = said_between(speech.words, excerpt.start, excerpt.start + excerpt.duration)
        Clip.everything.bulk_update(touched, ["transcript"], batch_size=500)


def edit(user: Actor, clip: Clip, revision: int, change: SpeechChange) -> StoredSpeech:
    """Apply someone's correction to the speech as it stood at `revision`."""
    permissions.require(user, clip.study, permissions.CODERS)
    with changing(clip) as state:
        if revision != state.revision:
            since = history(clip).filter(revision__gt=revision)
            if any(change_seen_in(clip, mine) == change for mine in since.filter(user=user)):
                return state  # The same request again, after its answer was lost.
            if not clip.is_excerpt or revision > state.revision or is_touched_by(clip, since):
                raise Conflict("Someone has changed these words or phones meanwhile.")
        _check_within(clip, change)
        whole = clip.excerpt.change_to(state.speech, change) if clip.excerpt else change
        if (speech := whole.applied_to(state.speech)) != state.speech:
            state.edited = True
            state.source = Source.HAND if state.source == Source.NONE else state.source
            _record(state, speech, user, whole.summary())
    return state


def change_seen_in(clip: Clip, entry: SpeechEdit) -> SpeechChange:
    return SpeechChange(*(seen_in(clip, side) for side in SpeechChange.from_json(entry.change)))


def is_touched_by(clip: Clip, entries: QuerySet[SpeechEdit]) -> bool:
    """Whether any of these reaches into the clip. Others may be at work elsewhere in the recording."""
    return any(side != Speech() for entry in entries for side in change_seen_in(clip, entry))


def _check_within(clip: Clip, change: SpeechChange) -> None:
    """Sound and picture need not start or end together, hence the margin."""
    old = [time for segment in (*change.remove.words, *change.remove.phones) for time in segment[1:]]
    margin = 1e-6 if clip.is_excerpt else 60
    first, last = min([-margin, *old]), max([clip.duration + margin, *old])
    for label, start, end in (*change.add.words, *change.add.phones):
        if start < first or end > last:
            raise UserError(f"“{label[:40]}” lies outside the clip, which lasts {clip.duration:.2f} s.")


def history(clip: Clip) -> QuerySet[SpeechEdit]:
    """Newest first."""
    return (
        SpeechEdit.objects.filter(appearance=clip.appearance_id).select_related("user").order_by("-revision")
    )


def restore(user: Actor, clip: Clip, revision: int) -> StoredSpeech:
    """Go back to an earlier revision, as a new edit."""
    permissions.require(user, clip.study, permissions.CODERS)
    with changing(clip) as state:
        wanted = permissions.get_or_404(
            history(clip), f"revision {revision} of this speech", revision=revision
        )
        speech = state.speech
        for change in history(clip).filter(revision__gt=revision).values_list("change", flat=True).iterator():
            speech = SpeechChange.from_json(change).inverse().applied_to(speech)
        summary = f"Went back to version {revision}"
        replace(
            clip,
            state,
            seen_in(clip, speech),
            wanted.source,
            user,
            summary,
            **({} if clip.is_excerpt else wanted.flags),
        )
        state.edited = True
    return state
