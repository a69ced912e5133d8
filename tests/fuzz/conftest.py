import pytest

from gradspec_tools.fuzz.referee import Referee


@pytest.fixture(scope="session")
def referee():
    return Referee()
