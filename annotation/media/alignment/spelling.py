"""From the letters of a word to its phones: a last resort in English, and the rule in Spanish and German."""

import re
from collections.abc import Mapping
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

Rules = list[tuple[re.Pattern[str], str]]


def _rules(*pairs: tuple[str, str]) -> Rules:
    """In a pattern, V is a vowel letter and C any other."""
    classes = str.maketrans({"V": "[aeiouyäöüáéíóú]", "C": "[^aeiouyäöüáéíóú]"})
    return [(re.compile(letters.translate(classes)), phones) for letters, phones in pairs]


def from_spelling(word: str, rules: Rules) -> str:
    """At each place, the first rule that matches is taken."""
    phones: list[str] = []
    at = 0
    while at < len(word):
        matches = ((match.end(), sound) for rule, sound in rules if (match := rule.match(word, at)))
        at, sound = next(matches, (at + 1, ""))
        phones += sound.split()
    return " ".join(phone for phone, _ in groupby(phones))


class Spelling(NamedTuple):
    """Of a language that is said as it is written. Its rules give IPA."""

    rules: Rules
    # Beyond a to z.
    letters: str
    letter_names: Mapping[str, str]
    # Irregular words, as they would be written if they were not.
    respelled: Mapping[str, str]


def _named(names: str) -> dict[str, str]:
    return dict(zip(ascii_lowercase, names.split(), strict=True))


ENGLISH = _rules(
    ("tion", "SH AH N"), ("t?ch", "CH"), ("sh", "SH"), ("th", "TH"), ("ph", "F"), ("wh", "W"),
    ("ng", "NG"), ("qu", "K W"), ("zh", "ZH"), ("d?ge$", "JH"), ("^kn", "N"), ("igh", "AY"), ("gh", "G"),
    ("c(?=[eiy])", "S"), ("ck?|k|q", "K"), ("x", "K S"), ("j", "JH"), ("h(?=[aeiouy])", "HH"), ("h", ""),
    ("y(?=[aeiou])", "Y"), ("ee|ea|ie|e?y$|i$", "IY"), ("oo|ew|ue|u$", "UW"), ("ai|ay|ei", "EY"),
    ("oi|oy", "OY"), ("ou", "AW"), ("oa|ow|oh|o$", "OW"), ("au|aw|o(?=r)", "AO"),
    ("[eiu]r(?![aeiouy])", "ER"), ("a(?=[rh]|$)", "AA"), ("a(?=[^aeiou]e$)", "EY"),
    ("i(?=[^aeiou]e$)", "AY"), ("o(?=[^aeiou]e$)", "OW"), ("u(?=[^aeiou]e$)", "UW"), ("(?<=...)e$", ""),
    ("a", "AE"), ("e", "EH"), ("i|y", "IH"), ("o", "AA"), ("u", "AH"),
    *((letter, letter.upper()) for letter in "bdfglmnprstvwz"),
)  # fmt: skip

_SPANISH_RULES = _rules(
    ("ch", "tʃ"), ("sh", "ʃ"), ("c(?=[eiéí])|z", "θ"), ("qu(?=[eiéí])|[ckq]", "k"), ("j|g(?=[eiéí])", "x"),
    ("gu(?=[eiéí])|g", "ɡ"), ("ll|y(?=V)|^hi(?=e)", "ʝ"), ("ñ", "ɲ"), ("h", ""), ("^x", "s"), ("x", "k s"),
    ("rr|^r|(?<=[lns])r", "r"), ("r", "ɾ"), ("v", "b"), ("n(?=[bmpv])", "m"), ("n(?=[gjkq]|c[^eiéíh])", "ŋ"),
    ("i(?=V)", "j"), ("[uü](?=[aeioáéíó])", "w"),
    ("[aá]", "a"), ("[eé]", "e"), ("[iíy]", "i"), ("[oó]", "o"), ("[uúü]", "u"),
    *((letter, letter) for letter in "bdflmnpstw"),
)  # fmt: skip
_SPANISH = Spelling(
    _SPANISH_RULES,
    "áéíóúüñ",
    _named("a be ce de e efe ge hache i jota ka ele eme ene o pe cu erre ese te u uve uvedoble equis i zeta"),
    {"méxico": "méjico", "mexicano": "mejicano", "mexicana": "mejicana"},
)
_AMERICAN_SPANISH = _SPANISH._replace(rules=[(rule, said.replace("θ", "s")) for rule, said in _SPANISH_RULES])

