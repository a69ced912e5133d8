# For api=public.
format: 1
suite: 2
pin: [version]
known:
  - reason: autograd builds no backward before a run
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    features: op_counts
  - reason: the carries of while_loop keep their shape
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    features: shape_changing_carry
  - reason: a pool's padding may be at most half of its kernel
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - max_pool2d_gradient_beside_minus_infinity
      - pooling_gradient_with_padding_above_half
      - pooling_with_padding_above_half
  - reason: a region differentiates only by torch.func, which has no rule for cond or while_loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - grad_in_branch_through_earlier_branch
      - grad_in_branch_through_earlier_loop
      - grad_in_for_through_for
      - grad_in_for_through_if
      - grad_in_if_through_if
      - grad_in_if_through_while
      - grad_in_loop_through_earlier_loop
      - grad_in_while_through_while
      - inner_gradient_is_not_always_taken
  - reason: no list type, and a buffer's rows need one static shape
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_elements_differ_in_size
      - array_read_of_unequal_elements
      - gradient_of_elements_of_different_sizes
      - unread_element_of_dynamic_size_gets_zeros
  - reason: the rows of torch.vmap have one shape
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_have_sizes_of_their_own
  - reason: torch.func.jvp has no rule for cond or a loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - jvp_of_grad
      - jvp_through_branch
      - jvp_through_constant_carry
      - jvp_through_vmap
      - jvp_through_while
  - reason: torch.vmap has no rule for while_loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_branch_and_loop_apart
      - rows_have_different_counts
      - rows_make_different_trips
  - reason: tracing needs a size that only the run gives
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_local_to_loop_body
      - embedding_sparse_in_for_with_empty_trip
      - four_kinds_deep
      - while_in_for
  - reason: what torch traces cannot hold a sparse gradient
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - embedding_sparse_gradient_leaves_branch
      - embedding_sparse_in_while
      - embedding_sparse_or_dense_by_branch
      - embedding_sparse_update_spares_earlier_read
      - sparse_and_dense_branches
      - sparse_gradient_in_loop
      - sparse_gradient_of_no_trips
  - reason: Dynamo gives two arguments one name, for a while_loop inside a scan
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "InternalTorchDynamoError: SyntaxError: duplicate argument '_' in function definition (<eval_with_key>_, line _) in step 1"
    cases:
      - grad_under_while_in_for
  - reason: a checkpoint inside vmap runs again after the vmap has ended
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "RuntimeError: Either your tensor may have escaped from inside a function being vmapped and this is a user error in step 1"
    cases:
      - recompute_in_vmap
  - reason: the backward of cond raises if a checkpoint inside it writes to a tensor of its own
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "RuntimeError: Tensor cached during selective activation checkpoint has been mutated in step 1"
    cases:
      - update_in_recompute_in_branch
  - reason: a traced backward covers all results and operands, and so needs every op's derivative
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "NoGradient: no derivative for aten::heaviside in step 1"
    cases:
      - opaque_below_requested_value
      - opaque_in_unused_carry
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
      - stopped_after_leaving_branch
  - reason: the backward of a scan inside a checkpoint raises
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "AssertionError: Please convert all Tensors to FakeTensors first or instantiate FakeTensorMode with in step 1"
    cases:
      - recompute_keeps_the_mask_of_each_trip
  - reason: the backward of a scan over integers cannot be differentiated, or traced in another region
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "AssertionError: outs_to_grad length _ != tangents length _ in step 1"
    cases:
      - array_captured_by_nested_loops: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - for_in_for: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - helper_with_loop_inside_loop: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - hessian_vector_product_through_loop
      - inner_loop_sums_its_carry: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - leaf_gradient_is_differentiable
      - mixed_partials_through_for
      - second_derivative_respects_stop
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - second_order_through_loop_in_half_precision
  - reason: the backward of a while_loop whose body calls torch.func.jvp raises
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "RuntimeError: Cannot call storage_offset() on tensor with symbolic _ in step 1"
    cases:
      - jvp_in_while
  - reason: the backward of cond or scan raises if the region yields an integer or a boolean
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "AssertionError: outs_to_grad length _ != tangents length _ in step 1"
    cases:
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths
      - cond_in_loop: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - index_becomes_a_carry: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - input_used_only_by_argmax
      - integer_carry_cuts_path: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - integer_result_indexes_float_result
      - predicate_comes_from_branch
      - recompute_in_branch
  - reason: the backward of scan raises if a size in its body depends on the trip
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
    cases:
      - body_value_grows_with_index
  - reason: the backward of scan raises if its body calls a nested compile region
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
    cases:
      - call_in_for
  - reason: the branches of cond must yield one shape, and its backward relies on that
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "RuntimeError: shape '_' is invalid for input of size _ in step 1"
    cases:
      - gradient_of_branches_of_different_sizes
      - two_grads_over_inner_branches_of_different_sizes
  - reason: the traced backward of cond raises if the strides of the branches' gradients differ
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - branch_on_sizes_zero_and_one: "AssertionError: expected b_val == _ when a_val == _, got a_val=_, b_val=_ in step 3"
      - only_one_branch_sums_a_vector: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
  - reason: what torch traces cannot hold a sparse gradient
    status: error
    when: {version: ">=2.13,<2.15"}
    symptom: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
    cases:
      - embedding_sparse_of_carried_table
  - reason: a carry of while_loop that starts as a constant passes no gradient from trip to trip
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - accumulator_starts_at_zero: dx in step 1
      - array_in_half_precision: dxs in step 1
      - carries_of_different_shapes: dx in step 1
      - carry_starts_as_constant: dw in step 1
      - count_is_a_dynamic_dimension: dx in step 1
      - loop_invariant_op_in_body: dw in step 1
      - loop_saves_indices: dx in step 1
      - minimize_prunes_in_while[f32]: state w in step 1
      - minimize_prunes_in_while[f64]: state w in step 1
      - momentum_coasts_through_idle_for: state w in steps 1-2
      - parameter_rewritten_in_while: dw in step 1
      - parameter_trained_through_array: state w in steps 1-2
      - paths_are_static_in_loops[f32]: dx in step 2
      - paths_are_static_in_loops[f64]: dx in step 2
      - rnn_trains_with_momentum: loss in steps 2-3; h, loss, state start, state table, state w_gate, state w_new, state w_out in step 4
      - unused_result_feeds_used_one: dx in step 1
      - while_counts_down: dx in step 1
  - reason: a second derivative through cond or a loop loses terms
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - backward_does_not_repeat_branch_write: ddx in step 1
      - branch_differentiated_twice: h in step 1
      - curvature_from_after_the_loop: ddx in step 1
      - gradient_penalty_is_trained: state w in steps 1-2
      - loop_differentiated_with_its_gradient: h in step 1
      - no_grad_does_not_reach_second_call: ddx in step 1
      - saved_zeros_of_an_untaken_branch: d2, d3 in step 1
      - second_derivative_beside_constant_branch: ddx in step 1
      - second_derivative_of_linear_branch: ddx in step 2
      - second_derivative_through_array: ddx in step 1
      - second_derivative_through_scan_without_trips: d2 in step 1
      - second_derivative_through_while: ddx in step 1
      - second_derivative_with_varying_trips: ddx in steps 1-2
      - small_and_large_seeds: ddx in steps 1-2
      - third_derivative_through_branch: g2, g3 in steps 1-2
      - third_derivative_through_loop: g2, g3 in step 1
      - untaken_branch_divides_by_zero: ddx in step 1
  - reason: at an exponent of 0, the gradient of the base of pow does not depend on the exponent
    status: wrong
    when: {version: ">=2.13,<2.15"}
    symptom: dxy in step 1
    cases:
      - pow_mixed_derivative_at_exponent_zero
  - reason: in forward mode, a Python float beside a tensor of rank 0 makes the tangent f64
    status: wrong
    when: {version: ">=2.13,<2.15"}
    symptom: type of t in step 1
    cases:
      - jvp_of_a_parameter
      - jvp_stops_at_cuts: type of whole in step 1
      - jvp_through_calls
  - reason: the backward of a while_loop of zero trips takes one
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - adam_counts_steps_without_trips: state w in steps 2-3
      - backward_does_not_rerun_condition: dx in step 2
      - batch_norm_in_while: state bias, state scale in step 1; state bias, state mu, state scale, state sigma in step 2
      - call_in_condition_and_body_of_while: dx in step 2
      - calls_have_different_counts: dx in step 1
      - capture_of_idle_while_gets_zeros: dw, dx in step 2
      - custom_rule_in_while: dx in step 2
      - for_with_literal_zero_count: dw, dx in step 1
      - idle_for_would_overflow: dw, dx in step 1
      - negative_count_has_identity_gradient: dx in step 1
      - overwritten_carry_without_trips: dw, dx in step 2
      - parameter_declared_in_while: state w in step 1; h, state w in step 2
      - places_make_different_trips: dw in step 2
      - recompute_in_while: dx in step 2
      - recomputed_while_is_ended_by_state: dx in step 2
      - stopped_body_with_live_start: dx in step 1
      - while_in_parallel_do: dw, dx in step 1
      - while_in_while: dx in step 1
      - zero_trips: dx in step 1
      - zero_trips_of_scaling: dx in step 1
  - reason: the derivative of expm1 is its result plus 1, which cancels in the tail
    status: wrong
    when: {version: ">=2.13,<2.15"}
    symptom: ratio in step 1
    cases:
      - expm1_gradient_in_the_tail
  - reason: the third derivative of layer_norm and batch_norm is wrong
    status: wrong
    when: {version: ">=2.13,<2.15"}
    symptom: d3 in step 1
    cases:
      - batch_norm_third_derivative
      - layer_norm_third_derivative
  - reason: torch.func gives zeros inside a region that has an operand which needs a gradient
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - adam_beside_branch_result: state w in step 2
      - grad_in_nested_cond: dx in steps 1-3
  - reason: under vmap, cond runs both branches, and the untaken one's NaN reaches the gradient
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_take_different_branches: dx in step 1
      - untaken_branch_of_a_row_spares_a_whole_value: dw in step 1
