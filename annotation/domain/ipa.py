"""Any IPA or SAMPA phone as the English one that the lips and jaw make most alike."""

import re
import unicodedata

_ENGLISH = {
    "AA": "ɑ ɒ a", "AE": "æ", "AH": "ʌ ə ɐ", "AO": "ɔ", "AW": "aʊ aw", "AY": "aɪ aj ʌɪ", "B": "b",
    "CH": "tʃ ʧ", "D": "d", "DH": "ð", "EH": "ɛ eə ɛə", "ER": "ɝ ɚ ɜ ɜ˞ ə˞", "EY": "eɪ ej e", "F": "f",
    "G": "ɡ g ɟ", "HH": "h ɦ ç", "IH": "ɪ ɨ ᵻ ɪə", "IY": "i", "JH": "dʒ ʤ", "K": "k c", "L": "l ɫ ʎ",
    "M": "m ɱ", "N": "n ɲ", "NG": "ŋ", "OW": "oʊ ow o əʊ əw", "OY": "ɔɪ ɔj", "P": "p", "R": "ɹ r ɻ", "S": "s",
    "SH": "ʃ", "T": "t ɾ ʔ", "TH": "θ", "UH": "ʊ ʊə", "UW": "u ʉ", "V": "v ʋ", "W": "w ʍ", "Y": "j", "Z": "z",
    "ZH": "ʒ",
}  # fmt: skip
ENGLISH_PHONES = tuple(_ENGLISH)
IPA_OF = {phone: symbols.split()[0] for phone, symbols in _ENGLISH.items()}
# The rest of the IPA chart. What the tongue does is not seen, so a vowel goes by its rounding and its height,
# and a consonant by what the lips do and then by its manner.
_OTHERS = {
    "UW": "y", "UH": "ʏ ɵ", "OW": "ø", "AO": "œ ɞ ɶ", "IH": "ɯ", "AH": "ɤ ɘ", "W": "ɥ", "Y": "ʝ ɰ",
    "P": "ʘ", "B": "β ɓ ʙ", "F": "ɸ", "V": "ⱱ", "SH": "ʂ ɕ ɧ", "ZH": "ʐ ʑ", "CH": "ʨ tɕ tʂ ʈʂ",
    "JH": "ʥ dʑ dʐ ɖʐ", "S": "ʦ", "Z": "ʣ", "T": "ʈ ǀ ǃ ǂ ǁ", "D": "ɖ ɗ ɽ ɺ", "N": "ɳ", "NG": "ɴ",
    "L": "ɭ ʟ ɬ ɮ", "K": "q ʡ", "G": "ɢ ɠ ʄ ʛ ɣ", "HH": "x χ ħ ʕ ʜ ʢ ʁ ʀ",
}  # fmt: skip
_PHONE_OF = {
    symbol: phone
    for chart in (_ENGLISH, _OTHERS)
    for phone, symbols in chart.items()
    for symbol in symbols.split()
}
_ROUNDED = {"AO", "OW", "UH", "UW", "W"}
_VOWELS = _ROUNDED | {"AA", "AE", "AH", "EH", "ER", "EY", "IH", "IY", "Y"}
_STOPS, _FRICATIVES = {"P", "B", "T", "D", "K", "G"}, {"F", "V", "S", "Z", "SH", "ZH", "TH", "DH", "HH", "L"}

# X-SAMPA's symbols that are not IPA's own, each before its IPA. A backslash or a backquote makes another.
_SAMPA = (
    "Aɑ Bβ Cç Dð Eɛ Fɱ Gɣ Hɥ Iɪ Jɲ Kɬ Lʎ Mɯ Nŋ Oɔ Pʋ Qɒ Rʁ Sʃ Tθ Uʊ Vʌ Wʍ Xχ Yʏ Zʒ @ə {æ }ʉ 1ɨ 2ø 3ɜ "
    "4ɾ 5ɫ 6ɐ 7ɤ "
    r"8ɵ 9œ &ɶ ?ʔ r\ɹ R\ʀ p\ɸ B\ʙ s\ɕ z\ʑ j\ʝ J\ɟ h\ɦ x\ɧ X\ħ M\ɰ G\ɢ N\ɴ K\ɮ l\ɺ v\ʋ ?\ʕ @\ɘ 3\ɞ I\ɨ U\ʉ "
    "s`ʂ z`ʐ t`ʈ d`ɖ n`ɳ l`ɭ r`ɽ @`ɚ 3`ɝ"
)
_FROM_SAMPA = {pair[:-1]: pair[-1] for pair in _SAMPA.split()}
# Stress, length, nasality, syllabicity, palatalisation, and the marks that follow an underscore.
_SAMPA_MARKS = re.compile(r"_.|[\"%':~=]")


def from_ipa(label: str) -> str:
    """One of `ENGLISH_PHONES`, or empty. Marks of length, stress, tone and the like change nothing."""
    composed = unicodedata.normalize("NFC", label).replace(":", "")
    symbols = "".join(c if c in _PHONE_OF else unicodedata.normalize("NFD", c) for c in composed)
    plain = "".join(c for c in symbols if c == "˞" or unicodedata.category(c) not in ("Mn", "Lm", "Sk"))
    if plain in _PHONE_OF or not 1 < len(plain) <= 3:
        return _PHONE_OF.get(plain, "")
    return _joined([_PHONE_OF.get(symbol, "") for symbol in plain])


def _joined(parts: list[str]) -> str:
    """A long consonant, an affricate or a diphthong."""
    first, last = parts[0], parts[-1]
    if len(set(parts)) == 1:
        return first
    if len(parts) == 2 and first in _STOPS and last in _FRICATIVES:
        return last
    if not _VOWELS.issuperset(parts):
        return ""
    if last == "AH":
        return first
    if last in _ROUNDED:
        return "OW" if first in _ROUNDED else "AW"
    return "OY" if first in _ROUNDED else "AY" if {"AA", "AE"} & set(parts) else "EY"


def from_sampa(label: str) -> str:
    symbols = re.findall(r".[\\`]?", _SAMPA_MARKS.sub("", label)) if label.isascii() else []
    return from_ipa("".join(_FROM_SAMPA.get(symbol, symbol) for symbol in symbols))
