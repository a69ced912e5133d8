"""`gradspec reduce`: shrink a failing case, and name its first wrong value."""

from __future__ import annotations

import argparse
import shlex
import textwrap
from contextlib import suppress
from pathlib import Path

from gradspec.case import Case, Variant
from gradspec.casefile import load_text
from gradspec.casefile.files import SUFFIXES
from gradspec.documents.storage import write_atomically
from gradspec.harness.judge import check
from gradspec.harness.runner import Runner, StartupError
from gradspec.results.explain import explain, headline
from gradspec.results.records import Result
from gradspec.suite import find_case
from gradspec.text import printable
from gradspec_cli.backend_options import add_backend_options, backend_spec
from gradspec_cli.case_paths import add_case_id
from gradspec_cli.main import CommandError
from gradspec_tools.fuzz.case_text import PROGRAM_KEY, case_text, replay_command, said
from gradspec_tools.fuzz.referee import Referee, Verdict
from gradspec_tools.reduce.locating import Locator
from gradspec_tools.reduce.reducing import Irreducible, shrinker_for
from pytest_gradspec.flags import seconds


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add_case_id(parser)
    add_backend_options(parser)
    add("--out", type=Path, required=True, metavar="FILE", help="the case file to write")
    add("--seconds", type=seconds, default=300.0, metavar="N", help="the most (default: 300)")


def run(args: argparse.Namespace) -> int:
    case, variant = find_case(args.id)
    if args.out.suffix not in SUFFIXES:
        raise CommandError(f"--out must name a .yaml file, not {args.out}")
    if args.out.exists() and not _is_a_reduction(args.out, case):
        raise CommandError(f"{args.out} exists and is no earlier reduction; name another file")
    try:
        with Runner(backend_spec(args)) as backend:
            variants = [variant] if args.id.endswith("]") else list(case.variants)
            _reduce(backend, case, _failing(backend, case, variants), args)
    except StartupError as error:
        raise CommandError(str(error)) from None
    except Irreducible as error:
        raise CommandError(f"cannot reduce {case.name}: {error}") from None
    return 0


def _is_a_reduction(file: Path, case: Case) -> bool:
    return not file.samefile(case.file) and file.read_bytes().startswith(b"# Reduced from ")


def _failing(backend: Runner, case: Case, variants: list[Variant]) -> Variant:
    for variant in variants:
        result = check(backend, case, variant)
        if result.is_fault:
            print(printable(f"{result.key}: {headline(result)}"), flush=True)
            return variant
    raise Irreducible(f"it does not fail on {backend.spec.name} ({headline(result)})")


def _reduce(backend: Runner, case: Case, variant: Variant, args: argparse.Namespace) -> None:
    shrinker = shrinker_for(backend, Referee(), case, variant)
    lines, finished = shrinker.best.sample.lines, False
    with suppress(KeyboardInterrupt):
        finished = shrinker.shrink(args.seconds)
    verdict, name = shrinker.best, case.name.removesuffix("_reduced") + "_reduced"
    comments = [
        f"Reduced from {case.name}[{variant.name}].",
        *said(f"{backend.spec.name} {backend.info.version}", verdict),
        f"Replay: {replay_command(backend, args.out)}",
    ]
    text = case_text(name, verdict, comments, case.tolerance)
    write_atomically(args.out, text)
    cut_short = "" if finished else ", and stopped early; reduce the new file to go on"
    print(f"from {lines} lines to {verdict.sample.lines} in {shrinker.tries} tries{cut_short}\n")

    backend.retire()
    (saved,) = load_text(text, args.out)
    result = check(backend, saved, saved.variants[0])
    if result.status == "passed":
        print(textwrap.indent(verdict.sample.source, "    "))
        print("\nit passes in a fresh worker: it is flaky, or needs what ran before it")
    else:
        print(explain(result))
    if result.is_silently_wrong:
        print(printable(f"\n{_first_wrong(backend, verdict, result, saved, text)}"))
    flags = shlex.join([f"{args.out}::{name}", *backend.spec.command_arguments()])
    print(printable(f"\nwrote {args.out}\nas a script: gradspec repro {flags} --out bug.py"))


def _first_wrong(backend: Runner, verdict: Verdict, result: Result, saved: Case, text: str) -> str:
    locator = Locator(backend, verdict.sample.job, saved.tolerance)
    what, line, difference, is_certain = locator.culprit(result.mismatches[0])
    lines = [f"first wrong value, in {difference.phase}: {what}"]
    if line:
        file = text.splitlines()
        line += file.index(PROGRAM_KEY) + 1
        lines.append(f"    {saved.file}:{line}: {file[line - 1].strip()}")
    lines.append(f"    {difference.summary}")
    if not is_certain:
        lines.append(
            "    no earlier value could be seen to differ; fetching one may hide the fault"
        )
    return "\n".join(lines)
