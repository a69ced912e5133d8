# Sums of many terms, and tensors of a million elements. docs/cases.md derives the tolerances.

sum_of_a_million_counts_each:
  about: A sum over a prime number of elements drops no remainder of a block, and counts none twice.
  rules: [op.long-sum]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 0, atol: 0.5}
  program: |
    x = data(float[1000003])
    total, inner = sum(x), x @ x
  steps:
    - {feed: {x: 3}, fetch: {total: 3000009, inner: 9000027}}

million_elements_keep_their_places:
  about: A transposed matrix of a million elements has each where it belongs, to its last row.
  rules: [op.value, op.long-sum]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float[1031, 1021])
    turned = permute_dims(x, [1, 0])
    positive = sum(astype(turned > 0, i64))
    largest, smallest = argmax(reshape(turned, [-1])), argmin(reshape(x, [-1]))
    corners = (turned * 2)[::1020, ::1030]
  steps:
    - feed: {x: {normal: 3}}
      fetch:
        positive: 526840
        largest: 123931
        smallest: 59627
        corners: [[3.577256947, -2.162965519], [-2.62235341, 1.292909037]]

long_matmul_in_half_precision:
  about: A half-precision inner product goes on growing once its terms are below its last digit.
  rules: [op.long-sum, op.low-precision]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2, 4096])
    w = data(float[4096, 2])
    y = x @ w
  steps:
    - {feed: {x: 0.5, w: 2}, fetch: {y: 4096}}

long_sum_keeps_every_digit_of_f64:
  about: Sums, means and running sums of 4,000 positive terms are accumulated in f64.
  rules: [op.long-sum, op.precision]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float[4000])
    terms = x * x
    totals = stack([sum(terms), mean(terms), cumulative_sum(terms)[-1], x @ x])
  steps:
    - feed: {x: {normal: 4}}
      fetch:
        totals: [3839.907692332489, 0.9599769230831223, 3839.907692332485, 3839.9076923324883]
