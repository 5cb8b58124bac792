from annotation import jobs
from annotation.domain.progress import Progress
from annotation.models import Job
from models_app.prefill import prefill_study

TITLE = "Pre-filling clips"
QUEUE = jobs.LEARNING
PRIORITY = 1


def run(job: Job, progress: Progress) -> dict[str, object]:
    assert job.study
    count, suggester = prefill_study(job.study, job.arguments["method"], progress)
    return {"clips": count, "by": suggester.name, "left_to_coder": suggester.left_to_coder}
