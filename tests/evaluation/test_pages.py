"""The Models page, the cards and the comparison, on a small study of drawn faces."""

import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import fromstring

import numpy as np
import pytest

from annotation import speech
from annotation.domain.speech import Speech
from annotation.jobs import runner
from annotation.models import Coding, Exposure, Job
from annotation.studies import studies
from models_app.evaluation import evaluating, views
from models_app.evaluation.plots.network import network
from models_app.ml.base import Graph, Link
from models_app.ml.methods.methods import METHODS
from models_app.models import Evaluation, TrainedModel
from models_app.training import registry, training
from models_app.training.datasets import DataSelection
from tests import factories
from tests.ml.conftest import clips, code  # noqa: F401

# ruff: noqa: F811
PAGE, API = "/studies/speech/models/", "/api/studies/speech/"


@pytest.fixture(autouse=True)
def _one_process(settings):
    settings.JOB_PROCESSES = 1


@pytest.fixture(scope="module")
def examples(examples):
    """Two clips of each subject."""
    return [replace(e, recording=replace(e.recording, name=f"c{n}")) for e in examples for n in range(2)]


@pytest.fixture
def browser(lead):
    return factories.client_of(lead)


@pytest.fixture
def trained(study, code):
    code(0, 1, 2, 3, 4)
    return training.train(study, "ctbn")


@pytest.fixture
def evaluations(study, trained):
    return evaluating.evaluate(study, ["ctbn", "ctbn-f"])


def compared(*evaluations):
    return "comparison/?" + "&".join(f"evaluation={made.pk}" for made in evaluations)


def test_every_method_is_offered_and_the_default_comes_first_and_ticked(browser, code):
    assert "nothing to learn from yet" in browser.get(PAGE).text
    code(0)
    offered = re.findall(r'name="methods" value="([^"]+)"( checked)?', browser.get(PAGE).text)
    assert offered[0] == ("fusion", " checked")
    assert sorted(name for name, _ in offered) == sorted(METHODS)


def test_the_form_trains_and_evaluates_on_the_chosen_subjects(browser, code):
    code(*range(6))
    browser.post(
        PAGE, {"methods": ["ctbn"], "subjects": ["s0", "s1"], "extra_subjects": ["s2"], "train": "on"}
    )
    assert browser.get(PAGE).text.count(">Cancel<") == 2
    runner.drain()
    model, made = TrainedModel.objects.get(), Evaluation.objects.get()
    assert (model.clip_count, sorted(made.scores["subjects"])) == (6, ["s0", "s1"])
    card = browser.get(f"{PAGE}{model.pk}/")
    assert (card.context["evaluation"], card.context["outdated"]) == (made, False)
    assert browser.get(PAGE).context["models"][0].mean_f1 == made.mean_f1


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({"subjects": ["s1"]}, "Tick at least one method"),
        ({"methods": ["ctbn", "magic"], "subjects": ["s1"]}, "no method called"),
        ({"methods": ["ctbn"], "subjects": ["s1"], "release": "v9"}, "v9"),
    ],
)
def test_a_refused_form_starts_nothing_and_keeps_its_ticks(browser, code, asked, reason):
    code(*range(4))
    answer = browser.post(PAGE, {**asked, "train": "on"})
    assert answer.status_code == 400
    assert reason in answer.context["problem"]
    assert 'name="subjects" value="s1" checked' in answer.text
    assert not Job.objects.filter(kind__in=["train", "evaluate"]).exists()


def test_a_card_says_when_its_scores_rest_on_other_labels_and_renews_them(browser, study, evaluations, code):
    code(5)
    card = f"{PAGE}{training.train(study, 'ctbn').pk}/"
    assert "not quite those that this model learned from" in browser.get(card).text
    browser.post(card + "evaluate/")
    runner.drain()
    context = browser.get(card).context
    assert (context["evaluation"].clip_count, context["outdated"]) == (6, False)


def test_a_card_takes_no_scores_from_occluded_faces_or_other_clips(browser, study, trained):
    evaluating.evaluate(study, ["ctbn"], occluded=True)
    evaluating.evaluate(study, ["ctbn"], DataSelection(subjects=["s0", "s1"]))
    assert browser.get(f"{API}models/{trained.pk}/card/").json()["evaluation"] is None


