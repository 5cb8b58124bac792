from django import template

from annotation.models import Study
from annotation.recordings import linked

register = template.Library()


@register.filter
def has_linked_videos(study: Study) -> bool:
    return linked.among(study.recordings.all()).exists()
