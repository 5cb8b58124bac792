from annotation import speech
from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Job
from annotation.speech.aligning import align_excerpt


# After uploads, which may bring a clip its transcript, and before face tracking, which takes far longer.
@jobs.Task("align", "Aligning words and phonemes", jobs.MEDIA, priority=1, resumes=True)
def run_align(job: Job, progress: Progress) -> None:
    if job.clip and job.clip.is_excerpt:
        align_excerpt(job.clip, job.created_at, progress)
    elif job.clip:
        speech.align_missing([job.clip], progress)
    elif job.study:
        speech.align_missing(job.study.clips.defer("transcript").order_by("duration"), progress, wait=False)
