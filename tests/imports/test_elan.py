"""ELAN as it is used. At 25 frames a second, 200-400 ms are frames 5-9."""

import pytest

from annotation.domain.errors import UserError
from tests.imports.elan_files import eaf, tier
from tests.imports.reading import codings_in, unread

EARLY, LATE = (200, 400, "x"), (800, 1000, "x")


@pytest.fixture
def file(tmp_path):
    return tmp_path / "c2.eaf"


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ([tier("AU12 smile", (200, 400, "2")), tier("AU4 frown", (200, 400, "4"))], "4D 5-9, 12B 5-9"),
        ([tier("AU1", (200, 400, "1"), (400, 600, "3"), (800, 1000, "0"))], "1A 5-9, 1C 10-14"),
        ([tier("AU4", (200, 400, "4")), tier("AU1", (200, 400, "1"))], "1 5-9, 4 5-9"),
        ([tier("AU12_intensity", (200, 400, "1"))], "12A 5-9"),
        ([tier("Action Unit 06", (200, 400, "left, C"))], "L6C 5-9"),
        ([tier("Lip corner puller", EARLY), tier("AU1+2", (200, 400, "B"))], "1B 5-9, 2B 5-9, 12 5-9"),
        ([tier("AU12 left", (200, 600, "B")), tier("AU12R", (400, 600, "C"))], "L12B 5-9, 12C 10-14"),
        (
            [tier("FACS upper", (200, 400, "1, 2")), tier("FACS lower", (200, 400, "12L"))],
            "1 5-9, 2 5-9, L12 5-9",
        ),
        ([tier("Lip corner (12)", (200, 400, "2"))], "12B 5-9"),
        ([tier("Mimik", (200, 400, "AU6 + AU12"))], "6 5-9, 12 5-9"),
        ([tier("AU12", (200, 280, "onset"), (280, 320, "apex"), (320, 400, "offset"))], "12 5-9 apex 7"),
        ([tier("AU12", EARLY), tier("AU12 intensity", (200, 400, "4"))], "12D 5-9"),
    ],
)
def test_a_tier_is_read_by_its_name_and_its_labels(file, tiers, expected):
    assert codings_in(file, eaf(*tiers)) == {"": expected}


@pytest.mark.parametrize(
    ("children", "expected"),
    [
        ([tier("strength", ("FACS0", "2"))], "6B 5-14, 12B 5-14"),
        ([tier("Intensity", ("FACS0", "B+D")), tier("Seite", ("FACS0", "R"))], "R6B 5-14, R12D 5-14"),
        ([tier("AU12 int", (200, 400, "A"), (400, 600, "C"))], "6 5-14, 12A 5-9, 12C 10-14"),
        ([tier("AU12 int", ("FACS0", "A"), ("FACS0", "C"))], "6 5-14, 12A 5-9, 12C 10-14"),
        ([tier("AU12 int", (200, "between", "A"), ("between", 600, "C"))], "6 5-14, 12A 5-9, 12C 10-14"),
        ([tier("phase", (200, 320, "onset"), (320, 600, "apex"))], "6 5-14 apex 8, 12 5-14 apex 8"),
        ([tier("AU12 Stärke", ("FACS0", "2"))], "6 5-14, 12B 5-14"),
        ([tier("FACS comments", ("FACS0", "4"))], "6 5-14, 12 5-14"),
    ],
)
def test_child_tiers_give_intensity_side_and_apex(file, children, expected):
    children = [(name, annotations, {"parent_ref": "FACS"}) for name, annotations, _ in children]
    assert codings_in(file, eaf(*children, tier("FACS", (200, 600, "6+12")))) == {"": expected}


def test_the_aus_that_subdivide_an_event_each_last_as_long_as_it(file):
    tiers = (
        tier("Event", (200, 600, "smile")),
        tier("AUs", ("Event0", "6"), ("Event0", "12"), parent_ref="Event"),
    )
    assert codings_in(file, eaf(*tiers)) == {"": "6 5-14, 12 5-14"}
    assert unread(file) == ["Event"]


@pytest.mark.parametrize(
    ("tiers", "question"),
    [
        ([tier("AU12", EARLY, participant="Ida"), tier("AU4", LATE, participant="Bo")], "Whose face is “Bo”"),
        ([tier("AU12@mother", EARLY), tier("AU12@infant", LATE)], "Whose face is “infant”"),
        ([tier("MOT_AU12", EARLY), tier("CHI_AU4", LATE)], "Is “CHI” a coder, or a face"),
        ([tier("AU12_A", EARLY), tier("AU12_B", LATE)], "Is “B” a coder, or a face"),
        ([tier("FACS", (0, 80, "1")), tier("FACS-kim", (200, 400, "6"))], "Is “kim” a coder, or a face"),
        ([tier("AU12", EARLY, annotator="ana"), tier("AU12 ", LATE)], "Who coded the others"),
        ([tier("FACS smile", (200, 400, "2"))], "what does the tier “FACS smile”"),
        ([tier("AU3", EARLY)], "what does the tier “AU3”"),
        ([tier("AU18i", EARLY)], "what does the tier “AU18i”"),
        ([tier("AU12", EARLY), tier("sure", ("AU120", "3"), parent_ref="AU12")], "the tier “sure”"),
        ([tier("AU12", (200, 400, "6"))], "“6” is AU 6, on the tier of AU12"),
        ([tier("AU12", ("lost", 400, "x"))], "it has no time"),
    ],
)
def test_what_is_in_doubt_is_not_guessed(file, tiers, question):
    with pytest.raises(UserError, match=question):
        codings_in(file, eaf(*tiers))


