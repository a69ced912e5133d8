# Arrays without gradients, for inference engines too.

array_is_new_each_step:
  about: An array keeps nothing from an earlier step.
  rules: [array.lifetime, array.stack]
  origin: https://github.com/PaddlePaddle/Paddle/pull/54934
  program: |
    x = data(float[1])
    n = data(i64)
    a = array(float[1])
    for i in range(n):
        a = array_write(a, i, x * astype(i + 1, float))
    y = array_stack(a)
  steps:
    - {feed: {x: [1], n: 4}, fetch: {y: [[1], [2], [3], [4]]}}
    - {feed: {x: [10], n: 2}, fetch: {y: [[10], [20]]}}

empty_array_keeps_element_shape:
  about: Stacking an array that no trip wrote gives zero rows of the element's shape.
  rules: [array.stack, loop.zero-trips]
  origin: https://github.com/pymc-devs/pytensor/issues/1287
  program: |
    x = data(float[2])
    n = data(i64)
    a = array(float[2])
    for i in range(n):
        a = array_write(a, i, x)
    y = array_stack(a)
  steps:
    - {feed: {x: [1, 2], n: 0}, fetch: {y: {shape: [0, 2]}}}

array_appends_and_replaces:
  about: A write at the length appends, and a write below it replaces one element.
  rules: [array.value, array.stack]
  program: |
    x = data(float[2])
    a = array_write(array(float[2]), 0, x)
    a = array_write(a, 1, x * 2)
    a = array_write(a, 2, x * 3)
    a = array_write(a, 1, x * 10)
    y, n = array_stack(a), array_length(a)
  steps:
    - {feed: {x: [1, 2]}, fetch: {y: [[1, 2], [10, 20], [3, 6]], n: 3}}

old_array_stays_readable:
  about: A write changes neither the elements nor the length of the array that it was given.
  rules: [array.value]
  program: |
    x = data(float)
    old = array_write(array(float), 0, x)
    new = array_write(array_write(old, 0, x * 2), 1, x * 3)
    before, after = array_stack(old), array_stack(new)
  steps:
    - {feed: {x: 5}, fetch: {before: [5], after: [10, 15]}}

array_length_ends_while:
  about: An integer array grows until its length ends the loop, each element made from the one before.
  rules: [array.stack, loop.condition]
  program: |
    first = data(i64)
    a = array_write(array(i64), 0, first)
    while array_length(a) < 4:
        n = array_length(a)
        a = array_write(a, n, array_read(a, n - 1) * 3 + n)
    y = array_stack(a)
  steps:
    - {feed: {first: 2}, fetch: {y: [2, 7, 23, 72]}}

branch_appends_to_array:
  about: An array that a branch may append to has the length of the path that was taken.
  rules: [array.value, branch.select]
  program: |
    x = data(float[4])
    kept = array(float)
    for i in range(4):
        if x[i] > 0:
            kept = array_write(kept, array_length(kept), x[i])
    y = array_stack(kept)
  steps:
    - {feed: {x: [3, -1, -2, 5]}, fetch: {y: [3, 5]}}
    - {feed: {x: [-3, 1, 2, 4]}, fetch: {y: [1, 2, 4]}}

array_elements_differ_in_size:
  about: The elements of an array with a dynamic dimension may have different sizes.
  rules: [array.value, op.dynamic-shape]
  program: |
    x = data(float[3])
    i = data(i64)
    a = array_write(array(float[None]), 0, x[:1])
    a = array_write(a, 1, x * 2)
    y = array_read(a, i)
  steps:
    - {feed: {x: [1, 2, 3], i: 0}, fetch: {y: [1]}}
    - {feed: {i: 1}, fetch: {y: [2, 4, 6]}}

array_is_new_each_trip:
  about: An array that a loop's body creates starts empty on every trip.
  rules: [array.lifetime]
  program: |
    x = data(float)
    total = 0.0
    for i in range(3):
        a = array(float)
        a = array_write(a, array_length(a), x + total)
        total = sum(array_stack(a)) * 2
  steps:
    - {feed: {x: 1}, fetch: {total: 14}}
