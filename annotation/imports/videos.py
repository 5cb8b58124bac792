"""Adding the recordings that `facslab import` found, with the words and phones beside them."""

from collections import Counter
from collections.abc import Callable, Iterator

from annotation import speech
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part
from annotation.imports.folders import Contents, Found
from annotation.jobs import runner
from annotation.models import Clip, Study
from annotation.models.speech import StoredSpeech
from annotation.recordings import estimate, ingest
from annotation.recordings.footage import Footage
from annotation.recordings.naming import Key
from annotation.recordings.sequences import is_picture
from annotation.recordings.sound import change_sound
from annotation.speech import overview
from annotation.speech.aligning import want_again
from annotation.studies import studies

Say = Callable[[str], object]


def filing_in_words(contents: Contents) -> Iterator[str]:
    """Who is filed as whom, what is left out, and what it will take."""
    if contents.videos:
        subjects = len({code for code, _ in contents.videos})
        yield f"Recordings: {len(contents.videos):,}. Subjects: {subjects:,}. They are filed as:"
    for key, found in contents.videos.items():
        beside = [path.name for path in (found.footage.sound, *found.beside) if path and found.footage.files]
        yield f"  {'/'.join(key)}  from {found.source}" + f", with {', '.join(beside)}" * bool(beside)
    yield from contents.notes
    new = [found for found in contents.videos.values() if found.is_new]
    for found in new:
        if why := found.footage.why_copied:
            yield f"{found.source} is copied all the same, as {why}."
    if links := sum(found.footage.is_linked for found in new):
        yield f"Linked videos: {links:,}. They stay where they are, and are not in facslab's backups."
    if new:
        yield estimate.in_words([_extent(found.footage) for found in new])


def _extent(footage: Footage) -> estimate.Extent:
    extent = estimate.measured(list(footage.files), is_picture(footage.files[0]))
    return extent._replace(size=0) if footage.is_linked else extent


def add_videos(study: Study, contents: Contents, overwrite: bool, say: Say, progress: Progress) -> None:
    subjects = list(study.subjects.values_list("pk", flat=True))
    added: Counter[bool] = Counter()
    problems, count = [], len(contents.videos)
    for done, (key, found) in enumerate(contents.videos.items()):
        progress(done / count, f"Adding {'/'.join(key)}")
        try:
            clip, is_new, notes = _add(
                study, key, found, overwrite, part(progress, done / count, (done + 1) / count)
            )
            added[is_new] += 1
            for note in notes:
                say(f"{clip}: {note}")
            for path in found.beside:
                is_speech = path.suffix.lower() in (*speech.SPEECH_SUFFIXES, *speech.TRANSCRIPT_SUFFIXES)
                if is_speech and (note := speech.store_file(clip, path, path.name, overwrite=overwrite)):
                    say(f"{clip}: {note}")
        except UserError as error:
            problems.append(f"{found.source}: {error}")
    say(f"Clips: {added[True]:,} new, {added[False]:,} unchanged.")
    if problems:
        study.subjects.exclude(pk__in=subjects).filter(clips=None).delete()
        raise UserError(
            "\n".join([*problems, "Mend or remove that and import again. No labels were stored."])
        )


def _add(study: Study, key: Key, found: Found, overwrite: bool, progress: Progress) -> ingest.Added:
    subject = studies.subject_called(study, key[0])
    if not found.footage.files:
        return ingest.Added(Clip.with_divided().get(subject=subject, name=key[1]), False, [])
    added = ingest.add_footage(subject, key[1], found.footage, progress=progress)
    return added._replace(notes=added.notes + with_sound_of(added.clip, found.footage, overwrite))


def with_sound_of(clip: Clip, footage: Footage, overwrite: bool = False) -> list[str]:
    """For a video that was stored before. Words that were aligned to other sound are aligned again."""
    changed, notes = change_sound(clip, footage, overwrite)
    if changed:
        want_again(StoredSpeech.objects.filter(appearance__recording=clip.recording_id))
    return notes


def prepare(study: Study, say: Say, progress: Progress) -> None:
    """Proxies, face tracking and alignment, on every core. A clip can be coded even where they fail."""
    speech.align_later(study)
    failed = runner.finish(study, progress)
    for message, count in Counter(job.message for job in failed).items():
        first = next(job.clip or job.title for job in failed if job.message == message)
        say(f"{first}{f' and {count - 1} more' if count > 1 else ''}: {message}")
    for line in overview.problems(study):
        say(line)
