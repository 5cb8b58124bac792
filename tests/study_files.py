"""Synthetic recordings as files, laid out as a lab would hand them to `facslab import`."""

import csv
from pathlib import Path

from praatio.textgrid import IntervalTier, Textgrid

from annotation.demo.synthetic.script import CODER, Take, make_take
from annotation.demo.synthetic.writing import write_clip


def write_study(
    root: Path, subjects: int = 3, clips: int = 2, textgrids: bool = True
) -> dict[tuple[str, str], Take]:
    """Write `clips/<subject>/<clip>.mp4` with transcripts, and the true labels as `labels.csv`."""
    takes = {
        (f"s{subject + 1}", f"take{clip + 1}"): make_take(subject, 3 * subject + clip)
        for subject in range(subjects)
        for clip in range(clips)
    }
    write_takes(root, takes, textgrids)
    return takes


def write_takes(root: Path, takes: dict[tuple[str, str], Take], textgrids: bool = True) -> None:
    for (subject, clip), take in takes.items():
        video = write_clip(root / "clips" / subject / f"{clip}.mp4", take)
        video.with_suffix(".txt").write_text(take.transcript + "\n")
        if textgrids:
            _write_textgrid(video.with_suffix(".TextGrid"), take)
    _write_labels(root / "labels.csv", takes)


def _write_textgrid(path: Path, take: Take) -> None:
    grid = Textgrid()
    for name, segments in (("words", take.speech.words), ("phones", take.speech.phones)):
        grid.addTier(
            IntervalTier(name, [(s.start, s.end, s.label) for s in segments], 0, take.clock.duration)
        )
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)


def _write_labels(path: Path, takes: dict[tuple[str, str], Take]) -> None:
    with path.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["subject", "clip", "coder", "au", "onset", "offset"])
        for key, take in takes.items():
            table.writerows([*key, CODER, i.au, i.onset, i.offset] for i in take.labels.intervals)
