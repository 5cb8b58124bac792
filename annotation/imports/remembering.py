"""What a study brings to the reading of a file: its names, its codes and the choices made before."""

from collections.abc import Collection
from dataclasses import replace

from django.db import transaction

from annotation.codebook import codebook
from annotation.core import hooks, permissions
from annotation.core.permissions import Actor
from annotation.formats.account import CHOSEN, FACE, SKIP, Account, Line, Remembered, key_of
from annotation.formats.codes import Codes
from annotation.formats.people import CODER
from annotation.formats.source import Choices, Names, Source
from annotation.imports.matching import Key
from annotation.models import Clip, Coding, RememberedReading, Study

# The other settings, like all that is said of files and videos, are about one import only.
_LASTING_SETTINGS = ("face", "numbers", "time offset", "timecode rate")


def source_for(study: Study | None, choices: Choices, arriving: Collection[Key] = ()) -> Source:
    """`arriving` are the clips that the same import adds."""
    subjects, clips = {subject for subject, _ in arriving}, {clip for _, clip in arriving}
    source = Source(choices=choices, other_tables=list(hooks.get("import_table").values()))
    if study is None:
        return replace(source, subjects=Names(subjects), clips=Names(clips))
    past = {key_of(r.kind, r.name): Remembered(r.reading, r.layout) for r in study.remembered_readings.all()}
    coders = Coding.objects.filter(clip__study=study).order_by().values_list("coder", flat=True).distinct()
    return replace(
        source,
        account=Account(past),
        codes=Codes({row.code: row.name for row in codebook.rows_of(study)}),
        subjects=Names([*subjects, *study.subjects.values_list("code", flat=True)]),
        clips=Names([*clips, *Clip.with_divided().filter(study=study).values_list("name", flat=True)]),
        coders=Names([*coders, *study.memberships.values_list("user__username", flat=True)]),
    )


@transaction.atomic
def remember(study: Study, source: Source) -> None:
    lines = {key: line for (key, _), line in source.account.lines.items() if _lasts(line, source)}
    if lines:
        past = study.remembered_readings.all()
        past.filter(pk__in=[r.pk for r in past if key_of(r.kind, r.name) in lines]).delete()
        RememberedReading.objects.bulk_create(
            RememberedReading(
                study=study, kind=line.kind, name=line.name, reading=line.reading, layout=line.layout
            )
            for line in lines.values()
        )


def _lasts(line: Line, source: Source) -> bool:
    """The next file's mother is another subject, and a subject's code must not outlast their erasure."""
    if line.by != CHOSEN or line.kind in ("file", "video") or source.subjects.fitting(line.name):
        return False
    if line.kind == "name":
        return line.reading in (FACE, CODER, SKIP) and bool(line.layout) and not line.name.startswith("face ")
    return line.kind != "setting" or line.name in _LASTING_SETTINGS


def forget(user: Actor, study: Study) -> None:
    permissions.require(user, study, permissions.LEADS)
    study.remembered_readings.all().delete()
