# Branches without gradients, for inference engines too.

if_selects_anew_each_step:
  about: Each step takes the branch that its own predicate selects.
  rules: [branch.select]
  program: |
    x = data(float[2])
    p = data(bool)
    if p:
        y = x * 2
    else:
        y = x - 10
  steps:
    - {feed: {x: [1, 3], p: true}, fetch: {y: [2, 6]}}
    - {feed: {p: false}, fetch: {y: [-9, -7]}}
    - {feed: {x: [5, 4], p: true}, fetch: {y: [10, 8]}}

elif_takes_first_match:
  about: Of several true conditions in an elif chain, the first decides.
  rules: [branch.select, region.nesting]
  program: |
    x = data(float)
    if x > 10:
        y = x * 2
    elif x > 5:
        y = x * 3
    elif x > 0:
        y = x * 4
    else:
        y = x * 5
  steps:
    - {feed: {x: 11}, fetch: {y: 22}}
    - {feed: {x: 6}, fetch: {y: 18}}
    - {feed: {x: 1}, fetch: {y: 4}}
    - {feed: {x: -1}, fetch: {y: -5}}

predicate_of_rank_two:
  about: A predicate with one element may have any rank, and does not broadcast the result.
  rules: [branch.select]
  program: |
    x = data(float)
    gate = data(float[1, 1])
    if gate > 0:
        y = x + 1
    else:
        y = x * 3
  steps:
    - {feed: {x: 2, gate: [[0.5]]}, fetch: {y: 3}}
    - {feed: {gate: [[-0.5]]}, fetch: {y: 6}}

branch_yields_mixed_dtypes:
  about: One if yields a float, an integer and a boolean, each in its own place.
  rules: [branch.select]
  program: |
    x = data(float[3])
    if sum(x) > 0:
        value, index, uniform = max(x), argmax(x), all(x > 0)
    else:
        value, index, uniform = min(x), argmin(x), all(x < 0)
  steps:
    - {feed: {x: [1, 5, -2]}, fetch: {value: 5, index: 1, uniform: false}}
    - {feed: {x: [-1, -2, -7]}, fetch: {value: -7, index: 2, uniform: true}}

branches_yield_constants:
  about: Branches that capture nothing still give their own results.
  rules: [branch.select]
  program: |
    p = data(bool)
    if p:
        y, k = [1.5, 2.5], 3
    else:
        y, k = [-4.0, 0.5], 7
  steps:
    - {feed: {p: true}, fetch: {y: [1.5, 2.5], k: 3}}
    - {feed: {p: false}, fetch: {y: [-4, 0.5], k: 7}}

value_yielded_twice_forward:
  about: Two results that are one value inside the branch can be scaled apart afterwards.
  rules: [region.fresh-result]
  program: |
    x = data(float[2])
    p = data(bool)
    if p:
        a = x * 3
        b = a
    else:
        a, b = x + 1, x * 2
    y = a * 2 + b * 3
  steps:
    - {feed: {x: [1, 2], p: true}, fetch: {y: [15, 30]}}
    - {feed: {p: false}, fetch: {y: [10, 18]}}

branch_leaves_old_name_alone:
  about: Rebinding a name in a branch does not change the value under its other name.
  rules: [region.fresh-result, region.capture]
  program: |
    x = data(float[2])
    p = data(bool)
    h = x * 2
    before = h
    if p:
        h += 10
    y = h - before * 3
  steps:
    - {feed: {x: [1, 2], p: true}, fetch: {y: [6, 2], before: [2, 4]}}
    - {feed: {p: false}, fetch: {y: [-4, -8]}}

branches_yield_different_sizes:
  about: The result has the size of the branch that ran.
  rules: [branch.shape]
  program: |
    x = data(float[3])
    p = data(bool)
    if p:
        y = concat([x, x * 2])
    else:
        y = x[1:]
    n = dim(y, 0)
  steps:
    - {feed: {x: [1, 2, 3], p: true}, fetch: {y: [1, 2, 3, 2, 4, 6], n: 6}}
    - {feed: {p: false}, fetch: {y: [2, 3], n: 2}}

branch_guards_index:
  about: An index that is out of range does no harm in the branch that is not taken.
  rules: [branch.untaken]
  program: |
    x = data(float[3])
    i = data(i64)
    if i < 3:
        y = x[i]
    else:
        y = sum(x)
  steps:
    - {feed: {x: [1, 2, 4], i: 1000}, fetch: {y: 7}}
    - {feed: {i: 1}, fetch: {y: 2}}

branch_guards_integer_division:
  about: A division by zero in the untaken branch is not evaluated.
  rules: [branch.untaken, op.integer]
  program: |
    a = data(i64)
    b = data(i64)
    if b != 0:
        q = a // b
    else:
        q = a * 2
  steps:
    - {feed: {a: 17, b: 0}, fetch: {q: 34}}
    - {feed: {b: 5}, fetch: {q: 3}}
