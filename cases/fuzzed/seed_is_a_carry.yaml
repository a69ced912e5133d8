# A carry is the result of no op, which a backward builder may not expect of a seed.

seed_is_a_carry:
  about: A carry may seed a gradient inside its loop, as in repeated vector-Jacobian products.
  rules: [grad.seeds, grad.in-loop]
  program: |
    x = data(float)
    start = data(float)
    v = start
    for i in range(2):
        v = grad(x * x, x, seeds=v)
  steps:
    - {feed: {x: 3, start: 2}, fetch: {v: 72}}
