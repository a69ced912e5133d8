"""Verdicts on scripted answers, and what crosses the channel."""

import json

import numpy as np
import pytest

import gradspec
from gradspec.case import Expected, Tolerance
from gradspec.casefile import case_files, load_file, load_text
from gradspec.harness.compare import PART, compare
from gradspec.harness.judge import item_features, job_for, judge
from gradspec.ir.types import numpy_dtype
from gradspec.ir.verifier import verify
from gradspec.suite import suite_root
from gradspec.worker import channel
from gradspec.worker.observe import Host, observe

NAN, INF = float("nan"), float("inf")


@pytest.mark.parametrize(
    ("dtype", "expected", "actual", "difference"),
    [
        ("f32", [1.0, NAN, -INF], np.float32([1.00005, NAN, -INF]), None),
        ("f32", [], np.float32([]), None),
        ("bf16", 1.0, np.array(1.03, numpy_dtype("bf16")), None),
        ("bf16", [1.0], np.array([1.25], numpy_dtype("bf16")), "got 1.25"),
        ("f64", [1.0], np.float64([1.00005]), "1 of 1 elements differ"),
        ("f32", [1000.0, 0.0], np.float32([1000.2, 0.1]), "2 of 2 elements differ; worst at [1]"),
        ("f32", 1.0, np.array(NAN, "f4"), "expected 1.0, got nan"),
        ("f32", NAN, np.array(1, "f4"), "expected nan, got 1.0"),
        ("f32", INF, np.array(1e38, "f4"), "expected inf"),
        ("f32", INF, np.array(-INF, "f4"), "expected inf"),
        ("f32", [1.0], np.float64([1]), "expected f32[1], got f64[1]"),
        ("f32", 1.0, np.float32([1]), "expected f32, got f32[1]"),
        ("i64", [2**60], np.int64([2**60 + 1]), f"got {2**60 + 1}"),
        ("bool", [True], np.array([False]), "expected True, got False"),
    ],
)
def test_compare(dtype, expected, actual, difference):
    found = compare(Expected(dtype, np.array(expected)), actual).difference
    assert found is None if difference is None else difference in found


def test_a_tolerance_never_loosens_integers():
    assert compare(Expected("i64", np.array(5)), np.array(6), Tolerance(1, 10)).difference


class Scripted(gradspec.Backend, gradspec.Executable):
    """Each step's answer is an exception to raise, a function of the feed, or the outputs."""

    def __init__(self, *answers, at_compile=None, state=None, counts=None):
        self.answers, self.at_compile = list(answers), at_compile
        if state:
            self.state = state
        if counts is not None:
            self.op_counts = lambda: counts

    def compile(self, program):
        if self.at_compile:
            raise self.at_compile
        return self

    def run(self, feed, fetch):
        answer = self.answers.pop(0)
        if isinstance(answer, Exception):
            raise answer
        return answer(feed) if callable(answer) else answer


def load(checks, variant=0):
    program = "x = data(f32); w = parameter(f32, init=0); y = relu(x) * w; dx = grad(y, x)"
    (case,) = load_text(f"c:\n  program: {program}\n  {checks}\n", "c.yaml")
    return case, case.variants[variant]


def verdict(checks, backend, variant=0):
    case, variant = load(checks, variant)
    host = Host()
    host.backend = backend
    observation = channel.decode(channel.encode(observe(host, job_for(case, variant))))
    return judge(case, variant, observation)


def y(number):
    return {"y": np.float32(number)}


def w(number):
    return lambda: {"w": np.float32(number)}


TWO_STEPS = "steps: [{feed: {x: 1}, fetch: {y: 1}}, {fetch: {y: 2}}]"
RAISING_STEP = "steps: [{feed: {x: 1}, raises: end_of_data, state: {w: 0}}, {fetch: {y: 2}}]"
RAISING_CASE = "raises: no_gradient\n  steps: [{feed: {x: 1}}]"
END, NO_GRADIENT, DECLINE = gradspec.EndOfData(), gradspec.NoGradient(), gradspec.Unsupported("no")


