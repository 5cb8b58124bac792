import numpy as np
import pytest

from annotation.domain.phones import mapping_problem
from annotation.domain.tiers import in_time_order
from annotation.media.alignment import aligner, sphinx
from annotation.media.alignment.aligner import align
from annotation.media.alignment.lexicon import Lexicon
from annotation.media.alignment.transcript import words_of
from tests.speech.sounds import boundary_errors, grid_clips, joined, sound_of, text_of


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Bin BLUE at F2, now!", "bin blue at f two now"),
        ("“I’m here”—well-known… [laughs] 'twice' {NS}", "i'm here well known twice"),
        ("the 21st of 1,204", "the twenty first of one thousand two hundred four"),
        ("in 1984, 1905 and 1900", "in nineteen eighty four nineteen oh five and nineteen hundred"),
        (
            "3.5% & $1 or 007 in the 90s",
            "three point five percent and one dollar or zero zero seven in the nineties",
        ),
    ],
)
def test_a_transcript_is_taken_as_people_type_it(typed, said):
    assert words_of(typed) == said.split()


def test_the_study_dictionary_comes_first_and_unknown_words_get_a_guess():
    lexicon = Lexicon(sphinx.look_up, {"tomato": "T OW"})
    assert lexicon.pronunciations("tomato") == ("T OW",)
    assert lexicon.pronunciations("café") == lexicon.pronunciations("cafe")
    for word in ("ploppy", "cowboy'ses", "beigeness", "xkcd", "привет"):
        assert lexicon.pronunciations(word)
    assert lexicon.unknown["ploppy"] == "P L AA P IY"
    assert lexicon.unknown["beigeness"] == "B EY ZH N EH S"
    assert lexicon.unknown["xkcd"] == "EH K S K EY S IY D IY"
    assert lexicon.unknown["привет"] == ""


@pytest.mark.parametrize("samples", [1, 200, 48000])
def test_silence_gives_no_words_and_says_so(samples):
    silence = np.zeros(samples, np.int16)
    assert align(silence, "hello").misfit == "No speech can be heard in this clip."
    assert not align(silence, "").speech.words


@pytest.fixture(scope="module")
def clips(shared):
    return grid_clips(shared, every=12)


def test_words_are_found_where_the_corpus_has_them(clips):
    results = [align(sound, text_of(words)) for sound, words in clips]
    errors = [boundary_errors(r.speech.words, words) for r, (_, words) in zip(results, clips, strict=True)]
    assert np.median(errors) <= 20
    for result in results:
        words, phones = result.speech.words, result.speech.phones
        assert not (result.misfit or result.guessed or mapping_problem(result.speech))
        assert in_time_order(phones, "phones", slack=0) == phones
        assert {word.start for word in words} <= {phone.start for phone in phones}
        assert {word.end for word in words} <= {phone.end for phone in phones}


def test_a_clip_aligns_the_same_whatever_came_before(clips):
    (sound, words), (other, _) = clips[:2]
    first = align(sound, text_of(words))
    align(other, "bin blue", {"bin": "Z UW"})
    assert align(sound, text_of(words)) == first


def test_an_unknown_word_is_listed_and_keeps_its_place(clips):
    sound, words = clips[0]
    result = align(sound, text_of(words).replace("blue", "bloo").replace("bin", "бин"))
    assert result.unknown_words == {"бин": "", "bloo": "B L UW"}
    assert [word.label for word in result.speech.words[:3]] == ["бин", "bloo", words[2][0]]
    assert result.speech.phones[0].label == "spn"


@pytest.mark.parametrize("transcript", ["the quick brown fox jumps over", "bin", "bin blue " * 40])
def test_a_transcript_that_does_not_fit_is_flagged(clips, transcript):
    assert align(clips[0][0], transcript).misfit


def test_the_right_transcript_is_not_flagged_in_a_noisy_room(clips):
    sound, words = clips[1]
    noisy = sound / 2 + np.random.default_rng(0).normal(0, sound.std() / 6, len(sound))
    assert not align(noisy.astype(np.int16), text_of(words)).misfit


def test_without_a_transcript_the_words_are_a_guess(shared):
    result = align(sound_of(shared / "data/formats/textgrid-mfa/acoustic_corpus.wav")[:64000], " ")
    assert result.guessed
    assert "this" in result.transcript.split()
    assert [word.label for word in result.speech.words] == words_of(result.transcript)


def test_an_obscenity_is_never_guessed_but_can_be_aligned():
    assert sphinx._recogniser().lookup_word("sheet")
    assert sphinx.look_up("shit") and not sphinx._recogniser().lookup_word("shit")


def test_a_long_take_is_followed_across_windows_a_long_silence_and_an_unspoken_line(clips, monkeypatch):
    monkeypatch.setattr(aligner, "_WINDOW", 800)
    sound, words = joined([*clips[:3], (np.zeros(16000 * 60, np.int16), []), *clips[3:6]])
    unspoken = "somebody wrote twenty further thoughts which nobody has ever spoken"
    result = align(sound, f"{text_of(words[:18])} {unspoken} {text_of(words[18:])}")
    found = [word for word in result.speech.words if word.label not in unspoken.split()]
    assert np.median(boundary_errors(found, words)) <= 20
    assert result.misfit


@pytest.mark.parametrize("has_transcript", [True, False])
def test_an_interrupted_long_take_goes_on_from_where_it_was(clips, monkeypatch, tmp_path, has_transcript):
    monkeypatch.setattr(aligner, "_WINDOW", 600)
    sound, words = joined(clips[:3])
    transcript, heard, listen = text_of(words) * has_transcript, [], sphinx._listen
    monkeypatch.setattr(sphinx, "_listen", lambda *given: heard.append(1) or listen(*given))
    in_one_go, work = align(sound, transcript), len(heard)

    def interrupt(done, step):
        if len(heard) > work:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        align(sound, transcript, progress=interrupt, pieces=tmp_path)
    assert align(sound, transcript, pieces=tmp_path) == in_one_go
    assert len(heard) == 2 * work
