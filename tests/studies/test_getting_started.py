import pytest
from django.urls import reverse

from annotation.codebook import codebook
from annotation.domain import facs
from annotation.models import Study
from annotation.studies import studies
from annotation.studies.next_steps import steps_of
from tests.factories import bare_clip, client_of, member, submitted


@pytest.mark.parametrize(
    ("kind", "aus", "protocol"),
    [
        ("speech", [*facs.SPEECH_AUS], "articulatory"),
        ("emotion", [*facs.PRESETS["Emotion"], "50"], "standard"),
        ("pain", ["4", "6", "7", "9", "10", "43", "50"], "standard"),
    ],
)
def test_the_kind_of_a_new_study_sets_its_codes_and_protocol(lead, kind, aus, protocol):
    hidden_fields = {"protocol": "articulatory", "aus": ["1"]}
    client_of(lead).post("/new-study/", {"name": "page", "kind": kind, **hidden_fields})
    client_of(lead).post("/api/studies/", {"name": "api", "kind": kind}, "application/json")
    assert [(study.aus, study.protocol) for study in Study.objects.filter(kind=kind)] == [(aus, protocol)] * 2


def test_a_study_of_dogs_starts_with_its_own_codes_and_those_of_another_study(study, lead):
    codebook.add_code(None, study, {"code": "EAD101", "name": "ears forward"})
    form = {"name": "dogs", "kind": "own", "no_face": "on"}
    assert "at least one" in client_of(lead).post("/new-study/", form).text
    client_of(lead).post("/new-study/", form | {"own_codes": "bark, AU145", "codebook_of": study.pk})
    dogs = Study.objects.get(name="dogs")
    assert dogs.aus == [*study.aus, "bark", "AU145"]
    assert (dogs.code_names["EAD101"], dogs.tracks_faces) == ("ears forward", False)


def test_saving_the_settings_leaves_the_codebook_as_it_is(study, lead):
    codebook.add_code(None, study, {"code": "gaze_away"})
    form = {"name": "talk", "protocol": "articulatory", "on_withdrawal": "erase", "tracks_faces": "on"}
    client_of(lead).post(f"/studies/{study}/settings/", form)
    assert Study.objects.get(name="talk").aus == [*facs.SPEECH_AUS, "gaze_away"]


def test_the_first_page_shows_a_lead_the_next_step_until_it_is_done(db):
    study = studies.create_study(None, "heat", kind="pain")
    client = client_of(member(study, "lea", "lead"))

    def next_step():
        return client.get("/studies/heat/").context["next_step"].title

    assert next_step() == "Add recordings"
    first, second = bare_clip(study), bare_clip(study, name="c2")
    assert next_step() == "Set up the trials"
    submitted(first, "ana", [])
    assert next_step() == "Set up double coding"
    submitted(first, "ben", [], "second")
    assert next_step() == "Code the other clips"
    submitted(second, "ana", [])
    assert next_step() == "Export the results"
    assert all(client.get(reverse(step.page, args=["heat"])).status_code == 200 for step in steps_of(study))
    assert "Next step" not in client_of(member(study, "cy")).get("/studies/heat/").text
    assert "Next step" not in client.post("/studies/heat/hide-steps/", follow=True).text
