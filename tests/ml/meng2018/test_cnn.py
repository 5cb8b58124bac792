import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from models_app.ml.base import Training
from models_app.ml.methods.meng2018 import features
from models_app.ml.methods.methods import METHODS
from tests.ml.meng2018.brief import brief_training

torch = pytest.importorskip("torch", reason="needs PyTorch, the optional extra `cnn`")

from models_app.ml.methods.meng2018 import cnn  # noqa: E402


def test_the_fusion_network_joins_1600_units_with_91_mfccs_after_three_convolutions():
    network = cnn.Network(["face", "mfcc"], 7)
    kinds = [type(layer).__name__ for layer in network.stream if not isinstance(layer, torch.nn.Unflatten)]
    block = ["Conv2d", "BatchNorm2d", "PReLU"]
    assert kinds == [
        *block,
        "AvgPool2d",
        *block,
        "MaxPool2d",
        *block,
        "Flatten",
        "Linear",
        "PReLU",
        "Dropout",
    ]
    assert network.output.weight.shape == (7, 1600 + 91)


@pytest.fixture(scope="module")
def fitted(examples):
    models = {name: METHODS[name].build(["25"]) for name in ("mfcc-cnn", "av-cnn")}
    with brief_training():
        for model in models.values():
            model.fit(examples[:2], Training())
    return models


@pytest.mark.parametrize("name", ["mfcc-cnn", "av-cnn"])
def test_a_cnn_learns_when_the_lips_part(fitted, examples, name):
    probabilities = fitted[name].predict_proba(examples[2].recording)
    assert roc_auc_score(examples[2].labels.frames("25"), probabilities[:, 0]) > 0.85


def test_a_missing_channel_leaves_the_other_to_decide_and_spoils_no_other_frame(fitted, examples):
    whole = next(features.joined_chunks(examples[2].recording, ["face", "mfcc"]))[20:24]
    gapped = whole.copy()
    gapped[0, :-91] = gapped[1, -91:] = gapped[2] = np.nan
    before, after = (fitted["av-cnn"].margins(values)[:, 0] for values in (whole, gapped))
    assert np.isnan(after).tolist() == [False, False, True, False]
    assert after[3] == pytest.approx(before[3])


def test_the_network_is_placed_on_the_gpu_when_there_is_one(fitted):
    (placed,) = {weights.device.type for weights in fitted["av-cnn"].network.parameters()}
    assert (placed != "cpu") == (torch.cuda.is_available() or torch.backends.mps.is_available())
