"""Exported tests run where there is a runtime, and no gradspec."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np

from gradspec_cli.main import main
from plugin_runs import case, write_cases
from runtime_runs import POWER, guide_example

TRAINS = """\
trains:
  about: The velocity is a state that no case can name, and the second step does not state w.
  dtypes: [f32]
  program: |
    x = data(float[None])
    w = parameter(float, init=1)
    minimize(sum(w * x), momentum(0.5, 0.5))
  steps:
    - {feed: {x: [1]}, state: {w: 0.5}}
    - {feed: {x: [[1]]}, raises: bad_feed}
    - {feed: {x: [1, 1]}}
"""

LEFT_OUT = [
    "trains[f32] step 2: it expects an error",
    "random[f32]: it draws a random mask",
    "mistaken[f32]: the oracle disagrees with the case on y",
]


def export(pytester, python, format):
    """Exporting needs both gradspec and the format's library, so the latter is borrowed."""
    random = case("random", op="x + 0 * dropout(x)", y="[1, 2]")
    write_cases(pytester, POWER, TRAINS, random, case("mistaken", y="[2, 5]"), case("../odd"))
    [packages] = python.parents[1].glob("lib/*/site-packages")
    subprocess.run(
        [
            Path(sys.executable).with_name("gradspec"),
            "export",
            f"--format={format}",
            "--out=out",
            ".",
        ],
        env={**os.environ, "PYTHONPATH": str(packages)},
        check=True,
    )
    out = pytester.path / "out"
    listed = (out / "left_out.txt").read_text().splitlines()
    assert all(line.startswith(start) for line, start in zip(listed, LEFT_OUT, strict=True))
    return out


def test_onnx_tests_run_with_the_runtime_alone(engine_python, pytester):
    python = engine_python("onnxruntime")
    out = export(pytester, python, "onnx")
    command = [python, "-I", "-c", guide_example("python", "sys.argv"), out]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed.split()[1::2] == ["test____odd_f32", "test_power_f32", "test_trains_f32"]
    assert subprocess.run([python, "-I", "-c", "import gradspec"]).returncode

    first, second = sorted((out / "test_power_f32").glob("*/output_0.pb"))
    shutil.copy(first, second)
    assert (
        "Not equal to tolerance" in subprocess.run(command, capture_output=True, text=True).stderr
    )


def test_stablehlo_tests_run_with_irees_tools_alone(engine_python, pytester):
    python = engine_python("iree")
    out = export(pytester, python, "stablehlo")
    later = out / "test_trains_f32_step3"
    assert json.loads((later / "data.json").read_text())["outputs"] == ["state w", "state <slot>"]
    # The velocity is 0.5 * 1 + 2, and so w is 0.5 - 0.5 * 2.5.
    assert [np.load(later / f"test_data_set_0/output_{k}.npy") for k in (0, 1)] == [-0.75, 2.5]

    script = guide_example("sh", "iree-run-module")
    path = os.pathsep.join([str(python.parent), os.environ["PATH"]])
    for test in (later, out / "test_power_f32"):
        right = {file: np.load(file) for file in test.glob("test_data_set_0/output_*.npy")}
        for file in right:
            file.write_bytes(b"")
        subprocess.run(["sh", "-c", script, "sh", test], env={"PATH": path}, check=True)
        for file, expected in right.items():
            np.testing.assert_array_equal(np.load(file), expected, strict=True)


def test_a_folder_with_files_is_left_alone(pytester, capsys):
    write_cases(pytester, POWER)
    assert main(["export", "--format=onnx", "--out=.", "mine.yaml"]) == 2
    assert "is not empty, so nothing was written" in capsys.readouterr().err
