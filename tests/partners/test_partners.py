import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.coding import checkout
from annotation.core import permissions
from annotation.domain.errors import UserError
from annotation.jobs import runner
from annotation.media import stored
from annotation.models import Clip
from annotation.partners import naming, spotting
from annotation.studies import studies
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials
from tests.factories import bare_clip, client_of, excerpt_of, submitted
from tests.media.scenes import NOSE
from tests.planted import CONDITION, condition_sign


def side_of(subject):
    x = stored.read_points(Clip.objects.get(subject__code=subject).folder)[:, NOSE, 0]
    return "left" if (x < 320).all() else "right" if (x > 320).all() else "both"


@pytest.fixture
def child(clip):
    naming.name_faces(None, clip, ["mother", "child"])
    return Clip.objects.get(subject__code="child")


@given(st.integers(1, 10**7))
def test_few_frames_are_searched_however_long_the_recording(count):
    frames = spotting.sampled_frames(count)
    assert 1 <= len(set(frames)) == len(frames) <= 5
    assert all(0 <= frame < count for frame in frames)


def test_the_clip_list_and_the_details_say_that_there_are_several_faces(clip, lead):
    for url in ("/studies/speech/", "/studies/speech/clips/mother/talk/details/"):
        page = client_of(lead).get(url).text
        assert "2 faces" in page
        assert f"/faces/{clip.pk}/" in page


def test_a_blinded_coder_is_not_told_the_partners_name(clip, coder):
    studies.change_study(None, clip.study, hides_names=True)
    naming.name_faces(None, clip, ["mother", CONDITION])
    submitted(Clip.objects.get(subject__code=CONDITION), "coder", [("25", 2, 3)], user=coder)
    client, api = client_of(coder), f"/api/clips/{clip.pk}/"
    answers = [client.get(f"{api}partners/"), client.post(f"{api}editor/"), client.get("/studies/speech/")]
    assert len(answers[0].json()) == 1
    assert [(answer.status_code, condition_sign(answer)) for answer in answers] == [(200, None)] * 3


def test_a_named_face_is_tracked_as_its_own_subject_in_the_same_recording(clip, lead):
    client, url = client_of(lead), f"/api/clips/{clip.pk}/faces/"
    assert [face["subject"] for face in client.get(url).json()] == ["mother", ""]
    for _ in range(2):
        named = client.put(url, {"subjects": ["mother", "child"]}, "application/json")
    assert [face["subject"] for face in named.json()] == ["mother", "child"]
    runner.drain(kind="prepare_clip")
    assert (side_of("mother"), side_of("child")) == ("left", "right")
    assert clip.study.recordings.get().appearances.count() == 2


def test_a_subject_who_was_taken_for_the_larger_face_is_tracked_again(clip, lead):
    page = f"/studies/speech/faces/{clip.pk}/"
    assert client_of(lead).post(page, {"face1": "child", "face2": "mother"}).status_code == 302
    runner.drain(kind="prepare_clip")
    runner.drain(kind="track_face")
    assert (side_of("mother"), side_of("child")) == ("right", "left")


def test_the_partner_gets_the_same_trials_without_the_labels(clip):
    _, (trial, _) = add_trials(
        None, clip.study, [Trial(clip, "a", 1, 4, {"toy": "new"}), Trial(clip, "b", 6, 9)]
    )
    submitted(trial, "ana", [("25", 0, 1)])
    naming.name_faces(None, trial, ["mother", "child"])
    made = Clip.objects.filter(subject__code="child").order_by("name")
    assert [(t.name, t.first_frame, t.last_frame, t.attributes, t.codings.count()) for t in made] == [
        ("a", 1, 4, {"toy": "new"}, 0),
        ("b", 6, 9, {}, 0),
    ]


@pytest.mark.parametrize(
    ("codes", "cause"),
    [
        (["mother"], "one code for each face"),
        (["mother", "mother"], "cannot both"),
        (["father", "child"], "which face is subject mother"),
        (["mother", "a/b"], "slash"),
        (["aunt", "mother"], "already a clip aunt/talk"),
    ],
)
def test_names_that_cannot_be_right_change_nothing(clip, codes, cause):
    bare_clip(clip.study, "aunt", "talk")
    with pytest.raises(UserError, match=cause):
        naming.name_faces(None, clip, codes)
    assert list(clip.recording.appearances.values_list("face_box", flat=True)) == [None]


def test_looking_in_a_frame_that_does_not_exist_keeps_the_faces(clip, lead):
    answer = client_of(lead).post(f"/api/clips/{clip.pk}/faces/", {"frame": 12}, "application/json")
    assert answer.status_code in (400, 404)
    assert len(spotting.read_faces(clip.folder)) == 2


def test_coders_get_neither_the_names_nor_the_partners_labels(clip, child, coder):
    submitted(child, "ana", [("25", 2, 3)])
    client, api = client_of(coder), f"/api/clips/{clip.pk}/"
    for url in (
        f"{api}faces/",
        f"{api}faces/thumbnail/",
        f"{api}joint.csv",
        f"/studies/speech/faces/{clip.pk}/",
    ):
        assert client.get(url).status_code == 403
    assert client.get(f"{api}partners/").json() == []


def test_the_joint_table_has_both_on_the_recordings_clock(clip, child, lead):
    submitted(clip, "ana", [("25", 2, 3), ("25", 5, 5, "unscorable")])
    submitted(excerpt_of(child, 3, 6), "ben", [("25", 1, 2)])
    text = client_of(lead).get(f"/api/clips/{clip.pk}/joint.csv").text
    rows = list(csv.DictReader(io.StringIO(text)))
    assert [row["mother.AU25"] for row in rows] == [*"00110", "unscorable", *"000000"]
    assert [row["child.AU25"] for row in rows] == [*[""] * 3, *"0110", *[""] * 5]
    assert [row["child.clip"] for row in rows[2:4]] == ["", "part"]
    assert [float(row["time"]) for row in rows] == pytest.approx(
        stored.read_clock(clip.folder).starts, abs=1e-3
    )
    assert permissions.has_been_shown(lead, child)


@pytest.mark.parametrize("blind_on", ["mother", "child"])
def test_whoever_codes_either_of_them_blind_sees_no_partner_labels(clip, child, lead, blind_on):
    submitted(clip, "ana", [("25", 2, 3)])
    submitted(child, "ana", [("25", 2, 3)])
    checkout.start_blind(lead, Clip.objects.get(subject__code=blind_on))
    client = client_of(lead)
    assert "onset" not in client.get(f"/api/clips/{clip.pk}/partners/").text
    assert client.get(f"/api/clips/{clip.pk}/joint.csv").status_code == 403


def test_a_lead_names_a_face_and_sees_the_partners_labels_only_on_asking(desk, clip, lead):
    desk.user = lead
    desk.log_in()
    page = desk.page
    page.goto(f"{desk.url}/studies/speech/faces/{clip.pk}/")
    page.get_by_role("combobox", name="Face 2").fill("child")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Download the joint table").wait_for()
    child = Clip.objects.get(subject__code="child")
    submitted(child, "ana", [("25", 4, 7)])
    desk.open(excerpt_of(clip, 3, 10))
    assert not permissions.has_been_shown(lead, child)
    with page.expect_response("**/partners/") as answer:
        page.get_by_role("button", name="Show their labels").click()
    assert [(i["onset"], i["offset"]) for i in answer.value.json()[0]["intervals"]] == [(1, 4)]
    page.wait_for_selector('[data-lane="Partner-25"]')
    assert permissions.has_been_shown(lead, child)
