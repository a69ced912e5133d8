import json
import re
from pathlib import Path

import pytest

from gradspec import LoadError, suite
from gradspec.casefile import case_files, files, load_text
from gradspec.casefile.model import ErrorKind, WrittenCase, WrittenStep, json_schema
from gradspec.errors import ERROR_KINDS
from gradspec_cli import case_paths
from gradspec_cli.main import main
from gradspec_tools import checking

DOCS = Path(__file__).parents[2] / "docs"
CASE = """\
{}:
  program: |
    x = data(float)
    dx = grad(sin(x), x)
  steps: [{{feed: {{x: 0}}, fetch: {{dx: 1}}}}]
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def shipped(tmp_path, monkeypatch):
    """A small stand-in for the shipped suite, outside the working directory."""
    root = tmp_path.resolve() / "site" / "cases"
    write(root / "area" / "a.yaml", CASE.format("sine"))
    write(root / "benchmarks" / "b.yaml", "not: cases")
    write(root / "rules.yaml", "not: cases")
    for module in (files, suite, case_paths, checking):
        monkeypatch.setattr(module, "suite_root", lambda: root)
    monkeypatch.chdir(tmp_path)
    return root


def test_case_files_of_a_users_folder(tmp_path):
    names = ["a b/z.yml", "benchmarks/c.yaml", "d.yaml/e.YAML", "rules.yaml"]
    for name in [*reversed(names), "notes.txt", ".github/ci.yml", "._rules.yaml"]:
        write(tmp_path / name, "")
    assert case_files(tmp_path) == [tmp_path / name for name in names]
    assert case_files(tmp_path / "notes.txt") == [tmp_path / "notes.txt"]
    with pytest.raises(LoadError, match="no such file"):
        case_files(tmp_path / "missing")


def test_the_suites_rules_and_benchmarks_are_not_case_files(shipped):
    assert case_files("site") == [Path("site/cases/area/a.yaml")]
    assert [case.name for case in suite.load_suite()] == ["sine"]


def test_the_suite_hash_follows_the_cases_but_not_their_line_ends(shipped):
    file, before = shipped / "area" / "a.yaml", suite.suite_hash()
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert suite.suite_hash() == before
    file.write_text(CASE.format("other"))
    assert suite.suite_hash() != before


@pytest.mark.parametrize(
    ("id", "name", "variant"),
    [
        ("sine", "sine", "f32"),
        ("sine[f64]", "sine", "f64"),
        ("cases/area/a.yaml::sine[f64]", "sine", "f64"),
        ("my cases.yml::mine", "mine", "f32"),
    ],
)
def test_find_case(shipped, id, name, variant):
    write(Path("my cases.yml"), CASE.format("first") + CASE.format("mine"))
    assert [found.name for found in suite.find_case(id)] == [name, variant]


@pytest.mark.parametrize(
    ("id", "cause"),
    [
        ("sien", "did you mean 'sine'"),
        ("sine[f16]", "only f32, f64"),
        ("cases/area/a.yaml", "FILE::NAME"),
        ("missing.yaml::sine", "no such file"),
    ],
)
def test_show_explains_an_unknown_id(shipped, capsys, id, cause):
    assert main(["show", id]) == 2
    assert cause in capsys.readouterr().err


def test_show_prints_the_ir_before_and_after_autodiff(shipped, capsys):
    assert main(["show", "sine[f64]"]) == 0
    forward = capsys.readouterr().out
    assert "f64" in forward
    assert main(["show", "sine", "--backward"]) == 0
    backward = capsys.readouterr().out
    assert [bool(re.search(r"\bgrad\b", ir)) for ir in (forward, backward)] == [True, False]
    assert ["cos" in ir for ir in (forward, backward)] == [False, True]


def test_show_backward_reports_a_missing_gradient(tmp_path, capsys):
    file = write(tmp_path / "a.yaml", CASE.format("c").replace("sin", "opaque"))
    assert main(["show", f"{file}::c", "--backward"]) == 2
    assert "has no backward" in capsys.readouterr().err


def test_check_counts_each_file_once(tmp_path, capsys):
    file = write(tmp_path / "a.yaml", CASE.format("a") + CASE.format("b"))
    assert main(["check", str(tmp_path), str(file)]) == 0
    assert capsys.readouterr().out == "ok: 2 cases (4 tests) in 1 file\n"


def test_check_goes_on_after_a_fault_and_finds_shared_names(tmp_path, capsys):
    write(tmp_path / "a.yaml", CASE.format("a").replace("sin", "sine"))
    write(tmp_path / "b.yaml", CASE.format("b"))
    write(tmp_path / "c.yaml", CASE.format("b"))
    assert main(["check", str(tmp_path)]) == 1
    out, err = capsys.readouterr()
    assert out == "2 faults in 3 files\n"
    assert "a.yaml:4: " in err
    assert "c.yaml:1: the name 'b' is already used" in err


def test_check_refuses_a_folder_without_cases(tmp_path, capsys):
    assert main(["check", str(tmp_path)]) == 2
    assert "no case files" in capsys.readouterr().err


def test_check_asks_more_of_shipped_cases(shipped, capsys):
    write(shipped / "area" / "a.yaml", CASE.format("sine") + "  since: 99\n")
    assert main(["check"]) == 1
    err = capsys.readouterr().err
    assert "needs 'about' and 'rules'" in err
    assert "'since' is 99" in err


def test_the_shipped_suite_passes_check(capsys):
    assert main(["check"]) == 0, capsys.readouterr().err


def test_the_schema_file_is_fresh(capsys):
    assert main(["check", "--schema"]) == 0
    stored = json.loads((DOCS / "cases.schema.json").read_text())
    remedy = "run: gradspec check --schema > docs/cases.schema.json"
    assert stored == json.loads(capsys.readouterr().out) == json_schema(), remedy


def test_every_error_kind_can_be_written():
    assert set(ErrorKind.__args__) == set(ERROR_KINDS)


def test_the_manual_has_every_key_and_its_examples_load():
    manual = (DOCS / "cases.md").read_text()
    keys = {*WrittenCase.model_fields, *WrittenStep.model_fields}
    assert {key for key in keys if f"| `{key}` |" not in manual} == set()
    examples = re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)
    assert [len(load_text(example)) for example in examples] == [1, 1]


def test_a_path_under_cases_means_the_shipped_suite_from_any_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["check", "cases/arrays"]) == 0
    assert main(["check", "cases/no_such_area"]) == 2
