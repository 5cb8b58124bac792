import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.codebook import codebook, rules
from annotation.coding import checkout, editing
from annotation.domain import facs
from annotation.domain.codebook import clean_code, clean_key
from annotation.domain.errors import NotAllowed, UserError
from annotation.domain.labels import Interval, Labels
from annotation.domain.protocol import apply_protocol
from annotation.exports.selection import select
from annotation.models import Clip, Study
from annotation.studies import studies
from tests import lab
from tests.factories import client_of, submitted

OWN = ("EAD101", "AU18i", "AU18ii", "gaze_away", "ear", "rear", "AU3")


def add(study, code, **fields):
    return codebook.add_code(None, study, {"code": code, **fields})


@settings(max_examples=60, derandomize=True)
@given(st.sampled_from((*OWN, "18")), st.sampled_from(("", *facs.SIDES)), st.sampled_from(("", *"ABCDE")))
def test_every_score_of_a_studys_own_code_reads_back(code, side, intensity):
    assert facs.parse_score(f"{side}{code}{intensity}", OWN) == (code, side, intensity)


@pytest.mark.parametrize(
    ("written", "code"),
    [
        (" ead101", "EAD101"),
        ("18I", "AU18i"),
        ("AU 18i", "AU18i"),
        ("AU12", "12"),
        ("3", "AU3"),
        ("ok", "ok"),
    ],
)
def test_a_code_is_known_again_however_it_is_spelled(written, code):
    assert clean_code(written, OWN) == code


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("gaze away", "letters, digits"),
        ("AU1+2", "AU1_2"),
        ("x" * 41, "up to 40"),
        ("AU18a", "AU18 with intensity A"),
        ("Lear", "ear with side L"),
        ("gaze_awayB", "gaze_away with intensity B"),
        ("frame", "something else"),
        ("", "missing"),
    ],
)
def test_a_code_that_would_be_misread_is_refused(written, cause):
    with pytest.raises(UserError, match=cause):
        clean_code(written, OWN)


def test_a_key_is_stored_as_the_editor_names_it_and_serves_one_code(study):
    assert clean_key("shift - alt+g") == "Alt+Shift+G"
    add(study, "gaze_away", key="g")
    for key, cause in (
        ("G", "cannot both have the key G"),
        ("b", "intensities"),
        ("Ctrl+G", "cannot be a key"),
    ):
        with pytest.raises(UserError, match=cause):
            add(study, "groom", key=key)
    assert not study.codes.filter(code="groom").exists()


def test_exclusions_hold_both_ways_and_follow_a_code_that_is_respelled_or_taken_out(study):
    assert rules.exclusions(study) == [("24", "25"), ("26", "27")]
    add(study, "pout", excludes=["AU18", "20"])
    codebook.change_code(None, study, "pout", {"code": "AU18i"})
    codebook.remove_code(None, study, "20")
    codebook.change_code(None, study, "25", {"excludes": []})
    assert set(rules.exclusions(study)) == {("18", "AU18i"), ("26", "27")}
    assert study.codes.get(code="AU18i").excludes == ["18"]


def test_a_code_with_labels_can_be_retired_and_brought_back_but_not_taken_out(study, clip):
    add(study, "EAD101", name="ears forward")
    coding = submitted(clip, "ana", [("EAD101", 3, 9)])
    with pytest.raises(UserError, match=r"EAD101 has labels.*Retire"):
        codebook.remove_code(None, study, "EAD101")
    codebook.change_code(None, study, "EAD101", {"retired": True})
    studies.change_study(None, study, aus=["25"])
    assert study.aus == ["25"]
    codebook.change_code(None, study, "ead101", {"retired": False})
    assert study.aus == ["25", "EAD101"]
    assert coding.submissions.get().labels().events("EAD101") == [(3, 9)]


def test_the_order_that_a_lead_gave_outlasts_new_codes(study):
    studies.change_study(None, study, aus=["4", "12"])
    studies.change_study(None, study, aus=["4", "12", "6"])
    assert study.aus == ["4", "6", "12"]
    add(study, "gaze_away")
    codebook.move_group(None, study, codebook.OWN_GROUP, -1)
    codebook.move_code(None, study, "6", -1)
    codebook.add_facs_codes(None, study, ["1"])
    assert study.codes.aus() == ["6", "4", "gaze_away", "12", "1"]


