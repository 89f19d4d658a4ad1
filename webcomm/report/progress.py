"""A crawl's progress: one live line in a terminal, plain lines in a log."""

import sys
import time

from webcomm.report.terminal import say

_LIVE_SECONDS, _LOG_SECONDS = 0.1, 10
_CLEAR_LINE = "\r\x1b[K"


class Progress:
    def __init__(self) -> None:
        self._live = sys.stdout.isatty()
        self._shown, self._shown_at = "", time.monotonic()

    def is_due(self) -> bool:
        return time.monotonic() - self._shown_at >= (_LIVE_SECONDS if self._live else _LOG_SECONDS)

    def show(self, line: str) -> None:
        if self._live:
            print(_CLEAR_LINE + line, end="", flush=True)
        elif line != self._shown:
            say(line)
        self._shown, self._shown_at = line, time.monotonic()

    def clear(self) -> None:
        if self._live:
            print(_CLEAR_LINE, end="", flush=True)
