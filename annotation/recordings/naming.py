"""From where a recording lies to whose it is and what it is called."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath

from annotation.recordings.options import FootageOptions

Key = tuple[str, str]
"""A subject's code and a clip's name. The code is empty where only the user can tell."""

_CARD = re.compile(
    r"(?<![^/])(?:(?:PRIVATE/)?(?:(?:AVCHD/)?BDMV/STREAM|M4ROOT/CLIP)|DCIM(?:/\d{3}\w{5})?|MP_ROOT/\d{3}\w{5}"
    r"|SD_VIDEO/PRG\w{3}|VIDEO_TS|(?-i:STREAM))/",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"(?:.*[-_ ])?(?:videos?|recordings|clips|images|frames|raw|data)", re.IGNORECASE)
_SURE = r"(?:(?:participant|subject|subj|sub|pp|vp|id|sn)[-_ ]?[0-9]{1,5}|p[0-9]{1,5}|s[0-9]{2,5})"
_POSSIBLE = rf"(?:{_SURE}|[a-z]{{0,2}}[0-9]{{1,4}})"
_JOINT = "[-_ .]+"


def names_for(
    places: Iterable[PurePosixPath], options: FootageOptions, subjects: Collection[str] = ()
) -> dict[PurePosixPath, Key]:
    """A place is a recording's path without its ending, from the name of the folder that was given."""
    names: dict[PurePosixPath, Key] = {}
    loose: dict[str, dict[PurePosixPath, str]] = defaultdict(dict)
    for place in places:
        # A camera's own folders say nothing, but where one was given itself, there is no other name.
        path = unicodedata.normalize("NFC", str(place))
        is_bare = len(place.parts) == 1 or _CARD.match(path)
        root, *folders, stem = [*[""] * bool(is_bare), *_CARD.sub("", path).split("/")]
        if options.names:
            names[place] = _by_pattern(options.names, root, folders, stem)
            continue
        while folders and _WRAPPER.fullmatch(folders[0]) and folders[0] not in subjects:
            wrapper = folders.pop(0)
            root = root if _is(_POSSIBLE, root) else wrapper
        if folders:
            names[place] = _by_folders(root, folders, stem, subjects)
        else:
            loose[root][place] = stem
    for root, stems in loose.items():
        by_stem = _of_one_folder(root, set(stems.values()), options.subject, subjects)
        names |= {place: by_stem[stem] for place, stem in stems.items()}
    return names


def _is(code: str, text: str) -> bool:
    return bool(re.fullmatch(code, text, re.IGNORECASE))


def _by_pattern(pattern: str, root: str, folders: list[str], stem: str) -> Key:
    fields = {"{subject}": "(?P<subject>[^/]+?)", "{clip}": "(?P<clip>.+)", "*": "[^/]*"}
    pieces = re.split(r"(\{subject\}|\{clip\}|\*)", pattern.replace("\\", "/"))
    expression = "".join(fields.get(piece) or re.escape(piece) for piece in pieces)
    for path in ("/".join([*folders, stem]), "/".join([root, *folders, stem]), stem):
        if found := re.fullmatch(expression, path):
            return found["subject"], found.groupdict().get("clip", stem).replace("/", "_")
    return "", stem


def _by_folders(root: str, folders: list[str], stem: str, subjects: Collection[str]) -> Key:
    """The first folder is the subject, unless only another is named like one. The rest name the clip."""
    at = 0
    if folders[0] not in subjects and not _is(r"[a-z]{1,2}[0-9]{1,4}", folders[0]):
        at = next((at for at, folder in enumerate(folders) if _is(_SURE, folder)), -1)
        if at < 0 and _is(_SURE, root):
            return root, "_".join([*folders, stem])
    subject = folders.pop(max(at, 0))
    return subject, "_".join([*folders, stem])


def _of_one_folder(folder: str, stems: set[str], given: str, subjects: Collection[str]) -> dict[str, Key]:
    """It is one subject's folder, or else a flat one whose files name their subjects."""
    if folder in subjects or _is(_SURE, folder) or _is("s[0-9]", folder):
        return {stem: (given or folder, stem) for stem in stems}
    sure = {stem: key for stem in stems if (key := _with_sure_code(stem))}
    possible = _split(stems, _POSSIBLE)
    if len(sure) < len(possible) == len(stems) and _is_grid(possible.values()):
        return possible
    if _is(_POSSIBLE, folder) and len({code for code, _ in sure.values()}) < 2:
        sure = {}
    # “anna_smile, ben_smile” and “smile_front, frown_front” cannot be told apart.
    is_open = (
        sure
        or _is_grid(_split(stems, "[^-_ .]+").values())
        or (_WRAPPER.fullmatch(folder) and _several(possible))
    )
    return {stem: sure.get(stem) or (given or ("" if is_open else folder), stem) for stem in stems}


def _with_sure_code(stem: str) -> Key | None:
    found = re.search(rf"(?:^|{_JOINT})({_SURE})(?:$|{_JOINT})", stem, re.IGNORECASE)
    return found and (found[1], "_".join(filter(None, (stem[: found.start()], stem[found.end() :]))) or stem)


def _split(stems: Iterable[str], code: str) -> dict[str, Key]:
    found = (re.fullmatch(f"({code}){_JOINT}(.+)", stem, re.IGNORECASE) for stem in stems)
    return {match[0]: (match[1], match[2]) for match in found if match}


def _is_grid(keys: Collection[Key]) -> bool:
    """Several subjects have a clip of the same name."""
    return len({clip for _, clip in keys}) < len(keys)


def _several(keys: dict[str, Key]) -> bool:
    return len({code for code, _ in keys.values()}) > 1
