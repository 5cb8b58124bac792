"""When a clip gets its copy for playback."""

from annotation.domain.progress import Progress
from annotation.models import Clip


def while_preparing(clip: Clip, progress: Progress) -> None:
    from annotation.media.proxy import make_proxy

    make_proxy(clip.folder.whole, progress)
