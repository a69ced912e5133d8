# no_grad cuts one value: not the others that its op gives, and not only the paths into it.

no_grad_on_one_result_of_a_loop:
  about: Cutting one result of a loop leaves the gradient of the other.
  rules: [prune.no-grad, prune.per-result]
  program: |
    x = data(float)
    a, b = x, x * 5
    for i in range(2):
        a, b = a * 2, b * 3
    dx = grad(a + b, x, no_grad=[a])
  steps:
    - {feed: {x: 1}, fetch: {a: 4, b: 45, dx: 45}}

no_grad_on_target_that_is_requested:
  about: A value in no_grad has a gradient of zeros, even with respect to itself.
  rules: [prune.no-grad]
  program: |
    x = data(float[2])
    dx = grad(x, x, no_grad=[x])
  steps:
    - {feed: {x: [3, -2]}, fetch: {dx: 0}}
