"""Things outside the checkout that some tests need. A missing one skips the test, and fails it in CI."""

import os
import shutil
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BIN = Path(sys.executable).parent


def missing(what):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


def path(location):
    return Path(location) if Path(location).exists() else missing(location)


def shared(relative):
    return path(ROOT.parent / "shared" / relative)


def program(name):
    return shutil.which(name, path=f"{BIN}{os.pathsep}{os.environ['PATH']}") or missing(name)
