"""Exports that are folders: safe names, checksums, and putting them in place."""

import re
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from annotation.domain.errors import UserError
from annotation.media.files import atomic_write, partial_path, sha256_of
from annotation.models import Clip

CHECKSUMS = "SHA256SUMS"
# What Windows forbids in a name, and a dot that would hide the file.
_UNSAFE = re.compile(r'(?i)[<>:"|?*%]|^\.|[. ]$|^(?=(con|prn|aux|nul|com[0-9]|lpt[0-9])(\.|$)).')
_TEXT_SUFFIXES = (".csv", ".md", ".eaf", ".TextGrid", "")


def safe_name(name: str) -> str:
    return _UNSAFE.sub(lambda match: f"%{ord(match[0]):02X}", name)


def path_for(folder: Path, clip: Clip, suffix: str) -> Path:
    path = folder / safe_name(clip.subject.code) / (safe_name(clip.name) + suffix)
    if path.exists():
        raise UserError(f"{clip} and another clip would share a file, as this disk ignores case. Rename one.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def written_folder(out: Path, title: str) -> Iterator[Path]:
    """Yield a folder to fill. It gets checksums and becomes `out`, or a zip file with the folder `title`."""
    # Not a temporary folder, since on Windows its files would stay private to this user when they are moved.
    folder = partial_path(out)
    folder.mkdir(parents=True)
    try:
        yield folder
        _write_checksums(folder)
        if out.suffix == ".zip":
            with atomic_write(out) as archive:
                _zip_up(folder, archive, title)
        else:
            _move_into(folder, out)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def remove(archive: Path) -> None:
    """Delete a zipped export, and whatever a killed attempt at it left behind."""
    for path in archive.parent.glob(f"*{archive.name}"):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def _names_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _write_checksums(folder: Path) -> None:
    """In the form that `sha256sum --check` reads."""
    lines = [f"{sha256_of(folder / name)}  {name}\n" for name in _names_in(folder)]
    (folder / CHECKSUMS).write_bytes("".join(lines).encode())


def _move_into(folder: Path, target: Path) -> None:
    """Replace an earlier export in `target`, but no file that someone made or changed."""
    listing = target / CHECKSUMS
    listed = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    present = set(_names_in(target))
    sums = {line[66:]: line[:64] for line in listed if line[66:] in present}
    ours = {name for name, digest in sums.items() if sha256_of(target / name) == digest}
    names = _names_in(folder)
    if taken := (present & set(names)) - ours - {CHECKSUMS}:
        raise UserError(f"{target / min(taken)} would be overwritten. Move it, or choose another folder.")
    for name in names:
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(folder / name, target / name)


def _zip_up(folder: Path, target: Path, top: str) -> None:
    """Each file is deleted once it is packed, so that the disk need not hold a large export twice."""
    with zipfile.ZipFile(target, "w", strict_timestamps=False) as archive:
        for name in _names_in(folder):
            method = zipfile.ZIP_DEFLATED if Path(name).suffix in _TEXT_SUFFIXES else zipfile.ZIP_STORED
            archive.write(folder / name, f"{safe_name(top)}/{name}", method, compresslevel=1)
            (folder / name).unlink()