def test_answers_say_whose_face_and_which_coder(file):
    tiers = [
        tier("AU12@MOT", EARLY, participant="MOT", annotator="ana"),
        tier("int@MOT", ("AU12@MOT0", "C"), parent_ref="AU12@MOT"),
        tier("AU12@CHI", LATE, participant="CHI", annotator="ana"),
    ]
    assert codings_in(file, eaf(*tiers), readings={"name:mot": "face", "name:*": "skip"}) == {
        "ana": "12C 5-9"
    }
    tiers = tier("FACS_kim", (200, 400, "6")), tier("FACS_lou", (800, 1000, "6"))
    assert codings_in(file, eaf(*tiers), readings={"name:*": "coder"}) == {"kim": "6 5-9", "lou": "6 20-24"}


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ([tier("AU12", EARLY, annotator="ana"), tier("AU4", LATE)], {"ana": "4 20-24, 12 5-9"}),
        ([tier("AU12@ana", EARLY), tier("AU12@bo", LATE)], {"ana": "12 5-9", "bo": "12 20-24"}),
        ([tier("AU12 rater1", EARLY), tier("AU12 rater2", LATE)], {"rater1": "12 5-9", "rater2": "12 20-24"}),
        ([tier("AU12@CHI", EARLY), tier("speech", LATE, participant="MOT")], {"": "12 5-9"}),
    ],
)
def test_coders_are_told_apart_where_the_file_says_so(file, tiers, expected):
    assert codings_in(file, eaf(*tiers)) == expected


@pytest.mark.parametrize(
    ("media", "expected"),
    [
        ([("mic.wav", 400), ("c2.mp4", 0)], "12 5-9"),
        ([("wide.mp4", 0), ("day%201/C2.mp4", 400)], "12 15-19"),
        ([("renamed.mov", 400), ("mic.wav", 0)], "12 15-19"),
    ],
)
def test_times_count_from_the_origin_of_the_clips_own_video(file, media, expected):
    assert codings_in(file, eaf(tier("AU12", EARLY), media=media)) == {"": expected}


def test_of_two_videos_that_start_apart_the_user_says_which_is_the_clip(file):
    content = eaf(tier("AU12", EARLY), media=[("left.mp4", 0), ("right.mp4", 400)])
    with pytest.raises(UserError, match="Which one is the clip"):
        codings_in(file, content)
    assert codings_in(file, readings={"setting:video of c2.eaf": "right"}) == {"": "12 15-19"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AU12\tP1\t200\t400\t200\t3\n", {"": "12C 5-9"}),
        ("AU12\t7\t200\t400\t200\t3\t\t\n", {"": "12C 5-9"}),
        ("AU12\t200\t400\t2\n", {"": "12B 5-9"}),
        (
            "FACS\t\t0.0\t0\t0.2\t200\t0.2\t200\t12\nFACS\t\t1\t1000\t1.2\t1200\t0.2\t200\t4\n",
            {"": "4 25-29, 12 0-4"},
        ),
        (
            "AU12\t\t0.2\t0.4\tx\ta.eaf\tC:\\d\\a.eaf\nAU12\t\t0.8\t1.0\tx\tb.eaf\n",
            {"a": "12 5-9", "b": "12 20-24"},
        ),
        (
            "Begin Time - msec\tDuration - msec\tAU12\tFile\n200\t200\tB\ta.eaf\n800\t200\tx\tb.eaf\n",
            {"a": "12B 5-9", "b": "12 20-24"},
        ),
    ],
)
def test_text_exports_are_read_in_milliseconds_and_for_several_files(tmp_path, text, expected):
    assert codings_in(tmp_path / "a.txt", text) == expected


def test_a_text_export_asks_about_its_videos_offset_and_its_participants(tmp_path):
    text = '"#file:///v.mp4 -- offset: 400, duration: 2000"\nAU12\tMOT\t0.2\t0.4\tx\nAU12\tCHI\t0.8\t1.0\tx\n'
    with pytest.raises(UserError, match=r"(?s)time offset of 0\.4 s.*Whose face"):
        codings_in(tmp_path / "a.txt", text)
    answers = {"setting:time offset": "not included", "name:CHI": "face", "name:MOT": "skip"}
    assert codings_in(tmp_path / "a.txt", readings=answers) == {"": "12 30-34"}


def test_a_binary_textgrid_gets_advice(tmp_path):
    with pytest.raises(UserError, match="Save as text file"):
        codings_in(tmp_path / "a.TextGrid", b"ooBinaryFile\x08TextGrid\0\0")