def test_a_study_keeps_one_code_and_the_standard_protocol_keeps_speech(db):
    study = studies.create_study(None, "talk", ["12"], protocol="standard")
    with pytest.raises(UserError, match="needs code 50"):
        codebook.change_code(None, study, "50", {"retired": True})
    with pytest.raises(UserError, match="at least one"):
        codebook.remove_code(None, studies.create_study(None, "one", ["12"]), "12")


def test_only_a_lead_changes_the_codebook(study, coder):
    with pytest.raises(NotAllowed):
        codebook.add_code(coder, study, {"code": "gaze_away"})


@pytest.mark.parametrize(
    ("event", "fault"),
    [
        (("25", 2, 4), "AU25 at frames 2-4 needs an intensity"),
        (("25", 2, 4, "present", "B", "L"), "AU25 at frames 2-4 takes no side"),
    ],
)
def test_a_coding_that_breaks_a_codes_rules_cannot_be_submitted(study, clip, coder, event, fault):
    codebook.change_code(None, study, "25", {"needs_intensity": True, "takes_side": False})
    coding = checkout.open_clip(coder, clip)
    lab.mark(coder, coding, event, ("25", 10, 12, "unscorable"), ("26", 1, 2))
    with pytest.raises(UserError, match=fault):
        editing.submit(coder, coding, editing.Ticket(coding.revision))


def test_a_hidden_part_of_the_face_makes_the_own_codes_in_it_unscorable(study):
    for code, region in (("AU18i", "Lower face"), ("gaze_away", "Eyes"), ("groom", "Head")):
        add(study, code, region=region)
    labels = Labels(2, (Interval("72", 0, 0), Interval("73", 1, 1)), frozenset(study.aus))
    masked = apply_protocol(labels, study.aus, standard=False)
    assert [masked.frames(code).tolist() for code in study.aus[-3:]] == [[-2, -2], [0, -2], [0, 0]]
    assert [facs.view_of(code) for code in study.aus[-3:]] == ["mouth", "eyes", "frame"]


def test_a_suggested_event_of_a_point_code_is_one_frame(study):
    add(study, "bark", kind="point")
    fitted = rules.fitted(study)(Labels(20, (Interval("bark", 3, 9), Interval("25", 3, 9))))
    assert (fitted.events("bark"), fitted.events("25")) == ([(3, 3)], [(3, 9)])


def test_the_api_adds_changes_orders_and_removes_codes(study, lead, coder):
    client, codes = client_of(lead), f"/api/studies/{study}/codes/"
    made = client.post(codes, {"code": "gaze_away", "group": "Gaze", "excludes": ["25"]}, "application/json")
    assert (made.status_code, made.json()["name"], made.json()["region"]) == (201, "gaze away", "Whole face")
    assert client.post(codes, {"code": "Gaze_Away"}, "application/json").status_code == 400
    assert client.patch(f"{codes}AU25/", {"name": "open"}, "application/json").json()["name"] == "open"
    order = {"codes": ["gaze_away", "18"]}
    assert client.put(f"/api/studies/{study}/codebook/order/", order, "application/json").status_code == 200
    assert client.delete(f"{codes}20/").status_code == 204
    assert client_of(coder).delete(f"{codes}22/").status_code == 403
    listed = client_of(coder).get(codes).json()["results"]
    assert [row["code"] for row in listed] == ["gaze_away", "22", "24", "25", "26", "27", "18"]


def test_submitting_neither_finishes_nor_loses_the_marks_of_a_retired_code(study, clip, coder):
    add(study, "gaze_away")
    coding = checkout.open_clip(coder, Clip.objects.get())
    lab.mark(coder, coding, ("gaze_away", 2, 3), ("25", 1, 2))
    codebook.change_code(None, coding.clip.study, "gaze_away", {"retired": True})
    editing.submit(coder, coding, editing.Ticket(coding.revision))
    selection = select(None, Study.objects.get(), "curated")
    assert "gaze_away" in selection.aus
    assert coding.submissions.get().labels().frames("gaze_away")[:5].tolist() == [-1, -1, 1, 1, -1]
