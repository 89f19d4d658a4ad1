"""Text as terms: words in lower case without accents, and pairs of characters in scripts that have no spaces."""

import math
import re
import unicodedata
from collections import Counter

UNSPACED = "\u0e00-\u0eff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
# The vowel signs of Indic scripts are parts of words, though `\w` leaves them out.
_WORD = re.compile(rf"[{UNSPACED}]+|(?:[^\W_{UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff]+)+")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u064b-\u065f]+")
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}


def fold(text: str) -> str:
    """One spelling for any letter case, with or without accents."""
    if text.isascii():
        return text.lower()
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    for letter, plain in _STROKED.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def terms(text: str) -> list[str]:
    text = fold(text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words = _WORD.findall(text)
    return [term for word in words for term in _pairs(word)] if _UNSPACED.search(text) else words


def similarity(query: str, text: str) -> float:
    """The cosine of the two texts' term vectors, from 0 to 1."""
    wanted, found = Counter(terms(query)), Counter(terms(text))
    shared = sum(count * found[term] for term, count in wanted.items())
    return shared / (math.hypot(*wanted.values()) * math.hypot(*found.values())) if shared else 0.0


def _pairs(word: str) -> list[str]:
    return [word[start : start + 2] for start in range(len(word) - 1 or 1)] if _UNSPACED.match(word) else [word]
