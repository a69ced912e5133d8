# A backward that needs only an operand's shape still needs its values if it is also the seed.

seed_is_an_operand_of_subtract:
  about: A value may seed the gradient of a difference that it is an operand of.
  rules: [grad.seeds]
  program: |
    x = data(float[2])
    y = data(float[2])
    dx, dy = grad(x - y, [x, y], seeds=x)
  steps:
    - {feed: {x: [3, 5], y: [1, 2]}, fetch: {dx: [3, 5], dy: [-3, -5]}}
