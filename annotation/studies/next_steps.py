"""The steps from a new study to its data, and which of them are done."""

from typing import NamedTuple

from django.db.models import Exists, OuterRef

from annotation.models import Coding, Job, Study
from annotation.models.studies import StudyKind
from annotation.studies.kinds import TEMPLATES


class Step(NamedTuple):
    title: str
    about: str
    page: str
    """The name of the study's page on which it is done."""
    is_done: bool


def steps_of(study: Study) -> list[Step]:
    """Work on a later step shows that an optional one before it was not wanted."""
    standing = Coding.objects.filter(clip__study=study, clip__binned_at=None).standing()
    has_clips, has_labels = study.clips.exists(), standing.exists()
    uncoded = study.clips.filter(~Exists(Coding.objects.standing().filter(clip=OuterRef("pk"))))
    own_codes = Step(
        "Describe your codes",
        "Give each a name, a key and a definition for the coders, or import a codebook.",
        "codebook",
        has_clips or study.codes.filter(edited=True).exists(),
    )
    trials = Step(
        "Set up the trials",
        "Import the stimulus log, or mark the trials. If your clips are the trials already, start coding.",
        "trials",
        has_labels or study.clips.filter(is_excerpt=True).exists(),
    )
    return [
        *[own_codes] * (study.kind == StudyKind.OWN),
        Step(
            "Add recordings",
            "Drop in videos, or a folder with a folder for each subject.",
            "add-clips",
            has_clips,
        ),
        *[trials] * (study.kind in TEMPLATES and TEMPLATES[study.kind].has_trials),
        Step(
            "Code a clip",
            "Mark what you see and submit it, or import labels that you have.",
            "queue",
            has_labels,
        ),
        Step(
            "Set up double coding",
            "Invite a second coder under People, and assign a random sample of the clips to both.",
            "progress",
            study.clips.filter(is_check=True).exists() or standing.filter(kind=Coding.Kind.SECOND).exists(),
        ),
        Step(
            "Code the other clips",
            "Assign them to coders, or work through them yourself.",
            "progress",
            has_labels and not uncoded.filter(subject__allows_coding=True).exists(),
        ),
        Step(
            "Export the results",
            "Get the labels, or a table for SPSS or R. The Reliability page has the methods paragraph.",
            "export",
            has_labels and study.jobs.filter(kind="export", state=Job.State.DONE).exists(),
        ),
    ]
