"""Shorter training for the published methods, so that tests of their behaviour take seconds."""

from contextlib import contextmanager
from importlib.util import find_spec

import pytest

PARTS = "models_app.ml.methods.meng2018"


@contextmanager
def brief_training(cnn=True):
    """It holds for this process only. Without `cnn`, PyTorch is not imported."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"{PARTS}.classifiers.ROUNDS", 10)
        patch.setattr(f"{PARTS}.classifiers.SELECTED", 20)
        if cnn and find_spec("torch"):
            patch.setattr(f"{PARTS}.cnn.BATCH", 6)
            patch.setattr(f"{PARTS}.cnn.MAX_STEPS", 12)
            patch.setattr(f"{PARTS}.lstm.EPOCHS", 20)
        yield
