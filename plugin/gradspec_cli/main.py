"""Dispatches to one module per command. Each has `configure(parser)` and `run(args) -> int`."""

from __future__ import annotations

import argparse
import importlib
import sys
from collections.abc import Sequence
from importlib.metadata import version

from gradspec import LoadError
from gradspec.text import printable

COMMANDS = {
    "accept": "update an expectations file from results files",
    "backends": "list the installed backends",
    "check": "validate case files without running them",
    "compare": "show what broke, what was fixed and what got slower between runs",
    "export": "write cases as ONNX or StableHLO tests that need no gradspec",
    "fuzz": "try generated programs on a backend, and save its failures as cases",
    "merge": "join the results files of shards",
    "new-backend": "write an adapter package to start from",
    "nightly": "run backends, add to their history and rebuild the site",
    "record": "fill in missing expected values from the oracle",
    "reduce": "shrink a failing case, and name its first wrong value",
    "report": "build a static site from results",
    "repro": "write a script that shows a failure in the engine's own API",
    "show": "print a case's IR",
    "triage": "group a run's failures by likely cause",
    "verify": "check expected values against the oracle and finite differences",
}


class CommandError(Exception):
    """The command cannot do as it was asked. Printed without a traceback; the exit status is 2."""


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="gradspec")
    parser.add_argument("--version", action="version", version=version("gradspec"))
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if arguments[:1] == [name]:  # Import only the chosen one: some take seconds to load.
            module = importlib.import_module(f"gradspec_cli.{name.replace('-', '_')}")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(arguments)
    try:
        return int(args.run(args))
    except (CommandError, LoadError, OSError) as error:
        print(printable(f"gradspec: {error}"), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
