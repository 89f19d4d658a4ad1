"""Writing a figure to a file. matplotlib takes a second to import, so only a script that draws pays for it."""

import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from webcomm.errors import InputError

_FORMATS = (".png", ".svg", ".pdf")


def check_output(path: Path | None) -> None:
    """Fail before the work, not after it."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"{path} cannot be written. Name a file in a folder that exists.")


def plotter(path: Path | None, figure: str) -> Callable[[Any], None]:
    """A function that draws a result into `path`, if there is one, with the named function of `figures`."""
    check_output(path)
    if path and path.suffix.lower() not in _FORMATS:
        raise InputError(f"{path}: a plot's name must end in .png, .svg or .pdf.")

    def draw(result: Any) -> None:
        if path:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Glyph .* missing")
                getattr(import_module("webcomm.report.figures"), figure)(result).savefig(path, dpi=150)

    return draw
