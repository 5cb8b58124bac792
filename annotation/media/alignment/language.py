"""Telling that a transcript is in another language, which the aligner would otherwise mispronounce."""

from collections.abc import Container, Sequence

from annotation.media.alignment.spelling import SPELLINGS
from annotation.media.alignment.transcript import words_of

NO_ALIGNER = (
    "The built-in aligner knows only English, Spanish and German, so this speech was not aligned. "
    "Import a TextGrid for it, from an aligner such as MFA or MAUS."
)
OTHER_LANGUAGE = (
    "This transcript does not look like the study's language, so it was not aligned. Choose English, Spanish "
    "or German in the study's settings, or import a TextGrid from an aligner such as MFA or MAUS."
)
# The commonest small words of each language.
_SMALL_WORDS = {
    "en": "the a an and of to in is it i you that was for with he she we my at this not have are",
    "es": "el la los las de en y a que un una por con para muy es no se hola le les he me mi",
    "de": "der die das des und ist nicht ich ein eine sie wir mit auf zu sehr guten es in an was los den dem",
}
_OF_NEIGHBOURS = "est une je pas vous et il che di non sono het een niet ik och jag nao uma"
# These are words of English too, though not common ones, or of made-up sentences.
_NO_SIGN = {"a", "i", "y", "la", "de", "en", "un", "no", "se", "me", "mi", "die", "den", "dem"}
MIN_FOREIGN_SHARE = 0.2


def why_not(transcript: str, language: str, dictionary: Container[str]) -> str:
    """Why the transcript cannot be aligned in this language; empty when it can."""
    if language[:2] not in _SMALL_WORDS:
        return NO_ALIGNER
    return OTHER_LANGUAGE if looks_foreign(words_of(transcript, language), dictionary, language) else ""


def looks_foreign(words: Sequence[str], dictionary: Container[str], language: str = "en") -> bool:
    """A borrowed word or a name is not enough, and neither is one that the study's dictionary pronounces."""
    own = set(_SMALL_WORDS[language[:2]].split())
    others = set(" ".join([*_SMALL_WORDS.values(), _OF_NEIGHBOURS]).split()) - own - _NO_SIGN
    plain = str.maketrans("", "", SPELLINGS[language].letters if language in SPELLINGS else "")
    foreign = sum(w not in dictionary and (w in others or not w.translate(plain).isascii()) for w in words)
    return foreign > sum(word in own for word in words) and foreign >= MIN_FOREIGN_SHARE * len(words)
