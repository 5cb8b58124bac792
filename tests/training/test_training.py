"""Training, evaluating and pre-filling a study, through the commands, the API and the jobs."""

import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from annotation.coding import checkout, editing
from annotation.core import hooks
from annotation.domain.errors import Conflict
from annotation.domain.labels import Change, Interval, Labels
from annotation.domain.progress import quiet
from annotation.jobs import jobs, runner
from annotation.models import Exposure, Job
from annotation.releases import making
from annotation.studies import studies
from models_app.evaluation import evaluating
from models_app.evaluation import tasks as evaluate_task
from models_app.models import Evaluation, TrainedModel
from models_app.training import registry, retraining, training
from tests.factories import client_of, member
from tests.ml.labelling import f1, labels_from, shuffled

API = "/api/studies/speech/"
PAGE = "/studies/speech/models/"


@pytest.fixture(autouse=True)
def _two_aus(study):
    studies.change_study(None, study, aus=["24", "25"])
    study.save()


def run(*arguments):
    call_command(*arguments, stdout=(output := io.StringIO()))
    return output.getvalue()


def suggestion(clip):
    return clip.codings.filter(kind="suggestion").first()


def retrain(study):
    return runner.run_now(jobs.enqueue("retrain", study=study))


def post(user, address, **body):
    return client_of(user).post(API + address, body, "application/json")


def test_training_activates_a_model_that_pre_fills_only_the_open_clips(study, clips, examples, code):
    code(0, 1, 2, 3)
    assert "on 4 clips of 2 subjects. It is the active model" in run("train", "speech")
    assert "Pre-filled 2 clips" in run("prefill", "speech")
    assert [bool(suggestion(clip)) for clip in clips] == [False] * 4 + [True] * 2
    assert suggestion(clips[4]).coder == str(registry.active_model(study))
    assert f1(suggestion(clips[4]).labels(), examples[4].labels, "25") > 0.9


def test_without_labels_the_rules_pre_fill_and_training_says_why_it_cannot(clips):
    assert "Pre-filled 6 clips with priors" in run("prefill", "speech")
    with pytest.raises(CommandError, match="nothing to learn from"):
        run("train", "speech")
    with pytest.raises(CommandError, match=r"no method called “magic”\. Choose from: fusion"):
        run("prefill", "speech", "--method", "magic")


def test_another_method_is_trained_when_needed_but_activated_only_by_choice(study, lead, clips, code):
    code(0, 2)
    run("prefill", "speech", "--method", "ada-mfcc")
    trained = TrainedModel.objects.get()
    assert (suggestion(clips[1]).coder, trained.is_active) == (str(trained), False)
    assert post(lead, f"models/{trained.pk}/activate/").json()["is_active"]
    assert "chosen by hand" in retrain(study)["message"]


def test_a_subject_who_does_not_allow_training_is_in_no_model(study, clips, code):
    code(0, 2, 4)
    studies.save_subject(None, clips[2].subject, allows_training=False)
    run("train", "speech")
    assert [subject.code for subject in registry.active_model(study).subjects.all()] == ["s0", "s2"]


def test_new_suggestions_leave_started_work_and_imported_suggestions_alone(coder, clips, code):
    code(0, 2)
    run("prefill", "speech")
    started = checkout.open_clip(coder, clips[4])
    editing.edit(coder, started, editing.Ticket(started.revision), Change(add=(Interval("24", 0, 0),)))
    before = started.labels()
    editing.store_suggestions([(clips[5], Labels(clips[5].frame_count))], "openface", imported=True)
    run("train", "speech")
    run("prefill", "speech")
    assert checkout.open_clip(coder, clips[4]).labels() == before
    assert suggestion(clips[5]).coder == "openface"


def test_an_au_that_is_not_worth_correcting_is_left_to_the_coder(coder, clips, code):
    def beyond_the_model(labels):
        ticks = np.random.default_rng(labels.frame_count).random(labels.frame_count) < 0.08
        return labels_from({"24": ticks, "25": labels.frames("25") > 0})

    code(0, 1, 2, 3, 4, change=beyond_the_model)
    run("train", "speech")
    assert "Left to the coder, since correcting would not save work: AU 24." in run("prefill", "speech")
    assert suggestion(clips[5]).labels().aus == ["25"]
    checkout.open_clip(coder, clips[5])
    assert client_of(coder).get(f"/api/clips/{clips[5].pk}/probabilities/").json()["left_to_coder"] == ["24"]


