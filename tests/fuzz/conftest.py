import pytest

from gradspec.harness.runner import BackendSpec, Runner
from gradspec_tools.fuzz.referee import Referee


@pytest.fixture(scope="session")
def referee():
    return Referee()


@pytest.fixture(scope="session")
def oracle():
    with Runner(BackendSpec("eager", isolation="none")) as runner:
        yield runner
