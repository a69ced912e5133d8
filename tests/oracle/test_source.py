"""The oracle and the reference read one IR, so only the source itself can expose its lowering."""

import ast
import re
from collections import Counter

import numpy as np
import pytest

import gradspec
from gradspec.case import DEFAULT_TOLERANCES
from gradspec.casefile import case_files, load_text, read_text
from gradspec.documents.document import Document
from gradspec.ir.types import FLOATS
from gradspec.language import expressions
from gradspec.suite import suite_root
from gradspec_backends.eager import Eager
from gradspec_tools.oracle.runs import disagreement, in_f64, value_variants
from source_evaluator import SourceEvaluator
from source_expressions import Exhausted


def evaluate_source(variant):
    """For each step, the known top-level values and states."""
    evaluator = SourceEvaluator(variant.program.source)
    for step in variant.steps:
        for reader in step.rewind:
            evaluator.rewind(reader)
        values = {}
        if step.raises == "end_of_data":
            with pytest.raises(Exhausted):
                evaluator.step(step.feed)
        elif not step.raises:
            values = evaluator.step(step.feed)
        yield values, evaluator.state()


def with_outputs(source, names):
    """The program, giving those of `names` that every path assigns."""
    while True:
        try:
            return gradspec.parse(source, outputs=names, dtype="f64")
        except gradspec.LoadError as error:
            refused = set(re.findall(r"'(\w+)'", error.cause)) & set(names)
            assert refused, error
            names = [name for name in names if name not in refused]


def compare_case(case, variant):
    """Hold the source's values to the expected ones, and to the oracle's for every other name."""
    steps = list(evaluate_source(variant))
    program = with_outputs(variant.program.source, sorted({n for seen, _ in steps for n in seen}))
    executable, counts = Eager().compile(program), Counter()
    # NumPy rounds at other places than torch, so the narrowest dtype sets the tolerance.
    dtypes = (program.features | {value_variants(case)[0].name}) & set(FLOATS)
    rtol, atol = max([case.tolerance or (0, 0), *(DEFAULT_TOLERANCES[d] for d in dtypes)])

    def compare(kind, source_values, others):
        for name in source_values.keys() & others.keys():
            ours, theirs = source_values[name], others[name]
            where = f"{case.name}: '{name}' in the source and {kind}"
            assert ours.shape == theirs.shape, where
            if theirs.dtype.kind in "bi":
                np.testing.assert_array_equal(ours, theirs, where)
            else:
                np.testing.assert_allclose(
                    ours.astype(float), theirs.astype(float), rtol, atol, err_msg=where
                )
            counts[kind] += 1

    for step, (values, state) in zip(variant.steps, steps, strict=True):
        for reader in step.rewind:
            executable.rewind(reader)
        if not step.raises:
            compare("computed", values, executable.run(step.feed, program.output_names))
        compare("computed", state, executable.state())
        compare("expected", values, {name: e.value for name, e in step.fetch.items()})
        compare("expected", state, {name: e.value for name, e in step.state.items()})
    return counts


def compare_file(text):
    counts, document = Counter(), Document(text, "<text>")
    for case in load_text(text):
        counts["cases"] += 1
        if value_variants(case) and not case.raises:
            variant = in_f64(case, document)
            if variant.name == "f64" and not about_rounding(case, variant):
                compared = compare_case(case, variant)
                counts += compared + Counter(covered=bool(compared))
    return counts


def about_rounding(case, variant):
    own = value_variants(case)[0]
    return own is not variant and disagreement(case, variant, like=own) is not None


def test_the_shipped_programs_mean_what_their_source_says():
    counts = sum((compare_file(read_text(file)) for file in case_files(suite_root())), Counter())
    print(dict(counts))
    assert counts["covered"] > 0.9 * counts["cases"]


def test_a_fault_in_lowering_is_seen_although_the_oracle_agrees_with_it(monkeypatch):
    text = """
    swapped:
      program: |
        x = data(float)
        y = x - 1
      steps: [{feed: {x: 3}, fetch: {y: 4}}]
    """
    monkeypatch.setitem(expressions.OPERATORS, ast.Sub, "add")
    (case,) = load_text(text)
    assert disagreement(case, case.variants[-1]) is None
    with pytest.raises(AssertionError, match="swapped: 'y' in the source"):
        compare_file(text)
