"""What the tests of the routes for runtimes share: a few cases, and the guide's examples."""

import re
from pathlib import Path

from plugin_runs import run

GUIDE = Path(__file__).parents[1] / "docs/runtimes.md"

POWER = """\
power:
  about: The gradient of x ** (n + 1), made by a loop whose length is fed.
  dtypes: [f32]
  program: |
    x = data(float[2])
    n = data(i64)
    y, k = x, 0
    while k < n:
        y, k = y * x, k + 1
    dx = grad(y, x)
  steps:
    - feed: {x: [2, 3], n: 2}
      fetch: {y: [8, 27], dx: [12, 27]}
    - feed: {n: 0}
      fetch: {dx: [1, 1]}
"""


def guide_example(language, containing):
    blocks = re.findall(rf"```{language}\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)
    [block] = [block for block in blocks if containing in block]
    return block


def run_on(pytester, python, backend, *arguments, **options):
    flags = [f"--gradspec-option={name}={value}" for name, value in options.items()]
    flags += [f"--gradspec-python={python}", "--gradspec-reruns=0"]
    return run(pytester, *flags, *arguments, backend=backend, isolation="worker")
