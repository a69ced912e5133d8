# Corners of the ops in which a mechanical change to the reference went unnoticed.

matmul_gradient_of_two_dynamic_batches:
  about: Where both batch sizes are dynamic, the one that turns out to be 1 gets the sum over the other.
  rules: [op.gradient, op.dynamic-shape]
  since: 2
  dtypes: [f32]
  program: |
    a = data(float[None, 1, 2])
    b = data(float[None, 2, 1])
    da, db = grad(a @ b, [a, b])
  steps:
    - feed: {a: [[[1, 2]]], b: [[[3], [4]], [[5], [6]]]}
      fetch: {da: [[[8, 10]]], db: [[[1], [2]], [[1], [2]]]}
    - feed: {a: [[[1, 2]], [[3, 4]]], b: [[[5], [6]]]}
      fetch: {da: [[[5, 6]], [[5, 6]]], db: [[[4], [6]]]}

matmul_of_integer_batches_and_vectors:
  about: Integer products take a vector on either side of a batch, and batches that broadcast.
  rules: [op.integer, op.broadcast]
  since: 2
  dtypes: [f32]
  program: |
    a = data(i64[2, 1, 2, 3])
    b = data(i64[2, 3, 2])
    v = data(i64[3])
    batches, right, left = a @ b, a @ v, v @ b
  steps:
    - feed:
        a: [[[[1, 2, 3], [4, 5, 6]]], [[[0, -1, 2], [7, 1, -3]]]]
        b: [[[1, 4], [0, -2], [2, 1]], [[-1, 0], [3, 5], [1, 2]]]
        v: [2, -1, 5]
      fetch:
        batches: [[[[7, 3], [16, 12]], [[8, 16], [17, 37]]],
                  [[[4, 4], [1, 23]], [[-1, -1], [-7, -1]]]]
        right: [[[15, 33]], [[11, -2]]]
        left: [[12, 15], [0, 5]]

pow_gradient_of_exponent_at_base_zero:
  about: Zero to any positive power is zero, so the exponent's gradient is 0 there.
  rules: [op.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[2])
    e = data(float[2])
    de = grad(x ** e, e)
  steps:
    - feed: {x: [0, 2], e: [2, 3]}
      fetch: {de: [0, 5.545177444]}

divisor_of_floor_divide_has_a_path:
  about: A gradient of zero still has a path, so an op with no rule before the divisor is an error.
  rules: [prune.path, prune.missing-rule]
  since: 2
  dtypes: [f32]
  raises: no_gradient
  program: |
    x = data(float)
    dx = grad(7.5 // opaque(x), x)
  steps:
    - feed: {x: 2}

gradient_at_a_kink_is_a_subgradient:
  about: Whichever slope an engine picks for abs, relu or a distance at zero, it lies between those of the two sides.
  rules: [op.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    slopes = stack([grad(abs(x), x), 2 * grad(relu(x), x) - 1, grad(smooth_l1(x, 0, beta=0), x)])
    within = abs(slopes) <= 1
  steps:
    - feed: {x: 0}
      fetch: {within: true}

layer_norm_gradient_in_half_precision:
  about: A layer_norm with no scale and no bias has a half-precision gradient.
  rules: [op.low-precision, op.gradient]
  since: 2
  dtypes: [f16]
  program: |
    x = data(float[4])
    dx = grad(layer_norm(x), x, seeds=[1, 0, -2, 4])
  steps:
    - feed: {x: [1, 2, 4, -1]}
      fetch: {dx: [-0.1920102935, -0.08533937793, 0.1280024532, 0.1493472182]}

ops_that_change_nothing_give_new_values:
  about: A relu of an op that passed its operand through leaves that operand's negative elements alone.
  rules: [op.value]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1, 2])
    m = variable(float[2], init=0)
    v = variable(float[2], init=1)
    h = x * 2
    y = relu(clip(h)) + relu(prod(h, axis=[])) + relu(batch_norm(h, m, v, skip_single=True))
  steps:
    - feed: {x: [[-1, 3]]}
      fetch: {h: [[-2, 6]], y: [[0, 18]]}

prod_gradient_along_the_first_of_three_axes:
  about: Each element gets the product of the others along the first axis, where no axis has size 1.
  rules: [op.gradient]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[3, 2, 2])
    dx = grad(prod(x, axis=0), x)
  steps:
    - feed: {x: [[[1, 2], [3, 4]], [[5, 6], [7, 8]], [[-1, 0], [2, 3]]]}
      fetch: {dx: [[[-5, 0], [14, 24]], [[-1, 0], [6, 12]], [[5, 12], [21, 32]]]}

max_pool2d_gradient_beside_minus_infinity:
  about: A corner window that holds only -inf and padding does not disturb the gradient of the others.
  rules: [op.gradient, op.non-finite]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1, 1, 2, 2])
    y = max_pool2d(x, 3, stride=2, padding=2)
    dx = grad(y, x, seeds=[[[[0, 1], [2, 4]]]])
  steps:
    - feed: {x: [[[[-inf, 3], [2, 1]]]]}
      fetch: {dx: [[[[0, 5], [2, 0]]]]}

arange_size_comes_from_its_literals:
  about: The bounds as written give three elements, though those rounded to f32 would give four.
  rules: [op.value, op.literal]
  since: 2
  dtypes: [f32]
  program: |
    y = arange(0, 0.3, 0.1)
  steps:
    - fetch: {y: [0, 0.1, 0.2]}
