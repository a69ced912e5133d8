# The arithmetic operators.

add_and_subtract:
  about: Sums and differences go element by element, and keep the order of their operands.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 3])
    b = data(float[2, 3])
    total, difference, negated = a + b, a - b, -a
  steps:
    - feed: {a: [[1, -2, 3.5], [0, 5, -6]], b: [[4, 0.5, -1], [2, -3, -7]]}
      fetch:
        total: [[5, -1.5, 2.5], [2, 2, -13]]
        difference: [[-3, -2.5, 4.5], [-2, 8, 1]]
        negated: [[-1, 2, -3.5], [0, -5, 6]]

add_and_subtract_gradient:
  about: A sum passes its seed to both operands; a difference and a negation flip its sign.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[3])
    b = data(float[3])
    c = data(float[3])
    da, db, dc = grad(-a + b - c, [a, b, c], seeds=[2, -3, 5])
  steps:
    - feed: {a: [-2, 2, 1], b: [3, -1, 1], c: [-3, 2, 3]}
      fetch: {da: [-2, 3, -5], db: [2, -3, 5], dc: [-2, 3, -5]}

add_broadcasts_both_operands:
  about: A column and a row each stretch to the other's size.
  rules: [op.broadcast]
  program: |
    column = data(float[2, 1])
    row = data(float[3])
    y = column + row
  steps:
    - feed: {column: [[10], [20]], row: [1, 2, 3]}
      fetch: {y: [[11, 12, 13], [21, 22, 23]]}

add_gradient_of_bias_in_square_matrix:
  about: The gradient of a row is summed over rows, and that of a column over columns, when both sizes are equal.
  rules: [op.broadcast, op.gradient]
  program: |
    x = data(float[2, 2])
    row = data(float[2])
    column = data(float[2, 1])
    drow, dcolumn = grad(x + row + column, [row, column], seeds=[[1, 2], [4, 8]])
  steps:
    - feed: {x: [[-1, 4], [1, -2]], row: [-2, 4], column: [[-1], [-3]]}
      fetch: {drow: [5, 10], dcolumn: [[3], [12]]}

add_broadcasts_dynamic_one:
  about: A dynamic dimension broadcasts in the steps in which its size is 1.
  rules: [op.dynamic-shape, op.broadcast]
  program: |
    a = data(float[None, 2])
    b = data(float[None, 2])
    y = a + b
  steps:
    - feed: {a: [[1, 2], [3, 4]], b: [[10, 20], [30, 40]]}
      fetch: {y: [[11, 22], [33, 44]]}
    - feed: {b: [[10, 20]]}
      fetch: {y: [[11, 22], [13, 24]]}
    - feed: {a: [[1, 2]], b: [[10, 20], [30, 40], [50, 60]]}
      fetch: {y: [[11, 22], [31, 42], [51, 62]]}

add_of_empty_tensor:
  about: A size of 1 broadcasts to a size of 0.
  rules: [op.zero-size, op.broadcast]
  program: |
    empty = data(float[0, 3])
    row = data(float[1, 3])
    y = empty + row
  steps:
    - feed: {empty: {shape: [0, 3]}, row: [[-3, -4, 3]]}
      fetch: {y: {shape: [0, 3]}}

add_of_large_integers:
  about: Integers past 2**53 are exact, as operands and as literals.
  rules: [op.integer, op.literal]
  dtypes: [f32]
  program: |
    x = data(i64[2])
    y = x + 9007199254740993
    difference = y - x * 3
  steps:
    - feed: {x: [2, -4]}
      fetch:
        y: [9007199254740995, 9007199254740989]
        difference: [9007199254740989, 9007199254741001]

add_of_infinities:
  about: Opposite infinities sum to NaN, and so does an infinity times zero.
  rules: [op.non-finite]
  program: |
    a = data(float[4])
    b = data(float[4])
    total, product = a + b, a * b
  steps:
    - feed: {a: [inf, inf, nan, -inf], b: [-inf, 0, 0, -2]}
      fetch: {total: [nan, inf, nan, -inf], product: [-inf, nan, nan, inf]}

