from django import template

from annotation.models import Clip
from annotation.partners import spotting

register = template.Library()


@register.filter
def face_count(clip: Clip) -> int:
    return len(spotting.read_faces(clip.folder))
