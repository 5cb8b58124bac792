"""Cutting a long recording into clips. The recording itself stays as it is."""

import shutil
import uuid
from collections import Counter
from collections.abc import Sequence

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import cuts as planning
from annotation.domain.cuts import Cut
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.domain.phones import spoken
from annotation.domain.progress import Progress
from annotation.domain.speech import Speech
from annotation.jobs import jobs
from annotation.media.stored import read_clock
from annotation.models import Clip, Job
from annotation.models.speech import ClipSpeech, Source
from annotation.recordings import faces, ingest
from annotation.speech.aligning import align_later
from annotation.speech.store import changing, replace, speech_of, state_of

MAX_CUTS = 2000
PLACES = ("pauses", "words")
PAUSE, MARGIN = 0.5, 0.3


def propose(clip: Clip, at: str = "pauses", pause: float = PAUSE, margin: float = MARGIN) -> list[Cut]:
    """Cuts around each word, or around each run of words between pauses. Nothing is changed."""
    speech = speech_of(clip) or Speech()
    if not spoken(speech.words):
        raise UserError(f"{clip} has no words yet. Align it first, or cut it by hand.")
    parts = planning.phrases(speech.words, pause) if at == "pauses" else spoken(speech.words)
    _check_count(parts)
    return planning.numbered(planning.cuts_around(parts, read_clock(clip.folder), margin), clip.name)


def _check_count(cuts: Sequence[object]) -> None:
    if not 0 < len(cuts) <= MAX_CUTS:
        raise UserError(f"That would make {len(cuts):,} clips. One cut can make 1 to {MAX_CUTS:,}.")


def checked(clip: Clip, cuts: Sequence[Cut]) -> list[Cut]:
    _check_count(cuts)
    for name, first, last in cuts:
        if not 0 <= first <= last < clip.frame_count:
            raise UserError(
                f"“{name[:40]}” runs from frame {first} to {last}, but must run forwards "
                f"within frames 0-{clip.frame_count - 1}."
            )
    return [cut._replace(name=clean_name(cut.name, "clip")) for cut in cuts]


def cut_later(user: Actor, clip: Clip, cuts: Sequence[Cut]) -> Job:
    """All that can be seen to be wrong is refused here, before any clip is made."""
    permissions.require(user, clip.study, permissions.LEADS)
    cuts = checked(clip, cuts)
    names = Counter([*clip.subject.clips.values_list("name", flat=True), *(cut.name for cut in cuts)])
    if taken := [name for name, count in names.items() if count > 1]:
        raise Conflict(f"{clip.subject.code} would have two clips called “{taken[0]}”. Choose another name.")
    return jobs.enqueue("cut", clip=clip, user=user, cuts=[list(cut) for cut in cuts])


def cut_now(clip: Clip, cuts: Sequence[Cut], order: int, progress: Progress) -> list[Clip]:
    """Running the same `order` again finishes what it began."""
    clock, whole, tags = read_clock(clip.folder), state_of(clip), list(clip.tags.all())
    speech = whole.speech
    pieces = []
    for done, cut in enumerate(cuts):
        progress(done / len(cuts), f"Cutting {cut.name}")
        key = uuid.uuid5(clip.key, f"{order}/{done}")
        piece = Clip.everything.filter(key=key).first() or _make(clip, cut, key)
        piece.tags.add(*tags)
        if whole.source != Source.NONE:
            _hand_down(whole, speech, piece, *clock.seconds_of(cut.first, cut.last))
        pieces.append(piece)
    align_later(clip.study)
    return pieces


def _make(clip: Clip, cut: Cut, key: uuid.UUID) -> Clip:
    from annotation.media.cutting import cut_video

    piece = Clip(study=clip.study, subject=clip.subject, name=cut.name, key=key)
    piece.source_name = f"{clip.name}, frames {cut.first}-{cut.last}"
    piece.face_box = faces.chosen_face_between(clip, cut.first, cut.last)
    staging = ingest.staging(key)
    shutil.rmtree(piece.folder.root, ignore_errors=True)  # left by a process that died before saving the row
    try:
        staging.root.mkdir(parents=True, exist_ok=True)
        cut_video(clip.folder, cut.first, cut.last, video := staging.root / "cut.mp4")
        video.replace(staging.original)
        return ingest.adopt(piece)[0]
    finally:
        shutil.rmtree(staging.root, ignore_errors=True)


def _hand_down(whole: ClipSpeech, speech: Speech, piece: Clip, start: float, end: float) -> None:
    said = planning.said_between(speech.words, start, end)
    with changing(piece) as state:
        if state.edited:
            return
        part = planning.speech_between(speech, start, end)
        replace(state, part, whole.source, None, f"Cut from {piece.source_name}")
        state.edited = whole.edited
        state.aligned_text = said if whole.aligned_text else ""
        state.unknown_words = {w: guess for w, guess in whole.unknown_words.items() if w in said.split()}
        if whole.source != Source.GUESSED:
            Clip.objects.filter(pk=piece.pk).update(transcript=said)
