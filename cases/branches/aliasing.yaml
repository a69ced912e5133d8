same_value_yielded_twice:
  about: Two results of a branch may be one value, and stay independent afterwards.
  rules: [region.fresh-result]
  program: |
    x = data(float[2])
    p = data(bool)
    if p:
        a = x * 3
        b = a
    else:
        a, b = x, x * 2
    y = a * 2 + b * 3
    dx = grad(y, x)
  steps:
    - {feed: {x: [1, 2], p: true}, fetch: {y: [15, 30], dx: 15}}

branches_pass_values_through:
  about: A branch that returns an outer value does not overwrite it.
  rules: [region.fresh-result, branch.gradient]
  origin: https://github.com/apache/tvm/issues/4997
  program: |
    a = data(float)
    b = data(float)
    p = data(bool)
    if p:
        u = a
    else:
        u = b
    if p:
        v = b
    else:
        v = a
    da, db = grad(u + 10 * v, [a, b])
  steps:
    - {feed: {a: 3, b: 7, p: false}, fetch: {u: 7, v: 3, da: 10, db: 1}}
