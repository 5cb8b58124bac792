"""From a transcript as people type it to the words that were said."""

import re
import unicodedata
from functools import cache
from typing import Any

# Notes such as [laughs] or p2fa's {NS} are not words. They are short, so a stray bracket hides no speech.
_NOTE = re.compile(r"\[[^\[\]\n]{0,80}\]|\{[^{}\n]{0,80}\}|<[^<>\n]{0,80}>")
# “P:”, “Speaker 1:”, “Dr Lee:” or CHAT's “*CHI:” says who speaks. “She said: no” stays.
_SPEAKER = re.compile(r"^[ \t*]*[^\W\d_][\w.-]{0,20}(?: [A-Z\d][\w.]{0,20}){0,2} ?:(?!\d)", re.MULTILINE)
_TIME_STAMP = re.compile(r"^[ \t]*\(?\d\d?:\d\d:\d\d(?:[.,]\d+)?\)?", re.MULTILINE)
_TOKEN = re.compile(
    r"(?P<currency>[$£€])?(?P<number>[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?)"
    r"(?P<suffix>(?:st|nd|rd|th|'?s)\b)?"
    r"|(?P<word>[^\W\d_]+(?:'[^\W\d_]+)*)"
    r"|(?P<sign>[&%+@=])"
)
_SIGNS = {"&": "and", "%": "percent", "+": "plus", "@": "at", "=": "equals"}
_CURRENCIES = {"$": "dollar", "£": "pound", "€": "euro"}
_APOSTROPHES = str.maketrans("’‘ʼ´`", "'''''")
_YEAR = re.compile(r"1[1-9][0-9][0-9]|20[1-9][0-9]")


# Spanish and German group thousands with points, and put a comma before decimals and a currency after them.
_CONTINENTAL_NUMBER = re.compile(
    r"(?P<before>[$£€] ?(?=[0-9]))?"
    r"(?P<whole>[0-9]+(?:\.[0-9]{3}(?![0-9]))*)(?:(?P<mark>[,.])(?P<decimals>[0-9]+))?"
)
_SAID = {
    language: dict(zip("&%+@=$£€,.", words.split(";"), strict=True))
    for language, words in {
        "es": "y;por ciento;más;arroba;igual a;dólares;libras;euros;coma;punto",
        "de": "und;prozent;plus;ät;gleich;dollar;pfund;euro;komma;punkt",
    }.items()
}


def words_of(transcript: str, language: str = "en") -> list[str]:
    """Lower-case words, with numbers and signs spelled out and punctuation gone."""
    text = _NOTE.sub(" ", unicodedata.normalize("NFKC", transcript.translate(_APOSTROPHES)))
    text = _SPEAKER.sub(" ", _TIME_STAMP.sub(" ", text))
    text = _spelled_out(text, language[:2]) if language[:2] in _SAID else text
    words: list[str] = []
    for token in _TOKEN.finditer(text.lower()):
        words += _number_words(token) if token["number"] else [token["word"] or _SIGNS[token["sign"]]]
    return words


def _spelled_out(text: str, language: str) -> str:
    from unicode_rbnf import FormatPurpose

    said = _SAID[language]

    def cardinal(digits: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
        return _speller(language).format_number(int(digits), purpose).text

    def number(match: re.Match[str]) -> str:
        digits = match["whole"].replace(".", "")
        if len(digits) > 15 or re.match("0[0-9]", digits):
            words = list(map(cardinal, digits))
        else:
            words = [cardinal(digits, FormatPurpose.YEAR) if _YEAR.fullmatch(match[0]) else cardinal(digits)]
        if match["mark"]:
            words += [said[match["mark"]], *map(cardinal, match["decimals"])]
        return f" {' '.join(words)} {match['before'] or ''} "

    return re.sub("[&%+@=$£€]", lambda sign: f" {said[sign[0]]} ", _CONTINENTAL_NUMBER.sub(number, text))


@cache
def _speller(language: str) -> Any:
    from unicode_rbnf import RbnfEngine

    return RbnfEngine.for_language(language)


def _number_words(token: re.Match[str]) -> list[str]:
    digits, suffix = token["number"], token["suffix"]
    words = _spell(digits, year=not token["currency"] and bool(_YEAR.fullmatch(digits)))
    if suffix in ("s", "'s"):
        words[-1] = re.sub("y$", "ie", words[-1]) + "s"
    elif suffix:
        import inflect

        words[-1] = inflect.engine().ordinal(words[-1])
    if token["currency"]:
        words.append(_CURRENCIES[token["currency"]] + ("" if digits == "1" else "s"))
    return words


def _spell(digits: str, year: bool) -> list[str]:
    import inflect

    say = inflect.engine().number_to_words
    if year:
        spelled = say(digits, group=2, zero="oh").replace("oh oh", "hundred")  # type: ignore[union-attr]
    elif len(digits) > 15 or re.match("0[0-9]", digits):
        spelled = " ".join(str(say(digit)) for digit in digits if digit.isdigit())
    else:
        spelled = say(digits, andword="")
    return re.findall("[a-z]+", str(spelled))
