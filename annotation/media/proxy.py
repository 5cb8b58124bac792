"""The copy of a clip that browsers play, and that stills of large clips are cut from."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain

from av.video.frame import VideoFrame

from annotation.domain.progress import Progress, quiet
from annotation.media import stored
from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.folder import ClipFolder
from annotation.media.frames import Developer, decode_original, progressive
from annotation.media.indexing import survey
from annotation.media.sound import blocks_of, silence

MAX_SIDE = 1920
# Close key frames, and slices that decode side by side, keep a jump short. Deblocking is put back, and
# key frames are no finer than the rest, because coders compare neighbouring stills closely.
_X264 = {"preset": "ultrafast", "crf": "20", "g": "6", "x264-params": "deblock=0,0:ipratio=1.1:slices=4"}


def make_proxy(folder: ClipFolder, progress: Progress = quiet) -> None:
    if stored.has_proxy(folder):
        return
    count = stored.read_facts(folder).frame_count
    with writing_proxy(folder) as take, decode_original(folder) as decoder:
        for number in range(count):
            progress(number / count, "Preparing playback")
            take(decoder.frame(number))


@contextmanager
def writing_proxy(folder: ClipFolder) -> Iterator[Callable[[VideoFrame], None]]:
    """Yield a function to be called with every decoded frame in turn."""
    facts = stored.read_facts(folder)
    size = facts.size_within(MAX_SIDE)
    edges = stored.read_clock(folder).edges + facts.proxy_lead
    edges[0] = 0  # browsers disagree about a picture that starts late, so the first frame fills the wait
    lead = silence(round(facts.proxy_lead * SOUND_RATE))
    sound = chain(lead, blocks_of(folder, facts.sound, SOUND_RATE)) if facts.has_sound else None
    display = facts.display
    develop, is_redrawn = Developer(size, display), display.quarter_turns or display.mirrored or display.hdr
    with encoding(folder.root / stored.PROXY, size, edges, sound, _X264) as encoder:
        yield lambda frame: encoder.add(
            VideoFrame.from_ndarray(develop(frame), "rgb24") if is_redrawn else progressive(frame, display)
        )
    survey(folder.root / stored.PROXY).frames.save(folder.root / stored.PROXY_INDEX)
