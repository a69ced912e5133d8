"""The engine as several processes. The suite itself runs on ranks with `--gradspec-option`."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

import gradspec
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import find_case
from gradspec.worker.job import Job, JobStep
from gradspec_reference import Reference
from gradspec_reference.ranks.group import RanksLost, device_of_rank
from gradspec_reference.ranks.launcher import LOOPBACK
from gradspec_reference.runtime.peers import Peers


@pytest.fixture(scope="module")
def engine():
    """With `verify`, every rank must give the same bytes."""
    engine = Reference(ranks=3, verify=True)
    yield engine
    engine.launcher.team.end()


def stepped(engine, source, fetch, **feed):
    step = engine.compile(gradspec.parse(source, fetch, "f64"))
    return step, step.run(feed, fetch)


def sent(step, name):
    """The number of elements in each collective of that name."""
    return [collective.elements for collective in step.collectives() if collective.name == name]


def rank_processes(parent=None):
    children = psutil.Process(parent).children(recursive=True)
    running = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return {child for child in running if "ranks.server" in " ".join(child.cmdline())}


def with_rank(processes, rank):
    [process] = (process for process in processes if process.environ()["RANK"] == str(rank))
    return process


def have_ended(processes):
    _, left = psutil.wait_procs(processes, timeout=10)
    return all(process.status() == psutil.STATUS_ZOMBIE for process in left)


@pytest.mark.parametrize(("places", "ranks"), [(5, 3), (2, 3), (4, 2), (1, 1)])
def test_places_are_dealt_out_as_rows_are(places, ranks):
    peers, dealt = Peers(), []
    for peers.rank in range(ranks):
        peers.count = ranks
        dealt.append(list(peers.own(places)))
    assert dealt == [part.tolist() for part in np.array_split(range(places), ranks)]


@pytest.mark.parametrize(
    ("first", "third"), [("cuda", "cuda:2"), ("cuda:4", "cuda:6"), ("cpu", "cpu")]
)
def test_each_rank_takes_a_device_of_its_own(monkeypatch, first, third):
    monkeypatch.setenv("LOCAL_RANK", "2")
    assert device_of_rank(first) == third


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ({"ranks": "0"}, "ranks must be"),
        ({"ranks": "two"}, "ranks must be"),
        ({"ranks": "torchrun"}, "a process that torchrun has started"),
        ({"rank_timeout": "0"}, "positive number of seconds"),
    ],
)
def test_a_bad_option_is_named(option, cause):
    with pytest.raises(ValueError, match=cause):
        Reference(**option)


TRAINING = """
x = data(float[3, 2])
a = parameter(float[2, 5], init=1)
b = parameter(float[7], init=1)
{flags}
with parallel_do(x, places=3) as xs:
    y = sum(xs @ a) * {b}
minimize(sum(y), sgd(0.5), no_grad={no_grad})
"""
X = np.arange(6).reshape(3, 2)


@pytest.mark.parametrize(
    ("flags", "b", "no_grad", "reduced"),
    [
        ("", "sum(b)", "[]", [10 + 7]),
        ("b.stop_gradient = True", "sum(b)", "[]", [10]),
        ("", "sum(stop_gradient(b))", "[]", [10]),
        ("", "sum(b)", "[a]", [7]),
        ("a.stop_gradient = True", "sum(stop_gradient(b))", "[]", []),
        ("", "all_sum(sum(b))", "[]", [1, 1, 10 + 7]),
        ("", "stop_gradient(all_sum(sum(b)))", "[]", [1, 10]),
    ],
)
def test_a_pruned_gradient_sends_nothing(engine, flags, b, no_grad, reduced):
    step, _ = stepped(engine, TRAINING.format(flags=flags, b=b, no_grad=no_grad), [], x=X)
    assert sent(step, "all_reduce") == reduced
    assert sent(step, "all_gather") in ([1], [])  # At most `y`, and never the gradient of `x`.


def test_a_backward_that_is_pruned_whole_adds_no_collective(engine):
    source = """
