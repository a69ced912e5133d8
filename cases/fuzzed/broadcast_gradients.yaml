only_one_branch_sums_a_vector:
  about: In a loop, one branch's gradient of a vector may be a broadcast scalar and the other's zeros.
  rules: [branch.gradient, region.nesting]
  program: |
    x = data(float[2])
    y0 = data(float)
    y = y0
    for i in range(2):
        if i == 0:
            y = y + 2 * sum(x)
        else:
            y = y * 3
    dx, dy0 = grad(y, [x, y0])
  steps:
    - {feed: {x: [-2, 3], y0: 1}, fetch: {y: 9, dx: 6, dy0: 3}}

inner_loop_sums_its_carry:
  about: In nested loops, a carry's gradient may be a broadcast scalar on one trip and dense on another.
  rules: [loop.gradient, region.nesting]
  program: |
    x = data(float[2])
    v = x
    for i in range(2):
        for j in range(1):
            v = x * sum(v)
    dx = grad(v * [1, 10], x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {v: [9, 18], dx: [135, 216]}}
