"""What is in the folders and files that `facslab import` is given."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.formats.label_files import TABLE_SUFFIXES, TIER_SUFFIXES
from annotation.formats.text import naming
from annotation.imports.files import LabelFile
from annotation.imports.matching import Key
from annotation.media.stored import VIDEO_SUFFIXES


@dataclass
class Contents:
    videos: dict[Key, Path] = field(default_factory=dict)
    labels: list[LabelFile] = field(default_factory=list)
    beside: list[LabelFile] = field(default_factory=list)
    """TextGrids and ELAN files with a video's name, which may or may not have AU tiers."""
    notes: list[str] = field(default_factory=list)


def look_through(paths: Iterable[Path]) -> Contents:
    contents = Contents()
    for path in dict.fromkeys(paths):
        if path.is_dir():
            _add_folder(contents, path)
        elif not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        elif path.suffix.lower() in VIDEO_SUFFIXES:
            raise UserError(f"{path} is a video. Give the folder that holds it, as <subject>/<clip>.<video>.")
        else:
            contents.labels.append(LabelFile(path, PurePath(path.name)))
    return contents


def _add_folder(contents: Contents, root: Path) -> None:
    files = [
        LabelFile(path, path.relative_to(root))
        for pattern in ("*", "*/*")
        for path in sorted(root.glob(pattern))
        if path.is_file() and not any(part.startswith((".", "~$")) for part in path.relative_to(root).parts)
    ]
    videos = [file for file in files if file.path.suffix.lower() in VIDEO_SUFFIXES]
    labels = [file for file in files if file.path.suffix.lower() in (*TABLE_SUFFIXES, *TIER_SUFFIXES)]
    if not videos and not labels:
        raise UserError(f"{root} holds no videos as <subject>/<clip>.<video>, and no label files.")
    if not videos:
        contents.labels += labels
        return
    for video in videos:
        _add_video(contents, video.path)
    stems = {video.name.with_suffix("") for video in videos}
    left_out = [p.relative_to(root) for p in root.glob("*/*/**/*") if p.suffix.lower() in VIDEO_SUFFIXES]
    if left_out:
        contents.notes.append(f"Left out {len(left_out)} videos in deeper folders, such as {min(left_out)}.")
    for file in labels:
        suffix, has_video = file.path.suffix.lower(), file.name.with_suffix("") in stems
        if has_video and suffix in TIER_SUFFIXES:
            contents.beside.append(LabelFile(file.path, PurePath(_subject_of(file.path), file.path.name)))
        elif suffix != ".txt":
            contents.notes.append(f"Left out {file.name}. To import it, name it in the command.")


def _subject_of(path: Path) -> str:
    return path.parent.name if path.parent.name.strip(".") else path.parent.resolve().name


def _add_video(contents: Contents, path: Path) -> None:
    with naming(path):
        key = clean_name(_subject_of(path), "subject"), clean_name(path.stem, "clip")
    other = contents.videos.setdefault(key, path)
    if not other.samefile(path):
        raise UserError(f"{other} and {path} would both be the clip {'/'.join(key)}. Rename one.")
