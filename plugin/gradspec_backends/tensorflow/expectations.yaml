format: 1
suite: 1
pin: [version]
known:
  # Limits
  - status: unsupported
    reason: TensorFlow has no parallel region, so its graph holds a backward for each place's copy.
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]
  - status: unsupported
    reason: tf.gradients cannot request a leaf that stands inside a region.
    cases:
      - re_enabled_value_in_branch[ops]

  # Faults
  - status: wrong
    reason: Inside a region, tf.gradients leaves out the reads of a variable that stand outside it.
    cases:
      - grad_in_branch_of_parameter
      - minimize_in_branch
      - minimize_in_loop_of_outer_loss
      - optimizer_per_branch
    when: {version: "2.22.0"}
  - status: wrong
    phase: op counts
    reason: The backward of a region covers all its results and inputs, needed or not.
    cases:
      - append_backward_prunes_in_branch[ops]
      - append_backward_prunes_in_while[ops]
      - grad_prunes_both_branches[ops]
      - grad_prunes_in_for[ops]
      - grad_prunes_in_while[ops]
      - minimize_prunes_in_branch[ops]
      - minimize_prunes_in_for[ops]
      - minimize_prunes_in_while[ops]
      - pruning_in_nested_regions[ops]
      - skip_vjp_in_branch[ops]
      - unused_branch_result_is_pruned[ops]
      - usefulness_needs_three_trips[ops]
    when: {version: "2.22.0"}
  - status: error
    phase: compile
    reason: >-
      The backward of a region covers all its results and inputs, so it fails on an op with no
      gradient that no requested path crosses.
    cases:
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - stopped_after_leaving_branch
    when: {version: "2.22.0"}
  - status: error
    phase: compile
    reason: tf.gradients demands the gradient of an op whose only input is a stop_gradient.
    cases: [opaque_of_stopped_value]
    when: {version: "2.22.0"}
  - status: wrong
    reason: reduce_mean sums float16 in float16, and overflows where the mean is in range.
    cases: [mean_does_not_overflow_in_f16]
    when: {version: "2.22.0", device: cpu}
  - status: error
    phase: compile
    reason: In float64, the gradient of a tanh in a branch in a loop fails an assertion in cond_v2.
    cases: ["pruning_in_nested_regions[f64]"]
    when: {version: "2.22.0"}
  - status: wrong
    reason: In float64, gelu uses 1 / sqrt(2) rounded to float32, and training adds up the error.
    cases: ["transformer_trains_with_adam[f64]"]
    when: {version: "2.22.0"}
  - status: wrong
    reason: stop_gradients with one result of a while_loop stops all of its results.
    cases: [no_grad_on_one_result_of_a_loop]
    when: {version: "2.22.0"}
  - status: timeout
    phase: compile
    reason: Building the gradient of nested loops that capture a TensorArray deadlocks.
    cases: [array_captured_by_nested_loops]
    when: {version: "2.22.0"}
  - status: error
    reason: A second gradient over nested branches of different sizes adds tensors of two shapes.
    cases: [two_grads_over_inner_branches_of_different_sizes]
    when: {version: "2.22.0"}
  - status: [wrong, passed]
    reason: With oneDNN, the default on some CPUs, conv2d of an empty batch has its input's shape.
    cases: ["conv2d_gradient_of_empty_batch[f32]"]
    when: {version: "2.22.0", device: cpu}
  - status: [crashed, passed]
    reason: With oneDNN, the default on some CPUs, max_pool2d's gradient aborts on an empty batch.
    cases: ["max_pool2d_and_avg_pool2d_gradient_of_dynamic_size[f32]"]
    when: {version: "2.22.0", device: cpu}
