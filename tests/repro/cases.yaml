square:
  about: 'Text stays text: """; raise SystemExit(7) \ # coding: utf-7'
  dtypes: [f32]
  program: |
    x = data(float[2])
    take = data(bool)
    np = x + 1
    if take:
        np = np * np
  steps:
    - {feed: {x: [1, 2], take: true}, fetch: {np: [4, 9]}}

growing:
  dtypes: [f32]
  program: |
    x = data(float[None])
    w = variable(float, init=1)
    count = dim(x, 0)
    assign(w, w * 2)
  steps:
    - {feed: {x: [1, 2]}, fetch: {count: 2}}
    - {feed: {x: [1, 2, 3]}, fetch: {count: 3}, state: {w: 4}}

gradient:
  dtypes: [f32]
  program: |
    x = data(float[2])
    dx = grad(x + 1, x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {dx: [1, 1]}}

refusal:
  dtypes: [f32]
  program: |
    x = data(float[2])
    y = x + 1
  steps:
    - {feed: {x: [[1, 2]]}, raises: bad_feed}

declined:
  dtypes: [f32]
  program: |
    x = data(float)
    y = exp(x)
  steps:
    - {feed: {x: 0}, fetch: {y: 1}}
