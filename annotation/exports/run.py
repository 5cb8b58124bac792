"""Making an export."""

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

FORMATS = {
    "intervals": "Intervals: a CSV table with a row for each event",
    "frames": "Frames: a CSV table with a row for each frame",
    "phonemes": "Phonemes: a CSV table of words and phones, in seconds",
    "textgrid": "Praat: a TextGrid for each clip, with AU, word and phone tiers",
    "eaf": "ELAN: an .eaf file for each clip, with the same tiers",
    "dataset": "Dataset: Parquet and CSV with folds and a data card, for use within the lab",
}
TABLES = ("intervals", "frames", "phonemes")


@dataclass(frozen=True)
class ExportOptions:
    format: str
    source: str = "curated"
    mark_speech: bool = False

    def __post_init__(self) -> None:
        if self.mark_speech and self.format not in ("intervals", "frames"):
            raise UserError("Only the interval and frame tables can mark what happens during speech.")
        if self.format == "dataset" and self.source != "curated":
            raise UserError("A dataset holds the final labels only.")

    def file_name(self, study: Study) -> str:
        parts = [
            study.name,
            self.format,
            *(() if self.format == "phonemes" else (self.source,)),
            study.protocol,
        ]
        return folders.safe_name("-".join(parts)) + (".csv" if self.format in TABLES else ".zip")


def export(user: Actor, study: Study, options: ExportOptions, out: Path, progress: Progress = quiet) -> str:
    """Write a table, or a folder, which is zipped if `out` ends in .zip. Returns what it holds, in words."""
    if out.exists() and out.is_dir() == (options.format in TABLES or out.suffix == ".zip"):
        kinds = ("file", "folder") if out.is_dir() else ("folder", "file")
        raise UserError(f"This export is a {kinds[0]}, and {out} is a {kinds[1]}.")
    selection = _selection(user, study, options)
    with atomic_write(out) if options.format in TABLES else folders.written_folder(out, out.stem) as path:
        _write(user, selection, options, path, progress)
    return _described(selection, options)


def check_allowed(user: Actor, study: Study, options: ExportOptions) -> None:
    if options.format == "phonemes":
        permissions.require(user, study, permissions.READERS)
    else:
        codings_of(user, study, options.source)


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
    from annotation.exports import dataset, writers

    match options.format:
        case "intervals":
            writers.write_intervals(selection, path, progress, options.mark_speech)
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
    protocol = f"{selection.study.protocol} protocol"
    if options.format == "phonemes":
        return f"The words and phones of {len(selection.clips):,} clips, {protocol}."
    coded, count = sum(bool(codings) for _, codings in selection.clips), len(selection.codings)
    by_model = sum(coding.origin == MODEL for coding in selection.codings)
    what = "sets of suggestions" if options.source == "suggestions" else "codings"
    return (
        f"{count:,} {what}{f' ({by_model:,} model-labelled)' if by_model else ''} for {coded:,} of "
        f"{selection.study.clips.count():,} clips, {protocol}."
    )
