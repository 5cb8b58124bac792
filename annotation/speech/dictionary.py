"""A study's own pronunciations, and the words that still lack one."""

from typing import NamedTuple

from django.db import transaction
from django.db.models import Min

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.phones import parse_pronunciation
from annotation.media.alignment.transcript import words_of
from annotation.models import Study
from annotation.models.speech import Pronunciation, StoredSpeech
from annotation.speech.aligning import align_later, want_again


class UnknownWord(NamedTuple):
    word: str
    guess: str
    clips: int
    example: int
    """The id of a clip in which it is said."""


def unknown_words(study: Study) -> list[UnknownWord]:
    """The most used first."""
    known = set(study.pronunciations.values_list("word", flat=True))
    states = StoredSpeech.objects.filter(appearance__clips__in=study.clips.all()).exclude(unknown_words={})
    found: dict[str, UnknownWord] = {}
    firsts = states.annotate(first=Min("appearance__clips")).order_by("first")
    for clip_id, guesses in firsts.values_list("first", "unknown_words"):
        for word in guesses.keys() - known:
            seen = found.get(word) or UnknownWord(word, guesses[word], 0, clip_id)
            found[word] = seen._replace(clips=seen.clips + 1)
    return sorted(found.values(), key=lambda unknown: (-unknown.clips, unknown.word))


def pronounce(user: Actor, study: Study, word: str, phones: str) -> Pronunciation:
    """Set how a word is said. Unedited clips that have the word are aligned again."""
    permissions.require(user, study, permissions.CODERS)
    words = words_of(word[:200], study.language)
    if len(words) != 1 or len(words[0]) > 100:
        raise UserError("Give one word of up to 100 letters, without spaces or hyphens.")
    with transaction.atomic():
        entry, _ = study.pronunciations.update_or_create(
            word=words[0], defaults={"phones": parse_pronunciation(phones, study.pronounces_in_ipa)}
        )
        _align_clips_with(user, study, entry.word)
    return entry


def forget(user: Actor, study: Study, word: str) -> None:
    permissions.require(user, study, permissions.CODERS)
    with transaction.atomic():
        permissions.get_or_404(
            study.pronunciations.all(), f"word “{word}” in the dictionary", word=word
        ).delete()
        _align_clips_with(user, study, word)


def _align_clips_with(user: Actor, study: Study, word: str) -> None:
    states = StoredSpeech.objects.filter(appearance__subject__study=study)
    texts = states.exclude(aligned_text="").values_list("pk", "aligned_text")
    having = [pk for pk, text in texts.iterator() if word in words_of(text, study.language)]
    want_again(states.filter(pk__in=having))
    align_later(study, user)
