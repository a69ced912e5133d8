"""What was written against the first release, or stored by it, still works.

That release wrote the files in `release_1/`, or read them. They are never edited.
"""

import json
import lzma
import shutil
import zipfile
from pathlib import Path

import pytest

import gradspec
from gradspec.registry import installed_backends
from gradspec.results.records import read_results
from gradspec.suite import rules
from gradspec_cli.main import main
from gradspec_reports.history import read_history, read_record
from plugin_runs import run
from pytest_gradspec.flags import FLAGS

RELEASE = Path(__file__).with_name("release_1")
NAMES = json.loads((RELEASE / "names.json").read_text())


@pytest.mark.parametrize(
    ("kind", "present"),
    [
        ("exports", lambda: [name for name in gradspec.__all__ if hasattr(gradspec, name)]),
        ("backends", installed_backends),
        ("flags", lambda: FLAGS),
        ("rules", rules),
    ],
)
def test_no_name_is_gone(kind, present):
    assert set(NAMES[kind]) - set(present()) == set()


@pytest.mark.parametrize("command", NAMES["commands"])
def test_each_command_keeps_its_flags(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    words = capsys.readouterr().out.replace(",", " ").split()
    assert set(NAMES["commands"][command].split()) - set(words) == set()


def test_the_starters_gate_is_green_on_the_present_suite_which_has_all_its_items(pytester):
    outcome = run(pytester, "-q", backend=f"{RELEASE / 'starter.py'}:AcmeBackend")
    assert [(r.key, r.unexpected) for r in outcome.run.results if r.unexpected] == []
    assert outcome.ret == 0
    items = {f"{name}[{v}]" for name, variants in NAMES["items"].items() for v in variants.split()}
    assert {result.key for result in outcome.run.results if result.since == 1} == items


@pytest.mark.parametrize(
    "statement",
    [
        "@function\ndef f(v): return v\ny = f(x)",
        "with recompute(): y = x",
        "def r(g, y, v): return g\n@custom_gradient(r)\ndef f(v): return v\ny = f(x)",
        "y = jvp(x, x, 1)",
        "with vmap(x) as e: y = e",
        "y = x\ny[0] = 1",
        "y = x[x > 0]",
        "y = sort(x)",
        "y = argsort(x)",
    ],
)
def test_the_starter_declines_what_the_language_has_gained(statement):
    backend = gradspec.load_backend(f"{RELEASE / 'starter.py'}:AcmeBackend")
    with pytest.raises(gradspec.Unsupported, match="no lowering for op"):
        backend.compile(gradspec.parse(f"x = data(float[2])\n{statement}", ["y"]))


def holds(present, stored):
    """Whether `present` has all that `stored` has. It may have further keys."""
    if isinstance(stored, dict):
        return all(key in present and holds(present[key], stored[key]) for key in stored)
    if isinstance(stored, list):
        return len(present) == len(stored) and all(map(holds, present, stored))
    return present == stored


def test_a_results_file_opens_whole():
    file = RELEASE / "results.json"
    assert holds(read_results(file).model_dump(mode="json"), json.loads(file.read_text()))


@pytest.mark.parametrize("record", sorted(RELEASE.rglob("*.zip")), ids=lambda path: path.stem)
def test_a_history_record_opens_whole(record):
    with zipfile.ZipFile(record) as archive:
        summaries = json.loads(archive.read("summary.json"))["runs"]
        runs = list(map(json.loads, lzma.decompress(archive.read("runs.jsonl.xz")).splitlines()))
    entries = read_record(record)
    assert holds([entry.summary.model_dump(mode="json") for entry in entries], summaries)
    assert holds([entry.load().model_dump(mode="json") for entry in entries], runs)


def test_a_nightly_goes_on_from_its_config_cases_and_history(tmp_path, monkeypatch, capsys):
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    assert main(["nightly", "--only=suite", "--out=."]) == 0
    assert "acme: 2 of 4 passed; no change since" in capsys.readouterr().out
    assert sorted(map(len, read_history(tmp_path).series.values())) == [1, 2]
