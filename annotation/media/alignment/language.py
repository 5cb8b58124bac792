"""Telling that a transcript is not English, which the aligner would otherwise pronounce as if it were."""

from collections.abc import Container, Sequence

NOT_ENGLISH = (
    "The built-in aligner knows only English, so this speech was not aligned. "
    "Import a TextGrid for it, from an aligner such as MFA or MAUS."
)
# The commonest small words of English, and those of its neighbours that English does not share.
_ENGLISH = "the a an and of to in is it i you that was for with he she we my at this not have are"
_FOREIGN = (
    "der das und ist nicht ich ein eine sie wir mit auf zu sehr guten el los las que una por con para muy es "
    "hola le les des est une je pas vous et il che di non sono het een niet ik och jag nao uma"
)
MIN_FOREIGN_SHARE = 0.2


def looks_foreign(words: Sequence[str], dictionary: Container[str]) -> bool:
    """A borrowed word or a name is not enough, and neither is one that the study's dictionary pronounces."""
    english, small = set(_ENGLISH.split()), set(_FOREIGN.split())
    foreign = sum(word not in dictionary and (word in small or not word.isascii()) for word in words)
    return foreign > sum(word in english for word in words) and foreign >= MIN_FOREIGN_SHARE * len(words)
