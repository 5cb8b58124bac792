"""Small synthetic studies in which a newcomer can try every page."""

import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from django.db import transaction

from annotation import speech
from annotation.coding import editing
from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.demo import pain
from annotation.demo.synthetic.script import CODER, Take, make_take
from annotation.domain.labels import Interval, Labels, spans_of
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Clip, Coding, Job, Study
from annotation.models.jobs import ACTIVE_STATES
from annotation.models.studies import StudyKind
from annotation.recordings import ingest
from annotation.releases import making
from annotation.speech.aligning import set_transcript
from annotation.studies import studies

SUBJECTS, CLIPS_EACH, CODED_EACH = 4, 3, 2
DESCRIPTION = (
    "Everything here is synthetic: drawn faces, a buzzing voice, and labels known by construction. "
    "The second coder's slips were made at random. Each subject's last clip is pre-filled for you to correct."
)
# The name and the description of each kind's sample.
SAMPLES = {
    StudyKind.SPEECH.value: ("sample", DESCRIPTION),
    StudyKind.PAIN.value: ("sample-pain", pain.DESCRIPTION),
}


@transaction.atomic
def start(user: Actor, kind: str = StudyKind.SPEECH) -> Job:
    """Begin making the user's sample study of this kind, or mend the one that they have."""
    mine = permissions.visible_studies(user).filter(synthetic=True)
    led = (s for s in mine if permissions.role_of(user, s) in permissions.LEADS)
    study = next((s for s in led if is_of_pain(s) == (kind == StudyKind.PAIN)), None)
    if study is None:
        stem, description = SAMPLES[kind]
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = next(name for name in names if not Study.objects.filter(name__iexact=name).exists())
        study = studies.create_study(user, name, kind=kind, synthetic=True, description=description)
    under_way = study.jobs.filter(kind="sample_study", state=Job.State.RUNNING).first()
    return under_way or jobs.enqueue("sample_study", study=study, user=user)


def is_of_pain(study: Study) -> bool:
    return study.kind == StudyKind.PAIN


def fill(study: Study, progress: Progress) -> None:
    (pain.fill if is_of_pain(study) else _fill_speech)(study, progress)


def _fill_speech(study: Study, progress: Progress) -> None:
    for done, (subject, number) in enumerate(np.ndindex(SUBJECTS, CLIPS_EACH)):
        progress(done / (SUBJECTS * CLIPS_EACH), "Drawing the faces")
        take = make_take(subject, subject * CLIPS_EACH + number)
        clip = _clip(study, f"s{subject + 1}", f"take{number + 1}", take)
        if not clip.tags.exists():
            with transaction.atomic():
                _describe(
                    clip, take, coded=number < CODED_EACH, twice=number <= subject % 2, gold=number == 1
                )
    if not study.releases.exists():
        with transaction.atomic():
            making.start(None, study, "v1", "A release of the synthetic sample.")
            jobs.after("sample_made", study=study)


def job_to_wait_for(study: Study) -> Job | None:
    """The last job to wait for, until the clip that the study's tutorial opens is pre-filled."""
    suggested = Coding.objects.filter(clip__study=study, kind=Coding.Kind.SUGGESTION)
    if suggested.filter(clip__subject__code=f"P{pain.SUBJECTS}" if is_of_pain(study) else "s1").exists():
        return None
    return study.jobs.filter(queue=jobs.MEDIA, state__in=ACTIVE_STATES).order_by("-priority", "pk").last()


def _clip(study: Study, code: str, name: str, take: Take) -> Clip:
    from annotation.demo.synthetic.writing import write_clip

    subject = studies.subject_called(study, code)
    # Nobody is shown, so a release of the sample need leave nobody out.
    studies.save_subject(None, subject, allows_sharing=True, attributes={"kind": "cartoon"})
    with tempfile.TemporaryDirectory() as scratch:
        existing = subject.clips.filter(name=name).first()
        return existing or ingest.add_clip(subject, name, write_clip(Path(scratch, f"{name}.mp4"), take))[0]


def _describe(clip: Clip, take: Take, coded: bool, twice: bool, gold: bool) -> None:
    clip.tags.set(studies.tags_called(clip.study, ["synthetic"]))
    speech.store_speech(clip, take.speech, speech.Source.SYNTHETIC)
    set_transcript(None, clip, take.transcript)
    if coded and not clip.codings.exclude(kind=Coding.Kind.SUGGESTION).exists():
        first = Coding(clip=clip, coder=CODER, kind=Coding.Kind.PRIMARY, gold=gold), take.labels
        second = Coding(clip=clip, coder=f"{CODER}-2", kind=Coding.Kind.SECOND), _with_slips(take)
        editing.store_imported(None, [first, second] if twice else [first])


def _with_slips(take: Take) -> Labels:
    """As a second coder would differ: ends a frame or two off, and now and then an event missed."""
    random, labels = np.random.default_rng(take.seed), take.labels
    intervals = []
    for au in labels.aus:
        present = np.zeros(labels.frame_count, bool)
        for onset, offset in labels.events(au):
            early, late = random.choice([-1, 0, 0, 0, 0, 1, 2], 2)
            present[onset - early : offset + late + 1] |= random.random() > 0.08
        intervals += [Interval(au, *span) for span in spans_of(present)]
    return Labels(labels.frame_count, tuple(intervals), labels.coded)
