"""Suggesting code 50: from a clip's phonemes, or its sound, or else its lips, as the study's others teach."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from django.db.models import F, QuerySet, Window
from django.db.models.functions import RowNumber

from annotation.domain import facs
from annotation.domain.labels import Labels
from annotation.domain.progress import Progress, quiet
from annotation.models import Clip, Study
from annotation.speech import Source
from models_app.ml.base import Arrays, ClipData, Example, Model, Training, suggested_labels
from models_app.ml.speech_activity.detector import Detector, LipExample, train_detector
from models_app.ml.speech_activity.lane import heard, lips_are_still, voice_heard, without_pauses
from models_app.ml.speech_activity.lips import DEFAULT_LIPS, LIP_FEATURES
from models_app.models import LipCheck
from models_app.training import datasets

# The network is small, and more than this teaches it nothing new.
MAX_CLIPS, MAX_SECONDS = 120, 3600


class SpeechLane(Model):
    """The detector is learned when a clip first needs it, and not kept, so it outlives nobody's consent."""

    def __init__(self, study: Study) -> None:
        super().__init__([facs.SPEECH])
        self.study = study

    @cached_property
    def features(self) -> str:
        check = LipCheck.objects.filter(study=self.study).first()
        return check.better if check else DEFAULT_LIPS

    @cached_property
    def detector(self) -> Detector | None:
        return train_detector(lip_examples(teaching_clips(self.study), self.features))

    def predict_proba(self, recording: ClipData) -> np.ndarray:
        probability = np.full(recording.clock.frame_count, np.nan, np.float32)
        if (speaking := heard(recording.speech, recording.clock)) is not None:
            if facs.SPEECH in self.study.aus:
                probability[:] = without_pauses(speaking > 0, recording.clock)
        elif (voiced := voice_heard(recording)) is not None:
            if facs.SPEECH in self.study.aus or not self.study.recognises_words:
                probability[:] = voiced
        elif self.detector and (lips := LIP_FEATURES[self.features](recording)):
            probability[:] = self.detector.probability(lips)
        if not np.isnan(probability).all():
            probability[lips_are_still(recording)] *= 0
        return probability[:, None]

    def suggest(self, recording: ClipData, probabilities: np.ndarray) -> Labels:
        speaking = without_pauses(probabilities[:, 0] >= 0.5, recording.clock)
        return suggested_labels(self.aus, speaking[:, None], probabilities)

    def prepare(self, recording: ClipData) -> None:
        """Few clips need features."""

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        """No labels are used."""

    def to_arrays(self) -> Arrays:
        return {}

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        """Nothing is stored."""


def teachers(study: Study) -> QuerySet[Clip]:
    """The clips with words or phones that fit their sound, of subjects who allow training."""
    clips = study.clips.filter(
        subject__allows_training=True, appearance__speech__misfit="", appearance__problem=""
    )
    return clips.exclude(appearance__speech__source=Source.NONE)


def teaching_clips(study: Study) -> Sequence[Clip]:
    """As many different people as there are: everyone's first clip, then everyone's second."""
    turn = Window(RowNumber(), partition_by=F("subject"), order_by="pk")
    clips = list(teachers(study).defer("transcript").annotate(turn=turn).order_by("turn", "pk")[:MAX_CLIPS])
    return clips[: np.searchsorted(np.cumsum([clip.duration for clip in clips]), MAX_SECONDS) + 1]


def lip_examples(clips: Sequence[Clip], features: str, progress: Progress = quiet) -> list[LipExample]:
    found = []
    for done, recording in enumerate(datasets.clip_data_of(clips)):
        progress(done / len(clips), "Reading the lips")
        speaking = heard(recording.speech, recording.clock)
        if speaking is not None and (lips := LIP_FEATURES[features](recording)):
            found.append(LipExample(recording.subject, lips, speaking))
    return found
