"""Assembles the script for one item from the journal of its run."""

from __future__ import annotations

import ast
import os
import re
import textwrap
from dataclasses import dataclass

from gradspec.case import Case, Variant
from gradspec.harness.runner import BackendSpec
from gradspec.results.records import Result
from gradspec.text import one_line
from gradspec.worker.job import BackendInfo
from gradspec_tools.repro import syntax
from gradspec_tools.repro.checks import Checks
from gradspec_tools.repro.inlining import Inliner
from gradspec_tools.repro.naming import Imports, name_variables, pass_names_on
from gradspec_tools.repro.pruning import open_top_scopes, prune
from gradspec_tools.repro.reading import Recording
from gradspec_tools.repro.scopes import hoist, merge_traces

SETTINGS = {"XLA_FLAGS": ("jax", "tensorflow"), "TF_ENABLE_ONEDNN_OPTS": ("tensorflow",)}
"""The environment variables that choose kernels, and the packages that read each on import."""

FAULTS = {
    "wrong": "while a value is wrong",
    "error": "while the engine raises",
    "unsupported": "while the engine refuses it",
    "crashed": "while the engine crashes",
    "timeout": "while the engine hangs",
    "passed": "if a value is wrong",
}


@dataclass(frozen=True)
class Script:
    text: str
    result: Result
    """Of the run that was recorded."""
    signs: tuple[str, ...]
    """What it prints if it fails as that run did."""


def write_script(
    journal: str, case: Case, variant: Variant, result: Result, spec: BackendSpec, info: BackendInfo
) -> Script:
    recording = Recording(journal, guarded=result.status == "wrong")
    module, checks = recording.module, Checks(recording, case, variant, result)
    checks.add_comparisons()
    prune(recording)
    hoist(recording)
    merge_traces(recording, module.body)
    open_top_scopes(recording)
    module.body = checks.body(spec.timeout)

    packages = {path.partition(".")[0] for path, _, _ in recording.imports}
    settings = [
        f"os.environ[{name!r}] = {os.environ[name]!r}"
        for name, readers in SETTINGS.items()
        if name in os.environ and packages.intersection(readers)
    ]
    imports = Imports(recording)
    imports.visit(module)
    imports.visit(ast.parse("\n".join(settings)))
    pass_names_on(recording)
    Inliner(recording).block(module.body)
    name_variables(recording, imports.names)
    _spell_out(module)

    standard, others = imports.lines()
    parts = [[_heading(result, spec, info), *standard, *settings], others, _paragraphs(module)]
    text = "\n\n".join("\n".join(part) for part in parts if part)
    return Script(f"{text}\n", result, tuple(checks.signs))


def _heading(result: Result, spec: BackendSpec, info: BackendInfo) -> str:
    setting = ", ".join([info.device, *(f"{key}={value}" for key, value in spec.options.items())])
    lines = [
        f"{result.id}: {result.about}".removesuffix(": "),
        f"{spec.name.rpartition(':')[2]} {info.version} ({setting}), NumPy {info.numpy}. "
        f"Exits with 1 {FAULTS[result.status]}.",
    ]
    text = "\n".join(textwrap.fill(one_line(line), 120) for line in lines)
    return '"""' + text.replace("\\", "\\\\").replace('"', '\\"') + '"""'


def _paragraphs(module: ast.Module) -> list[str]:
    """The module's lines, with a blank one after each function at the top, and none in it."""
    lines = []
    for statement in ast.fix_missing_locations(module).body:
        text = re.sub(r"\n\n(?= +(def |class |@))", "\n", ast.unparse(statement))
        lines += [text, ""] if isinstance(statement, ast.FunctionDef | ast.ClassDef) else [text]
    return lines


def _spell_out(module: ast.Module) -> None:
    """Write slices and a model's text as people do."""
    for node in list(ast.walk(module)):
        match node:
            case ast.Subscript(_, index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                for part in parts:
                    if isinstance(part, ast.Call) and syntax.name_of(part.func) == "slice":
                        bounds = [None if ast.unparse(b) == "None" else b for b in part.args]
                        syntax.replace(node, part, ast.Slice(*bounds) if bounds[2:] else part)
            case ast.Assign(_, ast.Constant(str(text))) if re.fullmatch(r"[\n -~]*\n", text):
                escaped = text.replace("\\", "\\\\").replace('"""', '\\"' * 3)
                node.value = syntax.verbatim(f'"""\\\n{escaped}"""')
