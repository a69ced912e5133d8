"""Rewrites the generated tables of docs/spec.md: the rules, the ops and the features."""

from __future__ import annotations

from collections.abc import Iterator

from generated import DOCS, filled, table

from gradspec.analysis.features import FEATURES
from gradspec.ir.signature import REQUIRED, Signature
from gradspec.ir.table import GROUPS
from gradspec.ir.types import DTYPES, FLOATS, INTEGERS, NUMBERS
from gradspec.language.expressions import FORMS
from gradspec.suite import rules, strict_rules

SPEC = DOCS / "spec.md"

TOPICS = {
    "Ops": ("op", "ragged", "sparse", "batch-norm", "dropout", "model"),
    "Indexing": ("index", "sort"),
    "Steps": ("step",),
    "Gradients": ("grad",),
    "Pruning": ("prune",),
    "Regions": ("region", "branch", "loop"),
    "Arrays": ("array",),
    "State": ("state", "optimizer"),
    "Readers": ("reader",),
    "Places": ("parallel",),
    "Calls and recomputation": ("call", "recompute"),
    "Custom gradients": ("custom",),
    "Forward mode": ("jvp",),
    "Mapping over rows": ("vmap",),
}
"""The heading of the rules whose ids start with each prefix."""

DTYPE_NAMES: dict[tuple[str, ...], str] = {
    DTYPES: "any",
    NUMBERS: "number",
    FLOATS: "float",
    INTEGERS: "integer",
    ("bool",): "bool",
}


def rule_tables() -> Iterator[str]:
    topic_of = {prefix: topic for topic, prefixes in TOPICS.items() for prefix in prefixes}
    rows: dict[str, list[tuple[str, str, str]]] = {topic: [] for topic in TOPICS}
    for id, text in rules().items():
        prefix = id.partition(".")[0]
        if prefix not in topic_of:
            raise SystemExit(f"the rule '{id}' has no heading; add '{prefix}' to TOPICS")
        rows[topic_of[prefix]].append(
            (f"`{id}`", "strict" if id in strict_rules() else "core", text)
        )
    for topic, listed in rows.items():
        yield f"### Rules: {topic.lower()}\n\n" + table(("Id", "Level", "Rule"), listed)
    choices = ((f"`{id}`", choice) for id, choice in strict_rules().items())
    yield "### Strict rules\n\n" + table(("Id", "What an engine may have chosen instead"), choices)


def as_written(name: str) -> str:
    """An op's call with its defaults, or its name alone if the source has no such call."""
    if name not in FORMS:
        return f"`{name}`"
    defaults = FORMS[name][1]
    parameters = (key if value is REQUIRED else f"{key}={value}" for key, value in defaults.items())
    return f"`{name}({', '.join(parameters)})`"


def operand_dtypes(signature: Signature) -> str:
    """The dtypes that the shared operands take, then those of each operand that has its own."""
    written = FORMS[signature.name][1] if signature.name in FORMS else {}
    shared = [DTYPE_NAMES[operand.dtypes] for operand in signature.operands if operand.shared]
    others = [
        f"`{operand.name}` {DTYPE_NAMES[operand.dtypes]}"
        for operand in signature.operands
        if not operand.shared and operand.name in written
    ]
    return ", ".join([*shared[:1], *others])


def op_tables() -> Iterator[str]:
    for group, signatures in GROUPS.items():
        rows = [(as_written(s.name), operand_dtypes(s), s.doc) for s in signatures]
        yield f"### Ops: {group.lower()}\n\n" + table(("Op", "Operands", "Meaning"), rows)


def feature_tables() -> Iterator[str]:
    rows = ((f"`{name}`", meaning) for name, meaning in FEATURES.items())
    yield table(("Feature", "Meaning"), rows)


def updated(text: str) -> str:
    return filled(text, rules=rule_tables(), ops=op_tables(), features=feature_tables())


if __name__ == "__main__":
    SPEC.write_text(updated(SPEC.read_text("utf-8")), "utf-8")
