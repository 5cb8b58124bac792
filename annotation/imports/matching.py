"""Finding the clip that a file's labels are for. Where none fits, or several do, the account asks."""

from collections import defaultdict
from collections.abc import Iterable

from annotation.formats.account import READ, SKIP
from annotation.formats.drafts import Draft, video_name
from annotation.formats.source import Names
from annotation.imports.files import Read

Key = tuple[str, str]
"""A subject's code and a clip's name."""


def _surest(candidates: list[list[Key]]) -> list[Key]:
    """The first clips that fit, narrowed to one if a later name does that."""
    first = next(filter(None, candidates), [])
    return next((found for found in candidates if len(found) == 1 and found[0] in first), first)


class ClipFinder:
    def __init__(self, keys: Iterable[Key]) -> None:
        self.keys = set(keys)
        self._by_subject: dict[str, list[Key]] = defaultdict(list)
        self._by_name: dict[str, list[Key]] = defaultdict(list)
        self._by_both: dict[str, list[Key]] = defaultdict(list)
        for key in sorted(self.keys):
            self._by_subject[key[0]].append(key)
            self._by_name[key[1]].append(key)
            for joint in "/_-":
                self._by_both[joint.join(key)].append(key)
        self._names, self._both = Names(self._by_name), Names(self._by_both)
        self._names_of = {code: Names(name for _, name in keys) for code, keys in self._by_subject.items()}

    def find(self, draft: Draft, read: Read) -> Key | None:
        """None for labels that are left out, or that wait for an answer."""
        subject, clip = draft.whose.subject, draft.whose.clip
        if (subject, clip) in self.keys:
            return subject, clip
        where = f"Row {draft.row}: " if clip and draft.row else ""
        lacking = (
            f"{where}the study has no clip “{f'{subject}/{clip}'.lstrip('/')[:250]}”. Add its video first."
        )
        if subject and not (subject := self._subject(subject, read, lacking if clip else "")):
            return None
        if clip:
            found = _surest([self._named(subject, name) for name in (clip, *draft.hints)])
        else:
            found = self._of_file(subject, draft, read)
        if len(found) == 1:
            return found[0]
        if found:
            problem = f"{where}the clip could be {' or '.join('/'.join(key) for key in found[:3])}."
        else:
            problem = lacking if clip else "it names no clip, and no clip has this file's name."
        kind, name = ("video", f"{subject}/{clip}".lstrip("/")) if clip else ("file", str(read.file.name))
        if kind == "file":
            read.source.account.withdraw(kind, name, READ)
        options = [*("/".join(key) for key in found[:20]), SKIP]
        reading = read.source.decide(kind, name, "", options, problem, more="clips", understand=self._only)
        return None if reading in ("", SKIP) else self._by_both[reading][0]

    def _only(self, text: str) -> str:
        found = self._named("", text)
        return "/".join(found[0]) if len(found) == 1 else ""

    def _subject(self, written: str, read: Read, problem: str) -> str:
        subjects = read.source.subjects
        if (fitting := subjects.fitting(written)) == [written]:
            return written
        if fitting or not problem:
            problem = f"which subject is “{written[:120]}”?"
        guess = subjects.only(written)
        reading = read.source.decide(
            "name", written, guess, [*fitting, SKIP], problem, "", "subjects", subjects.only
        )
        return "" if reading == SKIP else reading

    def _named(self, subject: str, clip: str) -> list[Key]:
        """`take2`, `take2.mp4`, `s1/take2` and `s1_take2`."""
        for name in (clip, video_name(clip)):
            both = [key for fit in self._both.fitting(name) for key in self._by_both[fit]]
            if subject:
                own = self._names_of[subject].fitting(name) if subject in self._names_of else []
                found = [(subject, fit) for fit in own] or [key for key in both if key[0] == subject]
            else:
                found = [key for fit in self._names.fitting(name) for key in self._by_name[fit]] or both
            if found:
                return found
        return []

    def _of_file(self, subject: str, draft: Draft, read: Read) -> list[Key]:
        """`s1/take2.eaf`, `take2.eaf` and `s1_take2.eaf` are for s1/take2, as is `s1.eaf` if s1 has one."""
        file, subjects = read.file, read.source.subjects
        folder = file.name.parent.name
        within = subject or subjects.only(folder or file.path.parent.name) or folder

        def named(name: str) -> list[Key]:
            return self._named(within, name) or (
                [] if subject else self._by_both.get(self._both.only(name), [])
            )

        by_file = named(file.name.stem)
        by_hints = list(dict.fromkeys(key for hint in draft.hints for key in named(hint)))
        by_hints = [key for key in by_hints if any(named(hint) == [key] for hint in draft.hints)] or by_hints
        if by_file and by_hints and not read.found.is_export:
            # A file that was copied from another may still be linked to that one's video, or be misnamed.
            return [key for key in by_file if key in by_hints] or by_file + by_hints
        codes = filter(None, map(subjects.only, (file.name.stem, *draft.hints)))
        only_clips = (self._by_subject[code] for code in codes if subject in ("", code))
        return by_file or by_hints or next(only_clips, [])
