import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from annotation.cameras.offsets import find_offset
from annotation.media.stored import SAMPLE_RATE
from tests.cameras.conftest import room_sound


@settings(max_examples=15)
@given(st.integers(0, 100), st.integers(-3 * SAMPLE_RATE, 3 * SAMPLE_RATE), st.sampled_from([0.2, 1, -1]))
def test_the_offset_is_found_through_noise_and_another_microphone(seed, shift, gain):
    room, start = room_sound(seed, 12, SAMPLE_RATE), 3 * SAMPLE_RATE
    muffled = gain * lfilter([0.4], [1, -0.6], room[start + shift :][: 6 * SAMPLE_RATE])
    other = (muffled + np.random.default_rng(1000).normal(0, 200, len(muffled))).astype(np.int16)
    assert find_offset(room[start : 3 * start], other) == pytest.approx(shift / SAMPLE_RATE, abs=0.001)


@pytest.mark.parametrize(
    "other", [room_sound(2, 6, SAMPLE_RATE), np.zeros(SAMPLE_RATE, np.int16), np.ones(1, np.int16)]
)
def test_sounds_with_nothing_in_common_have_no_offset(other):
    assert find_offset(room_sound(1, 6, SAMPLE_RATE), other) is None
