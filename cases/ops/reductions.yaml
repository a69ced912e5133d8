# Reductions and running sums.

sum_over_axes:
  about: A sum runs over all axes, one, a negative one or several, and may keep them.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3, 2])
    total, middle, last = sum(x), sum(x, axis=1), sum(x, axis=-1)
    outer = sum(x, axis=[0, 2], keepdims=True)
  steps:
    - feed: {x: [[[3, -4], [-2, -1], [5, 1]], [[4, 2], [-3, -4], [-1, 2]]]}
      fetch:
        total: 2
        middle: [[6, -4], [0, 0]]
        last: [[-1, -3, 6], [6, -7, 1]]
        outer: [[[5], [-10], [7]]]

sum_over_no_axes:
  about: An empty list of axes, or a rank 0 operand, leaves nothing to reduce.
  rules: [op.value, op.rank-zero]
  program: |
    x = data(float[2])
    scalar = data(float)
    same, total, largest = sum(x, axis=[]), sum(scalar), max(scalar)
  steps:
    - feed: {x: [3, -4], scalar: -2}
      fetch: {same: [3, -4], total: -2, largest: -2}

sum_and_prod_of_nothing:
  about: A sum of nothing is 0, a product 1 and a mean NaN; over another axis the result is empty.
  rules: [op.zero-size]
  program: |
    x = data(float[0, 2])
    total, product, average, rows = sum(x, axis=0), prod(x, axis=0), mean(x, axis=0), sum(x, axis=1)
  steps:
    - feed: {x: {shape: [0, 2]}}
      fetch: {total: [0, 0], product: [1, 1], average: [nan, nan], rows: {shape: [0]}}

sum_and_prod_keep_i32:
  about: Integer reductions are exact and are not widened.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    x = data(i32[3])
    total, product, running = sum(x), prod(x), cumulative_sum(x)
  steps:
    - feed: {x: [16777217, -3, 5]}
      fetch: {total: 16777219, product: -251658255, running: [16777217, 16777214, 16777219]}

sum_of_many_in_low_precision:
  about: A long sum does not stall where the running total outgrows the dtype's digits.
  rules: [op.low-precision]
  dtypes: [f16, bf16]
  program: |
    x = data(float[8192])
    total = sum(x)
  steps:
    - feed: {x: 1}
      fetch: {total: 8192}

sum_gradient:
  about: Each seed spreads along the axis that was summed, when all axes have one size too.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 2, 2])
    middle = grad(sum(x, axis=1), x, seeds=[[1, 2], [3, 4]])
    outer = grad(sum(x, axis=[0, 2], keepdims=True), x, seeds=[[[5], [6]]])
  steps:
    - feed: {x: [[[3, -4], [-3, 2]], [[1, 4], [5, -2]]]}
      fetch:
        middle: [[[1, 2], [1, 2]], [[3, 4], [3, 4]]]
        outer: [[[5, 5], [6, 6]], [[5, 5], [6, 6]]]

sum_gradient_of_dynamic_size:
  about: The seed spreads to the size that the operand has in this step.
  rules: [op.gradient, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[2, None])
    dx = grad(sum(x, axis=1), x, seeds=[3, 5])
  steps:
    - feed: {x: [[1, 2, 3], [4, 5, 6]]}
      fetch: {dx: [[3, 3, 3], [5, 5, 5]]}
    - feed: {x: [[1], [2]]}
      fetch: {dx: [[3], [5]]}
    - feed: {x: {shape: [2, 0]}}
      fetch: {dx: {shape: [2, 0]}}

sum_gradient_at_rank_zero:
  about: Reductions of a scalar pass the seed through as a scalar.
  rules: [op.gradient, op.rank-zero]
  program: |
    x = data(float)
    dx = grad(sum(x) + 10 * mean(x) + 100 * prod(x) + 1000 * max(x), x, seeds=2)
  steps:
    - feed: {x: -3}
      fetch: {dx: 2222}

mean_over_axes:
  about: A mean divides by the count of the reduced axes in this step.
  rules: [op.value, op.dynamic-shape, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[None, 2])
    overall, columns, rows = mean(x), mean(x, axis=0), mean(x, axis=1, keepdims=True)
  steps:
    - feed: {x: [[1, 2], [4, 9], [7, -5]]}
      fetch: {overall: 3, columns: [4, 2], rows: [[1.5], [6.5], [1]]}
    - feed: {x: [[3, 8]]}
      fetch: {overall: 5.5, columns: [3, 8], rows: [[5.5]]}

mean_does_not_overflow_in_f16:
  about: A mean is in range even though its sum is not.
  rules: [op.low-precision, op.non-finite]
  dtypes: [f16]
  program: |
    x = data(float[4])
    y = mean(x)
  steps:
    - feed: {x: [40000, 48000, 56000, 32000]}
      fetch: {y: 44000}

