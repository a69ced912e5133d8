"""Backends that really crash, hang, print and fail to start."""

import contextlib
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from gradspec.results.records import read_results
from plugin_runs import BACKENDS, TINY, case, run, write_cases

MISCHIEF = {
    "segfault at run": ("crashed", "step 1", "SIGSEGV"),
    "abort at compile": ("crashed", "compile", "SIGABRT"),
    "exit at run": ("crashed", "step 1", "exited with status 0"),
    "fork at run": ("crashed", "step 1", "SIGABRT"),
    "hang at compile": ("timeout", "compile", "no answer within 2 s"),
    "raise at run": ("error", "step 1", "RuntimeError: kernel missing"),
    "panic at compile": ("error", "compile", "GeneratorExit"),
    "decline at compile": ("unsupported", "compile", "no such luck"),
    "chatter at run": ("passed", None, ""),
}


@pytest.mark.parametrize("xdist", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_each_misbehaviour_costs_one_case(pytester, xdist):
    cases = [case(how.split()[0], how) for how in MISCHIEF]
    write_cases(pytester, *cases, case("off", y="[2, 5]"), case("last"))
    flags = ("--gradspec-timeout=2", "--gradspec-reruns=0", *xdist)
    outcome = run(pytester, "mine.yaml", *flags, isolation="worker")
    for how, (status, phase, message) in MISCHIEF.items():
        result = outcome.results[f"{how.split()[0]}[f32]"]
        assert (result.status, result.phase) == (status, phase)
        assert message in result.message
    assert (outcome.statuses["off"], outcome.statuses["last"]) == ("wrong", "passed")
    assert "last words" in outcome.results["segfault[f32]"].output
    assert "in hang_in_c" in outcome.results["hang[f32]"].output
    assert outcome.run.complete and outcome.run.backend.version == "1.2"
    outcome.assert_outcomes(passed=2, failed=8, skipped=1)
    outcome.stdout.re_match_lines([r"mine +2 +1 +2 +4 +1 +1 +11"])
    assert "gradspec/worker" not in outcome.text


def test_endless_output_still_times_out(pytester):
    write_cases(pytester, case("flood", "flood at run"))
    outcome = run(pytester, "mine.yaml", "--gradspec-timeout=0.5", isolation="worker")
    assert outcome.statuses == {"flood": "timeout"}
    assert 0 < len(outcome.results["flood[f32]"].output) <= 8000


@pytest.mark.parametrize("xdist", [(), ("-n", "2")], ids=["alone", "xdist"])
def test_reruns_are_limited_per_run(pytester, xdist):
    write_cases(pytester, *(case(f"off{i}", y=0) for i in range(8)))
    outcome = run(pytester, "mine.yaml", "--gradspec-reruns=1", *xdist, isolation="worker")
    assert sum(result.alone is not None for result in outcome.run.results) == 1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ((), "RuntimeError: kernel missing"),
        (("-n", "2"), "RuntimeError: kernel missing"),
        (("--gradspec-option=how=segfault",), "killed by SIGSEGV"),
        (("--gradspec-option=how=flood", "--gradspec-startup-timeout=0.5"), "no answer within"),
        (("--gradspec-option=colour=red",), "unexpected keyword argument 'colour'"),
        (("--gradspec-python=nowhere/python",), "nowhere/python is not an executable file"),
    ],
)
def test_a_backend_that_cannot_start_is_one_error(pytester, flags, cause):
    write_cases(pytester, case("a"), case("b"))
    outcome = run(pytester, "mine.yaml", *flags, backend=f"{BACKENDS}:BadStart", isolation="worker")
    assert outcome.ret == pytest.ExitCode.USAGE_ERROR
    assert outcome.text.count("cannot start") == 1 and cause in outcome.text
    assert not outcome.run.complete and cause in outcome.run.error


def test_a_backend_that_stops_starting_ends_the_run(pytester):
    write_cases(pytester, case("a", "abort at run"), case("b"), case("c"))
    option = "--gradspec-option=marker=started"
    outcome = run(pytester, "mine.yaml", option, backend=f"{BACKENDS}:BadStart", isolation="worker")
    assert [result.outcome for result in outcome.run.results] == [
        "crashed in step 1",
        "error in start-up",
    ]
    assert outcome.ret == 1 and not outcome.run.complete


def test_exit_in_process_is_a_crash(pytester):
    write_cases(pytester, case("a", "exit at run"), case("b"))
    assert run(pytester, "mine.yaml").statuses == {"a": "crashed", "b": "passed"}


def test_pdb_stops_where_the_engine_raised(pytester):
    write_cases(pytester, case("a", "raise at run"))
    command = [sys.executable, "-m", "pytest", f"--backend={TINY}", "--pdb", "mine.yaml"]
    outcome = pytester.run(*command, stdin=b"p 'local', error\ncontinue\n")
    assert "('local', RuntimeError('kernel missing'))" in outcome.stdout.str()


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_nothing_outlives_pytest(pytester, monkeypatch, how):
    write_cases(pytester, case("a"), case("stuck", "hang at run"))
    report, results = pytester.path / "pids", pytester.path / "results.json"
    results.write_text(json.dumps({"format": 1, "complete": True}))
    monkeypatch.setenv("HANGING_PIDS", str(report))
    command = [sys.executable, "-m", "pytest", f"--backend={TINY}", f"--gradspec-json={results}"]
    with subprocess.Popen(
        [*command, "mine.yaml"],
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            eventually(report.exists)
            pids = report.read_text().split()
            assert all(map(is_running, pids))
        finally:
            process.send_signal(how)
    eventually(lambda: not any(map(is_running, pids)))
    interrupted = read_results(results)
    assert not interrupted.complete
    if how == signal.SIGINT:
        assert ([result.name for result in interrupted.results], interrupted.selected) == (["a"], 2)


SOCKET_SERVER = """
import execnet.gateway_base, sys
from execnet.script import socketserver
socketserver.execmodel = execnet.gateway_base.get_execmodel("main_thread_only")
server = socketserver.bind_and_listen("127.0.0.1:0", socketserver.execmodel)
print("port", server.getsockname()[1], file=sys.stderr, flush=True)
socketserver.startserver(server, loop=False)
"""


def test_a_remote_worker_needs_none_of_the_controllers_files(pytester, tmp_path):
    remote = tmp_path / "remote"
    remote.mkdir()
    (remote / "theirs.yaml").write_text(case("good") + case("bad", "segfault at run"))
    pytester.makefile(".yaml", known="{format: 1, suite: 1}")
    with contextlib.ExitStack() as stack:
        pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        server = subprocess.Popen([sys.executable, "-c", SOCKET_SERVER], cwd=remote, **pipes)
        stack.enter_context(server)
        stack.callback(server.kill)
        port = server.stderr.readline().split()[1]
        outcome = run(
            pytester,
            *("-d", "--tx", f"socket=127.0.0.1:{port}//chdir={remote}", "theirs.yaml"),
            *("--gradspec-expectations=known.yaml", "--gradspec-update"),
            isolation="worker",
        )
    assert outcome.statuses == {"good": "passed", "bad": "crashed"} and outcome.ret == 0
    assert "status: crashed" in (pytester.path / "known.yaml").read_text()
    assert not {"known.yaml", "results.json"} & {file.name for file in remote.iterdir()}
