"""Taking in a clip's TextGrid, HTK label file or transcript."""

import hashlib
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from django.core.files.uploadedfile import UploadedFile

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import Conflict, UserError
from annotation.domain.phones import spoken
from annotation.domain.speech import MAX_TRANSCRIPT_LENGTH, Speech
from annotation.domain.tiers import speech_from, tiers_json
from annotation.formats.text import check_size, naming, read_text
from annotation.models import Clip, Study
from annotation.models.speech import Source, StoredSpeech
from annotation.recordings import ingest
from annotation.recordings.filing import SPEECH_SUFFIXES as SPEECH_SUFFIXES
from annotation.recordings.filing import TRANSCRIPT_SUFFIXES as TRANSCRIPT_SUFFIXES
from annotation.speech.aligning import align_later, clean_transcript, put_transcript
from annotation.speech.store import changing, history, is_touched_by, replace

MAX_BYTES = 50_000_000

NO_SOUND = "{} is kept as the transcript, but its words get no times, as the video has no sound."
NO_SPEECH_TIER = "{} has no tier named for words or phones, such as “words”, “phone”, “ORT” or “MAU”."
WHICH_SPEAKER = "The file has several speakers. Which one is in the picture?"
WHICH_RATE = "An HTK label file does not say its sampling rate. At how many Hz did p2fa align it?"


def store_file(
    clip: Clip, path: Path, name: str, user: Actor = None, answer: str = "", overwrite: bool = False
) -> str:
    """Take in one file, of the kind that its `name` says. If it was not used, returns why.

    `answer` is the speaker or the sampling rate, for a file that leaves that open.
    """
    permissions.require(user, clip.study, permissions.LEADS)
    suffix = PurePath(name).suffix.lower()
    with naming(name):
        if suffix in TRANSCRIPT_SUFFIXES:
            check_size(path, 4 * MAX_TRANSCRIPT_LENGTH)
            unused = _store_transcript(clip, clean_transcript(read_text(path)), overwrite)
            return unused or ("" if clip.recording.has_sound else NO_SOUND.format(name))
        if suffix not in SPEECH_SUFFIXES:
            raise UserError("This is not a .TextGrid, an .mlf or a transcript (.txt or .lab).")
        check_size(path, MAX_BYTES)
        question, readings = _read_mlf(clip, path) if suffix == ".mlf" else _read_textgrid(path)
        if not readings:
            return NO_SPEECH_TIER.format(name)
        return _store_readings(clip, name, question, readings, user, answer, overwrite)


