"""`gradspec fuzz`, end to end."""

import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from gradspec.casefile import load_file
from gradspec.expectations.file import ExpectationsFile
from gradspec.expectations.gate import Gate
from gradspec.harness.environment import describe_backend
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.results.causes import explains
from gradspec.results.records import BackendRecord
from gradspec_cli.main import main
from gradspec_tools.fuzz.bench import Bench
from gradspec_tools.fuzz.campaign import Campaign
from gradspec_tools.fuzz.known import KnownFaults
from gradspec_tools.fuzz.referee import Referee
from gradspec_tools.fuzz.sample import Sample, SampleStep
from made_runs import result
from plugin_runs import BACKENDS, run

UNRULY = """
import os, time, gradspec

class Unruly(gradspec.Backend):
    unsupported = dict.fromkeys(["gradient", "state", "nested_regions", "array"], "not built")

    def compile(self, program):
        assert program.features.isdisjoint(self.unsupported)
        if "if" in program.features:
            {mischief}
        if "for" in program.features:
            raise ValueError(f"loop_{{len(program.source)}} is broken")
        raise gradspec.Unsupported("too plain")
"""


@pytest.fixture
def fuzz(tmp_path, capsys):
    def command(*arguments):
        status = main(["fuzz", "--seed=3", f"--out={tmp_path / 'out'}", *arguments])
        return status, "".join(capsys.readouterr()), sorted(tmp_path.glob("out/*"))

    return command


def test_a_right_engine_has_no_finds(fuzz):
    status, text, files = fuzz("--backend=eager", "--isolation=none", "--programs=5")
    assert (status, files) == (0, [])
    assert "5 programs" in text


def test_finds_are_small_cases_that_replay(fuzz, pytester):
    fault = "fault=zero_trips_give_zero"
    status, text, (file,) = fuzz(
        "--backend=faulty", f"--option={fault}", "--isolation=none", "--programs=200", "--finds=1"
    )
    assert status == 1
    assert (
        f"replay: pytest --backend=faulty --gradspec-isolation=none --gradspec-option={fault}"
        in text
    )
    (case,) = load_file(file)
    assert len(case.variants[0].program.source.splitlines()) <= 8
    folder = str(file.parent)
    replayed = run(pytester, folder, f"--gradspec-option={fault}", backend="faulty")
    assert replayed.statuses == {case.name: "wrong"}
    assert run(pytester, folder, backend="reference").statuses == {case.name: "passed"}


LOOPS_ONLY = [f"--avoid={name}" for name in ("if", "while", "parallel_do", "state", "array")]


def test_it_gates_on_what_is_new(fuzz, tmp_path, pytester):
    faulty = "--backend=faulty", "--option=fault=zero_trips_give_zero", "--isolation=none"
    arguments = *faulty, *LOOPS_ONLY, "--programs=40"
    status, text, (file,) = fuzz(*arguments, "--finds=1")
    assert status == 1 and "--gradspec-option=fault=zero_trips_give_zero" in file.read_text()
    programs = "--programs=" + re.search(r"(\d+) programs \(", text)[1]

    status, text, files = fuzz(*arguments, "--programs=1")
    assert (status, files) == (1, [file]) and "earlier find: a wrong value" in text

    listed = f"--gradspec-expectations={tmp_path}/known.yaml"
    update = str(file.parent), "--gradspec-option=fault=zero_trips_give_zero", "--gradspec-update"
    assert "updated" in run(pytester, *update, listed, backend="faulty").text
    status, text, files = fuzz(*arguments, programs, listed.replace("gradspec-", ""))
    assert (status, files) == (0, [file]) and "known 1: Not yet explained." in text

    status, text, _ = fuzz("--backend=reference", "--isolation=none", "--programs=1")
    assert status == 0 and f"passes now: {file}" in text


def test_a_listed_case_of_the_suite_covers_its_like_and_nothing_else(fuzz, tmp_path):
    (tmp_path / "picky.py").write_text(PICKY)
    (tmp_path / "known.yaml").write_text(
        "format: 1\nsuite: 2\nknown:\n"
        "  - cases: [while_counts_down: 'ValueError: no while in compile']\n"
        "    status: error\n    reason: No loops yet.\n"
    )
    arguments = f"--backend={tmp_path}/picky.py:Picky", f"--expectations={tmp_path}/known.yaml"
    arguments += "--isolation=none", "--programs=12", "--shrink-seconds=0.001", "--avoid=gradient"
    status, text, files = fuzz(*arguments, "--avoid=if")
    assert (status, files) == (0, []) and "No loops yet." in text
    status, text, files = fuzz(*arguments)
    assert (status, len(files)) == (1, 1) and "find: ValueError: no if" in text


@pytest.mark.parametrize(("needs", "is_known"), [("grad", False), ("while", True), ("pow", False)])
def test_a_listed_wrong_value_covers_only_programs_with_its_own_features(needs, is_known):
    listing = "format: 1\nsuite: 2\nknown: [{cases: listed, status: wrong, reason: Old.}]"
    gate = Gate(ExpectationsFile.parse(listing, "known.yaml"), BackendRecord(name="engine"))
    known = KnownFaults(gate, check=None)
    known._listed = []
    assert known.add(result("listed", "wrong", features=("astype", "grad", needs)))
    failure = result("sample", "wrong", features=("astype", "grad", "while", "if"))
    assert (known.example_for(failure) is not None) == is_known


