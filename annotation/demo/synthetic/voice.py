"""A buzzing voice: pulses or noise, shaped by each phone's resonances."""

import numpy as np

from annotation.demo.synthetic.script import Take

# Resonances in hertz. The voiced phones buzz and the others hiss; stops are silent until they burst.
_VOICED = {
    "AA": (730, 1090, 2440),
    "AE": (660, 1720, 2410),
    "AH": (620, 1200, 2400),
    "AO": (570, 840, 2410),
    "AY": (680, 1500, 2500),
    "EY": (450, 2100, 2700),
    "IY": (270, 2290, 3010),
    "OW": (470, 900, 2400),
    "UW": (300, 870, 2240),
    "W": (290, 610, 2150),
    "L": (330, 1050, 2880),
    "M": (250,),
}
_HISSED = {"S": 6500, "Z": 5800, "SH": 3200, "CH": 3400, "F": 5000, "V": 4000, "DH": 4500}
_STOPS = {"B": 600, "P": 800, "T": 4000, "K": 2200}
_FADE_SECONDS = 0.012


def speak(take: Take, rate: int) -> np.ndarray:
    """Mono 16-bit samples for the whole take."""
    random = np.random.default_rng(take.seed)
    sound = random.normal(0, 0.001, round(take.clock.duration * rate))
    pitch = 105 + 37 * (take.subject % 4)
    for phone in take.speech.phones:
        first, after = round(phone.start * rate), round(phone.end * rate)
        seconds = np.arange(after - first) / rate
        fade = np.minimum(1, np.minimum(seconds, seconds[::-1]) / _FADE_SECONDS)
        falling_pitch = pitch * (1.1 - 0.2 * phone.start / take.clock.duration)
        sound[first:after] += fade * _phone(phone.label, seconds, falling_pitch, random)
    return (sound.clip(-1, 1) * 32767).astype(np.int16)


def _phone(label: str, seconds: np.ndarray, pitch: float, random: np.random.Generator) -> np.ndarray:
    hertz = np.fft.rfftfreq(len(seconds), seconds[1])
    if label in _VOICED:
        pulses = np.diff(np.floor(seconds * pitch), prepend=-1)
        shape = sum(0.5**n / np.hypot(1, (hertz - peak) / 50) ** 2 for n, peak in enumerate(_VOICED[label]))
        return (0.05 if label == "M" else 0.13) * _shaped(pulses, shape)
    peak = (_HISSED | _STOPS)[label]
    noise = _shaped(random.normal(size=len(seconds)), np.exp(-(((hertz - peak) / 1300) ** 2)))
    return 0.035 * noise * (seconds > 0.65 * seconds[-1] if label in _STOPS else 1)


def _shaped(source: np.ndarray, spectrum: np.ndarray | float) -> np.ndarray:
    shaped = np.fft.irfft(np.fft.rfft(source) * spectrum, len(source))
    return shaped / shaped.std()
