"""Importing folders and label files from this machine's disk."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db import transaction

from annotation.codebook import table
from annotation.core.permissions import Actor
from annotation.domain import facs
from annotation.domain.errors import UserError
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress, part, quiet
from annotation.formats.account import ALL_OPEN
from annotation.formats.cells import SUGGESTION
from annotation.formats.source import Choices, Source
from annotation.formats.text import naming
from annotation.imports import codebooks
from annotation.imports.files import LabelFile, Read, read_files, read_labels
from annotation.imports.folders import Contents, look_through
from annotation.imports.gathering import listed, named_aus
from annotation.imports.matching import ClipFinder
from annotation.imports.planning import make_plan
from annotation.imports.remembering import forget, remember, source_for
from annotation.imports.storing import store
from annotation.imports.summary import account_in_words, account_of, in_words, summarise
from annotation.imports.trials import is_log, logged_trials
from annotation.imports.videos import Say, add_videos, filing_in_words, prepare
from annotation.models import Clip, Protocol, Study
from annotation.recordings.options import FootageOptions
from annotation.studies import studies
from annotation.trials.storing import add_trials


@dataclass(frozen=True)
class Options:
    aus: Sequence[str] = ()
    protocol: str = ""
    choices: Choices = field(default_factory=Choices)
    overwrite: bool = False
    preview: bool = False
    forget: bool = False
    no_face: bool = False
    footage: FootageOptions = field(default_factory=FootageOptions)


def import_paths(
    name: str, paths: Sequence[Path], options: Options, say: Say, progress: Progress = quiet
) -> None:
    """Each video is added whole or not at all. The labels are stored together, once every video is in."""
    known = Study.objects.filter(name=clean_name(name, "study")).first()
    contents = look_through(paths, options.footage, known)
    for line in filing_in_words(contents):
        say(line)
    if options.preview and contents.videos:
        say("This was a preview of the recordings: nothing was stored.")
        return
    read, added, stored = (0.02, 0.2, 0.25) if contents.videos else (0.3, 0.3, 0.7)
    if options.forget and options.preview:
        raise UserError("A preview changes nothing, so it cannot forget. Leave out --forget or --preview.")
    if known and options.forget:
        forget(None, known)
    source, reads = codebooks.read_with_codebooks(
        known,
        options.choices,
        lambda source: _read(contents, source, part(progress, 0, read)),
        contents.videos,
    )
    with _account_on_refusal(source, say):
        _check(known, contents, reads, source, options)
    study = known or _new_study(name, reads, options)
    try:
        if contents.videos:
            add_videos(study, contents, options.overwrite, say, part(progress, read, added))
        if any(map(is_log, reads)) and any(read.found.drafts for read in reads):
            _add_trials_and_labels(study, reads, source, options, say, part(progress, added, stored))
        elif reads:
            _add_labels(study, reads, source, options, say, part(progress, added, stored))
    except UserError:
        if not known and not study.clips.exists():
            study.delete()
        raise
    if contents.videos:
        prepare(study, say, part(progress, stored, 1))
    if not known:
        say(f"Made the study {study}: {study.protocol} protocol, {listed(study.aus)}.")


def _new_study(name: str, reads: Sequence[Read], options: Options) -> Study:
    stated = next((found.protocol for _, found, _ in reads if found.protocol), Protocol.ARTICULATORY)
    named = options.aus or named_aus(reads, suggestions=False) or named_aus(reads)
    aus, entries = [au for au in named if au in facs.CODES] or None, codebooks.entries_in(reads)
    fields = {"protocol": options.protocol or stated, "tracks_faces": not options.no_face}
    return studies.create_study(None, name, aus, entries, **fields)


def _read(contents: Contents, source: Source, progress: Progress) -> list[Read]:
    reads = read_labels(contents.labels, source, progress)
    return reads + [read for file in contents.beside for read in _read_beside(file, source)]


def _read_beside(file: LabelFile, source: Source) -> list[Read]:
    """A file beside a video is for that video's clip, whatever video it names."""
    choices = replace(source.choices, subject=file.name.parent.name, clip=file.name.stem)
    return [read for read in read_files([file], replace(source, choices=choices), quiet) if read.found.drafts]


