# Loops without gradients, for inference engines too.

while_counts_trips:
  about: A while tests its condition before each trip, the first included.
  rules: [loop.condition, loop.carries]
  program: |
    x = data(float)
    h, trips = x, 0
    while h < 20:
        h, trips = h * 3, trips + 1
  steps:
    - {feed: {x: 1}, fetch: {h: 27, trips: 3}}
    - {feed: {x: 50}, fetch: {h: 50, trips: 0}}
    - {feed: {x: 7}, fetch: {h: 21, trips: 1}}

for_index_counts_from_zero:
  about: The index of a for is an i64 that runs from 0 to one below the count.
  rules: [loop.count]
  program: |
    start = data(i64)
    digits = start
    for i in range(4):
        digits = digits * 10 + i
  steps:
    - {feed: {start: 7}, fetch: {digits: 70123}}

for_count_is_fed:
  about: A for makes as many trips as its count says, and none if that is negative.
  rules: [loop.count, loop.zero-trips]
  program: |
    x = data(float)
    n = data(i64)
    h = x
    for i in range(n):
        h = h * 2 + 1
  steps:
    - {feed: {x: 1, n: 3}, fetch: {h: 15}}
    - {feed: {n: 0}, fetch: {h: 1}}
    - {feed: {n: -2}, fetch: {h: 1}}

for_count_is_evaluated_once:
  about: Changing the name that gave the count does not change the number of trips.
  rules: [loop.count]
  program: |
    start = data(i64)
    n, trips = start, 0
    for i in range(n):
        n, trips = n - 1, trips + 1
  steps:
    - {feed: {start: 4}, fetch: {n: 0, trips: 4}}

for_count_is_i32:
  about: The index is an i64 even when the count is an i32.
  rules: [loop.count]
  program: |
    n = data(i32)
    total = 0
    for i in range(n):
        total = total + i * i
  steps:
    - {feed: {n: 4}, fetch: {total: 14}}

fibonacci_carries:
  about: Each new carry is computed from the old ones.
  rules: [loop.carries]
  program: |
    first = data(i64)
    a, b = first, first + 1
    for i in range(5):
        a, b = b, a + b
  steps:
    - {feed: {first: 2}, fetch: {a: 21, b: 34}}

euclid_in_while:
  about: A while hands one carry to another and ends on a computed value.
  rules: [loop.carries, op.integer]
  program: |
    x = data(i64)
    y = data(i64)
    a, b = x, y
    while b != 0:
        a, b = b, a % b
  steps:
    - {feed: {x: 1071, y: 462}, fetch: {a: 21, b: 0}}

boolean_carry_is_the_condition:
  about: A condition may be a carry itself, with no op in its region.
  rules: [loop.condition]
  program: |
    x = data(float[2])
    go = data(bool)
    h, more = x, go
    while more:
        h = h * 2
        more = any(h < 10)
  steps:
    - {feed: {x: [3, 8], go: true}, fetch: {h: [12, 32], more: false}}
    - {feed: {go: false}, fetch: {h: [3, 8]}}

condition_captures_outer_value:
  about: A condition may use an outer value that the body does not.
  rules: [loop.condition, region.capture]
  program: |
    x = data(float)
    limit = data(float)
    bound = limit * limit
    h = x
    while h < bound:
        h = h + 4
  steps:
    - {feed: {x: 1, limit: 2}, fetch: {h: 5}}
    - {feed: {limit: 4}, fetch: {h: 17}}

loop_leaves_initial_value_alone:
  about: The value that a carry starts from is unchanged after the loop.
  rules: [region.fresh-result]
  program: |
    x = data(float[2])
    start = x * 2
    h, i = start, 0
    while i < 3:
        h += start
        i += 1
    y = h - start
  steps:
    - {feed: {x: [1, 3]}, fetch: {start: [2, 6], y: [6, 18]}}

carry_grows_until_long_enough:
  about: A while may end on the size of a growing carry.
  rules: [loop.shape, loop.condition]
  program: |
    x = data(float[1])
    v = x
    while dim(v, 0) < 4:
        v = concat([v, v[-1:] * 3])
  steps:
    - {feed: {x: [2]}, fetch: {v: [2, 6, 18, 54]}}

thousand_trips_forward:
  about: A thousand trips are all made, each with its own index.
  rules: [loop.count, op.integer]
  program: |
    seed = data(i64)
    h = seed
    for i in range(1000):
        h = (h * 31 + i) % 1009
  steps:
    - {feed: {seed: 5}, fetch: {h: 562}}

helpers_and_unroll_forward:
  about: Helpers and unrolled loops give the values of the ops that they stand for.
  rules: [op.value, op.literal]
  program: |
    def split(v, at=1):
        return v[:at], v[at:]
    x = data(float[3])
    h = x
    for k in unroll(2):
        head, tail = split(h, at=k + 1)
        h = concat([tail, head * 10])
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {h: [10, 20, 30]}}

index_becomes_a_carry_forward:
  about: A carry that takes the index keeps that trip's value while the loop counts on.
  rules: [loop.count, region.fresh-result]
  program: |
    x = data(float[3])
    last, y = 2, 0.0
    for i in range(3):
        y = y * 10 + x[last]
        last = i
  steps:
    - {feed: {x: [1, 2, 3]}, fetch: {y: 312, last: 2}}

body_uses_its_index_alone:
  about: A body that reads its index and none of its carries gives the value of the last trip.
  rules: [loop.count, loop.carries]
  since: 2
  program: |
    x = data(float)
    y = x
    for i in range(3):
        y = astype(i, float) * x
  steps:
    - {feed: {x: 5}, fetch: {y: 10}}
