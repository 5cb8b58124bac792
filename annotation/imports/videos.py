"""Adding the videos that `facslab import` found, with the words and phones beside them."""

from collections import Counter
from collections.abc import Callable

from annotation import speech
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.imports.folders import Contents
from annotation.jobs import runner
from annotation.models import Study
from annotation.recordings import ingest
from annotation.speech import overview
from annotation.studies import studies

Say = Callable[[str], object]


def add_videos(study: Study, contents: Contents, overwrite: bool, say: Say, progress: Progress) -> None:
    subjects = list(study.subjects.values_list("pk", flat=True))
    added: Counter[bool] = Counter()
    problems = []
    for note in contents.notes:
        say(note)
    for done, ((code, name), path) in enumerate(contents.videos.items()):
        progress(done / len(contents.videos), f"Adding {code}/{name}")
        try:
            clip, created = ingest.add_clip(studies.subject_called(study, code), name, path)
            added[created] += 1
            for note in speech.store_beside(clip, path, overwrite):
                say(note)
        except UserError as error:
            problems.append(f"{path}: {error}")
    say(f"Clips: {added[True]:,} new, {added[False]:,} unchanged.")
    if problems:
        study.subjects.exclude(pk__in=subjects).filter(clips=None).delete()
        raise UserError(
            "\n".join([*problems, "Mend or remove that and import again. No labels were stored."])
        )


def prepare(study: Study, say: Say, progress: Progress) -> None:
    """Proxies, face tracking and alignment, on every core. A clip can be coded even where they fail."""
    speech.align_later(study)
    failed = runner.finish(study, progress)
    for message, count in Counter(job.message for job in failed).items():
        first = next(job.clip or job.title for job in failed if job.message == message)
        say(f"{first}{f' and {count - 1} more' if count > 1 else ''}: {message}")
    for line in overview.problems(study):
        say(line)
