import csv

import numpy as np
import pytest

from annotation.coding import checkout, editing
from annotation.coding.editing import Ticket
from annotation.demo.synthetic.writing import write_clip
from annotation.domain.errors import UserError
from annotation.domain.labels import ACCEPTED, Change
from annotation.exports.run import ExportOptions, export
from annotation.imports.run import Options, import_paths
from annotation.jobs import jobs
from annotation.media import stored
from annotation.models import Clip, Coding, Job
from annotation.recordings import faces
from annotation.studies import studies
from models_app.ml.speech_activity.lane import heard
from models_app.prefill import prefill, suggesting
from tests import factories
from tests.ml.rules.working import agreement, run_jobs, suggested


@pytest.fixture
def standard(study):
    return studies.change_study(None, study, protocol="standard")


def test_an_imported_clip_arrives_with_suggestions(db, takes, tmp_path):
    take = takes[0][0]
    (tmp_path / "s1").mkdir()
    write_clip(tmp_path / "s1" / "first.mp4", take)
    import_paths("new", [tmp_path], Options(), print)
    assert agreement(suggested(Clip.objects.get()).frames("25") > 0, take.labels.frames("25") > 0) > 0.8
    assert not Job.objects.filter(state=Job.State.WAITING).exists()


@pytest.mark.services
def test_clips_that_arrive_together_share_one_job(study, add_take):
    clips = [add_take(n) for n in range(4)]
    run_jobs(study)
    assert study.jobs.get().result == {"clips": 4}
    assert all(suggested(clip).events("25") for clip in clips)


def test_a_job_that_is_run_again_still_has_the_clips_that_it_took_over(study, add_take):
    clips = [add_take(0), add_take(2)]
    job = study.jobs.earliest("pk")
    study.jobs.filter(pk=job.pk).update(state=Job.State.RUNNING)
    suggesting.take_over_waiting(job)
    assert suggesting.take_over_waiting(study.jobs.get()) == [clip.pk for clip in clips]
    assert suggesting.is_renewing(clips[1])


def test_a_clip_waits_for_its_tracking_and_a_coded_one_is_left_alone(study, add_take):
    untracked, coded, ready = add_take(0), add_take(1), add_take(2)
    (untracked.folder.root / stored.TRACK).unlink()
    jobs.enqueue("prepare_clip", clip=untracked)
    factories.submitted(coded, "ana", [])
    assert suggesting.outdated_by(study, [untracked.pk, coded.pk, ready.pk]) == [ready]


def test_a_left_over_job_does_not_replace_the_method_that_was_asked_for(study, add_take):
    clip = add_take(0)
    prefill.prefill(study, method="rules")
    run_jobs(study)
    assert clip.codings.get().coder == "rules"


def test_another_neutral_frame_renews_the_subjects_suggestions(study, coder, add_take, takes):
    first, second, other = add_take(0), add_take(1), add_take(2)
    run_jobs(study)
    before, others = suggested(second), other.codings.get().pk
    faces.choose_neutral(coder, first, takes[0][0].labels.events("18")[0][0] + 2)
    run_jobs(study)
    assert before.events("18") and not suggested(second).events("18")
    assert other.codings.get().pk == others
    faces.choose_neutral(coder, first, None)
    run_jobs(study)
    assert suggested(second) == before


def test_only_an_accepted_50_takes_out_the_lips_and_jaw(standard, coder, add_take, takes):
    rejected, accepted = add_take(0), add_take(1)
    run_jobs(standard)
    words = takes[1][0].speech.words
    (span,) = suggested(accepted).events("50")
    assert np.allclose(takes[1][0].clock.seconds_of(*span), (words[0].start, words[-1].end), atol=0.021)
    assert suggested(accepted).events("25") and (suggested(accepted).frames("25") >= 0).all()

    def lips_after(clip, verdict):
        coding = checkout.open_clip(coder, clip)
        lane = coding.labels().lane("50")
        editing.edit(coder, coding, Ticket(coding.revision), Change(lane, verdict(lane)))
        editing.submit(coder, coding, Ticket(coding.revision))
        return coding.submissions.get().labels().frames("25")

    assert (lips_after(rejected, lambda lane: ()) >= 0).all()
    lips = lips_after(accepted, lambda lane: tuple(i._replace(provenance=ACCEPTED) for i in lane))
    assert np.flatnonzero(lips < 0).tolist() == list(range(span[0], span[1] + 1))


def test_a_silent_clip_gets_50_from_its_lips_once_other_clips_have_phonemes(study, add_take, takes, tmp_path):
    silent = add_take(2, silent=True)
    jobs.after("clip_analysed", clip=silent)
    run_jobs(study)
    assert "50" not in suggested(silent).aus
    teachers = [add_take(0), add_take(1)]
    run_jobs(study)
    truth = heard(takes[2][0].speech, takes[2][0].clock) > 0
    assert agreement(suggested(silent).frames("50") > 0, truth) > 0.85
    assert "50" not in suggested(teachers[0]).aus  # The study does not code it.

    factories.submitted(silent, "ana", [("25", 0, 1), ("25", 25, 30)])
    export(None, study, ExportOptions("intervals", mark_speech=True), tmp_path / "out.csv")
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [row["during_speech"] for row in rows if row["state"] == "present"] == ["no", "yes"]


def test_speech_is_not_learned_from_a_subject_who_does_not_allow_training(study, add_take):
    silent, teachers = add_take(2, silent=True), [add_take(0), add_take(1)]
    studies.save_subject(None, teachers[0].subject, allows_training=False)
    prefill.prefill(study)
    assert "50" not in silent.codings.get(kind=Coding.Kind.SUGGESTION).coded_aus


def test_a_study_that_tracks_no_faces_gets_no_suggestions_and_is_told_why(study, add_take):
    clip = add_take(0)
    study.tracks_faces = False
    study.save()
    run_jobs(study)
    assert not clip.codings.exists()
    with pytest.raises(UserError, match="not tracked in this study"):
        prefill.prefill_study(study)
