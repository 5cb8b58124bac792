"""Everything that holds a subject."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from annotation.backups import backups, copies
from annotation.core import hooks
from annotation.models import Clip, Coding, Edit, Subject


@dataclass(frozen=True)
class SubjectData:
    what: str
    count: int
    names: list[str]
    size: int = 0

    @classmethod
    def of(cls, what: str, things: Iterable[object], size: int = 0) -> "SubjectData":
        names = [str(thing) for thing in things]
        return cls(what, len(names), names, size)


def subject_data_of(subject: Subject) -> list[SubjectData]:
    clips = list(Clip.everything.filter(subject=subject).order_by("name"))
    features = [file for clip in clips for file in _files(clip.folder.features)]
    stills = [file for clip in clips for file in _files(clip.folder.cache)]
    recordings = {file for clip in clips for file in _files(clip.folder.root)} - set(features)
    releases = subject.releases.filter(erased=False)
    saved = [*copies.listed(), *_files(backups.for_download().parent)]
    return [
        SubjectData.of(
            "Clips, with their sound and tracked faces", (c.name for c in clips), size_of(recordings)
        ),
        SubjectData("Cached pictures", len(stills), [], size_of(stills)),
        SubjectData("Feature files", len(features), [], size_of(features)),
        SubjectData("Codings and suggestions", Coding.objects.filter(clip__subject=subject).count(), []),
        SubjectData(
            "Entries in the edit log", Edit.objects.filter(coding__clip__subject=subject).count(), []
        ),
        *(data for listed in hooks.run("list_subject_data", subject) for data in listed),
        SubjectData.of("Releases", releases, sum(release.size for release in releases)),
        SubjectData("Database copies and backups in the data folder", len(saved), [], size_of(saved)),
    ]


def size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.exists())


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
