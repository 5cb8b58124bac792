import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.clock import FrameClock
from annotation.domain.cuts import Cut, cuts_around, numbered, phrases, speech_between, typed_cuts
from annotation.domain.errors import Conflict, UserError
from annotation.domain.phones import labels_at
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import SpeechChange
from tests.speech.examples import tiers

WORDS = (Segment("beige", 1.0, 1.4), Segment("chaps", 1.5, 2.0), Segment("hue", 3.0, 3.3))
clocks = st.lists(st.floats(0.01, 0.5), min_size=30, max_size=60).map(
    lambda gaps: FrameClock(np.cumsum(gaps))
)


@given(tiers(), tiers())
def test_a_change_leads_from_one_speech_to_the_other_and_back(one, other):
    old, new = Speech(one, other), Speech(other, one)
    change = SpeechChange.from_json(SpeechChange.between(old, new).to_json())
    assert change.applied_to(old) == new
    assert change.inverse().applied_to(new) == old


def test_a_change_may_not_overlap_or_remove_what_is_not_there():
    with pytest.raises(UserError, match="overlaps"):
        SpeechChange(Speech(), Speech((Segment("x", 1.39, 1.45),))).applied_to(Speech(WORDS))
    with pytest.raises(Conflict):
        SpeechChange(Speech((Segment("x", 0, 1),)), Speech()).applied_to(Speech(WORDS))


def test_margins_stop_half_way_to_the_next_word():
    clock = FrameClock.steady(350, 100)
    assert numbered(cuts_around(WORDS, clock, 0.3), "take") == [
        Cut("take-1-beige", 70, 144),
        Cut("take-2-chaps", 145, 229),
        Cut("take-3-hue", 270, 349),
    ]
    assert cuts_around(phrases(WORDS, 0.5), clock, 0) == [Cut("beige-chaps", 100, 199), Cut("hue", 300, 329)]


@given(tiers(), clocks, st.floats(0, 1))
def test_a_cut_holds_all_of_its_word_at_any_frame_rate(words, clock, margin):
    inside = [word for word in words if clock.edges[0] <= word.start and word.end <= clock.edges[-1]]
    for word, cut in zip(inside, cuts_around(inside, clock, margin), strict=True):
        start, end = clock.seconds_of(cut.first, cut.last)
        assert start <= word.start + 1e-5
        assert end >= word.end - 1e-5


@given(tiers(), st.integers(0, 100), st.integers(0, 100))
def test_each_frame_of_a_piece_keeps_its_phone(phones, first, length):
    clock = FrameClock.steady(300, 30000 / 1001)
    start, end = clock.seconds_of(first, first + length)
    middles = clock.middles[first : first + length + 1]
    piece = speech_between(Speech(phones=phones), start, end)
    assert labels_at(piece.phones, middles - start) == labels_at(phones, middles)


def test_typed_cuts_are_read_with_or_without_names():
    assert typed_cuts("10-20 my word\n\n30, 45\n", "take") == [Cut("my word", 10, 20), Cut("take-2", 30, 45)]
    with pytest.raises(UserError, match="Line 2"):
        typed_cuts("1-2\nsoon", "take")
