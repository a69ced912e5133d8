# Data-parallel regions without gradients, for inference engines too.

shards_are_contiguous:
  about: Each place gets consecutive rows, and results are joined in the order of the places.
  rules: [parallel.split, parallel.join]
  program: |
    x = data(float[4, 2])
    with parallel_do(x, places=2) as xs:
        y = flip(xs, axis=0)
  steps:
    - {feed: {x: [[1, 2], [3, 4], [5, 6], [7, 8]]}, fetch: {y: [[3, 4], [1, 2], [7, 8], [5, 6]]}}

first_shards_take_the_remainder:
  about: Five rows on three places are split two, two and one, and rank 0 results are stacked.
  rules: [parallel.split, parallel.join]
  program: |
    x = data(float[5])
    with parallel_do(x, places=3) as xs:
        total, rows = sum(xs), dim(xs, 0)
  steps:
    - {feed: {x: [1, 2, 4, 8, 16]}, fetch: {total: [3, 12, 16], rows: [2, 2, 1]}}

empty_place_still_runs:
  about: A place with no rows runs, and gives its share of each result.
  rules: [parallel.split, op.zero-size]
  program: |
    x = data(float[2])
    with parallel_do(x, places=3) as xs:
        y, total = xs * 2, sum(xs) + 100
  steps:
    - {feed: {x: [1, 5]}, fetch: {y: [2, 10], total: [101, 105, 100]}}

tensors_are_split_separately:
  about: Tensors of different lengths are each split by their own, and the whole of one stays visible.
  rules: [parallel.split, region.capture]
  program: |
    a = data(float[2])
    b = data(i64[4])
    with parallel_do(a, b, places=2) as (part_a, part_b):
        y = part_a * astype(sum(part_b), float) + sum(a)
  steps:
    - {feed: {a: [10, 100], b: [1, 2, 3, 4]}, fetch: {y: [140, 810]}}

all_sum_reaches_every_place:
  about: Every place gets the elementwise sum, and a second all_sum may depend on the first.
  rules: [parallel.all-sum]
  program: |
    x = data(float[3, 2])
    with parallel_do(x, places=3) as xs:
        total = all_sum(xs)
        spread = all_sum(sum(square(xs * 3 - total)))
  steps:
    - {feed: {x: [[1, 2], [3, 5], [2, 2]]}, fetch: {total: [[6, 9], [6, 9], [6, 9]], spread: 72}}

first_place_keeps_its_writes:
  about: Each place starts from the state at entry and reads its own write, and only place 0's remains.
  rules: [parallel.state]
  program: |
    x = data(float[2])
    s = variable(float, init=100)
    with parallel_do(x, places=2) as xs:
        assign(s, s + sum(xs))
        seen = s
    after = s
  steps:
    - {feed: {x: [1, 5]}, fetch: {seen: [101, 105], after: 101}, state: {s: 101}}
    - {fetch: {seen: [102, 106]}, state: {s: 102}}

write_on_other_place_is_dropped:
  about: A write that place 0 does not make is lost, though another place makes it.
  rules: [parallel.state, branch.untaken]
  program: |
    x = data(float[2])
    s = variable(float, init=7)
    with parallel_do(x, places=2) as xs:
        if xs > 0:
            assign(s, sum(xs))
  steps:
    - {feed: {x: [-1, 5]}, state: {s: 7}}
    - {feed: {x: [2, 5]}, state: {s: 2}}

ragged_input_is_split_by_sequence:
  about: Places get equal numbers of sequences, however many rows those hold.
  rules: [ragged.split, parallel.join]
  program: |
    x = data(float[None, 1], ragged=True)
    with parallel_do(x, places=2) as xs:
        rows, totals = dim(xs, 0), sequence_sum(xs)
  steps:
    - feed: {x: {values: [[1], [2], [4], [8], [16]], lengths: [3, 1, 0, 1]}}
      fetch: {rows: [4, 1], totals: [[7], [8], [0], [16]]}
