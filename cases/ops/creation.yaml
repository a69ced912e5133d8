# Ops that make tensors, convert them or measure them.

constant_of_each_kind:
  about: Bound to a name, a literal is an i64, a float or a bool tensor.
  rules: [op.value, op.literal, op.rank-zero]
  program: |
    count, half, flags, mixed = 3, 0.5, [True, False], [[1, 2.5], [-inf, 4]]
  steps:
    - fetch: {count: 3, half: 0.5, flags: [true, false], mixed: [[1, 2.5], [-inf, 4]]}

full_of_literal_or_value:
  about: The fill is a literal or a run-time value, and sets the dtype.
  rules: [op.value, op.rank-zero, op.zero-size]
  program: |
    v = data(float)
    fed, counts, scalar, empty = full([2, 3], v), full([2], 7, dtype=i32), full([], v), full([0, 2], v)
  steps:
    - feed: {v: -1.5}
      fetch: {fed: -1.5, counts: [7, 7], scalar: -1.5, empty: {shape: [0, 2]}}
    - feed: {v: 4}
      fetch: {fed: 4}

full_gradient:
  about: The fill's gradient is the sum of all seeds.
  rules: [op.gradient, op.rank-zero]
  program: |
    v = data(float)
    dv = grad(full([2, 2], v), v, seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {v: 3}
      fetch: {dv: 15}

zeros_like_and_ones_like:
  about: These take the shape of this step's operand, and nothing of its values.
  rules: [op.value, op.dynamic-shape, op.non-finite]
  program: |
    x = data(float[None, 2])
    zeros, ones, truths = zeros_like(x), ones_like(x), ones_like(x > 0)
  steps:
    - feed: {x: [[nan, inf], [3, -4]]}
      fetch: {zeros: [[0, 0], [0, 0]], ones: [[1, 1], [1, 1]], truths: [[true, true], [true, true]]}
    - feed: {x: [[5, 6]]}
      fetch: {zeros: [[0, 0]], ones: [[1, 1]], truths: [[true, true]]}

zeros_like_and_ones_like_gradient:
  about: A tensor that lends only its shape gets no gradient for it.
  rules: [op.gradient, prune.cutting-ops]
  program: |
    x = data(float[2])
    dx = grad(x * ones_like(x) + zeros_like(x), x, seeds=[2, -3])
  steps:
    - feed: {x: [5, 7]}
      fetch: {dx: [2, -3]}

arange_of_literals:
  about: A range leaves out its stop, runs either way, may be empty, and may have fractions.
  rules: [op.value, op.zero-size]
  program: |
    up, down, empty = arange(4), arange(7, 0, -3, dtype=i32), arange(2, 2)
    fractions = arange(0.5, 1.6, 0.25)
  steps:
    - fetch:
        up: [0, 1, 2, 3]
        down: [7, 4, 1]
        empty: {shape: [0]}
        fractions: [0.5, 0.75, 1, 1.25, 1.5]

arange_of_run_time_bounds:
  about: The length follows the fed stop, and is 0 where that lies before the start.
  rules: [op.dynamic-shape, op.zero-size, op.integer]
  dtypes: [f32]
  program: |
    stop = data(i64)
    y = arange(1, stop, 2)
  steps:
    - feed: {stop: 6}
      fetch: {y: [1, 3, 5]}
    - feed: {stop: 5}
      fetch: {y: [1, 3]}
    - feed: {stop: -2}
      fetch: {y: {shape: [0]}}

astype_to_integer:
  about: A float becomes an integer by rounding towards zero.
  rules: [op.value, op.integer]
  program: |
    x = data(float[5])
    narrow, wide = astype(x, i32), astype(x * 4294967296, i64)
  steps:
    - feed: {x: [-2.75, -0.5, 0.5, 1.5, 3]}
      fetch:
        narrow: [-2, 0, 0, 1, 3]
        wide: [-11811160064, -2147483648, 2147483648, 6442450944, 12884901888]

astype_to_and_from_bool:
  about: Everything but zero is true, and true is 1.
  rules: [op.value, op.integer]
  program: |
    x = data(float[4])
    n = data(i64[3])
    from_float, from_integer = astype(x, bool), astype(n, bool)
    back = astype(from_float, float)
  steps:
    - feed: {x: [0, 0.25, -3, -0.0], n: [256, 0, -1]}
      fetch:
        from_float: [false, true, true, false]
        from_integer: [true, false, true]
        back: [0, 1, 1, 0]

astype_to_f16_rounds:
  about: A round trip through f16 rounds to the nearest value, and to the even one at a tie.
  rules: [op.low-precision, op.non-finite]
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = astype(astype(x, f16), float)
  steps:
    - feed: {x: [2049, 2051, 2049.5, -inf]}
      fetch: {y: [2048, 2052, 2050, -inf]}

astype_to_bf16_rounds:
  about: A round trip through bf16 rounds rather than truncates, and keeps the range of f32.
  rules: [op.low-precision]
  dtypes: [f32]
  program: |
    x = data(float[4])
    y = astype(astype(x, bf16), float)
  steps:
    - feed: {x: [257, 259, 257.5, 1099511627776]}
      fetch: {y: [256, 260, 258, 1099511627776]}

astype_gradient:
  about: The gradient is converted back to the operand's dtype.
  rules: [op.gradient]
  dtypes: [f32]
  program: |
    narrow = data(f32[2])
    wide = data(f64[2])
    dnarrow, dwide = grad(astype(narrow, f64) * wide, [narrow, wide], seeds=[1, 10])
  steps:
    - feed: {narrow: [1.5, -2], wide: [3, 0.25]}
      fetch: {dnarrow: [3, 2.5], dwide: [1.5, -20]}

astype_to_integer_cuts_the_gradient:
  about: No gradient passes through an integer on the way back to a float.
  rules: [op.gradient, prune.propagation]
  program: |
    x = data(float[2])
    dx = grad(astype(astype(x, i64), float) * x, x)
  steps:
    - feed: {x: [2.5, -3.5]}
      fetch: {dx: [2, -3]}

identity_stop_gradient_and_opaque:
  about: Forward, all three give their operand unchanged.
  rules: [op.value, op.non-finite]
  program: |
    x = data(float[3])
    same, stopped, hidden = identity(x), stop_gradient(x), opaque(x)
  steps:
    - feed: {x: [-1.5, nan, inf]}
      fetch: {same: [-1.5, nan, inf], stopped: [-1.5, nan, inf], hidden: [-1.5, nan, inf]}

identity_gradient:
  about: A copy passes gradients on, and has a gradient of its own.
  rules: [op.gradient, grad.intermediate]
  program: |
    x = data(float[2])
    copy = identity(x)
    dx, dcopy = grad(copy * 3 + x, [x, copy], seeds=[1, 10])
  steps:
    - feed: {x: [-2, 3]}
      fetch: {dx: [4, 40], dcopy: [3, 30]}

dim_of_each_step:
  about: A size is an i64 scalar that follows the feed.
  rules: [op.value, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None, 3])
    rows, columns = dim(x, 0), dim(x, -1)
  steps:
    - feed: {x: {shape: [5, 3], fill: 1}}
      fetch: {rows: 5, columns: 3}
    - feed: {x: {shape: [0, 3]}}
      fetch: {rows: 0, columns: 3}

arange_of_large_integers:
  about: An integer range above 2 ** 53 is not computed in floats.
  rules: [op.integer]
  since: 2
  dtypes: [f32]
  program: |
    start = data(i64)
    y = arange(start, start + 5, 2)
  steps:
    - feed: {start: 9007199254740993}
      fetch: {y: [9007199254740993, 9007199254740995, 9007199254740997]}
