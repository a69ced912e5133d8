format: 1
doubles:
  about: Doubles its input.
  program: |
    x = data(float[2])
    y = x * 2
  steps:
    - feed: {x: [1, 2]}
      fetch: {y: [2, 4]}
off_by_one:
  dtypes: [f32, f16]
  program: |
    x = data(float[2])
    y = x + 1
  steps:
    - feed: {x: [1, 2]}
      fetch: {y: [2, 4]}
