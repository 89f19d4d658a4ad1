"""Checks the settings that a user changed."""

import logging
from collections.abc import Callable
from contextlib import suppress

from scrapy.settings import BaseSettings

from webcomm.errors import InputError

_SECONDS = ("DELAY", "JITTER", "TIMEOUT", "EXPIRY")


def check_settings(given: dict[str, str], defaults: BaseSettings) -> None:
    """Refuse a value of the wrong kind, which Scrapy would meet with a traceback."""
    typed = BaseSettings(given)
    if given.get("LOG_LEVEL", "INFO") not in logging.getLevelNamesMapping():
        raise InputError(f"LOG_LEVEL={given['LOG_LEVEL']}: it should be DEBUG, INFO, WARNING or ERROR.")
    for name, value in given.items():
        default = defaults[name]
        read: Callable[[str], float]
        if isinstance(default, bool) or name.endswith("_ENABLED"):
            read, kind = typed.getbool, "1 or 0"
        elif isinstance(default, float) or (isinstance(default, int) and name.endswith(_SECONDS)):
            read, kind = typed.getfloat, "a number from 0"
        elif isinstance(default, int) and "PRIORITY" not in name:
            read, kind = typed.getint, "a whole number from 0"
        else:
            continue
        with suppress(ValueError):
            if read(name) >= 0:
                continue
        raise InputError(f"{name}={value}: it should be {kind}.")
