import subprocess

import numpy as np
import pytest
from hypothesis import given, settings

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.labels import Interval, Labels
from annotation.domain.speech import Segment
from annotation.formats import au_tiers, eaf
from annotation.formats.coded import Exported
from annotation.formats.textgrid import Tier, write_tiers
from tests.imports.reading import AUS, CLOCK, any_labels, labels_in, meaning, understood, unread

STEPS = np.random.default_rng(1).uniform(0.004, 0.09, 51)
CLOCKS = {
    "29.97": FrameClock.steady(50, 30000 / 1001),
    "59.94, an hour in": FrameClock(3600 + np.arange(51) * 1001 / 60000),
    "variable, before the sound": FrameClock(np.cumsum(STEPS) - 0.4),
}


def write(path, tiers, clock=CLOCK):
    if path.suffix == ".eaf":
        eaf.write(path, tiers, clock, "take 1.mp4", "2026-01-01T00:00:00+00:00")
    else:
        write_tiers(path, tiers, clock.edges[0], clock.edges[-1])
    return path


@settings(max_examples=15, derandomize=True, deadline=None)
@given(any_labels(), any_labels())
@pytest.mark.parametrize("rate", CLOCKS)
@pytest.mark.parametrize("name", ["c.eaf", "c.TextGrid"])
def test_tiers_come_back_frame_for_frame(tmp_path_factory, name, rate, first, second):
    clock = CLOCKS[rate]
    codings = [
        Exported.of("s", "c", "a@lab", "model", first),
        Exported.of("s", "c", 'b "B"', "human", second),
    ]
    tiers = au_tiers.tiers_of(codings, AUS, "standard", clock)
    found = understood(write(tmp_path_factory.getbasetemp() / name, tiers, clock))
    assert [draft.whose[2:] for draft in found.drafts] == [("a@lab", "model"), ('b "B"', "human")]
    assert [meaning(draft.labels(clock)) for draft in found.drafts] == [meaning(first), meaning(second)]
    assert found.protocol == "standard"


def test_tiers_are_named_for_an_au_or_hold_scores(tmp_path):
    tiers = [
        Tier("AU 12 lip corner puller", (Segment("", 0, 0.08), Segment("c", 0.2, 0.28))),
        Tier("Upper face", (Segment("1B+2", 0.4, 0.48),)),
        Tier("trial", (Segment("4", 0, 1),)),
        Tier("L2", (Segment("bonjour", 0, 1),)),
    ]
    assert labels_in(write(tmp_path / "a.eaf", tiers)).intervals == (
        Interval("1", 10, 11, intensity="B"),
        Interval("12", 0, 1),
        Interval("12", 5, 6, intensity="C"),
        Interval("2", 10, 11),
    )
    assert unread(tmp_path / "a.eaf") == ["trial", "L2"]


@pytest.mark.parametrize(
    ("segment", "problem"), [(("maybe", 1, 1.5), "not a FACS code"), (("12", 1, 9), "outside")]
)
def test_an_error_names_the_tier_and_time(tmp_path, segment, problem):
    with pytest.raises(UserError, match=f"tier “AU12” at 1 s.*{problem}"):
        labels_in(write(tmp_path / "a.eaf", [Tier("AU12", (Segment(*segment),))]))


@pytest.mark.parametrize(
    "text",
    [
        "AU12\t\t00:00:00.200\t0.2\t00:00:00.400\t0.4\t00:00:00.200\t0.2\t12\n",
        '"#file:///v.mp4 -- offset: 0"\n\nAU12\tP1\t0.2\t0.4\tx\nnotes\tP1\t0.0\t1.0\twell, 3\n',
        "AU12\t0.2\t200\t0.4\t400\t\n",
        "Begin Time - msec\tEnd Time - msec\tFACS\n200\t400\tAU12\n",
    ],
)
def test_elans_text_export_is_read_in_each_layout(tmp_path, text):
    assert labels_in(tmp_path / "a.txt", text).intervals == (Interval("12", 5, 9),)


def test_an_elan_file_cannot_read_another_file(tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("private")
    xml = (
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{other.as_uri()}">]><ANNOTATION_DOCUMENT>&e;</ANNOTATION_DOCUMENT>'
    )
    with pytest.raises(UserError, match="has a DTD"):
        understood(tmp_path / "a.eaf", xml)


@pytest.mark.usefixtures("praat")
def test_praat_opens_the_textgrid_and_saves_the_same_labels(tmp_path):
    clock = CLOCKS["variable, before the sound"]
    labels = Labels(50, (Interval("12", 0, 9, intensity="B", apex=3),), frozenset(["12", "25"]))
    tiers = au_tiers.tiers_of([Exported.of("s", "c", "Zoë", "human", labels)], AUS, "standard", clock)
    write(tmp_path / "ours.TextGrid", tiers, clock)
    script = tmp_path / "copy.praat"
    script.write_text('Read from file: "ours.TextGrid"\nSave as short text file: "theirs.TextGrid"\n')
    subprocess.run(["praat", "--no-pref-files", "--run", script], check=True)
    assert labels_in(tmp_path / "theirs.TextGrid", clock=clock) == labels
