"""docs/spec.md is up to date, and its examples do what it says."""

import re
from pathlib import Path

import pytest
from update_spec import updated

import gradspec
from gradspec.errors import LoadError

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
