"""The pytest plugin's entry point.

It loads in every pytest run on the machine, so it only declares flags. The rest of the plugin, and
NumPy with it, is imported when a backend is named.
"""

from __future__ import annotations

from collections.abc import Generator

import pytest

from pytest_gradspec.flags import BACKEND_FLAG, FLAGS

ALIAS = "--backend"
ALIASED = pytest.StashKey[bool]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gradspec", "gradspec conformance cases")
    for name, settings in FLAGS.items():
        group.addoption(f"--gradspec-{name}", **settings)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str], parser: pytest.Parser
) -> Generator[None]:
    """Claim `--backend` only if it was typed and no conftest.py has: others use that flag too."""
    yield
    if _has_alias(args) and _has_alias(parser.parse_known_and_unknown_args(args)[1]):
        parser.getgroup("gradspec").addoption(ALIAS, dest="gradspec_backend", **BACKEND_FLAG)
        early_config.stash[ALIASED] = True


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gradspec_backend") is not None:
        from pytest_gradspec.activate import activate

        activate(config)
        return
    # Only what was typed: a project may keep these flags in `addopts` for all its runs.
    for arg in map(str, config.invocation_params.args):
        if arg.startswith("--gradspec-") and not config.getoption("help"):
            raise pytest.UsageError(f"{arg.partition('=')[0]} needs --gradspec-backend=NAME")


def _has_alias(args: list[str]) -> bool:
    return any(str(arg).partition("=")[0] == ALIAS for arg in args)
