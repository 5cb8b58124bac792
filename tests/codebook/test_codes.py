import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.domain.protocol import apply_protocol
from annotation.models import Study
from annotation.studies import studies


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("au 12", ("12", "", "")),
        ("AU01", ("1", "", "")),
        ("L12B", ("12", "L", "B")),
        ("A12A", ("12", "A", "A")),
        ("B22B", ("22", "B", "B")),
        ("U14", ("14", "U", "")),
        ("M55", ("M55", "", "")),
    ],
)
def test_codes_are_read_as_people_write_them(text, score):
    assert facs.parse_score(text) == score


@given(
    st.sampled_from(sorted(facs.CODES)), st.sampled_from(("", *facs.SIDES)), st.sampled_from(("", *"ABCDE"))
)
def test_every_score_reads_back(code, side, intensity):
    assert facs.parse_score(f"{side}{code}{intensity}") == (code, side, intensity)


@pytest.mark.parametrize("text", ["", "3", "M12", "12F", "smile", "123"])
def test_what_is_not_a_code_is_refused(text):
    with pytest.raises(UserError, match="not a FACS code"):
        facs.parse_score(text)


def test_a_list_of_codes_comes_in_numerical_order():
    assert facs.parse_aus("25, AU 4; M55+55 au04") == ["4", "25", "55", "M55"]


@pytest.mark.parametrize("hiding", ["72", "73", "74"])
def test_a_hidden_lower_face_makes_the_other_actions_in_it_unscorable(hiding):
    labels = Labels(4, (Interval(hiding, 1, 2),), frozenset(facs.CODES))
    masked = apply_protocol(labels, facs.CODES, standard=False)
    for au in ("12", "19", "29", "32", "37"):
        assert masked.frames(au).tolist() == [0, -2, -2, 0]
    assert masked.frames("4").tolist() == ([0] * 4 if hiding == "72" else [0, -2, -2, 0])
    assert not masked.frames("51").any()


def test_a_study_keeps_its_codes_as_rows(study):
    studies.change_study(None, study, aus=["69", "AU04", "25"])
    rows = Study.objects.get().codes.values_list("code", "name", "group")
    assert list(rows)[::2] == [
        ("4", "brow lowerer", "Upper face"),
        ("69", "looking at the other person", "Eyes"),
    ]
    assert {("61", "65"), ("61", "66"), ("62", "65"), ("62", "66")} <= set(facs.EXCLUSIONS)
