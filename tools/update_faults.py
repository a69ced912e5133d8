"""Runs the whole suite on each faulty engine, and writes the tables of docs/faults.md."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence

from generated import DOCS, fill, table

from gradspec.case import Case
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import load_suite
from gradspec_backends.faulty import FAULTS
from gradspec_backends.faulty.fault import Fault

PAGE = DOCS / "faults.md"
HEADER = ("Fault", "What goes wrong", "Breaks", "Cases that fail", "Shortest that cite the rule")
EXAMPLES = 3


def catching(fault: Fault, cases: Iterable[Case]) -> Iterator[Case]:
    """The cases of which some item fails on the faulty engine."""
    spec = BackendSpec("faulty", options={"fault": fault.name}, isolation="none")
    with Runner(spec) as runner:
        for case in cases:
            # Of the dtypes, the most precise shows the most, and bf16 has faults of its own.
            named = {variant.name: variant for variant in case.variants}
            chosen = {named.get("f64", case.variants[0]).name, "bf16", "ops"} & named.keys()
            if any(check(runner, case, named[name]).status != "passed" for name in chosen):
                yield case


def is_about(case: Case, fault: Fault) -> bool:
    return not set(fault.breaks).isdisjoint(case.rules)


def row(fault: Fault, cases: Sequence[Case]) -> tuple[object, ...]:
    caught = list(catching(fault, cases))
    about = sorted(
        (case for case in caught if is_about(case, fault)),
        key=lambda case: len(case.variants[0].program.source),
    )
    print(f"{fault.name}: {len(caught)} cases, {len(about)} about it", file=sys.stderr)
    examples = ", ".join(f"`{case.name}`" for case in about[:EXAMPLES]) or "**none**"
    rules = ", ".join(f"`{rule}`" for rule in fault.breaks)
    return f"`{fault.name}`", fault.about, rules, len(caught), examples


def tables(cases: Sequence[Case]) -> Iterator[str]:
    yield f"{len(FAULTS)} faulty engines, each against {len(cases)} cases.\n"
    for area in dict.fromkeys(fault.area for fault in FAULTS.values()):
        rows = (row(fault, cases) for fault in FAULTS.values() if fault.area == area)
        yield f"### {area.capitalize()}\n\n{table(HEADER, rows)}"


if __name__ == "__main__":
    fill(PAGE, faults=tables(load_suite()))
