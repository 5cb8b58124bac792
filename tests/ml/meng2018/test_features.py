import numpy as np
import pytest
from scipy.fft import dct
from scipy.ndimage import gaussian_filter
from skimage.feature import local_binary_pattern, multiblock_lbp
from skimage.filters import gabor

from models_app.ml.features import faces, mfcc, texture

RATE = 16000


@pytest.fixture
def face():
    noise = gaussian_filter(np.random.default_rng(0).standard_normal(faces.SMALL), 1)
    return (128 + 100 * noise).clip(1, 255).astype(np.uint8)


def test_lbp_codes_are_those_of_scikit_image(face):
    corner = face[:20, :20]
    theirs = [[multiblock_lbp(corner.cumsum(0).cumsum(1), r, c, 1, 1) for c in range(18)] for r in range(18)]
    assert texture.lbp_codes(corner[None])[0].tolist() == theirs


def test_codes_share_a_bin_exactly_when_they_do_in_scikit_image():
    theirs = []
    for code in range(256):
        # Corners far brighter or darker than their sides, since scikit-image interpolates them.
        patch = np.zeros((3, 3), int)
        for bit, place in enumerate(texture.NEIGHBOURS):
            patch[place] = (1 if code >> bit & 1 else -1) * (1 if 1 in place else 100)
        theirs.append(local_binary_pattern(patch, 8, 1, "nri_uniform")[1, 1])
    assert len(set(zip(texture.uniform_bins(), theirs, strict=True))) == len(set(theirs)) == 59


def test_lpq_codes_are_the_signs_of_each_windows_rotated_fourier_transform(face):
    windows = np.lib.stride_tricks.sliding_window_view(face.astype(float), (7, 7))
    spectra = np.fft.fft2(np.fft.ifftshift(windows, axes=(2, 3)))[:, :, [0, 1, 1, -1], [1, 0, 1, 1]]
    responses = np.concatenate([spectra.real, spectra.imag], axis=2) @ texture.lpq_decorrelation().T
    bits = np.unpackbits(
        texture.lpq_codes(np.stack([face.T.copy().reshape(face.shape), face]))[1, :, :, None],
        2,
        bitorder="little",
    )
    clear = np.abs(responses) > 0.02
    assert clear.mean() > 0.99
    assert (bits == (responses > 0))[clear].all()


def test_lpq_responses_are_uncorrelated_on_pixels_that_correlate_by_distance():
    places = np.indices((7, 7)).reshape(2, -1).T
    covariance = 0.9 ** np.linalg.norm(places[:, None] - places, axis=2)
    windows = np.random.default_rng(0).multivariate_normal(np.zeros(49), covariance, 4000).reshape(-1, 7, 7)
    bits = np.unpackbits(texture.lpq_codes(100 * windows).reshape(-1, 1), axis=1)
    assert np.abs(np.corrcoef(bits.T) - np.eye(8)).max() < 0.06


@pytest.mark.parametrize(("scale", "turn"), [(0, 0), (1, 1), (2, 4)])
def test_gabor_magnitudes_are_those_of_scikit_image(face, scale, turn):
    wavelength = (3, 6.3, 13.23)[scale]
    sigma = 5 * np.pi / 36 * wavelength
    theirs = gabor(
        face.astype(float), 1 / wavelength, turn * np.pi / 6, sigma_x=sigma, sigma_y=sigma, n_stds=5
    )
    assert texture.gabor_magnitudes(face)[6 * scale + turn] == pytest.approx(np.hypot(*theirs), abs=0.01)


@pytest.mark.parametrize(
    ("describe", "width", "pixels"),
    [(texture.lbp, 2891, 94 * 62), (texture.lpq, 12544, 90 * 58), (texture.lgbp, 52038, 18 * 94 * 62)],
)
def test_histograms_count_every_pixel_once_even_on_a_blank_face(face, describe, width, pixels):
    counts = describe(np.stack([face, np.zeros_like(face)]))
    assert counts.shape == (2, width)
    assert counts.sum(axis=1).tolist() == [pixels, pixels]


def test_a_change_in_one_cell_leaves_the_other_histograms_alone(face):
    changed = face.copy()
    changed[85:92, 3:7] = 0
    before, after = texture.lbp(np.stack([face, changed])).reshape(2, 7, 7, 59)
    assert np.argwhere((before != after).any(axis=2)).tolist() == [[6, 0]]


@pytest.mark.parametrize("size", [faces.LARGE, faces.SMALL])
def test_each_face_gets_one_15_pixel_block_somewhere_on_its_mouth(size):
    white = np.full((50, *size), 255, np.uint8)
    black = faces.occluded(white, np.random.default_rng(0)) == 0
    assert white.all()
    assert (black.sum(axis=(1, 2)) == 15 * 15).all()
    assert not black[:, : size[0] // 2].any()
    assert len(np.unique(black, axis=0)) > 30


def kaldi_recipe(window):
    """Kaldi's default MFCCs of one window, written out from its documentation."""
    window = window - window.mean()
    energy = np.log(window @ window)
    window = (window - 0.97 * np.append(window[0], window[:-1])) * np.hanning(len(window)) ** 0.85
    power = np.abs(np.fft.rfft(window, 512)) ** 2
    mels = 1127 * np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700)
    corners = np.linspace(1127 * np.log1p(20 / 700), mels[-1], 25)
    bands = [np.interp(mels, corners[band : band + 3], [0, 1, 0]) @ power for band in range(23)]
    cepstrum = dct(np.log(bands), norm="ortho")[:13] * (1 + 11 * np.sin(np.pi * np.arange(13) / 22))
    return np.append(energy, cepstrum[1:])


def noise(seconds, loudness=100):
    return np.random.default_rng(0).normal(0, loudness, int(seconds * RATE)).astype(np.int16)


def test_mfccs_follow_kaldis_recipe(monkeypatch):
    monkeypatch.setattr(mfcc, "WINDOWS_A_BATCH", 7)
    sound = noise(0.5, 2000)
    _, values = mfcc.mfcc_windows(sound)
    expected = [kaldi_recipe(sound[start : start + 266].astype(float)) for start in range(0, 30 * 266, 266)]
    assert values == pytest.approx(np.array(expected), abs=1e-2)


def test_the_spline_passes_through_each_windows_own_coefficients():
    middles, values = mfcc.mfcc_windows(noise(0.5))
    assert mfcc.mfcc_context(noise(0.5), middles).reshape(-1, 7, 13)[:, 3] == pytest.approx(values, abs=1e-4)


def test_a_click_after_five_minutes_is_heard_in_its_own_frame():
    sound, times = noise(300), (np.arange(17_970) + 0.5) / 59.94
    click = int(times[17_900] * RATE)
    sound[click - 100 : click + 100] *= 50
    energy = mfcc.mfcc_context(sound, times).reshape(-1, 7, 13)[:, :, 0]
    assert energy[:, 3].argmax() == 17_900
    assert energy[:, 6].argmax() == 17_897


def test_frames_without_sound_have_no_mfccs_but_a_short_pause_has():
    sound = noise(6)
    sound[RATE // 2 : RATE] = sound[2 * RATE : 5 * RATE] = 0
    times = np.array([-0.1, 0.2, 0.7, 3, 5.5, 6.1])
    assert np.isnan(mfcc.mfcc_context(sound, times)).any(axis=1).tolist() == [1, 0, 0, 1, 0, 1]
    assert np.isnan(mfcc.mfcc_context(None, times)).all()
