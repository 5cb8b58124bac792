"""What is in the folders and files that `facslab import` is given."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath

from django.conf import settings

from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.formats.label_files import TABLE_SUFFIXES, TIER_SUFFIXES
from annotation.formats.text import naming
from annotation.imports.files import LabelFile
from annotation.media.parts import file_continues
from annotation.media.stored import VIDEO_SUFFIXES
from annotation.models import Study
from annotation.recordings import filing, ingest
from annotation.recordings.filing import Filed
from annotation.recordings.footage import Footage
from annotation.recordings.naming import Key
from annotation.recordings.options import FootageOptions

_LABEL_SUFFIXES = (*TABLE_SUFFIXES, *TIER_SUFFIXES)
OnDisk = dict[PurePosixPath, Path]
"""Files by their path from the name of the folder that was given."""


@dataclass
class Found:
    footage: Footage
    beside: list[Path]
    source: str
    is_new: bool


@dataclass
class Contents:
    videos: dict[Key, Found] = field(default_factory=dict)
    labels: list[LabelFile] = field(default_factory=list)
    beside: list[LabelFile] = field(default_factory=list)
    """TextGrids and ELAN files with a video's name, which may or may not have AU tiers."""
    notes: list[str] = field(default_factory=list)


def look_through(
    paths: Iterable[Path], options: FootageOptions | None = None, study: Study | None = None
) -> Contents:
    contents, options = Contents(), options or FootageOptions()
    clips = ingest.clip_keys(study) if study else set()
    named: dict[Path, list[Path]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        if path.is_dir():
            _add_folder(contents, path, _on_disk(path, files_under(path, contents.notes)), options, clips)
        elif not path.exists():
            raise UserError(f"There is no file or folder {path}.")
        elif not filing.why_not_video(path) and not _why_unreadable(path):
            named[path.parent].append(path)
        else:
            contents.labels.append(LabelFile(path, PurePath(path.name)))
    for folder, videos in named.items():
        stems = {filing.loosely(video.stem) for video in videos}
        beside = (p for p in folder.iterdir() if filing.why_not_video(p) and filing.loosely(p.stem) in stems)
        _add_folder(contents, folder, _on_disk(folder, [*videos, *beside]), options, clips)
    used = {path for found in contents.videos.values() for path in (*found.beside, found.footage.sound)}
    contents.labels = [file for file in contents.labels if file.path not in used]
    return contents


def files_under(folder: Path, notes: list[str], above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, but not round in a circle, nor into facslab's own data."""
    real = folder.resolve()
    if real in above or (above and real == settings.HOME.resolve()):
        return
    try:
        entries = list(os.scandir(folder))
    except OSError as error:
        notes.append(f"Left out {folder}: {error.strerror}.")
        return
    for entry in entries:
        if filing.is_hidden(PurePosixPath(entry.name)):
            continue
        if entry.is_dir():
            yield from files_under(Path(entry), notes, (*above, real))
        elif entry.is_file():
            yield Path(entry)
        else:
            notes.append(f"Left out {entry.path}: it is not a file, or it links to one that is gone.")


def _on_disk(root: Path, files: Iterable[Path]) -> OnDisk:
    name = root.name if root.name.strip(".") else root.resolve().name
    return {PurePosixPath(name, *path.relative_to(root).parts): path for path in files}


def _why_unreadable(path: Path) -> str:
    """A file that is meant as a video is refused later, with the reason. Any other is tried now."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        return ""
    if path.suffix.lower() in _LABEL_SUFFIXES:
        return filing.LABELS
    from annotation.media.container import frames_and_pixels

    try:
        frames_and_pixels(path)
    except UserError:
        return filing.NOT_VIDEO
    return ""


def _add_folder(
    contents: Contents, root: Path, files: OnDisk, options: FootageOptions, clips: set[Key]
) -> None:
    tried = {name: _why_unreadable(path) for name, path in files.items() if not filing.why_not_video(name)}
    left_out = {name: why for name, why in tried.items() if why}
    filed = filing.file_away(
        files.keys() - left_out, options, clips, lambda one, other: file_continues(files[one], files[other])
    )
    left_out |= filed.left_out
    waiting = [one for one in filed.recordings if one.are_pictures and not options.rate]
    ready = [one for one in filed.recordings if not one.are_pictures or options.rate]
    labels = [name for name in sorted(files) if name.suffix.lower() in _LABEL_SUFFIXES]
    # A detector's tables come with folders of the faces that it cut out, which nobody means to import.
    has_tables = any(len(name.parts) <= 3 and name.suffix.lower() == ".csv" for name in labels)
    if any(one.files for one in ready):
        for one in ready:
            _add_recording(contents, one, files, options, one.key not in clips)
    elif waiting and not has_tables:
        raise UserError(
            f"{root} holds an image sequence, the {waiting[0].source}, and pictures do not say how fast they "
            "were taken. Give their rate, as in --picture-rate 25."
        )
    elif labels:
        contents.labels += [LabelFile(files[name], PurePath(*name.parts[1:])) for name in labels]
        left_out = {name: left_out[name] for name in left_out.keys() - labels}
    else:
        raise UserError("\n".join([f"{root} holds no videos and no label files.", *_said(left_out)]))
    contents.notes += [f"Left out {one.source}: their rate is not given (--picture-rate)." for one in waiting]
    contents.notes += _said(left_out)


def _said(left_out: dict[PurePosixPath, str]) -> list[str]:
    return [f"Left out {name}: {why.removesuffix('.')}." for name, why in sorted(left_out.items())]


def _add_recording(
    contents: Contents, filed: Filed, files: OnDisk, options: FootageOptions, is_new: bool
) -> None:
    if not filed.subject:
        raise UserError(
            f"Nothing was imported, as it is not clear whose recording {filed.source} is. Say where its path "
            'names the subject, as in --names "{subject}_{clip}", or give the subject with --subject.'
        )
    with naming(filed.source):
        key = clean_name(filed.subject, "subject"), clean_name(filed.name, "clip")
    sound = files[filed.sound] if filed.sound else None
    footage = Footage([files[name] for name in filed.files], sound, options)
    found = Found(footage, [files[name] for name in filed.beside], filed.source, is_new)
    other = contents.videos.setdefault(key, found)
    if other is found:
        tiers = (path for path in found.beside if path.suffix.lower() in TIER_SUFFIXES)
        contents.beside += [LabelFile(path, PurePath(key[0], key[1] + path.suffix)) for path in tiers]
    elif not (other.footage.files and footage.files and other.footage.files[0].samefile(footage.files[0])):
        raise UserError(
            f"{other.source} and {found.source} would both be the clip {'/'.join(key)}. Rename one."
        )
