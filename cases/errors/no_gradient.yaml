missing_gradient_rule_is_an_error:
  about: Without the flag, the missing rule is reported and not treated as zero.
  rules: [prune.missing-rule]
  program: |
    x = data(float[4])
    w = parameter(float, init=2)
    with parallel_do(x, places=2) as xs:
        y = opaque(xs * w)
    minimize(sum(y), sgd(0.01))
  raises: no_gradient
  steps:
    - feed: {x: [1, 2, 3, 4]}

missing_gradient_rule_at_top_level:
  about: A needed op with no gradient rule is an error at top level.
  rules: [prune.missing-rule]
  program: |
    w = parameter(float, init=2)
    minimize(opaque(w * w) + w, sgd(0.01))
  raises: no_gradient
