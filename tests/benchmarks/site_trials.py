"""An expression study from its trial log to its results, for tests.benchmarks.site.

Each subject has a recording of 20 minutes with 40 trials of 12 s, of which a tenth are left uncoded.
"""

import io
import tempfile
from pathlib import Path

import numpy as np
from django.contrib.auth.models import User
from django.core.management import call_command

from annotation.assignment import assignment
from annotation.blinding import blinding
from annotation.codebook import codebook
from annotation.coding import managing
from annotation.consent import bin
from annotation.domain import packing
from annotation.jobs import jobs
from annotation.models import Coding, Membership, Study
from annotation.results import repeats
from annotation.studies import studies
from tests.benchmarks import generated, site_saves
from tests.benchmarks.results import CONDITIONS, FRAMES_APART, TRIAL_FRAMES, TRIALS

SUBJECTS = {"usual": 20, "tenfold": 200}
CODERS = [f"coder{n}" for n in range(1, 6)]


def recorded(name, subjects):
    study = studies.create_study(None, name, generated.AUS, kind="pain")
    Membership.objects.bulk_create(
        Membership(study=study, user=user) for user in User.objects.filter(username__in=CODERS)
    )
    named = [(studies.subject_called(study, f"s{n}"), "sitting") for n in range(subjects)]
    frames = TRIALS * FRAMES_APART
    generated.give_clocks(generated.bulk_clips(named, frames, frames / generated.RATE))
    return study


def write_tables(folder, subjects):
    random, seconds = np.random.default_rng(0), TRIAL_FRAMES / generated.RATE
    with (folder / "log.csv").open("w") as log, (folder / "labels.csv").open("w") as labels:
        log.write("subject,trial,start_s,duration_s,condition\n")
        labels.write("subject,clip,coder,au,onset,offset\n")
        for subject, trial in np.ndindex(subjects, TRIALS):
            start, which = trial * FRAMES_APART / generated.RATE, f"s{subject},trial{trial}"
            log.write(f"{which},{start},{seconds},{CONDITIONS[trial % 4]}\n")
            coders = CODERS[: {0: 0, 1: 2}.get(trial % 10, 1)]
            for coder, rows in zip(coders, generated.versions(random, TRIAL_FRAMES), strict=False):
                events = packing.unpack(rows, TRIAL_FRAMES, ()).intervals
                labels.writelines(f"{which},{coder},{i.au},{i.onset},{i.offset}\n" for i in events)


def steps(lead, study, folder):
    def command(*arguments):
        return lambda: call_command(*arguments, stdout=io.StringIO(), stderr=io.StringIO())

    log, labels, name = folder / "log.csv", folder / "labels.csv", study.name
    yield "import --preview of the log", command("import", name, log, "--preview")
    yield "import of the log", command("import", name, log)
    yield "import --preview of the labels", command("import", name, labels, "--preview")
    yield "import of the labels", command("import", name, labels)
    yield "export --format results", command("export", name, folder / "results.csv", "--format", "results")
    yield "assigning", lambda: assignment.share_out(lead, study, CODERS)
    yield "assigning repeats", lambda: repeats.assign(lead, study, CODERS[0], 50, days=0)
    yield "adding a code", lambda: codebook.add_code(lead, study, {"code": "wince", "name": "Wince"})
    yield "taking it out", lambda: codebook.remove_code(lead, study, "wince")
    hidden = dict.fromkeys(blinding.CONDITION_SWITCHES, True)
    yield "blinding the coders", lambda: studies.change_study(lead, study, **hidden)
    yield "tagging every clip", lambda: studies.tag_clips(lead, study, study.clips.all(), "first wave")
    subject = study.subjects.get(code="s0")
    yield "a subject into the bin and back", lambda: (bin.put(lead, subject), bin.put_back(lead, subject))
    theirs = Coding.objects.filter(clip__subject=subject)
    yield "discarding a subject's codings", lambda: managing.discard(lead, study, theirs)


def time_steps(installation):
    """Returns the two studies. Those of an earlier run are used as they are."""
    lead, known = User.objects.get(username="lead"), set(Study.objects.values_list("name", flat=True))
    with site_saves.coder_saving(installation) as report, jobs.without_workers():
        for name in (name for name in SUBJECTS if name not in known):
            with tempfile.TemporaryDirectory() as scratch:
                write_tables(Path(scratch), SUBJECTS[name])
                for what, work in steps(lead, recorded(name, SUBJECTS[name]), Path(scratch)):
                    report(f"{what}, {name}", work)
    return [Study.objects.get(name=name) for name in SUBJECTS]
