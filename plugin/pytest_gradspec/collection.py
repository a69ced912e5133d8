"""From the command line's arguments to items."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Generator, Iterable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

from gradspec.casefile import case_files
from gradspec.casefile.files import SUFFIXES
from gradspec.errors import LoadError, suggestion
from gradspec.harness.judge import item_features
from gradspec.results.records import Coverage
from gradspec.suite import suite_root
from pytest_gradspec.locations import find, location_of
from pytest_gradspec.nodes import CaseFile, CaseItem, item_name
from pytest_gradspec.settings import Settings, user_path


def is_in_sample(name: str, one_in: int) -> bool:
    """It goes by the name alone, so that a sample keeps its items as the suite grows."""
    rank = int.from_bytes(hashlib.sha256(name.encode()).digest())
    return rank * one_in < 2**256


class Collection:
    file_node = CaseFile

    def __init__(self, config: pytest.Config, settings: Settings) -> None:
        self.config = config
        self.settings = settings
        self.files: dict[Path, CaseFile] = {}
        self.selection: str | None = None
        """In a sharded run, a hash of the items that the shards divide."""
        self._narrowed = False

    def default_path(self) -> Path:
        return suite_root()

    @property
    def coverage(self) -> Coverage:
        """What is selected, before it is divided into shards."""
        if self._narrowed or any(file.wanted is not None for file in self.files.values()):
            return Coverage.ITEMS
        whole = all(file.resolve() in self.files for file in case_files(suite_root()))
        return Coverage.SUITE if whole else Coverage.FILES

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, object, object]:
        """Take the arguments that name cases, and leave pytest the rest, typos included."""
        typed = self.config.args_source is pytest.Config.ArgsSource.ARGS
        arguments = self.config.args if typed else [str(self.default_path())]
        self.config.args = [text for text in arguments if not self._claim(session, text)]
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            report.result.extend(self.files.values())
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Generator[None]:
        cases = [item for item in items if isinstance(item, CaseItem)]
        chosen = _citing(cases, "rule", self.settings.rules, lambda item: item.case.rules)
        chosen &= _citing(
            cases, "feature", self.settings.features, lambda i: item_features(i.case, i.variant)
        )
        chosen = {item for item in chosen if is_in_sample(item.name, self.settings.sample)}
        self._deselect(items, set(cases) - chosen)
        yield
        if self.settings.shard:
            # Items are sorted, so that shards agree even if a plugin shuffles each one's.
            index, count = self.settings.shard
            ordered = sorted(items, key=lambda item: item.nodeid)
            names = "\n".join(item.name for item in ordered)
            self.selection = hashlib.sha256(names.encode()).hexdigest()[:16]
            narrowed = self._narrowed
            self._deselect(items, set(items) - set(ordered[index - 1 :: count]))
            self._narrowed = narrowed
        for item in items:
            if isinstance(item, CaseItem):
                item.listed.load()  # A fault in a case stops the run before it begins.

    def pytest_deselected(self, items: Sequence[pytest.Item]) -> None:
        self._narrowed |= any(isinstance(item, CaseItem) for item in items)

    def _deselect(
        self, items: list[pytest.Item], unwanted: set[pytest.Item] | set[CaseItem]
    ) -> None:
        if dropped := [item for item in items if item in unwanted]:
            items[:] = [item for item in items if item not in unwanted]
            self.config.hook.pytest_deselected(items=dropped)

    def _claim(self, session: pytest.Session, argument: str) -> bool:
        path, name = find(self.config, argument), argument.partition("::")[2]
        if path is None or (path.suffix.lower() not in SUFFIXES and (name or not path.is_dir())):
            return False
        expectations = self.settings.expectations
        ignored = [*(self.config.getoption("ignore") or ()), *filter(None, [expectations])]
        skipped = [find(self.config, text) or user_path(self.config, text) for text in ignored]
        files = [f for f in case_files(path) if not any(map(f.is_relative_to, skipped))]
        for file in files:
            if (key := file.resolve()) not in self.files:
                self.files[key] = self.file_node.from_parent(
                    session, place=location_of(self.config, file)
                )
            node = self.files[key]
            if name:
                _require(node, name)
            node.wanted = node.wanted | {name} if name and node.wanted is not None else None
        return bool(files)


def _require(file: CaseFile, name: str) -> None:
    try:
        cases = file.cases
    except LoadError:
        return  # Collecting the file reports it.
    known = [item_name(case, variant) for case in cases for variant in case.variants]
    known += [case.name for case in cases]
    if name not in known:
        raise pytest.UsageError(f"not found: {file.nodeid}::{name}{suggestion(name, known)}")


def _citing(
    items: Sequence[CaseItem],
    kind: str,
    globs: Sequence[str],
    names_of: Callable[[CaseItem], Iterable[str]],
) -> set[CaseItem]:
    """The items with a name that one of the globs matches; all of them if there is no glob."""
    if not globs or not items:
        return set(items)
    known = {name for item in items for name in names_of(item)}
    wanted = set()
    for glob in globs:
        if not (found := {name for name in known if fnmatchcase(name, glob)}):
            raise pytest.UsageError(f"no case has the {kind} '{glob}'{suggestion(glob, known)}")
        wanted |= found
    return {item for item in items if not wanted.isdisjoint(names_of(item))}
