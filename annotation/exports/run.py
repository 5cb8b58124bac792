"""Making an export."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, quiet
from annotation.exports import folders
from annotation.exports.selection import Selection, codings_of, in_order, select
from annotation.formats.cells import MODEL
from annotation.media.files import atomic_write
from annotation.models import Study
from annotation.results.combinations import combinations_of
from annotation.results.labels import labels_of
from annotation.results.tables import TableOptions, table_of

FORMATS = {
    "intervals": "Intervals: a CSV table with a row for each event",
    "frames": "Frames: a CSV table with a row for each frame",
    "phonemes": "Phonemes: a CSV table of words and phonemes, in seconds",
    "textgrid": "Praat: a TextGrid for each clip, with AU, word and phoneme tiers",
    "eaf": "ELAN: an .eaf file for each clip, with the same tiers",
    "dataset": "Dataset: Parquet and CSV with folds and a data card, for use within the lab",
    "results": "Results: a CSV table of counts, durations and intensities, for SPSS or R",
}
TABLES = ("intervals", "frames", "phonemes", "results")


@dataclass(frozen=True)
class ExportOptions:
    format: str
    source: str = "curated"
    mark_speech: bool = False
    combine: Sequence[str] = ()
    by: Sequence[str] = ()
    bin_s: float | None = None
    wide: bool = False

    @property
    def table(self) -> TableOptions:
        return TableOptions(tuple(self.combine), tuple(self.by), self.bin_s, self.wide)

    def __post_init__(self) -> None:
        if self.table != TableOptions() and self.format != "results":
            raise UserError("Only the results can have combinations or time bins, or be pooled or wide.")
        if self.mark_speech and self.format not in ("intervals", "frames"):
            raise UserError("Only the interval and frame tables can mark what happens during speech.")
        if self.format == "dataset" and self.source != "curated":
            raise UserError("A dataset holds the final labels only.")

    def file_name(self, study: Study) -> str:
        parts = [
            study.name,
            self.format,
            *["wide"] * self.wide,
            *(() if self.format == "phonemes" else (self.source,)),
            study.protocol,
        ]
        return folders.safe_name("-".join(parts)) + (".csv" if self.format in TABLES else ".zip")


def export(user: Actor, study: Study, options: ExportOptions, out: Path, progress: Progress = quiet) -> str:
    """Write a table, or a folder, which is zipped if `out` ends in .zip. Returns what it holds, in words."""
    if out.exists() and out.is_dir() == (options.format in TABLES or out.suffix == ".zip"):
        kinds = ("file", "folder") if out.is_dir() else ("folder", "file")
        raise UserError(f"This export is a {kinds[0]}, and {out} is a {kinds[1]}.")
    if options.format == "results":
        return _export_results(user, study, options, out)
    selection = _selection(user, study, options)
    with atomic_write(out) if options.format in TABLES else folders.written_folder(out, out.stem) as path:
        _write(user, selection, options, path, progress)
    return _described(selection, options)


def _export_results(user: Actor, study: Study, options: ExportOptions, out: Path) -> str:
    check_allowed(user, study, options)
    labels = labels_of(user, study, codings_of(user, study, options.source))
    table = table_of(labels, options.table, by_coder=options.source == "all")
    with atomic_write(out) as path, path.open("w", encoding="utf-8", newline="") as file:
        table.write_csv(file)
    count = sum(bool(coding.origin) for coding in labels.codings)
    return _held(study, options, count, labels.model_labelled_count, labels.coded_count)


def check_allowed(user: Actor, study: Study, options: ExportOptions) -> None:
    if options.format == "phonemes":
        permissions.require(user, study, permissions.READERS)
    else:
        codings_of(user, study, options.source)
        combinations_of(study, options.combine)


def _selection(user: Actor, study: Study, options: ExportOptions) -> Selection:
    check_allowed(user, study, options)
    selection = Selection(study, []) if options.format == "phonemes" else select(user, study, options.source)
    if options.format in ("phonemes", "textgrid", "eaf"):
        coded = dict(selection.clips)
        return Selection(study, [(clip, coded.get(clip, [])) for clip in in_order(study.clips.all())])
    if options.format == "dataset" and not selection.clips:
        raise UserError(f"{study} has no final labels yet.")
    return selection


def _write(user: Actor, selection: Selection, options: ExportOptions, path: Path, progress: Progress) -> None:
    from annotation.exports import dataset, interval_table, writers

    match options.format:
        case "intervals":
            notes = interval_table.notes_of(codings_of(user, selection.study, options.source))
            interval_table.write(selection, notes, path, progress, options.mark_speech)
        case "frames":
            writers.write_frames(selection, path, progress, options.mark_speech)
        case "phonemes":
            writers.write_phonemes(selection, path, progress)
        case "textgrid":
            writers.write_textgrids(selection, path, progress)
        case "eaf":
            writers.write_eafs(selection, path, progress)
        case "dataset":
            dataset.write(user, selection, path, None, progress)


def _described(selection: Selection, options: ExportOptions) -> str:
    if options.format == "phonemes":
        return f"Words and phonemes of {len(selection.clips):,} clips, {selection.study.protocol} protocol."
    coded, count = sum(bool(codings) for _, codings in selection.clips), len(selection.codings)
    by_model = sum(coding.origin == MODEL for coding in selection.codings)
    return _held(selection.study, options, count, by_model, coded)


def _held(study: Study, options: ExportOptions, count: int, by_model: int, coded: int) -> str:
    what = "sets of suggestions" if options.source == "suggestions" else "codings"
    return (
        f"{count:,} {what}{f' ({by_model:,} model-labelled)' if by_model else ''} for {coded:,} of "
        f"{study.clips.count():,} clips, {study.protocol} protocol."
    )