mean_gradient:
  about: The seed is divided by the run-time count of the reduced axes alone.
  rules: [op.gradient, op.dynamic-shape, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[None, 3, 2])
    dx = grad(mean(x, axis=[0, 2]), x, seeds=[4, 8, -12])
  steps:
    - feed: {x: [[[-4, 4], [5, -2], [2, -3]], [[-1, 3], [1, -3], [1, 3]]]}
      fetch: {dx: [[[1, 1], [2, 2], [-3, -3]], [[1, 1], [2, 2], [-3, -3]]]}
    - feed: {x: [[[3, 1], [5, -3], [-4, 4]]]}
      fetch: {dx: [[[2, 2], [4, 4], [-6, -6]]]}

mean_second_order:
  about: The square of a mean couples every pair of elements in a row.
  rules: [op.higher-order]
  program: |
    x = data(float[2, 2])
    first = grad(square(mean(x, axis=1)), x)
    second = grad(first, x, seeds=[[1, 3], [-2, 8]])
  steps:
    - feed: {x: [[1, 5], [-4, 2]]}
      fetch: {first: [[3, 3], [-1, -1]], second: [[2, 2], [3, 3]]}

prod_over_axes:
  about: A product runs over all axes, one or several.
  rules: [op.value]
  program: |
    x = data(float[2, 2, 2])
    total, last, outer = prod(x), prod(x, axis=-1), prod(x, axis=[0, 2], keepdims=True)
  steps:
    - feed: {x: [[[1, 2], [3, -1]], [[0.5, 5], [-2, 4]]]}
      fetch: {total: 120, last: [[2, -3], [2.5, -8]], outer: [[[5], [24]]]}

prod_gradient:
  about: Each element's gradient is the product of the others, over axes that are not adjacent.
  rules: [op.gradient]
  program: |
    x = data(float[2, 2, 2])
    dx = grad(prod(x, axis=[0, 2]), x, seeds=[1, -2])
  steps:
    - feed: {x: [[[1, 2], [3, -1]], [[0.5, 5], [-2, 4]]]}
      fetch:
        dx: [[[5, 2.5], [-16, 48]], [[10, 1], [24, -12]]]

prod_gradient_with_zeros:
  about: With one zero, only that element has a gradient; with two, none has.
  rules: [op.gradient]
  program: |
    x = data(float[3, 3])
    dx = grad(prod(x, axis=1), x, seeds=[1, 2, 3])
  steps:
    - feed: {x: [[2, 3, 4], [5, 0, 7], [0, 6, 0]]}
      fetch: {dx: [[12, 8, 6], [0, 70, 0], [0, 0, 0]]}

prod_second_order_with_zeros:
  about: The second derivatives of a product are products of the remaining elements, zero or not.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    second = grad(grad(prod(x), x), x, seeds=[1, 10, 100])
  steps:
    - feed: {x: [2, 3, 5]}
      fetch: {second: [350, 205, 23]}
    - feed: {x: [2, 0, 5]}
      fetch: {second: [50, 205, 20]}
    - feed: {x: [0, 0, 5]}
      fetch: {second: [50, 5, 0]}

max_and_min_over_axes:
  about: The extremes of rows that are all negative or all positive do not start from zero.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3])
    largest, smallest = max(x, axis=1), min(x, axis=-1, keepdims=True)
    overall, columns = max(x), min(x, axis=0)
  steps:
    - feed: {x: [[-4, -1, -6], [5, 7, 2]]}
      fetch: {largest: [-1, 7], smallest: [[-6], [2]], overall: 7, columns: [-4, -1, -6]}

max_and_min_of_non_finite_values:
  about: A NaN anywhere in a row is its extreme, and an infinity is not replaced by a finite bound.
  rules: [op.non-finite]
  program: |
    x = data(float[4, 3])
    largest, smallest = max(x, axis=1), min(x, axis=1)
  steps:
    - feed: {x: [[nan, 1, 2], [1, nan, 2], [-inf, -inf, -inf], [inf, inf, inf]]}
      fetch: {largest: [nan, nan, -inf, inf], smallest: [nan, nan, -inf, inf]}

max_and_min_of_integers:
  about: Integer extremes are exact past 2**53.
  rules: [op.integer]
  dtypes: [f32]
  program: |
    x = data(i64[3])
    largest, smallest, position = max(x), min(x), argmax(x)
  steps:
    - feed: {x: [9007199254740992, 9007199254740993, -9007199254740993]}
      fetch: {largest: 9007199254740993, smallest: -9007199254740993, position: 1}

max_gradient:
  about: Each seed goes to the largest element of its own column, though an equal value stands elsewhere.
  rules: [op.gradient, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3])
    dx = grad(max(x, axis=0), x, seeds=[2, 3, 5])
  steps:
    - feed: {x: [[1, 4, -2], [4, 1, -3]]}
      fetch: {dx: [[0, 3, 5], [2, 0, 0]]}

