import subprocess

import pytest
from hypothesis import settings

from tests.needs import BIN

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def webcomm(tmp_path):
    """Run the installed command in a scratch folder. No run may end in a traceback."""

    def run(*arguments, **options):
        command = [BIN / "webcomm", *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=180, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    return run
