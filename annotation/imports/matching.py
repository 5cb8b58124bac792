"""Finding the clip that a file's labels are for."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePath
from urllib.parse import unquote

from annotation.domain.errors import UserError
from annotation.formats.drafts import Draft
from annotation.formats.table import row_error
from annotation.imports.files import Read
from annotation.media.stored import VIDEO_SUFFIXES

Key = tuple[str, str]
"""A subject's code and a clip's name."""


def _loosely(name: str) -> str:
    """Exports percent-encode what a file's name cannot hold."""
    return unicodedata.normalize("NFC", unquote(name)).casefold()


class ClipFinder:
    def __init__(self, keys: Iterable[Key]) -> None:
        self.keys = set(keys)
        self.by_name: dict[str, list[Key]] = defaultdict(list)
        self.by_subject: dict[str, list[Key]] = defaultdict(list)
        self.by_both: dict[str, list[Key]] = defaultdict(list)
        for key in sorted(self.keys):
            subject, name = map(_loosely, key)
            self.by_name[name].append(key)
            self.by_subject[subject].append(key)
            for joint in "/_-":
                self.by_both[f"{subject}{joint}{name}"].append(key)

    def find(self, draft: Draft, read: Read) -> Key:
        subject, clip = draft.whose.subject, draft.whose.clip
        if (subject, clip) in self.keys:
            return subject, clip
        found = self._named(subject, clip) if clip else self._of_file(subject, read)
        if len(found) == 1:
            return found[0]
        if found:
            clips = " or ".join("/".join(key) for key in found[:3])
            problem = f"the clip could be {clips}. Say which (--subject, --clip)."
        elif clip:
            problem = f"the study has no clip “{f'{subject}/{clip}'.lstrip('/')[:250]}”. Add its video first."
        else:
            problem = "it names no clip, and no clip has this file's name. Say which it is for (--clip)."
        raise row_error(draft.row, problem) if clip and draft.row else UserError(problem)

    def _named(self, subject: str, clip: str) -> list[Key]:
        file = PurePath(clip)
        names = [clip, clip.removesuffix(file.suffix)] if file.suffix.lower() in VIDEO_SUFFIXES else [clip]
        for name in map(_loosely, names):
            if subject:
                found = self.by_both.get(f"{_loosely(subject)}/{name}")
            else:
                found = self.by_name.get(name) or self.by_both.get(name)
            if found:
                return found
        return []

    def _of_file(self, subject: str, read: Read) -> list[Key]:
        """`s1/take2.eaf`, `take2.eaf` and `s1_take2.eaf` are for s1/take2, as is `s1.eaf` if s1 has one."""
        file = read.file
        subject = subject or file.name.parent.name
        if not subject and _loosely(file.path.parent.name) in self.by_subject:
            subject = file.path.parent.name
        names = [name for name in (file.name.stem, read.found.clip_hint) if name]
        for name in names:
            if found := self._named(subject, name) or self.by_both.get(_loosely(name)):
                return found
        return next(filter(None, (self.by_subject.get(_loosely(name)) for name in names)), [])
