format: 1
suite: 2
pin: [version]
known:
  # These entries cover the items of --gradspec-sample=25.
  - status: unsupported
    reason: These test an autodiff, and the engine has none.
    features: [no_gradient, op_counts]
  - status: unsupported
    reason: JAX, the front end, needs static shapes.
    cases:
      - growing_carry[f64]

  # Bugs, each with a script in tests/engine_faults/iree
  - status: error
    reason: Functions of f64, such as sin and tanh, do not link.
    cases:
      - activity_needs_three_trips[f64]: "RuntimeError: undefined symbol: tanh in step 1"
      - hessian_vector_product_through_loop[f64]: "RuntimeError: undefined symbol: tanh in step 1"
      - re_enabled_result_of_while[f64]: "RuntimeError: undefined symbol: sin in step 1"
    when: {version: "3.14.0"}
  - status: crashed
    reason: The compiler crashes on a while whose condition only returns a carry.
    symptom: crashed in step 1
    cases:
      - loop_condition_waits_for_reader[f32]
    when: {version: "3.14.0"}
