# What PaddlePaddle is known not to pass. docs/engines/paddle.md describes the faults.
# The modes to_static and prim are listed for f32 alone.
format: 1
suite: 1
pin: [version, options.mode]
corrupts_process:
  reason: A backward that fails, such as a branch's second one, can leave the process corrupt.
  when: {version: 3.3.1}
known:

  - reason: PIR has no reader op.
    when: {version: 3.3.1}
    status: unsupported
    features: reader

  - reason: to_static does not show the backward that it builds.
    when: {options: {mode: [to_static, prim]}}
    status: unsupported
    features: op_counts

  # Paddle 3.3.1, the static graph

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone

  - reason: An array of no elements cannot be stacked.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - empty_array_keeps_element_shape
      - gradient_through_empty_stack

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - add_and_subtract[f16]
      - add_and_subtract_gradient[f16]
      - batch_norm_gradient[bf16]
      - batch_norm_gradient[f16]
      - batch_norm_in_inference[bf16]
      - batch_norm_in_inference[f16]
      - batch_norm_in_training[bf16]
      - batch_norm_in_training[f16]
      - conv2d_gradient[f16]
      - conv2d_mixes_channels[f16]
      - conv2d_second_order_of_kernel_gradient
      - cross_entropy_gradient[bf16]
      - cross_entropy_gradient[f16]
      - cross_entropy_per_label[bf16]
      - cross_entropy_per_label[f16]
      - divide_gradient[f16]
      - exp_gradient[f16]
      - gelu_is_exact[f16]
      - layer_norm_gradient[bf16]
      - layer_norm_gradient[f16]
      - layer_norm_of_the_last_axis[f16]
      - low_precision_through_loop[f16]
      - matmul_gradient[f16]
      - matmul_of_matrices[f16]
      - max_and_min_over_axes[bf16]
      - max_and_min_over_axes[f16]
      - max_gradient[bf16]
      - max_gradient[f16]
      - mean_does_not_overflow_in_f16
      - mean_gradient[f16]
      - mean_over_axes[f16]
      - multiply_and_divide[f16]
      - multiply_gradient[f16]
      - relu_gradient[f16]
      - relu_values[f16]
      - sigmoid_gradient[f16]
      - sigmoid_saturates[f16]
      - softmax_along_an_axis[f16]
      - softmax_gradient[bf16]
      - softmax_gradient[f16]
      - sqrt_exp_and_log[f16]
      - take_gradient_with_repeated_indices[f16]
      - tanh_gradient[f16]
      - tanh_saturates[f16]
      - var_with_correction[bf16]
      - var_with_correction[f16]
      - where_gradient[bf16]
      - where_gradient[f16]

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - cross_entropy_second_order
      - cumulative_sum_gradient
      - dropout_second_order_uses_the_same_mask
      - embedding_sparse_second_order
      - exp_second_order
      - expm1_gradient
      - gelu_gradient
      - layer_norm_second_order
      - log1p_gradient
      - log_softmax_gradient
      - max_pool2d_second_order
      - maximum_and_minimum_second_order
      - min_gradient
      - pow_second_order
      - prod_second_order_with_zeros
      - second_derivative_through_array_stack
      - sequence_sum_second_order
      - smooth_l1_second_order
      - softmax_second_order
      - square_gradient
      - sum_times_max_second_order
      - take_along_axis_second_order
      - third_derivative_through_branch
      - where_second_order

  - reason: Paddle has no parallel_do, and the counts of its unrolled copies are not comparable.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]

  - reason: Paddle writes an array in place, and has no copy that passes a gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - array_captured_by_nested_loops
      - array_inside_parallel_do
      - array_is_initial_and_captured
      - array_versions_fork

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 3.3.1, options: {mode: static}}
    status: unsupported
    cases:
      - batch_norm_of_single_element
      - batch_norm_stores_unbiased_variance

  - reason: A bfloat16 op goes to oneDNN, where the result depends on the CPU.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, wrong, passed]
    cases:
      - add_and_subtract[bf16]
      - add_and_subtract_gradient[bf16]
      - avg_pool2d_gradient[bf16]
      - conv2d_gradient[bf16]
      - conv2d_mixes_channels[bf16]
      - divide_gradient[bf16]
      - exp_gradient[bf16]
      - gelu_is_exact[bf16]
      - layer_norm_of_the_last_axis[bf16]
      - low_precision_through_loop[bf16]
      - matmul_gradient[bf16]
      - matmul_of_matrices[bf16]
      - max_pool2d_and_avg_pool2d[bf16]
      - max_pool2d_gradient[bf16]
      - mean_gradient[bf16]
      - mean_over_axes[bf16]
      - multiply_and_divide[bf16]
      - relu_gradient[bf16]
      - relu_values[bf16]
      - sigmoid_gradient[bf16]
      - sigmoid_saturates[bf16]
      - softmax_along_an_axis[bf16]
      - sqrt_exp_and_log[bf16]
      - tanh_gradient[bf16]
      - tanh_saturates[bf16]

  - reason: A branch inside a loop loses the gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop
      - cond_in_loop_from_input
      - four_kinds_deep
      - if_in_for
      - if_in_while
      - only_one_branch_sums_a_vector
      - pruning_in_nested_regions[f*]
      - stop_gradient_on_one_trip

  - reason: >-
      A branch that holds unused work cannot be differentiated twice, and corrupts the process.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, crashed]
    cases:
      - second_derivative_beside_constant_branch

  - reason: A branch's result shares the buffer of the outer value that it yields.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - outer_value_outlives_branch_result

  - reason: A carry that becomes empty keeps its last contents.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - carry_shrinks_to_empty

  - reason: A derivative that is already zero cannot be differentiated again.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - third_derivative_of_constant_times_x

  - reason: A feed of the wrong shape draws only a warning.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - bad_feed_changes_no_state
      - bad_feed_for_untaken_branch
      - feed_of_wrong_size
      - static_size_beside_dynamic_one

  - reason: A gradient passes through a cast to an integer and back.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - astype_to_integer_cuts_the_gradient
      - integer_carry_cuts_path

  - reason: A gradient whose seed is a carry cannot be built, as no op defines the carry.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - seed_is_a_carry

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - capture_used_by_condition_and_body
      - carry_becomes_constant
      - dropout_in_loop_keeps_each_mask
      - dropout_mask_saved_by_loop
      - two_loops_share_a_capture
      - zero_trips

  - reason: A number in an op's attributes, such as a scale, is float32 even in a float64 program.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - adam_in_full_precision
      - mobilenet_ssd_trains_in_parallel_do[f64]
      - multiply_by_literal_in_full_precision[f64]
      - transformer_trains_with_adam[f64]

  - reason: A second derivative loses the term that passes through a subtraction from a constant.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - second_derivative_of_constant_minus_x

  - reason: A second gradient over a loop raises, or is a segmentation fault.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, crashed]
    cases:
      - curvature_from_after_the_loop
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - hessian_vector_product_through_loop
      - leaf_gradient_is_differentiable
      - loop_differentiated_with_its_gradient
      - mixed_partials_through_for
      - second_derivative_of_growing_carry
      - second_derivative_respects_stop
      - second_derivative_through_array
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops
      - second_derivative_through_while
      - second_derivative_with_varying_trips
      - third_derivative_through_loop
      - two_grads_through_for
      - two_grads_through_while

  - reason: >-
      A value that a region both yields and uses, or passes through, loses a part of its gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - body_yields_outer_value
      - branch_results_depend_on_each_other
      - carries_start_like_input
      - flag_on_loop_result_spares_the_trips
      - passed_through_and_used_after
      - previous_carry_is_kept
      - results_are_seeded_and_feed_each_other
      - rnn_trains_with_momentum
      - sibling_result_is_unreachable

  - reason: A value that an inner branch uses loses a part of its gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - if_in_if

  - reason: A value that is re-enabled inside a branch gets no backward.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - re_enabled_value_in_branch[ops]

  - reason: After an in-place write and a branch with no results, an unreachable gradient raises.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - unreachable_after_write_and_idle_branch

  - reason: After an in-place write, building a gradient inside a branch raises or never ends.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, timeout]
    cases:
      - grad_in_branch_through_outer_array
      - inner_grad_does_not_repeat_outer_write

  - reason: An element of rank 0 that is read from an array is declared with rank 1.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - scalar_element_stacks_with_scalar

  - reason: Building a loop that swaps its carries, or overwrites one unread, aborts the process.
    when: {version: 3.3.1, options: {mode: static}}
    status: crashed
    cases:
      - carries_rotate
      - carries_swapped_by_while
      - overwritten_carry_without_trips
      - swapped_carries

  - reason: Differentiating a gradient that was taken in a branch misses a term.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - grad_in_nested_cond

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {version: 3.3.1, options: {mode: static}}
    status: crashed
    cases:
      - feed_of_wrong_rank

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - arrays_swap_as_carries

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - integer_array_routes_gradient
      - parameter_trained_through_array
      - scan_outputs_in_while

  - reason: In a region that computes nothing itself, the gradient of an outer value is None.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - dropout_mask_shared_with_inner_grad
      - grad_in_branch_of_outer_target
      - grad_in_branch_through_earlier_loop
      - grad_under_if_in_for
      - grad_under_if_in_parallel_do
      - jacobian_by_loop
      - minimize_in_branch
      - minimize_in_loop_of_outer_loss
      - optimizer_per_branch

  - reason: In rare runs, batch_norm's backward reads the statistics after a branch has moved them.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, passed]
    cases:
      - inference_before_training_keeps_its_statistics

  - reason: In some runs, a seed that is also an operand is freed before the backward reads it.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, passed]
    cases:
      - seed_is_an_operand_of_subtract

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1, options: {mode: static}}
    status: timeout
    cases:
      - newton_in_while

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - carries_are_independent_of_each_other
      - descent_in_for
      - grad_in_for_through_parallel_do
      - grad_under_for_in_while
      - grad_under_if_in_while
      - grad_under_while_in_for
      - grad_under_while_in_parallel_do
      - gradient_through_descent
      - helper_takes_gradient

  - reason: Inside a region, ops that no requested gradient needs get a backward.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - grad_prunes_both_branches[ops]
      - grad_prunes_in_while[ops]
      - minimize_prunes_in_for[ops]
      - minimize_prunes_in_while[ops]
      - unused_branch_result_is_pruned[ops]
      - usefulness_needs_three_trips[ops]

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - add_of_large_integers
      - matmul_of_integers
      - pow_of_integers

  - reason: Of a target that is listed twice, only the last seed counts.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - same_target_twice

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - mobilenet_ssd_trains_in_parallel_do[f32]
      - opaque_behind_argmax
      - opaque_below_requested_value
      - opaque_feeds_only_a_write
      - opaque_in_loop_condition
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - stopped_after_leaving_branch

  - reason: The backward of a branch fails on an inner branch that yields nothing.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - inner_branch_without_results

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - array_local_to_loop_body
      - for_in_for
      - for_in_if
      - for_in_while
      - helper_with_loop_inside_loop
      - inner_loop_sums_its_carry
      - while_in_for
      - while_in_if

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - while_in_while

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - flag_on_carry_truncates_backward
      - no_grad_does_not_reach_second_call

  - reason: The backward of array_read fails on elements of different sizes.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - array_read_of_unequal_elements

  - reason: The backward of array_stack has no bfloat16 kernel.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - array_stack_gradient_by_row[bf16]

  - reason: The gradient of a carry's initial value is miscounted if the loop uses that value again.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - carries_start_as_one_value
      - carry_grows_from_empty
      - no_grad_on_initial_carry
      - pruned_loop_still_writes

  - reason: The gradient of prod divides by an element that is zero.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - prod_gradient_with_zeros

  - reason: The second branch's gradient of an outer value is None, and the program has crashed too.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, crashed]
    cases:
      - both_orders_inside_branch

  - reason: The second derivative of a concat crashes if one operand stops gradients.
    when: {version: 3.3.1, options: {mode: static}}
    status: crashed
    cases:
      - second_derivative_of_concat_with_stopped_part

  - reason: The second gradient of batch_norm writes to a null tensor.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - batch_norm_second_order

  - reason: Two results of a region that are one value share a buffer and a gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - body_yields_one_value_twice
      - outer_value_yielded_twice
      - same_value_yielded_twice
      - value_yielded_twice_forward
      - while_yields_one_value_twice

  - reason: >-
      What a loop saved serves one backward, so only a later loop's first trip can differentiate it.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - grad_in_loop_through_earlier_loop

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - constant_branch_has_zero_gradient
      - flag_inside_one_branch
      - one_branch_stops_gradient

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - batch_norm_gradient_in_inference
      - batch_norm_in_for
      - batch_norm_per_place
      - batch_norm_skips_single_element

  - reason: equal takes floats that are very close for equal.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - equal_is_exact

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - cross_entropy_of_large_logits
      - softmax_of_large_logits

  - reason: minimize does not find a parameter that was created in a region.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - parameter_declared_in_branch
      - parameter_declared_in_for
      - parameter_declared_in_while
      - parameter_declared_two_regions_down

  - reason: no_grad_set does not cut a target that is itself the requested value.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - no_grad_on_target_that_is_requested

  - reason: relu turns NaN into 0.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - relu_values[f32]
      - relu_values[f64]

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    cases:
      - where_gradient_with_wider_dynamic_condition

  # Paddle 3.3.1 under to_static, with or without prim

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone

  - reason: An optimizer runs outside to_static, after a step's one backward.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - adam_beside_branch_result
      - adam_in_branch_counts_its_own_runs
      - each_minimize_has_own_slots
      - grad_after_minimize_uses_old_read
      - gradient_penalty_is_trained
      - minimize_in_branch
      - minimize_in_for
      - minimize_in_loop_of_outer_loss
      - minimize_in_loop_stops_at_carry
      - minimize_until_converged
      - optimizer_per_branch
      - re_enabled_variable
      - second_minimize_sees_first_update

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - conv2d_second_order_of_kernel_gradient

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - cross_entropy_second_order
      - embedding_sparse_second_order
      - log1p_gradient
      - log_softmax_gradient
      - max_pool2d_second_order
      - second_derivative_through_array_stack
      - smooth_l1_second_order

  - reason: Paddle writes an array in place, and has no copy that passes a gradient.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - array_captured_by_nested_loops
      - array_inside_parallel_do
      - array_is_initial_and_captured
      - array_versions_fork

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - batch_norm_of_single_element

  - reason: paddle.grad takes each target once.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - same_target_twice

  - reason: A branch inside a loop loses the gradient.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop
      - if_in_for

  - reason: >-
      A branch that holds unused work cannot be differentiated twice, and corrupts the process.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: [error, crashed]
    cases:
      - second_derivative_beside_constant_branch

  - reason: A branch's result shares the buffer of the outer value that it yields.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - outer_value_outlives_branch_result

  - reason: A carry that becomes empty keeps its last contents.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - carry_shrinks_to_empty

  - reason: >-
      A carry that starts as a constant stops gradients on every trip, unlike in the dynamic graph.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - accumulator_starts_at_zero
      - activity_needs_three_trips
      - body_value_grows_with_index
      - capture_used_only_by_argmax
      - carry_starts_as_constant
      - count_is_a_dynamic_dimension
      - delay_line
      - embedding_sparse_in_for_with_empty_trip
      - embedding_sparse_in_while
      - embedding_sparse_of_carried_table
      - flag_on_loop_result_spares_the_trips
      - for_in_for
      - grad_in_loop_is_differentiated
      - horner_starts_from_constant
      - index_becomes_a_carry
      - loop_captures_array
      - loop_invariant_op_in_body
      - loop_saves_indices
      - loop_saves_pooling_choices
      - minimize_prunes_in_for
      - minimize_prunes_in_while
      - missing_rule_on_later_trip
      - momentum_coasts_through_idle_for
      - opaque_flagged_in_for
      - parameter_declared_two_regions_down
      - parameter_rewritten_in_while
      - paths_are_static_in_loops
      - rnn_trains_with_momentum
      - second_loop_reads_in_reverse
      - sparse_gradient_in_loop
      - state_carries_recurrence_across_steps
      - unused_result_feeds_used_one
      - while_counts_down
      - while_in_for

  - reason: A feed of the wrong shape draws only a warning.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - bad_feed_changes_no_state
      - bad_feed_for_untaken_branch
      - feed_of_wrong_size
      - static_size_beside_dynamic_one

  - reason: A gradient passes through a cast to an integer and back.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - astype_to_integer_cuts_the_gradient

  - reason: A gradient whose seed is a carry cannot be built, as no op defines the carry.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - seed_is_a_carry

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - result_of_idle_loop_is_new
      - zero_trips

  - reason: A loop that carries an array fails the verifier, as the array changes its declared type.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - array_starts_with_constant
      - arrays_swap_as_carries
      - branch_appends_to_array
      - recurrence_reads_two_slots_back
      - slot_updated_on_every_trip

  - reason: A second gradient over a loop raises, or is a segmentation fault.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: [error, crashed]
    cases:
      - curvature_from_after_the_loop
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - hessian_vector_product_through_loop
      - leaf_gradient_is_differentiable
      - loop_differentiated_with_its_gradient
      - mixed_partials_through_for
      - second_derivative_of_growing_carry
      - second_derivative_respects_stop
      - second_derivative_through_array
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops
      - second_derivative_through_while
      - second_derivative_with_varying_trips
      - third_derivative_through_loop
      - two_grads_through_for
      - two_grads_through_while

  - reason: >-
      A value that a region both yields and uses, or passes through, loses a part of its gradient.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - branch_results_depend_on_each_other
      - passed_through_and_used_after
      - sibling_result_is_unreachable

  - reason: A value that an inner branch uses loses a part of its gradient.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - if_in_if

  - reason: After an in-place write, building a gradient inside a branch raises or never ends.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: [error, timeout]
    cases:
      - grad_in_branch_through_outer_array
      - inner_grad_does_not_repeat_outer_write

  - reason: An element of rank 0 that is read from an array is declared with rank 1.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - scalar_element_stacks_with_scalar

  - reason: Building a loop that swaps its carries, or overwrites one unread, aborts the process.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: crashed
    cases:
      - carries_rotate
      - carries_swapped_by_while
      - overwritten_carry_without_trips
      - swapped_carries

  - reason: >-
      Common subexpressions are merged across an in-place write, so a read gives the old value.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: timeout
    cases:
      - backward_does_not_rerun_condition
      - condition_reads_what_body_wrote
      - write_in_loop_condition

  - reason: >-
      Common subexpressions are merged across an in-place write, so a read gives the old value.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - branch_writes_what_was_read_outside
      - count_is_read_before_the_trips
      - each_place_keeps_its_read
      - first_place_keeps_its_writes
      - gradients_accumulate_in_variable
      - parameter_read_before_and_after_write
      - reads_around_write_in_one_expression

  - reason: Differentiating a gradient that was taken in a branch misses a term.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - grad_in_nested_cond

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - feed_of_wrong_rank

  - reason: In a region that computes nothing itself, the gradient of an outer value is None.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - dropout_mask_shared_with_inner_grad
      - grad_in_branch_of_outer_target
      - grad_in_branch_through_earlier_loop
      - grad_under_if_in_for
      - grad_under_if_in_parallel_do
      - jacobian_by_loop

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: timeout
    cases:
      - newton_in_while

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - carries_are_independent_of_each_other
      - descent_in_for
      - grad_in_for_through_parallel_do
      - grad_under_for_in_while
      - grad_under_if_in_while
      - grad_under_while_in_for
      - grad_under_while_in_parallel_do
      - gradient_through_descent
      - helper_takes_gradient

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - add_of_large_integers
      - matmul_of_integers
      - pow_of_integers

  - reason: Not yet explained.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - empty_array_keeps_element_shape
      - gradient_through_empty_stack

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - mobilenet_ssd_trains_in_parallel_do
      - opaque_behind_argmax
      - opaque_below_requested_value
      - opaque_feeds_only_a_write
      - opaque_in_loop_condition
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - stopped_after_leaving_branch
      - target_assign_in_parallel_do
      - target_assign_is_pruned_in_parallel_do

  - reason: The backward of a branch fails on an inner branch that yields nothing.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - inner_branch_without_results

  - reason: The backward of a loop cannot find the values that its forward saved.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - absent_operand_in_loop
      - adam_counts_steps_without_trips
      - append_backward_prunes_in_for
      - append_backward_prunes_in_while
      - backward_sees_index_of_its_trip
      - batch_size_changes_between_steps
      - body_yields_one_value_twice
      - body_yields_outer_value
      - broadcast_capture_in_loop
      - capture_of_idle_while_gets_zeros
      - capture_used_before_inside_and_after_for
      - capture_used_by_condition_and_body
      - carries_of_different_shapes
      - carries_start_as_one_value
      - carries_start_like_input
      - carry_becomes_constant
      - carry_grows_from_empty
      - carry_is_transposed
      - carry_overwritten_by_for
      - carry_passes_through_while
      - carry_used_only_by_comparison
      - carry_widens_by_broadcast
      - cond_in_loop_from_input
      - count_comes_from_differentiated_input
      - dropout_in_loop_keeps_each_mask
      - dropout_mask_saved_by_loop
      - each_trip_keeps_its_read
      - each_trip_keeps_its_values
      - empty_tensor_saved_by_loop
      - empty_tensor_saved_by_while
      - flagged_input_gets_zeros
      - for_in_parallel_do
      - for_with_literal_zero_count
      - forward_and_gradient_fetched_apart
      - four_kinds_deep
      - grad_prunes_in_while
      - growing_carry
      - helper_shares_outer_parameter
      - idle_for_would_overflow
      - if_in_while
      - initial_value_is_also_captured
      - input_used_only_by_condition
      - integer_carry_cuts_path
      - leaf_gradient_does_not_accumulate_over_steps
      - long_chain_in_loop_body
      - loop_condition_gets_no_backward
      - loop_saves_masks
      - loop_saves_results_of_ops
      - matrix_recurrence_keeps_order
      - negative_count_has_identity_gradient
      - one_trip_of_for
      - only_one_branch_sums_a_vector
      - overwritten_carry
      - parallel_do_in_for
      - parallel_do_in_while
      - parameter_declared_in_for
      - parameter_declared_in_while
      - parameter_starts_a_carry
      - previous_carry_is_kept
      - pruned_loop_still_writes
      - pruning_in_nested_regions
      - ragged_rows_saved_by_loop
      - results_are_seeded_and_feed_each_other
      - seed_depends_on_requested_value
      - seed_is_fed
      - shrinking_carry
      - sparse_gradient_of_no_trips
      - state_write_gets_no_backward
      - stop_gradient_on_each_trip
      - stop_gradient_on_one_trip
      - stopped_body_with_live_start
      - straight_through_in_loop
      - targets_before_and_after_loop
      - three_hundred_trips_of_for
      - trip_after_the_last_is_not_made
      - trip_count_falls_and_rises
      - two_loops_share_a_capture
      - untaken_branch_never_ends
      - usefulness_needs_three_trips
      - while_in_parallel_do
      - while_in_while
      - while_runs_to_convergence
      - zero_trips_of_scaling

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - array_local_to_loop_body
      - for_in_if
      - for_in_while
      - helper_with_loop_inside_loop
      - inner_loop_sums_its_carry
      - while_in_if

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - flag_on_carry_truncates_backward

  - reason: The backward of an array cannot be lowered to kernels.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: crashed
    cases:
      - gradient_of_elements_of_different_sizes

  - reason: The backward of an array cannot be lowered to kernels.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - array_gradient_is_new_each_step
      - array_is_one_value_for_paths
      - array_read_of_unequal_elements
      - array_saved_by_branch
      - array_slot_overwritten
      - array_stack_gradient_by_row
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths
      - integer_array_routes_gradient
      - parameter_trained_through_array
      - rows_taken_in_loop
      - scan_outputs_in_while
      - stack_and_read_add_up
      - unread_element_gets_zeros
      - while_overwrites_slots

  - reason: The gradient of a carry's initial value is miscounted if the loop uses that value again.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - no_grad_on_initial_carry

  - reason: The second branch's gradient of an outer value is None, and the program has crashed too.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: [wrong, crashed]
    cases:
      - both_orders_inside_branch

  - reason: Two results of a region that are one value share a buffer and a gradient.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - outer_value_yielded_twice
      - same_value_yielded_twice
      - value_yielded_twice_forward

  - reason: >-
      What a loop saved serves one backward, so only a later loop's first trip can differentiate it.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - grad_in_loop_through_earlier_loop

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - constant_branch_has_zero_gradient
      - one_branch_stops_gradient

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - batch_norm_gradient_in_inference

  - reason: batch_norm's backward reads the statistics after a branch has moved them.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - inference_before_training_keeps_its_statistics

  - reason: equal takes floats that are very close for equal.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - equal_is_exact

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - cross_entropy_of_large_logits

  - reason: no_grad_set does not cut a target that is itself the requested value.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - no_grad_on_target_that_is_requested

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 3.3.1, options: {mode: [to_static, prim]}}
    status: error
    cases:
      - where_gradient_with_wider_dynamic_condition

  # Paddle 3.3.1 under to_static, without prim

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: unsupported
    cases:
      - cumulative_sum_gradient
      - dropout_second_order_uses_the_same_mask
      - exp_second_order
      - expm1_gradient
      - gelu_gradient
      - layer_norm_second_order
      - maximum_and_minimum_second_order
      - min_gradient
      - pow_second_order
      - prod_second_order_with_zeros
      - sequence_sum_second_order
      - softmax_second_order
      - square_gradient
      - sum_times_max_second_order
      - take_along_axis_second_order
      - third_derivative_through_branch
      - where_second_order

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: unsupported
    cases:
      - batch_norm_stores_unbiased_variance

  - reason: A derivative that is already zero cannot be differentiated again.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - third_derivative_of_constant_times_x

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - gradient_between_two_loops

  - reason: A second derivative loses the term that passes through a subtraction from a constant.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: wrong
    cases:
      - second_derivative_of_constant_minus_x

  - reason: Not yet explained.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - empty_batch_in_branch

  - reason: The backward of a loop cannot find the values that its forward saved.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - batch_norm_in_for
      - batch_norm_in_while
      - body_yields_view_of_carry
      - while_yields_one_value_twice

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - no_grad_does_not_reach_second_call

  - reason: The gradient of prod divides by an element that is zero.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: wrong
    cases:
      - prod_gradient_with_zeros

  - reason: The second derivative of a concat crashes if one operand stops gradients.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: crashed
    cases:
      - second_derivative_of_concat_with_stopped_part

  - reason: The second gradient of batch_norm writes to a null tensor.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - batch_norm_second_order

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: error
    cases:
      - flag_inside_one_branch

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: wrong
    cases:
      - batch_norm_per_place
      - batch_norm_skips_single_element

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: wrong
    cases:
      - softmax_of_large_logits

  - reason: relu turns NaN into 0.
    when: {version: 3.3.1, options: {mode: to_static}}
    status: wrong
    cases:
      - relu_values

  # Paddle 3.3.1 under to_static, with prim

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: prim}}
    status: crashed
    cases:
      - gradient_between_two_loops

  - reason: A second derivative through the decomposed op is wrong.
    when: {version: 3.3.1, options: {mode: prim}}
    status: wrong
    cases:
      - batch_norm_second_order
      - layer_norm_second_order
      - prod_second_order_with_zeros

  - reason: In a region, batch_norm is decomposed into variance, which has no gradient rule.
    when: {version: 3.3.1, options: {mode: prim}}
    status: error
    cases:
      - batch_norm_in_cond
      - batch_norm_in_for
      - batch_norm_in_while
      - batch_norm_of_one_element_in_cond
      - batch_norm_stores_unbiased_variance
      - empty_batch_in_branch

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1, options: {mode: prim}}
    status: error
    cases:
      - third_derivative_through_branch

  - reason: The backward of a loop cannot find the values that its forward saved.
    when: {version: 3.3.1, options: {mode: prim}}
    status: crashed
    cases:
      - body_yields_view_of_carry
      - while_yields_one_value_twice

  - reason: The decomposed batch_norm gives an empty batch's scale a gradient of NaN.
    when: {version: 3.3.1, options: {mode: prim}}
    status: wrong
    cases:
      - batch_norm_of_empty_batch

  - reason: The decomposed gradient of batch_norm transposes a tensor of the wrong rank.
    when: {version: 3.3.1, options: {mode: prim}}
    status: error
    cases:
      - batch_norm_skips_single_element

  - reason: The decomposed gradient of concat refuses an empty part of dynamic size.
    when: {version: 3.3.1, options: {mode: prim}}
    status: error
    cases:
      - cumulative_sum_gradient_with_initial

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1, options: {mode: prim}}
    status: wrong
    cases:
      - flag_inside_one_branch

  # Paddle 2.6.2

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - batch_norm_gradient_in_inference
      - batch_norm_in_cond
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone

  - reason: An array of no elements cannot be stacked.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - arrays_swap_as_carries
      - empty_array_keeps_element_shape
      - gradient_through_empty_stack

  - reason: Most ops of the legacy IR refuse a tensor of no elements.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - any_and_all_of_nothing
      - argmax_of_no_rows
      - batch_norm_of_empty_batch
      - broadcast_to_new_and_unit_axes
      - conv2d_gradient_of_empty_batch
      - cross_entropy_gradient_of_empty_batch
      - cumulative_sum_gradient_with_initial
      - embedding_sparse_in_for_with_empty_trip
      - empty_batch_in_branch
      - empty_place_still_runs
      - empty_tensor_saved_by_branch
      - full_of_literal_or_value
      - matmul_gradient_of_empty_batch
      - matmul_over_no_inner_elements
      - sequence_sum_in_parallel_do
      - sum_and_prod_of_nothing
      - sum_gradient_of_dynamic_size
      - target_assign_of_labels

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - add_and_subtract[bf16]
      - add_and_subtract[f16]
      - add_and_subtract_gradient[bf16]
      - add_and_subtract_gradient[f16]
      - avg_pool2d_gradient[bf16]
      - avg_pool2d_gradient[f16]
      - batch_norm_gradient[bf16]
      - batch_norm_gradient[f16]
      - batch_norm_in_inference[bf16]
      - batch_norm_in_inference[f16]
      - batch_norm_in_training[bf16]
      - batch_norm_in_training[f16]
      - conv2d_gradient[bf16]
      - conv2d_gradient[f16]
      - conv2d_mixes_channels[bf16]
      - conv2d_mixes_channels[f16]
      - conv2d_second_order_of_kernel_gradient
      - cross_entropy_gradient[bf16]
      - cross_entropy_gradient[f16]
      - cross_entropy_per_label[bf16]
      - cross_entropy_per_label[f16]
      - divide_gradient[bf16]
      - divide_gradient[f16]
      - embedding_sparse_with_repeated_ids[f16]
      - exp_gradient[bf16]
      - exp_gradient[f16]
      - gelu_is_exact[bf16]
      - gelu_is_exact[f16]
      - layer_norm_gradient[bf16]
      - layer_norm_gradient[f16]
      - layer_norm_of_the_last_axis[bf16]
      - layer_norm_of_the_last_axis[f16]
      - low_precision_through_loop
      - matmul_gradient[bf16]
      - matmul_gradient[f16]
      - matmul_of_integers
      - matmul_of_matrices[bf16]
      - matmul_of_matrices[f16]
      - max_and_min_over_axes[bf16]
      - max_and_min_over_axes[f16]
      - max_gradient[bf16]
      - max_gradient[f16]
      - max_pool2d_and_avg_pool2d[bf16]
      - max_pool2d_and_avg_pool2d[f16]
      - max_pool2d_gradient[bf16]
      - max_pool2d_gradient[f16]
      - mean_does_not_overflow_in_f16
      - mean_gradient[bf16]
      - mean_gradient[f16]
      - mean_over_axes[bf16]
      - mean_over_axes[f16]
      - multiply_and_divide[bf16]
      - multiply_and_divide[f16]
      - multiply_gradient[f16]
      - relu_gradient[bf16]
      - relu_gradient[f16]
      - relu_values[bf16]
      - relu_values[f16]
      - sigmoid_gradient[bf16]
      - sigmoid_gradient[f16]
      - sigmoid_saturates[bf16]
      - sigmoid_saturates[f16]
      - softmax_along_an_axis[bf16]
      - softmax_along_an_axis[f16]
      - softmax_gradient[bf16]
      - softmax_gradient[f16]
      - sqrt_exp_and_log[bf16]
      - sqrt_exp_and_log[f16]
      - sum_gradient[f16]
      - sum_of_many_in_low_precision[f16]
      - sum_over_axes[f16]
      - take_gradient_with_repeated_indices[f16]
      - tanh_gradient[bf16]
      - tanh_gradient[f16]
      - tanh_saturates[bf16]
      - tanh_saturates[f16]
      - var_with_correction[bf16]
      - var_with_correction[f16]
      - where_gradient[bf16]
      - where_gradient[f16]
      - where_of_integers_and_booleans

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - backward_does_not_repeat_branch_write
      - branch_differentiated_twice
      - broadcast_to_and_stack_second_order
      - cross_entropy_second_order
      - cumulative_sum_gradient
      - curvature_from_after_the_loop
      - dropout_second_order_uses_the_same_mask
      - embedding_sparse_second_order
      - exp_second_order
      - expm1_gradient
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - gelu_gradient
      - gradient_penalty_is_trained
      - hessian_vector_product_through_loop
      - layer_norm_second_order
      - leaf_gradient_is_differentiable
      - log1p_gradient
      - log_softmax_gradient
      - loop_differentiated_with_its_gradient
      - max_pool2d_second_order
      - maximum_and_minimum_second_order
      - min_gradient
      - mixed_partials_through_for
      - no_grad_does_not_reach_second_call
      - pow_second_order
      - prod_second_order_with_zeros
      - second_derivative_beside_constant_branch
      - second_derivative_of_growing_carry
      - second_derivative_of_linear_branch
      - second_derivative_respects_stop
      - second_derivative_through_all_sum
      - second_derivative_through_array
      - second_derivative_through_array_stack
      - second_derivative_through_while
      - second_derivative_with_varying_trips
      - sequence_sum_second_order
      - smooth_l1_second_order
      - softmax_second_order
      - square_gradient
      - sum_times_max_second_order
      - take_along_axis_second_order
      - take_second_order
      - third_derivative_through_branch
      - third_derivative_through_loop
      - untaken_branch_divides_by_zero
      - where_second_order

  - reason: Paddle has no parallel_do, and the counts of its unrolled copies are not comparable.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]

  - reason: Paddle writes an array in place, and has no copy that passes a gradient.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - array_captured_by_nested_loops
      - array_inside_parallel_do
      - array_is_initial_and_captured
      - array_versions_fork

  - reason: arange refuses an empty range whose start is past its end.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - arange_of_run_time_bounds

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - batch_norm_of_single_element
      - batch_norm_stores_unbiased_variance

  - reason: A branch inside a loop loses the gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop
      - cond_in_loop_from_input
      - four_kinds_deep
      - if_in_for
      - if_in_while
      - only_one_branch_sums_a_vector
      - parameter_declared_two_regions_down
      - pruning_in_nested_regions[f*]
      - stop_gradient_on_one_trip

  - reason: A carry is one variable, so a flag on the result of a loop cuts its trips too.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - flag_on_loop_result_spares_the_trips

  - reason: >-
      A carry is one variable, so a trip that stops its gradient gives earlier trips a wrong one.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - carry_becomes_constant
      - flag_on_carry_truncates_backward
      - stopped_body_with_live_start

  - reason: A carry that a trip overwrites or passes on gets the wrong gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - body_yields_outer_value
      - body_yields_view_of_carry
      - carries_start_as_one_value
      - carry_overwritten_by_for
      - overwritten_carry
      - overwritten_carry_without_trips
      - previous_carry_is_kept
      - usefulness_needs_three_trips[f*]

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: error
    cases:
      - both_orders_inside_branch
      - grad_in_branch_of_parameter
      - grad_in_branch_of_unreachable_input
      - grad_in_branch_through_earlier_branch
      - grad_in_if_through_if
      - grad_in_loop_is_differentiated
      - grad_in_loop_sees_one_trip
      - grad_in_loop_through_earlier_loop
      - grad_in_nested_cond
      - grad_in_while_through_while
      - grad_of_branch_local
      - grad_under_for_in_for
      - grad_under_for_in_if
      - grad_under_if_in_for
      - grad_under_if_in_parallel_do
      - gradient_decides_branch
      - inner_grad_prunes_enclosing_block
      - jacobian_by_loop
      - newton_in_while
      - no_grad_inside_branch
      - opaque_in_earlier_trip

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: timeout
    cases:
      - grad_under_for_in_while
      - grad_under_while_in_if

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - grad_in_branch_through_earlier_loop
      - grad_in_branch_through_outer_array
      - grad_in_cond
      - grad_in_while_reaches_outer_op
      - grad_under_for_in_parallel_do
      - grad_under_if_in_if
      - inner_grad_does_not_repeat_outer_write
      - missing_rule_on_way_out_of_branch
      - outer_gradient_differentiated_in_while

  - reason: A gradient is returned for a flagged input, and never computed.
    when: {version: 2.6.2}
    status: error
    cases:
      - flagged_input_gets_zeros

  - reason: A gradient passes through a cast to an integer and back.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - astype_to_integer_cuts_the_gradient
      - integer_carry_cuts_path

  - reason: A gradient that was taken inside a loop is not differentiated.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - gradient_through_descent

  - reason: >-
      A gradient through a branch that holds a minimize leaves the executor too many backward ops.
    when: {version: 2.6.2}
    status: error
    cases:
      - adam_beside_branch_result

  - reason: A loop's backward looks for a gradient variable that was never made.
    when: {version: 2.6.2}
    status: error
    cases:
      - array_local_to_loop_body
      - for_in_for
      - grad_in_parallel_do_through_for
      - matrix_recurrence_keeps_order
      - results_are_seeded_and_feed_each_other
      - seed_depends_on_requested_value
      - seed_is_fed

  - reason: A number in an op's attributes, such as a scale, is float32 even in a float64 program.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - adam_in_full_precision
      - multiply_by_literal_in_full_precision[f64]
      - transformer_trains_with_adam[f64]

  - reason: A path that takes several trips to get from one carry to another gets no backward.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - activity_needs_three_trips
      - delay_line
      - usefulness_needs_three_trips[ops]

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: error
    cases:
      - no_grad_lasts_one_call
      - two_grads_over_inner_branches_of_different_sizes

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - two_grads_through_for
      - two_grads_through_while

  - reason: A second gradient with a seed does not reach the seed or the other operand.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - matmul_second_order

  - reason: A seed that is the input itself gives a wrong gradient through a loop.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - dropout_in_loop_keeps_each_mask

  - reason: A sparse gradient is refused at the edge of a region.
    when: {version: 2.6.2}
    status: error
    cases:
      - embedding_sparse_in_while
      - embedding_sparse_or_dense_by_branch
      - sparse_and_dense_branches
      - sparse_gradient_in_loop
      - sparse_gradient_of_no_trips

  - reason: A tensor of no elements loses its shape, or is taken for one that was never written.
    when: {version: 2.6.2}
    status: error
    cases:
      - array_read_of_unequal_elements
      - embedding_sparse_in_parallel_do
      - gradient_of_elements_of_different_sizes
      - reshape_to_size_zero

  - reason: A tensor of no elements loses its shape, or is taken for one that was never written.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - max_pool2d_and_avg_pool2d_gradient_of_dynamic_size
      - reshape_in_row_major_order

  - reason: Adam takes a shorter step with a sparse gradient than with the dense one.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - embedding_sparse_with_adam

  - reason: Along an inner axis, the gradient of gather repeats its first row.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - take_gradient_with_repeated_indices[bf16]
      - take_gradient_with_repeated_indices[f32]
      - take_gradient_with_repeated_indices[f64]

  - reason: An array keeps its length from an earlier step, with freed elements.
    when: {version: 2.6.2}
    status: error
    cases:
      - array_gradient_is_new_each_step
      - array_is_new_each_step

  - reason: An array that a branch yields cannot be differentiated.
    when: {version: 2.6.2}
    status: error
    cases:
      - branch_appends_to_array
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths

  - reason: An element that nothing reads has no gradient, which the backward then reads.
    when: {version: 2.6.2}
    status: error
    cases:
      - unread_element_gets_zeros

  - reason: An element that was overwritten still gets the gradient of later reads.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - array_slot_overwritten
      - while_overwrites_slots

  - reason: An elementwise op fails on a tensor of no elements that broadcasts.
    when: {version: 2.6.2}
    status: error
    cases:
      - add_of_empty_tensor
      - embedding_sparse_with_sgd
      - empty_place_adds_its_gradient
      - empty_tensor_saved_by_loop
      - empty_tensor_saved_by_while
      - multiply_gradient_over_empty_batch

  - reason: >-
      Carries are assigned one after another, so one that takes another's old value gets the new.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - carries_rotate
      - carries_swapped_by_while
      - index_becomes_a_carry
      - index_becomes_a_carry_forward
      - swapped_carries

  - reason: Casts to 16-bit floats truncate, and a bfloat16 sum accumulates in bfloat16.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - astype_to_bf16_rounds
      - astype_to_f16_rounds
      - sum_of_many_in_low_precision[bf16]

  - reason: Differentiating the backward of nested regions raises a KeyError.
    when: {version: 2.6.2}
    status: error
    cases:
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {version: 2.6.2}
    status: crashed
    cases:
      - feed_of_wrong_rank

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - array_starts_with_constant

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - add_of_large_integers
      - pow_of_integers

  - reason: Ops that no requested gradient needs get a backward.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - grad_prunes_both_branches[ops]
      - grad_prunes_in_for[ops]
      - grad_prunes_in_while[ops]
      - minimize_ignores_re_enabled_value[ops]
      - minimize_prunes_in_for[ops]
      - minimize_skips_differentiable_input[ops]
      - re_enabled_value_in_branch[ops]

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {version: 2.6.2}
    status: error
    cases:
      - mobilenet_ssd_trains_in_parallel_do
      - opaque_below_requested_value
      - opaque_flagged_in_for
      - opaque_on_unrequested_input
      - target_assign_in_parallel_do
      - target_assign_is_pruned_in_parallel_do

  - reason: >-
      Seeds are lost or misapplied if a target feeds another, is listed twice or is asked for
      itself.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - gradient_of_target_itself
      - same_target_twice
      - target_feeds_target
      - targets_before_and_after_loop

  - reason: The backward of batch_norm in a loop reads a freed tensor.
    when: {version: 2.6.2}
    status: error
    cases:
      - batch_norm_in_while

  - reason: The backward of batch_norm needs a gradient for both scale and bias.
    when: {version: 2.6.2}
    status: error
    cases:
      - batch_norm_in_for
      - batch_norm_of_one_element_in_cond
      - batch_norm_per_place
      - batch_norm_second_order
      - batch_norm_skips_single_element
      - inference_before_training_keeps_its_statistics

  - reason: The executor cannot order a program with two readers.
    when: {version: 2.6.2}
    status: error
    cases:
      - rewind_restarts_one_reader
      - shorter_reader_ends_the_step

  - reason: The gradient of prod divides by an element that is zero.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - prod_gradient_with_zeros

  - reason: The op that computed a table misreads its sparse gradient, with no fixed outcome.
    when: {version: 2.6.2}
    status: [error, crashed, timeout, wrong]
    cases:
      - embedding_sparse_of_computed_table

  - reason: The second derivative of a concat raises if one operand stops gradients.
    when: {version: 2.6.2}
    status: error
    cases:
      - second_derivative_of_concat_with_stopped_part

  - reason: What a loop of no trips captures has no gradient for the optimizer to read.
    when: {version: 2.6.2}
    status: error
    cases:
      - adam_counts_steps_without_trips
      - momentum_coasts_through_idle_for
      - parameter_declared_in_while

  - reason: Writes that stand before a read op run even if the reader is empty.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - counter_waits_for_reader
      - loop_condition_waits_for_reader
      - reader_without_batches
      - slots_wait_for_reader
      - training_loop_waits_for_reader
      - write_between_two_reads
      - write_on_place_waits_for_reader

  - reason: equal takes floats that are very close for equal.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - equal_is_exact

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - cross_entropy_of_large_logits
      - softmax_of_large_logits

  - reason: maximum, minimum, max and min drop NaN.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - max_and_min_of_non_finite_values
      - maximum_and_minimum_of_nan

  - reason: minimize inside a loop does not update the parameters as written.
    when: {version: 2.6.2}
    status: timeout
    cases:
      - minimize_until_converged

  - reason: minimize inside a loop does not update the parameters as written.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - minimize_in_for
      - minimize_in_loop_of_outer_loss
      - minimize_in_loop_stops_at_carry

  - reason: relu turns NaN into 0.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - relu_values[f32]
      - relu_values[f64]

  - reason: remainder is declared to have no gradient, and so cuts a path.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - remainder_gradient

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 2.6.2}
    status: error
    cases:
      - where_gradient_with_wider_dynamic_condition
