"""Spanish and German transcripts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation import speech
from annotation.domain.errors import UserError
from annotation.domain.ipa import ENGLISH_PHONES
from annotation.domain.phones import mapped_phones, mapping_problem
from annotation.domain.speech import Segment, Speech
from annotation.jobs import runner
from annotation.media.alignment.language import why_not
from annotation.media.alignment.lexicon import UNKNOWN_SOUND, SpelledLexicon
from annotation.media.alignment.spelling import SPELLINGS
from annotation.media.alignment.transcript import words_of
from annotation.speech import aligning, dictionary, overview
from annotation.studies import studies
from tests.speech.examples import TAKE

SAID = {
    "es-419": "cielo s j e l o, escena e s e n a",
    "de": "schön ʃ øː n, müde m yː d ə, fünf f ʏ n f, pferde pf ɛ ɐ d ə, ich ɪ ç, nach n a x, "
    "straße ʃ t ʁ aː s ə, bestellen b ə ʃ t ɛ l ə n, "
    "wasser v a s ɐ, vogel f oː ɡ ə l, zeit ts aɪ t, häuser h ɔʏ z ɐ, das d a s, gelb ɡ ɛ l p, w v eː",
    "es": "vaca b a k a, queso k e s o, guerra ɡ e r a, pingüino p i ŋ ɡ w i n o, niño n i ɲ o, hijo i x o, "
    "cielo θ j e l o, enviar e m b j a ɾ, llave ʝ a b e, y i, méxico m e x i k o, día d i a",
}


@pytest.mark.parametrize("language", SAID)
def test_words_are_pronounced_by_the_rules_of_their_language(language):
    lexicon = SpelledLexicon(SPELLINGS[language], {})
    expected = dict(entry.split(" ", 1) for entry in SAID[language].split(", "))
    assert {word: lexicon.pronunciations(word)[0] for word in expected} == expected
    assert not lexicon.unknown


def test_initials_and_foreign_letters_are_listed_for_checking():
    lexicon = SpelledLexicon(SPELLINGS["de"], {"team": "T IY M"})
    assert [lexicon.pronunciations(word)[0] for word in ("team", "привет")] == ["t i m", UNKNOWN_SOUND]
    lexicon.pronunciations("bmw"), lexicon.pronunciations("café")
    assert lexicon.unknown == {"привет": "", "bmw": "b eː ɛ m v eː", "café": "k aː f ə"}


@pytest.mark.parametrize(
    ("language", "typed", "said"),
    [
        ("de", "1984: 1.021 €", "neunzehnhundertvierundachtzig eintausendeinundzwanzig euro"),
        ("de", "3,5 % & mehr", "drei komma fünf prozent und mehr"),
        ("es-419", "¿Son $20 o 007? ¡2.5!", "son veinte dólares o cero cero siete dos punto cinco"),
    ],
)
def test_numbers_and_signs_are_spelled_out_in_the_language(language, typed, said):
    assert words_of(typed, language) == said.split()


@given(st.text("abcehinqrsuwyzäßñéç'ж 019.,€", max_size=30), st.sampled_from(list(SPELLINGS)))
def test_whatever_is_typed_gives_phones_that_the_aligner_and_the_models_know(typed, language):
    lexicon = SpelledLexicon(SPELLINGS[language], {})
    for word in words_of(typed, language):
        for way in set(lexicon.pronunciations(word)) - {UNKNOWN_SOUND}:
            assert set(" ".join(map(lexicon.sounded, way.split())).split()) <= set(ENGLISH_PHONES)
            assert not mapping_problem(
                Speech((), tuple(Segment(p, n, n + 1) for n, p in enumerate(way.split())))
            )


@pytest.mark.parametrize(
    ("language", "transcript", "is_refused"),
    [
        ("de", "Das ist schön", False),
        ("de", "She had the dark suit", True),
        ("de", "Hola, el niño come", True),
        ("es", "¿Qué comió José?", False),
        ("es", "Ich bin müde", True),
        ("other", "bonjour", True),
    ],
)
def test_a_transcript_is_aligned_only_in_its_own_language(language, transcript, is_refused):
    assert ("TextGrid" in why_not(transcript, language, {})) == is_refused


def test_a_german_study_stores_german_phones_and_rounds_the_lips_for_them(lead, clip):
    def aligned():
        runner.drain(kind="align")
        return speech.speech_of(clip)

    aligning.set_transcript(lead, clip, "Bob süß zu schieb")
    assert not aligned().words and "settings" in overview.advice(clip)
    studies.change_study(lead, clip.study, language="de")
    found = aligned()
    assert " ".join(phone.label for phone in found.phones[-7:]) == "yː s ts uː ʃ iː p"
    assert mapped_phones(found)[-7].label == "UW"
    errors = np.subtract(*([word.start for word in each.words] for each in (found, TAKE.speech)))
    assert np.median(np.abs(errors)) <= 0.04
    assert dictionary.pronounce(lead, clip.study, "Bob", "B ɔ p").phones == "b ɔ p"
    assert [phone.label for phone in aligned().phones[:3]] == ["b", "ɔ", "p"]
    with pytest.raises(UserError, match="type what is said"):
        aligning.align_again(lead, clip, "")


def test_words_that_were_guessed_in_english_go_when_the_language_changes(lead, clip):
    speech.store_speech(clip, TAKE.speech, speech.Source.GUESSED)
    studies.change_study(lead, clip.study, language="es")
    runner.drain(kind="align")
    assert (speech.speech_of(clip), overview.standing(clip)["state"]) == (None, "no transcript")
