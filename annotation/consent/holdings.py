"""Everything that holds a subject."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from django.conf import settings

from annotation.models import Clip, Coding, Edit, Subject
from annotation.safekeeping import backups, copies


@dataclass(frozen=True)
class Holding:
    what: str
    count: int
    names: list[str]
    size: int = 0

    @classmethod
    def of(cls, what: str, things: Iterable[object], size: int = 0) -> "Holding":
        names = [str(thing) for thing in things]
        return cls(what, len(names), names, size)


def keeper_of_models() -> ModuleType:
    """Named in the settings, since annotation does not import models_app."""
    return import_module(settings.MODEL_HOLDINGS)


def holdings_of(subject: Subject) -> list[Holding]:
    clips = list(Clip.everything.filter(subject=subject).order_by("name"))
    features = [file for clip in clips for file in _files(clip.folder.features)]
    stills = [file for clip in clips for file in _files(clip.folder.cache)]
    recordings = {file for clip in clips for file in _files(clip.folder.root)} - set(features)
    releases = subject.releases.filter(erased=False)
    saved = [*copies.listed(), *_files(backups.for_download().parent)]
    return [
        Holding.of("Clips, with their sound and tracked faces", (c.name for c in clips), size_of(recordings)),
        Holding("Cached pictures", len(stills), [], size_of(stills)),
        Holding("Feature files", len(features), [], size_of(features)),
        Holding("Codings and suggestions", Coding.objects.filter(clip__subject=subject).count(), []),
        Holding("Entries in the edit log", Edit.objects.filter(coding__clip__subject=subject).count(), []),
        *keeper_of_models().holdings_of(subject),
        Holding.of("Releases", releases, sum(release.size for release in releases)),
        Holding("Database copies and backups in the data folder", len(saved), [], size_of(saved)),
    ]


def size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.exists())


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
