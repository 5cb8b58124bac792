from annotation.assignment import assignment
from annotation.core import hooks
from annotation.models import Clip


@hooks.register("before_checkout", "assignment")
def assign_new_clip(clip: Clip) -> None:
    assignment.catch_up(clip.study, clip)
