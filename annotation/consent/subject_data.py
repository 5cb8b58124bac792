"""What holds a subject, a clip or a study, as a list to show before it is erased."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from annotation.backups import backups, copies
from annotation.consent.traces import Traces
from annotation.core import hooks
from annotation.models import Coding, Edit, Job

KEEPING_VIDEO = "Other clips of the same video, which stays until they are erased too"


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


def subject_data_of(traces: Traces) -> list[SubjectData]:
    clips, others = list(traces.clips.order_by("name")), list(traces.sharing_video)
    features = {file for clip in clips for file in _files(clip.folder.whole.features)}
    stills = {file for cache in {clip.folder.cache for clip in clips} for file in _files(cache)}
    folders = {folder for clip in clips for folder in (clip.folder.root, clip.folder.track)}
    recordings = {file for folder in folders for file in _files(folder)} - features
    codings = Coding.objects.filter(clip__in=traces.clips)
    exports = traces.study.jobs.filter(kind="export", state=Job.State.DONE)
    saved = [*copies.listed(), *_files(backups.for_download().parent)]
    shared = "Others' clips that lose their video, and keep their labels"
    return [
        SubjectData.of(
            "Clips, with their sound and tracked faces", (c.name for c in clips), size_of(recordings)
        ),
        *([SubjectData.of(shared if traces.withdrawing else KEEPING_VIDEO, others)] if others else []),
        SubjectData("Cached pictures", len(stills), [], size_of(stills)),
        SubjectData("Feature files", len(features), [], size_of(features)),
        SubjectData("Codings and suggestions", codings.count(), []),
        SubjectData("Entries in the edit log", Edit.objects.filter(coding__in=codings).count(), []),
        *(data for listed in hooks.run("list_subject_data", traces.subjects) for data in listed),
        SubjectData.of("Releases", traces.releases, sum(release.size for release in traces.releases)),
        SubjectData("Exports that wait to be downloaded", exports.count(), []),
        SubjectData("Database copies and backups in the data folder", len(saved), [], size_of(saved)),
    ]


def size_of(files: Iterable[Path]) -> int:
    return sum(file.stat().st_size for file in files if file.exists())


def _files(folder: Path) -> list[Path]:
    return [path for path in folder.rglob("*") if path.is_file()]
