# An engine that infers shapes must infer the rank of an array's elements too.

scalar_element_stacks_with_scalar:
  about: An element of rank 0 that is read from an array goes wherever another scalar does.
  rules: [array.value, op.rank-zero]
  program: |
    x = data(float)
    y = data(float)
    a = array_write(array(float), 0, x)
    pair = stack([array_read(a, 0), y])
  steps:
    - {feed: {x: 2, y: 5}, fetch: {pair: [2, 5]}}