subtract_from_literal:
  about: A literal on the left of an operator stays on the left.
  rules: [op.literal, op.gradient]
  program: |
    x = data(float[2])
    difference, quotient, power = 10 - x, 8 / x, 3 ** x
    dx = grad(difference + quotient + power, x, seeds=[1, 2])
  steps:
    - feed: {x: [2, -1]}
      fetch:
        difference: [8, 11]
        quotient: [4, -8]
        power: [9, 0.3333333333]
        dx: [6.887510598, -17.26759181]

subtract_gradient_over_leading_and_inner_axes:
  about: An operand's gradient is summed over the axes that it lacks and over those of size 1, and no others.
  rules: [op.broadcast, op.gradient]
  program: |
    a = data(float[2, 1, 3])
    b = data(float[2, 1])
    seed = data(float[2, 2, 3])
    da, db = grad(a - b, [a, b], seeds=seed)
  steps:
    - feed:
        a: [[[-2, -4, 3]], [[5, 4, -1]]]
        b: [[-1], [1]]
        seed: [[[-3, -1, -2], [1, 3, 4]], [[5, 2, -4], [2, -3, 3]]]
      fetch:
        da: [[[-2, 2, 2]], [[7, -1, -1]]]
        db: [[3], [-10]]

multiply_and_divide:
  about: Products and quotients go element by element, and a quotient is not rounded.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[4])
    b = data(float[4])
    product, quotient = a * b, a / b
  steps:
    - feed: {a: [3, -7, 0, 1.5], b: [2, 4, -5, -0.5]}
      fetch: {product: [6, -28, 0, -0.75], quotient: [1.5, -1.75, 0, -3]}

multiply_gradient:
  about: Each factor's gradient is the seed times the other factor, where one is zero too.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[3])
    b = data(float[3])
    da, db = grad(a * b, [a, b], seeds=[1, -2, 3])
  steps:
    - feed: {a: [2, 0, -4], b: [5, 7, 0.5]}
      fetch: {da: [5, -14, 1.5], db: [2, 0, -12]}

multiply_gradient_of_scalar_and_one_element:
  about: The gradients of a rank 0 factor and of a one-element factor keep their own shapes.
  rules: [op.rank-zero, op.broadcast, op.gradient]
  program: |
    scalar = data(float)
    single = data(float[1])
    x = data(float[3])
    dscalar, dsingle = grad(scalar * x * single, [scalar, single], seeds=[1, 10, 100])
  steps:
    - feed: {scalar: 2, single: [3], x: [1, 2, 4]}
      fetch: {dscalar: 1263, dsingle: [842]}

multiply_gradient_of_dynamic_one:
  about: Whether a gradient is summed over a dynamic dimension is decided in each step.
  rules: [op.dynamic-shape, op.broadcast, op.gradient]
  program: |
    a = data(float[None])
    b = data(float[None])
    da, db = grad(a * b * [1, 10, 100], [a, b])
  steps:
    - feed: {a: [1, 2, 3], b: [4, 5, 6]}
      fetch: {da: [4, 50, 600], db: [1, 20, 300]}
    - feed: {b: [4]}
      fetch: {da: [4, 40, 400], db: [321]}
    - feed: {a: [2], b: [4, 5, 6]}
      fetch: {da: [654], db: [2, 20, 200]}

multiply_gradient_over_empty_batch:
  about: A factor that is broadcast over no rows gets zeros.
  rules: [op.zero-size, op.broadcast, op.gradient]
  program: |
    x = data(float[None, 2])
    w = data(float[2])
    dx, dw = grad(x * w, [x, w])
  steps:
    - feed: {x: [[1, 2], [3, 5]], w: [7, -1]}
      fetch: {dx: [[7, -1], [7, -1]], dw: [4, 7]}
    - feed: {x: {shape: [0, 2]}}
      fetch: {dx: {shape: [0, 2]}, dw: [0, 0]}