min_gradient:
  about: Over several axes, only the smallest element of each group has derivatives.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2, 2, 2])
    first = grad(min(x, axis=[0, 2], keepdims=True) ** 3, x)
    second = grad(first, x)
  steps:
    - feed: {x: [[[4, 2], [7, 5]], [[3, 6], [-1, 8]]]}
      fetch:
        first: [[[0, 12], [0, 0]], [[0, 0], [3, 0]]]
        second: [[[0, 12], [0, 0]], [[0, 0], [-6, 0]]]

max_gradient_at_a_tie:
  about: The elements that tie share the seed, and the others get none of it.
  rules: [op.tie]
  program: |
    x = data(float[4])
    of_max, of_min = grad(max(x), x, seeds=6), grad(min(-x), x, seeds=4)
    shared, other = stack([sum(of_max), sum(of_min)]), stack([of_max[1], of_min[1]])
  steps:
    - feed: {x: [5, 1, 5, 5]}
      fetch: {shared: [6, -4], other: [0, 0]}

var_with_correction:
  about: The divisor is the count less the correction, which defaults to 0.
  rules: [op.value, op.low-precision]
  dtypes: [f32, f64, f16, bf16]
  program: |
    x = data(float[2, 3])
    biased, unbiased = var(x, axis=1), var(x, axis=1, correction=1, keepdims=True)
    overall = var(x, correction=2)
  steps:
    - feed: {x: [[1, 4, 7], [-3, 0, 9]]}
      fetch: {biased: [6, 26], unbiased: [[9], [39]], overall: 25.5}

var_far_from_zero:
  about: A large common offset does not cancel the variance away.
  rules: [op.value]
  program: |
    x = data(float[4])
    y = var(x)
  steps:
    - feed: {x: [8192, 8193, 8194, 8197]}
      fetch: {y: 3.5}

var_gradient:
  about: The gradient is 2 * (x - mean) over the run-time count less the correction.
  rules: [op.gradient, op.dynamic-shape]
  program: |
    x = data(float[None, 2])
    dx = grad(var(x, axis=0, correction=1), x, seeds=[1, -2])
  steps:
    - feed: {x: [[1, -3], [4, 0], [7, 9]]}
      fetch: {dx: [[-3, 10], [0, 4], [3, -14]]}
    - feed: {x: [[1, 2], [5, 3]]}
      fetch: {dx: [[-4, 2], [4, -2]]}

var_second_order:
  about: The mean inside a variance's gradient is differentiated too.
  rules: [op.higher-order]
  program: |
    x = data(float[4])
    second = grad(grad(var(x), x), x, seeds=[1, 2, 4, 9])
  steps:
    - feed: {x: [3, -1, 2, 8]}
      fetch: {second: [-1.5, -1, 0, 2.5]}

argmax_and_argmin:
  about: An index counts along one axis, or through the flattened tensor.
  rules: [op.value]
  program: |
    x = data(float[2, 3])
    rows, columns = argmax(x, axis=1), argmin(x, axis=0, keepdims=True)
    flat, kept = argmax(x), argmin(x, keepdims=True)
  steps:
    - feed: {x: [[-4, -1, -6], [7, -5, 2]]}
      fetch: {rows: [1, 0], columns: [[0, 1, 0]], flat: 3, kept: [[2]]}

argmax_at_a_tie:
  about: Of equal extremes, the first is chosen.
  rules: [op.tie]
  program: |
    x = data(float[6])
    largest, smallest = argmax(x), argmin(x)
  steps:
    - feed: {x: [2, 7, -1, 7, -1, 7]}
      fetch: {largest: 1, smallest: 2}

argmax_of_no_rows:
  about: With no rows there are no extremes and no indices.
  rules: [op.zero-size, op.dynamic-shape]
  program: |
    x = data(float[None, 3])
    position, largest = argmax(x, axis=1), max(x, axis=1)
  steps:
    - feed: {x: {shape: [0, 3]}}
      fetch: {position: {shape: [0]}, largest: {shape: [0]}}
    - feed: {x: [[1, 2, 4]]}
      fetch: {position: [2], largest: [4]}

var_of_no_rows:
  about: With no rows there are no variances, and no NaN.
  rules: [op.zero-size, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[None, 3])
    y, kept = var(x, axis=1), var(x, axis=1, keepdims=True)
  steps:
    - feed: {x: {shape: [0, 3]}}
      fetch: {y: {shape: [0]}, kept: {shape: [0, 1]}}
    - feed: {x: [[1, 4, 7]]}
      fetch: {y: [6], kept: [[6]]}

