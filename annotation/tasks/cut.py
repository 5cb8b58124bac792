from annotation import jobs
from annotation.domain.cuts import Cut
from annotation.domain.progress import Progress
from annotation.models import Job
from annotation.speech.cutting import cut_now

TITLE = "Cutting a recording into clips"
QUEUE = jobs.MEDIA
PRIORITY = 2


def run(job: Job, progress: Progress) -> dict[str, list[int]]:
    cuts = [Cut(*cut) for cut in job.arguments["cuts"]]
    pieces = cut_now(job.clip, cuts, job.pk, progress) if job.clip else []
    return {"clips": [piece.pk for piece in pieces]}
