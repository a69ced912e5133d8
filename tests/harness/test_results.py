"""The results file, shards and their merging."""

import errno
import json
import os

import pytest

from gradspec.documents.storage import write_atomically
from gradspec.results.merge import merge_runs
from gradspec.results.records import read_results
from gradspec.suite import SUITE_VERSION, suite_hash
from gradspec_cli.main import main
from made_runs import made_run, result
from plugin_runs import case, run, write_cases


def test_the_file_is_strict_json_and_enough_for_a_report(pytester):
    write_cases(pytester, case("good"), case("off", y="[2, nan]"))
    run(pytester, "mine.yaml", "--gradspec-device=npu:1")
    text = (pytester.path / "results.json").read_text()
    document = json.loads(text, parse_constant=pytest.fail)
    assert (document["format"], document["complete"]) == (1, True)
    assert document["suite"] == {"version": SUITE_VERSION, "hash": suite_hash()}
    assert (document["backend"]["device"], document["backend"]["version"]) == ("npu:1", "1.2")
    assert document["environment"]["cores"] > 0
    off = document["results"][1]
    assert (off["id"], off["status"], off["phase"]) == ("mine.yaml::off[f32]", "wrong", "step 1")
    assert (off["mismatches"][0]["expected"], off["mismatches"][0]["actual"]) == (
        "[2, nan]",
        "[2, 4]",
    )
    assert "y = x * 2" in off["program"] and "multiply" in off["features"] and off["digest"]


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(errno.ENOSPC, "disk full")

    file = tmp_path / "results.json"
    file.write_text("old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match=r"disk full.*results\.json"):
        write_atomically(file, "new")
    assert list(tmp_path.iterdir()) == [file] and file.read_text() == "old"


@pytest.fixture
def shard(pytester):
    write_cases(pytester, *(case(f"c{i}") for i in range(5)))

    def run_shard(index, *flags):
        run(pytester, "mine.yaml", f"--gradspec-shard={index}/3", *flags)
        return str((pytester.path / "results.json").rename(f"{index}.json"))

    return run_shard


def test_shards_merge_into_the_whole_run(shard, tmp_path, capsys):
    files, out = [shard(1), shard(2), shard(3)], tmp_path / "all.json"
    assert main(["merge", *files, f"--out={out}"]) == 0
    merged = read_results(out)
    assert [each.name for each in merged.results] == [f"c{i}" for i in range(5)]
    assert merged.complete and merged.selected == 5

    assert main(["merge", *files[:2], f"--out={out}"]) == 1
    assert "shard 3/3 is missing" in capsys.readouterr().out
    assert not read_results(out).complete


def test_a_sample_keeps_its_items_as_cases_are_added_and_holds_every_smaller_one(pytester):
    def sample(cases, one_in):
        write_cases(pytester, *(case(f"c{i}") for i in cases))
        outcome = run(pytester, "mine.yaml", f"--gradspec-sample={one_in}")
        assert outcome.run.coverage == "items"
        return {result.key for result in outcome.run.results}

    half = sample(range(40), 2)
    assert 10 <= len(half) <= 30
    assert sample(range(15, 40), 2) < half
    assert set() < sample(range(40), 5) < half


def test_merge_gates_on_a_failure(shard, capsys):
    assert main(["merge", *(shard(i, "--gradspec-option=offset=1") for i in (1, 2, 3))]) == 1
    assert "FAILED mine.yaml::c0[f32] - wrong in step 1" in capsys.readouterr().out


def test_merge_refuses_what_does_not_belong(shard, pytester, capsys):
    first = shard(1)
    for other, message in {
        (pytester.path / shard(2, "--gradspec-device=cuda")).read_text(): "its device is cuda",
        (pytester.path / first).read_text(): "mine.yaml::c0[f32] is also in 1.json",
        (pytester.path / first).read_text().replace('Z",', '",'): "started: Input should have time",
        '{"format": 2}': "format 2 is newer",
        '{"format": 1, "resu': "not a results file",
        '{"format": 1}': "not a results file: complete",
    }.items():
        (pytester.path / "other.json").write_text(other)
        assert main(["merge", first, "other.json"]) == 2
        assert message in capsys.readouterr().err


def test_a_plain_shard_does_not_merge_with_a_nested_one(shard, capsys):
    assert main(["merge", shard(1, "--gradspec-nest"), shard(2), shard(3)]) == 2
    assert "its nesting is off, but 1.json has on" in capsys.readouterr().err


def test_a_merged_run_claims_no_more_coverage_than_its_narrowest_part():
    whole = made_run(result("a"), coverage="files")
    picked = made_run(result("b"), coverage="items")
    assert merge_runs({"1": whole, "2": picked}).coverage == "items"
    assert merge_runs({"1": whole, "2": made_run()}).coverage == "files"


def test_shards_of_different_selections_do_not_merge(shard, capsys):
    assert main(["merge", shard(1), shard(2), shard(3, "-k", "not c2")]) == 2
    assert "its selection of items is" in capsys.readouterr().err


@pytest.mark.parametrize("flag", ["--gradspec-json", "--gradspec-html"])
def test_a_flag_that_lacks_its_value_overwrites_no_case_file(pytester, flag):
    write_cases(pytester, case("good"))
    outcome = run(pytester, flag, "mine.yaml")
    assert outcome.ret == 4 and "would overwrite mine.yaml" in outcome.text
    assert (pytester.path / "mine.yaml").read_text() == case("good")


def test_a_refused_run_leaves_no_earlier_verdict(pytester):
    page = pytester.makefile(".html", page="All passed.")
    outcome = run(pytester, "--gradspec-update", "--gradspec-nest", f"--gradspec-html={page}")
    assert outcome.ret == 4 and "drop --gradspec-nest" in outcome.run.error
    assert "has not finished" in page.read_text()
