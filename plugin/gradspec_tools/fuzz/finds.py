"""Groups failures by likely cause, and writes each group's smallest as a case file."""

from __future__ import annotations

import hashlib
import re
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from gradspec.case import Expected, Step
from gradspec.casefile import format_value
from gradspec.ir.program import Program
from gradspec.ir.types import DTYPES
from gradspec_tools.fuzz.referee import Verdict
from gradspec_tools.fuzz.sample import Sample

DIGITS = 12
INCIDENTAL = frozenset(
    """constant declare add subtract multiply negative sum sin tanh less greater equal remainder
    logical_and astype gradient read read_state array_length""".split()  # noqa: SIM905
).union(DTYPES)
"""The features that most programs need whatever the fault, or that another one implies."""


def traits(sample: Sample) -> frozenset[str]:
    return sample.program.features - INCIDENTAL


@dataclass
class Find:
    """A shrunk failure, which stands for all those that look like it."""

    verdict: Verdict
    number: int
    """The number of the program that it was shrunk from."""
    folder: Path
    failures: int = 1
    suspects: int = 1
    """The programs tried that have all its traits, whether they failed or not."""
    reproduced: bool = True
    """Whether it failed again in a fresh worker."""

    @property
    def traits(self) -> frozenset[str]:
        return traits(self.verdict.sample)

    @property
    def is_telling(self) -> bool:
        """Whether its symptom is an error's own message, and so names the cause by itself."""
        return self.verdict.symptom.startswith("error")

    @property
    def loses_worker(self) -> bool:
        return self.verdict.symptom.startswith(("crashed", "timeout"))

    def has_symptom_of(self, verdict: Verdict) -> bool:
        return (self.verdict.outcome, self.verdict.symptom) == (verdict.outcome, verdict.symptom)

    def explains(self, verdict: Verdict) -> bool:
        """Whether a failure has its symptom, and all that its program needs to show it."""
        has_traits = self.is_telling or self.traits <= traits(verdict.sample)
        return self.has_symptom_of(verdict) and has_traits

    @property
    def name(self) -> str:
        sample, result = self.verdict.sample, self.verdict.result
        assert result is not None
        kind = "ours" if self.verdict.outcome == "ours" else result.status
        digest = hashlib.sha256(sample.key.encode()).hexdigest()[:6]
        words = sorted(self.traits, key=lambda name: (not name.startswith("grad_"), name))
        return "_".join([kind, *words[:2], digest])

    @property
    def file(self) -> Path:
        """A fault of gradspec's own goes in a text file, which a replay of the folder skips."""
        return self.folder / (self.name + (".txt" if self.verdict.outcome == "ours" else ".yaml"))

    def case_file(self, backend: str, seed: int) -> str:
        """The find as a case. Where the oracle gave no values, it has blanks to record."""
        verdict, result = self.verdict, self.verdict.result
        assert result is not None
        who = backend if verdict.outcome == "failed" else "reference" if verdict.case else "eager"
        said = f"{who}: {result.status} in {result.phase}: {result.message}".splitlines()
        lines = [
            f"# Shrunk from program {self.number} of seed {seed}.",
            *(f"# {_printable(line)}".rstrip() for line in said[:12]),
            f"{self.name}:",
            "  program: |",
            textwrap.indent(verdict.sample.source, "    "),
            f"  dtypes: [{verdict.sample.dtype}]",
            *_checks(verdict),
        ]
        return "\n".join(lines) + "\n"


def _printable(line: str) -> str:
    return re.sub(r"[^ -~]", " ", line)[:200]


def _checks(verdict: Verdict) -> Iterator[str]:
    case, job = verdict.case, verdict.sample.job
    if case and case.raises:
        yield f"  raises: {case.raises}"
    yield "  steps:"
    if case:
        written = [_step(step, job.program) for step in case.variants[0].steps]
    else:
        written = [
            _step(Step(step.feed, rewind=step.rewind), job.program)
            | {"fetch": _mapping(dict.fromkeys(step.fetch, "null"))}
            | {"state": _mapping(dict.fromkeys(step.state, "null"))}
            for step in job.steps
        ]
    for keys in written:
        lines = [f"{key}: {text}" for key, text in keys.items() if text] or ["{}"]
        yield "    - " + "\n      ".join(lines)


def _step(step: Step, program: Program) -> dict[str, str | None]:
    def expected(values: Mapping[str, Expected]) -> str | None:
        return _mapping({k: format_value(x.value, digits=DIGITS) for k, x in values.items()})

    # f32 holds 7 digits, so 6 give back the hundredths that were drawn.
    feed = {name: format_value(step.feed[name], digits=6) for name in program.inputs}
    return {
        "rewind": f"[{', '.join(step.rewind)}]" if step.rewind else None,
        "feed": _mapping(feed),
        "raises": step.raises,
        "fetch": expected(step.fetch),
        "state": expected(step.state),
    }


def _mapping(texts: Mapping[str, str]) -> str | None:
    return f"{{{', '.join(f'{name}: {text}' for name, text in texts.items())}}}" if texts else None
