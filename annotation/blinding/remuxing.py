"""Copying the pictures of the copy for playback, or those of a trial, without encoding them again."""

from pathlib import Path
from typing import Any

import av

from annotation.media import stored
from annotation.media.files import atomic_write
from annotation.media.folder import ClipFolder


def copy_proxy(folder: ClipFolder, path: Path, lead: float, with_sound: bool) -> None:
    """The copy's times are the clip's plus `lead`."""
    old_lead, edges = stored.read_facts(folder).proxy_lead, stored.read_clock(folder).edges
    # Half a frame in from both ends, so that rounding takes no frame too many or too few.
    start, end = old_lead + edges[0] - (edges[1] - edges[0]) / 2, old_lead + (edges[-2] + edges[-1]) / 2
    with (
        av.open(str(folder.root / stored.PROXY)) as source,
        atomic_write(path) as partial,
        av.open(str(partial), "w", "mp4") as target,
    ):
        video = source.streams.video[0]
        streams: list[Any] = [video, *(source.streams.audio if with_sound else ())]
        copies = {stream.index: target.add_stream_from_template(stream) for stream in streams}
        source.seek(max(0, int(start * av.time_base)))
        pictures, unfinished = 0, set(copies)
        for packet in source.demux(streams):
            if packet.pts is None:
                continue
            index, seconds = packet.stream.index, float(packet.pts * packet.time_base)
            moved = packet.pts + round((lead - old_lead) / packet.time_base)
            if seconds > end:
                unfinished.discard(index)
                if not unfinished:
                    break
                continue
            if index == video.index:
                # Those from the last key frame on are needed for decoding. They take a tick each of the lead.
                moved = pictures if seconds < start or not pictures else moved
                pictures += 1
            elif seconds < start:
                continue
            packet.pts = packet.dts = moved
            packet.stream = copies[index]
            target.mux(packet)
