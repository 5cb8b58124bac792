"""The data folder, and the secret key that lives in it."""

import os
import secrets
import sys
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from annotation.media import leftovers
from annotation.media.files import atomic_write


def open_data_folder() -> tuple[Path, str]:
    """Return the folder and its key, making both on first use."""
    home = Path(os.environ.get("FACSLAB_HOME") or user_data_path("facslab", appauthor=False))
    home = home.expanduser().resolve()
    try:
        # Faces are personal data, so other users of the machine are kept out.
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (home / "locks").mkdir(exist_ok=True)
        leftovers.sign_in(home / "locks")
        return home, _secret_key(home)
    except OSError as error:
        sys.exit(f"The data folder {home} cannot be used: {error.strerror}. FACSLAB_HOME chooses another.")


def _secret_key(home: Path) -> str:
    path = home / "secret-key"
    with FileLock(home / "locks" / "secret-key"):
        if not path.exists():
            # A folder that was made by hand is open to everyone until now.
            home.chmod(home.stat().st_mode & ~0o007)
            with atomic_write(path) as partial:
                partial.touch(mode=0o600)
                partial.write_text(secrets.token_urlsafe(50))
    return path.read_text()
