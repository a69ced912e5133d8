"""A damaged case file gives cases or a clear error, never a traceback."""

import random
import re

import pytest

from gradspec import LoadError
from gradspec.casefile import load_text

SEEDS = [
    """\
loops:
  about: Carries, branches and helpers.
  origin: https://example.org/1
  program: |
    def scaled(a, k):
        return a * k
    x = data(float[2, None])
    n = data(i64)
    h, rows = x, array(float[2, None])
    for i in range(n):
        if sum(h) > 0:
            h = scaled(tanh(h), 2)
        else:
            h = concat([h, -h], axis=1)
        rows = array_write(rows, i, h)
    while n < 3:
        n += 1
    for j in unroll(2):
        h = h[0:2, ::1] * j
    dx = grad(sum(h, axis=0, keepdims=True), x, seeds=1)
  dtypes: [f32, bf16]
  tolerance: {rtol: 1e-2, atol: 0.5}
  ops: {tanh_grad: 1}
  steps:
    - feed: &first {x: [[1, -2.5], [nan, inf]], n: 2}
      fetch: {dx: {shape: [2, 2], fill: 0}, n: 3}
    - {feed: {<<: *first, x: [1]}, raises: bad_feed}
""",
    """\
format: 1
state:
  program: |
    x = data(float[None, 2], ragged=True)
    z = data(float[4, 2])
    p = data(bool)
    w = parameter(float[2, 2], init=normal(1, 0.5))
    lr = variable(float, init=0.5)
    source = reader(float[2], batches=[[1, 2], [3, 4]])
    z.stop_gradient = True
    with parallel_do(z, places=2) as zs:
        y = softmax(all_sum(zs) @ w, axis=-1)
    pooled = where(p, sequence_sum(x), reshape(read(source), [1, 2]))
    assign(lr, lr * 0.5)
    minimize(mean(y) + mean(pooled), momentum(lr, 0.9), no_grad=[x])
  since: 1
  steps:
    - feed: {x: {values: [[1, 2]], lengths: [1, 0]}, z: {normal: 3}, p: true}
      state: {lr: 0.25}
    - rewind: [source]
      fetch: {pooled: [[1, 2], [0, 0]]}
""",
]
TOKEN = re.compile(r"[\w.]+|\s+|.")
ODD_TOKENS = [
    *"[]{}():,-#&*!|>'\"%@=\\\t\n\r\0\ufeff\x85é",
    *("null", "None", "true", "0", "-1", "0.5", "1e999", "1e300", "nan", "010", "1j", "'a'"),
    *("[]", "{}", "[[]]", "()", "...", "*first", "<<"),
    *("9" * 30, "2**99", "\n---\n", "? ", "- ", "    ", "!!set ", "lambda: 0"),
]


def mutate(text, rng):
    tokens, lines = TOKEN.findall(text), text.splitlines(keepends=True)
    words = [index for index, token in enumerate(tokens) if token[0].isalnum()]
    word, anywhere = rng.choice(words), rng.randrange(len(tokens))
    line, other = rng.randrange(len(lines)), rng.choice(lines)
    pieces, start, stop, new = rng.choice(
        [
            (tokens, word, word + 1, tokens[rng.choice(words)]),
            (tokens, word, word + 1, rng.choice(ODD_TOKENS)),
            (tokens, word, word + 1, f"[{tokens[word]}]"),
            (tokens, anywhere, anywhere, rng.choice(ODD_TOKENS)),
            (tokens, anywhere, anywhere + rng.randint(1, 3), ""),
            (lines, line, line + 1, ""),
            (lines, line, line, other),
        ]
    )
    return "".join([*pieces[:start], new, *pieces[stop:]])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_mutated_files(seed):
    assert load_text(SEEDS[seed])
    rng = random.Random(seed)
    loaded, causes = 0, set()
    for _ in range(1000):
        text = mutate(SEEDS[seed], rng)
        if rng.random() < 0.3:
            text = mutate(text, rng)
        try:
            loaded += bool(load_text(text, "f.yaml"))
        except LoadError as error:
            assert error.file == "f.yaml", text
            assert 1 <= error.line <= len(re.split("\r\n?|\n", text)), text
            causes.add(re.sub(r"'.*'|\d+", "", error.cause))
        except Exception as error:
            error.add_note(text)
            raise
    # The mutations must reach past the YAML parser, to many checks and to whole cases.
    assert loaded > 20
    assert len(causes) > 40
