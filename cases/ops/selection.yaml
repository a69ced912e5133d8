# Ops that choose between their operands, and those that give booleans.

maximum_and_minimum:
  about: The larger and the smaller of each pair, with a broadcast row.
  rules: [op.value, op.broadcast]
  program: |
    a = data(float[2, 2])
    b = data(float[2])
    larger, smaller = maximum(a, b), minimum(a, b)
  steps:
    - feed: {a: [[1, -5], [4, -inf]], b: [2, -6]}
      fetch: {larger: [[2, -5], [4, -6]], smaller: [[1, -6], [2, -inf]]}

maximum_and_minimum_of_nan:
  about: A NaN in either operand is the result.
  rules: [op.non-finite]
  program: |
    a = data(float[3])
    b = data(float[3])
    larger, smaller = maximum(a, b), minimum(a, b)
  steps:
    - feed: {a: [nan, 1, 2], b: [1, nan, inf]}
      fetch: {larger: [nan, nan, inf], smaller: [nan, nan, 2]}

maximum_and_minimum_of_integers:
  about: Integers that are equal as floats are still told apart, by clip too.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    a = data(i64[2])
    b = data(i64[2])
    larger, smaller, clipped = maximum(a, b), minimum(a, b), clip(a, -2, 5)
  steps:
    - feed: {a: [9007199254740993, -3], b: [9007199254740992, 4]}
      fetch: {larger: [9007199254740993, 4], smaller: [9007199254740992, -3], clipped: [5, -2]}

maximum_gradient:
  about: The seed goes to the larger operand, and adds up in a broadcast one.
  rules: [op.gradient, op.broadcast]
  program: |
    a = data(float[2, 2])
    b = data(float[2])
    da, db = grad(maximum(a, b), [a, b], seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {a: [[1, -5], [0, -7]], b: [2, -6]}
      fetch: {da: [[0, 2], [0, 0]], db: [5, 8]}

minimum_gradient:
  about: The seed goes to the smaller operand, and adds up in a scalar one.
  rules: [op.gradient, op.rank-zero]
  program: |
    x = data(float[3])
    cap = data(float)
    dx, dcap = grad(minimum(x, cap), [x, cap], seeds=[1, 2, 4])
  steps:
    - feed: {x: [3, -1, 5], cap: 2}
      fetch: {dx: [0, 2, 0], dcap: 5}

maximum_gradient_at_a_tie:
  about: Equal operands share the seed in some way, so a value against itself gets all of it, once.
  rules: [op.tie]
  program: |
    x = data(float[2])
    from_maximum = grad(maximum(x, x), x, seeds=[3, 5])
    from_minimum = grad(minimum(x, x), x, seeds=[7, 2])
  steps:
    - feed: {x: [1, -2]}
      fetch: {from_maximum: [3, 5], from_minimum: [7, 2]}

clip_with_either_bound:
  about: Each bound of clip is optional.
  rules: [op.value]
  program: |
    x = data(float[4])
    both, low, high = clip(x, -1, 2), clip(x, min=-1), clip(x, max=2)
  steps:
    - feed: {x: [-3, -0.5, 1.5, 4]}
      fetch: {both: [-1, -0.5, 1.5, 2], low: [-1, -0.5, 1.5, 4], high: [-3, -0.5, 1.5, 2]}

clip_with_crossed_bounds:
  about: Tensor bounds broadcast, and the upper one wins where they cross.
  rules: [op.value, op.broadcast]
  program: |
    x = data(float[2, 1])
    low = data(float[2])
    high = data(float[2])
    y = clip(x, low, high)
  steps:
    - feed: {x: [[-4], [1]], low: [0, 3], high: [5, 2]}
      fetch: {y: [[0, 2], [1, 2]]}

clip_gradient:
  about: The seed goes to whichever of x and its two bounds is the result.
  rules: [op.gradient, op.broadcast]
  program: |
    x = data(float[4])
    low = data(float)
    high = data(float[4])
    dx, dlow, dhigh = grad(clip(x, low, high), [x, low, high], seeds=[1, 2, 4, 8])
  steps:
    - feed: {x: [-3, 0.5, 6, -2], low: -1, high: [2, 3, 4, 5]}
      fetch: {dx: [0, 2, 0, 0], dlow: 9, dhigh: [0, 0, 4, 0]}

clip_gradient_with_upper_bound_alone:
  about: With no lower bound, only values above the upper one lose their derivatives.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[3])
    first = grad(clip(x, max=2) ** 3, x)
    second = grad(first, x)
  steps:
    - feed: {x: [-3, 1, 4]}
      fetch: {first: [27, 3, 0], second: [-18, 6, 0]}

where_broadcasts_three_operands:
  about: The condition and both sides broadcast against one another.
  rules: [op.value, op.broadcast]
  program: |
    condition = data(bool[2, 1])
    a = data(float[3])
    b = data(float)
    y = where(condition, a, b)
  steps:
    - feed: {condition: [[false], [true]], a: [1, 2, 3], b: -7}
      fetch: {y: [[-7, -7, -7], [1, 2, 3]]}

where_drops_unselected_nan:
  about: A selection is not a weighted sum, so the side that is not selected leaves no trace.
  rules: [op.non-finite]
  program: |
    a = data(float[3])
    b = data(float[3])
    y = where([True, False, True], a, b)
  steps:
    - feed: {a: [1, nan, -inf], b: [inf, 2, nan]}
      fetch: {y: [1, 2, -inf]}

