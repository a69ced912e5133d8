# A custom rule holds whatever its function does with its arguments.

custom_rule_of_one_value_passed_twice:
  about: A value that is both arguments gets the sum of what the rule gives for each.
  rules: [custom.rule]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, a, b):
        return 2 * g, 3 * g
    @custom_gradient(rule)
    def product(a, b):
        return a * b
    dx = grad(product(x, x), x)
  steps:
    - {feed: {x: 4}, fetch: {dx: 5}}

custom_rule_of_a_constant_function:
  about: The rule gives a gradient even if the body uses no argument.
  rules: [custom.paths]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    def rule(g, y, a):
        return 3 * g
    @custom_gradient(rule)
    def two(a):
        return 2.0
    dx = grad(two(x), x)
  steps:
    - {feed: {x: 4}, fetch: {dx: 3}}
