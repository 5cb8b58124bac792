from annotation import speech
from annotation.domain.cuts import Cut
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job
from annotation.speech.aligning import align_excerpt
from annotation.speech.cutting import cut_now


# After uploads, which may bring a clip its transcript, and before face tracking, which takes far longer.
@jobs.Task("align", "Aligning words and phones", jobs.MEDIA, priority=1)
def run_align(job: Job, progress: Progress) -> None:
    if job.clip and job.clip.is_excerpt:
        align_excerpt(job.clip, progress)
    elif job.clip:
        speech.align_missing([job.clip], progress)
    elif job.study:
        speech.align_missing(job.study.clips.defer("transcript").order_by("duration"), progress, wait=False)


@jobs.Task("cut", "Cutting a recording into clips", jobs.MEDIA, priority=2)
def run_cut(job: Job, progress: Progress) -> dict[str, list[int]]:
    cuts = [Cut(*cut) for cut in job.arguments["cuts"]]
    pieces = cut_now(job.clip, cuts, job.pk) if job.clip else []
    return {"clips": [piece.pk for piece in pieces]}
