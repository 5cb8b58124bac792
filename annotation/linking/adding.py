"""Linking the videos of a folder from the site, as `facslab import --link` does."""

from pathlib import Path

from annotation import speech
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.progress import Progress
from annotation.imports.folders import Contents, look_through
from annotation.imports.run import import_beside
from annotation.imports.videos import add_videos, filing_in_words
from annotation.linking.finding import require_folder
from annotation.models import Study
from annotation.recordings.options import FootageOptions


def preview(study: Study, folder: str, options: dict[str, str]) -> list[str]:
    return list(filing_in_words(_contents(study, folder, options)))


def add(user: Actor, study: Study, folder: str, options: dict[str, str], progress: Progress) -> list[str]:
    """Returns what the user should know."""
    contents, said = _contents(study, folder, options), list[str]()
    try:
        add_videos(study, contents, False, said.append, progress)
    finally:
        speech.align_later(study, user)
    for file in contents.beside:
        said += import_beside(user, study, file)
    return said


def _contents(study: Study, folder: str, options: dict[str, str]) -> Contents:
    require_folder(Path(folder))
    contents = look_through([Path(folder)], FootageOptions(**options, link=True), study)
    if not contents.videos:
        raise UserError(f"{folder} holds no videos.")
    return contents
