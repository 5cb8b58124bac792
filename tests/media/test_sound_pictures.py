import io
import wave

import cv2
import numpy as np
import pytest

from annotation.media import stored
from annotation.media.folder import ClipFolder
from annotation.media.sound_pictures import as_wav, peaks_of, spectrogram, waveform


@pytest.fixture
def folder(tmp_path):
    """Ten seconds, with a 2 kHz tone from the fourth to the fifth."""
    seconds = np.arange(160000) / 16000
    sound = (8000 * np.sin(2 * np.pi * 2000 * seconds) * (seconds // 1 == 4)).astype("<i2")
    sound.tofile(tmp_path / stored.SOUND)
    np.save(tmp_path / stored.PEAKS, peaks_of(sound))
    return ClipFolder(tmp_path, tmp_path)


@pytest.mark.parametrize(("start", "end"), [(-10, 30), (3, 6), (3.98, 4.02), (3.9995, 4.0005)])
def test_the_waveform_shows_the_sound_in_its_place_at_any_zoom(folder, start, end):
    drawn = waveform(folder, start, end, 200)
    middles = start + (np.arange(200) + 0.5) * (end - start) / 200
    margin = max((end - start) / 200, 1 / 16000)
    assert not drawn[(middles < 4 - margin) | (middles > 5 + margin)].any()
    assert (drawn.min(), drawn.max()) == (-127, 127)


def test_the_waveform_is_flat_beyond_the_sound(folder):
    assert not waveform(folder, 11, 500, 50).any()


def test_the_spectrogram_shows_a_tone_at_its_time_and_pitch(folder):
    grey = cv2.imdecode(np.frombuffer(spectrogram(folder, -2, 12, 14), np.uint8), cv2.IMREAD_GRAYSCALE)
    assert np.flatnonzero(grey.max(0)).tolist() == [6]
    assert 8000 * (1 - np.median(np.flatnonzero(grey[:, 6] == grey.max())) / 128) == pytest.approx(
        2000, abs=70
    )


def test_an_excerpt_has_exactly_its_samples(folder):
    with wave.open(io.BytesIO(as_wav(folder, 3.9, 4.1))) as file:
        assert file.readframes(9999) == stored.read_sound(folder)[62400:65600].tobytes()
