"""Shipped adapters use only what a vendor may use."""

import ast
import importlib.util
from pathlib import Path

import pytest

import gradspec_backends

PUBLIC_MODULES = (
    "gradspec",
    "gradspec.adapting",
    "gradspec_reference",
    "gradspec_backends.onnx",
    "gradspec_backends.stablehlo",
)
BASES = ("onnx", "stablehlo")
"""A base may share code with its siblings, since vendors only subclass it."""
NOT_ADAPTERS = ("eager", "faulty", "__pycache__")
ADAPTERS = [
    folder
    for folder in sorted(Path(gradspec_backends.__file__).parent.iterdir())
    if folder.is_dir() and folder.name not in NOT_ADAPTERS
]


def imports(folder):
    """Each (module, name) that the folder's files import; the name is None for a whole module."""
    for file in folder.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((node.module, alias.name) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((alias.name, None) for alias in node.names)


def public_names(module):
    """Read from the source, since a base imports a library that only its engines have."""
    source = Path(importlib.util.find_spec(module).origin).read_text("utf-8")
    [names] = (
        node.value
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    )
    return ast.literal_eval(names)


@pytest.mark.parametrize("folder", ADAPTERS, ids=lambda folder: folder.name)
def test_an_adapter_imports_only_public_names(folder):
    own = "gradspec_backends" if folder.name in BASES else f"gradspec_backends.{folder.name}"
    ours = [
        (module, name)
        for module, name in imports(folder)
        if module.startswith("gradspec") and not f"{module}.".startswith(f"{own}.")
    ]
    assert ours
    for module, name in ours:
        assert module in PUBLIC_MODULES
        assert name in public_names(module)
