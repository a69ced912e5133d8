"""The facts that a failure records, and the causes that they give."""

import json

import numpy as np
import pytest

import gradspec
from gradspec.adapting import Refusal, translating
from gradspec.case import Expected
from gradspec.casefile import load_text
from gradspec.harness.compare import compare
from gradspec.harness.judge import job_for, judge
from gradspec.results.explain import explain
from gradspec.worker import channel
from gradspec.worker.observe import Host, observe

CASE = """
c:
  program: |
    x = data(f32)
    w = parameter(f32, init=1)
    y = exp(x)
    dx = grad(relu(x), x)
    z = x * w
    assign(w, tanh(x))
  steps: [{feed: {x: 0}, fetch: {y: 1, dx: 0, z: 0}}]
"""
RIGHT = {"y": 1, "dx": 0, "z": 0}


class Answering(gradspec.Backend, gradspec.Executable):
    def __init__(self, answer):
        self.answer = answer

    def compile(self, program):
        return self

    def run(self, feed, fetch):
        return {name: np.float32(value) for name, value in self.answer().items()}


def result_of(answer):
    (case,) = load_text(CASE, "c.yaml")
    host = Host()
    host.backend = Answering(answer)
    seen = channel.decode(channel.encode(observe(host, job_for(case, case.variants[0]))))
    return judge(case, case.variants[0], seen)


def engine_kernel():
    return json.loads("no rule for op 17")


@pytest.mark.parametrize("kind", [gradspec.NoGradient, gradspec.Unsupported])
def test_a_translated_error_keeps_the_engines_stack(kind):
    def adapter():
        with translating([Refusal("Expecting", kind, "no rule")]):
            engine_kernel()

    result = result_of(adapter)
    raised = result.raised
    assert (raised.type, raised.site) == ("JSONDecodeError", f"{__name__}:engine_kernel")
    assert any("in engine_kernel" in frame for frame in result.frames)
    assert "translated from the engine's JSONDecodeError (Expecting value" in explain(result)


@pytest.mark.parametrize(
    ("wrong", "present", "absent"),
    [
        (["y"], {"exp"}, {"gradient", "relu", "state"}),
        (["dx"], {"gradient", "relu"}, {"exp", "state"}),
        (["z"], {"state", "tanh"}, {"exp", "gradient"}),
        (["dx", "y"], {"exp"}, {"gradient"}),
    ],
)
def test_the_suspects_are_what_the_wrong_value_needs(wrong, present, absent):
    suspects = set(result_of(lambda: RIGHT | dict.fromkeys(wrong, 5)).suspects)
    assert present <= suspects and not absent & suspects


@pytest.mark.parametrize(
    ("actual", "manner"),
    [
        ([1, 2], ""),
        ([1], "type"),
        ([1, np.nan], "non-finite"),
        ([1, 0], "zeros"),
        ([1.001, 2], "imprecise"),
        ([1.001, 4], "value"),
    ],
)
def test_the_manner_of_a_difference(actual, manner):
    assert compare(Expected("f32", np.array([1.0, 2.0])), np.float32(actual)).manner == manner