def import_beside(user: Actor, study: Study, file: LabelFile) -> list[str]:
    """Store the AU tiers of a file that came with a video, and say what was done."""
    source = source_for(study, Choices())
    if not (reads := _read_beside(file, source)):
        source.account.require_settled(skip_bad_rows=False)
        return []
    plan = make_plan(user, study, reads, source, False, quiet)
    summary = summarise(plan)
    store(user, plan, overwrite=False)
    return in_words(summary)


@contextmanager
def _account_on_refusal(source: Source, say: Say) -> Iterator[None]:
    """It shows what there is to choose from."""
    try:
        yield
    except UserError:
        for line in account_in_words(account_of(source.account)):
            say(line)
        raise


def _check(
    study: Study | None, contents: Contents, reads: Sequence[Read], source: Source, options: Options
) -> None:
    """Refuse what can be seen to be wrong before any video is copied."""
    if options.preview and study is None:
        raise UserError("A preview is of label files for clips that the study already has.")
    if study and options.no_face and study.tracks_faces:
        raise UserError(f"{study} tracks faces. Change that in its settings.")
    if study and (entries := codebooks.entries_in(reads)):
        table.add_entries(None, study, entries, options.overwrite, preview=True)
    if study and options.protocol not in ("", study.protocol):
        raise UserError(f"{study} follows the {study.protocol} protocol. Change that in its settings.")
    if study and options.aus and (set(options.aus) ^ set(study.aus)) & facs.CODES.keys() - {facs.SPEECH}:
        raise UserError(f"{study} codes {listed(study.aus)}. Change that in its settings.")
    there = Clip.with_divided().filter(study=study).values_list("subject__code", "name") if study else ()
    finder, has_log = ClipFinder([*contents.videos, *there]), any(map(is_log, reads))
    for read in reads:
        with naming(read.file.name):
            # Labels may be for trials that the log has yet to make.
            for draft in () if has_log else read.found.drafts:
                finder.find(draft, read)
            labelled = any(draft.whose.origin != SUGGESTION for draft in read.found.drafts)
            if (
                options.aus
                and labelled
                and (others := read.found.aus & facs.CODES.keys() - {*options.aus, facs.SPEECH})
            ):
                raise UserError(f"it has labels for {listed(others)}, which --aus leaves out.")
    # With no video to copy, the rows first meet their clips, so that all problems are listed at once.
    if contents.videos or not study or not reads:
        source.account.require_settled(source.choices.skip_bad_rows)


@transaction.atomic
def _add_trials_and_labels(
    study: Study, reads: Sequence[Read], source: Source, options: Options, say: Say, progress: Progress
) -> None:
    """The labels may be for the trials, which must then be there first."""
    with _account_on_refusal(source, say):
        trials = logged_trials(study, reads)
        source.account.require_settled(source.choices.skip_bad_rows)
    made, _ = add_trials(None, study, trials, options.overwrite)
    _add_labels(study, [read for read in reads if not is_log(read)], source, options, say, progress)
    for line in made.in_words():
        say(line)
    transaction.set_rollback(options.preview)


def _add_labels(
    study: Study, reads: Sequence[Read], source: Source, options: Options, say: Say, progress: Progress
) -> None:
    with _account_on_refusal(source, say):
        plan = make_plan(None, study, reads, source, options.overwrite, progress)
        asked = {key for key, _ in source.account.lines}
        for kind, _, name in (key.partition(":") for key in source.choices.readings.keys() - asked):
            if name != ALL_OPEN and kind != "setting":
                raise UserError(
                    f"Nothing was imported, as --{kind} names “{name}”, and no {kind} is called that."
                )
    summary = summarise(codebooks.foresee(plan, options.overwrite))
    if not options.preview:
        progress(1, "Storing the labels")
        store(None, plan, options.overwrite, lambda: remember(study, source))
    for line in in_words(summary):
        say(line)
    if options.preview:
        say("This was a preview: nothing was stored.")
