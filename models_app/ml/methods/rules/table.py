"""The rows of the method table that need no labels."""

from models_app.ml.methods.method import NO_LABELS, Method

NO_LABEL_DEFAULT = Method(
    "priors",
    "The whole face and phonetics",
    NO_LABELS,
    "models_app.ml.methods.priors.model:Priors",
    features=("distances", "phonemes"),
    classifier="rules",
)
ROWS = (
    NO_LABEL_DEFAULT,
    Method(
        "rules",
        "Rules for 22 AUs, blinks and eye closure",
        NO_LABELS,
        "models_app.ml.methods.rules.model:Rules",
        features=("distances",),
        classifier="rules",
    ),
)