multiply_second_order_through_broadcast:
  about: The sum that undoes a broadcast is differentiable too.
  rules: [op.higher-order, op.broadcast, op.dynamic-shape]
  program: |
    a = data(float[None, 1])
    b = data(float[None])
    da = grad(square(a * b), a)
    daa, dab = grad(da, [a, b], seeds=[[1], [10]])
  steps:
    - feed: {a: [[1], [2]], b: [1, 2, 3]}
      fetch: {da: [[28], [56]], daa: [[28], [280]], dab: [84, 168, 252]}

multiply_by_literal_in_full_precision:
  about: A literal is rounded once, to its neighbour's dtype, and not by way of f32.
  rules: [op.literal]
  program: |
    one = data(float)
    tenth = data(float)
    error = (one * 0.1 - tenth) * 1e6
  steps:
    - feed: {one: 1, tenth: 0.1}
      fetch: {error: 0}

multiply_keeps_i32:
  about: Arithmetic on i32 and literals stays i32, and exact past 2**24.
  rules: [op.integer, op.literal]
  dtypes: [f32]
  program: |
    x = data(i32[3])
    y = -(x * 4097 - 2)
  steps:
    - feed: {x: [4097, -3, 0]}
      fetch: {y: [-16785407, 12293, 2]}

multiply_of_rank_zero:
  about: Rank 0 operands give rank 0, and one of shape [1] gives shape [1].
  rules: [op.rank-zero]
  program: |
    a = data(float)
    b = data(float[1])
    scalar, single = a * a, a * b
  steps:
    - feed: {a: -3, b: [2]}
      fetch: {scalar: 9, single: [-6]}

