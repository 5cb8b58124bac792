"""A backup is a zip file: facslab.json, database.sqlite3, and the clips, models and releases."""

import glob
import json
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from annotation.backups import copies, snapshots
from annotation.core.errors import DiskFull
from annotation.domain.errors import Conflict, UserError
from annotation.domain.progress import Progress, quiet
from annotation.media import stored
from annotation.media.files import atomic_write, remove
from annotation.media.leftovers import PARTIAL, is_abandoned, partial_prefix
from annotation.models import Recording, Study
from annotation.recordings import linked, storage

FORMAT_VERSION = 1
MAX_PATH_LENGTH = 250
MANIFEST, DATABASE = "facslab.json", "database.sqlite3"
LASTING_FOLDERS = ("clips", "models", "releases")


def for_download() -> Path:
    """Where a backup that was asked for in the browser waits."""
    return settings.HOME / "backups" / "latest.zip"


def left_out() -> str:
    """What someone who makes or restores a backup must know that it lacks."""
    if not (count := linked.among(Recording.objects.all()).count()):
        return ""
    return (
        f"A backup does not hold linked videos, of which there {'is' if count == 1 else 'are'} {count:,}. "
        "Keep copies of those files yourself. Each study's Linked videos page lists them, and finds them "
        "again after a move."
    )


def write(path: Path, progress: Progress = quiet) -> None:
    # A killed attempt is as large as a backup, and outside the data folder nothing else would remove it.
    for earlier in path.parent.glob(f"{PARTIAL}*-{glob.escape(path.name)}"):
        if is_abandoned(earlier, settings.HOME / "locks"):
            remove(earlier)
    with atomic_write(path) as partial, _scratch() as scratch:
        partial.touch(mode=0o600)
        progress(0, "Copying the database")
        # First, because files are in place before the rows that name them.
        snapshots.write(Path(scratch, DATABASE))
        with zipfile.ZipFile(partial, "w", strict_timestamps=False) as archive:
            archive.writestr(
                MANIFEST, json.dumps({"format": FORMAT_VERSION, "made": timezone.now().isoformat()})
            )
            archive.write(Path(scratch, DATABASE), DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            files = _lasting_files()
            for done, file in enumerate(files):
                progress(done / len(files), "Copying clips, models and releases")
                archive.write(settings.HOME / file, file.as_posix())


def restore(path: Path, overwrite: bool = False, progress: Progress = quiet) -> None:
    """Load a backup, or an automatic copy of the database. Nothing changes until all has been checked."""
    in_use = User.objects.exists() or Study.everything.exists()
    if in_use and not overwrite:
        raise Conflict(
            f"The data folder {settings.HOME} or its database is in use, so nothing was restored. "
            "Choose an empty one, or replace its contents with --overwrite."
        )
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    with _scratch() as scratch:
        unpacked = Path(scratch)
        if path.suffix == ".sqlite3":
            shutil.copyfile(path, unpacked / DATABASE)
        else:
            _unpack(path, unpacked, progress)
        progress(1, "Loading the database")
        snapshots.upgrade(unpacked / DATABASE)
        if in_use:
            copies.take(copies.BEFORE_RESTORE)
        for file in _lasting_files(unpacked):
            (settings.HOME / file).parent.mkdir(parents=True, exist_ok=True)
            (unpacked / file).replace(settings.HOME / file)
        snapshots.load(unpacked / DATABASE)


def _scratch() -> tempfile.TemporaryDirectory:
    (settings.HOME / "backups").mkdir(exist_ok=True)
    return tempfile.TemporaryDirectory(prefix=partial_prefix(), dir=settings.HOME / "backups")


def _lasting_files(home: Path | None = None) -> list[Path]:
    """Leaves out locks, what is still being made, and the features, which can be computed again."""
    home = home or settings.HOME
    found = (
        file.relative_to(home)
        for name in LASTING_FOLDERS
        for file in (home / name).rglob("*")
        if file.is_file()
    )
    return [
        file
        for file in found
        if not any(part.startswith(".") for part in file.parts)
        and file.suffix != ".lock"
        and file.parts[::2][:2] not in (("clips", "features"), ("clips", stored.PIECES))
        and file.name not in storage.OLD_PLAYBACK_COPIES
    ]


def _unpack(path: Path, target: Path, progress: Progress) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            with archive.open(MANIFEST) as manifest:
                if json.loads(manifest.read(10_000))["format"] > FORMAT_VERSION:
                    raise UserError("The backup was written by a newer facslab. Upgrade facslab to open it.")
            members = [archive.getinfo(DATABASE)]
            members += [
                m for m in archive.infolist() if PurePosixPath(m.filename).parts[0] in LASTING_FOLDERS
            ]
            if (size := sum(member.file_size for member in members)) > shutil.disk_usage(target).free:
                raise DiskFull(f"The backup needs {size / 1e9:.1f} GB, which the data folder's disk lacks.")
            for done, member in enumerate(members):
                progress(done / len(members), "Unpacking")
                archive.extract(member, target)
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        raise UserError(f"{path.name} is not a facslab backup, or is damaged or cut short.") from error
