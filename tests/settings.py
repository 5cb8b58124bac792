"""The product's own settings, on a data folder that is thrown away."""

import atexit
import os
import shutil
import tempfile

os.environ["FACSLAB_HOME"] = tempfile.mkdtemp(prefix="facslab-test-")
atexit.register(shutil.rmtree, os.environ["FACSLAB_HOME"], ignore_errors=True)
# Only variables meant for tests count, so that a lab's own database is never touched.
for name in ("DATABASE_URL", "BROKER_URL", "URL"):
    os.environ[f"FACSLAB_{name}"] = os.environ.get(f"FACSLAB_TEST_{name}", "")

from project.settings import *  # noqa: E402, F403
from project.settings import DATABASES, HOME  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in real use, which threads can share.
    DATABASES["default"]["TEST"] = {"NAME": HOME / "test.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
# Another process would not know the test database.
JOB_PROCESSES = 1