def test_a_card_shows_each_subjects_scores_the_curves_and_the_network(browser, trained, evaluations):
    page = browser.get(f"{PAGE}{trained.pk}/?measure=tpr").text
    row = re.search(r'<th scope="row">s1</th>(.*?)</tr>', page)[1]
    scores = evaluations[0].scores["subjects"]["s1"]["aus"]
    expected = ["–" if scores[au]["tpr"] is None else f"{scores[au]['tpr']:.2f}" for au in trained.aus]
    assert re.findall(r">([^<]+)</td>", row) == expected
    assert "ROC of AU25" in page
    assert "Phoneme depends on AU18 + " in page
    card = browser.get(f"{API}models/{trained.pk}/card/").json()
    assert card["network"]["nodes"]["Phoneme"] == "phoneme"
    assert (card["evaluation"]["id"], card["same_labels"]) == (evaluations[0].pk, True)
    assert not Exposure.objects.exists()


def test_a_drawing_has_an_arrow_for_every_link():
    nodes = {"AU25": "au", "AU9": "au", "Phoneme": "phoneme", "AU9 measured": "measurement"}
    links = [
        Link("AU9", "Phoneme", True, True),
        Link("AU9", "AU25"),
        Link("AU25", "AU9"),
        Link("AU9", "AU9 measured"),
    ]
    drawn = fromstring(str(network(Graph(nodes, links))))
    assert [title.text for title in drawn.findall(".//{*}title")] == [
        "Phoneme depends on AU9 a frame before (expert link)",
        "AU25 depends on AU9",
        "AU9 depends on AU25",
        "AU9 measured",
        "Phoneme",
        "AU9",
        "AU25",
    ]


def test_a_tested_clip_shows_its_held_out_probabilities_a_window_at_a_time(
    browser, lead, trained, evaluations, clips, examples, monkeypatch
):
    monkeypatch.setattr(views, "FRAMES_SHOWN", 10)
    context = browser.get(f"{PAGE}{trained.pk}/?subject=s1&clip=c0&frame=10").context
    assert [context[name] for name in ("earlier", "first", "later")] == [0, 10, 20]
    assert list(Exposure.objects.values_list("user", "clip")) == [(lead.pk, clips[2].pk)]
    answer = browser.get(f"{API}evaluations/{evaluations[0].pk}/clips/{clips[2].pk}/").json()
    column = context["trace"].probabilities[:, trained.aus.index("25")]
    assert answer["held_out"]
    assert answer["probabilities"]["25"] == pytest.approx(column.tolist(), abs=1e-4)
    assert answer["labels"]["25"] == examples[2].labels.frames("25").tolist()


def test_a_model_runs_on_any_clip_and_again_when_its_phonemes_change(browser, trained, clips, examples):
    address = f"{API}models/{trained.pk}/clips/{clips[5].pk}/"
    assert browser.get(address).status_code == 404
    card = browser.post(f"{PAGE}{trained.pk}/clips/{clips[5].pk}/").url.removesuffix("#trace")
    runner.drain()
    assert "The probability of AU25" in browser.get(card).text
    answer = browser.get(address).json()
    parted, truth = np.array(answer["probabilities"]["25"]), examples[5].labels.frames("25")
    assert parted[truth == 1].mean() > parted[truth == 0].mean() + 0.3
    assert (answer["held_out"], answer["labels"]) == (False, None)
    speech.store_speech(
        clips[5], Speech(phones=examples[5].recording.speech.phones[:3]), speech.Source.SYNTHETIC
    )
    assert "Run the model on this clip" in browser.get(card).text


