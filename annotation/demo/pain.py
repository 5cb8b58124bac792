"""The second sample study: sittings that are cut into trials of three conditions, for the Results page."""

import tempfile
from pathlib import Path

import numpy as np
from django.db import transaction

from annotation.coding import editing
from annotation.demo.synthetic.script import CODER
from annotation.demo.synthetic.sitting import TRIAL_FRAMES, Sitting, make_sitting
from annotation.domain import facs
from annotation.domain.labels import Labels
from annotation.domain.progress import Progress
from annotation.domain.results.combinations import PSPI
from annotation.models import Clip, Coding, Study
from annotation.recordings import ingest
from annotation.results import combinations
from annotation.studies import studies
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials

SUBJECTS, DOUBLE_CODED_EACH = 5, 3
RECORDING = "sitting"
DESCRIPTION = (
    "Everything here is synthetic: drawn faces that wince more on hotter trials, and labels known by "
    "construction. The second coder's slips were made at random. Each last trial is left for you to code."
)


def fill(study: Study, progress: Progress) -> None:
    for subject in range(SUBJECTS):
        progress(subject / SUBJECTS, "Drawing the faces")
        sitting = make_sitting(subject)
        whole = _recording(study, f"P{subject + 1}", sitting)
        if not whole.is_divided:
            _divide(whole, sitting)
    combinations.save(None, study, PSPI)


def _recording(study: Study, code: str, sitting: Sitting) -> Clip:
    from annotation.demo.synthetic.writing import write_sitting

    subject = studies.subject_called(study, code)
    studies.save_subject(None, subject, allows_sharing=True, attributes={"kind": "cartoon"})
    with tempfile.TemporaryDirectory() as scratch:
        existing = Clip.with_divided().filter(subject=subject, name=RECORDING).first()
        video = Path(scratch, f"{RECORDING}.mp4")
        return existing or ingest.add_clip(subject, RECORDING, write_sitting(video, sitting))[0]


@transaction.atomic
def _divide(whole: Clip, sitting: Sitting) -> None:
    planned = {trial.name: trial for trial in sitting.trials}
    trials = [
        Trial(whole, name, first, first + TRIAL_FRAMES - 1, {"condition": condition})
        for name, condition, first, _ in sitting.trials
    ]
    clips = sorted(add_trials(None, whole.study, trials)[1], key=lambda clip: clip.first_frame)
    random = np.random.default_rng(sitting.subject)
    codings = [
        (Coding(clip=c, coder=CODER, kind=Coding.Kind.PRIMARY), planned[c.name].labels) for c in clips[:-1]
    ]
    codings += [
        (Coding(clip=first.clip, coder=f"{CODER}-2", kind=Coding.Kind.SECOND), _with_slips(labels, random))
        for first, labels in codings[:DOUBLE_CODED_EACH]
    ]
    editing.store_imported(None, codings)


def _with_slips(labels: Labels, random: np.random.Generator) -> Labels:
    """Ends a frame off, now and then a grade too low, and now and then an event missed."""
    lower = dict(zip(facs.INTENSITIES[1:], facs.INTENSITIES, strict=False))
    slipped = (
        interval._replace(
            onset=interval.onset + int(random.integers(-1, 2)),
            offset=interval.offset + int(random.integers(-1, 2)),
            intensity=lower.get(interval.intensity, "") if random.random() < 0.25 else interval.intensity,
        )
        for interval in labels.intervals
        if random.random() > 0.08
    )
    return Labels(labels.frame_count, tuple(slipped), labels.coded)
