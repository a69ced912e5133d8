"""The static site: one page that needs no server and no network, and a badge for each backend."""

from __future__ import annotations

import base64
import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlencode

import jinja2
from markupsafe import Markup

from gradspec.casefile.files import rules, strict_rules
from gradspec.documents.storage import write_atomically
from gradspec.results.records import Run
from gradspec.text import counted, percent
from gradspec_reports import charts, units
from gradspec_reports.changes import compare
from gradspec_reports.headline import headline
from gradspec_reports.history import History, Series, label_runs
from gradspec_reports.matrix import matrix
from gradspec_reports.speeds import speeds
from gradspec_reports.standings import Standing, standings
from gradspec_reports.text import MARKS

STATUS_MARKS = {
    "passed": "✓",
    "wrong": "≠",
    "error": "!",
    "crashed": "✗",
    "timeout": "∞",
    "unsupported": "\N{EN DASH}",
}
BADGE_COLOURS = {1.0: "#1a7f37", 0.9: "#4d7c0f", 0.6: "#9a6700", 0.0: "#bc4c00"}
BROKEN_COLOUR = "#cf222e"


def write_site(history: History, folder: Path) -> Path:
    """Gives the page's path. Each file is replaced whole, and no other file is touched."""
    for standing in standings(history.series):
        write_atomically(folder / _badge_file(standing.label), _badge(standing))
    write_atomically(folder / "index.html", render_page(history, badges=True))
    return folder / "index.html"


def write_run_page(run: Run, path: Path) -> None:
    history = History()
    history.add(label_runs([run]))
    write_atomically(path, render_page(history))


def render_page(history: History, *, badges: bool = False) -> str:
    comparisons = [compare(entries) for entries in history.series.values()]
    runs = {key: entries[-1].load() for key, entries in history.series.items()}
    scored, script = standings(history.series), _asset("page.js")
    left_out = history.left_out()
    fresh = [each for each in comparisons if each.series not in left_out]
    template = _templates().get_template("page.html")
    return template.render(
        comparisons=sorted(fresh, key=lambda each: not each.regressed),
        headline=headline(comparisons, runs, left_out),
        left_out=lambda label, kind: left_out.get(Series(label, kind)),
        newest=max(runs.values(), key=lambda run: run.started),
        skipped=history.skipped,
        standings=scored,
        areas=sorted({area for standing in scored for area in standing.areas}),
        speeds=speeds(history.series),
        strict_rules=strict_rules(),
        data=matrix(runs, fresh, left_out) | {"marks": STATUS_MARKS, "rules": rules()},
        badges=badges,
        style=_asset("page.css"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _badge(standing: Standing) -> Markup:
    values = standing.values
    if standing.broken or not values.total:
        text, colour = "broken" if standing.broken else "no score", BROKEN_COLOUR
    else:
        text = f"{values.passed}/{values.total}"
        colour = next(
            c for least, c in BADGE_COLOURS.items() if values.passed >= least * values.total
        )
    template = _templates().get_template("badge.svg")
    return Markup(template.render(left=f"gradspec {standing.label}", right=text, colour=colour))


def _badge_file(label: str) -> str:
    """A label that is no plain file name gets a hash, so that two never share a file."""
    name = re.sub(r"[^\w.-]+", "-", label, flags=re.ASCII).strip("-.")[:80]
    suffix = "" if name == label else f"-{hashlib.sha256(label.encode()).hexdigest()[:6]}"
    return f"badges/{name}{suffix}.svg"


def _asset(name: str) -> Markup:
    return Markup((files(__package__) / "templates" / name).read_text("utf-8"))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gradspec_reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals |= {
        "charts": charts,
        "units": units,
        "counted": counted,
        "percent": percent,
        "badge": _badge,
        "badge_file": _badge_file,
        "marks": MARKS | STATUS_MARKS,
        "link": lambda view, **state: f"#{view}?{urlencode(state)}",
    }
    return environment
