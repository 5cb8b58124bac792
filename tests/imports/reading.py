from itertools import pairwise
from pathlib import PurePath

from hypothesis import strategies as st

from annotation.domain import facs
from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT, STATES, Interval, Labels
from annotation.formats.account import SKIP, key_of
from annotation.formats.codes import Codes
from annotation.formats.label_files import read_file
from annotation.formats.source import Choices, Source

CLOCK = FrameClock.steady(50, 25)
AUS = ("1", "12", "25", "M55")


def source_for(path, readings=None, own_codes=None, **choices):
    """`readings` is as the API takes it: {"column:Who": "coder"}."""
    keyed = {key_of(*key.split(":", 1)): reading for key, reading in (readings or {}).items()}
    return Source(PurePath(path.name), Choices(readings=keyed, **choices), codes=Codes(own_codes))


def read(path, content=None, settle=True, **choices):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    source = source_for(path, **choices)
    found = read_file(path, source)
    if settle:
        source.account.require_settled(source.choices.skip_bad_rows)
    return found, source


def understood(path, content=None, **choices):
    return read(path, content, **choices)[0][0]


def labels_in(path, content=None, clock=CLOCK, **choices):
    """The labels of the file's only coding."""
    (found,), source = read(path, content, **choices)
    (draft,) = found.drafts
    labels = draft.labels(clock)
    source.account.require_settled(source.choices.skip_bad_rows)
    return labels


def codings_in(path, content=None, clock=CLOCK, **choices):
    """Each coding's present intervals, by its subject, clip and coder: {"ana": "4 0-3, L12B 5-9"}."""
    files, source = read(path, content, settle=False, **choices)
    found = {
        " ".join(filter(None, draft.whose[:3])): in_short(draft.labels(clock, ["c2"]))
        for parsed in files
        for draft in parsed.drafts
    }
    source.account.require_settled(source.choices.skip_bad_rows)
    return found


def in_short(labels):
    present = sorted(
        (i for i in labels.intervals if i.state == PRESENT), key=lambda i: (facs.sort_key(i.au), i.onset)
    )
    return ", ".join(
        f"{i.side}{i.au}{i.intensity} {i.onset}-{i.offset}" + f" apex {i.apex}" * (i.apex is not None)
        for i in present
    )


def unread(path, content=None):
    return [line.name for line in read(path, content)[1].account.lines.values() if line.reading == SKIP]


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
