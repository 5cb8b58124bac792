"""The copy for playback that a blinded coder gets: without sound, or without the rest of the recording."""

import os
import threading
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from annotation.blinding import blinding
from annotation.core.permissions import Actor
from annotation.media import stored
from annotation.models import Clip

# The `proxy_lead` of every trial's own copy, in seconds.
TRIAL_LEAD = 1.0

# A player asks for several ranges at once, and one of them makes the copy.
_copying: WeakValueDictionary[Path, threading.Lock] = WeakValueDictionary()


def described(user: Actor, clip: Clip, media: dict[str, Any]) -> dict[str, Any]:
    """What `recordings.api.media.describe` says, less what is hidden from the user."""
    hidden = blinding.hidden_from(user, clip.study)
    told = media | {"problem": blinding.problem_of(hidden, clip)}
    if hidden.speech:
        told["has_sound"] = False
    if clip.is_excerpt and any(hidden):
        # Both would tell where in its recording the trial lies.
        box = media["face_box"]
        told["proxy_lead"] = TRIAL_LEAD
        told["face_box"] = box and box | {"frame": box["frame"] * (0 <= box["frame"] < clip.frame_count)}
    return told


def file_for(user: Actor, clip: Clip) -> Path:
    hidden, proxy = blinding.hidden_from(user, clip.study), clip.folder.root / stored.PROXY
    if not (any(hidden) if clip.is_excerpt else hidden.speech):
        return proxy
    from annotation.blinding.remuxing import copy_proxy

    contents = f"{clip.first_frame}+{clip.frame_count}-{'silent' if hidden.speech else 'sound'}"
    copy = clip.folder.cache / f"playback-{clip.key.hex}-{contents}-{proxy.stat().st_mtime_ns}.mp4"
    with _copying.setdefault(copy, threading.Lock()):
        if not copy.exists():
            lead = TRIAL_LEAD if clip.is_excerpt else stored.read_facts(clip.folder).proxy_lead
            copy_proxy(clip.folder, copy, lead, with_sound=not hidden.speech)
    os.utime(copy)  # the cache drops what was used longest ago
    return copy
