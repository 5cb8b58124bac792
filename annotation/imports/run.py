"""Importing folders and label files from this machine's disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part, quiet
from annotation.formats.cells import SUGGESTION
from annotation.formats.drafts import Choices
from annotation.formats.text import naming
from annotation.imports.files import Read, read_files, read_labels
from annotation.imports.folders import Contents, look_through
from annotation.imports.gathering import listed, named_aus
from annotation.imports.matching import ClipFinder
from annotation.imports.planning import make_plan
from annotation.imports.storing import store
from annotation.imports.summary import in_words, summarise
from annotation.imports.videos import Say, add_videos, prepare
from annotation.models import Protocol, Study
from annotation.studies import studies


@dataclass(frozen=True)
class Options:
    aus: Sequence[str] = ()
    protocol: str = ""
    choices: Choices = field(default_factory=Choices)
    overwrite: bool = False
    preview: bool = False


def import_paths(
    name: str, paths: Sequence[Path], options: Options, say: Say, progress: Progress = quiet
) -> None:
    """Each video is added whole or not at all. The labels are stored together, once every video is in."""
    contents = look_through(paths)
    known = Study.objects.filter(name=clean_name(name, "study")).first()
    read, added, stored = (0.02, 0.2, 0.25) if contents.videos else (0.3, 0.3, 0.7)
    reads = _read(contents, options, part(progress, 0, read))
    _check(known, contents, reads, options)
    study = known or _new_study(name, reads, options)
    try:
        if contents.videos:
            add_videos(study, contents, options.overwrite, say, part(progress, read, added))
        if reads:
            _add_labels(study, reads, options, say, part(progress, added, stored))
    except UserError:
        if not known and not study.clips.exists():
            study.delete()
        raise
    if contents.videos:
        prepare(study, say, part(progress, stored, 1))
    if not known:
        say(f"Made the study {study}: {study.protocol} protocol, {listed(study.aus)}.")


def _new_study(name: str, reads: Sequence[Read], options: Options) -> Study:
    stated = next((found.protocol for _, found in reads if found.protocol), Protocol.ARTICULATORY)
    aus = options.aus or named_aus(reads, suggestions=False) or named_aus(reads) or facs.SPEECH_AUS
    return studies.create_study(None, name, aus, protocol=options.protocol or stated)


def _read(contents: Contents, options: Options, progress: Progress) -> list[Read]:
    reads = read_labels(contents.labels, options.choices, progress)
    beside = read_files(contents.beside, replace(options.choices, subject="", clip=""), quiet)
    return reads + [read for read in beside if read.found.drafts]


def _check(study: Study | None, contents: Contents, reads: Sequence[Read], options: Options) -> None:
    """Refuse what can be seen to be wrong before any video is copied."""
    if options.preview and (study is None or contents.videos):
        raise UserError("A preview is of label files for clips that the study already has.")
    if study and options.protocol not in ("", study.protocol):
        raise UserError(f"{study} follows the {study.protocol} protocol. Change that in its settings.")
    if study and options.aus and set(options.aus) - {facs.SPEECH} != set(study.aus) - {facs.SPEECH}:
        raise UserError(f"{study} codes {listed(study.aus)}. Change that in its settings.")
    finder = ClipFinder(
        [*contents.videos, *(study.clips.values_list("subject__code", "name") if study else ())]
    )
    for read in reads:
        with naming(read.file.name):
            for draft in read.found.drafts:
                finder.find(draft, read)
            labelled = any(draft.whose.origin != SUGGESTION for draft in read.found.drafts)
            if options.aus and labelled and (others := read.found.aus - {*options.aus, facs.SPEECH}):
                raise UserError(f"it has labels for {listed(others)}, which --aus leaves out.")


def _add_labels(study: Study, reads: Sequence[Read], options: Options, say: Say, progress: Progress) -> None:
    plan = make_plan(None, study, reads, options.overwrite, progress)
    summary = summarise(plan)
    if not options.preview:
        progress(1, "Storing the labels")
        store(None, plan, options.overwrite)
    for line in in_words(summary):
        say(line)
    if options.preview:
        say("This was a preview: nothing was stored.")
