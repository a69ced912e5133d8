# What TensorFlow is known not to pass. docs/engines/tensorflow.md describes each cause.
# jit_compile and gradients=tape are listed for the samples that gradspec-nightly.yaml names.
format: 1
suite: 2
pin: [version, options.jit_compile, options.gradients]
known:
  # Bugs
  - reason: Grappler turns a carry that is reshaped to its own shape into an empty tensor.
    status: wrong
    when: {version: "2.22.0", options: {jit_compile: false}}
    symptom: type of a in step 1
    cases:
      - carry_reshaped_to_its_own_shape
  - reason: >-
      Inside a region, tf.gradients leaves out the reads of a variable that stand outside it.
    status: wrong
    when: {version: "2.22.0", options: {gradients: graph}}
    cases:
      - grad_in_branch_of_parameter: dw in steps 1-2
      - minimize_in_branch: state w in step 1; loss, state w in steps 2-3
      - minimize_in_loop_of_outer_loss: state w in step 1
      - optimizer_per_branch: state w in steps 1-3
  - reason: stop_gradients with one result of a while_loop stops all of its results.
    status: wrong
    when: {version: "2.22.0", options: {gradients: graph}}
    symptom: dx in step 1
    cases:
      - no_grad_on_one_result_of_a_loop
  - reason: vectorized_map drops a custom gradient.
    status: wrong
    when: {version: "2.22.0"}
    symptom: dw, dx in step 1
    cases:
      - custom_rule_in_vmap
  - reason: An accumulator records nothing under recompute_grad.
    status: wrong
    when: {version: "2.22.0"}
    symptom: dx, y in step 1
    cases:
      - jvp_in_call_and_recompute
  - reason: The third derivative of reduce_prod is wrong where several factors are 0.
    status: wrong
    when: {version: "2.22.0"}
    symptom: d3 in step 2
    cases:
      - prod_third_derivative
  - reason: The third derivative of x ** 2 at 0 is NaN.
    status: wrong
    when: {version: "2.22.0"}
    symptom: d3 in step 1
    cases:
      - pow_derivatives_of_a_polynomial_at_zero
  - reason: In float64, gelu uses 1 / sqrt(2) rounded to float32, and training adds up the error.
    status: wrong
    when: {version: "2.22.0"}
    symptom: state linear.0.w, state linear.4.w, state linear.5.w, state norm.1.bias in step 3
    cases:
      - transformer_trains_with_adam[f64]
  - reason: With oneDNN, the default on some CPUs, conv2d of an empty batch has its input's shape.
    status: [wrong, passed]
    when: {version: "2.22.0", options: {jit_compile: false}, device: cpu}
    cases:
      - conv2d_gradient_of_empty_batch[f32]
  - reason: With oneDNN, the default on some CPUs, max_pool2d's gradient aborts on an empty batch.
    status: [crashed, passed]
    when: {version: "2.22.0", options: {jit_compile: false}, device: cpu}
    cases:
      - max_pool2d_and_avg_pool2d_gradient_of_dynamic_size[f32]
  - reason: Building the gradient of nested loops that capture a TensorArray deadlocks.
    status: timeout
    when: {version: "2.22.0", options: {gradients: graph, jit_compile: false}}
    symptom: timeout in compile
    cases:
      - array_captured_by_nested_loops
  - reason: >-
      In float64, the gradient of a tanh in a branch in a loop fails an assertion in cond_v2.
    status: error
    when: {version: "2.22.0", options: {gradients: graph, jit_compile: false}}
    symptom: AssertionError in compile
    cases:
      - pruning_in_nested_regions[f64]
  - reason: A second gradient over nested branches of different sizes adds tensors of two shapes.
    status: error
    when: {version: "2.22.0", options: {jit_compile: false}}
    symptom: "InvalidArgumentError: Inputs to operation _ of type AddN must have the same size and shape. Input _ != input _ in step 1"
    cases:
      - two_grads_over_inner_branches_of_different_sizes
  - reason: The second derivative of a loop whose carry shrinks mixes the sizes of two trips.
    status: error
    when: {version: "2.22.0", options: {jit_compile: false}}
    symptom: "InvalidArgumentError: * in step 1"
    cases:
      - mask_shrinks_a_carry
  - reason: In a region, recompute_grad has no gradient if its function uses a variable.
    status: error
    when: {version: "2.22.0"}
    cases:
      - recompute_in_branch: "AttributeError: Tensor.graph is undefined when eager execution is enabled. in compile"
      - recompute_in_while: "ValueError: Tensor * which captures * in compile"
  - reason: In a graph, ForwardAccumulator fails on a TensorArray, and on the backward of a loop.
    status: error
    when: {version: "2.22.0", options: {jit_compile: false}}
    symptom: "TypeError: `dtype` <dtype: 'variant'> is not compatible with _ of dtype _ in compile"
    cases:
      - jvp_through_array
  - reason: In a graph, ForwardAccumulator fails on a TensorArray, and on the backward of a loop.
    status: error
    when: {version: "2.22.0"}
    symptom: "TypeError: `dtype` <dtype: 'variant'> is not compatible with _ of dtype _ in compile"
    cases:
      - jvp_of_grad
  - reason: In a graph, two nested ForwardAccumulators fail on sign.
    status: error
    when: {version: "2.22.0"}
    symptom: "IndexError: list index out of range in compile"
    cases:
      - second_jvp_of_a_step
  - reason: Under XLA, reduce_max and reduce_min pass over a NaN.
    status: wrong
    when: {version: "2.22.0", options: {jit_compile: true}, device: cpu}
    symptom: largest, smallest in step 1
    cases:
      - max_and_min_of_non_finite_values
  - reason: >-
      Under XLA, the gradient of a loop in a branch needs a FakeParam kernel that does not exist.
    status: error
    when: {version: "2.22.0", options: {jit_compile: true}}
    symptom: "InvalidArgumentError: Detected at node * in step ?"
    cases:
      - four_kinds_deep
      - inner_gradient_is_not_always_taken
      - untaken_branch_never_ends
      - while_in_if
  - reason: Under XLA, a loop whose condition writes a variable fails a check of XLA's own.
    status: error
    when: {version: "2.22.0", options: {jit_compile: true}}
    symptom: "InvalidArgumentError: Detected at node * in step ?"
    cases:
      - backward_does_not_rerun_condition
      - loop_condition_waits_for_reader
      - write_in_loop_condition
  - reason: Under XLA, the gradient of a slice in a branch fails to compile.
    status: error
    when: {version: "2.22.0", options: {jit_compile: true}}
    symptom: "InvalidArgumentError: Detected at node * in step ?"
    cases:
      - gradient_of_branches_of_different_sizes
      - parallel_do_in_if
  # Documented limits
  - reason: vectorized_map has limited support for control flow and for stateful kernels.
    status: error
    when: {version: "2.22.0", options: {jit_compile: false}}
    cases:
      - jvp_through_vmap: "ValueError: Required handle data not set for <tf.Tensor _ shape=() dtype=variant> in compile"
      - rows_fill_their_own_arrays: "AssertionError: (WrappedTensor* in compile"
      - rows_have_different_counts: "InvalidArgumentError: * in step 1"
      - rows_make_different_trips: "InvalidArgumentError: * in step 1"
  - reason: Under vectorized_map, no shape may depend on a row's values.
    status: unsupported
    features: [row_dependent_size]
  - reason: recompute_grad has neither a second derivative nor forward mode.
    status: unsupported
    cases:
      - jvp_through_recompute
      - third_derivative_through_recompute
  - reason: recompute_grad differentiates a function of tensors alone.
    status: unsupported
    cases:
      - grad_in_recompute
      - recompute_extends_an_array
  - reason: tf.gradients cannot request a leaf that stands inside a region.
    status: unsupported
    cases:
      - re_enabled_value_in_branch[ops]
  - reason: The backward of all_sum may leave no node to count.
    status: unsupported
    cases:
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]
  - reason: XLA does not support a TensorArray of dynamic size.
    status: unsupported
    when: {options: {jit_compile: true}}
    features: [array]
  - reason: Under XLA, the carries of a loop keep their shape.
    status: unsupported
    when: {version: "2.22.0", options: {jit_compile: true}}
    cases:
      - carry_shrinks_to_empty
      - carry_widens_by_broadcast
      - growing_carry
      - shrinking_carry
  - reason: Under XLA, this shape cannot depend on a value.
    status: unsupported
    when: {version: "2.22.0", options: {jit_compile: true}}
    cases:
      - call_keeps_sequences
      - sequence_sum_after_branch
      - sequence_sum_after_parallel_do
      - sequence_sum_gradient
      - sequence_sum_in_parallel_do
      - sequence_sum_isolates_non_finite_rows
      - sequence_sum_per_sequence
      - sequence_sum_second_order
  - reason: XLA has no kernel for one of the ops.
    status: unsupported
    when: {version: "2.22.0", options: {jit_compile: true}}
    cases:
      - max_pool2d_second_order[f64]
      - rows_branch_and_loop_apart
  - reason: The places are unrolled, so each has a backward of its own.
    status: unsupported
    when: {version: "2.22.0", options: {jit_compile: true}}
    cases:
      - append_backward_prunes_in_parallel_do[ops]
  - reason: The places are unrolled, so each has a backward of its own.
    status: unsupported
    when: {version: "2.22.0", options: {gradients: tape}}
    cases:
      - append_backward_prunes_in_parallel_do[ops]
  # Design choices
  - reason: recompute_grad calls its function again, with new draws, reads and writes.
    status: wrong
    when: {version: "2.22.0"}
    cases:
      - call_in_recompute: dx, state s in step 1
      - recompute_in_recompute: dx, state s in step 1
      - recompute_keeps_a_predicate_that_it_changes: dx in step 1; y in step 2
      - recompute_keeps_its_mask: gap in step 1
      - recompute_keeps_the_mask_of_each_trip: gap in step 1
      - recompute_moves_statistics_once: state m in step 1
      - recompute_sees_the_state_of_its_forward_run: dw, dx in step 1
      - recomputed_while_is_ended_by_state: dx in step 1
  - reason: The backward of a region covers all its results and inputs, needed or not.
    status: wrong
    when: {version: "2.22.0"}
    cases:
      - append_backward_prunes_in_branch[ops]: tanh_grad in op counts
      - append_backward_prunes_in_while[ops]: relu_grad in op counts
      - grad_prunes_both_branches[ops]: sin_grad in op counts
      - grad_prunes_in_for[ops]: tanh_grad in op counts
      - grad_prunes_in_while[ops]: tanh_grad in op counts
      - minimize_prunes_in_branch[ops]: exp_grad in op counts
      - minimize_prunes_in_for[ops]: tanh_grad in op counts
      - minimize_prunes_in_while[ops]: sin_grad in op counts
      - pruning_in_nested_regions[ops]: tanh_grad in op counts
      - skip_vjp_in_branch[ops]: relu_grad in op counts
      - unused_branch_result_is_pruned[ops]: exp_grad in op counts
      - usefulness_needs_three_trips[ops]: sin_grad in op counts
  - reason: >-
      The backward of a region covers all its results and inputs, so it fails on an op with no
      gradient that no requested path crosses.
    status: error
    when: {version: "2.22.0"}
    symptom: "NoGradient: a gradient reached PreventGradient in compile"
    cases:
      - call_result_off_the_path_needs_no_rule
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - recompute_result_off_the_path_needs_no_rule
      - stopped_after_leaving_branch
  - reason: tf.gradients demands the gradient of an op whose only input is a stop_gradient.
    status: error
    when: {version: "2.22.0", options: {gradients: graph}}
    symptom: "NoGradient: a gradient reached PreventGradient in compile"
    cases:
      - opaque_of_stopped_value
  - reason: The gradient of floor_divide is None, which cuts the path.
    status: wrong
    when: {version: "2.22.0"}
    symptom: no error in step 1
    cases:
      - divisor_of_floor_divide_has_a_path
  - reason: reduce_mean sums float16 in float16, and overflows where the mean is in range.
    status: wrong
    when: {version: "2.22.0", options: {jit_compile: false}, device: cpu}
    symptom: y in step 1
    cases:
      - mean_does_not_overflow_in_f16
