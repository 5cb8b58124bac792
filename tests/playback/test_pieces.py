"""The pieces of the copy for playback, and their life in the cache."""

import io
import os
import shutil
import time
from dataclasses import replace

import av
import numpy as np
import pytest

from annotation.domain.excerpts import Excerpt
from annotation.media import cache, pieces, sound_seeking, stills, stored
from annotation.media.encoding import SOUND_RATE, encoding
from annotation.media.sound import sound_blocks
from annotation.playback import sound
from annotation.playback.joining import joined
from tests.media.samples import indexed
from tests.media.test_frames import decoded
from tests.numbered import read_number, write_numbered

ROOMY = 10**9


@pytest.fixture
def folder(tmp_path):
    return indexed(tmp_path, write_numbered(tmp_path / "in.mp4", "variable-rate", 120, (160, 90)))


def part(folder, first, last):
    return replace(folder, excerpt=Excerpt.of(stored.read_clock(folder), first, last))


def shown_in(file):
    with av.open(file) as video:
        return {read_number(frame.to_ndarray(format="rgb24")): frame.time for frame in video.decode(video=0)}


def names_in(folder):
    return sorted(path.name for path in folder.cache.rglob("*.mp4"))


def test_a_piece_of_a_trial_holds_only_its_own_frames_at_its_own_times(folder):
    trial = part(folder, 41, 75)
    shown = shown_in(io.BytesIO(pieces.piece(trial, 1, ROOMY)))
    assert list(shown) == [71, 72, 73, 74, 75]
    assert list(shown.values()) == pytest.approx(stored.read_clock(trial).starts[30:], abs=1e-5)
    assert names_in(folder) == ["pictures-1.mp4"]


def test_a_jump_and_a_step_forward_use_the_original_and_a_step_back_makes_the_piece(folder, monkeypatch):
    monkeypatch.setattr(stills, "_PIXELS_DECODED_FOR_A_JUMP", 0)
    trial = part(folder, 7, 119)
    for first, count, made in ((70, 1, []), (72, 6, []), (62, 6, ["pictures-2.mp4"]), (84, 9, None)):
        shown = [read_number(decoded(jpeg)) for jpeg in stills.stills(trial, first, count, ROOMY)]
        assert shown == list(range(7 + first, 7 + first + count))
        assert made is None or names_in(folder) == made


def test_stills_do_not_push_out_what_is_being_played(folder):
    content = pieces.piece(folder, 0, limit := 200_000)
    assert sum(map(len, stills.stills(folder, 0, 120, limit))) > 2 * limit
    assert pieces.path_of(folder, 0).read_bytes() == content


def test_a_copy_that_is_larger_than_the_cache_is_served_and_goes_when_it_is_no_longer_held(folder):
    file = joined(folder, False, 1000)
    assert list(shown_in(str(file))) == list(range(120))
    os.utime(file, (time.time() - 1,) * 2)
    cache.trim(folder.cache.parent, 1000)
    assert not file.exists()


def test_the_cache_can_be_emptied_while_a_copy_is_joined(folder, monkeypatch):
    encode, emptied = pieces._encode, []

    def emptying(folder, number):
        if number == 2 and not emptied:
            emptied.append(shutil.rmtree(folder.cache))
        return encode(folder, number)

    monkeypatch.setattr(pieces, "_encode", emptying)
    assert list(shown_in(str(joined(folder, False, ROOMY)))) == list(range(120))


def test_a_piece_that_is_finished_after_an_erasure_is_not_kept(folder):
    content = pieces.piece(folder, 0, ROOMY)
    stored.prune(folder.root, video=False, clock=True, track=False)
    shutil.rmtree(folder.cache)
    cache.keep(folder, pieces.path_of(folder, 0), content, ROOMY, held=True)
    assert not folder.cache.exists()


@pytest.fixture(scope="module")
def hissing(tmp_path_factory):
    """Nine seconds of two gliding tones, of which one is too high for the stored sound."""
    root, seconds = tmp_path_factory.mktemp("hissing"), np.arange(9 * SOUND_RATE) / SOUND_RATE
    tones = sum(np.sin(2 * np.pi * seconds * (start + 40 * seconds)) for start in (300, 11_000))
    with encoding(
        root / "in.mp4", (32, 32), np.arange(10.0), [(8000 * tones).astype(np.int16)], {}
    ) as encoder:
        for _ in range(9):
            encoder.add(av.VideoFrame(32, 32, "yuv420p"))
    return indexed(root, root / "in.mp4")


def heard_in(path):
    return np.concatenate([*sound_blocks(path, SOUND_RATE)]).astype(float)


def test_the_sound_of_a_trial_is_exact_to_the_sample_with_its_high_tones_and_no_click_between_pieces(hissing):
    trial = part(hissing, 3, 8)
    assert sound.count(trial) == 2
    own = slice(2048, 6 * SOUND_RATE - 2048)
    played, recorded = heard_in(joined(trial, True, ROOMY)), heard_in(hissing.original)[3 * SOUND_RATE :]
    assert np.abs(played[own] - recorded[own]).max() < 0.1 * recorded.max()


def test_the_stored_sound_stands_in_where_a_seek_goes_astray(hissing, monkeypatch):
    near = sound_seeking._near
    monkeypatch.setattr(sound_seeking, "_near", lambda folder, first, after: near(folder, 0, after - first))
    samples = sound_seeking.samples_between(hissing, 6 * SOUND_RATE, 7 * SOUND_RATE)
    assert samples[::3] == pytest.approx(stored.read_sound(hissing)[96_000:112_000], abs=2)
