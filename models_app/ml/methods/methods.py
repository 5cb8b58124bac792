"""The table of every method, the default first."""

from annotation.domain.errors import UserError
from models_app.ml.methods.meng2018 import table as published
from models_app.ml.methods.method import DEFAULT, Method
from models_app.ml.methods.rules import table as rules

FUSION = Method(
    "fusion",
    "Face, sound and phonemes together",
    DEFAULT,
    "models_app.ml.methods.fusion.model:Fusion",
    features=("shape", "appearance", "sound", "phonemes"),
    classifier="logistic regression",
    temporal="events",
)

METHODS = {method.name: method for method in (FUSION, *rules.ROWS, *published.ROWS)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise UserError(f"There is no method called “{name[:40]}”. Choose from: {', '.join(METHODS)}.")
    return METHODS[name]
