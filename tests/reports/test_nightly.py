"""The command, with real pytest runs on tiny backends, and with made-up runs where time matters."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
import run_backends
import yaml

from gradspec_cli.main import main
from gradspec_reports.history import Series, add_record, read_history
from gradspec_tools.nightly import runs
from made_runs import entries, made_run, timed
from plugin_runs import BACKENDS, TINY, case

ROOT = Path(__file__).parents[2]
GRADSPEC = Path(sys.executable).with_name("gradspec")
COMMAND = [GRADSPEC, "nightly", "--only=suite", "--out=site", "--suite-args=mine.yaml"]


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "mine.yaml").write_text(case("doubles") + case("squares", op="x * x", y="[1, 4]"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest")
    return tmp_path


def configure(project, **backends):
    (project / "gradspec-nightly.yaml").write_text(json.dumps({"format": 1, "backends": backends}))


def test_two_nights_with_a_broken_backend_and_a_regression(project, capsys):
    good = {"backend": TINY, "suite_args": ["mine.yaml"], "baseline": TINY, "timeout": 30}
    good["benchmark_args"] = ["mine.yaml::doubles", "--benchmark-max-time=0.05"]
    configure(project, absent=good | {"python": "no/such/python"}, good=good)
    assert main(["nightly", "--only=suite"]) == 1
    said = capsys.readouterr().out
    assert "no/such/python" in said.partition("good:")[0]
    assert "good: 2 of 2 passed; no earlier run" in said
    site = project / "reports/nightly"
    assert "broken" in (site / "badges/absent.svg").read_text()
    assert "2/2" in (site / "badges/good.svg").read_text()
    (first,) = (site / "history").iterdir()
    content = first.read_bytes()

    configure(project, good=good | {"options": {"lacks": "constant"}})
    assert main(["nightly"]) == 1
    assert "doubles[f32]  passed → unsupported" in capsys.readouterr().out
    assert "1 new failure" in (site / "index.html").read_text()
    (timing,) = read_history(site).series[Series("good", "benchmarks")]
    assert timing.summary.head.baseline.name == TINY
    assert first.read_bytes() == content


def test_a_pytest_that_dies_or_refuses_its_flags_is_a_broken_run(project, capsys):
    dying = {"backend": f"{BACKENDS}:BadStart", "isolation": "none", "options": {"how": "abort"}}
    configure(project, dying=dying, mistyped={"backend": TINY, "suite_args": ["--no-such-flag"]})
    assert main(["nightly", "--only=suite", "--suite-args=mine.yaml"]) == 1
    said = capsys.readouterr().out
    assert "pytest stopped early, with status -6" in said
    assert "--no-such-flag" in said
    assert said.endswith("2 broken runs\n")


def test_two_at_once_both_reach_the_history_and_the_site(project):
    configure(project, one={"backend": TINY}, two={"backend": TINY})
    both = [subprocess.Popen([*COMMAND, f"--backend={name}"]) for name in ("one", "two")]
    assert [process.wait() for process in both] == [0, 0]
    assert {series.label for series in read_history(project / "site").series} == {"one", "two"}
    page = (project / "site/index.html").read_text()
    assert "badges/one.svg" in page and "badges/two.svg" in page


@pytest.mark.parametrize(("how", "status"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_killed_night_keeps_what_finished_and_leaves_no_process(
    project, monkeypatch, how, status
):
    (project / "stuck.yaml").write_text(case("stuck", "hang at run"))
    configure(
        project, done={"backend": TINY}, stuck={"backend": TINY, "suite_args": ["stuck.yaml"]}
    )
    monkeypatch.setenv("HANGING_PIDS", str(project / "pids"))
    night = psutil.Popen(COMMAND)
    while not (project / "pids").exists():
        assert night.poll() is None
        time.sleep(0.05)
    started = night.children(recursive=True)
    night.send_signal(how)
    assert night.wait() == status
    deadline = time.monotonic() + 30
    while any(map(is_alive, started)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    ((finished,),) = read_history(project / "site").series.values()
    assert (finished.summary.label, finished.summary.passed) == ("done", 2)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    ("second", "kept", "status"),
    [([timed(1.01)], 1.01, 0), ([timed(1.6)], 1.5, 1), ([], 1.5, 1)],
)
def test_a_slow_down_must_show_twice(project, monkeypatch, second, kept, status):
    other = timed(1.0, name="other")
    add_record(project, entries(made_run(timed(1.0), other)))

    def run_pytest(target, kind, extra=()):
        assert extra in ((), ["-k", "loop[f32]"])
        return made_run(*second) if extra else made_run(timed(1.5), other, night=1)

    monkeypatch.setattr(runs, "run_pytest", run_pytest)
    assert main(["nightly", "--backend=engine", "--only=benchmarks", "--out=."]) == status
    (series,) = read_history(project).series.values()
    assert series[-1].summary.timings["loop[f32]"].ratio.value == kept


def test_flags_override_the_config_whose_paths_start_from_its_folder(project, monkeypatch):
    seen, run = [], made_run(timed(1.0))
    monkeypatch.setattr(runs, "run_pytest", lambda target, _: seen.append(target) or run)
    (project / "ci").mkdir()
    configure(project / "ci", reference={"options": {"a": 1, "b": True, "c": "x"}}, unused=None)
    flags = ["--backend=reference", "--option=c=y", "--python=env/python", "--only=benchmarks"]
    main(["nightly", "--config=ci/gradspec-nightly.yaml", *flags])
    (target,) = seen
    assert target.folder == Path("ci")
    assert target.spec.python == str(project / "env/python")
    assert target.spec.options == {"a": "1", "b": "true", "c": "y"}
    assert "--gradspec-baseline=eager" in target.arguments["benchmarks"]
    main(["nightly", "--config=ci/gradspec-nightly.yaml", *flags, "--python=~nobody-here/python"])
    assert seen[-1].spec.python == "~nobody-here/python"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("format: 1\nbackends:\n  a: {pyton: x}", ":3: unknown key 'pyton'; did you mean 'python'"),
        ("format: 1\nbackends:\n  a: {timeout: 0}", ":3: 'timeout' should be greater than 0"),
        ("format: 2\nengines: {}", "format 2 is newer"),
        ("format: 1\nbackends: {}", "name a backend with --backend"),
    ],
)
def test_a_faulty_config_is_refused_before_anything_runs(project, capsys, text, cause):
    (project / "gradspec-nightly.yaml").write_text(text)
    assert main(["nightly"]) == 2
    assert cause in capsys.readouterr().err
    assert not (project / "reports").exists()


def test_our_config_names_every_pinned_engine():
    backends = yaml.safe_load((ROOT / "gradspec-nightly.yaml").read_text())["backends"]
    pinned = {file.stem for file in (ROOT / "requirements").glob("*.txt")}
    interpreters = {each["python"] for each in backends.values() if "python" in each}
    assert interpreters == {f".venvs/{name}/bin/python" for name in pinned}
    assert run_backends.SAMPLES.keys() == backends.keys() - {"reference"}


def test_the_workflow_carries_the_history_from_night_to_night(tmp_path):
    workflow = yaml.safe_load((ROOT / ".github/workflows/nightly.yml").read_text())
    action = yaml.safe_load((ROOT / ".github/actions/history/action.yml").read_text())
    fetch, keep = action["runs"]["steps"][0]["run"], workflow["jobs"]["keep"]["steps"][-1]["run"]

    def shell(script, folder):
        environment = os.environ | workflow["env"] | {"RUNNER_TEMP": str(tmp_path / "artifact")}
        subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, check=True)

    shell("git init -q --bare origin", tmp_path)
    for night in range(3):
        clone = tmp_path / str(night)
        shell(f"git clone -q origin {clone.name}", tmp_path)
        shell(fetch, clone)
        add_record(tmp_path / "artifact", entries(made_run(night=night)))
        shell(keep, clone)
    (series,) = read_history(clone / "reports/nightly").series.values()
    assert len(series) == 3
