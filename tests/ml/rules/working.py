from annotation.jobs import jobs, runner
from annotation.models import Coding


def run_jobs(study):
    """As a worker would once they are due."""
    assert not runner.finish(study)
    runner.drain([jobs.LEARNING], study=study)


def suggested(clip):
    return clip.codings.get(kind=Coding.Kind.SUGGESTION).labels()


def agreement(ours, theirs):
    return 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum())
