array_is_new_each_step:
  about: An array keeps nothing from an earlier step.
  rules: [array.lifetime, array.stack]
  origin: https://github.com/PaddlePaddle/Paddle/pull/54934
  program: |
    x = data(float[1])
    n = data(i64)
    a = array(float[1])
    for i in range(n):
        a = array_write(a, i, x * astype(i + 1, float))
    y = array_stack(a)
  steps:
    - {feed: {x: [1], n: 4}, fetch: {y: [[1], [2], [3], [4]]}}
    - {feed: {x: [10], n: 2}, fetch: {y: [[10], [20]]}}

empty_array_keeps_element_shape:
  about: Stacking an array that no trip wrote gives zero rows of the element's shape.
  rules: [array.stack, loop.zero-trips]
  origin: https://github.com/pymc-devs/pytensor/issues/1287
  program: |
    x = data(float[2])
    n = data(i64)
    a = array(float[2])
    for i in range(n):
        a = array_write(a, i, x)
    y = array_stack(a)
  steps:
    - {feed: {x: [1, 2], n: 0}, fetch: {y: {shape: [0, 2]}}}
