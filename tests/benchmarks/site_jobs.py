"""The jobs of tests.benchmarks.site. Each is asked for as the site does, and run in this process."""

import secrets
import shutil
from functools import partial

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.backups import copies
from annotation.cameras import attaching
from annotation.coding import checkout, editing
from annotation.consent import bin
from annotation.domain.cuts import Cut
from annotation.exports import downloads
from annotation.exports.run import ExportOptions
from annotation.imports import uploads as label_uploads
from annotation.jobs import jobs, runner
from annotation.models import Clip, IndexEntry, Job
from annotation.recordings import faces
from annotation.releases import making
from annotation.speech import aligning, cutting
from annotation.uploads import uploads
from models_app.evaluation import evaluating, tracing
from models_app.models import Effort
from models_app.prefill import prefill
from models_app.speech_activity import report
from models_app.training import registry, training
from models_app.training.datasets import DataSelection
from tests.benchmarks.site_saves import coder_saving

# Leaving each of 200 subjects out in turn is 200 trainings.
MAX_SUBJECTS_EVALUATED = 10


def requests(lead, study):
    """Asks for one kind of job after another, and names it. The clip that is uploaded goes through them."""
    name, video = secrets.token_hex(4), (settings.HOME / f"{study}.mp4").read_bytes()
    yield (
        "add_upload",
        lambda: uploads.add_piece(uploads.start(lead, study, name, "new.mp4", len(video)), 0, video),
    )
    clip = Clip.objects.get(subject__code=name)
    yield "prepare_clip", lambda: jobs.enqueue("prepare_clip", clip=clip)
    yield (
        "align",
        lambda: aligning.align_again(
            lead, clip, study.clips.get(name="take0", subject__code="s0").transcript
        ),
    )
    yield "track_face", lambda: faces.choose_face(lead, clip, None)
    camera = SimpleUploadedFile("side.mp4", video)
    yield "attach", lambda: attaching.attach(lead, clip, "camera", camera)
    yield "move_sound", lambda: jobs.enqueue("move_sound", clip=clip)
    yield "train", lambda: training.train_later(lead, study)
    yield "prefill", lambda: prefill.prefill_later(lead, study)
    yield "suggest", lambda: jobs.after("clip_analysed", clip=clip)
    yield "trace", lambda: tracing.run_later(lead, registry.active_model(study), clip)
    coding = checkout.open_clip(lead, clip)
    yield "retrain", lambda: editing.submit(lead, coding, editing.Ticket(coding.revision), study.aus)
    built = study.subjects.filter(code__startswith="s").order_by("pk").values_list("code", flat=True)
    some = DataSelection(list(built[:MAX_SUBJECTS_EVALUATED]))
    yield "evaluate", lambda: evaluating.evaluate_later(lead, study, selection=some)
    yield "learning_curve", lambda: jobs.enqueue("learning_curve", study=study)
    yield "check_lips", lambda: jobs.enqueue("check_lips", study=study)
    yield "count_speech", lambda: report.count_later(lead, study, "curated")
    Effort.objects.filter(coding__clip__study=study).delete()
    yield "measure_work", lambda: jobs.enqueue("measure_work", study=study)
    IndexEntry.objects.filter(subject__study=study).delete()
    yield "index_dataset", lambda: jobs.enqueue("index_dataset", study=study)
    yield "export", lambda: downloads.start(lead, study, ExportOptions("intervals"))
    table = downloads.file_of(lead, study, downloads.exports_of(lead, study)[0].pk).read_bytes()
    yield (
        "import_labels",
        lambda: label_uploads.receive(lead, study, [SimpleUploadedFile("a.csv", table)], {}),
    )
    yield "release", lambda: making.start(lead, study, name)
    yield "backup", lambda: jobs.enqueue("backup", user=lead)
    shutil.rmtree(copies.folder(), ignore_errors=True)
    yield "tidy", lambda: jobs.enqueue("tidy")
    # Late, since the clip is then set aside for its part.
    yield "cut", lambda: cutting.cut_later(lead, clip, [Cut("part", 10, 60)])
    yield "erase", lambda: bin.erase_later(lead, clip.subject)


def time_jobs(installation, studies):
    def run(kind, ask):
        ask()
        runner.run_now(Job.objects.filter(kind=kind).latest("pk"))

    lead = User.objects.get(username="lead")
    with coder_saving(installation) as report, jobs.without_workers():
        for study in studies:
            for kind, ask in requests(lead, study):
                Job.objects.filter(state=Job.State.WAITING).delete()
                report(f"{kind}, {study}", partial(run, kind, ask))
