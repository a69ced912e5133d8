grad_in_cond:
  about: A grad inside a branch reaches an input through an op of the enclosing block.
  rules: [grad.in-region]
  origin: https://github.com/PaddlePaddle/Paddle/pull/59982
  program: |
    x = data(float[2, 2])
    b = data(i64[1])
    doubled = x * 2
    if b > 0:
        dx = grad(doubled * 3, x)
    else:
        dx = grad(doubled * 4, x)
  steps:
    - feed: {x: [[1, -2], [3, 4]], b: [12]}
      fetch: {dx: 6}
    - feed: {b: [-1]}
      fetch: {dx: 8}

grad_in_nested_cond:
  about: The path may cross every enclosing block, not only the parent.
  rules: [grad.in-region, grad.higher-order, region.nesting]
  program: |
    x = data(float)
    a = x * x
    if x > 0:
        b = a * 3
        if x > 1:
            dx = grad(b * x, x)
        else:
            dx = grad(b, x)
    else:
        dx = grad(a, x)
    ddx = grad(dx, x)
  steps:
    - feed: {x: 2}
      fetch: {dx: 36, ddx: 36}
    - feed: {x: 0.5}
      fetch: {dx: 3, ddx: 6}
    - feed: {x: -1}
      fetch: {dx: -2, ddx: 2}

grad_in_loop_sees_one_trip:
  about: Inside a loop the carry is an independent input; from outside, all trips count.
  rules: [grad.in-loop, loop.gradient]
  program: |
    w = data(float)
    h = w * 1
    inner = 0.0
    for i in range(2):
        h = h * w
        inner = inner + grad(h, w)
    outer = grad(h, w)
  steps:
    - feed: {w: 3}
      fetch: {h: 27, inner: 12, outer: 27}
