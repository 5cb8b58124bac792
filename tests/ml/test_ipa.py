import pytest

from annotation.domain.phones import mapped_phones, mapping_problem
from annotation.domain.speech import Segment, Speech


@pytest.mark.parametrize(
    ("written", "wanted"),
    [
        ("b yː n ə ʃ øː n pf aʊ̯ x ts ɔʏ̯", "B UW N AH SH OW N F AW HH S OW"),
        ("b y: n @ S 2: n pf aU x ts OY a:6", "B UW N AH SH OW N F AW HH S OW AA"),
        ("b y n", "B UW N"),
        ("ɥ i ɑ̃ œ̃ ʁ õ", "W IY AA AO HH OW"),
        ("tɕʰ ja˥˩ ʈʂ ɤ˧˥ t͡ʃ mm", "CH AY CH AH CH M"),
        ('"{ p l= D @U r\\ 3: t_h', "AE P L DH OW R ER T"),
        ("y eh s", "Y EH S"),
    ],
)
def test_a_phone_of_any_language_becomes_the_english_one_with_the_same_lips(written, wanted):
    speech = Speech(phones=tuple(Segment(label, at, at + 1) for at, label in enumerate(written.split())))
    assert " ".join(phone.label for phone in mapped_phones(speech)) == wanted
    assert not mapping_problem(speech)
