import os
from pathlib import Path

import pytest

ENVIRONMENTS = Path(__file__).parents[2] / ".venvs"


@pytest.fixture
def engine_python():
    """Gives the interpreter of an engine's environment. In CI, a missing one fails the test."""

    def find(name):
        interpreter = ENVIRONMENTS / name / "bin/python"
        if not interpreter.exists():
            missing = pytest.fail if os.environ.get("CI") else pytest.skip
            missing(f"needs .venvs/{name}, which `make engines` builds")
        return interpreter

    return find
