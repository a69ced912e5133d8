# A feed of the wrong shape is refused, and leaves no trace.

feed_of_wrong_size:
  about: A feed that would broadcast is still refused, and the next step runs.
  rules: [step.feed, step.failure]
  program: |
    x = data(float[3])
    y = x * [1, 10, 100]
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: [1, 20, 300]}}
    - {feed: {x: [5]}, raises: bad_feed}
    - {feed: {x: [4, 5, 6]}, fetch: {y: [4, 50, 600]}}

feed_of_wrong_rank:
  about: A feed with the right number of elements and the wrong rank is refused.
  rules: [step.feed, op.rank-zero]
  program: |
    x = data(float[2])
    scale = data(float)
    y = x * scale
  steps:
    - {feed: {x: [1, 2], scale: 3}, fetch: {y: [3, 6]}}
    - {feed: {x: [[1, 2]]}, raises: bad_feed}
    - {feed: {scale: [3]}, raises: bad_feed}

static_size_beside_dynamic_one:
  about: A dynamic dimension admits any size, and the static one beside it only its own.
  rules: [step.feed, op.dynamic-shape]
  program: |
    x = data(float[None, 2])
    y = sum(x)
  steps:
    - {feed: {x: [[1, 2], [3, 4], [5, 6]]}, fetch: {y: 21}}
    - {feed: {x: [[1, 2, 3], [4, 5, 6]]}, raises: bad_feed}
    - {feed: {x: [[7, 8]]}, fetch: {y: 15}}

bad_feed_changes_no_state:
  about: A refused feed moves neither a counter, nor a parameter, nor its velocity.
  rules: [step.failure, step.feed, optimizer.slots]
  program: |
    x = data(float[2])
    steps = variable(i64, init=0)
    w = parameter(float, init=0)
    assign(steps, steps + 1)
    minimize(sum(x * w), momentum(1, 0.5))
  steps:
    - {feed: {x: [1, 3]}, state: {steps: 1, w: -4}}
    - {feed: {x: [1, 3, 5]}, raises: bad_feed, state: {steps: 1, w: -4}}
    - {feed: {x: [2, 4]}, state: {steps: 2, w: -12}}

bad_feed_for_untaken_branch:
  about: A feed is checked even if only the untaken branch uses it.
  rules: [step.feed, step.failure]
  program: |
    a = data(float[2])
    b = data(float[2])
    p = data(bool)
    if p:
        y = a * 2
    else:
        y = b * 3
  steps:
    - {feed: {a: [1, 2], b: [3, 4], p: true}, fetch: {y: [2, 4]}}
    - {feed: {b: [3, 4, 5]}, raises: bad_feed}
