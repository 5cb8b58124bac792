from annotation.domain.progress import Progress
from annotation.jobs import jobs
from annotation.models import Clip, Job
from annotation.trials.planning import Trial
from annotation.trials.storing import add_trials


@jobs.Task("cut", "Cutting a recording into clips", jobs.MEDIA, priority=2)
def run_cut(job: Job, progress: Progress) -> dict[str, list[int]]:
    """A second attempt finds what the first has made."""
    if not (clip := job.clip):
        return {"clips": []}
    shift = clip.first_frame
    trials = [Trial(clip, name, shift + first, shift + last) for name, first, last in job.arguments["cuts"]]
    since = Clip.objects.filter(appearance=clip.appearance_id, created_at__gte=job.created_at).order_by("pk")
    names = {trial.name for trial in trials}
    made = [piece for piece in since if piece.name in names]
    return {"clips": [piece.pk for piece in made or add_trials(None, clip.study, trials, only_new=True)[1]]}
