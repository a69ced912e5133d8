# Results keep the precision of their dtype. docs/cases.md derives the tolerances.

momentum_on_small_and_large_parameters:
  about: Velocities and updates far from 1 are neither flushed nor clipped.
  rules: [op.precision, optimizer.update]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1e-15, 1e15])
    minimize(-sum(w * x), momentum(0.5, 0.5))
  steps:
    - {feed: {x: [2e-15, 4e15]}, state: {w: [2e-15, 3e15]}}
    - {state: {w: [3.5e-15, 6e15]}}

adam_on_gradients_near_epsilon:
  about: Where a gradient is as small as the default epsilon, the step shows that epsilon.
  rules: [op.precision, optimizer.update]
  since: 2
  dtypes: [f32]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[3])
    w = parameter(float[3], init=0)
    minimize(-sum(w * x), adam(1e-4, 0.5, 0.75))
  steps:
    - {feed: {x: [1e-8, 3e-8, 1e8]}, state: {w: [5e-5, 7.5e-5, 1e-4]}}

optimizer_keeps_every_digit_of_f64:
  about: The rate, the momentum and the velocity of an f64 parameter are f64.
  rules: [op.precision, optimizer.update]
  since: 2
  dtypes: [f64]
  tolerance: {rtol: 1e-12, atol: 0}
  program: |
    x = data(float)
    w = parameter(float, init=0.3)
    minimize(-(w * x), momentum(0.1, 0.9))
  steps:
    - {feed: {x: 0.7}, state: {w: 0.37}}
    - {state: {w: 0.503}}

writes_in_half_precision:
  about: A half-precision state is written in a branch of a loop, and lasts into the next step.
  rules: [op.low-precision, op.precision, state.order, state.persistence]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float)
    s = variable(float, init=1)
    for i in range(3):
        if i > 0:
            assign(s, s * x + 1)
  steps:
    - {feed: {x: 1.5}, state: {s: 4.75}}
    - {feed: {x: 2}, state: {s: 22}}

sgd_and_momentum_in_half_precision:
  about: Half-precision parameters take the steps of sgd and of momentum.
  rules: [op.low-precision, op.precision, optimizer.update]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float[2])
    a = parameter(float[2], init=[4, 8])
    b = parameter(float[2], init=[4, 8])
    minimize(sum(a * x), sgd(0.25))
    minimize(sum(b * x), momentum(0.25, 0.5))
  steps:
    - {feed: {x: [2, -4]}, state: {a: [3.5, 9], b: [3.5, 9]}}
    - {state: {a: [3, 10], b: [2.75, 10.5]}}

adam_in_half_precision:
  about: A half-precision parameter takes Adam's steps, with settings that its dtype holds.
  rules: [op.low-precision, optimizer.update]
  since: 2
  dtypes: [f16, bf16]
  program: |
    x = data(float[2])
    w = parameter(float[2], init=[1, 1])
    minimize(sum(w * x), adam(2, 0.5, 0.75, 1))
  steps:
    - {feed: {x: [-1, -3]}, state: {w: [2, 2.5]}}
    - {state: {w: [3, 4]}}

master_weights_take_small_steps:
  about: An f32 parameter under a half-precision loss takes a step that half precision would lose.
  rules: [op.low-precision, op.precision, optimizer.update]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 1e-4, atol: 0}
  program: |
    x = data(float[2])
    w = parameter(f32[2], init=[1, 2])
    minimize(sum(astype(w, float) * x), momentum(0.0001, 0.5))
  steps:
    - {feed: {x: [2, 4]}, state: {w: [0.9998, 1.9996]}}
    - {state: {w: [0.9995, 1.999]}}

parameters_of_two_dtypes:
  about: One minimize updates an f32 parameter and a half-precision one, each in its own dtype.
  rules: [op.low-precision, optimizer.update, optimizer.slots]
  since: 2
  dtypes: [f16, bf16]
  tolerance: {rtol: 0.008, atol: 0}
  program: |
    x = data(float)
    narrow = parameter(float, init=4)
    wide = parameter(f32, init=8)
    minimize(astype(narrow * x, f32) + wide * 4, momentum(0.25, 0.5))
  steps:
    - {feed: {x: 2}, state: {narrow: 3.5, wide: 7}}
    - {state: {narrow: 2.75, wide: 5.5}}

million_parameters_are_updated:
  about: An update reaches every element of a parameter whose size is a prime above a million.
  rules: [optimizer.update]
  since: 2
  dtypes: [f32]
  program: |
    x = data(float)
    w = parameter(float[1000003], init=2)
    minimize(sum(w * w * x), sgd(0.125))
  steps:
    - {feed: {x: 1}, state: {w: 1.5}}
