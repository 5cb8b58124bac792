"""Making a release."""

from collections.abc import Collection

from django.db import transaction

from annotation.core import bulk, permissions
from annotation.core.permissions import Actor
from annotation.domain import packing
from annotation.domain.errors import Conflict, UserError
from annotation.domain.names import clean_name
from annotation.domain.progress import Progress
from annotation.exports import folders
from annotation.exports.facts import folds_of
from annotation.exports.selection import Selection, select
from annotation.jobs import jobs
from annotation.media.files import sha256_of
from annotation.models import Coding, Release, ReleasedClip, Study, Subject
from annotation.releases.using import not_sharing


def consents(study: Study) -> tuple[list[Subject], list[Subject]]:
    """Of the subjects with final labels, those a release would hold, and those it would leave out."""
    curated = Coding.objects.filter(clip__study=study).curated()
    subjects = study.subjects.filter(pk__in=curated.values("clip__subject")).order_by("code")
    return [s for s in subjects if s.allows_sharing], [s for s in subjects if not s.allows_sharing]


def attribute_names(study: Study) -> list[str]:
    """Those that a release could hold."""
    sharing = study.subjects.filter(allows_sharing=True).values_list("attributes", flat=True)
    return sorted({name for attributes in sharing for name in attributes})


@transaction.atomic
def start(
    user: Actor,
    study: Study,
    name: str,
    notes: str = "",
    with_clips: bool = False,
    with_faces: bool = False,
    attributes: Collection[str] = (),
) -> Release:
    """Asking again for the very release that is being made gives that one."""
    permissions.require(user, study, permissions.LEADS)
    permissions.whole_view(user, study, study.clips.filter(subject__allows_sharing=True))
    name = clean_name(name, "release")
    if unknown := set(attributes) - set(attribute_names(study)):
        raise UserError(f"No subject who consents to sharing has the attribute “{min(unknown)}”.")
    contents = {
        "name": name,
        "notes": notes,
        "with_clips": with_clips,
        "with_faces": with_faces,
        "attributes": sorted(set(attributes)),
    }
    Study.everything.select_for_update().filter(pk=study.pk).values("pk").get()
    if under_way := study.releases.filter(state=Release.State.BUILDING, **contents).first():
        return under_way
    if study.releases.filter(name__iexact=name).exists():
        raise Conflict(
            f"There is already a release “{name}”, and a release never changes. Choose a new name."
        )
    _require_subjects(study)
    release = study.releases.create(**contents)
    release.job = jobs.enqueue("release", study=study, user=user, release=release.pk)
    release.save(update_fields=["job"])
    return release


def _require_subjects(study: Study) -> None:
    held, left_out = consents(study)
    if not held:
        why = (
            "No subject with final labels has consented to sharing" if left_out else "No coding is submitted"
        )
        raise UserError(f"{why}, so there is nothing to release.")


def build(user: Actor, release: Release, progress: Progress) -> None:
    from annotation.exports import dataset

    study = release.study
    _require_subjects(study)
    clips = study.clips.filter(subject__allows_sharing=True)
    permissions.whole_view(user, study, clips)
    # Nobody is shown its labels until they download it.
    selection = select(None, study, "curated", clips)
    _freeze(release, selection)
    if codes := ", ".join(not_sharing(release)[:20]):
        raise UserError(
            f"The videos also show subjects who have not consented to sharing: {codes}. "
            "Make the release without videos and pictures."
        )
    folders.remove(release.path)
    with folders.written_folder(release.path, f"{study.name}-{release.name}") as folder:
        facts = dataset.write(user, selection, folder, release, progress)
    ready = Release.objects.filter(pk=release.pk, state=Release.State.BUILDING).update(
        state=Release.State.READY,
        facts=facts,
        sha256=sha256_of(release.path),
        size=release.path.stat().st_size,
    )
    if not ready:
        release.path.unlink(missing_ok=True)
        raise Conflict("The release was retired while it was being made.")


def _freeze(release: Release, selection: Selection) -> None:
    """This comes before any file, so that a withdrawal meanwhile finds the release."""
    ids = {clip.subject.code: str(clip.subject.pk) for clip, _ in selection.clips}
    finished = release.study.releases.exclude(sha256="").order_by("pk").values_list("folds", flat=True)
    earlier = {pk: fold for folds in finished for pk, fold in folds.items()}
    folds = folds_of(selection, {code: earlier[pk] for code, pk in ids.items() if pk in earlier})
    release.folds = {pk: folds[code] for code, pk in ids.items()}
    frozen = (
        ReleasedClip(
            release=release,
            clip=clip,
            subject=coding.subject,
            name=coding.clip,
            origin=coding.origin,
            fold=folds[coding.subject],
            frame_count=coding.frame_count,
            coded_aus=coding.coded,
            rows=packing.repack(coding.rows),
        )
        for clip, (coding,) in selection.clips
    )
    rows, left_out = bulk.Rows(ReleasedClip, frozen), consents(release.study)[1]
    with transaction.atomic():
        release.save(update_fields=["folds"])
        release.subjects.set({clip.subject for clip, _ in selection.clips})
        release.left_out.set(left_out)
        release.clips.all().delete()
        rows.insert()
