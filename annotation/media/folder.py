"""Where a clip's files are."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ClipFolder:
    """`root` holds the original and what ingest made of it. `cache` may be emptied at any time."""

    root: Path
    cache: Path

    @property
    def original(self) -> Path:
        return self.root / "original"

    @property
    def features(self) -> Path:
        """A folder for what models compute from the clip, emptied when the face is tracked again."""
        return self.root / "features"
