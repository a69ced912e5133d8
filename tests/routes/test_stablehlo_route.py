"""A compiler that takes StableHLO."""

import re

from gradspec_cli.main import main
from plugin_runs import write_cases
from runtime_runs import POWER, guide_example, run_on

KEEPS_ITS_MODULES = """
class Keeping(Acme):
    def load(self, module):
        with open("modules.mlir", "a") as file:
            file.write(module)
        return super().load(module)
"""

LONG = """\
    - feed: {x: [1, -1], n: 17}
      fetch: {y: [1, 1], dx: [18, -18]}
"""


def test_the_template_runs_a_backward_graph(engine_python, pytester):
    assert main(["new-backend", "acme", "--template", "stablehlo"]) == 0
    write_cases(pytester, POWER)
    backend = "acme/acme_gradspec/__init__.py:AcmeBackend"
    [result] = run_on(pytester, engine_python("iree"), backend, "mine.yaml").run.results
    assert result.status == "passed" and "autodiff" in result.emulations


def test_a_while_runs_in_reverse_and_gets_more_trips_when_it_needs_them(engine_python, pytester):
    pytester.makepyfile(acme=guide_example("python", "(StableHloBackend)") + KEEPS_ITS_MODULES)
    write_cases(pytester, POWER + LONG)
    outcome = run_on(pytester, engine_python("iree"), "acme.py:Keeping", "mine.yaml")
    assert outcome.statuses == {"power": "passed"}, outcome.text
    _, short, long = (pytester.path / "modules.mlir").read_text().split("module @")
    # A forward loop stacks a value from each trip, and a backward one reads them.
    assert "stablehlo.dynamic_update_slice" in short and "stablehlo.dynamic_slice" in short
    assert "tensor<16x2xf32>" in short and "tensor<128x2xf32>" in long
    assert set(re.findall(r"= \"?(\w+)\.\w+", long)) <= {"stablehlo", "func"}
