import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.clock import FrameClock

clocks = st.builds(
    lambda start, lengths: FrameClock(start + np.cumsum([0, *lengths])),
    st.floats(-2, 4000),
    st.lists(st.sampled_from([1 / 240, 1001 / 60000, 1001 / 30000, 0.04, 0.5]), min_size=1, max_size=50),
)


@given(clocks)
def test_a_frame_is_found_from_its_start_and_its_middle(clock):
    frames = list(range(clock.frame_count))
    assert clock.frame_at(clock.starts).tolist() == clock.frame_at(clock.middles).tolist() == frames


@given(clocks, st.data())
def test_a_span_survives_times_rounded_to_milliseconds(clock, data):
    onset = data.draw(st.integers(0, clock.frame_count - 1))
    offset = data.draw(st.integers(onset, clock.frame_count - 1))
    start, end = clock.seconds_of(onset, offset)
    assert clock.span_of(round(start, 3), round(end, 3)) == (onset, offset)


def test_times_outside_the_clip_hold_no_frames():
    clock = FrameClock.steady(10, 25)
    assert clock.span_of(-2, -1) is clock.span_of(0.4, 9) is clock.span_of(0.041, 0.05) is None
    assert clock.span_of(-1, 9) == (0, 9)