@pytest.mark.parametrize(
    ("checks", "backend", "outcome"),
    [
        (TWO_STEPS, Scripted(y(1), y(2)), "passed"),
        (TWO_STEPS, Scripted(y(1), y(3)), "wrong in step 2"),
        (TWO_STEPS, Scripted({}, {}), "wrong in step 1"),
        (TWO_STEPS, Scripted({"y": None}, y(2)), "wrong in step 1"),
        (TWO_STEPS, Scripted({"y": np.uint8(1)}, y(2)), "wrong in step 1"),
        (TWO_STEPS, Scripted(None), "error in step 1"),
        (TWO_STEPS, Scripted(y(1), END), "error in step 2"),
        (TWO_STEPS, Scripted(y(1), ValueError("\udc80")), "error in step 2"),
        (TWO_STEPS, Scripted(y(0), DECLINE), "wrong in step 1"),
        (TWO_STEPS, Scripted(y(1), DECLINE), "unsupported in step 2"),
        (TWO_STEPS, Scripted(at_compile=NO_GRADIENT), "error in compile"),
        (RAISING_STEP, Scripted(END, y(2), state=w(0)), "passed"),
        (RAISING_STEP, Scripted(END, y(2), state=w(1)), "wrong in step 1"),
        (RAISING_STEP, Scripted(END, y(2), state=dict), "wrong in step 1"),
        (RAISING_STEP, Scripted(END, y(3), state=w(0)), "wrong in step 2"),
        (RAISING_STEP, Scripted({}, y(2), state=w(0)), "wrong in step 1"),
        (RAISING_STEP, Scripted(NO_GRADIENT, y(2), state=w(0)), "wrong in step 1"),
        (RAISING_STEP, Scripted(ValueError()), "wrong in step 1"),
        (RAISING_STEP, Scripted(END, y(2)), "unsupported in step 1"),
        (RAISING_STEP, Scripted(at_compile=END), "error in compile"),
        (RAISING_CASE, Scripted(at_compile=NO_GRADIENT), "passed"),
        (RAISING_CASE, Scripted(NO_GRADIENT), "passed"),
        (RAISING_CASE, Scripted({}), "wrong in step 1"),
        (RAISING_CASE, Scripted(at_compile=ValueError()), "wrong in compile"),
        (RAISING_CASE, Scripted(at_compile=DECLINE), "unsupported in compile"),
    ],
)
def test_verdicts(checks, backend, outcome):
    result = verdict(checks, backend)
    assert result.outcome == outcome
    assert json.loads(result.model_dump_json())["status"] == result.status


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        ({"relu_grad": np.int64(1), "add_grad": 9}, "passed"),
        ({"relu_grad": 2}, "wrong"),
        ({}, "unsupported"),
        (None, "unsupported"),
    ],
)
def test_op_counts(counts, status):
    checks = f"ops: {{relu_grad: 1}}\n  {TWO_STEPS}"
    assert verdict(checks, Scripted(counts=counts), variant=-1).status == status


def test_a_reused_output_buffer_is_wrong_but_state_may_change_in_place():
    buffer = np.zeros((), "f4")

    def count(feed):
        buffer[()] += 1
        return {"y": buffer}

    assert verdict(TWO_STEPS, Scripted(count, count)).outcome == "wrong in step 1"
    buffer[()] = 0
    checks = "steps: [{feed: {x: 1}, state: {w: 1}}, {state: {w: 2}}]"
    assert verdict(checks, Scripted(count, count, state=lambda: {"w": buffer})).status == "passed"


def test_every_step_gets_a_fresh_feed():
    def double_in_place(feed):
        feed["x"] *= 2
        return {"y": feed["x"]}

    checks = "steps: [{feed: {x: 1}, fetch: {y: 2}}, {fetch: {y: 2}}]"
    assert verdict(checks, Scripted(double_in_place, double_in_place)).status == "passed"


def test_the_worst_error_is_recorded_for_a_pass_too():
    result = verdict(TWO_STEPS, Scripted(y(1), y(2 + 2**-16)))
    assert (result.status, result.worst_error) == ("passed", 2**-16)


def test_expected_errors_are_features():
    assert "end_of_data" in item_features(*load(RAISING_STEP))
    assert "no_gradient" in item_features(*load(RAISING_CASE))


