from annotation import job_runner, jobs
from annotation.models import Coding


def run_jobs(study):
    """As a worker would once they are due."""
    assert not job_runner.finish(study)
    job_runner.drain([jobs.LEARNING], study=study)


def suggested(clip):
    return clip.codings.get(kind=Coding.Kind.SUGGESTION).labels()


def agreement(ours, theirs):
    return 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum())
