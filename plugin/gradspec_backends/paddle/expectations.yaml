# What PaddlePaddle is known not to pass. docs/engines/paddle.md describes the faults.
format: 1
suite: 1
pin: version
corrupts_process:
  reason: A backward pass that fails, such as a branch's second one, can leave the process corrupt.
  when: {version: 3.3.1}
known:

  # Paddle 3.3.1

  - reason: PIR has no reader op.
    when: {version: 3.3.1}
    status: unsupported
    features: reader

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1}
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

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {version: 3.3.1}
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
      - mean_does_not_overflow_in_f16[f16]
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

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 3.3.1}
    status: unsupported
    cases:
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 3.3.1}
    status: unsupported
    cases:
      - batch_norm_of_single_element
      - batch_norm_stores_unbiased_variance

  - reason: Paddle has no parallel_do, and the counts of its unrolled copies are not comparable.
    when: {version: 3.3.1}
    status: unsupported
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]

  - reason: An op with no gradient rule silently contributes zero.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - missing_gradient_rule_at_top_level
      - missing_gradient_rule_is_an_error
      - missing_rule_above_re_enabled_value
      - missing_rule_behind_array
      - missing_rule_for_input_leaf
      - missing_rule_in_second_order
      - missing_rule_in_untaken_branch
      - missing_rule_in_while
      - missing_rule_on_later_trip
      - missing_rule_on_way_out_of_branch
      - target_assign_has_no_gradient
      - target_assign_has_no_rule

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {version: 3.3.1}
    status: crashed
    cases:
      - feed_of_wrong_rank

  - reason: A bfloat16 op goes to oneDNN, where the result depends on the CPU.
    when: {version: 3.3.1}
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

  - reason: A feed of the wrong shape draws only a warning.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - bad_feed_changes_no_state
      - bad_feed_for_untaken_branch
      - feed_of_wrong_size
      - static_size_beside_dynamic_one

  - reason: A second gradient over a loop raises, or is a segmentation fault.
    when: {version: 3.3.1}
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

  - reason: Building a loop that swaps its carries, or overwrites one unread, aborts the process.
    when: {version: 3.3.1}
    status: crashed
    cases:
      - carries_rotate
      - carries_swapped_by_while
      - overwritten_carry_without_trips
      - swapped_carries

  - reason: A carry that starts as a constant stops gradients on every trip.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - accumulator_starts_at_zero
      - activity_needs_three_trips
      - body_value_grows_with_index
      - body_yields_outer_value
      - capture_used_only_by_argmax
      - carries_of_different_shapes
      - carries_start_like_input
      - carry_starts_as_constant
      - count_is_a_dynamic_dimension
      - delay_line
      - embedding_sparse_in_for_with_empty_trip
      - embedding_sparse_in_while
      - flag_on_loop_result_spares_the_trips
      - horner_starts_from_constant
      - index_becomes_a_carry
      - loop_captures_array
      - loop_invariant_op_in_body
      - loop_saves_indices
      - loop_saves_pooling_choices
      - minimize_prunes_in_for[f*]
      - minimize_prunes_in_while[f*]
      - momentum_coasts_through_idle_for
      - opaque_flagged_in_for
      - parameter_rewritten_in_while
      - paths_are_static_in_loops
      - rnn_trains_with_momentum
      - second_loop_reads_in_reverse
      - sparse_gradient_in_loop
      - state_carries_recurrence_across_steps
      - while_counts_down

  - reason: A branch inside a loop loses the gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop
      - cond_in_loop_from_input
      - only_one_branch_sums_a_vector
      - four_kinds_deep
      - if_in_for
      - if_in_while
      - pruning_in_nested_regions[f*]
      - stop_gradient_on_one_trip

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1}
    status: error
    cases:
      - array_captured_by_nested_loops
      - array_local_to_loop_body
      - for_in_if
      - inner_loop_sums_its_carry
      - for_in_while
      - helper_with_loop_inside_loop
      - while_in_if

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - for_in_for
      - while_in_for
      - while_in_while

  - reason: A value that an inner branch uses loses a part of its gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - if_in_if

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - constant_branch_has_zero_gradient
      - flag_inside_one_branch
      - one_branch_stops_gradient

  - reason: Two results of a region that are one value share a buffer and a gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - body_yields_one_value_twice
      - outer_value_yielded_twice
      - same_value_yielded_twice
      - value_yielded_twice_forward
      - while_yields_one_value_twice

  - reason: >-
      A value that a region both yields and uses, or passes through, loses a part of its gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - branch_results_depend_on_each_other
      - passed_through_and_used_after
      - previous_carry_is_kept
      - results_are_seeded_and_feed_each_other
      - sibling_result_is_unreachable

  - reason: >-
      The gradient of a carry's initial value is miscounted if the loop uses that value again.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - carries_start_as_one_value
      - carry_grows_from_empty
      - no_grad_on_initial_carry
      - pruned_loop_still_writes

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1}
    status: error
    cases:
      - capture_used_by_condition_and_body
      - carry_becomes_constant
      - dropout_in_loop_keeps_each_mask
      - dropout_mask_saved_by_loop
      - two_loops_share_a_capture
      - zero_trips

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1}
    status: timeout
    cases:
      - newton_in_while

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1}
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

  - reason: >-
      The second branch's gradient of an outer value is None, and the program has crashed too.
    when: {version: 3.3.1}
    status: [wrong, crashed]
    cases:
      - both_orders_inside_branch

  - reason: In a region that computes nothing itself, the gradient of an outer value is None.
    when: {version: 3.3.1}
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

  - reason: >-
      What a loop saved serves one backward, so only a later loop's first trip can differentiate it.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - grad_in_loop_through_earlier_loop

  - reason: Differentiating a gradient that was taken in a branch misses a term.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - grad_in_nested_cond

  - reason: After an in-place write, building a gradient inside a branch raises or never ends.
    when: {version: 3.3.1}
    status: [error, timeout]
    cases:
      - grad_in_branch_through_outer_array
      - inner_grad_does_not_repeat_outer_write

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {version: 3.3.1}
    status: error
    cases:
      - flag_on_carry_truncates_backward
      - no_grad_does_not_reach_second_call

  - reason: The copy of an array passes no gradient to the original's elements.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - array_inside_parallel_do
      - array_versions_fork

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1}
    status: error
    cases:
      - arrays_swap_as_carries

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - integer_array_routes_gradient
      - parameter_trained_through_array
      - scan_outputs_in_while

  - reason: The backward of array_read fails on elements of different sizes.
    when: {version: 3.3.1}
    status: error
    cases:
      - array_read_of_unequal_elements

  - reason: The backward of array_stack has no bfloat16 kernel.
    when: {version: 3.3.1}
    status: error
    cases:
      - array_stack_gradient_by_row[bf16]

  - reason: minimize does not find a parameter that was created in a region.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - parameter_declared_in_branch
      - parameter_declared_in_for
      - parameter_declared_in_while
      - parameter_declared_two_regions_down

  - reason: Of a target that is listed twice, only the last seed counts.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - same_target_twice

  - reason: A carry that becomes empty keeps its last contents.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - carry_shrinks_to_empty

  - reason: An empty gradient that leaves a branch is fetched as None.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - empty_batch_in_branch
      - empty_tensor_saved_by_branch

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - batch_norm_gradient_in_inference
      - batch_norm_in_for
      - batch_norm_per_place
      - batch_norm_skips_single_element

  - reason: The second gradient of batch_norm writes to a null tensor.
    when: {version: 3.3.1}
    status: error
    cases:
      - batch_norm_second_order

  - reason: Inside a region, ops that no requested gradient needs get a backward.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - grad_prunes_both_branches[ops]
      - grad_prunes_in_while[ops]
      - unused_branch_result_is_pruned[ops]
      - usefulness_needs_three_trips[ops]

  - reason: A carry that starts as a constant stops gradients on every trip. No backward is built.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - minimize_prunes_in_for[ops]
      - minimize_prunes_in_while[ops]

  - reason: A value that is re-enabled inside a branch gets no backward.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - re_enabled_value_in_branch[ops]

  - reason: A number in an op's attributes, such as a scale, is float32 even in a float64 program.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - adam_in_full_precision
      - mobilenet_ssd_trains_in_parallel_do[f64]
      - multiply_by_literal_in_full_precision[f64]
      - transformer_trains_with_adam[f64]

  - reason: relu turns NaN into 0.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - relu_values[f32]
      - relu_values[f64]

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - cross_entropy_of_large_logits
      - softmax_of_large_logits

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - add_of_large_integers
      - matmul_of_integers
      - pow_of_integers

  - reason: equal takes floats that are very close for equal.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - equal_is_exact

  - reason: A gradient passes through a cast to an integer and back.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - astype_to_integer_cuts_the_gradient
      - integer_carry_cuts_path

  - reason: The gradient of prod divides by an element that is zero.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - prod_gradient_with_zeros

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 3.3.1}
    status: error
    cases:
      - where_gradient_with_wider_dynamic_condition

  - reason: An array of no elements cannot be stacked.
    when: {version: 3.3.1}
    status: error
    cases:
      - empty_array_keeps_element_shape
      - gradient_through_empty_stack

  - reason: An element of rank 0 that is read from an array is declared with rank 1.
    when: {version: 3.3.1}
    status: error
    cases:
      - scalar_element_stacks_with_scalar

  - reason: A gradient whose seed is a carry cannot be built, as no op defines the carry.
    when: {version: 3.3.1}
    status: error
    cases:
      - seed_is_a_carry

  - reason: A branch's result shares the buffer of the outer value that it yields.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - outer_value_outlives_branch_result

  - reason: A second derivative loses the term that passes through a subtraction from a constant.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - second_derivative_of_constant_minus_x

  - reason: The second derivative of a concat crashes if one operand stops gradients.
    when: {version: 3.3.1}
    status: crashed
    cases:
      - second_derivative_of_concat_with_stopped_part

  - reason: A derivative that is already zero cannot be differentiated again.
    when: {version: 3.3.1}
    status: error
    cases:
      - third_derivative_of_constant_times_x

  - reason: A branch that holds unused work cannot be differentiated twice, and corrupts the process.
    when: {version: 3.3.1}
    status: [error, crashed]
    cases:
      - second_derivative_beside_constant_branch

  - reason: The backward of a branch fails on an inner branch that yields nothing.
    when: {version: 3.3.1}
    status: error
    cases:
      - inner_branch_without_results

  - reason: After an in-place write and a branch with no results, an unreachable gradient raises.
    when: {version: 3.3.1}
    status: error
    cases:
      - unreachable_after_write_and_idle_branch

  - reason: no_grad_set does not cut a target that is itself the requested value.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - no_grad_on_target_that_is_requested

  - reason: In some runs, a seed that is also an operand is freed before the backward reads it.
    when: {version: 3.3.1}
    status: [error, passed]
    cases:
      - seed_is_an_operand_of_subtract

  - reason: In rare runs, batch_norm's backward reads the statistics after a branch has moved them.
    when: {version: 3.3.1}
    status: [wrong, passed]
    cases:
      - inference_before_training_keeps_its_statistics

  # Paddle 2.6.2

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
      - mean_does_not_overflow_in_f16[f16]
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

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - batch_norm_gradient_in_inference
      - batch_norm_in_cond
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - batch_norm_of_single_element
      - batch_norm_stores_unbiased_variance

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

  - reason: An op with no gradient rule silently contributes zero.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - missing_gradient_rule_at_top_level
      - missing_gradient_rule_is_an_error
      - missing_rule_above_re_enabled_value
      - missing_rule_behind_array
      - missing_rule_for_input_leaf
      - missing_rule_in_second_order
      - missing_rule_in_untaken_branch
      - missing_rule_in_while
      - missing_rule_on_later_trip
      - missing_rule_on_way_out_of_branch
      - target_assign_has_no_gradient
      - target_assign_has_no_rule

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {version: 2.6.2}
    status: crashed
    cases:
      - feed_of_wrong_rank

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
      - outer_gradient_differentiated_in_while

  - reason: A gradient that was taken inside a loop is not differentiated.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - gradient_through_descent

  - reason: Differentiating the backward of nested regions raises a KeyError.
    when: {version: 2.6.2}
    status: error
    cases:
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops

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

  - reason: The legacy IR refuses tensors of no elements, or fetches them without their shape.
    when: {version: 2.6.2}
    status: error
    cases:
      - add_of_empty_tensor
      - any_and_all_of_nothing
      - argmax_of_no_rows
      - array_read_of_unequal_elements
      - batch_norm_of_empty_batch
      - broadcast_to_new_and_unit_axes
      - conv2d_gradient_of_empty_batch
      - cross_entropy_gradient_of_empty_batch
      - cumulative_sum_gradient_with_initial
      - embedding_sparse_in_for_with_empty_trip
      - embedding_sparse_in_parallel_do
      - embedding_sparse_with_sgd
      - empty_batch_in_branch
      - empty_place_adds_its_gradient
      - empty_place_still_runs
      - empty_tensor_saved_by_branch
      - empty_tensor_saved_by_loop
      - empty_tensor_saved_by_while
      - full_of_literal_or_value
      - gradient_of_elements_of_different_sizes
      - matmul_gradient_of_empty_batch
      - matmul_over_no_inner_elements
      - mobilenet_ssd_trains_in_parallel_do
      - multiply_gradient_over_empty_batch
      - reshape_to_size_zero
      - sequence_sum_in_parallel_do
      - sum_and_prod_of_nothing
      - sum_gradient_of_dynamic_size
      - target_assign_of_labels

  - reason: The legacy IR refuses tensors of no elements, or fetches them without their shape.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - concat_gradient_of_dynamic_parts
      - max_pool2d_and_avg_pool2d_gradient_of_dynamic_size
      - reshape_in_row_major_order

  - reason: An array of no elements cannot be stacked.
    when: {version: 2.6.2}
    status: error
    cases:
      - arrays_swap_as_carries
      - empty_array_keeps_element_shape
      - gradient_through_empty_stack

  - reason: A carry that starts as a constant stops gradients on every trip.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - accumulator_starts_at_zero
      - activity_needs_three_trips
      - array_starts_with_constant
      - body_value_grows_with_index
      - body_yields_outer_value
      - capture_used_only_by_argmax
      - carries_of_different_shapes
      - carries_start_like_input
      - carry_shrinks_to_empty
      - carry_starts_as_constant
      - count_is_a_dynamic_dimension
      - delay_line
      - embedding_sparse_in_while
      - embedding_sparse_of_carried_table
      - flag_on_loop_result_spares_the_trips
      - horner_starts_from_constant
      - loop_captures_array
      - loop_invariant_op_in_body
      - loop_saves_indices
      - loop_saves_pooling_choices
      - minimize_prunes_in_for[f*]
      - minimize_prunes_in_while[f*]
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

  - reason: A branch inside a loop loses the gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop
      - cond_in_loop_from_input
      - only_one_branch_sums_a_vector
      - four_kinds_deep
      - if_in_for
      - if_in_while
      - pruning_in_nested_regions[f*]
      - stop_gradient_on_one_trip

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

  - reason: A carry that a trip overwrites or passes on gets the wrong gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - body_yields_view_of_carry
      - carries_start_as_one_value
      - carry_overwritten_by_for
      - overwritten_carry
      - overwritten_carry_without_trips
      - previous_carry_is_kept
      - usefulness_needs_three_trips[f*]

  - reason: A value that stops gradients in the body stops its carry before and after the loop too.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - carry_becomes_constant
      - flag_on_carry_truncates_backward
      - stopped_body_with_live_start

  - reason: What a loop of no trips captures has no gradient to fetch or apply.
    when: {version: 2.6.2}
    status: error
    cases:
      - adam_counts_steps_without_trips
      - parameter_declared_in_while

  - reason: What a loop of no trips captures has no gradient to fetch or apply.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - capture_of_idle_while_gets_zeros
      - for_with_literal_zero_count
      - idle_for_would_overflow

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: error
    cases:
      - no_grad_lasts_one_call
      - two_grads_over_inner_branches_of_different_sizes

  - reason: The second derivative of a concat raises if one operand stops gradients.
    when: {version: 2.6.2}
    status: error
    cases:
      - second_derivative_of_concat_with_stopped_part

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - two_grads_through_for
      - two_grads_through_while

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

  - reason: A gradient is returned for a flagged input, and never computed.
    when: {version: 2.6.2}
    status: error
    cases:
      - flagged_input_gets_zeros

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

  - reason: A second gradient with a seed does not reach the seed or the other operand.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - matmul_second_order

  - reason: An element that was overwritten still gets the gradient of later reads.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - array_captured_by_nested_loops
      - array_is_initial_and_captured
      - array_slot_overwritten
      - while_overwrites_slots

  - reason: An array keeps its length from an earlier step, with freed elements.
    when: {version: 2.6.2}
    status: error
    cases:
      - array_gradient_is_new_each_step
      - array_is_new_each_step

  - reason: An element that nothing reads has no gradient, which the backward then reads.
    when: {version: 2.6.2}
    status: error
    cases:
      - unread_element_gets_zeros

  - reason: A gradient through a branch that holds a minimize leaves the executor too many backward ops.
    when: {version: 2.6.2}
    status: error
    cases:
      - adam_beside_branch_result

  - reason: An array that a branch yields cannot be differentiated.
    when: {version: 2.6.2}
    status: error
    cases:
      - branch_appends_to_array
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths

  - reason: A sparse gradient is refused at the edge of a region.
    when: {version: 2.6.2}
    status: error
    cases:
      - embedding_sparse_or_dense_by_branch
      - sparse_and_dense_branches
      - sparse_gradient_of_no_trips

  - reason: The op that computed a table misreads its sparse gradient, with no fixed outcome.
    when: {version: 2.6.2}
    status: [error, crashed, timeout, wrong]
    cases:
      - embedding_sparse_of_computed_table

  - reason: Adam takes a shorter step with a sparse gradient than with the dense one.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - embedding_sparse_with_adam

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

  - reason: The executor cannot order a program with two readers.
    when: {version: 2.6.2}
    status: error
    cases:
      - rewind_restarts_one_reader
      - shorter_reader_ends_the_step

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

  - reason: The backward of batch_norm in a loop reads a freed tensor.
    when: {version: 2.6.2}
    status: error
    cases:
      - batch_norm_in_while

  - reason: A seed that is the input itself gives a wrong gradient through a loop.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - dropout_in_loop_keeps_each_mask

  - reason: arange refuses an empty range whose start is past its end.
    when: {version: 2.6.2}
    status: error
    cases:
      - arange_of_run_time_bounds

  - reason: remainder silently has no gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - remainder_gradient

  - reason: Casts to 16-bit floats truncate, and a bfloat16 sum accumulates in bfloat16.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - astype_to_bf16_rounds
      - astype_to_f16_rounds
      - sum_of_many_in_low_precision[bf16]

  - reason: maximum, minimum, max and min drop NaN.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - max_and_min_of_non_finite_values
      - maximum_and_minimum_of_nan

  - reason: Along an inner axis, the gradient of gather repeats its first row.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - take_gradient_with_repeated_indices[bf16]
      - take_gradient_with_repeated_indices[f32]
      - take_gradient_with_repeated_indices[f64]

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

  - reason: An op whose result reaches the target only after two more trips gets no backward.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - usefulness_needs_three_trips[ops]

  - reason: A number in an op's attributes, such as a scale, is float32 even in a float64 program.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - adam_in_full_precision
      - multiply_by_literal_in_full_precision[f64]
      - transformer_trains_with_adam[f64]

  - reason: relu turns NaN into 0.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - relu_values[f32]
      - relu_values[f64]

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - cross_entropy_of_large_logits
      - softmax_of_large_logits

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - add_of_large_integers
      - pow_of_integers

  - reason: equal takes floats that are very close for equal.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - equal_is_exact

  - reason: A gradient passes through a cast to an integer and back.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - astype_to_integer_cuts_the_gradient
      - integer_carry_cuts_path

  - reason: The gradient of prod divides by an element that is zero.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - prod_gradient_with_zeros

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 2.6.2}
    status: error
    cases:
      - where_gradient_with_wider_dynamic_condition
