"""`gradspec show`: print a case's IR."""

from __future__ import annotations

import argparse

from gradspec import NoGradient
from gradspec.suite import find_case
from gradspec_cli.case_paths import add_case_id
from gradspec_cli.main import CommandError


def configure(parser: argparse.ArgumentParser) -> None:
    add_case_id(parser)
    parser.add_argument(
        "--backward", action="store_true", help="print the reference engine's IR after autodiff"
    )


def run(args: argparse.Namespace) -> int:
    case, variant = find_case(args.id)
    program = variant.program
    if args.backward:
        from gradspec_reference import differentiate  # Only here: it imports torch.

        try:
            program = differentiate(program)
        except NoGradient as error:
            raise CommandError(f"'{case.name}' has no backward: {error}") from None
    print(program)
    return 0
