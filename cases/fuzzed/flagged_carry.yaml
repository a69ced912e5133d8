# A flag inside a loop holds even if the carry's initial value has none.

flag_on_what_a_trip_yields:
  about: A flag on the value that a trip yields keeps an optimizer from what lies below it.
  rules: [prune.flag, optimizer.selection]
  since: 2
  dtypes: [f32]
  program: |
    w = parameter(float, init=3)
    y = data(float)
    for i in range(1):
        y = 2 * w
        y.stop_gradient = True
    minimize(y, sgd(0.25))
  steps:
    - {feed: {y: 1}, state: {w: 3}}
