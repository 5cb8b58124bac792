"""Sorting files as they lie on disk into recordings, each with its subject, name and side files.

It goes by the files' names, so that the page can ask before it sends any, and gets the command's answer.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import PurePath, PurePosixPath

from annotation.domain.errors import UserError
from annotation.media.stored import VIDEO_SUFFIXES
from annotation.recordings.naming import Key, names_for
from annotation.recordings.options import FootageOptions
from annotation.recordings.sequences import PICTURE_SUFFIXES, as_frames, is_picture, sequences_in

SOUND_SUFFIXES = (".wav", ".flac", ".aiff", ".aif", ".m4a", ".mp3", ".ogg", ".opus", ".wma", ".aac")
TRANSCRIPT_SUFFIXES = (".txt", ".lab")
SPEECH_SUFFIXES = (".textgrid", ".mlf")
# A recording takes one file of each kind: the first that it has.
_SIDE_FILES = (TRANSCRIPT_SUFFIXES, SPEECH_SUFFIXES, (".eaf",))
SIDE_SUFFIXES = tuple(suffix for kind in _SIDE_FILES for suffix in kind)
_STREAMS = (".mts", ".m2ts", ".m2t", ".ts", ".vob", ".mod", ".tod", ".mpg")

NOT_VIDEO = "not a video"
LABELS = "a table is not taken from among videos, so import it by itself"
_NO_VIDEO = "no video has its name"
_WHY_NOT = {
    **dict.fromkeys((*SOUND_SUFFIXES, *SIDE_SUFFIXES), _NO_VIDEO),
    **dict.fromkeys(PICTURE_SUFFIXES, "a picture that is not one of a numbered series"),
    **dict.fromkeys((".csv", ".tsv", ".xlsx", ".xls", ".ods", ".json", ".boris", ".opf"), LABELS),
    **dict.fromkeys(
        (".cpi", ".mpl", ".bdm", ".clpi", ".mpls", ".bdmv", ".tid", ".tdt"), "a camera's own file"
    ),
    **dict.fromkeys((".thm", ".lrv", ".lrf", ".moi", ".ifo", ".bup", ".xmp", ".aae"), "a camera's own file"),
    **dict.fromkeys((".m3u", ".m3u8", ".mpd", ".ffconcat", ".sdp"), "a playlist, which names other files"),
    **dict.fromkeys((".doc", ".docx", ".odt", ".rtf", ".pdf", ".ppt", ".pptx", ".md", ".html"), NOT_VIDEO),
    **dict.fromkeys((".xml", ".log", ".ini", ".db", ".zip", ".srt", ".vtt", ".pfsx", ".heic"), NOT_VIDEO),
    **dict.fromkeys((".sav", ".mat", ".r", ".py", ".npy", ".hog", ".svg", ".bak", ".exe"), NOT_VIDEO),
}


@dataclass
class Filed:
    """One recording. It has no `files` when only its side files are new."""

    files: list[PurePosixPath]
    subject: str = ""
    name: str = ""
    sound: PurePosixPath | None = None
    beside: list[PurePosixPath] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.subject, self.name

    @property
    def are_pictures(self) -> bool:
        return bool(self.files) and is_picture(self.files[0])

    @property
    def source(self) -> str:
        """Its files, in a few words."""
        if self.are_pictures:
            return f"{len(self.files):,} pictures in {self.files[0].parent}"
        paths = self.files or self.beside[:1]
        return " + ".join([str(paths[0]), *(path.name for path in paths[1:])])


@dataclass
class Filing:
    recordings: list[Filed]
    left_out: dict[PurePosixPath, str]


def why_not_video(path: PurePath) -> str:
    """Empty for any file that may be one."""
    return _WHY_NOT.get(path.suffix.lower(), "")


def is_hidden(path: PurePosixPath) -> bool:
    """The system's own files, which the user has never seen."""
    return any(part.startswith((".", "~$", "$RECYCLE", "__MACOSX")) for part in path.parts[1:] or path.parts)


