"""A runtime that loads ONNX models: by a subclass, or by its standard `prepare`."""

import pytest

from gradspec_cli.main import main
from plugin_runs import case, write_cases
from runtime_runs import POWER, guide_example, run_on

EVALUATOR = """
from onnx.reference import ReferenceEvaluator

class Prepared:
    def __init__(self, model):
        self.evaluator = ReferenceEvaluator(model)

    def run(self, inputs):
        return self.evaluator.run(None, dict(zip(self.evaluator.input_names, inputs)))

def prepare(model, device):
    if any(node.op_type == "Tanh" for node in model.graph.node):
        raise NotImplementedError(f"no Tanh on the {device}")
    return Prepared(model)
"""

BREAKS_THE_LAST_LOOP = """
class Broken(Acme):
    def load(self, model):
        forward, backward = [node for node in model.graph.node if node.op_type == "Loop"]
        for node in backward.attribute[0].g.node:
            if node.op_type == "Mul":
                node.op_type = "Add"
        return super().load(model)
"""


def test_the_template_runs_backward_graphs(engine_python, pytester):
    assert main(["new-backend", "acme", "--template", "onnx"]) == 0
    backend = "acme/acme_gradspec/__init__.py:AcmeBackend"
    cases = ("cases/loops/trips.yaml", "cases/errors/no_gradient.yaml", "-k", "f32")
    outcome = run_on(pytester, engine_python("onnxruntime"), backend, *cases)
    assert outcome.ret == 0, outcome.text
    passed = [result for result in outcome.run.results if result.status == "passed"]
    for feature in ("grad_through_while", "grad_through_for"):
        assert sum(feature in result.features for result in passed) >= 3, feature
    assert all(("gradient" in r.features) == ("autodiff" in r.emulations) for r in passed)
    assert not any("no_gradient" in result.features for result in passed)


def test_the_backward_loop_reaches_the_runtime(engine_python, pytester):
    pytester.makepyfile(acme=guide_example("python", "(OnnxBackend)") + BREAKS_THE_LAST_LOOP)
    write_cases(pytester, POWER)
    python = engine_python("onnxruntime")
    assert run_on(pytester, python, "acme.py:Acme", "mine.yaml").statuses == {"power": "passed"}
    [result] = run_on(pytester, python, "acme.py:Broken", "mine.yaml").run.results
    assert [(wrong.phase, wrong.subject) for wrong in result.mismatches] == [("step 1", "fetch dx")]


def test_a_standard_module_needs_no_adapter(engine_python, pytester):
    write_cases(pytester, POWER)
    outcome = run_on(
        pytester,
        engine_python("onnxruntime"),
        "onnx",
        "mine.yaml",
        "cases/errors/bad_feed.yaml",
        runtime="onnxruntime.backend",
    )
    assert outcome.statuses["power"] == "passed"
    assert outcome.statuses["feed_of_wrong_size"] == "passed"
    assert outcome.run.backend.version != "unknown"


def test_a_module_in_the_working_directory_needs_no_onnxruntime(engine_python, pytester):
    pytester.makepyfile(evaluator=EVALUATOR)
    write_cases(pytester, case("doubles"), case("declined", op="tanh(x)"))
    outcome = run_on(pytester, engine_python("openvino"), "onnx", "mine.yaml", runtime="evaluator")
    assert outcome.statuses == {"doubles": "passed", "declined": "unsupported"}
    assert "no Tanh on the CPU" in outcome.text


@pytest.mark.parametrize(
    ("backend", "options", "cause"),
    [
        ("onnx", {}, "give either the option runtime=MODULE or the option command=PROGRAM"),
        ("onnx", {"runtime": "json"}, "module json has no function prepare"),
        ("onnx", {"command": "./absent --flag"}, "does not start with an executable file"),
        ("onnxruntime", {"device": "cuda:0"}, "no execution provider CUDAExecutionProvider"),
    ],
)
def test_a_runtime_that_cannot_start_says_why(engine_python, pytester, backend, options, cause):
    write_cases(pytester, case("doubles"))
    device = [f"--gradspec-device={options.pop('device')}"] if "device" in options else []
    python = engine_python("onnxruntime")
    outcome = run_on(pytester, python, backend, "mine.yaml", *device, **options)
    assert outcome.ret != 0 and cause in outcome.text
