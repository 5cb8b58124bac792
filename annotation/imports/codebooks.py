"""Codebook tables among the files of an import."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from annotation.codebook import table
from annotation.codebook.codebook import Entry
from annotation.domain.codebook import clean_code
from annotation.domain.errors import UserError
from annotation.formats.codes import Codes
from annotation.formats.source import Choices, Source
from annotation.imports.files import Read
from annotation.imports.matching import Key
from annotation.imports.planning import Plan
from annotation.imports.remembering import source_for
from annotation.models import Study


def entries_in(reads: Sequence[Read]) -> list[Entry]:
    return table.entries_in(read.found for read in reads)


def read_with_codebooks(
    study: Study | None,
    choices: Choices,
    read: Callable[[Source], list[Read]],
    arriving: Collection[Key] = (),
) -> tuple[Source, list[Read]]:
    """Where a codebook brings new codes, the files are read again, since their labels may use them."""
    source = source_for(study, choices, arriving)
    reads, names = read(source), dict(study.code_names if study else {})
    for entry in entries_in(reads):
        with suppress(UserError):  # `foresee` names the row
            names.setdefault(clean_code(entry["code"], names), entry.get("name", ""))
    if not all(code in source.codes for code in names):
        source = replace(source_for(study, choices, arriving), codes=Codes(names))
        reads = read(source)
    return source, reads


def foresee(plan: Plan, overwrite: bool) -> Plan:
    if entries := entries_in(plan.reads):
        plan.notes.insert(0, table.add_entries(None, plan.study, entries, overwrite, preview=True))
    return plan
