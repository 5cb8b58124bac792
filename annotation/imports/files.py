"""The label files of one import."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.formats.account import READ, SKIP
from annotation.formats.drafts import ParsedFile
from annotation.formats.source import Source


class LabelFile(NamedTuple):
    path: Path
    name: PurePath
    """As the user knows it. A folder in it is the subject's."""


class Read(NamedTuple):
    file: LabelFile
    found: ParsedFile
    source: Source


def read_files(files: Sequence[LabelFile], source: Source, progress: Progress) -> list[Read]:
    """What cannot be read is entered in the account, and the other files are read all the same."""
    from annotation.formats import pictures
    from annotation.formats.label_files import read_file

    reads = []
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.name}")
        if own := _as_chosen(replace(source, name=file.name)):
            try:
                reads += [Read(file, found, own) for found in read_file(file.path, own)]
            except UserError as error:
                source.account.refusals.append(f"{file.name}: {error}")
    pictures.join((read.source, read.found) for read in reads)
    return reads


def _as_chosen(source: Source) -> Source | None:
    """None for a file that is left out."""

    def understand(text: str) -> str:
        return text if "/" in text or text.startswith("@") else ""

    reading = source.decide("file", str(source.name), READ, (READ, SKIP), more="clips", understand=understand)
    if reading in ("", SKIP):
        return None
    where, _, coder = (
        (reading, "", "") if source.clips.fitting(reading.partition("/")[2]) else reading.partition("@")
    )
    subject, _, clip = where.partition("/")
    choices = replace(source.choices, subject=subject, clip=clip) if clip else source.choices
    return replace(source, choices=replace(choices, coder=coder or choices.coder))


def read_labels(files: Sequence[LabelFile], source: Source, progress: Progress) -> list[Read]:
    """Of an exported folder's files, those of clips that nobody has coded hold only speech."""
    reads, account = read_files(files, source, progress), source.account
    has_bad_rows = account.bad_rows and not source.choices.skip_bad_rows
    if account.refusals or account.questions or has_bad_rows or not files:
        return reads
    empty = [read for read in reads if read.found.is_empty]
    if len(empty) == len(reads):
        name, format = (empty[0].file.name, empty[0].found.format) if empty else (files[0].name, "")
        advice = " For its words and phonemes, put it beside its video." * (format == "TextGrid")
        account.refusals.append(f"{name}: no AU labels are read from it.{advice}")
    for read in empty:
        read.found.notes = [f"Files without AU labels: {len(empty):,}, such as {empty[0].file.name}."]
    return reads
