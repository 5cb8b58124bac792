"""Time every page, API list, command and job on a small study and a large one, and 50 coders at once.

python -m tests.benchmarks.site [commands] [imports] [jobs] [pages] [trials] [coders] [--keep FOLDER]
Under .ci/services it runs on PostgreSQL and Redis.
"""

import argparse
import os
import tempfile
from pathlib import Path

import django

from tests.processes import Installation, lab_services

PARTS = ("commands", "imports", "jobs", "pages", "trials", "coders")
SIZES = {"small": (4, 25), "large": (200, 100)}


def main(parts, home):
    installation = Installation(home, **lab_services())
    os.environ.update(installation.env)
    django.setup()
    from annotation.backups import copies
    from annotation.models import Study
    from tests.benchmarks import big_study, site_coders, site_jobs, site_saves, site_timing, site_trials

    copies.migrate()
    studies = [
        Study.objects.filter(name=name).first() or big_study.build(name, *size)
        for name, size in SIZES.items()
    ]
    # First, so that there are models to show.
    if "commands" in parts:
        site_timing.time_commands(installation)
    if "imports" in parts:
        site_saves.time_imports(installation)
    if "jobs" in parts:
        site_jobs.time_jobs(installation, studies)
    if "pages" in parts:
        site_timing.time_pages(*studies)
    if "trials" in parts:
        with_trials = site_trials.time_steps(installation)
        for visitor in ("lead", site_trials.CODERS[0]):
            site_timing.time_pages(*with_trials, visitor)
    if "coders" in parts:
        site_coders.time_coders(installation, studies[-1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--keep", type=Path, help="a data folder in which the studies are kept for next time")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(asked.parts, asked.keep or Path(scratch, "home"))
