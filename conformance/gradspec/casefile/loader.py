"""From the text of a case file to cases. The whole file is checked before any tensor is made."""

from __future__ import annotations

import hashlib
import json
import re
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

from gradspec import parse
from gradspec.case import Case, ListedCase, Tolerance, Variant
from gradspec.casefile.blanks import Blank
from gradspec.casefile.files import rules, strict_rules
from gradspec.casefile.model import FORMAT, Dtype, WrittenCase
from gradspec.casefile.steps import CheckedStep, check_steps
from gradspec.documents.document import BadValue, Document, describe, unknown
from gradspec.documents.storage import read_text
from gradspec.errors import LoadError
from gradspec.ir.program import Program
from gradspec.ir.table import SIGNATURES

MAX_FILE_ELEMENTS = 2**28
"""The most elements in all the tensors of one file, counted once for each dtype."""


def load_file(path: Path | str) -> list[Case]:
    """The cases of a file, in its order. Any fault in it is a `LoadError`."""
    return load_text(read_text(path), path)


def list_file(path: Path | str) -> list[ListedCase]:
    """The cases of a file, each of which is checked in full only when it is loaded."""
    return _Loader(Document.read(path), admit_blanks=False).listing()


def load_text(text: str, file: Path | str = "<text>") -> list[Case]:
    return _Loader(Document(text, file), admit_blanks=False).load()


def load_with_blanks(text: str, file: Path | str = "<text>") -> tuple[list[Case], list[Blank]]:
    """Like `load_text`, but an expected value may be `null`.

    Such a name is left out of its step's `fetch` or `state`; a fetched one is still an output of
    the program.
    """
    loader = _Loader(Document(text, file), admit_blanks=True)
    return loader.load(), list(loader.blanks.values())


def load_in_dtype(document: Document, name: str, dtype: Dtype) -> Case:
    """One case, blanks and all, as if it listed `dtype` alone."""
    (case,) = _Loader(document, admit_blanks=True, only_dtype=dtype).load([name])
    return case


@dataclass(frozen=True)
class _CheckedCase:
    name: str
    written: WrittenCase
    runs: list[tuple[Program, list[CheckedStep]]]


