"""A trained model as one zip file: `manifest.json` and `.npy` arrays. Loading one runs no code."""

import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.media.files import atomic_write
from models_app.ml.base import Arrays, Model
from models_app.ml.methods.methods import method_named

FORMAT = 1
MANIFEST = "manifest.json"
MAX_BYTES = 1024**3
MAX_MANIFEST_BYTES = 20 * 1024**2
MAX_ARRAYS = 20_000

# What zipfile, json and numpy raise on damaged input, and what a model raises on arrays that do not fit it.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
    MemoryError,
    OverflowError,
)

Manifest = dict[str, Any]


def save_model(path: Path, model: Model, manifest: Mapping[str, Any]) -> None:
    """`manifest` names the `method`, and says what else a reader should know: subjects, seed, scores."""
    with atomic_write(path) as partial, zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED) as archive:
        regions = {au: facs.region_of(au) for au in model.aus if au not in facs.CODES}
        about = {**manifest, "format": FORMAT, "aus": model.aus, "regions": regions}
        archive.writestr(MANIFEST, json.dumps(about, indent=1))
        for name, array in model.to_arrays().items():
            with archive.open(f"{name}.npy", "w") as file:
                np.save(file, array, allow_pickle=False)


def load_model(file: Path | IO[bytes]) -> tuple[Model, Manifest]:
    try:
        with zipfile.ZipFile(file) as archive:
            manifest = _read_manifest(archive)
            regions = dict(manifest.get("regions", {}))
            aus = [facs.placed(au, regions.get(au, "")) for au in manifest["aus"]]
            model = method_named(manifest["method"]).build(aus)
            model.load_arrays(_read_arrays(archive))
    except _DAMAGE as error:
        raise UserError(f"This is not a facslab model, or it is damaged ({str(error)[:120]}).") from error
    return model, manifest


def _read_manifest(archive: zipfile.ZipFile) -> Manifest:
    members = archive.infolist()
    # Other compressions are unpacked without regard to the size that the file declares.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        raise ValueError("unknown compression")
    if (
        len(members) > MAX_ARRAYS
        or sum(member.file_size for member in members) > MAX_BYTES
        or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES
    ):
        raise UserError(f"A model may unpack to {MAX_BYTES // 1024**3} GB in {MAX_ARRAYS:,} arrays at most.")
    with archive.open(MANIFEST) as file:
        manifest = json.loads(file.read(MAX_MANIFEST_BYTES))
    if manifest["format"] != FORMAT:
        raise UserError("This model was saved by a newer facslab. Update facslab to load it.")
    aus = manifest["aus"]
    if not isinstance(aus, list) or not aus or not all(map(facs.is_code, aus)) or len(set(aus)) != len(aus):
        raise ValueError("its AUs are not a list of FACS codes or own codes")
    return manifest


def _read_arrays(archive: zipfile.ZipFile) -> Arrays:
    arrays = {}
    for name in archive.namelist():
        if name.endswith(".npy"):
            with archive.open(name) as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
            # An array without content can claim any shape at no cost in bytes.
            if array.dtype.kind not in "biufU" or (not array.nbytes and sum(array.shape) > MAX_ARRAYS * 10):
                raise ValueError(f"{name} is not a plain array")
            arrays[name.removesuffix(".npy")] = array
    return arrays
