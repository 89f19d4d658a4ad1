"""The one error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. The message is one line: the cause and the way out."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest choices, with a leading space, or nothing."""
    nearest = get_close_matches(word, list(choices))
    return f" Did you mean {' or '.join(nearest)}?" if nearest else ""
