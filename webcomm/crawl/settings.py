"""Checks the settings that a user changed."""

from scrapy.settings import BaseSettings, Settings

from webcomm.errors import InputError


def check_settings(settings: BaseSettings) -> None:
    """Refuse a word where a number or a switch belongs, which Scrapy would meet with a traceback."""
    defaults = Settings()
    defaults.setmodule("webcomm.settings")
    for name, default in defaults.items():
        if not isinstance(default, int | float) or not isinstance(settings[name], str):
            continue
        is_switch = isinstance(default, bool) or str(name).endswith("_ENABLED")
        try:
            valid = (settings.getbool if is_switch else settings.getfloat)(name) >= 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError(f"{name}={settings[name]}: it should be {'1 or 0' if is_switch else 'a number from 0'}.")
