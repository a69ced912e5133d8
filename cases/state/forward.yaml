write_in_loop_condition:
  about: A write in a loop's condition happens each time the condition runs.
  rules: [loop.condition, state.effects]
  origin: https://github.com/pytorch/pytorch/pull/195393
  program: |
    s = variable(i64, init=0)
    trips = 0
    while assign(s, s + 1) < 3:
        trips += 1
  steps:
    - {fetch: {trips: 2}, state: {s: 3}}
    - {fetch: {trips: 0}, state: {s: 4}}
