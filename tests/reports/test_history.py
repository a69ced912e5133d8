import json
import os
import zipfile
from pathlib import Path

import pytest

from gradspec.results.records import BackendRecord
from gradspec_cli.main import main
from gradspec_reports.history import Series, add_record, read_history, read_sources
from made_runs import entries, made_run, result, saved, timed

SUITE = Series("engine", "conformance")


def nights(folder):
    return [entry.load() for entry in read_history(folder).series[SUITE]]


def test_a_record_holds_its_runs_whole(tmp_path):
    runs = [made_run(result("a", "error", message="two\nlines\u2028é")), made_run(timed(2.0))]
    add_record(tmp_path, entries(*runs))
    assert [found[0].load() for found in read_history(tmp_path).series.values()] == runs


def test_records_of_the_same_instant_are_both_kept(tmp_path):
    run = made_run(result("a"))
    for _ in range(2):
        add_record(tmp_path, entries(run), run.started)
    assert nights(tmp_path) == [run, run]


def test_a_write_that_is_cut_short_leaves_the_history_as_it_was(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    first = made_run(result("a"))
    add_record(tmp_path, entries(first))
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        add_record(tmp_path, entries(made_run(result("b"))))
    assert nights(tmp_path) == [first]
    assert not read_history(tmp_path).skipped


def test_damage_anywhere_in_a_record_is_either_named_or_harmless(tmp_path):
    run = made_run(result("a"))
    path = add_record(tmp_path, entries(run))
    whole = path.read_bytes()
    flipped = [whole[:i] + bytes([whole[i] ^ 0x55]) + whole[i + 1 :] for i in range(len(whole))]
    named = 0
    for content in [b"", whole[: len(whole) // 2], whole[:-1], *flipped]:
        path.write_bytes(content)
        if skipped := read_history(tmp_path).skipped:
            assert skipped[0].startswith(f"{path}: the record is damaged")
            named += 1
        else:
            assert nights(tmp_path) == [run]
    assert named > 0.8 * len(whole)


def test_damaged_and_newer_records_are_named_and_skipped(tmp_path, capsys):
    paths = [add_record(tmp_path, entries(made_run(result("a"), night=n))) for n in range(3)]
    paths[1].write_text("garbage")
    with zipfile.ZipFile(paths[2], "w") as archive:
        archive.writestr("summary.json", json.dumps({"format": 2}))
    assert main(["report", str(tmp_path), "--out", str(tmp_path)]) == 0
    for said in (capsys.readouterr().err, (tmp_path / "index.html").read_text()):
        assert f"{paths[1].name}: the record is damaged" in said
        assert f"{paths[2].name}: format 2 is newer" in said
    assert paths[1].read_text() == "garbage"


def test_an_earlier_night_does_not_answer_for_a_damaged_last_one(tmp_path, capsys):
    paths = [add_record(tmp_path, entries(made_run(result("a"), night=n))) for n in range(3)]
    paths[0].write_text("garbage")
    assert main(["compare", str(tmp_path)]) == 0
    paths[2].write_text("garbage")
    for arguments in ([tmp_path], [paths[1], tmp_path]):
        capsys.readouterr()
        assert main(["compare", *map(str, arguments)]) == 2
        assert f"{paths[2].name}: the record is damaged" in capsys.readouterr().err


def test_a_backend_leaves_the_site_a_week_after_its_last_run(tmp_path):
    for name, night in {"gone": 0, "weekly": 2, "engine": 9}.items():
        add_record(tmp_path, entries(made_run(result("a"), name=name, night=night)))
    assert [series.label for series in read_sources([tmp_path]).series] == ["weekly", "engine"]


def test_results_files_become_columns_histories_and_whole_runs(tmp_path):
    a, b = result("a"), result("b")
    runs = [
        made_run(a, night=1),
        made_run(b),
        made_run(a, version="2"),
        made_run(a, name="dir/file.py:Mine", shard=(1, 2)),
        made_run(b, name="dir/file.py:Mine", shard=(2, 2)),
        made_run(a, backend=BackendRecord(name="other", options={"fast": "1"})),
        made_run(a, backend=BackendRecord(name="other")),
    ]
    paths = [Path(saved(run, tmp_path / f"{i}.json")) for i, run in enumerate(runs)]
    assert {
        series.label: ["".join(r.name for r in entry.load().results) for entry in found]
        for series, found in read_sources(paths).series.items()
    } == {
        "engine 1": ["b", "a"],
        "engine 2": ["a"],
        "Mine": ["ab"],
        "other fast=1": ["a"],
        "other": ["a"],
    }