def test_an_au_that_nobody_has_coded_is_still_suggested_by_the_rules(clips, code):
    code(0, 2, change=lambda labels: replace(labels, intervals=labels.lane("24"), coded={"24"}))
    run("train", "speech")
    run("prefill", "speech")
    assert suggestion(clips[4]).labels().events("25")


def test_probabilities_reach_nobody_who_codes_blind(study, lead, coder, clips):
    run("prefill", "speech")
    address = f"/api/clips/{clips[0].pk}/probabilities/"
    checkout.start_blind(lead, clips[0])
    assert [client_of(user).get(address).status_code for user in (lead, coder)] == [404, 404]
    viewer = member(study, "viewer", "viewer")
    assert client_of(viewer).get(address).status_code == 200
    assert Exposure.objects.get().user == viewer


def test_evaluation_prints_scores_and_writes_the_held_out_suggestions(code, tmp_path):
    code(0, 1, 2, 3, 4, 5)
    methods = "--method", "fusion", "--method", "priors"
    scores = json.loads(run("evaluate", "speech", *methods, "--json", "--predictions", tmp_path / "out.csv"))
    assert list(scores["methods"]) == ["fusion", "priors"]
    assert scores["methods"]["fusion"]["aus"]["25"]["f1"] > 0.9
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert len({(row["subject"], row["clip"], row["coder"]) for row in rows}) == 12
    assert {row["origin"] for row in rows} == {"suggestion"}


def test_with_one_subject_evaluation_holds_out_clips_and_says_so(code):
    code(0)
    with pytest.raises(CommandError, match="at least two coded clips"):
        run("evaluate", "speech")
    code(1, 2)
    assert "one subject, so clips were held out: 2 clips" in run(
        "evaluate", "speech", "--extra-subject", "s1"
    )


def test_the_api_trains_evaluates_and_pre_fills_in_the_background(study, lead, coder, clips, code):
    code(0, 2, 4)
    assert [post(coder, address).status_code for address in ("models/", "evaluations/", "prefill/")] == [
        403
    ] * 3
    assert "no subject “s9”" in post(lead, "models/", subjects=["s9"]).json()["detail"]
    assert post(lead, "models/", subjects=["s0", "s1"]).status_code == 202
    assert post(lead, "evaluations/", occluded=True).status_code == 202
    runner.drain()
    lead_jobs = Job.objects.filter(user=lead)
    assert set(lead_jobs.values_list("state", flat=True)) == {"done"}
    client = client_of(lead)
    assert client.get(API + "models/").json()["results"][0]["subjects"] == ["s0", "s1"]
    assert suggestion(clips[1])
    address = f"{API}evaluations/{Evaluation.objects.get().pk}/"
    assert set(client.get(address).json()["scores"]["subjects"]) == {"s0", "s1", "s2"}
    assert b"s2,c0,fusion,25" in client.get(address + "predictions/").content
    assert b"mouth occluded" in client.get("/studies/speech/models/").content


def test_scores_are_kept_from_a_lead_who_is_coding_blind(lead, clips, code):
    code(0, 2)
    run("evaluate", "speech", "--method", "priors")
    checkout.start_blind(lead, clips[0])
    assert client_of(lead).get(API + "evaluations/").status_code == 403
    page = client_of(lead).get("/studies/speech/models/").content.decode()
    assert "s0/c0" in page and "mean F1" not in page


def test_another_worker_can_take_the_folds_of_an_evaluation(study, lead, code):
    code(0, 2, 4)
    job = evaluating.evaluate_later(lead, study, ["priors"])
    Job.objects.filter(pk=job.pk).update(state="running")
    assert runner.run_now(jobs.enqueue("share_folds", study=study, evaluation=job.pk)) == {"folds": 3}
    evaluate_task.run_evaluate(job, quiet)
    assert Evaluation.objects.get().mean_f1 > 0.5
    assert not evaluate_task.scratch_of(job).exists()
    assert not Job.objects.filter(kind="share_folds", state="waiting").exists()