@dataclass
class _Loader:
    document: Document
    admit_blanks: bool
    only_dtype: Dtype | None = None
    blanks: dict[int, Blank] = field(default_factory=dict)
    elements: int = 0

    def load(self, names: list[str] | None = None) -> list[Case]:
        checked = []
        for name in names or self._case_names():
            try:
                checked.append(self._check(name))
            except BadValue as bad:
                raise self.document.error((name, *bad.keys), bad.cause) from None
        return [self._allocate(case) for case in checked]

    def listing(self) -> list[ListedCase]:
        return [self._listed(name) for name in self._case_names()]

    def _listed(self, name: str) -> ListedCase:
        case = self.document.validate(WrittenCase, [name])
        variants = [*(case.dtypes if _checks_runs(case) else ()), *(["ops"] if case.ops else ())]
        return ListedCase(name, tuple(variants), cache(lambda: self.load([name])[0]))

    def _case_names(self) -> list[str]:
        data = {} if self.document.data is None else self.document.data
        if not isinstance(data, dict):
            cause = f"a case file is a mapping from case name to case, but this is {describe(data)}"
            raise self.document.error((), cause)
        names = list(data)
        if not isinstance(version := data.get("format", {}), dict):
            if type(version) is not int or version < 1:
                cause = f"'format' must be a version number, but is {describe(version)}"
                raise self.document.error(["format"], cause)
            if version > FORMAT:
                cause = f"the file has format {version}, but this release reads up to {FORMAT}"
                raise self.document.error(["format"], f"{cause}; upgrade gradspec")
            names.remove("format")
        if not names:
            raise self.document.error((), "the file holds no cases")
        return names

    def _check(self, name: str) -> _CheckedCase:
        if not name.strip() or not name.isprintable() or re.search(r"::|^:|[][]", name):
            raise BadValue(f"{describe(name)} cannot name a case: test ids use '::', '[' and ']'")
        if name in WrittenCase.model_fields and not isinstance(self.document.data[name], dict):
            raise BadValue(f"'{name}' is a key of a case; indent it under the case's name")
        case = self.document.validate(WrittenCase, [name])
        for index, rule in enumerate(case.rules):
            if rule not in rules():
                raise BadValue(unknown("rule", rule, rules()), "rules", index)
        if case.raises and case.steps and case.steps[0].raises not in (None, case.raises):
            cause = f"the case as a whole must already fail with '{case.raises}'"
            raise BadValue(cause, "steps", 0, "raises")
        case = _with_build_error(case)
        if self.only_dtype:
            case = case.model_copy(update={"dtypes": [self.only_dtype]})
        self._note_blanks(name, case)
        runs = []
        for dtype in case.dtypes:
            program = self._parse(name, case, dtype)
            steps = list(check_steps(case, program)) if case.steps or case.raises else []
            self._count(program, steps)
            runs.append((program, steps))
        if case.ops:
            _check_ops(case, runs[0][0])
        elif not _checks_runs(case):
            raise BadValue("the case checks nothing; give it 'fetch', 'state', 'raises' or 'ops'")
        return _CheckedCase(name, case, runs)

    def _note_blanks(self, name: str, case: WrittenCase) -> None:
        places = [
            (index, key, target)
            for index, step in enumerate(case.steps)
            for key, values in (("fetch", step.fetch), ("state", step.state))
            for target, value in values.items()
            if value is None
        ]
        for index, key, target in places:
            keys = (name, "steps", index, key, target)
            node = self.document.node(keys)
            if case.raises or (key == "fetch" and case.steps[index].raises):
                remedy = "the run must fail, so none can be recorded: remove it"
            elif not self.admit_blanks:
                remedy = "write one, or fill it in with `gradspec record`"
            elif node.start in self.blanks:
                remedy = "an alias shares the blank between steps: give each its own"
            else:
                line = self.document.line(keys)
                self.blanks[node.start] = Blank(
                    name, index, key, target, line, node.start, node.end
                )
                continue
            raise BadValue(f"{key} '{target}' has no expected value; {remedy}", *keys[1:])

    def _parse(self, name: str, case: WrittenCase, dtype: str) -> Program:
        fetched: dict[str, int] = {}
        for index, step in enumerate(case.steps):
            for output in step.fetch:
                fetched.setdefault(output, index)
        try:
            return parse(case.program, outputs=list(fetched), dtype=dtype)
        except LoadError as error:
            cause = error.cause + ("" if dtype == case.dtypes[0] else f" (where float is {dtype})")
            if error.line is not None:
                raise self._program_error(name, error.line, cause) from None
            quoted = [output for output in fetched if f"'{output}'" in cause]
            if not quoted:
                raise BadValue(cause, "program") from None
            output = min(quoted, key=lambda output: cause.index(f"'{output}'"))
            raise BadValue(cause, "steps", fetched[output], "fetch", output) from None

    def _program_error(self, name: str, line: int, cause: str) -> LoadError:
        keys = (name, "program")
        node = self.document.node(keys)
        spans_lines = "\n" in self.document.text[node.start : node.end].strip()
        if node.style in ("", ">") and spans_lines:
            cause += " (YAML joins a program's lines unless it starts with 'program: |')"
        in_file = partial(self.document.line_in_text, keys)
        cause = re.sub(r"(?<=\bline )[0-9]{1,9}\b", lambda n: str(in_file(int(n[0]))), cause)
        return self.document.error_on(in_file(line), cause)

    def _count(self, program: Program, steps: list[CheckedStep]) -> None:
        self.elements += sum(state.initial.size for state in program.states.values())
        self.elements += sum(batch.size for r in program.readers.values() for batch in r.batches)
        self.elements += sum(step.size for step in steps)
        if self.elements > MAX_FILE_ELEMENTS:
            raise BadValue(
                f"with this case, the file's tensors are past the limit of {MAX_FILE_ELEMENTS:,} "
                "elements in all"
            )

    def _allocate(self, checked: _CheckedCase) -> Case:
        case = checked.written
        variants = [
            Variant(program.dtype, program, tuple(step.allocate() for step in steps))
            for program, steps in checked.runs
            if _checks_runs(case)  # A backend that does nothing would pass any other.
        ]
        if case.ops:
            variants.append(Variant("ops", checked.runs[0][0], (), dict(case.ops)))
        bounds = case.tolerance
        return Case(
            name=checked.name,
            variants=tuple(variants),
            file=Path(self.document.file),
            line=self.document.line([checked.name]),
            about=case.about.strip(),
            rules=tuple(case.rules),
            is_strict=any(rule in strict_rules() for rule in case.rules),
            origin=case.origin,
            raises=case.raises,
            tolerance=None if bounds is None else Tolerance(bounds.rtol, bounds.atol),
            since=case.since,
            work=case.work,
            digest=_digest(self.document.data[checked.name]),
        )


def _with_build_error(case: WrittenCase) -> WrittenCase:
    """`no_gradient` may come from building, so on a step it stands for the whole case's."""
    expects = [step.raises == "no_gradient" for step in case.steps]
    if case.raises or not any(expects):
        return case
    if not all(expects):
        cause = "a program that raises no_gradient does so in every step; expect it of the case"
        raise BadValue(cause, "steps", expects.index(True), "raises")
    return case.model_copy(update={"raises": "no_gradient"})


def _checks_runs(case: WrittenCase) -> bool:
    return bool(case.raises) or any(step.fetch or step.state or step.raises for step in case.steps)


def _check_ops(case: WrittenCase, program: Program) -> None:
    known = [f"{name}_grad" for name in SIGNATURES]
    for key in case.ops:
        if key not in known:
            nearest = [f"{key}_grad"] if key in SIGNATURES else known
            raise BadValue(unknown("backward op", key, nearest), "ops", key)
    if case.raises:
        raise BadValue("'ops' cannot be counted in a case that must fail to build", "ops")
    if (calls := sum(SIGNATURES[op.name].requests_gradient for op in program.walk())) != 1:
        cause = f"'ops' needs one call of grad, append_backward or minimize, but there are {calls}"
        raise BadValue(cause, "ops")


def _digest(case: dict[str, object]) -> str:
    """A hash of the case without its comments, layout, descriptions and `dtypes`."""
    lines = (line.partition("#")[0].rstrip() for line in str(case["program"]).splitlines())
    checks = {key: case[key] for key in ("steps", "ops", "raises", "tolerance") if case.get(key)}
    content = json.dumps([[line for line in lines if line], checks], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:16]
