import pytest

from gradspec.fuzz.referee import Referee


@pytest.fixture(scope="session")
def referee():
    return Referee()
