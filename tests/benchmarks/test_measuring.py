"""The clock and the statistics, on made-up times."""

import math
import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from gradspec.harness.estimates import median_of, ratio_of
from gradspec.harness.runner import BackendSpec
from gradspec.harness.timing import TimingRunner
from gradspec.worker import meters
from plugin_runs import TINY


@pytest.mark.parametrize("count", [6, 10, 20, 51, 100])
def test_the_interval_holds_the_true_median_95_times_in_100(count):
    estimate = median_of(reversed(range(count)))
    # The true median lies between ranks k and k + 1 with binomial probability.
    inside = range(int(estimate.low) + 1, int(estimate.high) + 1)
    assert 0.95 <= sum(math.comb(count, k) for k in inside) / 2**count < 0.999
    assert estimate.value == (count - 1) / 2


def test_one_round_is_its_own_interval():
    assert median_of([2.0]).model_dump() == {"value": 2, "low": 2, "high": 2}


def test_the_ratio_ignores_a_slowing_machine_and_a_rare_pause():
    theirs = [1 + round / 10 for round in range(30)]
    ours = [1.3 * time for time in theirs]
    ours[7] *= 50
    ratio = ratio_of(ours, theirs)
    assert (ratio.low, ratio.value, ratio.high) == pytest.approx((1.3, 1.3, 1.3))


@pytest.mark.parametrize(
    ("device", "cores", "cpu", "queued", "expected"),
    [
        pytest.param("cpu", [0], 4, 6, 4, id="another process had the core"),
        pytest.param("cpu", [0], 4, 0, 10, id="the engine slept"),
        pytest.param("cpu", [0], 4, 3, 7, id="both"),
        pytest.param("cpu", [0], 10, 9, 10, id="its own threads waited for each other"),
        pytest.param("cpu", [0, 1], 4, 6, 10, id="two cores"),
        pytest.param("cuda", [0], 4, 6, 10, id="an accelerator"),
    ],
)
def test_what_counts_of_ten_seconds(monkeypatch, device, cores, cpu, queued, expected):
    clocks = {"perf_counter": iter([0, 10]).__next__, "process_time": iter([0, cpu]).__next__}
    monkeypatch.setattr(meters, "time", SimpleNamespace(**clocks))
    monkeypatch.setattr(meters, "allowed_cores", lambda: cores)
    monkeypatch.setattr(meters, "_time_in_queue", iter([100, 100 + queued]).__next__)
    meter = meters.Meter(device)
    with meter.running():
        pass
    assert meter.seconds() == expected


def test_no_peak_where_the_system_cannot_tell(monkeypatch, tmp_path):
    monkeypatch.setattr(meters, "PROCESS", tmp_path / "absent")
    assert meters.MemoryGauge().peak() is None


@pytest.mark.skipif(sys.platform != "linux", reason="needs affinity")
def test_a_paused_worker_is_stopped_and_then_answers_again():
    before, others = os.sched_getaffinity(0), psutil.Process().children()
    with TimingRunner(BackendSpec(TINY), cores=1) as runner:
        started = [child for child in psutil.Process().children() if child not in others]
        (worker,) = (child for child in started if "bootstrap.py" in "".join(child.cmdline()))
        with runner.paused():
            assert os.WIFSTOPPED(os.waitpid(worker.pid, os.WUNTRACED)[1])
        assert "has ended" in runner.request("report").message  # It holds no executable.
    assert os.sched_getaffinity(0) == before
