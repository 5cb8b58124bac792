"""The default model: face, sound and phonemes into logistic regressions, on top of what needs no labels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit, logit

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import Labels
from annotation.domain.progress import part
from annotation.media.frame_features import FrameFeature
from models_app.ml.base import Arrays, ClipData, Example, Model, Training, nested, suggested_labels, unnested
from models_app.ml.features.regions import EYES, MOUTH
from models_app.ml.folds import subjects_of
from models_app.ml.marks import Marks, telling
from models_app.ml.methods.degrees import lasting
from models_app.ml.methods.fusion import decoding, fitting
from models_app.ml.methods.fusion.blending import DEFAULT_ALONE, LEARNED_ALONE, DefaultOdds, blended
from models_app.ml.methods.fusion.channels import CHANNELS
from models_app.ml.methods.fusion.design import Design, Encoder, Selection
from models_app.ml.methods.fusion.experts import Expert, experts_for
from models_app.ml.methods.fusion.personal import Correction, fit_correction
from models_app.ml.methods.fusion.regression import weighted_sum
from models_app.ml.methods.fusion.sample import draw_sample
from models_app.ml.methods.method import Method
from models_app.ml.methods.priors.evidence import SLOW, Table
from models_app.ml.methods.priors.grading import graded
from models_app.ml.methods.priors.model import Priors
from models_app.ml.methods.priors.table import TABLE

FRAMES_A_BATCH = 8192
# To train on, and to adapt to one subject by.
MAX_FRAMES, MAX_OWN_FRAMES = 60_000, 6000


class Fusion(Model):
    """Its probabilities are shifted so that one half is where suggesting an AU starts to pay."""

    def __init__(self, method: Method | None, aus: Sequence[str], table: Table = TABLE) -> None:
        super().__init__(aus)
        used = {name for au in aus for expert in experts_for(au) for name in expert.channels}
        self.encoder = Encoder([name for name in CHANNELS if name in used], {})
        # None in a model that was trained without it.
        self.default: Priors | None = Priors(None, aus, table)
        nothing = np.zeros((len(aus), 2))
        self.learned = fitting.Learned({}, {}, {}, 0.0, nothing.astype(int), nothing[:, 0], nothing)
        # Clips of one subject cannot show that anyone else would gain.
        self.only_subject = ""
        self.is_adapted = False
        self.correction_of: Callable[[Expert], Correction | None] = lambda expert: None

    def frame_features(self) -> list[FrameFeature]:
        regions = [region.feature for region in (MOUTH, EYES) if region.name in self.encoder.channels]
        return regions + (self.default.frame_features() if self.default else [])

    def prepare(self, clip: ClipData) -> None:
        for name in self.encoder.channels:
            CHANNELS[name].read(clip, np.zeros(1, int))

    def fit(self, examples: Sequence[Example], training: Training) -> None:
        training.progress(0, "Reading features")
        sample = draw_sample(examples, self.aus, training.seed, MAX_FRAMES)
        self.encoder = Encoder.fitted(self.encoder.channels, sample.selections)
        design, default = self.encoder.encode(sample.selections), self._default_odds(sample.selections)
        self.learned = fitting.learn(
            self.aus, examples, sample, design, default, part(training.progress, 0.1, 1)
        )
        first, *others = subjects_of(examples)
        self.only_subject = "" if others else first

    def _default_odds(self, selections: Sequence[Selection]) -> DefaultOdds:
        return DefaultOdds.joined(
            [DefaultOdds.of(self.default, self.aus, clip).at(frames) for clip, frames in selections]
        )

    def _blends_for(self, subject: str) -> np.ndarray:
        if self.default is None or self.only_subject in ("", subject):
            return self.learned.blends
        return np.array([DEFAULT_ALONE if self.default.offers(au) else LEARNED_ALONE for au in self.aus])

    def adapted(self, examples: Sequence[Example]) -> "Fusion":
        sample = draw_sample(examples, self.aus, 0, MAX_OWN_FRAMES)
        design, default = self.encoder.encode(sample.selections), self._default_odds(sample.selections)
        blends = self._blends_for(examples[0].recording.subject)

        # Fitted when first asked for, since most clips need only one expert.
        @cache
        def correction_of(expert: Expert) -> Correction | None:
            columns = fitting.columns_by_expert(self.aus)[expert]
            rows = design.has_all(expert.needs) & (sample.targets[:, columns] >= 0).any(axis=1)
            if not rows.any():
                return None
            values, cells = design.joined(expert.channels)[rows], np.ix_(rows, columns)
            odds = blended(self._judged(expert, columns, values), default.at(cells), *blends[columns].T)
            return fit_correction(values, odds, sample.targets[cells], sample.seconds[rows])

        model = copy(self)
        model.correction_of, model.is_adapted = correction_of, True
        return model

    def predict_proba(self, clip: ClipData) -> np.ndarray:
        default, blends = (
            DefaultOdds.of(self.default, self.aus, clip),
            self._blends_for(clip.subject),
        )
        odds = np.concatenate(
            [
                self._odds(
                    design, default.at(slice(batch * FRAMES_A_BATCH, (batch + 1) * FRAMES_A_BATCH)), blends
                )
                for batch, design in enumerate(self._designs(clip))
            ]
        )
        # The voice can stand in for an unseen face only in the movements of speech.
        unheard = [
            bool(self.default and self.default.offers(au)) and au not in facs.SPEECH_AUS for au in self.aus
        ]
        unjudged = np.isnan(odds) | (np.isnan(default.weighed) & unheard)
        return expit(np.clip(np.where(unjudged, default.final, odds), -12, 12))

    def _designs(self, clip: ClipData) -> Iterator[Design]:
        count = clip.clock.frame_count
        for first in range(0, count, FRAMES_A_BATCH):
            yield self.encoder.encode([(clip, np.arange(first, min(first + FRAMES_A_BATCH, count)))])

    def _odds(self, design: Design, default: DefaultOdds, blends: np.ndarray) -> np.ndarray:
        """Each frame is judged by the first expert that has its evidence."""
        odds = np.full((len(next(iter(design.seen.values()))), len(self.aus)), np.nan, np.float32)
        for expert, columns in fitting.columns_by_expert(self.aus).items():
            rows = np.flatnonzero(design.has_all(expert.needs) & np.isnan(odds[:, columns]).any(axis=1))
            if len(rows):
                values, cells = design.joined(expert.channels)[rows], (rows[:, None], columns)
                judged = blended(self._judged(expert, columns, values), default.at(cells), *blends[columns].T)
                if correction := self.correction_of(expert):
                    judged += correction(values)
                odds[cells] = np.where(np.isnan(odds[cells]), judged, odds[cells])
        return odds

    def _judged(self, expert: Expert, columns: Sequence[int], values: np.ndarray) -> np.ndarray:
        """Log-odds above the threshold, and NaN for an AU that this expert did not learn."""
        odds = np.full((len(values), len(columns)), np.nan, np.float32)
        for place, column in enumerate(columns):
            if (key := fitting.key(self.aus[column], expert)) in self.learned.weights:
                odds[:, place] = (
                    weighted_sum(values, self.learned.weights[key]) - self.learned.thresholds[key]
                )
        return odds

    def suggest(self, clip: ClipData, probabilities: np.ndarray) -> Labels:
        blends, odds = self._blends_for(clip.subject), logit(probabilities)
        present = np.column_stack(
            [self._events(*lane, clip.clock) for lane in zip(self.aus, blends, odds.T, strict=True)]
        )
        if self.default and {"26", "27"} <= set(self.aus):
            # The evidence for a dropped jaw only grows as the mouth is stretched.
            present[:, self.aus.index("26")] &= ~present[:, self.aus.index("27")]
        labels = suggested_labels(self.aus, decoding.without_clashes(self.aus, present, odds), probabilities)
        labels = self._with_intensities(clip, labels) if self.learned.intensities else labels
        return graded(labels, self.default.read(clip)) if self.default else labels

    def _events(self, au: str, blend: np.ndarray, odds: np.ndarray, clock: FrameClock) -> np.ndarray:
        if not (blend.any() or self.is_adapted):
            return odds >= 0
        share = blend[0]
        row = self.default.table.rows.get(au) if self.default else None
        if row and (share == 0 or (share < 1 and row.shortest == SLOW)):
            return lasting(expit(odds), row.shortest, clock) >= 0.5
        return decoding.events(odds, clock, self.learned.least_evidence if share else 0)

    def _with_intensities(self, clip: ClipData, labels: Labels) -> Labels:
        batches = [
            {
                au: fitting.intensity_levels(au, self.learned.intensities[au], design)
                for au in self.aus  # the stored names do not carry a code's region
                if au in self.learned.intensities
            }
            for design in self._designs(clip)
        ]
        levels = {au: np.concatenate([batch[au] for batch in batches]) for au in batches[0]}
        intervals = []
        for interval in labels.intervals:
            within = levels.get(interval.au, np.zeros(0))[interval.onset : interval.offset + 1]
            if len(seen := within[~np.isnan(within)]):
                interval = interval._replace(
                    intensity=facs.INTENSITIES[int(np.clip(seen.mean() - 0.5, 0, 4))]
                )
            intervals.append(interval)
        return replace(labels, intervals=tuple(intervals))

    def marks(self) -> dict[str, Marks]:
        marks = {au: Marks(*row) for au, row in zip(self.aus, self.learned.marks.tolist(), strict=True)}
        return telling(marks, dict(zip(self.aus, self.learned.f1.tolist(), strict=True)))

    def to_arrays(self) -> Arrays:
        learned = self.learned
        return {
            **nested("encoder", self.encoder.arrays),
            **nested("weights", learned.weights),
            **nested("thresholds", {key: np.array(value) for key, value in learned.thresholds.items()}),
            **nested("intensities", learned.intensities),
            "least_evidence": np.array(learned.least_evidence),
            "marks": learned.marks,
            "f1": learned.f1,
            **({"blends": learned.blends} if self.default else {}),
            "only_subject": np.array(self.only_subject),
        }

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.only_subject = str(arrays.get("only_subject", ""))
        self.default = self.default if "blends" in arrays else None
        numbers = {
            name: np.asarray(array, np.float32) for name, array in arrays.items() if name != "only_subject"
        }
        self.encoder = Encoder(self.encoder.channels, unnested("encoder", numbers))
        weights = unnested("weights", numbers)
        self.learned = fitting.Learned(
            weights,
            {key: float(arrays[f"thresholds.{key}"]) for key in weights},
            unnested("intensities", numbers),
            float(arrays["least_evidence"]),
            arrays["marks"].astype(int).reshape(len(self.aus), 2),
            numbers.get("f1", np.zeros(len(self.aus))).reshape(len(self.aus)),
            np.array(arrays.get("blends", [LEARNED_ALONE] * len(self.aus)), float).reshape(len(self.aus), 2),
        )
        if not (self.encoder.fits_channels() and self.learned.fits(self.aus, self.encoder)):
            raise ValueError("its weights do not fit its features")
