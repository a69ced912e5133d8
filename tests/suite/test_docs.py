"""The README's examples work, and every link between the pages leads somewhere."""

import re
from pathlib import Path

import pytest

from gradspec.casefile import load_text
from gradspec.harness.judge import check
from gradspec.harness.runner import BackendSpec, Runner
from plugin_runs import shipped_ids

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").rglob("*.md"))]


def example(language):
    [text] = re.findall(rf"```{language}\n(.*?)```", README.read_text("utf-8"), re.DOTALL)
    return text


@pytest.mark.parametrize("case", load_text(example("yaml"), README), ids=lambda case: case.name)
def test_the_readme_cases_pass(case):
    with Runner(BackendSpec("reference", isolation="none")) as runner:
        assert {check(runner, case, variant).status for variant in case.variants} == {"passed"}


def test_the_readme_program_runs():
    names = {}
    exec(example("python"), names)
    assert names["step"].run({"x": 3.0}, ["dx"])["dx"] == 27


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_each_published_fault_has_its_case_and_each_script_its_row():
    shipped = {id.partition("::")[2] for id in shipped_ids()}
    named_scripts = set()
    for page in (ROOT / "docs/engines").glob("*.md"):
        bugs, _, others = page.read_text("utf-8").split("\n## Bugs\n")[1].partition("\n## ")
        for row in re.findall(r"(?m)^\|.*`.*", bugs):
            assert shipped.intersection(re.findall(r"`(\w+)", row)), row
            assert re.search(r"\w+\.py`", row), row
        named_scripts.update(re.findall(r"(\w+\.py)`", bugs + others))
    scripts = {path.name for path in (ROOT / "tests/engine_faults").glob("*/*.py")}
    assert {name for name in scripts if not name.startswith("_")} <= named_scripts <= scripts


def test_the_examples_of_the_ir_page_run_and_print_what_it_shows(capsys):
    page = (ROOT / "docs/ir.md").read_text("utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL)), {})
    assert [capsys.readouterr().out] == re.findall(r"```text\n(.*?)```", page, re.DOTALL)
