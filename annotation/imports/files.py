"""The label files of one import."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.formats.drafts import Choices, ParsedFile, Source
from annotation.formats.text import naming


class LabelFile(NamedTuple):
    path: Path
    name: PurePath
    """As the user knows it. A folder in it is the subject's."""


class Read(NamedTuple):
    file: LabelFile
    found: ParsedFile


def read_files(files: Sequence[LabelFile], choices: Choices, progress: Progress) -> list[Read]:
    from annotation.formats.label_files import read_file

    reads = []
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.name}")
        with naming(file.name):
            reads += [Read(file, found) for found in read_file(file.path, Source(file.name, choices))]
    return reads


def read_labels(files: Sequence[LabelFile], choices: Choices, progress: Progress) -> list[Read]:
    """Of an exported folder's files, those of clips that nobody has coded hold only speech."""
    reads = read_files(files, choices, progress)
    empty = [read for read in reads if not read.found.drafts and not read.found.subjects]
    if empty and len(empty) == len(reads):
        file, found = reads[0]
        advice = ["For its words and phones, put it beside its video."] * (found.format == "TextGrid")
        raise UserError(" ".join([f"{file.name}: it holds no AU labels.", *found.notes, *advice]))
    for read in empty:
        read.found.notes = [f"Files without AU labels: {len(empty):,}, such as {empty[0].file.name}."]
    return reads
