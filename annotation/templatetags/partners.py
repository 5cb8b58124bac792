from collections.abc import Iterable

from django import template

from annotation.blinding.blinding import ListedClip
from annotation.models import Clip
from annotation.partners import spotting

register = template.Library()


@register.filter
def face_count(clip: Clip) -> int:
    return len(spotting.read_faces(clip.folder))


@register.simple_tag
def with_several_faces(listed: Iterable[ListedClip]) -> list[tuple[int, int]]:
    """The id and the number of faces of those that have more than one."""
    clips = Clip.objects.filter(pk__in=[clip.id for clip in listed]).defer("transcript", "attributes")
    return [(clip.pk, count) for clip in clips if (count := face_count(clip)) > 1]
