# A cut prunes the ops that come after it, as well as those before it.

opaque_of_stopped_value:
  about: An op needs no gradient rule if its only path from the requested value is cut before it.
  rules: [prune.before-rules, prune.cutting-ops]
  program: |
    x = data(float)
    dx = grad(x * opaque(stop_gradient(x)), x)
  steps:
    - {feed: {x: 3}, fetch: {dx: 3}}
