"""Where a clip's files are."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from annotation.domain.excerpts import Excerpt
from annotation.media import links


@dataclass(frozen=True)
class ClipFolder:
    """`root` holds the recording and what ingest made of it. `cache` may be emptied at any time.

    The first appearance in a recording keeps its files in `root` too. Any other has the folder `appearance`.
    """

    root: Path
    cache: Path
    appearance: str = ""
    excerpt: Excerpt | None = None

    @property
    def original(self) -> Path:
        """The video, to be read. Raises VideoLost for a linked one that is missing or has changed."""
        return links.checked(self.root, link) if (link := self.link) else self.own_copy

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """`original`, checked again afterwards: a drive that is pulled out looks like a damaged video."""
        try:
            yield self.original
        finally:
            self.original  # noqa: B018

    @property
    def own_copy(self) -> Path:
        """Where the video is unless it is linked. Only this may be written or deleted."""
        return self.root / "original"

    @property
    def link(self) -> links.Link | None:
        return None if self.own_copy.exists() else links.read(self.root)

    @property
    def sound_file(self) -> Path:
        """The sound that was recorded apart from the video, where that is used."""
        return self.root / "original-sound"

    @property
    def track(self) -> Path:
        """The folder of the face track, and of all that follows from it."""
        return self.root.with_name(self.appearance or self.root.name)

    @property
    def features(self) -> Path:
        """A folder for what models compute from the clip, emptied when the face is tracked again."""
        return self.track / f"features{self._range('/')}"

    @property
    def suggested(self) -> Path:
        """The probabilities behind the clip's suggestions."""
        return self.track / f"suggested{self._range('-')}.npz"

    @property
    def whole(self) -> "ClipFolder":
        return replace(self, excerpt=None)

    @property
    def frames(self) -> slice:
        """Which of the recording's frames are the clip's."""
        return self.excerpt.frames if self.excerpt else slice(0, None)

    @property
    def start(self) -> float:
        """The time on the recording's clock that is 0 on the clip's."""
        return self.excerpt.start if self.excerpt else 0.0

    def _range(self, joint: str) -> str:
        return f"{joint}{self.excerpt.first_frame}+{self.excerpt.frame_count}" if self.excerpt else ""
