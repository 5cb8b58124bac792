"""The words and phones of clips. These are the functions that the rest of facslab calls."""

from annotation.models.speech import Source
from annotation.speech.aligning import align_later, align_missing
from annotation.speech.files import SPEECH_SUFFIXES, TRANSCRIPT_SUFFIXES, store_file
from annotation.speech.store import speech_of, speeches_of, store_speech

__all__ = [
    "SPEECH_SUFFIXES",
    "TRANSCRIPT_SUFFIXES",
    "Source",
    "align_later",
    "align_missing",
    "speech_of",
    "speeches_of",
    "store_file",
    "store_speech",
]
