"""Measuring, on a study's own faces and light, which description of the lips tells speech better."""

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part, quiet
from annotation.jobs import jobs
from annotation.models import Job, Study
from models_app.ml.speech_activity.checking import balanced_accuracy, cut_in_two, held_out
from models_app.ml.speech_activity.lips import LIP_FEATURES
from models_app.models import LipCheck
from models_app.speech_activity.lane import lip_examples, teachers, teaching_clips

TOO_FEW = "This needs clips of two or more subjects that have phonemes and a face, with speech and silence."


def last_check(user: Actor, study: Study) -> LipCheck | None:
    permissions.require(user, study, permissions.READERS)
    return LipCheck.objects.filter(study=study).first()


def check_later(user: Actor, study: Study) -> Job:
    permissions.require(user, study, permissions.LEADS)
    if teachers(study).values("subject").distinct().count() < 2:
        raise UserError(TOO_FEW)
    return jobs.enqueue("check_lips", study=study, user=user)


def check_lips(study: Study, progress: Progress = quiet) -> LipCheck:
    """The study uses the better one from now on."""
    clips, accuracy = teaching_clips(study), {}
    for done, features in enumerate(LIP_FEATURES):
        its_part = part(progress, done / len(LIP_FEATURES), (done + 1) / len(LIP_FEATURES))
        taught = lip_examples(clips, features, part(its_part, 0, 0.5))
        tests = cut_in_two(taught, study.seed)
        found = held_out(taught, tests, progress=part(its_part, 0.5, 1))
        accuracy[features] = balanced_accuracy(found, tests)
    if None in accuracy.values():
        raise UserError(TOO_FEW)
    subjects = {lip_example.subject for lip_example in taught}
    facts = {"accuracy": accuracy, "clip_count": len(taught), "subject_count": len(subjects)}
    return LipCheck.objects.update_or_create(study=study, defaults=facts)[0]
