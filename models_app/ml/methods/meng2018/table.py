"""The thesis's methods as rows of shared parts."""

from collections.abc import Sequence

from models_app.ml.base import Model
from models_app.ml.methods.method import PUBLISHED, Method

PHONEMES = "phonemes"
ADABOOST, SVM, CNN = "AdaBoost", "SVM", "CNN"
LSTM, BOOSTED_CNN = "LSTM", "Boosted CNN"
SLOW = (SVM, CNN, LSTM, BOOSTED_CNN)
OPENSMILE = ("gemaps", "compare")
STATIC, DYNAMIC, EXPERT = "static network", "dynamic network", "dynamic network with expert links"
JOINT, FACTORED = "continuous-time network", "factored continuous-time network"

_FEATURE_TITLES = {
    "lbp": "LBP",
    "lpq": "LPQ",
    "lgbp": "LGBP",
    "mfcc": "MFCCs",
    "face": "the face",
    "lips": "lip points",
    "gemaps": "GeMAPS",
    "compare": "ComParE",
    PHONEMES: PHONEMES,
}


def _row(name: str, features: str, classifier: str = "", temporal: str = "") -> Method:
    sets = tuple(features.split())
    title = f"{temporal.capitalize() or classifier} on {' and '.join(_FEATURE_TITLES[name] for name in sets)}"
    return Method(
        name,
        title,
        PUBLISHED,
        f"{__name__}:assemble",
        sets,
        classifier,
        temporal,
        needs_torch=classifier in (CNN, LSTM, BOOSTED_CNN),
        needs_opensmile=sets[0] in OPENSMILE,
    )


FAMILIES = {
    "One frame at a time": (
        _row("ada-lbp", "lbp", ADABOOST),
        _row("ada-lpq", "lpq", ADABOOST),
        _row("svm-lgbp", "lgbp", SVM),
        _row("ada-mfcc", "mfcc", ADABOOST),
        _row("ada-lbp-av", "lbp mfcc", ADABOOST),
        _row("ada-lpq-av", "lpq mfcc", ADABOOST),
    ),
    "Convolutional networks": (
        _row("v-cnn", "face", CNN),
        _row("mfcc-cnn", "mfcc", CNN),
        _row("av-cnn", "face mfcc", CNN),
        _row("ib-cnn-lip", "face lips", BOOSTED_CNN),
    ),
    "On openSMILE's features, if it is installed": (
        _row("svm-gemaps", "gemaps", SVM),
        _row("svm-compare", "compare", SVM),
        _row("lstm-gemaps", "gemaps", LSTM),
        _row("lstm-compare", "compare", LSTM),
    ),
    "Networks on phonemes alone": (
        _row("dbn-a", "phonemes", temporal=DYNAMIC),
        _row("ctbn-f", "phonemes", temporal=FACTORED),
        _row("ctbn", "phonemes", temporal=JOINT),
    ),
    "Networks on the face alone": (
        _row("dbn-lbp-v", "lbp", ADABOOST, DYNAMIC),
        _row("dbn-lpq-v", "lpq", ADABOOST, DYNAMIC),
    ),
    "Networks that fuse face and phonemes": (
        _row("bn-lbp-av", "lbp phonemes", ADABOOST, STATIC),
        _row("bn-lpq-av", "lpq phonemes", ADABOOST, STATIC),
        _row("dbn-lbp-av", "lbp phonemes", ADABOOST, DYNAMIC),
        _row("dbn-lpq-av", "lpq phonemes", ADABOOST, DYNAMIC),
        _row("dbn-lbp-av-e", "lbp phonemes", ADABOOST, EXPERT),
        _row("dbn-lpq-av-e", "lpq phonemes", ADABOOST, EXPERT),
    ),
}
ROWS = tuple(row for family in FAMILIES.values() for row in family)


def assemble(method: Method, aus: Sequence[str]) -> Model:
    """Parts are imported here, so that listing the methods loads no numerical library."""
    if method.temporal in (JOINT, FACTORED):
        from models_app.ml.methods.meng2018.time_networks import ContinuousNetworks

        return ContinuousNetworks(aus, factored=method.temporal == FACTORED)
    if method.temporal:
        from models_app.ml.methods.meng2018.frame_networks import BayesianNetworks

        return BayesianNetworks(aus, method.features, method.temporal)
    if method.classifier == CNN:
        from models_app.ml.methods.meng2018.cnn import Cnn

        return Cnn(aus, method.features)
    if method.classifier == BOOSTED_CNN:
        from models_app.ml.methods.meng2018.boosted_cnn import BoostedCnn

        return BoostedCnn(aus, method.features)
    if method.classifier == LSTM:
        from models_app.ml.methods.meng2018.lstm import Lstm

        return Lstm(aus, method.features)
    from models_app.ml.methods.meng2018.classifiers import AdaBoost, KernelSvm, Svm

    if method.needs_opensmile:
        return KernelSvm(aus, method.features)
    return (Svm if method.classifier == SVM else AdaBoost)(aus, method.features)
