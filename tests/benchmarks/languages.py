"""Aligning Spanish and German: python -m tests.benchmarks.languages

It needs Debian's libespeak-ng1, klettres-data, tuxpaint-stamps-default and
asterisk-core-sounds-{en,es}-{g722,wav}. eSpeak NG says when each word starts. The others hold
people's recordings of single words, which are trimmed and joined without pauses, so that the joins are known.
"""

import ctypes
import re
from functools import cache
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from annotation.media.alignment.aligner import align
from annotation.media.alignment.transcript import words_of
from annotation.media.stored import SAMPLE_RATE
from tests.speech.sounds import boundary_errors, joined, sound_of, text_of

SENTENCES = {
    "de": """Die schönen Blumen blühen früh im Garten
Mein Bruder fährt morgen mit dem Zug nach München
Über den Dächern fliegen fünf große Vögel
Ich habe seit gestern starke Schmerzen im Rücken
Können Sie mir bitte das Fenster öffnen
Der Bäcker verkauft frisches Brot und süßen Kuchen
Wir spielen heute Abend zusammen Karten
Zwölf Pferde stehen ruhig auf der Wiese
Vielleicht regnet es am Wochenende wieder
Das Mädchen liest ein spannendes Buch
Meine Freundin arbeitet an der Universität
Warum hast du den Schlüssel nicht gefunden""",
    "es": """Mi hermana compra pan fresco por la mañana
El perro pequeño corre detrás del coche rojo
Ayer llovió mucho en toda la ciudad
Me duele la espalda desde el jueves pasado
Los niños juegan juntos en el parque
Quiero un vaso de agua muy fría
La guitarra vieja está sobre la silla
Cinco pájaros vuelan hacia el cielo azul
Mañana vamos a visitar a nuestros abuelos
El examen fue bastante difícil para todos
Ella trabaja en un hospital cerca del río
Por qué no abres la ventana un poco""",
}
VOICES = {"de": ("de", "de+m3", "de+f2", "de+f4"), "es": ("es", "es+f2", "es-419+m3", "es-419+f4")}
WORD, PHONEME, SHARE = 1, 7, Path("/usr/share")


class Event(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("type", "id", "position", "length", "milliseconds", "sample")),
        ("data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


@cache
def espeak():
    library = ctypes.CDLL("libespeak-ng.so.1")
    return library, library.espeak_Initialize(2, 0, None, 1)


def synthesised(text, voice):
    """The sound, and each word from its first phoneme to the pause or the word after it."""
    (library, rate), samples, spans = espeak(), [], []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(Event))
    def listen(sound, count, events):
        samples.extend(sound[:count] if sound else ())
        at = 0
        while (event := events[at]).type:
            if event.type == WORD:
                spans.append([])
            elif event.type == PHONEME and spans:
                spans[-1].append((event.name.startswith(b"_"), event.milliseconds / 1000))
            at += 1
        return 0

    library.espeak_SetSynthCallback(listen)
    library.espeak_SetVoiceByName(voice.encode())
    library.espeak_Synth(text.encode(), len(text.encode()) + 1, 0, 1, 0, 1, None, None)
    times = [*(time for span in spans for _, time in span), len(samples) / rate]
    words, first = [], 0
    for word, span in zip(text.lower().split(), spans, strict=False):
        said = [first + at for at, (is_pause, _) in enumerate(span) if not is_pause]
        words.append((word, times[said[0]], times[said[-1] + 1]))
        first += len(span)
    # It reports some pairs of small words as one, which leaves their times unknown.
    is_whole = len(spans) == len(text.split())
    return (resample_poly(np.array(samples, float), SAMPLE_RATE, rate), words) if is_whole else None


def in_a_room(sound, words):
    """With half a second before and after, and noise 45 dB down."""
    quiet = np.zeros(SAMPLE_RATE // 2)
    sound = joined([(quiet, []), (sound * 2000 / sound.std(), words), (quiet, [])])
    noise = np.random.default_rng(0).normal(0, 11, len(sound[0]))
    return np.clip(sound[0] + noise, -32767, 32767).astype(np.int16), sound[1]


def trimmed(path, word):
    """From the first to the last 10 ms that is within 30 dB of the loudest."""
    sound = sound_of(path).astype(float)
    power = np.square(sound[: len(sound) // 160 * 160]).reshape(-1, 160).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 1000)
    sound = sound[loud[0] * 160 : (loud[-1] + 1) * 160]
    return sound / sound.std(), [(word, 0, len(sound) / SAMPLE_RATE)]


def strung(recordings, language, count=24):
    words = [(path, words_of(text, language)) for path, text in recordings]
    single = [(path, said[0]) for path, said in words if len(said) == 1 and len(said[0]) > 1]
    random = np.random.default_rng(0)
    picks = (random.choice(len(single), 6, replace=False) for _ in range(count))
    return [in_a_room(*joined([trimmed(*single[at]) for at in pick])) for pick in picks]


def test_sets():
    for language, voices in VOICES.items():
        for voice in voices:
            said = (synthesised(sentence, voice) for sentence in SENTENCES[language].splitlines())
            yield voice.partition("+")[0], f"eSpeak NG {voice}", [in_a_room(*clip) for clip in said if clip]
    listed = re.findall(
        r'name="(\w\w+)"\s+file="(.+?)"', (SHARE / "klettres/de/sounds.xml").read_text("utf-8")
    )
    yield "de", "KLettres", strung([(SHARE / "klettres" / file, word) for word, file in listed], "de")
    # The same speaker's English shows how much of the error comes from the way of testing.
    for language, folder in (("es-419", "es_MX_f_Allison"), ("en", "en_US_f_Allison")):
        for suffix, rate in (("g722", "16 kHz"), ("wav", "8 kHz")):
            paths = sorted(SHARE.glob(f"asterisk/sounds/{folder}/digits/*.{suffix}"))
            numbers = [(path, path.stem) for path in paths if path.stem.isdigit()]
            yield language, f"Asterisk, {rate}", strung(numbers, language)
    stamps = []
    for path in sorted(SHARE.glob("tuxpaint/**/*_desc_es.ogg")):
        about = Path(str(path).replace("_desc_es.ogg", ".txt"))
        if about.exists() and (name := re.search(r"(?m)^es\.utf8=(.+)", about.read_text("utf-8"))):
            stamps.append((path, name[1]))
    yield "es", "Tux Paint", strung(stamps, "es")


def report(language, title, clips):
    results = [align(sound, text_of(words), language=language) for sound, words in clips]
    errors = np.concatenate(
        [
            # A clip in which a word is lost counts as wrong throughout.
            boundary_errors(found, words) if len(found) == len(words) else np.full(2 * len(words), np.inf)
            for found, (_, words) in zip((result.speech.words for result in results), clips, strict=True)
        ]
    )
    others = zip(clips, [*clips[1:], clips[0]], strict=True)
    noticed = sum(bool(align(own[0], text_of(other[1]), language=language).misfit) for own, other in others)
    print(
        f"{language}, {title}: {len(errors) // 2} words, median {np.median(errors):.0f} ms, "
        f"{np.mean(errors <= 40):.0%} within 40 ms; of {len(clips)} clips, "
        f"{sum(bool(result.misfit) for result in results)} flagged, and {noticed} with another's transcript"
    )
    return results


if __name__ == "__main__":
    for test_set in test_sets():
        report(*test_set)
