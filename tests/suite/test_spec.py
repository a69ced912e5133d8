"""docs/spec.md is up to date, and its examples do what it says."""

import re
from pathlib import Path

import numpy as np
import pytest
from update_spec import updated

import gradspec
from gradspec.errors import ERROR_KINDS, LoadError
from gradspec.suite import rules

ROOT = Path(__file__).parents[2]
SPEC = (ROOT / "docs" / "spec.md").read_text("utf-8")

PROGRAMS = re.findall(r"```python\n(.*?)```", SPEC, re.DOTALL)
FAULTS = re.findall(
    r"^\| (.*) \| `(.*)` \|$", SPEC.split("### Load errors")[1].split("\n## ")[0], re.MULTILINE
)
DECLARATIONS = """\
x = data(float[2])
n = data(i64)
p = data(bool)
w = parameter(float, init=1)
"""


def test_generated_tables_are_fresh():
    assert updated(SPEC) == SPEC, "run `python tools/update_spec.py`"


def test_the_examples_are_found():
    assert PROGRAMS
    assert FAULTS


@pytest.mark.parametrize("source", PROGRAMS, ids=range(len(PROGRAMS)))
def test_example_loads(source):
    assert gradspec.parse(source).body.ops


@pytest.mark.parametrize(("fault", "example"), FAULTS, ids=[fault for fault, _ in FAULTS])
def test_faulty_example_is_refused_at_its_own_line(fault, example):
    with pytest.raises(LoadError) as raised:
        gradspec.parse(DECLARATIONS + example.replace("` ⏎ `", "\n"))
    assert raised.value.line > DECLARATIONS.count("\n")
    assert "syntax" not in raised.value.cause


FAILING_STEP = """
s = variable(float, init=1)
x = data(float[2])
i = data(i64)
source = reader(float, batches=[1])
assign(s, s * 2)
y = x[i] + read(source)
"""


def test_step_failure_promises_what_the_reference_does_and_no_more():
    executable = gradspec.load_backend("reference").compile(gradspec.parse(FAILING_STEP, ["y"]))
    feed = {"x": np.zeros(2, np.float32), "i": np.array(0)}
    executable.run(feed, ["y"])
    promised = re.findall(r"`(\w+)`", rules()["step.failure"])
    feeds = {"bad_feed": feed | {"x": np.zeros(3, np.float32)}, "end_of_data": feed}
    assert promised == list(feeds)
    for kind in promised:
        with pytest.raises(ERROR_KINDS[kind]):
            executable.run(feeds[kind], ["y"])
        assert executable.state()["s"] == 2

    # An index out of range is neither of those errors, and what it leaves of the state is open.
    executable.rewind("source")
    with pytest.raises(IndexError):
        executable.run(feed | {"i": np.array(5)}, ["y"])
    assert "as on an index out of range" in SPEC.split("## Left open")[1].split("\n## ")[0]
