from itertools import pairwise
from pathlib import PurePath

from hypothesis import strategies as st

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT, STATES, Interval, Labels
from annotation.formats.drafts import Choices, Source
from annotation.formats.label_files import read_file

CLOCK = FrameClock.steady(50, 25)
AUS = ("1", "12", "25", "M55")


def understood(path, content=None, **choices):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_file(path, Source(PurePath(path.name), Choices(**choices)))[0]


def labels_in(path, content=None, clock=CLOCK, **choices):
    """The labels of the file's only coding."""
    (draft,) = understood(path, content, **choices).drafts
    return draft.labels(clock)


def meaning(labels):
    """What the labels say of each frame, however it is stored."""
    present = [i for i in labels.intervals if i.state == PRESENT]
    return {au: labels.frames(au).tolist() for au in AUS}, [i._replace(provenance="") for i in present]


@st.composite
def any_labels(draw, frame_count=50):
    intervals = []
    for au in AUS:
        cuts = sorted(draw(st.sets(st.integers(0, frame_count), max_size=5)))
        for onset, after in pairwise(cuts):
            state = draw(st.sampled_from([*STATES, None]))
            if state == PRESENT:
                intensity, side = (draw(st.sampled_from(["", *s])) for s in (facs.INTENSITIES, facs.SIDES))
                apex = draw(st.none() | st.integers(onset, after - 1))
                intervals.append(Interval(au, onset, after - 1, state, intensity, side, apex))
            elif state:
                intervals.append(Interval(au, onset, after - 1, state))
    return Labels(frame_count, tuple(intervals), draw(st.frozensets(st.sampled_from(AUS))))
