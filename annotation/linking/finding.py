"""Finding linked videos again by their content, whatever they are now called."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from annotation.domain.errors import UserError
from annotation.domain.progress import Progress, part
from annotation.imports.folders import files_under
from annotation.media import links
from annotation.models import Study
from annotation.recordings import linked
from annotation.recordings.linked import LinkedVideo


def require_folder(folder: Path) -> None:
    if not os.path.isdir(folder):  # noqa: PTH112  (pathlib's raises for a name that is too long, or forbidden)
        raise UserError(f"There is no folder {folder}.")


def find_again(study: Study, folder: Path | None, progress: Progress) -> dict[str, int]:
    """Check every linked video, look in `folder` for those that are lost, and resume the work that waits."""
    if folder:
        require_folder(folder)
    videos, lost = linked.videos_of(study), []
    for done, video in enumerate(videos):
        progress(0.3 * done / len(videos), "Checking the linked videos")
        if not linked.is_there(video.recording):
            lost.append(video)
    found = _search(folder, lost, part(progress, 0.3, 1)) if folder and lost else 0
    linked.resume_work(study, found_some=bool(found))
    return {"linked": len(videos), "found": found, "lost": len(lost) - found}


def in_words(counts: dict[str, int]) -> str:
    return "Linked videos: {linked:,}. Found again: {found:,}. Missing or changed: {lost:,}.".format(**counts)


def _search(folder: Path, lost: list[LinkedVideo], progress: Progress) -> int:
    """Only a file of just the right size is read, and only once."""
    wanted: defaultdict[int, dict[str, LinkedVideo]] = defaultdict(dict)
    for video in lost:
        wanted[video.link.size][video.link.sha256] = video
    found = 0
    for path in files_under(folder, []):
        progress(found / len(lost), "Looking through the folder")
        with suppress(OSError):
            alike = wanted.get(path.stat().st_size)
            # facslab deletes its own copies when their study is erased.
            if alike and not path.resolve().is_relative_to(settings.HOME):
                link = links.to(path)
                if same := alike.pop(link.sha256, None):
                    linked.point_to(same.recording, link)
                    found += 1
        if found == len(lost):
            break
    return found