x = data(float[3])
w = data(float)
with parallel_do(x, places=3) as xs:
    y = xs * w
z = sum(stop_gradient(y)) * w
"""
    forward = stepped(engine, source, ["z"], x=[1, 2, 3], w=2)[0].collectives()
    step, out = stepped(engine, source + "dw = grad(z, w)", ["z", "dw"], x=[1, 2, 3], w=2)
    assert out["dw"] == 12 and step.collectives() == forward


def test_a_gradient_is_reduced_once_for_each_backward_run_and_not_once_a_use(engine):
    source = """
x = data(float[6])
w = data(float[4])
n = data(i64)
for trip in range(n):
    with parallel_do(x, places=6) as xs:
        h = xs * w[0] + sum(w)
        for i in range(5):
            h = h + mean(w)
    x = h
dw = grad(x, w)
"""
    for trips in 0, 1, 3:
        feed = {"x": np.ones(6), "w": [1, 2, 3, 4], "n": trips}
        step, out = stepped(engine, source, ["dw"], **feed)
        assert sent(step, "all_reduce") == [4] * trips
        assert out["dw"][1] == 6 * 2.25 * trips


def test_saved_values_stay_on_their_rank_and_a_sparse_gradient_travels_as_rows(engine):
    source = """
ids = data(i64[6])
table = parameter(float[1000, 4], init=1)
with parallel_do(ids, places=3) as own:
    y = sum(square(embedding(table, own, sparse=True)))
minimize(y, sgd(0.25))
"""
    step, _ = stepped(engine, source, [], ids=[0, 1, 2, 3, 4, 4])
    assert sent(step, "all_reduce") == []
    assert sent(step, "all_gather")[-2:] == [2, 2 * 4] and sum(sent(step, "all_gather")) <= 11
    assert step.state()["table"][:6, 0].tolist() == [0.5, 0.5, 0.5, 0.5, 0, 1]


FROM_OUTSIDE = "x = data(float[3])\nw = data(float)\n"
INSIDE = "with parallel_do(x, places=3) as xs:\n"


@pytest.mark.parametrize(
    "source",
    [
        # One rank runs the backward of all places of the first parallel_do.
        "with parallel_do(x, places=3) as first:\n  y = sin(first * w)\n"
        + INSIDE
        + "  z = grad(y * xs, w)",
        # The cotangent of what a loop saved is a stack, which is summed over the ranks.
        "y = w\nfor i in range(3):\n  y = sin(y * w)\n" + INSIDE + "  z = grad(y * xs, w)",
        # So is the cotangent of an array.
        "a = array_write(array_write(array(float), 0, w), 1, w * w)\n"
        + INSIDE
        + "  z = xs * array_read(a, astype(sum(xs), i64) % 2)",
        INSIDE + "  with parallel_do(xs * x, places=2) as v:\n    z = v * all_sum(sum(v * w))",
    ],
    ids=["backward_in_a_place", "stack", "array", "nested"],
)
def test_any_kind_of_cotangent_crosses_ranks_to_the_second_order(engine, source):
    source = f"{FROM_OUTSIDE}{source}\ndw = grad(z * z, w)\nddw = grad(dw, w)"
    oracle, fetch = gradspec.load_backend("eager"), ["z", "dw", "ddw"]
    got, expected = (stepped(e, source, fetch, x=[1, 2, 3], w=0.7)[1] for e in (engine, oracle))
    for name in fetch:
        np.testing.assert_allclose(got[name], expected[name], rtol=1e-12)


def test_a_mask_is_one_outside_the_places_and_each_places_own_inside(engine):
    source = f"""{FROM_OUTSIDE}outside = dropout(full([1, 200], w))
{INSIDE}  seen, own = outside, dropout(full([1, 200], w))"""
    _, out = stepped(engine, source, ["seen", "own"], x=[1, 2, 3], w=1)
    assert len(np.unique(out["seen"], axis=0)) == 1 and len(np.unique(out["own"], axis=0)) == 3


def test_an_error_on_one_rank_is_raised_as_itself_and_the_ranks_go_on(engine):
    source = """
