"""One function for each export format but the dataset."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress
from annotation.domain.speech import Speech
from annotation.exports.folders import path_for
from annotation.exports.selection import Selection
from annotation.formats import au_tiers, eaf, intervals, textgrid
from annotation.formats.coded import Exported, in_batches
from annotation.media.stored import read_clock
from annotation.models import Clip


def write_intervals(selection: Selection, path: Path, progress: Progress) -> None:
    """For a dataset, which leaves the lab and so holds no notes."""

    def codings() -> Iterator[Exported]:
        for done, coding in enumerate(selection.codings):
            progress(done / len(selection.codings), "Writing intervals")
            yield coding

    intervals.write_intervals(path, codings(), selection.aus, selection.study.protocol)


def write_frames(selection: Selection, path: Path, progress: Progress, mark_speech: bool = False) -> None:
    from annotation.formats import batches, frame_rows

    details = frame_rows.details_in(selection.codings)
    layout = frame_rows.Layout(selection.aus, selection.study.protocol, details, mark_speech)
    with path.open("wb") as file, batches.in_background(partial(batches.append_csv, file)) as write:
        write(frame_rows.no_rows(layout))
        for group in frame_rows.groups(selection.framed(progress, with_suggestions=mark_speech)):
            write(frame_rows.batch(group, layout))


def write_phonemes(selection: Selection, path: Path, progress: Progress) -> None:
    from annotation.formats import batches, phoneme_rows

    with path.open("wb") as file:
        batches.append_csv(file, phoneme_rows.batch([]))
        for group in in_batches(selection.with_speech(progress), lambda row: row[0].frame_count):
            spoken = ((clip.subject.code, clip.name, speech) for clip, _, speech in group)
            batches.append_csv(file, phoneme_rows.batch(spoken))


def write_textgrids(selection: Selection, folder: Path, progress: Progress) -> None:
    for clip, tiers, clock in _tiers(selection, progress):
        textgrid.write_tiers(path_for(folder, clip, ".TextGrid"), tiers, 0, float(clock.edges[-1]))


def write_eafs(selection: Selection, folder: Path, progress: Progress) -> None:
    for clip, tiers, clock in _tiers(selection, progress):
        date = clip.created_at.isoformat(timespec="seconds")
        eaf.write(path_for(folder, clip, ".eaf"), tiers, clock, clip.source_name or clip.name, date)


def _tiers(
    selection: Selection, progress: Progress
) -> Iterator[tuple[Clip, list[textgrid.Tier], FrameClock]]:
    for clip, codings, speech in selection.with_speech(progress):
        if codings or speech:
            clock = read_clock(clip.folder)
            labels = au_tiers.tiers_of(codings, selection.aus, selection.study.protocol, clock)
            yield clip, [*labels, *textgrid.speech_tiers(speech or Speech())], clock
