"""`gradspec new-backend`: write an installable adapter to start from."""

from __future__ import annotations

import argparse
import json
import re
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from gradspec.registry import installed_backends
from gradspec.suite import SUITE_VERSION
from gradspec_cli.main import CommandError


class Template(NamedTuple):
    about: str
    dependencies: tuple[str, ...]


TEMPLATES = {
    "interpreter": Template("evaluates each op with NumPy, forward only", ("numpy",)),
    "graph": Template("builds a graph once and differentiates it, in TensorFlow", ("tensorflow",)),
    "onnx": Template("loads ONNX models, in ONNX Runtime", ("onnx", "onnxruntime")),
    "stablehlo": Template(
        "compiles StableHLO, with IREE", ("jax", "iree-base-compiler", "iree-base-runtime")
    ),
}
"""Each has an adapter and its expectations in `starter/`, under its name."""

LAYOUT = {
    "{template}.py": "{package}/__init__.py",
    "{template}.yaml.in": "{package}/expectations.yaml",
    "pyproject.toml.in": "pyproject.toml",
    "workflow.yml.in": ".github/workflows/conformance.yml",
}
"""Each file of `starter/`, and where it goes."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="what --backend will call it")
    parser.add_argument("--out", type=Path, metavar="DIR", help="the folder (default: ./NAME)")
    parser.add_argument(
        "--template",
        choices=TEMPLATES,
        default="interpreter",
        help="; ".join(f"{name} {template.about}" for name, template in TEMPLATES.items())
        + " (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    name, folder = args.name, args.out or Path(args.name)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise CommandError(f"'{name}' must be a letter, then letters, digits, '-' or '_'")
    if name in installed_backends():
        raise CommandError(f"a backend named '{name}' is installed already")
    package = f"{name.lower().replace('-', '_')}_gradspec"
    targets = {
        source.format(template=args.template): folder / path.format(package=package)
        for source, path in LAYOUT.items()
    }
    if taken := [str(target) for target in targets.values() if target.exists()]:
        raise CommandError(f"{taken[0]} exists, so nothing was written; choose another --out")
    words = {
        "@NAME@": name,
        "@PACKAGE@": package,
        "@DEPENDENCIES@": json.dumps(["gradspec", *TEMPLATES[args.template].dependencies]),
        "@SUITE@": str(SUITE_VERSION),
        "@GRADSPEC@": _requirement(),
        "StarterBackend": "".join(map(str.capitalize, re.split("[-_]", name))) + "Backend",
    }
    for source, target in targets.items():
        text = (files("gradspec_cli") / "starter" / source).read_text(encoding="utf-8")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(re.sub("|".join(words), lambda m: words[m[0]], text), encoding="utf-8")
        print(f"wrote {target}")
    place = folder if folder.is_absolute() else f"./{folder}"
    print(f"\nnext:\n    pip install -e {place}\n    pytest --backend={name}")
    return 0


def _requirement() -> str:
    """What CI installs to get this very gradspec: a commit, if it came from a repository."""
    installed = distribution("gradspec")
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if source := origin.get("vcs_info"):
        return f"{source['vcs']}+{origin['url']}@{source['commit_id']}"
    if origin:  # A local folder or wheel: CI cannot see it, and an index may hold a namesake.
        return "${GRADSPEC:?set the repository variable GRADSPEC to what pip should install}"
    return f"gradspec=={installed.version}"
