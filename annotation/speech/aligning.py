"""Transcripts, and the built-in alignment of clips."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from filelock import FileLock, Timeout

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.domain.speech import MAX_TRANSCRIPT_LENGTH
from annotation.jobs import jobs
from annotation.media.stored import read_sound
from annotation.models import Clip, Job, Study
from annotation.models.jobs import ACTIVE_STATES
from annotation.models.speech import Source, StoredSpeech
from annotation.recordings import ingest
from annotation.speech.store import changing, history, is_replaceable, is_touched_by, replace, state_of

HAS_SOUND = Q(recording__has_sound=True, recording__erased_at=None)
WANTED = HAS_SOUND & Q(appearance__speech__wanted_at__isnull=False)
WITHOUT_WORDS = HAS_SOUND & (
    Q(appearance__speech=None) | Q(appearance__speech__source=Source.NONE, appearance__speech__question="")
)


def missing_in(study: Study) -> Q:
    """The clips that wait for the aligner."""
    return WANTED | WITHOUT_WORDS if study.recognises_words else WANTED


def clean_transcript(text: str) -> str:
    if len(text) > MAX_TRANSCRIPT_LENGTH:
        raise UserError(f"A transcript can have up to {MAX_TRANSCRIPT_LENGTH:,} characters.")
    if "\0" in text:
        raise UserError("The transcript is not plain text.")
    return "\n".join(text.strip().splitlines())


def put_transcript(clip: Clip, state: StoredSpeech, text: str) -> None:
    """Within `changing`. A whole clip is to be aligned again, unless that would lose someone's work."""
    clip.transcript = text
    clip.save(update_fields=["transcript"])
    if clip.is_excerpt or text == state.transcript:
        return
    state.transcript = text
    if state.is_replaceable and not state.is_asking:
        state.wanted_at = timezone.now() if text or clip.study.recognises_words else None


def set_transcript(user: Actor, clip: Clip, text: str) -> None:
    permissions.require(user, clip.study, permissions.CODERS)
    with changing(clip) as state:
        put_transcript(clip, state, clean_transcript(text))
    if clip.recording.has_sound and (is_replaceable(clip, state) if clip.is_excerpt else state.wanted_at):
        jobs.enqueue("align", clip=clip, user=user)


def align_again(user: Actor, clip: Clip, transcript: str | None = None, overwrite: bool = False) -> Job:
    """Queue one clip. Edits, or phones from a file, are replaced only with `overwrite`."""
    permissions.require(user, clip.study, permissions.CODERS)
    if not Clip.objects.filter(HAS_SOUND, pk=clip.pk).exists():
        raise UserError(f"{clip} has no sound to align.")
    with changing(clip) as state:
        if not (is_replaceable(clip, state) or overwrite):
            whose = "have been edited by hand" if state.edited else "were not made by the built-in aligner"
            raise Conflict(f"The words and phonemes of {clip} {whose}. Say that they may be replaced.")
        if transcript is not None:
            put_transcript(clip, state, clean_transcript(transcript))
        if not (clip.transcript or clip.study.can_recognise_words):
            raise UserError("Only English words can be recognised, so type what is said.")
        if not clip.is_excerpt:
            state.wanted_at = timezone.now()
            if state.is_asking:
                state.question, state.readings = "", {}
    return jobs.enqueue("align", clip=clip, user=user)


def job_for(user: User, study: Study, clip: Clip | None = None) -> Job | None:
    """The latest aligning job that the user may see, of the study or of one clip."""
    seen = permissions.visible_jobs(user).filter(kind="align", study=study).order_by("-pk")
    seen = seen.filter(Q(clip=clip) | Q(clip=None)) if clip else seen
    return seen.filter(state__in=ACTIVE_STATES).last() or seen.first()


def want_again(states: QuerySet[StoredSpeech]) -> None:
    """Those that only the aligner has touched are to be aligned again."""
    states.filter(edited=False, source__in=[Source.ALIGNED, Source.GUESSED]).update(wanted_at=timezone.now())


@transaction.atomic
def _want_guesses(clips: QuerySet[Clip]) -> None:
    appearances = clips.filter(WITHOUT_WORDS).values_list("appearance", flat=True)
    StoredSpeech.objects.bulk_create(
        [StoredSpeech(appearance_id=pk) for pk in set(appearances)], batch_size=500, ignore_conflicts=True
    )
    StoredSpeech.objects.filter(pk__in=appearances, wanted_at=None).update(wanted_at=timezone.now())


