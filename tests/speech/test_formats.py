import pytest
from hypothesis import given

from annotation.domain.errors import UserError
from annotation.domain.phones import mapping_problem
from annotation.domain.speech import Segment
from annotation.formats.mlf import read_mlf
from annotation.formats.textgrid import Tier, read_tiers, speakers, write_tiers
from tests.speech.examples import BOB, ME, MLF, SHORT, textgrid, tiers


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("speech") / "file"


@given(tiers(), tiers())
def test_tiers_come_back_as_they_were_written(path, one, other):
    written = [Tier("AU12", one), Tier("AU12", other)]
    write_tiers(path, written, 0, 1)
    assert read_tiers(path) == written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_textgrid_with_a_point_tier_and_a_rounding_overlap_is_read(path, encoding):
    path.write_text(SHORT, encoding, newline="\r\n")
    assert read_tiers(path) == [Tier("phone", (Segment("sp", 1e-5, 0.5), Segment("ʃ", 0.5, 1)))]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SHORT.replace("0.5004", "0.7"), "“ʃ” at 0.5-1 s overlaps “sp”"),
        (SHORT.replace("0.5 1 ", "1.5 1 "), "does not end after it starts"),
        (SHORT.removesuffix('1 2 "" '), "2 of its 3 intervals"),
        (SHORT[: SHORT.index('"IntervalTier"')], "1 of its 2 tiers"),
        ("bin blue", "not a TextGrid"),
    ],
)
def test_a_faulty_textgrid_is_refused_with_the_cause(path, text, cause):
    path.write_text(text, "utf-8")
    with pytest.raises(UserError, match=cause):
        read_tiers(path)


def test_speakers_are_told_apart_by_their_tier_names(path):
    assert speakers(read_tiers(textgrid(path, Ana=BOB, Ben=ME))) == {"Ana": BOB, "Ben": ME}
    assert speakers([Tier("KAN", ME.words), Tier("MAU", BOB.phones), Tier("ORT", BOB.words)]) == {"": BOB}
    repeated = [Tier("words", BOB.words), Tier("Phones", BOB.phones), Tier("words", ME.words)]
    assert list(speakers(repeated)) == ["", "Speaker 2"]
    assert speakers([Tier("AU25", BOB.words), Tier("keywords", BOB.words)]) == {}


@pytest.mark.parametrize(("rate", "start", "end"), [(16000, 0.5125, 1.115), (11025, 0.511338, 1.112472)])
def test_an_mlf_gets_the_shift_and_the_factor_of_p2fa(path, rate, start, end):
    path.write_text(MLF)
    speech = read_mlf(path, rate)["tmp"]
    assert [phone.label for phone in speech.phones] == ["sp", "B", "IY1"]
    assert [word.label for word in speech.words] == ["sp", "BE"]
    assert speech.words[1][1:] == pytest.approx((start, end), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "phones"),
    [
        ("p2fa/ploppy", {"": 19}),
        ("p2fa/BREY00538", {"": 8}),
        ("mfa/cold_corpus", {"": 215}),
        ("polyglotdb/maus_test", {"": 21}),
        ("polyglotdb/fave_test", {"Gary Salvi": 18, "Interviewer": 6}),
    ],
)
def test_real_files_of_each_aligner_are_read_and_mapped(shared, name, phones):
    found = speakers(read_tiers(shared / f"data/formats/textgrid-{name}.TextGrid"))
    assert {speaker: len(speech.phones) for speaker, speech in found.items()} == phones
    assert all(speech.words and not mapping_problem(speech) for speech in found.values())
