"""Text as words and terms, in any script."""

import math
import re
import unicodedata
from collections import Counter

# Thai, Lao, kana, Han and Hangul: scripts in which spaces do not set the words apart.
_UNSPACED = "\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
# The vowel signs of Indic scripts are parts of words, though `\w` leaves them out.
_SPACED_WORD = rf"(?:[^\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff]+)+"
_WORD = re.compile(rf"{_SPACED_WORD}|[{_UNSPACED}]")
_TERM = re.compile(rf"({_SPACED_WORD}|(?<![{_UNSPACED}])[{_UNSPACED}](?![{_UNSPACED}]))|(?=([{_UNSPACED}]{{2}}))")
_ASCII_WORD = re.compile(r"[a-z0-9]+")
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u064b-\u065f]+")
_STROKED = {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}


def fold(text: str) -> str:
    """One spelling for any letter case, with or without accents."""
    if text.isascii():
        return text.lower()
    # A trade mark sign would unfold into two more letters of its word.
    text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("™", " ")).casefold())
    for letter, plain in _STROKED.items():
        text = text.replace(letter, plain)
    return unicodedata.normalize("NFC", text)


def words(text: str) -> list[str]:
    """The folded words of a text. In a script without spaces, each character is one."""
    text = fold(text)
    return (_ASCII_WORD if text.isascii() else _WORD).findall(text)


def terms(text: str) -> list[str]:
    """The words of a text in lower case. In a script without spaces, each pair of characters is one."""
    text = text.lower()
    return _ASCII_WORD.findall(text) if text.isascii() else [word or pair for word, pair in _TERM.findall(text)]


def similarity(query: str, text: str) -> float:
    """The cosine of the two texts' term vectors, from 0 to 1."""
    wanted, found = Counter(terms(fold(query))), Counter(terms(fold(text)))
    shared = sum(count * found[term] for term, count in wanted.items())
    return shared / (math.hypot(*wanted.values()) * math.hypot(*found.values())) if shared else 0.0
