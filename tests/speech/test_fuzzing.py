"""Whatever is in a file, it is read into tiers that keep the rules, or refused with a reason."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from annotation.domain.cuts import typed_cuts
from annotation.domain.errors import UserError
from annotation.domain.phones import PHONES, mapping_problem, parse_pronunciation
from annotation.domain.tiers import in_time_order
from annotation.formats.mlf import read_mlf
from annotation.formats.textgrid import MAX_TIERS, read_tiers, speakers
from annotation.media.alignment import sphinx
from annotation.media.alignment.lexicon import UNKNOWN_SOUND, Lexicon
from annotation.media.alignment.transcript import words_of
from tests.speech.examples import BOB, ME, MLF, SHORT, textgrid

TROUBLE = (
    *('"', '""', "!", "-", ".", " ", "\n", "\r", "\0", "\ufeff", "²", "٣", "nan", "1e999", "-1", "9" * 400),
    *("<exists>", "<absent>", '"IntervalTier"', '"TextTier"', "item [", "#!MLF!#", "///", '{"tiers": 1}'),
)
DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 12), st.sampled_from(TROUBLE)), max_size=3)
TYPED = st.lists(st.text(max_size=4) | st.sampled_from([*TROUBLE, *"019,$'[]", "th", "'s", "1900"]))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzing") / "file"


@pytest.fixture(scope="module", params=["long", "short", "mlf"])
def kind(request, path):
    if request.param == "mlf":
        return MLF, lambda: read_mlf(path, 11025)
    text = SHORT if request.param == "short" else textgrid(path, Ana=BOB, Ben=ME).read_text()
    return text, lambda: speakers(read_tiers(path))


@given(DAMAGE)
def test_a_damaged_file_is_read_or_refused(path, kind, damage):
    text, read = kind
    for place, lost, added in damage:
        at = int(place * len(text))
        text = text[:at] + added + text[at + lost :]
    path.write_text(text, "utf-8")
    try:
        found = read()
    except UserError as error:
        assert len(str(error)) < 300
        return
    for speech in found.values():
        assert len(mapping_problem(speech)) < 300
        assert all(in_time_order(tier, "", slack=0) == tier for tier in (speech.words, speech.phones))


def test_a_file_of_endless_tiers_is_refused(path):
    path.write_text(SHORT + '"IntervalTier" "phone" 0 2 0\n' * MAX_TIERS, "utf-8")
    with pytest.raises(UserError, match="up to 1,000 tiers"):
        read_tiers(path)


@given(TYPED.map("".join))
@example("0th 00s .5 1.5th 1,000,000,000,000,000,000 $0.0")
def test_every_word_of_any_transcript_can_be_pronounced(transcript):
    lexicon = Lexicon(sphinx.look_up, {})
    for word in words_of(transcript):
        for phones in lexicon.pronunciations(word):
            assert phones.split() and set(phones.split()) <= {*PHONES, UNKNOWN_SOUND}


@given(TYPED.map("".join), st.sampled_from([parse_pronunciation, lambda text: typed_cuts(text, "take")]))
def test_typed_phones_and_cuts_are_read_or_refused(text, read):
    try:
        assert read(text) or not text.strip()
    except UserError as error:
        assert str(error).endswith(".")
