# Regions inside regions, without gradients.

collatz_steps:
  about: A branch inside a while decides anew on each trip.
  rules: [region.nesting, branch.select]
  program: |
    start = data(i64)
    n, trips = start, 0
    while n != 1:
        if n % 2 == 0:
            n = n // 2
        else:
            n = n * 3 + 1
        trips += 1
  steps:
    - {feed: {start: 6}, fetch: {trips: 8}}
    - {feed: {start: 7}, fetch: {trips: 16}}

inner_count_is_outer_index:
  about: An inner for starts again on each outer trip, with the count of that trip.
  rules: [region.nesting, loop.count]
  program: |
    start = data(i64)
    digits = start
    for i in range(4):
        for j in range(i):
            digits = digits * 10 + j
  steps:
    - {feed: {start: 9}, fetch: {digits: 9001012}}

loop_in_each_branch:
  about: Each branch may hold a loop of its own kind.
  rules: [region.nesting, branch.select]
  program: |
    x = data(float)
    h = x
    if x > 0:
        while h < 10:
            h = h * 2
    else:
        for i in range(3):
            h = h - 1
  steps:
    - {feed: {x: 3}, fetch: {h: 12}}
    - {feed: {x: -3}, fetch: {h: -6}}

capture_skips_two_levels:
  about: The innermost region uses values of every enclosing block, which those between do not use.
  rules: [region.capture, region.nesting]
  program: |
    x = data(float)
    top = x * 100
    h, i = x, 0
    while i < 2:
        middle = h * 10
        for j in range(2):
            if j == 1:
                h = h + top + middle
            else:
                h = h + 1
        i += 1
  steps:
    - {feed: {x: 1}, fetch: {h: 1333}}