# A German vowel is long when it is doubled, before h, or before a single consonant.
_LONG = "(?:h(?!V)|(?=[^aeiouyäöüx]?(?:V|$)))"
_LONG_AND_SHORT = {
    "a": ("aː", "a"), "e": ("eː", "ɛ"), "i": ("iː", "ɪ"), "o": ("oː", "ɔ"), "u": ("uː", "ʊ"),
    "ä": ("ɛː", "ɛ"), "ö": ("øː", "œ"), "[üy]": ("yː", "ʏ"),
}  # fmt: skip
_SHORT_WORDS = "am an bin bis das des es hat hin im in man mit um vom von was zum"
# Where a stem often begins: at the start, and after these prefixes.
_STEM = "(?:^|(?<=^[bg]e)(?!ster?[mnrs]?$)|(?<=^(?:an|ab|er|um|zu))|(?<=^(?:ver|vor|auf|aus|ein|ent|zer)))"
_GERMAN_RULES = _rules(
    # Unstressed beginnings and endings.
    ("(?<=^[bg])e(?=C+V..)", "ə"), ("^ver(?=.*V)", "f ɛ ɐ"), ("(?:(?<=.C)|(?<=u))er(?=[nst]?$)", "ɐ"),
    ("(?<=..[^ie])e(?=(?:[lmnst]|l[nt]|n[ds]|st|[lnr]e[mnrs]?|nde[mnrs]?)?$)|(?<=ei)e(?=n?$)", "ə"),
    ("(?<=..C)ig(?=s?t?$|keit)", "ɪ ç"), ("(?<=..C)i(?=ge[mnrs]?$)", "ɪ"), ("tion", "ts j oː n"),
    # Vowels.
    ("[ae][iy]", "aɪ"), ("au", "aʊ"), ("[eä]u", "ɔʏ"), ("ieh?", "iː"), ("aa", "aː"), ("ee", "eː"),
    ("oo", "oː"), *((vowel + _LONG, long) for vowel, (long, _) in _LONG_AND_SHORT.items()),
    *((vowel, short) for vowel, (_, short) in _LONG_AND_SHORT.items()),
    # Consonants, which lose their voice at the end of a syllable.
    ("tsch", "tʃ"), (f"sch|{_STEM}s(?=[pt]r?V)", "ʃ"), ("ch(?=s(?:$|e))|^ch(?=[aolr])", "k"),
    ("(?<=[aou])(?<![eä]u)ch", "x"), ("ch", "ç"), ("t?z|c(?=[eiä])", "ts"), ("ck?|k", "k"), ("x", "k s"),
    ("qu?", "k v"), ("pf", "pf"), ("ph|v", "f"), ("w", "v"), ("ng", "ŋ"), ("n(?=k)", "ŋ"), ("ss|ß", "s"),
    ("(?<![bcdfgkpt])s(?=V)", "z"), ("th|dt|d(?=$|[fhkst])", "t"), ("b(?=$|[fghkstz])", "p"),
    ("g(?=$|[fhkst])", "k"), ("g", "ɡ"), ("rr|r(?=V)", "ʁ"), ("r", "ɐ"), ("(?<=V)(?<!^[bg]e)h(?=[eiu])", ""),
    *((letter, letter) for letter in "bdfhjlmnpst"),
)  # fmt: skip
_GERMAN = Spelling(
    _GERMAN_RULES,
    "äöüß",
    _named("a be ze de e eff ge ha i jott ka ell emm enn o pe ku err ess te u fau we ix üpsilonn zett"),
    {word: word + word[-1] for word in _SHORT_WORDS.split()}
    | {"ab": "app", "ob": "opp", "schwer": "schwehr"},
)

SPELLINGS = {"es": _SPANISH, "es-419": _AMERICAN_SPANISH, "de": _GERMAN}