@jobs.one_run()
def align_later(study: Study, user: Actor = None) -> list[Job]:
    """Queue what is missing, as one job a core. The jobs share out the clips as they go."""
    hands = study.clips.filter(missing_in(study))[: settings.JOB_PROCESSES].count()
    return [jobs.enqueue("align", study=study, user=user, hand=hand) for hand in range(hands)]


def align_study(user: Actor, study: Study, again: bool = False, recognise: bool = False) -> list[Job]:
    """With `recognise`, the clips that have no transcript get a guess at their words, whatever the study."""
    permissions.require(user, study, permissions.LEADS)
    if recognise and study.can_recognise_words:
        _want_guesses(study.clips.all())
    if again:
        want_again(StoredSpeech.objects.filter(appearance__subject__study=study))
    return align_later(study, user)


def align_missing(clips: Iterable[Clip], progress: Progress = quiet, wait: bool = True) -> None:
    """Align here and now. A clip that another process has in hand is put off, and with `wait` waited for."""
    clips = list(clips)
    studies = Study.objects.filter(pk__in={clip.study_id for clip in clips})
    missing = {pk for s in studies for pk in s.clips.filter(missing_in(s)).values_list("pk", flat=True)}
    waiting = list({clip.appearance_id: clip for clip in clips if clip.pk in missing}.values())
    busy = []
    for done, clip in enumerate(waiting):
        try:
            _align(clip, part(progress, done / len(waiting), (done + 1) / len(waiting)), wait=0)
        except Timeout:
            busy.append(clip)
    while busy and wait:
        progress(1, f"Waiting for {busy[-1]}")
        with suppress(Timeout):
            _align(busy[-1], part(progress, 1, 1), wait=1)
            busy.pop()


class _Outdated(Exception):
    """The transcript, the dictionary or the segments were changed while the clip was being aligned."""


def _align(clip: Clip, progress: Progress, wait: float) -> None:
    with FileLock(clip.folder.track / "aligning.lock", timeout=wait):
        this = Clip.objects.filter(pk=clip.pk)
        while this.filter(missing_in(Study.everything.get(pk=clip.study_id))).exists():
            _want_guesses(this)
            with suppress(_Outdated):
                _align_once(clip, progress)


def _align_once(clip: Clip, progress: Progress) -> None:
    whole = ingest.clip_of(clip.appearance, clip.appearance.name)
    with changing(clip) as state:
        as_asked = StoredSpeech.objects.filter(
            pk=state.pk, wanted_at=state.wanted_at, wanted_at__isnull=False
        )

    def report(done: float, step: str) -> None:
        if not as_asked.exists():
            raise _Outdated
        progress(done, f"{step}: {whole}")

    _align_with(whole, state.transcript, report)


def align_excerpt(clip: Clip, asked_at: datetime, progress: Progress) -> None:
    """Align only the clip's stretch of the recording. Corrections that were made since the request stay."""
    transcript = clip.transcript
    align_missing([clip], part(progress, 0, 0.5))
    since = Q(revision__gt=state_of(clip).revision) | Q(created_at__gt=asked_at, user__isnull=False)

    def report(done: float, step: str) -> None:
        if is_touched_by(clip, history(clip).filter(since)):
            raise Conflict(f"The words and phonemes of {clip} were changed meanwhile, so they were kept.")
        progress(0.5 + done / 2, step)

    _align_with(clip, transcript, report)


def _align_with(clip: Clip, transcript: str, progress: Progress) -> None:
    from annotation.media.alignment.aligner import align

    if (sound := read_sound(clip.folder)) is None:
        raise UserError(f"The sound of {clip} is missing from the data folder.")
    dictionary = dict(clip.study.pronunciations.values_list("word", "phones"))
    # In the cache, which any erasure in the recording empties.
    pieces = clip.folder.cache / f"aligning-{clip.appearance_id.hex}"
    found = align(sound, transcript, dictionary, progress, clip.study.language, pieces)
    source, summary = (Source.GUESSED, "Recognised") if found.guessed else (Source.ALIGNED, "Aligned")
    if not (found.guessed or transcript):
        source, summary = Source.NONE, "Took away the words, which have no transcript"
    flags = {"aligned_text": found.transcript, "misfit": found.misfit, "unknown_words": found.unknown_words}
    with changing(clip) as state:
        progress(1, "Saving")
        replace(clip, state, found.speech, source, None, summary, **flags)
    shutil.rmtree(pieces, ignore_errors=True)