i = data(i64[3])
table = parameter(float[2], init=[5, 7])
with parallel_do(i, places=3) as own:
    y = all_sum(take(table, own))
"""
    step, _ = stepped(engine, source, ["y"], i=[0, 0, 0])
    with pytest.raises(IndexError, match=r"(?s)in take, from line 5.*on rank 2"):
        step.run({"i": [0, 0, 9]}, ["y"])
    assert step.run({"i": [0, 1, 1]}, ["y"])["y"].tolist() == [19, 19, 19]


def test_terms_of_different_shapes_are_an_error_and_no_abort(engine):
    source = "x = data(float[None])\nwith parallel_do(x, places=3) as xs:\n  y = all_sum(xs)"
    step, _ = stepped(engine, source, ["y"], x=[1, 2, 3])
    with pytest.raises(ValueError, match=r"add float64\[2\] of rank 0 to float64\[1\] of rank 1"):
        step.run({"x": [1, 2, 3, 4]}, ["y"])
    assert step.run({"x": [1, 2, 3]}, ["y"])["y"].tolist() == [6, 6, 6]


def test_a_subclass_reaches_the_ranks_with_its_options_and_a_hang_ends_them():
    source = f"{FROM_OUTSIDE}{INSIDE}  y = xs * w\ndw = grad(y, w)"
    others = rank_processes()
    faulty = gradspec.load_backend("faulty", fault="places_averaged", ranks=2, rank_timeout=5)
    step, out = stepped(faulty, source, ["dw"], x=[1, 2, 3], w=1)
    assert out["dw"] == 2  # The mean, where the sum is right.

    processes = rank_processes() - others
    with_rank(processes, 1).suspend()
    with pytest.raises(RanksLost, match="rank 1 did not answer within 5 s"):
        step.run({"x": [1, 2, 3], "w": 1}, ["dw"])
    assert len(processes) == 2 and have_ended(processes)
    with pytest.raises(RanksLost, match="have ended"):
        step.state()


def test_a_rank_that_dies_costs_one_case_and_none_outlives_its_worker():
    program = gradspec.parse(f"{FROM_OUTSIDE}{INSIDE}  y = all_sum(xs) * w", ["y"])
    job = Job(program, (JobStep({"x": np.float32([1, 2, 3]), "w": np.float32(2)}, ("y",)),))
    others = rank_processes()
    with Runner(BackendSpec("reference", options={"ranks": "2"})) as runner:
        first = rank_processes() - others
        with_rank(first, 0).kill()
        assert "rank 0 has died: Killed" in runner.run(job).failure.message
        assert len(first) == 2 and have_ended(first)
        assert runner.run(job).steps[0].fetch["y"].tolist() == [12, 12, 12]

        second = rank_processes() - others
        with_rank(second, 0).parent().send_signal(signal.SIGKILL)
        assert len(second) == 2 and have_ended(second)


def test_the_ssd_trains_to_the_same_losses_under_torchrun(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--master-addr=127.0.0.1", "--local-addr=127.0.0.1", f"--master-port={port}"]
    script = [Path(__file__).with_name("train_ssd.py"), tmp_path]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": LOOPBACK}
    subprocess.run([*torchrun, *loopback, *script], env=environment, check=True, timeout=300)

    _, variant = find_case("cases/models::mobilenet_ssd_trains_in_parallel_do[f64]")
    first, second = (np.load(tmp_path / f"{rank}.npz") for rank in range(2))
    np.testing.assert_allclose(first["losses"], [s.fetch["loss"].value for s in variant.steps])
    assert list(first["issued"]).count("all_reduce") == 1
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])
