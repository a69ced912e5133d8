"""`gradspec repro` on each engine, in an interpreter that has no gradspec."""

import sys

import pytest

from gradspec_cli.main import main
from runtime_runs import POWER

# The right gradient is [12, 27], so no engine can pass.
MISTAKEN = POWER.replace("dx: [12, 27]", "dx: [12, 28]")


@pytest.mark.parametrize("backend", ["jax", "onnxruntime", "paddle", "torch"])
def test_the_script_gets_what_the_adapter_gets(tmp_path, capsys, engine_python, backend):
    python = sys.executable if backend == "torch" else engine_python(backend)
    cases, script = tmp_path / "mine.yaml", tmp_path / "bug.py"
    cases.write_text(MISTAKEN)
    flags = [f"--backend={backend}", f"--python={python}", f"--out={script}"]
    assert main(["repro", f"{cases}::power", *flags]) == 0
    assert "dx: got float32 [12.0, 27.0], right float32 [12.0, 28.0]" in capsys.readouterr().out
    assert "gradspec" not in script.read_text()


def test_a_helper_that_dynamo_inlines_keeps_its_globals_while_it_is_recorded(tmp_path, capsys):
    flags = ["--backend=torch", "--option=api=public", f"--out={tmp_path / 'bug.py'}"]
    assert main(["repro", "update_in_recompute_in_branch", *flags]) == 0
    assert "has been mutated" in capsys.readouterr().out
