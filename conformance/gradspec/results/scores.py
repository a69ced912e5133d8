"""Scores. Only `passed` counts, out of everything that was selected."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from gradspec.results.records import AUTODIFF, LEVELS, STATUSES, Level, Result, Run, Status
from gradspec.text import percent, printable

SHOWN_GAPS = 15


@dataclass(frozen=True)
class Score:
    counts: Counter[Status]
    silently_wrong: int
    emulated: int
    """Passes that rest on an emulation, and not on a borrowed autodiff."""
    autodiff: int
    """Passes that rest on a borrowed autodiff."""
    autodiff_emulated: int
    """Those of them that rest on another emulation too."""
    loosened: int
    """Passes under a tolerance override."""
    retried: int
    """Passes on a rerun, which only older results have."""

    @property
    def passed(self) -> int:
        return self.counts["passed"]

    @property
    def native(self) -> int:
        return self.passed - self.emulated - self.autodiff

    @property
    def total(self) -> int:
        return self.counts.total()


def score(results: Iterable[Result]) -> Score:
    results = list(results)
    passes = [result for result in results if result.status == "passed"]
    lowered = [result for result in passes if AUTODIFF in result.emulations]
    return Score(
        Counter(result.status for result in results),
        silently_wrong=sum(result.is_silently_wrong for result in results),
        emulated=sum(bool(result.emulations) for result in passes) - len(lowered),
        autodiff=len(lowered),
        autodiff_emulated=sum(len(result.emulations) > 1 for result in lowered),
        loosened=sum(result.tolerance is not None for result in passes),
        retried=sum(result.first_attempt is not None for result in passes),
    )


def split_ops(results: Sequence[Result]) -> tuple[list[Result], list[Result]]:
    """The value items and the `ops` items, which score apart."""
    return [r for r in results if r.variant != "ops"], [r for r in results if r.variant == "ops"]


def by_area(results: Iterable[Result]) -> dict[str, Score]:
    areas = defaultdict(list)
    for result in results:
        areas[result.area].append(result)
    return {area: score(areas[area]) for area in sorted(areas)}


def by_level(results: Sequence[Result]) -> dict[Level, Score]:
    """Empty for older results, which have no levels."""
    parts = {level: [result for result in results if result.level == level] for level in LEVELS}
    return {level: score(part) for level, part in parts.items() if part}


def gaps(run: Run) -> list[tuple[str, int, int]]:
    """What is missing, how many items need it, and how many need nothing else; largest first."""
    needed: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    for result in run.results:
        if result.status == "unsupported":
            causes = [f"{name}: {run.backend.unsupported.get(name, '')}" for name in result.missing]
            needed.update(causes or [result.headline])
            if len(causes) <= 1:
                alone.update(causes or [result.headline])
    return sorted(((c, n, alone[c]) for c, n in needed.items()), key=lambda row: (-row[1], row[0]))


def emulations(run: Run) -> list[tuple[str, int]]:
    """What is emulated, and how many passes rest on it; largest first."""
    passes = (result for result in run.results if result.status == "passed")
    used = Counter(f"{name}: {how}" for r in passes for name, how in r.emulations.items())
    return used.most_common()


def format_scores(run: Run, *, verbose: bool = False) -> list[str]:
    values, ops = split_ops(run.results)
    levels = by_level(values)
    totals: dict[str, Score] = dict(levels.items()) if "strict" in levels else {}
    totals |= {name: score(part) for name, part in (("values", values), ("ops", ops)) if part}
    rows = [*by_area(values).items(), *((f"all {name}", s) for name, s in totals.items())]
    lines = [_silently_wrong(totals["values"], levels), ""] if values else []
    lines += format_table(
        ("area", *STATUSES, "total"),
        [(name, *(s.counts[status] for status in STATUSES), s.total) for name, s in rows],
    )
    if missing := gaps(run):
        shown = missing if verbose else missing[:SHOWN_GAPS]
        lines += ["", "unsupported, by what is missing (items; those that lack nothing else):"]
        lines += [f"{needed:>6} {alone:>6}  {cause[:160]}" for cause, needed, alone in shown]
        if len(shown) < len(missing):
            lines.append(f"       and {len(missing) - len(shown)} more; -v lists them")
    lines += ["", *(f"{name}: {_sentence(s, run.complete)}" for name, s in totals.items())]
    lines += [f"  emulated in {count}: {what}" for what, count in emulations(run)]
    if not run.complete:
        lines.append(f"incomplete: {len(run.results)} results, of {run.selected} selected items")
    return list(map(printable, lines))


def _silently_wrong(values: Score, levels: Mapping[Level, Score]) -> str:
    text = f"silently wrong values: {values.silently_wrong} of {values.total} items"
    if values.silently_wrong and levels:
        text += f" ({', '.join(f'{s.silently_wrong} {level}' for level, s in levels.items())})"
    return text


def _sentence(score: Score, complete: bool) -> str:
    text = f"{score.passed} of {score.total} passed"
    if complete:
        text += f" ({percent(score.passed, score.total)})"
    if score.autodiff:
        text += f"; {score.native} natively, {score.emulated} by emulation"
        text += f" and {score.autodiff} on a borrowed autodiff"
        text += f" ({score.autodiff_emulated} of those by emulation too)"
    elif score.emulated:
        text += f"; {score.native} natively and {score.emulated} by emulation"
    if score.loosened:
        text += f"; {score.loosened} under a tolerance override"
    if score.retried:
        text += f"; {score.retried} only on a rerun"
    return text


def format_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> list[str]:
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells
    ]