def file_away(
    paths: Iterable[PurePosixPath],
    options: FootageOptions,
    clips: Collection[Key],
    continues: Callable[[PurePosixPath, PurePosixPath], bool],
) -> Filing:
    """Paths start with the name of the folder that was given. `clips` are those that the study has."""
    files = sorted({path for path in paths if path.name and not is_hidden(path)}, key=_naturally)
    left_out = {path: why_not_video(path) for path in files}
    videos = [path for path in files if not left_out[path]]
    meant = {loosely(_place(path)) for path in videos if path.suffix.lower() in VIDEO_SUFFIXES}
    found: list[tuple[PurePosixPath, Filed]] = []
    for path in videos:
        if path.suffix.lower() in VIDEO_SUFFIXES or loosely(_place(path)) not in meant:
            found.append((_place(path), Filed([path])))
        else:
            left_out[path] = "a video has the same name"
    found += _sequences(files, meant, left_out)
    subjects = {subject for subject, _ in clips}
    taken = {loosely(place) for place, _ in found}
    alone = {_place(path) for path in files if path.suffix.lower() in SIDE_SUFFIXES}
    alone = {place for place in alone if loosely(place) not in taken}
    known = [
        (place, Filed([], *key)) for place, key in names_for(alone, options, subjects).items() if key in clips
    ]
    names = names_for((place for place, _ in found), options, subjects)
    for place, filed in found:
        filed.subject, filed.name = names[place]
    found = _joined(found, clips, continues) + known
    _add_side_files(found, files, left_out)
    recordings = [filed for _, filed in found if filed.files or filed.beside]
    used = {path for filed in recordings for path in (*filed.files, filed.sound, *filed.beside)}
    recordings.sort(key=lambda filed: [*map(_naturally, filed.key)])
    return Filing(recordings, {path: why for path, why in left_out.items() if path not in used})


def _place(path: PurePosixPath) -> PurePosixPath:
    return path.with_name(path.stem)


def loosely(place: PurePath | str) -> str:
    """Macs and Windows take names that differ by case, or by how an accent is stored, for the same."""
    return unicodedata.normalize("NFC", str(place)).casefold()


def _naturally(path: PurePosixPath | str) -> tuple[str, str]:
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), loosely(path)), str(path)


def _sequences(
    files: list[PurePosixPath], videos: set[str], left_out: dict[PurePosixPath, str]
) -> list[tuple[PurePosixPath, Filed]]:
    """A series is named by its folder, unless it shares that or is the very folder that was given."""
    series = sequences_in(filter(is_picture, files))
    in_folder: dict[PurePosixPath, int] = defaultdict(int)
    for folder, _ in series:
        in_folder[folder] += 1
    found = []
    for (folder, rest), pictures in series.items():
        by_folder = in_folder[folder] == 1 and len(folder.parts) > (1 if rest else 0)
        place = folder if by_folder else folder / (rest or "pictures")
        try:
            as_frames(pictures)
        except UserError as error:
            left_out |= dict.fromkeys(pictures, str(error))
            continue
        if loosely(place) in videos:
            left_out |= dict.fromkeys(pictures, "a video has the same name")
        else:
            found.append((place, Filed(pictures)))
    return found


def _joined(
    found: list[tuple[PurePosixPath, Filed]],
    clips: Collection[Key],
    continues: Callable[[PurePosixPath, PurePosixPath], bool],
) -> list[tuple[PurePosixPath, Filed]]:
    """The parts of one recording become one, unless the study already has them apart."""
    joined: list[tuple[PurePosixPath, Filed]] = []
    for place, filed in found:
        before = joined[-1][1] if joined else None
        pair = (before.files[-1], filed.files[0]) if before else None
        if before and pair and _is_next(*pair) and filed.key not in clips and continues(*pair):
            before.files += filed.files
        else:
            joined.append((place, filed))
    return joined


def _is_next(first: PurePosixPath, second: PurePosixPath) -> bool:
    """Two MPEG streams that are named alike but for a number."""
    alike = len({(path.parent, re.sub("[0-9]+", "", path.name).lower()) for path in (first, second)}) == 1
    return alike and first.suffix.lower() in _STREAMS


def _add_side_files(
    found: list[tuple[PurePosixPath, Filed]], files: list[PurePosixPath], left_out: dict[PurePosixPath, str]
) -> None:
    by_name = {(loosely(_place(path)), path.suffix.lower()): path for path in files}
    exact = {(_place(path), path.suffix.lower()): path for path in files}
    for place, filed in found:
        for kind in (*_SIDE_FILES, *[SOUND_SUFFIXES] * bool(filed.files)):
            named = (exact.get((place, suffix)) or by_name.get((loosely(place), suffix)) for suffix in kind)
            if not (there := [path for path in named if path]):
                continue
            first, *others = there
            left_out |= dict.fromkeys(others, f"{first.name} is used in its place")
            if kind == SOUND_SUFFIXES:
                filed.sound = first
            else:
                filed.beside.append(first)
