"""`gradspec backends`: list the installed backends, and on request try to start them."""

from __future__ import annotations

import argparse

from gradspec.harness.runner import Runner, StartupError
from gradspec.registry import installed_backends
from gradspec_cli.backend_options import add_backend_options, backend_spec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With --backend, start that one and show what it declares."
    add_backend_options(parser, repeatable=True)


def run(args: argparse.Namespace) -> int:
    if not args.backend:
        installed = installed_backends()
        width = max(map(len, installed), default=0)
        for name, target in installed.items():
            print(f"{name:<{width}}  {target}")
        return 0
    status = 0
    for name in args.backend:
        try:
            with Runner(backend_spec(args, name=name)) as runner:
                info = runner.info
        except StartupError as error:
            print(error)
            status = 1
            continue
        print(f"{name} {info.version} on {info.device} (Python {info.python}, NumPy {info.numpy})")
        for kind, reasons in (("unsupported", info.unsupported), ("emulated", info.emulated)):
            for feature, reason in sorted(reasons.items()):
                print(f"  {kind} {feature}: {reason}")
        if info.expectations:
            print(f"  expectations: {info.expectations}")
    return status
