"""A dataset's folder. A release is the same, of the subjects who consent to sharing."""

import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from django.template.loader import render_to_string
from pyarrow import RecordBatch, parquet

from annotation.codebook import codebook, table
from annotation.core.permissions import Actor
from annotation.domain.progress import Progress, part
from annotation.exports import writers
from annotation.exports.facts import facts_of, folds_of
from annotation.exports.folders import path_for
from annotation.exports.selection import Selection
from annotation.formats import batches, frame_rows, phoneme_rows
from annotation.formats.csvfile import save_csv
from annotation.media.crops import VIEWS, read_poses
from annotation.media.stored import VIDEO_SUFFIXES
from annotation.models import Clip, Protocol, Release, Study
from annotation.recordings import preparing
from annotation.reliability import writing
from annotation.reliability.pairs import Filters
from annotation.reliability.report import Report, reliability

FACE_WIDTH = 224


def write(
    user: Actor, selection: Selection, folder: Path, release: Release | None, progress: Progress
) -> dict[str, Any]:
    """Returns the facts that the data card gives."""
    folds = dict(release.clips.values_list("subject", "fold")) if release else folds_of(selection, {})
    with_media = release is not None and (release.with_clips or release.with_faces)
    tables = part(progress, 0, 0.2 if with_media else 0.95)
    _write_frames_and_phonemes(selection, folds, folder, part(tables, 0, 0.8))
    writers.write_intervals(selection, folder / "intervals.csv", part(tables, 0.8, 1))
    _write_clips(selection, folds, folder)
    _write_subjects(selection.study, folds, release, folder)
    (folder / "codebook.csv").write_bytes(table.as_csv(selection.study).encode())
    facts = facts_of(selection)
    _add_reliability(facts, reliability(user, selection.study, Filters(shared=bool(release))), folder)
    if release and with_media:
        facts["clips_without_face"] = _write_media(selection, release, folder, part(progress, 0.2, 0.95))
    card = {
        "study": selection.study,
        "release": release,
        "facts": facts,
        "defined": [row for row in codebook.rows_of(selection.study) if row.is_own or row.definition],
        "protocol": Protocol(selection.study.protocol).label,
        "folds": sorted(Counter(folds.values()).items()),
        "not_for_sharing": sorted(
            {c.subject.code for c, _ in selection.clips if not c.subject.allows_sharing}
        ),
        "face_size": f"{FACE_WIDTH} x {VIEWS['face'].height_at(FACE_WIDTH)}",
    }
    (folder / "README.md").write_bytes(render_to_string("releases/card.md", card).encode())
    progress(0.95, "Adding checksums")
    return facts


def _write_frames_and_phonemes(
    selection: Selection, folds: dict[str, int], folder: Path, progress: Progress
) -> None:
    """In one pass, since reading the speech takes longer than writing it."""
    details = frame_rows.details_in(selection.codings)
    layout = frame_rows.Layout(selection.aus, selection.study.protocol, details, folds=folds)
    schema = frame_rows.no_rows(replace(layout, folds={"": 0})).schema

    def append(frames: RecordBatch, phonemes: RecordBatch) -> None:
        batches.append_csv(text, frames)
        binary.write_batch(frames)
        batches.append_csv(spoken, phonemes)

    with (
        (folder / "frames.csv").open("wb") as text,
        (folder / "phonemes.csv").open("wb") as spoken,
        parquet.ParquetWriter(folder / "frames.parquet", schema, compression="zstd") as binary,
        batches.in_background(append) as write,
    ):
        for group in frame_rows.groups(selection.framed(progress)):
            speeches = ((clip.coding.subject, clip.coding.clip, clip.speech) for clip in group)
            write(frame_rows.batch(group, layout), phoneme_rows.batch(speeches))


def _write_clips(selection: Selection, folds: Mapping[str, int], folder: Path) -> None:
    study = selection.study
    tags: dict[int, list[str]] = {}
    for pk, tag in study.clips.filter(tags__isnull=False).values_list("pk", "tags__name"):
        tags.setdefault(pk, []).append(tag)
    clips = (
        (
            *(clip.subject.code, clip.name, folds[clip.subject.code]),
            *(clip.frame_count, round(clip.duration, 6), clip.recording.width, clip.recording.height),
            *("; ".join(sorted(tags.get(clip.pk, ()))), clip.recording.sha256),
        )
        for clip, _ in selection.clips
    )
    header = ("subject", "clip", "fold", "frames", "seconds", "width", "height", "tags", "video_sha256")
    save_csv(folder / "clips.csv", header, clips)


def _write_subjects(study: Study, folds: Mapping[str, int], release: Release | None, folder: Path) -> None:
    attributes = {
        code: found for code, found in study.subjects.values_list("code", "attributes") if code in folds
    }
    names = (release.attributes or []) if release else sorted(set().union(*attributes.values()))
    subjects = ([code, folds[code], *map(attributes[code].get, names)] for code in sorted(attributes))
    save_csv(folder / "subjects.csv", ("subject", "fold", *names), subjects)


def _add_reliability(facts: dict[str, Any], report: Report, folder: Path) -> None:
    if section := report.independent:
        (folder / "reliability.csv").write_bytes(writing.as_csv(report, section).encode())
        facts["reliability"] = writing.methods(report, section)
        for row in facts["aus"]:
            row |= {name: getattr(section.aus.get(row["au"]), name, None) for name in ("mcc", "kappa", "f1")}


def _write_media(selection: Selection, release: Release, folder: Path, progress: Progress) -> int:
    """Returns the number of clips that should have had crops, but have no face."""
    from annotation.media.cutting import cut_video, write_sound_beside

    faceless = 0
    for done, (clip, _) in enumerate(selection.clips):
        step = part(progress, done / len(selection.clips), (done + 1) / len(selection.clips))
        step(0, f"Adding {clip}")
        if clip.recording.erased_at:
            faceless += release.with_faces
            continue
        if release.with_clips and clip.is_excerpt:
            cut_video(clip.folder, path_for(folder / "clips", clip, ".mp4"))
        elif release.with_clips:
            suffix = PurePath(clip.source_name).suffix.lower()
            target = path_for(folder / "clips", clip, suffix if suffix in VIDEO_SUFFIXES else ".video")
            with clip.folder.reading() as video:
                shutil.copyfile(video, target)
                write_sound_beside(clip.folder, target)
        if release.with_faces:
            preparing.finish_ingest([clip], part(step, 0, 0.5))
            if read_poses(clip.folder) is None:
                faceless += 1
            else:
                _write_faces(clip, path_for(folder / "faces", clip, ""), part(step, 0.5, 1))
    return faceless


def _write_faces(clip: Clip, folder: Path, progress: Progress) -> None:
    from annotation.media.cropping import read_crops
    from annotation.media.frames import to_jpeg

    folder.mkdir()
    for number, picture in enumerate(read_crops(clip.folder, "face", FACE_WIDTH)):
        progress(number / clip.frame_count, f"Cropping the face in {clip}")
        (folder / f"{number:06}.jpg").write_bytes(to_jpeg(picture))