def store_upload(
    user: Actor, clip: Clip, file: UploadedFile, answer: str = "", overwrite: bool = False
) -> str:
    """The same for a file that came with a request."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "upload"
        path.write_bytes(file.read(MAX_BYTES + 1))
        note = store_file(clip, path, file.name or "", user, answer, overwrite)
    align_later(clip.study, user)
    return note


def _store_readings(
    clip: Clip,
    name: str,
    question: str,
    readings: dict[str, Speech],
    user: Actor,
    answer: str,
    overwrite: bool,
) -> str:
    if clip.is_excerpt:
        return _splice(clip, name, question, readings, user, answer, overwrite)
    digest = _digest(repr(readings))
    with changing(clip) as state:
        differs = state.edited or state.source != Source.FILE
        if digest == state.file_digest and not answer and not (overwrite and differs):
            return ""
        if state.edited and not overwrite:
            return f"{name} was not used, because it would overwrite edits to the words and phonemes."
        state.file_digest, state.question, state.answer, state.wanted_at = digest, question, "", None
        state.readings = {key: tiers_json(speech) for key, speech in readings.items()} if question else {}
        if not question:
            _use(clip, state, next(iter(readings.values())), user, f"Read from {name}")
        elif answer:
            _answer(clip, state, answer, user)
    return ""


def _splice(
    clip: Clip,
    name: str,
    question: str,
    readings: dict[str, Speech],
    user: Actor,
    answer: str,
    overwrite: bool,
) -> str:
    """Into an excerpt. Only a whole recording can hold a question open."""
    if question and answer not in readings:
        raise UserError(
            f"{question} Give one of {', '.join(readings)}, or use the file on the whole recording."
        )
    with changing(clip) as state:
        if not overwrite and is_touched_by(clip, history(clip).exclude(user=None)):
            return f"{name} was not used, because it would overwrite edits to the words and phonemes."
        speech = readings.get(answer) or next(iter(readings.values()))
        replace(clip, state, speech, Source.FILE, user, f"Read from {name}")
    return ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _store_transcript(clip: Clip, text: str, overwrite: bool) -> str:
    with changing(clip) as state:
        clip.refresh_from_db(fields=["transcript"])
        if clip.is_excerpt:
            put_transcript(clip, state, text)
            return ""
        if _digest(text) == state.transcript_digest and not overwrite:
            return ""
        typed = clip.transcript not in ("", text) and _digest(clip.transcript) != state.transcript_digest
        if typed and not overwrite:
            return "The transcript file was not used, because it would overwrite an edited transcript."
        state.transcript_digest = _digest(text)
        put_transcript(clip, state, text)
    return ""


def _read_textgrid(path: Path) -> tuple[str, dict[str, Speech]]:
    from annotation.formats.textgrid import read_tiers, speakers

    found = {name or "Speaker 1": speech for name, speech in speakers(read_tiers(path)).items()}
    return WHICH_SPEAKER if len(found) > 1 else "", found


def _read_mlf(clip: Clip, path: Path) -> tuple[str, dict[str, Speech]]:
    from annotation.formats.mlf import SAMPLE_RATES, read_mlf

    readings = {}
    for rate in SAMPLE_RATES:
        recordings = read_mlf(path, rate)
        if len(recordings) != 1 and clip.name not in recordings:
            raise UserError(f"It holds {len(recordings)} recordings, and none is called “{clip.name}”.")
        readings[str(rate)] = recordings.get(clip.name) or next(iter(recordings.values()))
    return WHICH_RATE, readings


def answers_with_hints(state: StoredSpeech) -> dict[str, str]:
    """A speaker is easier to know by their first words than by the name of a tier."""
    if state.question == WHICH_RATE:
        return {
            rate: "p2fa's usual rate" if rate == "11025" else "" for rate in sorted(state.readings, key=int)
        }
    said = {name: spoken(speech_from(tiers).words)[:10] for name, tiers in state.readings.items()}
    return {name: " ".join(word.label for word in words) for name, words in said.items()}


def _use(clip: Clip, state: StoredSpeech, speech: Speech, user: Actor, summary: str) -> None:
    """For the clip's whole recording."""
    whole, misfit = ingest.clip_of(clip.appearance, clip.name), ""
    end = max((segment.end for segment in spoken((*speech.words, *speech.phones))), default=0)
    if end > whole.duration + 1:
        misfit = f"The file has speech up to {end:.1f} s, but the clip lasts {whole.duration:.1f} s."
    elif whole.recording.has_sound and not speech.phones:
        misfit = "The file has words but no phones. Align the clip to get them."
    replace(whole, state, speech, Source.FILE, user, summary, misfit=misfit)


def _answer(clip: Clip, state: StoredSpeech, answer: str, user: Actor) -> None:
    if answer not in state.readings:
        raise UserError(f"The answer must be one of: {state.choices}.")
    _use(clip, state, speech_from(state.readings[answer]), user, f"Read from a file, choosing {answer}")
    state.answer = answer


def answer_clip(user: Actor, clip: Clip, answer: str, overwrite: bool = False) -> None:
    """Say which speaker or rate is meant, for the first time or again."""
    permissions.require(user, clip.study, permissions.LEADS)
    with changing(clip) as state:
        if not state.question:
            raise UserError(f"Nothing is being asked about {clip}.")
        if state.edited and not overwrite:
            raise Conflict(
                f"The words and phonemes of {clip} have been edited. Say that they may be replaced."
            )
        _answer(clip, state, answer, user)


def answer_study(user: Actor, study: Study, answer: str) -> int:
    """Give this answer for every unedited clip that waits for one and allows it. Returns how many."""
    permissions.require(user, study, permissions.LEADS)
    asking = study.clips.filter(appearance__speech__answer="", appearance__speech__edited=False).exclude(
        appearance__speech__question=""
    )
    pairs = asking.values_list("pk", "appearance__speech__readings")
    fitting = [pk for pk, readings in pairs.iterator(100) if answer in readings]
    for clip in {clip.appearance_id: clip for clip in study.clips.in_bulk(fitting).values()}.values():
        answer_clip(user, clip, answer)
    return len(fitting)
