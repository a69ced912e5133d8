"""A runtime that is a program, and has no Python."""

import os

import psutil

from plugin_runs import case, write_cases
from runtime_runs import POWER, guide_example, run_on

# Each case below holds one op, by which this script knows what to do.
MOODY = """
cd "$1/test_data_set_0"
holds() { grep -q "$1" ../model.onnx; }
holds Abs && { cp input_0.pb output_0.pb; exit; }
holds Neg && { cp input_0.pb output_0.pb; exit; }
holds Tanh && { echo "no Tanh here" >&2; exit 77; }
holds Sin && kill -s SEGV $$
holds Cos && { sh -c 'kill -s ABRT $$'; exit; }
holds Exp && { sleep 600 & echo $! > "$OLDPWD/sleeper"; wait; }
holds Log && { echo "out of memory" >&2; exit 3; }
holds Floor && echo "1 2" > output_0.pb
exit 0
"""

OUTCOMES = {
    "abs": ("passed", ""),
    "negative": ("wrong", "expected -"),
    "tanh": ("unsupported", "no Tanh here"),
    "sin": ("crashed", "killed by SIGSEGV"),
    "cos": ("crashed", "killed by SIGABRT"),
    "log": ("error", "status 3: out of memory"),
    "floor": ("error", "output_0.pb is not a tensor"),
    "ceil": ("error", "left output_0.pb empty"),
    "exp": ("timeout", "no answer"),
}


def test_irees_own_tools_run_a_backward_graph(engine_python, pytester, monkeypatch):
    python = engine_python("iree")
    # The programs of these names beside the interpreter are Python wrappers.
    [package] = python.parents[1].glob("lib/*/site-packages/iree")
    binaries = [package / "compiler/_mlir_libs", package / "_runtime_libs", os.environ["PATH"]]
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, binaries)))
    (pytester.path / "run_iree.sh").write_text(guide_example("sh", "iree-run-module"))
    write_cases(pytester, POWER, case("doubles", dtypes="[bf16]"))
    outcome = run_on(pytester, python, "stablehlo", "mine.yaml", command="sh run_iree.sh")
    assert outcome.statuses == {"power": "passed", "doubles": "unsupported"}, outcome.text


def test_each_way_to_end_has_its_status(engine_python, pytester):
    (pytester.path / "a runtime.sh").write_text(MOODY)
    right = {"negative": "[-1, -2]"}
    write_cases(pytester, *(case(op, op=f"{op}(x)", y=right.get(op, "[1, 2]")) for op in OUTCOMES))
    outcome = run_on(
        pytester,
        engine_python("onnxruntime"),
        "onnx",
        "mine.yaml",
        "--gradspec-timeout=3",
        command="sh 'a runtime.sh'",
    )
    assert outcome.statuses == {op: status for op, (status, _) in OUTCOMES.items()}
    for result in outcome.run.results:
        assert OUTCOMES[result.name][1] in result.message
    sleeper = int((pytester.path / "sleeper").read_text())
    assert not psutil.pid_exists(sleeper) or psutil.Process(sleeper).status() == "zombie"
