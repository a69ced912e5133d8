format: 1
suite: 1
pin: [version]
known:
  - reason: autograd builds no backward before a run
    status: unsupported
    when: {version: "2.13.0"}
    features: op_counts
  - reason: the carries of while_loop keep their shape
    status: unsupported
    when: {version: "2.13.0"}
    features: shape_changing_carry
  - reason: a region's backward cannot be traced where a shape depends on a value
    status: error
    when: {version: "2.13.0"}
    cases:
      - embedding_sparse_in_for_with_empty_trip
  - reason: a region's backward cannot hold a sparse gradient
    status: error
    when: {version: "2.13.0"}
    cases:
      - embedding_sparse_in_while
      - embedding_sparse_of_carried_table
      - embedding_sparse_or_dense_by_branch
      - sparse_and_dense_branches
      - sparse_gradient_in_loop
      - sparse_gradient_of_no_trips
  - reason: a region's backward covers all its results and operands, and so needs every op's derivative
    status: error
    when: {version: "2.13.0"}
    cases:
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - stopped_after_leaving_branch
  - reason: the backward of a cond that also yields an integer or a boolean raises
    status: error
    when: {version: "2.13.0"}
    cases:
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths
      - cond_in_loop
      - input_used_only_by_argmax
      - integer_result_indexes_float_result
      - predicate_comes_from_branch
  - reason: the backward of a cond whose branches differ in shape traces both with one seed
    status: error
    when: {version: "2.13.0"}
    cases:
      - gradient_of_branches_of_different_sizes
      - two_grads_over_inner_branches_of_different_sizes
  - reason: inside a loop, a region's backward refuses a gradient whose strides are a broadcast's
    status: error
    when: {version: "2.13.0"}
    cases:
      - inner_loop_sums_its_carry
      - only_one_branch_sums_a_vector
  - reason: a traced cond refuses branches whose results start at different offsets of their storage
    status: error
    when: {version: "2.13.0"}
    cases:
      - inner_branches_yield_different_slices
  - reason: a region differentiates only by torch.func, which has no rule for cond or while_loop
    status: unsupported
    when: {version: "2.13.0"}
    cases:
      - grad_in_branch_through_earlier_branch
      - grad_in_branch_through_earlier_loop
      - grad_in_for_through_for
      - grad_in_for_through_if
      - grad_in_if_through_if
      - grad_in_if_through_while
      - grad_in_loop_through_earlier_loop
      - grad_in_while_through_while
  - reason: no list type, and a buffer's rows need one static shape
    status: unsupported
    when: {version: "2.13.0"}
    cases:
      - array_elements_differ_in_size
      - array_read_of_unequal_elements
      - gradient_of_elements_of_different_sizes
  - reason: a carry that starts as a constant passes no gradient from trip to trip
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - accumulator_starts_at_zero
      - activity_needs_three_trips[f*]
      - array_local_to_loop_body
      - body_value_grows_with_index
      - body_yields_outer_value
      - branch_is_nan_on_some_trips
      - capture_used_only_by_argmax
      - carries_of_different_shapes
      - carries_start_like_input
      - carry_starts_as_constant
      - count_is_a_dynamic_dimension
      - delay_line
      - flag_on_loop_result_spares_the_trips
      - for_in_for
      - horner_starts_from_constant
      - if_in_for
      - index_becomes_a_carry
      - loop_captures_array
      - loop_invariant_op_in_body
      - loop_saves_indices
      - loop_saves_pooling_choices
      - minimize_prunes_in_for[f*]
      - minimize_prunes_in_while[f*]
      - missing_rule_on_later_trip
      - opaque_flagged_in_for
      - parameter_declared_two_regions_down
      - parameter_rewritten_in_while
      - parameter_trained_through_array
      - paths_are_static_in_loops[f*]
      - rnn_trains_with_momentum
      - second_loop_reads_in_reverse
      - state_carries_recurrence_across_steps
      - unused_result_feeds_used_one
      - while_counts_down
  - reason: a carry that starts as a constant passes no gradient from trip to trip, or the backward of a loop of zero trips takes one
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - momentum_coasts_through_idle_for
      - while_in_for
  - reason: a region's backward draws a new dropout mask
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - dropout_in_loop_keeps_each_mask
      - dropout_mask_saved_by_loop
  - reason: a second derivative through cond or while_loop loses terms
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - backward_does_not_repeat_branch_write
      - branch_differentiated_twice
      - curvature_from_after_the_loop
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - gradient_penalty_is_trained
      - hessian_vector_product_through_loop
      - leaf_gradient_is_differentiable
      - loop_differentiated_with_its_gradient
      - mixed_partials_through_for
      - no_grad_does_not_reach_second_call
      - second_derivative_beside_constant_branch
      - second_derivative_of_linear_branch
      - second_derivative_respects_stop
      - second_derivative_through_array
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops
      - second_derivative_through_while
      - third_derivative_through_branch
      - third_derivative_through_loop
      - untaken_branch_divides_by_zero
  - reason: a second derivative through cond or while_loop loses terms, or a carry that starts as a constant passes no gradient from trip to trip
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - grad_in_loop_is_differentiated
  - reason: a second derivative through cond or while_loop loses terms, or the backward of a loop of zero trips takes one
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - second_derivative_with_varying_trips
  - reason: the backward of a loop of zero trips takes one
    status: wrong
    when: {version: "2.13.0"}
    cases:
      - adam_counts_steps_without_trips
      - backward_does_not_rerun_condition
      - batch_norm_in_while
      - capture_of_idle_while_gets_zeros
      - for_with_literal_zero_count
      - idle_for_would_overflow
      - negative_count_has_identity_gradient
      - overwritten_carry_without_trips
      - parameter_declared_in_while
      - stopped_body_with_live_start
      - while_in_parallel_do
      - while_in_while
      - zero_trips
      - zero_trips_of_scaling