@pytest.mark.parametrize(
    ("ask", "made"), [(training.train_later, TrainedModel), (evaluating.evaluate_later, Evaluation)]
)
def test_a_job_that_died_just_before_its_end_makes_nothing_twice(study, lead, code, ask, made):
    code(0, 2)
    job = ask(lead, study)
    first = hooks.get("run_job")[job.kind](job, quiet)
    assert runner.run_now(Job.objects.get(pk=job.pk)) == first
    assert made.objects.count() == 1


def test_a_release_is_learned_as_it_was_frozen_and_its_model_is_not_replaced(study, lead, code):
    code(0, 2)
    study.subjects.update(allows_sharing=True)
    making.start(lead, study, "v1")
    runner.drain()
    code(1, 4)
    assert "on 2 clips of 2 subjects" in run("train", "speech", "--release", "v1")
    assert "chosen by hand" in retrain(study)["message"]
    assert "no release “v2”" in post(lead, "evaluations/", release="v2").json()["detail"]


def test_tags_choose_the_tested_clips_and_extra_subjects_only_teach(study, clips, code):
    code(0, 1, 2, 3, 4, 5)
    study.tags.create(name="hard").clips.set(clips[::2])
    run("evaluate", "speech", "--method", "priors", "--tag", "hard", "--extra-subject", "s2")
    made = Evaluation.objects.get()
    assert (made.clip_count, list(made.scores["subjects"]), made.subjects.count()) == (2, ["s0", "s1"], 3)


def test_labels_coded_without_suggestions_are_scored_apart(clips, code):
    code(0, 2, 4)
    clips[0].codings.update(assisted_by="fusion-1")
    assert "On the 2 coded without suggestions: mean F1" in run("evaluate", "speech", "--method", "priors")
    assert list(Evaluation.objects.get().scores["unassisted"]["subjects"]) == ["s1", "s2"]


def test_nothing_is_kept_when_a_subject_withdraws_during_training(study, clips, code):
    def withdraw(done, step):
        if done > 0.5:
            study.subjects.filter(code="s0").update(allows_training=False)

    code(0, 2)
    with pytest.raises(Conflict, match="withdrew"):
        training.train(study, progress=withdraw)
    assert not TrainedModel.objects.exists()


def test_a_downloaded_model_loads_into_another_study(study, lead, code):
    code(0, 2)
    run("train", "speech")
    client, other = client_of(lead), studies.create_study(lead, "other")
    download = b"".join(client.get(f"{API}models/{registry.active_model(study).pk}/file/").streaming_content)
    loaded = client.post("/api/studies/other/models/load/", {"file": io.BytesIO(download)})
    assert (loaded.status_code, loaded.json()["source"]) == (201, "loaded")
    assert TrainedModel.objects.get(study=other).path.read_bytes() == download
    refused = client.post("/api/studies/other/models/load/", {"file": io.BytesIO(b"not a model")})
    assert "not a facslab model" in refused.json()["detail"]


def test_what_holds_a_withdrawn_subject_is_retired(study, lead, clips, code):
    code(0, 2)
    run("train", "speech")
    run("evaluate", "speech", "--method", "priors")
    trained, evaluation = TrainedModel.objects.get(), Evaluation.objects.get()
    registry.retire_all_holding(clips[4].subject, "Withdrawn.", erase=True)
    assert registry.active_model(study) == trained
    registry.retire_all_holding(clips[0].subject, "Withdrawn.", erase=True)
    assert not (registry.active_model(study) or trained.path.exists() or evaluation.path.exists())
    assert post(lead, f"models/{trained.pk}/activate/").status_code == 409
    assert "with priors" in run("prefill", "speech")


def test_a_submitted_coding_is_learned_from_in_the_background(study, coder, clips, code):
    code(0, 2)
    run("train", "speech")
    run("prefill", "speech")
    coding = checkout.open_clip(coder, clips[4])
    Job.objects.all().delete()
    editing.submit(coder, coding, editing.Ticket(coding.revision), study.aus)
    stale = suggestion(clips[5]).pk
    runner.run_now(Job.objects.get(kind="retrain"))
    assert suggestion(clips[5]).pk != stale


def test_a_retrained_model_takes_over_when_it_is_better(study, clips, code):
    code(0, change=shuffled)
    assert "Two coded clips are needed" in retrain(study)["message"]
    run("train", "speech")
    first = registry.active_model(study)
    code(1, 2, 3, 4)
    assert retrain(study)["took_over"]
    assert suggestion(clips[5]).coder == str(registry.active_model(study)) != str(first)
    assert "every coding already" in retrain(study)["message"]


