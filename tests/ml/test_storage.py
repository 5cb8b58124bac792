import io
import json
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.errors import UserError
from models_app.ml import storage
from models_app.ml.base import Training
from models_app.ml.methods.methods import FUSION
from models_app.ml.storage import load_model, save_model


@pytest.fixture(scope="module")
def stored(examples, tmp_path_factory):
    model, path = FUSION.build(["25"]), tmp_path_factory.mktemp("stored") / "model.zip"
    model.fit(examples[:1], Training())
    save_model(path, model, {"method": "fusion"})
    return path.read_bytes()


def rewritten(stored, changes):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(stored)) as old, zipfile.ZipFile(file, "w") as new:
        for name, content in ({name: old.read(name) for name in old.namelist()} | changes).items():
            if content is not None:
                new.writestr(name, content)
    return file


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def header_only(shape, kind="<f4"):
    np.lib.format.write_array_header_1_0(
        file := io.BytesIO(), {"descr": kind, "fortran_order": False, "shape": shape}
    )
    return file.getvalue()


def manifest(**changes):
    return {"manifest.json": json.dumps({"format": 1, "method": "fusion", "aus": ["25"]} | changes)}


class Planted:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_in_a_model_is_refused_and_not_run(stored, tmp_path):
    with pytest.raises(UserError, match="damaged"):
        load_model(rewritten(stored, {"marks.npy": npy(np.array([Planted(tmp_path / "ran")]))}))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"manifest.json": None}, "not a facslab model"),
        ({"manifest.json": "[" * 100_000}, "damaged"),
        (manifest(format=2), "newer facslab"),
        (manifest(method="os:system"), "no method called"),
        (manifest(aus=["99"]), "FACS codes"),
        ({"marks.npy": None}, "damaged"),
        ({"marks.npy": header_only((10**15,))}, "damaged"),
        ({"marks.npy": header_only((10**15, 0))}, "not a plain array"),
        ({"weights.25.mouth.npy": npy(np.zeros(3))}, "do not fit"),
    ],
)
def test_a_file_that_is_not_a_sound_model_gets_a_message(stored, changes, message):
    with pytest.raises(UserError, match=message):
        load_model(rewritten(stored, changes))


def test_a_file_that_unpacks_past_the_limit_is_refused_unread(stored, monkeypatch):
    monkeypatch.setattr(storage, "MAX_BYTES", 1000)
    with pytest.raises(UserError, match="at most"):
        load_model(io.BytesIO(stored))


@given(share=st.floats(0, 0.999))
def test_a_file_that_is_cut_short_gets_a_message(stored, share):
    with pytest.raises(UserError):
        load_model(io.BytesIO(stored[: int(share * len(stored))]))
