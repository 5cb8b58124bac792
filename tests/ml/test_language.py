import numpy as np
import pytest

from annotation.media.alignment.aligner import align
from annotation.media.alignment.language import looks_foreign
from annotation.media.alignment.transcript import words_of

SOUND = np.zeros(16000, np.int16)


@pytest.mark.parametrize("transcript", ["schön", "Das ist mein Haus.", "Hola, el gato come", "добрый день"])
def test_another_language_is_not_aligned_as_english_and_a_textgrid_is_asked_for(transcript):
    found = align(SOUND, transcript)
    assert not found.speech.phones and "TextGrid" in found.misfit


@pytest.mark.parametrize("transcript", ["I met José at the café", "ploppy blicket wug", "bin blue at f two"])
def test_names_and_made_up_words_are_still_english(transcript):
    assert not looks_foreign(words_of(transcript), {})


def test_in_a_study_of_another_language_no_words_are_guessed():
    found = align(SOUND, "", language="de")
    assert not (found.guessed or found.speech.words or found.misfit)