any_and_all:
  about: Rows with no, some and only true elements tell any from all.
  rules: [op.value]
  dtypes: [f32]
  program: |
    x = data(bool[3, 2])
    some, every = any(x, axis=1), all(x, axis=1, keepdims=True)
    anywhere, everywhere = any(x), all(x)
  steps:
    - feed: {x: [[false, false], [false, true], [true, true]]}
      fetch:
        some: [false, true, true]
        every: [[false], [false], [true]]
        anywhere: true
        everywhere: false

any_and_all_of_nothing:
  about: Of no elements, none is true and none is false.
  rules: [op.zero-size]
  dtypes: [f32]
  program: |
    x = data(bool[2, 0])
    some, every = any(x, axis=1), all(x, axis=1)
  steps:
    - feed: {x: {shape: [2, 0]}}
      fetch: {some: [false, false], every: [true, true]}

cumulative_sum_along_an_axis:
  about: Running sums include their own element, after a leading zero on request.
  rules: [op.value]
  program: |
    x = data(float[2, 3])
    down, across = cumulative_sum(x, axis=0), cumulative_sum(x, axis=-1, include_initial=True)
  steps:
    - feed: {x: [[1, 2, 4], [10, -20, 40]]}
      fetch: {down: [[1, 2, 4], [11, -18, 44]], across: [[0, 1, 3, 7], [0, 10, -10, 30]]}

cumulative_sum_gradient:
  about: An element's gradient sums the seeds from its own position to the end.
  rules: [op.gradient, op.higher-order]
  program: |
    x = data(float[2, 3])
    seed = data(float[2, 3])
    dx = grad(cumulative_sum(x, axis=1), x, seeds=seed)
    dseed = grad(dx, seed, seeds=[[1, 2, 4], [0, 3, 0]])
  steps:
    - feed: {x: [[1, -2, -3], [5, -1, 2]], seed: [[1, 10, 100], [2, -3, 5]]}
      fetch: {dx: [[111, 110, 100], [4, 2, 5]], dseed: [[1, 3, 7], [0, 3, 3]]}

cumulative_sum_gradient_with_initial:
  about: The seed of the leading zero reaches no element, and an empty operand still has that zero.
  rules: [op.gradient, op.dynamic-shape, op.zero-size]
  program: |
    x = data(float[None])
    y = cumulative_sum(x, include_initial=True)
    dx = grad(y, x, seeds=y + 1)
  steps:
    - feed: {x: [2, 5]}
      fetch: {y: [0, 2, 7], dx: [11, 8]}
    - feed: {x: []}
      fetch: {y: [0], dx: {shape: [0]}}

sum_times_max_second_order:
  about: The product of a sum and a maximum couples the largest element with every other.
  rules: [op.higher-order]
  program: |
    x = data(float[3])
    first = grad(sum(x) * max(x), x)
    second = grad(first, x, seeds=[1, 10, 100])
  steps:
    - feed: {x: [2, 5, -3]}
      fetch: {first: [5, 9, 5], second: [10, 121, 10]}

var_and_max_gradient_along_the_last_axis:
  about: The seeds of a square matrix's rows go back to rows, though they would fit its columns too.
  rules: [op.gradient]
  since: 2
  program: |
    x = data(float[2, 2])
    of_var = grad(var(x, axis=1), x, seeds=[1, 10])
    of_max = grad(max(x, axis=1), x, seeds=[1, 10])
  steps:
    - feed: {x: [[1, 3], [8, 4]]}
      fetch: {of_var: [[-1, 1], [20, -20]], of_max: [[0, 1], [10, 0]]}

reductions_over_no_axes:
  about: An empty list of axes reduces nothing, whichever the reduction.
  rules: [op.value]
  since: 2
  program: |
    x = data(float[2])
    same = stack([prod(x, axis=[]), mean(x, axis=[]), max(x, axis=[]), min(x, axis=[])])
    spread = var(x, axis=[])
    some, every = any(x > 2, axis=[]), all(x > 2, axis=[])
  steps:
    - feed: {x: [1, 3]}
      fetch:
        same: [[1, 3], [1, 3], [1, 3], [1, 3]]
        spread: [0, 0]
        some: [false, true]
        every: [false, true]

cumulative_sum_with_initial_along_a_middle_axis:
  about: The leading zero lengthens one axis alone, and the gradient drops its seed there alone.
  rules: [op.value, op.gradient]
  since: 2
  program: |
    x = data(float[2, 2, 2])
    y = cumulative_sum(x, axis=1, include_initial=True)
    dx = grad(y * y, x)
  steps:
    - feed: {x: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]}
      fetch:
        y: [[[0, 0], [1, 2], [4, 6]], [[0, 0], [5, 6], [12, 14]]]
        dx: [[[10, 16], [8, 12]], [[34, 40], [24, 28]]]