def test_methods_are_compared_by_subject_with_the_best_and_with_the_coders(
    browser, evaluations, clips, examples
):
    assert browser.get(API + compared(*evaluations)).json()["coders"] is None
    events = [(i.au, i.onset, i.offset) for i in examples[0].labels.intervals]
    but_au24 = [event for event in events if event[0] != "24"]
    factories.submitted(clips[0], "ben", [*but_au24, ("24", 0, 0)], "second")
    joint, factored = evaluations
    answer = browser.get(f"{API}{compared(*evaluations)}&reference={factored.pk}").json()
    means = [entry["evaluation"]["mean_f1"] for entry in answer["entries"]]
    assert means == sorted(means, reverse=True)
    assert (answer["reference"], answer["same_labels"], answer["coders"]["aus"]["25"]) == (
        factored.pk,
        True,
        1,
    )

    def subject_means(made):
        each = (subject["aus"] for subject in made.scores["subjects"].values())
        averaged = made.scores["averaged_aus"]
        return np.array([np.mean([aus[au]["f1"] for au in averaged if aus[au]["events"]]) for aus in each])

    (entry,) = (entry for entry in answer["entries"] if entry["evaluation"]["id"] == joint.pk)
    assert entry["test"]["subjects"] == 3
    assert entry["test"]["difference"] == pytest.approx(
        (subject_means(joint) - subject_means(factored)).mean()
    )
    page = browser.get(PAGE + compared(*evaluations))
    assert page.context["comparison"].reference.evaluation.mean_f1 == means[0]
    assert "Coder to coder" in page.text


def test_a_comparison_across_different_labels_says_so(browser, study, evaluations):
    (alone,) = evaluating.evaluate(study, ["ctbn"], DataSelection(subjects=["s0"]))
    page = browser.get(PAGE + compared(evaluations[0], alone)).text
    assert "do not all rest on the same labels" in page
    assert "one subject is too few" in page
    assert f"ctbn (no. {alone.pk})" in page


def test_a_comparison_of_nothing_or_of_another_studys_scores_is_refused(browser, lead, evaluations):
    factories.member(studies.create_study(None, "other"), lead.username, "lead")
    assert browser.get(f"/studies/other/models/{compared(*evaluations)}").status_code == 404
    for query in ("", "evaluation=x", f"evaluation={10**30}", f"evaluation={evaluations[0].pk}&reference=0"):
        assert browser.get(f"{PAGE}comparison/?{query}").status_code == 400


def test_a_downloaded_model_loads_into_another_study_with_its_card(browser, lead, trained):
    factories.member(studies.create_study(None, "other"), lead.username, "lead")
    file = BytesIO(browser.get(f"{API}models/{trained.pk}/file/").getvalue())
    page = browser.post("/studies/other/models/load/", {"file": file}, follow=True).text
    assert all(words in page for words in ("5 clips", "in speech", "s0, s1, s2", "The learned network"))
    refused = browser.post(PAGE + "load/", {"file": BytesIO(b"not a zip")}, follow=True)
    assert "not a facslab model" in refused.text


def test_coders_see_none_of_it_and_viewers_start_no_training(study, coder, trained, evaluations, clips):
    viewer, client = factories.client_of(factories.member(study, "vi", "viewer")), factories.client_of(coder)
    pages = ["", f"{trained.pk}/", f"evaluations/{evaluations[0].pk}/", compared(*evaluations)]
    for address in (*(PAGE + page for page in pages), f"{API}models/{trained.pk}/card/"):
        assert (client.get(address).status_code, viewer.get(address).status_code) == (403, 200)
    assert client.post(f"{API}models/{trained.pk}/clips/{clips[0].pk}/").status_code == 403
    for action in ("", "prefill/", "load/", f"{trained.pk}/evaluate/", f"{trained.pk}/activate/"):
        assert viewer.post(PAGE + action, {"methods": ["ctbn"]}).status_code == 403


def test_someone_coding_a_clip_blind_sees_no_probabilities_for_it(browser, lead, trained, clips):
    address = f"{API}models/{trained.pk}/clips/{clips[5].pk}/"
    browser.post(address)
    runner.drain()
    Coding.objects.create(clip=clips[5], user=lead, coder="lead", kind="primary", blind=True)
    assert browser.get(address).status_code == 403
    page = browser.get(f"{PAGE}{trained.pk}/?subject=s2&clip=c1").text
    assert "still coding s2/c1 blind" in page
    assert "The probability of" not in page


def test_a_retired_models_card_shows_only_why(browser, trained, evaluations, clips):
    registry.retire_all_holding(clips[0].subject, "A subject withdrew.", erase=True)
    page = browser.get(f"{PAGE}{trained.pk}/").text
    assert "A subject withdrew." in page
    assert "s0" not in re.sub(r"hx-headers='.*?'|value=\".*?\"", "", page)
    assert browser.get(f"{API}models/{trained.pk}/clips/{clips[5].pk}/").status_code == 409
    assert browser.get(PAGE).status_code == 200
