"""What a new study of each kind starts with."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from annotation.blinding.blinding import CONDITION_SWITCHES
from annotation.domain import facs
from annotation.models.studies import Protocol, StudyKind


class Template(NamedTuple):
    about: str
    aus: Sequence[str]
    fields: Mapping[str, Any]
    """Of the study."""
    has_trials: bool = False


_OF_AN_EXPERIMENT = {"protocol": Protocol.STANDARD, **dict.fromkeys(CONDITION_SWITCHES, True)}

TEMPLATES: dict[str, Template] = {
    StudyKind.SPEECH: Template(
        "Seven AUs of the lips and jaw, scored frame by frame during speech.",
        facs.SPEECH_AUS,
        {"protocol": Protocol.ARTICULATORY},
    ),
    StudyKind.EMOTION: Template(
        "Seventeen AUs of the whole face, under the standard protocol and blind to condition.",
        facs.PRESETS["Emotion"],
        _OF_AN_EXPERIMENT,
        has_trials=True,
    ),
    StudyKind.PAIN: Template(
        "AU 4, 6, 7, 9, 10 and 43, which give the PSPI, under the standard protocol and blind to condition.",
        facs.PRESETS["Pain"],
        _OF_AN_EXPERIMENT,
        has_trials=True,
    ),
    StudyKind.OWN: Template("Any AUs and codes of your own, for people or for animals.", (), {}),
}
