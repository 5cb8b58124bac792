"""Clip folders for tests that need no database."""

import shutil

from annotation.demo.synthetic.writing import write_clip
from annotation.media.folder import ClipFolder
from annotation.media.preparing import index_clip
from annotation.media.tracking import track


def indexed(root, video):
    folder = ClipFolder(root / "clip", root / "cache" / "clip")
    folder.root.mkdir(parents=True)
    shutil.copyfile(video, folder.original)
    index_clip(folder)
    return folder


def prepared(root, take, tracked=True):
    folder = indexed(root, write_clip(root / "take.mp4", take))
    if tracked:
        track(folder)
    return folder
