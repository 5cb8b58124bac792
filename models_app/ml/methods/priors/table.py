"""The evidence for each AU that is suggested without labels.

Which measures count for an AU, and in which direction, is anatomy. `RELAXED` and the weights and
thresholds of `FITTED` are what `python -m tests.benchmarks.whole_face fit` prints. The rest is written.
"""

from dataclasses import replace

import numpy as np

from models_app.ml.features.measures import MEASURES
from models_app.ml.methods.priors.evidence import BRIEF, SYLLABLE, Evidence, Table
from models_app.ml.methods.priors.rest import Norms

# The mean and standard deviation of each measure over relaxed faces.
RELAXED = {
    "inner brow height": (19.25, 2.5),
    "middle brow height": (23.03, 2),
    "inner brow hair": (18.94, 3),
    "outer brow hair": (19.96, 2.1),
    "eye opening": (9.28, 1.5),
    "upper lid height": (5.11, 1.2),
    "lower lid depth": (3.42, 0.62),
    "eye to cheek": (26.69, 1.7),
    "nose width": (40.18, 2.4),
    "nose to upper lip": (15.91, 1.9),
    "nose to lower lip": (32.83, 3.2),
    "nose to mouth corner": (20.58, 2.9),
    "nose to chin": (61.32, 6.3),
    "upper lip arch": (-2.01, 1.5),
    "lower lip arch": (-2.23, 1.5),
    "mouth corner droop": (-3.16, 1.4),
    "mouth width": (48.58, 3.5),
    "upper lip thickness": (5.86, 1),
    "lower lip thickness": (10.01, 1.4),
    "gap between the lips": (0.22, 1),
    "head turn": (0, 4.7),
    "head pitch": (6.67, 7),
    "head tilt": (0, 3.7),
    "frown lines": (0.25, 0.22),
    "forehead lines": (0.33, 0.31),
    "lines above the brow": (0.3, 0.29),
    "nose wrinkles": (1.69, 0.56),
    "iris showing": (0.1, 0.33),
    "chin dimples": (1.1, 0.5),
}

FITTED = {
    "1": Evidence(
        4.1,
        {"inner brow height": 0.75, "inner brow hair": 0.58, "forehead lines": 3.3, "head pitch": 0.22},
        at_least={"inner brow height": 0.5},
    ),
    "2": Evidence(
        4.6,
        {
            "middle brow height": 0.77,
            "outer brow hair": 0.57,
            "lines above the brow": 4.7,
            "head pitch": 0.12,
        },
        at_least={"middle brow height": 0.5},
        either_side=True,
    ),
    "4": Evidence(
        2.8,
        {"inner brow height": -0.34, "inner brow hair": -0.38, "frown lines": 3.5, "head pitch": -0.055},
        either_side=True,
    ),
    "5": Evidence(
        3.4,
        {"eye opening": 0.68, "iris showing": 2.9, "middle brow height": 0.87},
        at_least={"eye opening": 0.7},
        unless=("43", "45"),
    ),
    "6": Evidence(
        4.8,
        {"eye to cheek": -0.25, "eye opening": -0.19, "nose to upper lip": -0.55, "mouth width": 0.16},
        at_most={"eye opening": 0.5},
    ),
    "7": Evidence(
        4.9,
        {"lower lid depth": -2.0, "inner brow height": -1.0},
        at_most={"eye opening": -1},
        unless=("43",),
        either_side=True,
    ),
    "9": Evidence(
        7.3,
        {"nose wrinkles": 4.9, "inner brow height": -0.83, "eye opening": -0.13, "nose to upper lip": -0.036},
        at_least={"nose wrinkles": 0.3},
        at_most={"nose to upper lip": -1},
        unless=("12",),
        either_side=True,
    ),
    "10": Evidence(
        5.2,
        {"nose to upper lip": -0.24, "upper lip arch": 0.59, "nose width": 0.51},
        at_most={"nose to upper lip": -1},
    ),
    "12": Evidence(
        3.5,
        {"mouth corner droop": -0.6, "nose to mouth corner": -0.46, "mouth width": 0.085},
        at_most={"nose to mouth corner": -1.5},
    ),
    "15": Evidence(
        2.2,
        {"mouth corner droop": 1.3, "upper lip thickness": -0.91, "teeth showing": -0.25},
        at_least={"mouth width": -5},
        at_most={"gap between the lips": 3.4},
    ),
    "17": Evidence(
        0.9,
        {
            "nose to lower lip": -0.27,
            "lower lip arch": 0.27,
            "lower lip thickness": 0.76,
            "chin dimples": 0.83,
        },
        unless=("26",),
    ),
    "18": Evidence(
        3.4,
        {"mouth width": -0.42, "upper lip thickness": 0.12, "lower lip thickness": 0.87},
        heard=0.95,
        at_most={"mouth width": -2, "gap between the lips": 3},
        shortest=SYLLABLE,
        own_rest=True,
    ),
    "20": Evidence(
        4.3,
        {"mouth width": 0.71},
        at_least={"mouth width": 2, "nose to mouth corner": -4.5, "gap between the lips": 1.5},
        unless=("10", "12"),
        shortest=SYLLABLE,
        own_rest=True,
    ),
    "22": Evidence(
        6.6,
        {"mouth width": -0.25, "lower lip thickness": 0.62, "gap between the lips": 1.6},
        heard=0.78,
        at_most={"mouth width": -2, "gap between the lips": 3.3},
        shortest=SYLLABLE,
        own_rest=True,
    ),
    "24": Evidence(
        2.0,
        {"upper lip thickness": -0.71, "lower lip thickness": -0.77, "gap between the lips": -1.3},
        heard=1.3,
        unless=("12", "25"),
        shortest=BRIEF,
        own_rest=True,
    ),
    "25": Evidence(3.6, {"gap between the lips": 2.4, "teeth showing": 0.22}, heard=0.43, shortest=BRIEF),
    "26": Evidence(
        6.1,
        {
            "dark between the lips": 1.6,
            "gap between the lips": 0.44,
            "nose to lower lip": 0.18,
            "nose to chin": 0.21,
        },
        heard=0.5,
        at_least={"gap between the lips": 1},
        stronger="27",
        shortest=SYLLABLE,
    ),
    "43": Evidence(6.7, {"eye opening": -0.99}, shortest=0.5, either_side=True),
}


def _beyond(measure: str, change: float, unless: tuple[str, ...] = ()) -> Evidence:
    return Evidence(4, {measure: 4 / change}, unless=unless)


WRITTEN = {
    "27": Evidence(12, {"nose to lower lip": 0.6}, at_least={"gap between the lips": 4.6}, shortest=SYLLABLE),
    "51": _beyond("head turn", 18),
    "52": _beyond("head turn", -18),
    "53": _beyond("head pitch", 15),
    "54": _beyond("head pitch", -15),
    "55": _beyond("head tilt", 12),
    "56": _beyond("head tilt", -12),
    "61": _beyond("gaze sideways", 2.5, ("43", "45")),
    "62": _beyond("gaze sideways", -2.5, ("43", "45")),
    "63": _beyond("gaze height", 1.8, ("43", "45")),
    # The upper lid follows the eye down. In a staring eye the iris only seems low.
    "64": replace(_beyond("gaze height", -1.8, ("43", "45")), at_most={"eye opening": -1}),
    "70": _beyond("brows out of the picture", 0.45),
    "71": _beyond("eyes out of the picture", 0.45),
    "72": _beyond("mouth out of the picture", 0.45),
}

TABLE = Table(Norms(*np.transpose([RELAXED.get(name, (0, 1)) for name in MEASURES])), FITTED | WRITTEN)
