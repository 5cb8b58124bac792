"""Decoding a video that the lab may move, change or unplug while it is open."""

from contextlib import suppress

from av.video.frame import VideoFrame

from annotation.media.decoding import Decoder, Index
from annotation.media.folder import ClipFolder
from annotation.media.links import stamp_of


class CheckedDecoder(Decoder):
    """A frame counts only if the file is still as it was when it was checked."""

    def __init__(self, folder: ClipFolder, index: Index) -> None:
        self._folder = folder
        super().__init__(folder.original, index)
        self._stamp = stamp_of(self._path)

    def frame(self, number: int) -> VideoFrame:
        if self._path == self._folder.own_copy:
            return super().frame(number)
        # Whatever went wrong is met again below, once the file has been checked.
        with suppress(Exception):
            frame = super().frame(number)
            if stamp_of(self._path) == self._stamp:
                return frame
        self.close()
        with self._folder.reading() as self._path:
            self._stamp = stamp_of(self._path)
            return super().frame(number)
