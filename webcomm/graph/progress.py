"""Progress of long work, on standard error."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 3.0


def progress(items: Iterable[T], what: str, total: int = 0, size: Callable[[T], int] = lambda _: 1) -> Iterator[T]:
    """Pass the items through, and say every few seconds how far the work is. Quick work says nothing."""
    total = total or (len(items) if isinstance(items, Sized) else 0)
    done, due = 0, time.monotonic() + QUIET_SECONDS
    for item in items:
        yield item
        done += size(item)
        if time.monotonic() >= due:
            print(f"{what}: {f'{min(done / total, 1):.0%}' if total else f'{done:,}'}", file=sys.stderr, flush=True)
            due = time.monotonic() + QUIET_SECONDS


class Steps:
    """Says which step is done, once the work has been going for some seconds."""

    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS

    def done(self, step: str) -> None:
        if time.monotonic() >= self._due:
            print(step, file=sys.stderr, flush=True)