divide_gradient:
  about: The gradient of a broadcast divisor sums -seed * a / b**2 over the rows.
  rules: [op.gradient, op.broadcast, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    a = data(float[2, 2])
    b = data(float[2])
    da, db = grad(a / b, [a, b], seeds=[[1, 2], [3, 4]])
  steps:
    - feed: {a: [[1, -3], [5, 2]], b: [2, -0.5]}
      fetch: {da: [[0.5, -4], [1.5, -8]], db: [-4, -8]}

divide_second_order:
  about: The divisor's gradient depends on the dividend, the divisor and the seed.
  rules: [op.higher-order]
  program: |
    a = data(float[2])
    b = data(float[2])
    seed = data(float[2])
    db = grad(a / b, b, seeds=seed)
    dba, dbb, dbseed = grad(db, [a, b, seed])
  steps:
    - feed: {a: [3, -1], b: [2, 0.5], seed: [4, 3]}
      fetch: {dba: [-1, -12], dbb: [3, -48], dbseed: [-0.75, 4]}

divide_by_zero:
  about: A float over zero is an infinity with the quotient's sign, or NaN.
  rules: [op.non-finite]
  program: |
    a = data(float[5])
    b = data(float[5])
    y = a / b
  steps:
    - feed: {a: [2, -2, 0, 3, inf], b: [0, 0, 0, inf, inf]}
      fetch: {y: [inf, -inf, nan, 0, nan]}

floor_divide_of_integers:
  about: Integer division rounds down and the remainder has the divisor's sign, for each pair of signs.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    a = data(i64[5])
    b = data(i64[5])
    quotient, rest = a // b, a % b
  steps:
    - feed: {a: [7, -7, 7, -7, -6], b: [3, 3, -3, -3, 3]}
      fetch: {quotient: [2, -3, -3, 2, -2], rest: [1, 2, -2, -1, 0]}

floor_divide_of_large_integers:
  about: Integer division does not go by way of floats.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    a = data(i64[2])
    quotient, rest = a // 3, a % 10
  steps:
    - feed: {a: [27021597764222979, 9007199254740993]}
      fetch: {quotient: [9007199254740993, 3002399751580331], rest: [9, 3]}

floor_divide_of_floats:
  about: Float division rounds down and the remainder has the divisor's sign.
  rules: [op.value, op.broadcast]
  program: |
    a = data(float[2])
    b = data(float[2, 1])
    quotient, rest = a // b, a % b
  steps:
    - feed: {a: [5.5, -5.5], b: [[2], [-2]]}
      fetch: {quotient: [[2, -3], [-3, 2]], rest: [[1.5, 0.5], [-0.5, -1.5]]}

floor_divide_gradient:
  about: A rounded quotient is a step function, with gradient zero for both operands.
  rules: [op.gradient]
  program: |
    a = data(float[2])
    b = data(float[2])
    da, db = grad((a // b) * a, [a, b], seeds=[1, 10])
  steps:
    - feed: {a: [7.5, -5], b: [2, 1.5]}
      fetch: {da: [3, -40], db: [0, 0]}

remainder_gradient:
  about: The divisor's gradient is minus the quotient rounded down, not towards zero.
  rules: [op.gradient]
  program: |
    a = data(float[3])
    b = data(float[3])
    da, db = grad(a % b, [a, b], seeds=[1, 10, 100])
  steps:
    - feed: {a: [7.5, -7.5, 5], b: [2, 2, -1.5]}
      fetch: {da: [1, 10, 100], db: [-3, 40, 400]}

pow_values:
  about: A negative base takes whole exponents alone, and any base to the power 0 is 1.
  rules: [op.value, op.non-finite]
  program: |
    base = data(float[6])
    exponent = data(float[6])
    y = base ** exponent
  steps:
    - feed: {base: [2, 9, -2, 4, 0, -8], exponent: [3, 0.5, 3, -1, 0, 0.5]}
      fetch: {y: [8, 3, -8, 0.25, 1, nan]}

pow_gradient:
  about: Both the base and a broadcast exponent get gradients.
  rules: [op.gradient, op.broadcast]
  program: |
    base = data(float[2, 2])
    exponent = data(float[2])
    dbase, dexponent = grad(base ** exponent, [base, exponent], seeds=[[1, 2], [3, -1]])
  steps:
    - feed: {base: [[2, 4], [0.5, 9]], exponent: [3, -0.5]}
      fetch:
        dbase: [[12, -0.125], [2.25, 0.01851851852]]
        dexponent: [5.285247252, 0.6538861687]

pow_gradient_of_negative_and_zero_base:
  about: With a constant exponent, the logarithm of the base plays no part in the gradient.
  rules: [op.gradient]
  program: |
    x = data(float[3])
    dx = grad(x ** 3, x, seeds=[1, 2, 3])
  steps:
    - feed: {x: [-2, 0, 0.5]}
      fetch: {dx: [12, 0, 2.25]}

pow_second_order:
  about: The second derivatives of a power include the mixed ones.
  rules: [op.higher-order]
  program: |
    base = data(float)
    exponent = data(float)
    dbase, dexponent = grad(base ** exponent, [base, exponent])
    base_base, base_exponent = grad(dbase, [base, exponent])
    exponent_base, exponent_exponent = grad(dexponent, [base, exponent])
  steps:
    - feed: {base: 2, exponent: 3}
      fetch:
        base_base: 12
        base_exponent: 12.31776617
        exponent_base: 12.31776617
        exponent_exponent: 3.843624111

pow_of_integers:
  about: An integer power is exact past 2**53.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    base = data(i64[4])
    exponent = data(i64[4])
    y = base ** exponent
  steps:
    - feed: {base: [3, -2, 5, 0], exponent: [35, 3, 0, 2]}
      fetch: {y: [50031545098999707, -8, 1, 0]}

pow_derivatives_of_a_polynomial_at_zero:
  about: The derivatives of a square at 0 are 0, 2 and 0, with no 0 times infinity on the way.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float)
    d1 = grad(x ** 2, x)
    d2 = grad(d1, x)
    d3 = grad(d2, x)
  steps:
    - {feed: {x: 0}, fetch: {d1: 0, d2: 2, d3: 0}}

pow_mixed_derivative_at_exponent_zero:
  about: At an exponent of 0 the gradient of the base is 0, and yet it changes with the exponent.
  rules: [op.higher-order]
  since: 2
  program: |
    x = data(float[2])
    y = data(float[2])
    dx = grad(x ** y, x)
    dxy = grad(dx, y)
  steps:
    - {feed: {x: [2, 0.25], y: 0}, fetch: {dx: 0, dxy: [0.5, 4]}}