where_of_integers_and_booleans:
  about: The result has the dtype of the two sides, which a literal side takes from the other.
  rules: [op.integer, op.literal]
  dtypes: [f32]
  program: |
    condition = data(bool[3])
    numbers = data(i32[3])
    flags = data(bool[3])
    chosen, flagged = where(condition, -1, numbers), where(condition, flags, True)
  steps:
    - feed: {condition: [true, false, true], numbers: [4, 16777217, 6], flags: [false, false, true]}
      fetch: {chosen: [-1, 16777217, -1], flagged: [false, true, true]}

where_gradient:
  about: Each side gets the seed where it was selected, summed over its broadcast axes.
  rules: [op.gradient, op.broadcast, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 2])
    b = data(float[2])
    da, db = grad(where(a > 0, a, b), [a, b], seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {a: [[3, -1], [-2, -5]], b: [6, 7]}
      fetch: {da: [[1, 0], [0, 0]], db: [4, 10]}

where_gradient_with_wider_dynamic_condition:
  about: When the condition alone sets the size, both sides' gradients are summed back to one element.
  rules: [op.dynamic-shape, op.broadcast, op.gradient]
  program: |
    condition = data(bool[None])
    a = data(float[None])
    b = data(float[None])
    da, db = grad(where(condition, a, b) * [1, 2, 4], [a, b])
  steps:
    - feed: {condition: [true, false, true], a: [3], b: [5]}
      fetch: {da: [5], db: [2]}
    - feed: {condition: [false], b: [5, 6, 7]}
      fetch: {da: [0], db: [1, 2, 4]}

where_second_order:
  about: Each element has the derivatives of its own side.
  rules: [op.higher-order]
  program: |
    x = data(float[2])
    first = grad(where(x > 0, x * x * x, x * x), x)
    second = grad(first, x, seeds=[1, 10])
  steps:
    - feed: {x: [2, -3]}
      fetch: {first: [12, -6], second: [12, 20]}

less_and_greater:
  about: The four orderings differ below, at and above a broadcast value.
  rules: [op.value, op.broadcast]
  program: |
    x = data(float[3])
    pivot = data(float)
    below, at_most, above, at_least = x < pivot, x <= pivot, x > pivot, x >= pivot
  steps:
    - feed: {x: [-3, 2, 2.5], pivot: 2}
      fetch:
        below: [true, false, false]
        at_most: [true, true, false]
        above: [false, false, true]
        at_least: [false, true, true]

less_and_equal_with_nan:
  about: Every comparison with NaN is false, except that it differs from everything.
  rules: [op.non-finite]
  program: |
    a = data(float[3])
    b = data(float[3])
    same, differs, at_most, at_least = a == b, a != b, a <= b, a >= b
  steps:
    - feed: {a: [nan, nan, inf], b: [nan, 1, inf]}
      fetch:
        same: [false, false, true]
        differs: [true, true, false]
        at_most: [false, false, true]
        at_least: [false, false, true]

equal_is_exact:
  about: Equality has no tolerance, and the two zeros are equal.
  rules: [op.value]
  program: |
    a = data(float[3])
    b = data(float[3])
    same, differs = a == b, a != b
  steps:
    - feed: {a: [1, 0, 1e-20], b: [1.000001, -0.0, 2e-20]}
      fetch: {same: [false, true, false], differs: [true, false, true]}

equal_of_integers_and_booleans:
  about: Integers compare exactly past 2**53, and booleans compare too.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    a = data(i64[2])
    same, above = a == 9007199254740992, a > 9007199254740992
    agree = same == [False, False]
  steps:
    - feed: {a: [9007199254740993, 9007199254740992]}
      fetch: {same: [false, true], above: [true, false], agree: [true, false]}

logical_truth_tables:
  about: A column and a row of booleans give each logical op's whole table.
  rules: [op.value, op.broadcast]
  dtypes: [f32]
  program: |
    a = data(bool[2, 1])
    b = data(bool[2])
    both, either, one, not_a = a & b, a | b, a ^ b, ~a
  steps:
    - feed: {a: [[false], [true]], b: [true, false]}
      fetch:
        both: [[false, false], [true, false]]
        either: [[true, false], [true, true]]
        one: [[true, false], [false, true]]
        not_a: [[true], [false]]

isnan_and_isfinite:
  about: An infinity is neither NaN nor finite.
  rules: [op.value, op.non-finite, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[5])
    missing, finite = isnan(x), isfinite(x)
  steps:
    - feed: {x: [nan, inf, -inf, 0, -60000]}
      fetch:
        missing: [true, false, false, false, false]
        finite: [false, false, false, true, true]

maximum_and_minimum_second_order:
  about: Each element has the second derivatives of the operands that it selected.
  rules: [op.higher-order]
  program: |
    a = data(float[2])
    b = data(float[2])
    da = grad(square(maximum(a, b)) * minimum(a, b), a)
    daa, dab = grad(da, [a, b])
  steps:
    - feed: {a: [3, -1], b: [2, 5]}
      fetch: {da: [12, 25], daa: [4, 0], dab: [6, 10]}

clip_gradient_with_crossed_bounds:
  about: With min above max the result is max, which gets the whole gradient wherever x lies.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[3])
    low = data(float[3])
    high = data(float[3])
    dx, dlow, dhigh = grad(clip(x, low, high), [x, low, high], seeds=[1, 2, 4])
  steps:
    - {feed: {x: [0, 2, 4], low: 3, high: 1}, fetch: {dx: 0, dlow: 0, dhigh: [1, 2, 4]}}

clip_gradient_of_a_lone_bound:
  about: A bound that stands alone gets the seeds of the elements that it replaces.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[3])
    bound = data(float)
    as_min = grad(clip(x, min=bound), bound, seeds=[1, 2, 4])
    as_max = grad(clip(x, max=bound), bound, seeds=[1, 2, 4])
  steps:
    - {feed: {x: [0, 2, 4], bound: 1}, fetch: {as_min: 1, as_max: 6}}
