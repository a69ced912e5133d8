"""Runs the whole suite on each faulty engine, and writes the table in docs/faults.md."""

import sys
from pathlib import Path

from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from gradspec.suite import load_suite
from gradspec_backends.faulty import FAULTS

PAGE = Path(__file__).parents[1] / "docs" / "faults.md"
MARK = "<!-- The rest is written by tools/update_faults.py. -->"
EXAMPLES = 3


def catching(fault, cases):
    """The cases of which some item fails on the faulty engine."""
    spec = BackendSpec("faulty", options={"fault": fault.name}, isolation="none")
    with Runner(spec) as runner:
        for case in cases:
            # Of the dtypes, the most precise shows the most.
            named = {variant.name: variant for variant in case.variants}
            chosen = {named.get("f64", case.variants[0]).name, "ops"} & named.keys()
            if any(check(runner, case, named[name]).status != "passed" for name in chosen):
                yield case


def is_about(case, fault):
    return not set(fault.breaks).isdisjoint(case.rules)


def row(fault, cases):
    caught = list(catching(fault, cases))
    about = sorted(
        (case for case in caught if is_about(case, fault)),
        key=lambda case: len(case.variants[0].program.source),
    )
    examples = ", ".join(f"`{case.name}`" for case in about[:EXAMPLES]) or "**none**"
    rules = ", ".join(f"`{rule}`" for rule in fault.breaks)
    print(f"{fault.name}: {len(caught)} cases, {len(about)} about it", file=sys.stderr)
    return f"| `{fault.name}` | {fault.about} | {rules} | {len(caught)} | {examples} |"


def tables(cases):
    yield f"{len(FAULTS)} faulty engines, each against {len(cases)} cases."
    for area in dict.fromkeys(fault.area for fault in FAULTS.values()):
        yield f"\n## {area.capitalize()}\n"
        yield "| Fault | What goes wrong | Breaks | Cases that fail | Shortest that cite the rule |"
        yield "|---|---|---|--:|---|"
        yield from (row(fault, cases) for fault in FAULTS.values() if fault.area == area)


if __name__ == "__main__":
    introduction, _, _ = PAGE.read_text(encoding="utf-8").partition(MARK)
    generated = "\n".join(tables(load_suite()))
    PAGE.write_text(f"{introduction}{MARK}\n\n{generated}\n", encoding="utf-8")
