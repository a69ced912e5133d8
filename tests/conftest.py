import pytest


@pytest.fixture(autouse=True)
def outside_xdist(monkeypatch):
    """A pytest that a test starts must not take itself for one of this run's workers."""
    for name in "PYTEST_XDIST_WORKER", "PYTEST_XDIST_WORKER_COUNT", "PYTEST_XDIST_TESTRUNUID":
        monkeypatch.delenv(name, raising=False)