PICKY = """
from gradspec_backends.eager import Eager

class Picky(Eager):
    def compile(self, program):
        for region in {"while", "if"} & program.features:
            raise ValueError(f"no {region}")
        return super().compile(program)
"""


def test_several_benches_share_their_finds(fuzz, tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY.format(mischief="pass"))
    limits = "--programs=12", "--shrink-seconds=0.001", "-n2"
    status, text, files = fuzz(f"--backend={tmp_path}/unruly.py:Unruly", *limits)
    assert (status, len(files)) == (1, 1) and "12 programs" in text


def test_an_unknown_feature_is_refused(fuzz, capsys):
    with pytest.raises(SystemExit):
        fuzz("--backend=eager", "--avoid=whille")
    assert "did you mean 'while'" in capsys.readouterr().err


def test_it_goes_on_after_a_crash_and_groups_by_cause(fuzz, tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY.format(mischief="os._exit(9)"))
    status, text, files = fuzz(f"--backend={tmp_path}/unruly.py:Unruly", "--programs=16")
    assert status == 1
    assert [file.name.split("_")[0] for file in files] == ["crashed", "error"]
    crashed, raised = (load_file(file)[0].variants[0].program.features for file in files)
    assert "if" in crashed - raised and "for" in raised - crashed
    assert "16 programs" in text and ": too plain" in text


def test_it_survives_a_hang(fuzz, tmp_path):
    (tmp_path / "unruly.py").write_text(UNRULY.format(mischief="time.sleep(600)"))
    limits = "--timeout=0.7", "--shrink-seconds=0.001", "--programs=3"
    status, text, files = fuzz(f"--backend={tmp_path}/unruly.py:Unruly", *limits)
    assert status == 1 and "3 programs" in text
    assert any(file.name.startswith("timeout") for file in files)


OFF_BY_ONE = """
import gradspec

class Off(gradspec.Backend):
    def compile(self, program):
        sound = gradspec.load_backend("reference").compile(program)

        class Step(gradspec.Executable):
            def run(self, feed, fetch):
                return {name: value + 1 for name, value in sound.run(feed, fetch).items()}

        return Step()
"""

FICKLE = """
import os, gradspec

class Fickle(gradspec.Backend):
    unsupported = dict.fromkeys(["gradient", "state", "nested_regions", "array"], "not built")
    used = False

    def compile(self, program):
        was_used, self.used = self.used, True
        if was_used or "if" in program.features:
            os._exit(9)
        raise gradspec.Unsupported("too plain")
"""


def test_a_find_that_replays_outlives_a_smaller_one_that_does_not(referee, tmp_path):
    (tmp_path / "fickle.py").write_text(FICKLE)
    steps = (SampleStep({"p": np.array(True)}, ("y",)),)
    plain = Sample("p = data(bool)\ny = 1.0", "f32", steps)
    branching = replace(plain, source=plain.source + "\nif p:\n    y = y + y")
    with Runner(BackendSpec(f"{tmp_path}/fickle.py:Fickle")) as backend:
        campaign = Campaign(
            Bench(backend, Gate(None, describe_backend(backend.spec))),
            0,
            tmp_path,
            shrink_seconds=0,
        )
        for sample in branching, plain:
            backend.retire()
            referee.test(backend, plain)
            campaign.add(referee.test(backend, sample), 0)
    assert [(f.reproduced, f.file.exists()) for f in campaign.finds] == [
        (True, True),
        (False, True),
    ]


def test_a_smaller_find_deletes_no_find_that_replays(referee, tmp_path):
    plain = Sample("x = data(float)\ny = x * x", "f64", (SampleStep({"x": np.array(1.0)}, ("y",)),))
    larger = replace(plain, source=plain.source + "\nif x > 0:\n    y = y + y")
    (tmp_path / "off.py").write_text(OFF_BY_ONE)
    with Runner(BackendSpec(f"{tmp_path}/off.py:Off", isolation="none")) as backend:
        bench = Bench(backend, Gate(None, describe_backend(backend.spec)))
        campaign = Campaign(bench, 0, tmp_path, shrink_seconds=0)
        finds = [campaign.add(referee.test(backend, sample), 0) for sample in (larger, plain)]
    assert explains(finds[1].example, finds[0].example)
    assert campaign.finds == finds and all(find.file.exists() for find in finds)


def test_our_own_fault_is_reported_as_ours(fuzz, monkeypatch):
    broken = BackendSpec("faulty", options={"fault": "zero_trips_give_zero"}, isolation="none")
    monkeypatch.setattr("gradspec_tools.fuzz.bench.Referee", partial(Referee, reference=broken))
    limits = "--programs=200", "--finds=1", "--shrink-seconds=0.001"
    status, text, (file,) = fuzz("--backend=eager", "--isolation=none", *limits)
    assert status == 3
    assert "a fault of gradspec, not of the backend" in text and "replay" not in text
    assert file.suffix == ".txt" and load_file(file)


@pytest.mark.parametrize(
    ("backend", "cause"),
    [(f"{BACKENDS}:Declines", "the backend ran no program"), ("refrence", "did you mean")],
)
def test_a_run_that_tests_nothing_is_an_error(fuzz, backend, cause):
    status, text, files = fuzz(f"--backend={backend}", "--isolation=none", "--programs=2")
    assert (status, files) == (2, [])
    assert cause in text
