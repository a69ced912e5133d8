"""`gradspec repro`: write a script that shows a failure in the engine's own API."""

from __future__ import annotations

import argparse
import textwrap
from pathlib import Path

from gradspec.harness.judge import check
from gradspec.harness.runner import Runner, StartupError
from gradspec.results.records import Result
from gradspec.suite import find_case
from gradspec.text import one_line, printable
from gradspec_cli.backend_options import add_backend_options, backend_spec
from gradspec_cli.case_paths import add_case_id
from gradspec_cli.main import CommandError
from gradspec_tools.repro.running import script_for, try_script
from gradspec_tools.repro.syntax import NoScript

SHOWN_LINES = 12


def configure(parser: argparse.ArgumentParser) -> None:
    add_case_id(parser)
    parser.add_argument("--out", required=True, type=Path, metavar="FILE.py", help="the script")
    add_backend_options(parser)


def run(args: argparse.Namespace) -> int:
    """The status is 0 if the script does what the item does, and 1 if it does not."""
    if args.out.suffix != ".py":
        raise CommandError(f"--out must name a .py file, not {args.out}")
    case, variant = find_case(args.id)
    spec = backend_spec(args)
    try:
        with Runner(spec) as runner:
            result = check(runner, case, variant)
            script = script_for(runner, case, variant, result)
    except StartupError as error:
        raise CommandError(str(error)) from None
    except NoScript as error:
        raise CommandError(f"no script for {case.name}[{variant.name}]: {error}") from None
    args.out.parent.mkdir(parents=True, exist_ok=True)
    args.out.write_text(script.text, "utf-8")
    print(_outcome(result))
    print(printable(f"wrote {args.out}, of {len(script.text.splitlines())} lines"), flush=True)

    trial = try_script(args.out, spec)
    ending = printable(trial.output).rstrip().splitlines()[-SHOWN_LINES:]
    print(textwrap.indent("\n".join(ending), "    "))
    if script.result.status != result.status:
        print(f"It does not reproduce: while it was recorded, {_outcome(script.result)}")
    elif not trial.repeats(script):
        print(f"It does not reproduce: the script exits with {trial.status}, as shown above.")
    elif result.status == "passed":
        print("There is no fault to reproduce: the script passes too.")
    else:
        print("It reproduces: the script fails in the same way, and exits with 1.")
    return 0 if script.result.status == result.status and trial.repeats(script) else 1


def _outcome(result: Result) -> str:
    if result.status == "passed":
        return one_line(f"{result.id} passed")
    return one_line(f"{result.id}: {result.outcome}: {result.headline}")