def test_retraining_waits_until_enough_codings_are_new(study, code, monkeypatch):
    monkeypatch.setattr(retraining, "MIN_NEW_SHARE", 0.5)
    code(0, 2, 4)
    training.train(study)
    code(1)
    assert "Too few codings are new" in retrain(study)["message"]
    code(3, change=shuffled)
    assert "no better" in retrain(study)["message"]
    code(5)
    assert "Too few codings are new" in retrain(study)["message"]


def test_a_retrained_model_that_is_worse_is_dropped(study, code):
    code(0, 2)
    run("train", "speech")
    code(4, 5, change=lambda labels: labels_from({au: labels.frames(au) == 0 for au in ("24", "25")}))
    assert "no better" in retrain(study)["message"]
    assert TrainedModel.objects.count() == 1


def test_a_model_of_one_subject_replaces_the_active_one_only_when_asked(study, clips, code):
    code(0, 2)
    run("train", "speech")
    broad = registry.active_model(study)
    assert "It is not active" in run("train", "speech", "--subject", "s0")
    study.subjects.filter(code="s1").update(allows_training=False)
    run("train", "speech")
    assert registry.active_model(study) == broad
    assert "It is the active model" in run("train", "speech", "--subject", "s0", "--activate")


def test_a_score_within_one_subject_is_marked_and_never_replaces_a_held_out_one(lead, code):
    def shown():
        (row,) = client_of(lead).get(f"{API}proof/").json()["methods"]
        return row["clips"], row["within_subject"], row["narrowed"]

    code(0, 1, 2, 4)
    evaluate = "evaluate", "speech", "--method", "priors"
    run(*evaluate, "--subject", "s0")
    assert shown() == (2, True, True)
    for page in (PAGE, "/studies/speech/proof/"):
        assert "within one subject" in client_of(lead).get(page).text
    run(*evaluate)
    run(*evaluate, "--subject", "s0")
    run(*evaluate, "--subject", "s0", "--subject", "s1")
    assert shown() == (4, False, False)


def test_a_renamed_subject_keeps_their_scores_and_their_place_in_a_model(study, lead, clips, code):
    code(0, 2)
    chosen = "--subject", "s0", "--subject", "s1"
    run("train", "speech", *chosen)
    run("evaluate", "speech", *chosen)
    client, trained, before = client_of(lead), TrainedModel.objects.get(), Evaluation.objects.get()
    studies.save_subject(None, clips[0].subject, code="z")
    card = client.get(f"{API}models/{trained.pk}/card/").json()
    assert card["model"]["choice"]["subjects"] == ["z", "s1"]
    assert card["evaluation"]["scores"]["subjects"]["z"] == before.scores["subjects"]["s0"]
    assert client.get(f"{PAGE}evaluations/{before.pk}/?subject=z&clip=c0").context["trace"].held_out
    assert "every coding already" in retrain(study)["message"]
    run("evaluate", "speech", "--method", "priors")
    compared = client.get(f"{API}comparison/", {"evaluation": [one.pk for one in Evaluation.objects.all()]})
    assert compared.json()["entries"][1]["test"]["subjects"] == 2


def test_a_release_cannot_be_learned_from_once_a_subject_in_it_stops_sharing(study, lead, clips, code):
    code(0, 2, 4)
    study.subjects.update(allows_sharing=True)
    making.start(lead, study, "v1")
    runner.drain(kind="release")
    study.subjects.filter(code="s0").update(allows_sharing=False)
    client_of(lead).delete(f"{API}subjects/s0/")
    with pytest.raises(CommandError, match="no longer consent to sharing: s0"):
        run("train", "speech", "--release", "v1")
    assert post(lead, "evaluations/", release="v1").status_code == 403
    assert "Release v1" not in client_of(lead).get(PAGE).text


def test_one_cancel_stops_all_that_train_and_evaluate_started(lead, code):
    code(0, 2)
    client_of(lead).post(PAGE, {"methods": ["fusion", "priors"], "train": "on"})
    asked = Job.objects.filter(user=lead).order_by("pk")
    client_of(lead).post(f"/jobs/{asked[0].pk}/cancel/")
    assert [job.state for job in asked] == ["cancelled"] * 3
