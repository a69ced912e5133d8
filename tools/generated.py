"""The parts of doc pages that scripts write, each between a pair of comments."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Sequence[object]) -> str:
        return "| " + " | ".join(str(cell).replace("|", r"\|") for cell in cells) + " |\n"

    return line(header) + "|---" * len(header) + "|\n" + "".join(map(line, rows))


def filled(text: str, **sections: Iterable[str]) -> str:
    """`text` with each named section's paragraphs in place of what it held."""
    for name, paragraphs in sections.items():
        start, end = f"<!-- generated: {name} -->\n", "<!-- end -->"
        found = re.search(f"{start}(.*?){end}", text, re.DOTALL)
        if not found:
            raise SystemExit(f"the page lacks the markers {start.strip()} and {end}")
        text = text[: found.start(1)] + "\n".join(["", *paragraphs, ""]) + text[found.end(1) :]
    return text


def fill(page: Path, **sections: Iterable[str]) -> None:
    page.write_text(filled(page.read_text("utf-8"), **sections), "utf-8")
