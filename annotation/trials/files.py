"""Trials from a file that was sent to the Trials page or the API: a log, a TextGrid or an ELAN file."""

import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from django.core.files.uploadedfile import UploadedFile

from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import cells, csvfile, eaf, textgrid, xlsx
from annotation.formats.account import Account, key_of
from annotation.formats.drafts import video_name
from annotation.formats.label_tables import Rows
from annotation.formats.source import Choices, Names, Source
from annotation.formats.text import naming
from annotation.media.stored import read_clock
from annotation.models import Clip, Study
from annotation.trials import log, placing, sources
from annotation.trials.planning import Trial
from annotation.trials.wholes import recordings_of

MAX_BYTES = 30_000_000


@dataclass
class Reading:
    """What the file gave. The account holds how each column was read, and what could not be."""

    account: Account = field(default_factory=Account)
    trials: list[Trial] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    offsets: dict[str, float] = field(default_factory=dict)


def read_upload(
    study: Study,
    file: UploadedFile,
    readings: Mapping[str, str],
    whole: Clip | None = None,
    reading: Reading | None = None,
) -> Reading:
    """`readings` have keys such as `column:onset` and `setting:tier`. `reading` outlasts a refusal."""
    reading, name = reading or Reading(), PurePath(file.name or "log.csv")
    if (file.size or 0) > MAX_BYTES:
        raise UserError(f"A file of trials can have up to {MAX_BYTES // 1_000_000} MB.")
    given = {key_of(*key.partition(":")[::2]): value for key, value in readings.items() if value}
    choices = Choices(
        subject=whole.subject.code if whole else "", clip=whole.name if whole else "", readings=given
    )
    source = Source(name, choices, reading.account)
    with tempfile.TemporaryDirectory() as folder, naming(name):
        path = Path(folder, "file")
        path.write_bytes(b"".join(file.chunks()))
        if name.suffix.lower() in (".eaf", ".textgrid"):
            reading.trials = _from_tier(study, path, source, whole)
        else:
            _from_log(study, path, source, reading)
    return reading


def _from_log(study: Study, path: Path, source: Source, reading: Reading) -> None:
    if source.name.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UserError("Save this spreadsheet as .xlsx or CSV first.")
    if source.name.suffix.lower() == ".xlsx":
        with xlsx.opened(path) as book:
            logs = _logs(
                [Rows(rows) for _, is_visible, rows in book if is_visible], source, reading, every=True
            )
    else:
        logs = _logs([Rows(rows) for rows in csvfile.readings(path)], source, reading, every=False)
    for one in logs:
        one.offsets = reading.offsets
    reading.trials = placing.trials_in(study, logs)


def _logs(sheets: list[Rows], source: Source, reading: Reading, every: bool) -> list[log.Log]:
    """Where no header is known, the widest row of words is taken, so that the user can name its columns."""
    known = [(rows, at) for rows in sheets for at in list(_headers(rows, source))[:1]]
    widths = {
        (rows, at): sum(bool(cell.strip()) for cell in row)
        for rows in sheets
        for at, row in enumerate(rows.head)
        if not any(cells.is_time(cell.strip()) for cell in row)
    }
    if not known and max(widths.values(), default=0) < 2:
        raise UserError("It has no header. Its first row can be: subject, recording, trial, start_s, end_s.")
    chosen = known[: None if every else 1] or [max(widths, key=widths.__getitem__)]
    found = [log.read(rows.head[at], rows.below(at), at + 1, source) for rows, at in chosen]
    reading.notes += [note for parsed in found for note in parsed.notes]
    if every and len(sheets) > len(chosen):
        reading.notes.append(f"Sheets that hold no trials, and were not read: {len(sheets) - len(chosen)}.")
    return [parsed.other for parsed in found]


def _headers(rows: Rows, source: Source) -> Iterator[int]:
    return (at for at, row in enumerate(rows.head) if log.recognises(row, source))


def _from_tier(study: Study, path: Path, source: Source, whole: Clip | None) -> list[Trial]:
    whole = whole or placing.RecordingFinder(recordings_of(study)).find("", "", source.name.stem)
    zero = 0.0
    if source.name.suffix.lower() == ".eaf":
        found, origins, _ = eaf.read_tiers(path)
        tiers = [(tier.name, tier.segments) for tier in found]
        videos = {video_name(video): origin for video, origin in origins.items()}
        zero = eaf.zero_of(
            videos, source, read_clock(whole.folder), [whole.name, video_name(whole.source_name)]
        )
    else:
        tiers = [(tier.name, tier.segments) for tier in textgrid.read_tiers(path)]
    filled: dict[str, tuple[Segment, ...]] = {}
    for name, segments in (tier for tier in tiers if tier[1]):
        filled[f"{name} ({len(filled) + 1})" if name in filled or not name else name] = segments
    if not filled:
        raise UserError("It has no tier with intervals.")
    guess = (
        next(iter(filled))
        if len(filled) == 1
        else Names(filled).only("trials") or Names(filled).only("trial")
    )
    tier = source.decide("setting", "tier", guess, list(filled), "which tier holds the trials?")
    return list(sources.from_segments(whole, tier, filled[tier], zero)) if tier else []
