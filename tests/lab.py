"""Clips with a clock but no picture, and codings made the way that people make them."""

from annotation.coding import checkout, editing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import Change, Interval
from annotation.media import stored
from tests.factories import bare_clip


def timed_clip(study, subject="s1", name="c1", frames=100, **fields):
    clip = bare_clip(study, subject, name, frames, **fields)
    clip.folder.root.mkdir(parents=True)
    stored.save_array(clip.folder.root / stored.CLOCK, FrameClock.steady(frames, 25).edges)
    stored.save_facts(clip.folder, stored.Facts(320, 240, 0, frames, False, 0))
    return clip


def mark(user, coding, *events):
    coding.refresh_from_db()
    editing.edit(
        user, coding, editing.Ticket(coding.revision), Change(add=tuple(Interval(*e) for e in events))
    )
    return coding


def hand_in(user, coding, *events):
    mark(user, coding, *events)
    editing.submit(user, coding, editing.Ticket(coding.revision), coding.clip.study.aus)
    return coding


def code(user, clip, *events):
    return hand_in(user, checkout.open_clip(user, clip) or checkout.start_blind(user, clip), *events)
