import pytest

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.phones import (
    PHONES,
    UNKNOWN,
    frame_phones,
    labels_at,
    mapped_phones,
    mapping_problem,
    parse_pronunciation,
)
from annotation.domain.speech import Segment, Speech


def tier(labels):
    return Speech(phones=tuple(Segment(label, n, n + 1) for n, label in enumerate(labels.split())))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("sp AY1 AE1 M IH0 sil", "SIL AY AE M IH SIL"),
        ("b_B ih1_I n_E y <p:>", "B IH N Y SIL"),
        ("h# bcl b ax dx el", "SIL B B AH T L"),
        ("tʰ iː dʒ aj j ɫ̩ ˈɑː ç t͡ʃ ɚ m̩", "T IY JH AY Y L AA HH CH ER M"),
    ],
)
def test_arpabet_and_english_ipa_map_to_the_39_phones(written, meant):
    assert [phone.label for phone in mapped_phones(tier(written))] == meant.split()
    assert mapping_problem(tier(written)) == ""
    assert len(PHONES) == 40


def test_noise_and_a_stray_label_are_unknown_rather_than_silence():
    speech = tier("B spn {LG} PT AA1")
    assert [phone.label for phone in mapped_phones(speech)] == ["B", "", "", "", "AA"]
    assert "PT" in mapping_problem(speech)
    assert "spn" not in mapping_problem(speech)


def test_a_set_from_another_alphabet_is_named_and_gives_no_evidence():
    speech = tier("zhong1 guo2 b ren2")
    assert "not ARPAbet, IPA or SAMPA" in mapping_problem(speech)
    assert set(frame_phones(speech, FrameClock.steady(20, 1))) == {UNKNOWN}


def test_a_frame_has_the_phone_at_its_middle():
    speech = Speech(phones=(Segment("B", 0.03, 0.09), Segment("AA1", 0.09, 0.13)))
    clock = FrameClock.steady(5, 25)
    assert [PHONES[index] for index in frame_phones(speech, clock)] == ["SIL", "B", "AA", "SIL", "SIL"]
    assert labels_at(speech.phones, clock.middles) == ["", "B", "AA1", "", ""]
    assert set(frame_phones(None, clock)) == {UNKNOWN}


def test_a_pronunciation_is_typed_in_either_alphabet():
    assert parse_pronunciation("p l aa1 p iy0") == parse_pronunciation("/p l ɑ p i/") == "P L AA P IY"
    with pytest.raises(UserError, match="“plop” is not a phone"):
        parse_pronunciation("plop IY")
