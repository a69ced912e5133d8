# State without gradients, for inference engines too.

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

state_persists_between_steps:
  about: A write is kept for the next step, whether or not anything is fetched.
  rules: [state.persistence, state.effects]
  program: |
    x = data(float[2])
    total = variable(float[2], init=[100, 200])
    y = assign(total, total + x)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [101, 202]}}
    - {feed: {x: [10, 20]}, state: {total: [111, 222]}}
    - fetch: {y: [121, 242]}

reads_around_write_in_one_expression:
  about: The reads before and after a write in one expression see different values.
  rules: [state.order, state.snapshot]
  program: |
    s = variable(float, init=2)
    y = s * 100 + assign(s, s + 1) * 10 + s
  steps:
    - {fetch: {y: 233}, state: {s: 3}}
    - {fetch: {y: 344}, state: {s: 4}}

last_write_wins:
  about: Two writes that do not depend on each other act in program order.
  rules: [state.order]
  program: |
    x = data(float)
    s = variable(float, init=0)
    assign(s, x * x * x + x)
    assign(s, x)
  steps:
    - {feed: {x: 3}, state: {s: 3}}

states_are_swapped:
  about: A read that is bound to a name survives the write that follows it.
  rules: [state.snapshot, state.order]
  program: |
    a = variable(float[2], init=[1, 2])
    b = variable(float[2], init=[30, 40])
    old = a
    assign(a, b)
    assign(b, old)
  steps:
    - {fetch: {old: [1, 2]}, state: {a: [30, 40], b: [1, 2]}}
    - {fetch: {old: [30, 40]}, state: {a: [1, 2], b: [30, 40]}}

write_copies_its_value:
  about: Two states that were given one value do not share it.
  rules: [state.snapshot]
  program: |
    x = data(float[2])
    a = variable(float[2], init=0)
    b = variable(float[2], init=0)
    h = x * 2
    assign(a, h)
    assign(b, h)
    assign(a, a + 1)
  steps:
    - {feed: {x: [1, 5]}, fetch: {h: [2, 10]}, state: {a: [3, 11], b: [2, 10]}}

branch_without_results_writes:
  about: An if that yields nothing still makes the write of its taken branch, and only that.
  rules: [state.effects, branch.untaken]
  program: |
    p = data(bool)
    hits = variable(i64, init=0)
    misses = variable(i64, init=10)
    if p:
        assign(hits, hits + 1)
    else:
        assign(misses, misses + 1)
  steps:
    - {feed: {p: true}, state: {hits: 1, misses: 10}}
    - {feed: {p: false}, state: {hits: 1, misses: 11}}

loop_without_carries_writes:
  about: Each trip of a loop with no carries reads what the trip before wrote.
  rules: [state.effects, state.order]
  program: |
    digits = variable(i64, init=7)
    for i in range(3):
        assign(digits, digits * 10 + i)
    after = digits
  steps:
    - {fetch: {after: 7012}, state: {digits: 7012}}

condition_reads_what_body_wrote:
  about: A while's condition reads a state anew before each trip.
  rules: [loop.condition, state.order]
  program: |
    s = variable(float, init=1)
    trips = 0
    while s < 20:
        assign(s, s * 3)
        trips += 1
  steps:
    - {fetch: {trips: 3}, state: {s: 27}}
    - {fetch: {trips: 0}, state: {s: 27}}

count_is_read_before_the_trips:
  about: A for whose body raises the state that gave its count makes the original number of trips.
  rules: [loop.count, state.snapshot]
  program: |
    n = variable(i64, init=2)
    for i in range(n):
        assign(n, n + 1)
  steps:
    - state: {n: 4}
    - state: {n: 8}

variable_declared_in_loop:
  about: A variable that a loop's body declares is initialised once, and exists before the first trip.
  rules: [state.persistence]
  program: |
    n = data(i64)
    for i in range(n):
        visits = variable(i64, init=10)
        assign(visits, visits + 1)
  steps:
    - {feed: {n: 0}, state: {visits: 10}}
    - {feed: {n: 2}, state: {visits: 12}}
    - {feed: {n: 1}, state: {visits: 13}}

fetched_values_survive_later_steps:
  about: Each step's results are its own, an input that is fetched as it is included.
  rules: [step.fetch]
  program: |
    x = data(float[2])
    y = x * 2
    same = y
  steps:
    - {feed: {x: [1, 2]}, fetch: {x: [1, 2], y: [2, 4]}}
    - {feed: {x: [5, 7]}, fetch: {y: [10, 14], same: [10, 14]}}
    - {feed: {x: [0, -1]}, fetch: {x: [0, -1]}}

writes_in_regions_keep_their_place:
  about: A region's write falls between the reads and writes that stand before and after it.
  rules: [state.order]
  program: |
    p = data(bool)
    s = variable(float, init=1)
    before = s
    if p:
        assign(s, 5)
    between = s
    for i in range(2):
        assign(s, s * 3)
    assign(s, s - 4)
  steps:
    - {feed: {p: true}, fetch: {before: 1, between: 5}, state: {s: 41}}
    - {feed: {p: false}, fetch: {before: 41, between: 41}, state: {s: 365}}
