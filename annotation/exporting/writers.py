"""One function for each export format but the dataset."""

from collections.abc import Iterator
from pathlib import Path

from annotation.domain.clock import FrameClock
from annotation.domain.progress import Progress
from annotation.domain.speech import Speech
from annotation.exporting.folders import path_for
from annotation.exporting.selection import Selection
from annotation.formats import au_tiers, eaf, intervals, textgrid
from annotation.formats.coded import Exported
from annotation.formats.csvfile import save_csv
from annotation.media.stored import read_clock
from annotation.models import Clip


def write_intervals(selection: Selection, path: Path, progress: Progress, mark_speech: bool = False) -> None:
    def codings() -> Iterator[Exported]:
        for done, coding in enumerate(selection.codings):
            progress(done / len(selection.codings), "Writing intervals")
            yield coding

    aus, protocol = selection.aus, selection.study.protocol
    if mark_speech:
        intervals.write_with_speech(path, selection.framed(progress, with_suggestions=True), aus, protocol)
    else:
        intervals.write_intervals(path, codings(), aus, protocol)


def write_frames(selection: Selection, path: Path, progress: Progress, mark_speech: bool = False) -> None:
    from annotation.formats import frame_rows

    details = frame_rows.details_in(selection.codings)
    layout = frame_rows.Layout(selection.aus, selection.study.protocol, details, mark_speech)
    with path.open("wb") as file:
        for batch in frame_rows.batches(selection.framed(progress, with_suggestions=mark_speech), layout):
            frame_rows.append_csv(file, batch)
        if not selection.codings:
            frame_rows.append_csv(file, frame_rows.no_rows(layout))


def write_phonemes(selection: Selection, path: Path, progress: Progress) -> None:
    rows = (
        (clip.subject.code, clip.name, tier, label, round(start, 6), round(end, 6))
        for clip, _, speech in selection.with_speech(progress)
        if speech
        for tier, segments in (("word", speech.words), ("phone", speech.phones))
        for label, start, end in segments
    )
    save_csv(path, ("subject", "clip", "tier", "label", "start", "end"), rows)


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
