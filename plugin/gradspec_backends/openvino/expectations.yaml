format: 1
suite: 2
pin: [version]
known:
  # Limits
  - status: unsupported
    reason: These test an autodiff, and the engine has none.
    features: [no_gradient, op_counts]
  - status: unsupported
    reason: Its documented precisions end at f32.
    features: [f64]
  - status: unsupported
    reason: ONNX has no sequence of bf16.
    cases:
      - array_in_half_precision[bf16]
  - status: unsupported
    reason: Its ONNX front end takes no functions of a model.
    features: [call]
    when: {version: "2026.5.1"}
  - status: unsupported
    reason: Its Dropout is for inference only.
    cases:
      - dropout_draws_a_mask_per_op[f32]
      - dropout_gradient_uses_the_forward_mask[f32]
      - dropout_in_loop_keeps_each_mask[f32]
      - dropout_mask_saved_by_loop[f32]
      - dropout_mask_shared_with_inner_grad[f32]
      - dropout_scales_what_it_keeps[f32]
      - dropout_second_order_uses_the_same_mask[f32]
      - dropout_that_is_certain[f32]
      - jvp_uses_the_forward_mask[f32]
      - recompute_keeps_its_mask[f32]
      - recompute_keeps_the_mask_of_each_trip[f32]
    when: {version: "2026.5.1"}
  - status: unsupported
    reason: It has no sequence type, and converts only some uses of one.
    cases:
      - array_appends_and_replaces[f32]
      - array_captured_by_nested_loops[f32]
      - array_gradient_is_new_each_step[f32]
      - array_in_half_precision[f16]
      - array_is_initial_and_captured[f32]
      - array_is_new_each_step[f32]
      - array_is_new_each_trip[f32]
      - array_keeps_small_and_large_values[f32]
      - array_length_ends_while
      - array_local_to_loop_body[f32]
      - array_of_integer_scalars[f32]
      - array_starts_with_constant[f32]
      - array_versions_fork[f32]
      - arrays_swap_as_carries[f32]
      - branch_appends_to_array[f32]
      - branches_yield_arrays_of_different_lengths[f32]
      - empty_array_keeps_element_shape[f32]
      - grad_in_branch_through_outer_array[f32]
      - gradient_through_empty_stack[f32]
      - jacobian_by_loop[f32]
      - jvp_through_array[f32]
      - old_array_stays_readable[f32]
      - parameter_trained_through_array[f32]
      - recompute_extends_an_array[f32]
      - recurrence_reads_two_slots_back[f32]
      - rows_taken_in_loop[f32]
      - scan_outputs_in_while[f32]
      - second_derivative_through_array[f32]
      - second_derivative_through_array_stack[f32]
      - second_derivative_through_overwritten_slot[f32]
      - second_derivative_through_scan_without_trips[f32]
      - slot_updated_on_every_trip[f32]
      - small_and_large_values_leave_nested_regions[f32]
      - stack_and_read_add_up[f32]
      - while_overwrites_slots[f32]
    when: {version: "2026.5.1"}
  - status: wrong
    reason: The CPU device computes i64 as i32.
    cases:
      - add_of_large_integers[f32]: difference, y in step 1
      - arange_of_large_integers[f32]: y in step 1
      - astype_to_integer[f32]: wide in step 1
      - equal_of_integers_and_booleans[f32]: above, agree, same in step 1
      - floor_divide_of_large_integers[f32]: quotient, rest in step 1
      - matmul_of_integers[f32]: y in step 1
      - max_and_min_of_integers[f32]: largest, smallest in step 1
      - maximum_and_minimum_of_integers[f32]: clipped, larger, smaller in step 1
      - pow_of_integers[f32]: y in step 1
      - sequence_sum_of_integers[f32]: totals in step 1
    when: {version: "2026.5.1"}

  # Bugs, each with a script in tests/engine_faults/openvino
  - status: wrong
    reason: In a Loop, Concat sees the next value of a carry in place of the present one.
    cases:
      - absent_operand_in_loop[f32]: dx in step 1
      - batch_norm_in_for[f32]: dx in step 1
      - body_yields_one_value_twice[f32]: dx, dy in step 1
      - body_yields_outer_value[f32]: dw, dx in step 1
      - branch_is_nan_on_some_trips[f32]: dx in step 1
      - capture_used_only_by_argmax[f32]: dw in step 1
      - carries_start_like_input[f32]: dx in step 1
      - carry_becomes_constant[f32]: dx in step 1
      - carry_grows_from_empty[f32]: dx in step 1
      - carry_vanishes_and_explodes[f32]: dw in step 1
      - cond_in_loop[f32]: dw in step 1
      - custom_rule_captures_the_index[f32]: dx in step 1
      - custom_rule_in_vmap[f32]: dw, dx in step 1
      - delay_line[f32]: dx in step 1
      - each_trip_keeps_its_values[f32]: da, dx in step 1
      - embedding_sparse_of_carried_table[f32]: dstart in step 1
      - flag_on_loop_result_spares_the_trips[f32]: dx in step 1
      - for_in_custom_rule[f32]: d2 in step 1
      - for_in_for[f32]: dm in step 1
      - for_in_if[f32]: dx in step 1
      - for_in_parallel_do[f32]: dw in step 1
      - for_in_while[f32]: dw in step 1
      - forward_mode_by_two_grads[f32]: jvp in step 1
      - four_kinds_deep[f32]: dx in step 1
      - fourth_derivative_through_for[f32]: g4 in step 1
      - grad_in_branch_through_earlier_loop[f32]: dx in step 1
      - grad_in_for_through_for[f32]: total in step 1
      - grad_in_loop_is_differentiated[f32]: dw in step 1
      - grad_in_loop_sees_one_trip[f32]: outer in step 1
      - grad_in_loop_through_earlier_loop[f32]: total in step 1
      - grad_in_parallel_do_through_for[f32]: dw in step 1
      - gradient_at_captured_intermediate[f32]: drate in step 1
      - gradient_between_two_loops[f32]: dmiddle, dx in step 1
      - gradient_through_descent[f32]: dx in step 1
      - helper_shares_outer_parameter[f32]: dw in step 1
      - helper_with_loop_inside_loop[f32]: dx in step 1
      - hessian_vector_product_through_loop[f32]: hv in step 1
      - horner_starts_from_constant[f32]: dc, dx in step 1
      - if_in_for[f32]: ddown, dup, dx in step 1
      - inner_gradient_is_not_always_taken[f32]: dx, y in step 1
      - jvp_of_grad[f32]: hv in step 1
      - jvp_through_constant_carry[f32]: t in step 1
      - jvp_through_vmap[f32]: t in step 1
      - leaf_gradient_is_differentiable[f32]: dww, dwx in step 1
      - long_chain_in_loop_body[f32]: dx in step 1
      - loop_captures_array[f32]: dx, dy in step 1
      - low_precision_through_loop: dw in step 1
      - matrix_recurrence_keeps_order[f32]: dm in step 1
      - million_elements_through_loop[f32]: sampled in step 1
      - minimize_prunes_in_for[f32]: state w in step 1
      - mixed_partials_through_for[f32]: dwx, dxw in step 1
      - opaque_behind_argmax[f32]: dx in step 1
      - opaque_stopped_after_loop[f32]: dx in step 1
      - parallel_do_in_for[f32]: dw, dx in step 1
      - parameter_declared_in_for[f32]: state w in step 1; h, state w in step 2
      - places_branch_on_different_trips[f32]: dw in step 1
      - re_enabled_value_hides_its_sources[f32]: dleaf in step 1
      - recompute_in_for[f32]: dw, dxs in step 1
      - recompute_in_vmap[f32]: dw, dx in step 1
      - results_are_seeded_and_feed_each_other[f32]: dx in step 1
      - rows_are_clipped_before_the_sum[f32]: dx in step 1
      - rows_fill_their_own_arrays[f32]: dw, dx in step 1
      - rows_have_different_counts[f32]: dx in step 1
      - rows_have_sizes_of_their_own[f32]: dx in step 1
      - rows_make_different_trips[f32]: dw, dx in step 1
      - rows_share_a_value_in_different_branches[f32]: dw, dx in steps 1-2
      - rows_take_different_branches[f32]: dx in step 1
      - rows_take_from_one_table[f32]: state table in step 1
      - second_derivative_respects_stop[f32]: ddx, dx in step 1
      - second_derivative_through_branch_in_loop[f32]: ddx in step 1
      - second_derivative_through_loop_in_branch[f32]: ddx in step 1
      - second_derivative_through_nested_loops[f32]: ddx in step 1
      - second_derivative_through_vmap[f32]: dw, dww, dxw in step 1
      - second_order_through_loop_in_half_precision: d1, d2 in step 1
      - seed_depends_on_requested_value[f32]: dx in step 1
      - seed_is_fed[f32]: dx in steps 1-2
      - state_carries_recurrence_across_steps[f32]: dw in steps 1-2
      - stop_gradient_on_one_trip[f32]: dw in step 1
      - straight_through_in_loop[f32]: dx in step 1
      - straight_through_rule_in_loop[f32]: dx in step 1
      - three_hundred_trips_of_for[f32]: dw, dx in step 1
      - two_grads_through_for[f32]: da in step 1
      - two_loops_share_a_capture[f32]: dx in step 1
      - untaken_branch_of_a_row_spares_a_whole_value[f32]: dw in step 1
      - vmap_gradient_sums_over_rows[f32]: dw, dx in step 1
      - vmap_in_branch[f32]: dx in steps 1-2
      - vmap_in_for[f32]: dx in step 1
      - vmap_in_parallel_do[f32]: dx in step 1
      - vmap_in_vmap[f32]: dx, dz in step 1
      - vmap_maps_a_tensor_that_it_also_sees_whole[f32]: dx in step 1
      - vmap_result_ignores_the_row[f32]: dw, dx in step 1
      - vmap_result_off_the_path_needs_no_rule[f32]: dx in step 1
      - while_in_for[f32]: dx in step 1
      - whole_value_starts_a_carry[f32]: dx in step 1
    when: {version: "2026.5.1"}
  - status: wrong
    reason: A Loop of no trips gives the constant that its body would yield.
    symptom: dx in step 1
    cases:
      - stopped_body_with_live_start[f32]
    when: {version: "2026.5.1"}
  - status: wrong
    reason: In a Loop, ScatterElements writes into a value of the enclosing graph.
    symptom: dw, dx, y in step 1
    cases:
      - rows_update_a_whole_value[f32]
    when: {version: "2026.5.1"}
  - status: error
    reason: A Loop whose body gives back one of its inputs is not converted.
    symptom: "RuntimeError: Loop: The provided loop body graph canonical inputs size _, does not match the sum of loop carried in compile"
    cases:
      - carries_rotate[f32]
      - carries_swapped_by_while[f32]
      - carry_passes_through_while[f32]
      - euclid_in_while
      - fibonacci_carries
      - index_becomes_a_carry[f32]
      - index_becomes_a_carry_forward[f32]
      - jvp_through_while[f32]
      - previous_carry_is_kept[f32]
      - swapped_carries[f32]
      - untouched_carry[f32]
    when: {version: "2026.5.1"}
  - status: timeout
    reason: A Loop with a negative trip count never ends.
    cases:
      - for_count_is_fed[f32]: timeout in step 3
      - negative_count_has_identity_gradient[f32]: timeout in step 1
    when: {version: "2026.5.1"}
  - status: wrong
    reason: What an If in a Loop writes to a sequence is lost.
    symptom: dx, y in step 1
    cases:
      - second_loop_reads_in_reverse[f32]
    when: {version: "2026.5.1"}
  - status: error
    reason: What an If in a Loop writes to a sequence is lost, with its type.
    symptom: "RuntimeError: Check 'indices_et.compatible(element::_) || indices_et.compatible(element::_)' failed at _ in compile"
    cases:
      - integer_array_routes_gradient[f32]
    when: {version: "2026.5.1"}
  - status: crashed
    reason: A Gather of columns from no rows divides by zero.
    symptom: crashed in compile
    cases:
      - conv2d_gradient_of_empty_batch[f32]
    when: {version: "2026.5.1"}
  - status: crashed
    reason: A Gather whose indices are an empty constant divides by zero.
    symptom: crashed in compile
    cases:
      - take_of_no_constant_positions[f32]
    when: {version: "2026.5.1"}
  - status: error
    reason: A Loop whose first condition folds to false is not converted.
    symptom: "RuntimeError: Loop: Accessing out-of-range dimension in compile"
    cases:
      - condition_is_false_ahead_of_the_run[f32]
    when: {version: "2026.5.1"}
  - status: crashed
    reason: A Loop that takes the length of an empty sequence from outside it crashes.
    symptom: crashed in compile
    cases:
      - loop_measures_an_empty_array[f32]
    when: {version: "2026.5.1"}
  - status: error
    reason: MatMul does not broadcast a dynamic batch of one against a constant.
    symptom: "RuntimeError: [CPU] FullyConnected node with name '_' Check 'getShape().isCompatible(dims)' failed at _ in step 2"
    cases:
      - matmul_gradient_of_dynamic_batch[f32]
    when: {version: "2026.5.1"}
  - status: wrong
    reason: Range counts up when its limit lies before its start.
    symptom: type of y in step 3
    cases:
      - arange_of_run_time_bounds[f32]
    when: {version: "2026.5.1"}
  - status: wrong
    reason: Expand to a size of 0 gives a size of 1.
    cases:
      - broadcast_to_new_and_unit_axes[f32]: type of empty in step 1
      - broadcast_to_no_rows_feeds_an_op[f32]: y in step 1
    when: {version: "2026.5.1"}
  - status: error
    reason: Expand to a size of 0 gives a size of 1, which a later op refuses.
    cases:
      - embedding_sparse_with_sgd[f32]: "RuntimeError: [CPU] Reshape node with name '_' Check 'minusOneCount <= _ && inputProduct == outputProduct' failed in step 2"
      - layer_norm_gradient_of_dynamic_size[f32]: "RuntimeError: [CPU] Broadcast node with name '_' Check 'arg_shape[i - start_axis].is_dynamic() || in step 3"
    when: {version: "2026.5.1"}
  - status: wrong
    reason: ReduceSum of i32 rounds as f32 does.
    symptom: total in step 1
    cases:
      - sum_and_prod_keep_i32[f32]
    when: {version: "2026.5.1"}

  # Design choices
  - status: wrong
    reason: Relu, Max, Min and the reductions pass over a NaN.
    cases:
      - max_and_min_of_non_finite_values[f32]: largest, smallest in step 1
      - maximum_and_minimum_of_nan[f32]: larger, smaller in step 1
      - relu_values[f32]: y in step 1
      - relu_values[f16]: y in step 1
      - relu_values[bf16]: y in step 1
    when: {version: "2026.5.1"}
  - status: wrong
    reason: A Cast to f16 and back does not round.
    symptom: y in step 1
    cases:
      - astype_to_f16_rounds[f32]
    when: {version: "2026.5.1"}
  - status: error
    reason: MaxPool refuses a batch of no images.
    symptom: "RuntimeError: [CPU] MaxPool node with name '_' Check 'batch_size.is_dynamic() || batch_size.get_length() > _' in step 2"
    cases:
      - max_pool2d_and_avg_pool2d_gradient_of_dynamic_size[f32]
    when: {version: "2026.5.1"}

  # These depend on the CPU.
  - status: [wrong, passed]
    reason: With AVX-512, GreaterOrEqual of a NaN is true.
    symptom: at_least in step 1
    cases:
      - less_and_equal_with_nan[f32]
    when: {version: "2026.5.1"}
  - status: [wrong, passed]
    reason: With AVX2, a Cast to bf16 and back does not round.
    symptom: y in step 1
    cases:
      - astype_to_bf16_rounds[f32]
    when: {version: "2026.5.1"}
  - status: [wrong, passed]
    reason: With AVX2, a MatMul whose inner size is 0 leaves its result unwritten.
    symptom: dw in step 1
    cases:
      - matmul_gradient_of_empty_batch[f32]
    when: {version: "2026.5.1"}
  - status: [wrong, passed]
    reason: With AVX2, TopK does not keep equal elements in the order of their indices.
    symptom: stable in step 1
    cases:
      - long_sort_is_stable[f32]
    when: {version: "2026.5.1"}
  - status: [wrong, passed]
    reason: With AVX2, isfinite is wrong in half precision.
    symptom: finite in step 1
    cases:
      - isnan_and_isfinite[f16]
      - isnan_and_isfinite[bf16]
    when: {version: "2026.5.1"}
  - status: [crashed, passed]
    reason: With AVX2, LayerNormalization of short rows crashes.
    symptom: crashed in step 1
    cases:
      - jvp_of_network_ops[f32]
      - layer_norm_gradient[f32]
      - layer_norm_gradient[f16]
      - layer_norm_gradient[bf16]
      - layer_norm_gradient_in_half_precision[f16]
      - layer_norm_of_the_last_axis[f32]
      - layer_norm_of_the_last_axis[f16]
      - layer_norm_of_the_last_axis[bf16]
      - layer_norm_second_order[f32]
      - layer_norm_third_derivative[f32]
      - layer_norm_with_bias_alone[f32]
      - norm_gradient_at_a_second_size[f32]
      - norms_of_small_variance[f32]
      - transformer_trains_with_adam[f32]
    when: {version: "2026.5.1"}
  - status: crashed
    reason: >-
      With AVX2, LayerNormalization of short rows crashes before the failure that is listed above.
    symptom: crashed in step 1
    cases:
      - absent_operand_in_loop[f32]
      - layer_norm_gradient_of_dynamic_size[f32]
    when: {version: "2026.5.1"}
