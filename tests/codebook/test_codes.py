import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import facs
from annotation.domain.errors import UserError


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
