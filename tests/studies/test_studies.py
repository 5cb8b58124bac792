import pytest

from annotation.coding import editing
from annotation.domain.errors import UserError
from annotation.domain.labels import Labels
from annotation.models import Study
from annotation.studies import studies
from tests.factories import bare_clip, client_of, submitted


def test_a_study_made_on_the_page_is_led_by_its_maker(coder):
    form = {"name": "Pain ü 1", "protocol": "standard", "aus": ["43", "4"]}
    page = client_of(coder).post("/new-study/", form, follow=True)
    assert "Drop in your videos" in page.text
    assert Study.objects.get(name="Pain ü 1").aus == ["4", "43", "50"]


@pytest.mark.parametrize(("name", "cause"), [("SPEECH", "already"), ("a/b", "slash"), ("..", "needs a name")])
def test_a_name_that_cannot_work_is_refused(lead, name, cause):
    answer = client_of(lead).post("/api/studies/", {"name": name}, "application/json")
    assert answer.status_code == 400
    assert cause in answer.json()["detail"]


def test_an_au_that_has_labels_stays_in_the_study(study, clip):
    submitted(clip, "first", [("25", 1, 2)])
    with pytest.raises(UserError, match="AU25 has labels"):
        studies.change_study(None, study, aus=["18"])
    assert "25" in Study.objects.get().aus


def test_only_a_lead_changes_a_study(coder, clip):
    client = client_of(coder)
    for url in ("/api/studies/speech/", "/api/studies/speech/subjects/s1/", f"/api/clips/{clip.pk}/"):
        assert client.patch(url, {"name": "x", "code": "x"}, "application/json").status_code == 403


def test_subjects_have_free_attributes_that_can_be_searched_and_stay_text(lead, clip):
    client = client_of(lead)
    client.post(
        "/studies/speech/new-subject/", {"code": "s2", "attributes": "accent: <b>Scottish</b>\n\nage: 24"}
    )
    (found,) = client.get("/api/studies/speech/subjects/?q=scottish").json()["results"]
    assert found["attributes"] == {"accent": "<b>Scottish</b>", "age": "24"}
    assert "&lt;b&gt;Scottish" in client.get("/studies/speech/subjects/").text


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("", ["a", "b", "c"]),
        ("q=BLUE+bin", ["a"]),
        ("subject=s2", ["c"]),
        ("tag=clean", ["a", "b"]),
        ("stage=submitted", ["b"]),
        ("tag=clean&stage=not+coded", ["a"]),
    ],
)
def test_clips_can_be_searched_and_filtered(study, lead, query, names):
    bare_clip(study, "s1", "a", transcript="bin blue")
    submitted(bare_clip(study, "s1", "b"), "first", [])
    bare_clip(study, "s2", "c")
    client = client_of(lead)
    client.post("/studies/speech/tag/?subject=s1", {"name": "Clean"})
    assert [c["name"] for c in client.get(f"/api/studies/speech/clips/?{query}").json()["results"]] == names
    assert [c.name for c in client.get(f"/studies/speech/?{query}").context["clips"]] == names


def test_suggestions_that_code_nothing_are_not_called_pre_filled(study, lead):
    faceless, still = bare_clip(study, "s1", "a"), bare_clip(study, "s1", "b")
    editing.store_suggestions([(faceless, Labels(100)), (still, Labels(100, coded={"25"}))], "priors")
    listed = client_of(lead).get("/api/studies/speech/clips/").json()["results"]
    assert [clip["stage"] for clip in listed] == ["not coded", "pre-filled"]