def test_the_request_does_not_depend_on_what_is_expected():
    checks = ["fetch: {y: 1}, state: {w: 1}", "fetch: {y: 2}, state: {w: 3}"]
    jobs = [job_for(*load(f"steps: [{{feed: {{x: 1}}, {check}}}]")) for check in checks]
    assert channel.encode(jobs[0]) == channel.encode(jobs[1])


@pytest.mark.parametrize(
    "array",
    [
        np.arange(6.0).reshape(2, 3).T,
        np.array([1.5, 2], ">f4"),
        np.zeros((0, 3), "i4"),
        np.array(True),
        np.array([1.5], numpy_dtype("bf16")),
    ],
)
def test_arrays_cross_the_channel_in_pieces(array):
    buffer, frames = bytearray(), []
    for byte in channel.encode({"r": gradspec.Ragged(array, np.array([1]))}):
        buffer.append(byte)
        frames.append(channel.take_frame(buffer))
    assert not any(frames[:-1]) and not buffer
    values = channel.decode(frames[-1])["r"].values
    assert (values.dtype.name, values.shape) == (array.dtype.name, array.shape)
    assert values.tolist() == array.tolist()


def test_a_large_tensor_is_judged_across_its_parts():
    actual = np.ones((3, PART), np.float32)
    actual[0, 5], actual[2, 7] = 1.5, 3
    verdict = compare(Expected("f32", np.ones((3, PART))), actual)
    assert verdict.difference.startswith(f"2 of {3 * PART} elements differ; worst at [2, 7]: ")
    assert verdict.worst_error == 2


def test_a_huge_result_of_the_wrong_shape_is_judged_without_being_copied():
    class Huge(gradspec.Backend, gradspec.Executable):
        def compile(self, program):
            return self

        def run(self, feed, fetch):
            return {"y": np.broadcast_to(np.float32(1), [2**40])}

    host = Host()
    host.backend = Huge()
    (case,) = load_text("c: {program: 'y = full([2], 1.0)', steps: [{fetch: {y: 1}}]}")
    variant = next(each for each in case.variants if each.name == "f32")
    result = judge(case, variant, observe(host, job_for(case, variant)))
    assert result.message == f"fetch y: expected f32[2], got f32[{2**40}]"


def test_stray_bytes_on_the_channel_are_refused():
    with pytest.raises(channel.ChannelError):
        channel.take_frame(bytearray(b"hello"))


def test_programs_cross_the_channel_unchanged():
    def facts(program):
        ops = [(op.name, op.line, repr(op.attrs), repr(op.results)) for op in program.walk()]
        return str(program), ops, repr(program.states), repr(program.readers), program.features

    for name in ("autodiff/pruning.yaml", "ops/ragged.yaml", "readers", "parallel/gradients.yaml"):
        for file in case_files(suite_root() / name):
            for program in (case.variants[0].program for case in load_file(file)):
                copy = channel.decode(channel.encode(program))
                verify(copy)
                assert facts(copy) == facts(program)


@pytest.mark.parametrize("backend", [Scripted(at_compile=NO_GRADIENT), Scripted(NO_GRADIENT)])
def test_no_gradient_on_a_step_may_come_from_building(backend):
    assert verdict("steps: [{feed: {x: 1}, raises: no_gradient}]", backend).status == "passed"


def test_no_gradient_on_some_steps_only_is_refused():
    with pytest.raises(gradspec.LoadError, match="in every step"):
        load("steps: [{feed: {x: 1}, fetch: {y: 0}}, {raises: no_gradient}]")


@pytest.mark.parametrize(
    ("quoted", "told"),
    [
        (
            'In user code:\n\n    File "{}", line 1, in f\n      g()\n\n    No memory.\n      Hint',
            "ValueError: No memory.\n  Hint",
        ),
        ('Defined at:\n  File "{}", line 1, in f\n\nSizes differ.', "ValueError: Sizes differ."),
        (
            'No kernel.\nTraceback:\n  File "{}", line 1\nSee the log.',
            "ValueError: No kernel.\nSee the log.",
        ),
        (
            'At:\n  File "engine.py", line 1\nBad.',
            'ValueError: At:\n  File "engine.py", line 1\nBad.',
        ),
    ],
)
def test_our_stack_in_an_engines_message_does_not_hide_the_cause(quoted, told):
    error = ValueError(quoted.format(gradspec.__file__))
    assert verdict(TWO_STEPS, Scripted(error)).message == told
