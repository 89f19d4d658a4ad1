"""Results in a terminal. Strangers' text is printed as text: no markup, no control characters."""

import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, is_dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PIPE_WIDTH = 160


def say(line: str = "") -> None:
    print(printable(line), flush=True)


def printable(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print rows under a header. Numbers are grouped by thousands and set flush right."""
    rows = list(rows)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False)
    for column, title in enumerate(header):
        numeric = any(isinstance(row[column], int | float) for row in rows)
        table.add_column(title, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = _PIPE_WIDTH
    console.print(table)


def show_json(result: Any) -> None:
    """Print a dataclass or a dict as one JSON object. A field such as `in_` loses its underscore."""
    print(json.dumps(result, default=_plain, allow_nan=False))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return f"{value:,}" if isinstance(value, int) else printable("" if value is None else str(value))


def _plain(value: Any) -> Any:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value, dict_factory=lambda fields: {name.rstrip("_"): item for name, item in fields})
    return value.tolist() if hasattr(value, "tolist") else str(value)
