# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

batches_of_small_and_large_values:
  about: A reader delivers values far from 1 as they were written.
  rules: [op.precision, reader.order]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    source = reader(float[2], batches=[[3e-30, 2e30], [5e-10, 7e10]])
    batch = read(source)
  steps:
    - {fetch: {batch: [3e-30, 2e30]}}
    - {fetch: {batch: [5e-10, 7e10]}}

batches_keep_every_digit_of_f64:
  about: A reader delivers digits and exponents that f32 lacks.
  rules: [op.precision, reader.order]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    source = reader(float[2], batches=[[1.0000000001, 16777217], [1e-200, 1e200]])
    batch = read(source)
    tripled = batch * 3
  steps:
    - {fetch: {batch: [1.0000000001, 16777217], tripled: [3.0000000003, 50331651]}}
    - {fetch: {batch: [1e-200, 1e200]}}

batches_in_half_precision:
  about: Half-precision batches add up in a half-precision state until the reader ends.
  rules: [op.low-precision, op.precision, reader.order, reader.end]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    total = variable(float[2], init=0)
    source = reader(float[2], batches=[[1.5, 20], [0.25, 3]])
    batch = read(source)
    assign(total, total + batch)
  steps:
    - {fetch: {batch: [1.5, 20]}}
    - {fetch: {batch: [0.25, 3]}, state: {total: [1.75, 23]}}
    - {raises: end_of_data, state: {total: [1.75, 23]}}
