import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.clock import FrameClock
from annotation.domain.labels import NOT_CODED, Interval, Labels, spans_of
from models_app.ml.speech_activity import jordan
from models_app.ml.speech_activity.checking import balanced_accuracy, cut_in_two, held_out
from models_app.ml.speech_activity.detector import LipExample, Lips, train_detector
from models_app.ml.speech_activity.hue import polar_moments, redness
from models_app.ml.speech_activity.lane import without_pauses
from models_app.ml.speech_activity.occurrence import Occurrence, count_clip


def lip_example(subject, rate=25):
    """Lips that move four times a second while speaking, with speech and silence a second each."""
    clock, random = FrameClock.steady(8 * rate, rate), np.random.default_rng(subject)
    speaking = (clock.middles + subject / 3) % 2 > 1
    gap = speaking * 4 * (1 + np.sin(25 * clock.middles)) + random.normal(0, 0.1, clock.frame_count)
    return LipExample(f"s{subject}", Lips(gap[:, None], clock), np.where(speaking, 1, -1))


def test_the_hue_filter_is_the_papers_parabola_wrapped_round_red():
    colours = [(255, 0, 0), (255, 255, 0), (255, 0, 255), (0, 255, 0), (0, 0, 255)]
    a_sixth_away = 1 - (1 / 6 / 0.23) ** 2
    assert np.allclose(
        redness(np.array([colours], np.uint8)), [1, a_sixth_away, a_sixth_away, 0, 0], atol=1e-4
    )


def test_polar_moments_give_a_rings_radius_and_thickness_wherever_it_lies():
    y, x = np.mgrid[:64, :64]
    moments = polar_moments((np.abs(np.hypot(x - 28, y - 35) - 14) <= 3).astype(np.float32))
    assert moments.shape == (36,)
    assert np.allclose(moments[:18], 14, atol=0.6) and np.allclose(moments[18:], 6**2 / 12, atol=1.2)


def test_the_networks_gradient_is_that_of_its_loss_through_time():
    random = np.random.default_rng(0)
    network = jordan.Jordan(*(5 * part.astype(float) for part in jordan.untrained(3, random)))
    inputs, targets = random.normal(size=(6, 2, 3)), random.choice([-1.0, 1.0], (6, 2))

    def loss():
        return -np.log((1 + targets * network.run(inputs)[2]) / 2).sum()

    for part, slope in zip(network, network.gradient(inputs, targets, np.ones((6, 2))), strict=True):
        before = loss()
        part.flat[0] += 1e-7
        assert np.isclose((loss() - before) / 1e-7, slope.flat[0], rtol=1e-3, atol=1e-5)


def test_the_detector_serves_another_person_at_another_frame_rate():
    other = lip_example(2, rate=60)
    other.lips.values[100:110] = np.nan
    found = train_detector([lip_example(0), lip_example(1)]).probability(other.lips)
    assert balanced_accuracy([found], [other]) > 0.9
    assert np.flatnonzero(np.isnan(found)).tolist() == list(range(100, 110))


def test_nothing_is_learned_from_no_clips_or_from_speech_alone():
    assert train_detector([]) is None
    assert train_detector([lip_example(0)._replace(speaking=np.ones(200))]) is None


def test_a_held_out_subjects_own_phones_teach_their_detector_nothing():
    tests = cut_in_two([lip_example(0)], seed=1)
    assert sum(len(test.speaking) for test in tests) == 200
    wrong = lip_example(0)._replace(speaking=-lip_example(0).speaking)
    assert balanced_accuracy(held_out([wrong, wrong, lip_example(1)], tests), tests) > 0.85


@given(st.lists(st.booleans(), min_size=1, max_size=60))
def test_only_short_pauses_inside_speech_are_filled(flags):
    speaking = np.array(flags)
    filled = without_pauses(speaking, FrameClock.steady(len(flags), 25))
    long_or_outer = [(a, b) for a, b in spans_of(~speaking) if b - a >= 7 or a == 0 or b == len(flags) - 1]
    assert spans_of(~filled) == long_or_outer


def test_occurrences_count_only_what_was_scored():
    speaking = np.repeat([0, 1, 0, 1, -1], 10)
    intervals = Interval("25", 8, 14), Interval("25", 30, 39, NOT_CODED), Interval("25", 42, 45)
    counts = count_clip(["25", "26"], Labels(50, intervals, {"25"}), speaking, FrameClock.steady(50, 10))
    assert np.allclose(counts[0], [(1, 1, 1, 0.5), (2, 1, 2, 0.2)])
    assert [Occurrence.of("", row).verdict for row in counts] == ["too rare to say", "not scored"]
    assert Occurrence.of("25", 5 * counts[0]).verdict == "mostly in speech"
    assert Occurrence.of("25", 5 * counts[0, ::-1]).verdict == "mostly in silence"
