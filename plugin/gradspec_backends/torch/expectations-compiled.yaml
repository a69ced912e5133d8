# For every compiler. The faults of aot_eager are those of torch, and not of a backend.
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
  - reason: a backward that AOTAutograd compiled cannot be differentiated
    status: [unsupported, passed]
    when: {version: ">=2.13,<2.15"}
    features: higher_order

  # Seen with aot_eager.
  - reason: a region differentiates only by torch.func, which has no rule for cond or while_loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - grad_in_branch_through_earlier_branch
      - grad_in_for_through_for
      - grad_in_for_through_if
      - grad_in_if_through_if
      - grad_in_loop_through_earlier_loop
  - reason: no list type, and a buffer's rows need one static shape
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_elements_differ_in_size
      - gradient_of_elements_of_different_sizes
  - reason: torch.func.jvp has no rule for cond or a loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - jvp_of_grad
      - jvp_through_branch
  - reason: torch.vmap has no rule for while_loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_branch_and_loop_apart
  - reason: tracing needs a size that only the run gives
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - four_kinds_deep
  - reason: what torch traces cannot hold a sparse gradient
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - embedding_sparse_update_spares_earlier_read
      - sparse_and_dense_branches
  - reason: a traced backward covers all results and operands, and so needs every op's derivative
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - opaque_cut_by_no_grad: "NoGradient: no derivative for aten::heaviside in step 1"
      - opaque_in_unused_carry: "NoGradient: no derivative for aten::heaviside in step 1"
      - stopped_after_leaving_branch: "NoGradient: no derivative for aten::heaviside in step 1"
  - reason: aot_eager cannot compile a checkpoint that holds a branch or a loop
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - recompute_keeps_a_predicate_that_it_changes: "BackendCompilerFailed: NotImplementedError: There was no rule registered for HigherOrderOperator cond and mode in step 1"
  - reason: the backward of a scan over integers cannot be differentiated, or traced in another region
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - second_derivative_through_nested_loops: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
  - reason: the backward of cond or scan raises if the region yields an integer or a boolean
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - cond_in_loop: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
  - reason: the traced backward of a loop raises if a carry's gradient is a broadcast
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - empty_tensor_saved_by_loop: "BackendCompilerFailed: UncapturedHigherOrderOpError: Expected init and carry to have same metadata but found: in step 1"
  - reason: the traced backward of cond raises if the strides of the branches' gradients differ
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - only_one_branch_sums_a_vector: "TorchRuntimeError: RuntimeError when making fake tensor call in step 1"
      - vmap_in_branch: "BackendCompilerFailed: RuntimeError: The sorted order of strides of the two branches' output doesn't match.this indicates in step 1"
  - reason: what torch traces cannot hold a sparse gradient
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - embedding_sparse_plus_dense: "BackendCompilerFailed: RuntimeError: The tensor has a non-zero number of elements, but its data is not allocated yet. in step 1"
  - reason: a carry of while_loop that starts as a constant passes no gradient from trip to trip
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - accumulator_starts_at_zero: dx in step 1
      - carry_starts_as_constant: dw in step 1
      - parameter_rewritten_in_while: dw in step 1
      - unused_result_feeds_used_one: dx in step 1
  - reason: in forward mode, a Python float beside a tensor of rank 0 makes the tangent f64
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - jvp_stops_at_cuts: type of whole in step 1
  - reason: the backward of a while_loop of zero trips takes one
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - backward_does_not_rerun_condition: dx in step 2
      - call_in_condition_and_body_of_while: dx in step 2
      - calls_have_different_counts: dx in step 1
      - custom_rule_in_while: dx in step 2
      - idle_for_would_overflow: dw, dx in step 1
      - recompute_in_while: dx in step 2
      - while_in_parallel_do: dw, dx in step 1
      - zero_trips_of_scaling: dx in step 1

  # Seen with api=public, and not run with a compiler.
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
      - grad_in_branch_through_earlier_loop
      - grad_in_if_through_while
      - grad_in_while_through_while
  - reason: no list type, and a buffer's rows need one static shape
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_read_of_unequal_elements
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
      - jvp_through_constant_carry
      - jvp_through_vmap
      - jvp_through_while
  - reason: torch.vmap has no rule for while_loop
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_have_different_counts
      - rows_make_different_trips
  - reason: tracing needs a size that only the run gives
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_local_to_loop_body
      - embedding_sparse_in_for_with_empty_trip
      - while_in_for
  - reason: what torch traces cannot hold a sparse gradient
    status: unsupported
    when: {version: ">=2.13,<2.15"}
    cases:
      - embedding_sparse_gradient_leaves_branch
      - embedding_sparse_in_while
      - embedding_sparse_or_dense_by_branch
      - sparse_gradient_in_loop
      - sparse_gradient_of_no_trips
  - reason: Dynamo gives two arguments one name, for a while_loop inside a scan
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - grad_under_while_in_for
  - reason: a checkpoint inside vmap runs again after the vmap has ended
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - recompute_in_vmap
  - reason: a traced backward covers all results and operands, and so needs every op's derivative
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - opaque_below_requested_value
      - opaque_on_unrequested_input
      - opaque_stopped_after_loop
  - reason: the backward of a scan inside a checkpoint raises
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - recompute_keeps_the_mask_of_each_trip
  - reason: the backward of a scan over integers cannot be differentiated, or traced in another region
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_captured_by_nested_loops
      - for_in_for
      - helper_with_loop_inside_loop
      - inner_loop_sums_its_carry
  - reason: the backward of cond or scan raises if the region yields an integer or a boolean
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths
      - index_becomes_a_carry
      - input_used_only_by_argmax
      - integer_carry_cuts_path
      - integer_result_indexes_float_result
      - predicate_comes_from_branch
      - recompute_in_branch
  - reason: the backward of scan raises if a size in its body depends on the trip
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - body_value_grows_with_index
  - reason: the backward of scan raises if its body calls a nested compile region
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - call_in_for
  - reason: the branches of cond must yield one shape, and its backward relies on that
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - gradient_of_branches_of_different_sizes
      - two_grads_over_inner_branches_of_different_sizes
  - reason: the traced backward of cond raises if the strides of the branches' gradients differ
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - branch_on_sizes_zero_and_one
  - reason: what torch traces cannot hold a sparse gradient
    status: error
    when: {version: ">=2.13,<2.15"}
    cases:
      - embedding_sparse_of_carried_table
  - reason: a carry of while_loop that starts as a constant passes no gradient from trip to trip
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - array_in_half_precision: dxs in step 1
      - carries_of_different_shapes: dx in step 1
      - count_is_a_dynamic_dimension: dx in step 1
      - loop_invariant_op_in_body: dw in step 1
      - loop_saves_indices: dx in step 1
      - minimize_prunes_in_while[f32]: state w in step 1
      - minimize_prunes_in_while[f64]: state w in step 1
      - momentum_coasts_through_idle_for: state w in steps 1-2
      - parameter_trained_through_array: state w in steps 1-2
      - paths_are_static_in_loops[f32]: dx in step 2
      - paths_are_static_in_loops[f64]: dx in step 2
      - rnn_trains_with_momentum: loss in steps 2-3; h, loss, state start, state table, state w_gate, state w_new, state w_out in step 4
      - while_counts_down: dx in step 1
  - reason: in forward mode, a Python float beside a tensor of rank 0 makes the tangent f64
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - jvp_of_a_parameter: type of t in step 1
      - jvp_through_calls: type of t in step 1
  - reason: the backward of a while_loop of zero trips takes one
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - adam_counts_steps_without_trips: state w in steps 2-3
      - batch_norm_in_while: state bias, state scale in step 1; state bias, state mu, state scale, state sigma in step 2
      - capture_of_idle_while_gets_zeros: dw, dx in step 2
      - for_with_literal_zero_count: dw, dx in step 1
      - negative_count_has_identity_gradient: dx in step 1
      - overwritten_carry_without_trips: dw, dx in step 2
      - parameter_declared_in_while: state w in step 1; h, state w in step 2
      - places_make_different_trips: dw in step 2
      - recomputed_while_is_ended_by_state: dx in step 2
      - stopped_body_with_live_start: dx in step 1
      - while_in_while: dx in step 1
      - zero_trips: dx in step 1
  - reason: the derivative of expm1 is its result plus 1, which cancels in the tail
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - expm1_gradient_in_the_tail: ratio in step 1
  - reason: torch.func gives zeros inside a region that has an operand which needs a gradient
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - adam_beside_branch_result: state w in step 2
  - reason: under vmap, cond runs both branches, and the untaken one's NaN reaches the gradient
    status: wrong
    when: {version: ">=2.13,<2.15"}
    cases:
      - rows_take_different_branches: dx in step 1
      - untaken_branch_of_a_row_spares_a_whole_value: dw in step 1

  # Seen with Inductor.
  - reason: Inductor finds an alias in a differentiated scan that has none
    status: error
    when: {version: "2.13.0", options: {compiler: inductor}}
    cases:
      - activity_needs_three_trips[f32]: "BackendCompilerFailed: RuntimeError: scan might be aliasing the input or the output! in step 1"
      - activity_needs_three_trips[f64]: "BackendCompilerFailed: RuntimeError: scan might be aliasing the input or the output! in step 1"
  - reason: Inductor leaves a constant tensor inside a region unset
    status: error
    when: {version: "2.13.0", options: {compiler: inductor}}
    cases:
      - array_local_to_branch: "RuntimeError: _torchinductor_pyobject_tensor_data_ptr: non-tensor input in step 1"
      - second_derivative_through_array: "RuntimeError: _torchinductor_pyobject_tensor_data_ptr: non-tensor input in step 1"
