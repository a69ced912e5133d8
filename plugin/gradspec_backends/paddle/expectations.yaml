# What PaddlePaddle is known not to pass. docs/engines/paddle.md describes the faults.
# The modes to_static and prim are listed for the sample that gradspec-nightly.yaml names.
format: 1
suite: 2
pin: [version, options.mode]
corrupts_process:
  reason: A backward that fails, such as a branch's second one, can leave the process corrupt.
  when: {version: 3.3.1}
known:

  - reason: Paddle has no vmap.
    status: unsupported
    features: vmap

  - reason: PIR has no reader op.
    when: {version: 3.3.1}
    status: unsupported
    features: reader

  - reason: to_static does not show the backward that it builds.
    when: {options: {mode: [to_static, prim]}}
    status: unsupported
    features: op_counts

  - reason: In bfloat16 most ops go to oneDNN, where the outcome depends on the CPU.
    when: {version: 3.3.1, dtype: bf16}
    status: [unsupported, wrong, error, passed]
    features: bf16
    except:
      - bf16_has_the_range_of_f32
      - concat_along_either_axis
      - embedding_gradient
      - embedding_of_any_rank
      - embedding_sparse_with_repeated_ids
      - gradient_in_mixed_precision
      - half_precision_leaves_nested_regions
      - higher_orders_in_half_precision
      - isnan_and_isfinite
      - master_weights_take_small_steps
      - multiply_gradient
      - permute_dims_in_a_cycle
      - places_in_half_precision
      - sum_gradient
      - sum_of_many_in_low_precision
      - sum_over_axes
      - take_gradient_with_repeated_indices
      - while_in_half_precision

  - reason: Most ops have no float16 kernel on the CPU.
    when: {version: 3.3.1, dtype: f16}
    status: unsupported
    features: f16
    except:
      - array_stack_gradient_by_row
      - avg_pool2d_gradient
      - concat_along_either_axis
      - embedding_gradient
      - embedding_of_any_rank
      - embedding_sparse_with_repeated_ids
      - half_precision_leaves_nested_regions
      - isnan_and_isfinite
      - max_pool2d_and_avg_pool2d
      - max_pool2d_gradient
      - permute_dims_in_a_cycle
      - sum_gradient
      - sum_of_many_in_low_precision
      - sum_over_axes

  - reason: Most ops of Paddle 2 have no bfloat16 kernel on the CPU.
    when: {version: 2.6.2, dtype: bf16}
    status: unsupported
    features: bf16
    except:
      - array_in_half_precision
      - array_stack_gradient_by_row
      - bf16_has_the_range_of_f32
      - concat_along_either_axis
      - embedding_gradient
      - embedding_of_any_rank
      - embedding_sparse_with_repeated_ids
      - gradient_in_mixed_precision
      - half_precision_leaves_nested_regions
      - higher_orders_in_half_precision
      - isnan_and_isfinite
      - master_weights_take_small_steps
      - multiply_gradient
      - permute_dims_in_a_cycle
      - sum_gradient
      - sum_over_axes
      - while_in_half_precision

  - reason: Most ops have no float16 kernel on the CPU.
    when: {version: 2.6.2, dtype: f16}
    status: unsupported
    features: f16
    except:
      - array_stack_gradient_by_row
      - concat_along_either_axis
      - embedding_gradient
      - embedding_of_any_rank
      - half_precision_leaves_nested_regions
      - isnan_and_isfinite
      - permute_dims_in_a_cycle

  # Every configuration

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    status: unsupported
    cases:
      - cross_entropy_second_order
      - custom_rule_in_custom_rule
      - embedding_sparse_second_order
      - log1p_gradient
      - log_softmax_gradient
      - max_pool2d_gradient_is_linear_in_its_seed
      - max_pool2d_second_order
      - second_derivative_through_array_stack
      - second_order_differentiates_the_rule
      - second_order_through_the_seed_of_a_rule

  - reason: Paddle writes an array in place, and has no copy that passes a gradient.
    status: unsupported
    cases:
      - array_captured_by_nested_loops
      - array_inside_parallel_do
      - array_is_initial_and_captured
      - array_versions_fork
      - call_takes_and_gives_an_array

  - reason: batch_norm stores only the biased variance, and always skips a single element.
    status: unsupported
    cases:
      - batch_norm_gradient_of_single_element
      - batch_norm_of_single_element
      - batch_norm_stores_unbiased_variance
      - batch_norm_stores_unbiased_variance_of_two_rows

  - reason: A branch inside a loop loses the gradient.
    status: wrong
    cases:
      - cond_in_loop: dw in step 1
      - if_in_for: ddown, dup, dx in step 1

  - reason: The gradient of expm1 is its result plus 1, which is 0 in the tail.
    status: wrong
    cases:
      - expm1_gradient_in_the_tail: ratio in step 1

  # Paddle 3.3.1, in every mode

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 3.3.1}
    status: unsupported
    cases: [jvp_in_while, jvp_through_array]

  - reason: A branch's result shares the buffer of the outer value that it yields.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - outer_value_outlives_branch_result: z in step 1

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1}
    status: [error, passed]
    symptom: "*Tensor holds no memory*"
    cases: [result_of_idle_loop_is_new, zero_trips]

  - reason: A second gradient over a loop raises, or is a segmentation fault.
    when: {version: 3.3.1}
    status: [error, crashed]
    symptom: ["ValueError: *", crashed in *]
    cases:
      - curvature_from_after_the_loop
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - hessian_vector_product_through_loop
      - jvp_of_grad
      - jvp_through_constant_carry
      - jvp_through_fed_count
      - jvp_through_while
      - leaf_gradient_is_differentiable
      - loop_differentiated_with_its_gradient
      - mask_shrinks_a_carry
      - mixed_partials_through_for
      - second_derivative_of_growing_carry
      - second_derivative_respects_stop
      - second_derivative_through_array
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops
      - second_derivative_through_scan_without_trips
      - second_derivative_through_while
      - second_derivative_with_varying_trips
      - third_derivative_through_loop
      - two_grads_through_for
      - two_grads_through_while

  - reason: >-
      A value that a region both yields and uses, or passes through, loses a part of its gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - branch_results_depend_on_each_other: dx in steps 1-2
      - passed_through_and_used_after: dh in step 1
      - sibling_result_is_unreachable: dx in step 1

  - reason: A value that an inner branch uses loses a part of its gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - if_in_if: dw, dx in steps 1-2

  - reason: After an in-place write, building a gradient inside a branch raises or never ends.
    when: {version: 3.3.1}
    status: [error, timeout]
    symptom: "*"
    cases: [grad_in_branch_through_outer_array, inner_grad_does_not_repeat_outer_write]

  - reason: Differentiating a gradient that was taken in a branch misses a term.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - grad_in_nested_cond: ddx in step 1; ddx, dx in steps 2-3
      - inner_gradient_of_places_is_not_always_taken: dx in step 1

  - reason: In a region that computes nothing itself, the gradient of an outer value is None.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - dropout_mask_shared_with_inner_grad: mismatch in step 1
      - jacobian_by_loop: jacobian in step 1

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1}
    status: wrong
    symptom: v in step 1
    cases:
      - carries_are_independent_of_each_other: a, b in steps 1-2
      - descent_in_for
      - grad_in_for_through_parallel_do
      - grad_under_for_in_while: h in step 1
      - grad_under_if_in_while: h in step 1
      - grad_under_while_in_for: total in step 1
      - grad_under_while_in_parallel_do
      - gradient_through_descent: drate, dx, v in step 1
      - helper_takes_gradient: h in step 1

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1}
    status: error
    symptom: "RuntimeError: *"
    cases: [inner_loop_sums_its_carry, while_in_if]

  - reason: The backward of a static_pylayer fails if it is given one value twice.
    when: {version: 3.3.1}
    status: error
    symptom: "ValueError: (InvalidArgument) Python function has no return values or returns None.*"
    cases: [custom_rule_of_one_value_passed_twice]

  - reason: Two results of a region that are one value share a buffer and a gradient.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - outer_value_yielded_twice: "*dx*"

  - reason: >-
      What a loop saved serves one backward, so only a later loop's first trip can differentiate it.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - grad_in_loop_through_earlier_loop: total in step 1

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - one_branch_stops_gradient: dx in step 2

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - batch_norm_gradient_in_inference: dscale*

  - reason: no_grad_set does not cut a target that is itself the requested value.
    when: {version: 3.3.1}
    status: wrong
    cases:
      - no_grad_on_target_that_is_requested: dx in step 1

  # The static graph of both versions

  - reason: A normalization's epsilon may be at most 0.001.
    when: {options: {mode: static}}
    status: unsupported
    cases:
      - layer_norm_gradient_of_dynamic_size
      - layer_norm_with_bias_alone
      - network_gradients_keep_every_digit_of_f64
      - network_ops_keep_every_digit_of_f64

  - reason: An array of no elements cannot be stacked.
    when: {options: {mode: static}}
    status: unsupported
    cases: [empty_array_keeps_element_shape, gradient_through_empty_stack]

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {options: {mode: static}}
    status: unsupported
    cases: [conv2d_second_order_of_kernel_gradient]

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {options: {mode: static}}
    status: unsupported
    cases:
      - activations_third_derivative
      - batch_norm_third_derivative
      - call_and_recompute_in_custom_body_and_rule
      - cross_entropy_third_derivative
      - cumulative_sum_gradient
      - dropout_second_order_uses_the_same_mask
      - exp_second_order
      - expm1_gradient
      - for_in_custom_rule
      - gelu_gradient
      - higher_orders_keep_every_digit_of_f64
      - index_add_second_order
      - jvp_of_elementary_functions
      - jvp_of_jvp
      - jvp_of_network_ops
      - jvp_of_one_side_of_where
      - jvp_of_reductions_and_moves
      - jvp_of_update_mask_and_sort
      - jvp_uses_the_forward_mask
      - jvp_without_a_path_is_zeros
      - layer_norm_second_order
      - layer_norm_third_derivative
      - maximum_and_minimum_second_order
      - min_gradient
      - missing_rule_in_custom_rule
      - pow_mixed_derivative_at_exponent_zero
      - pow_second_order
      - prod_higher_derivatives_with_moving_seeds
      - prod_second_order_with_zeros
      - prod_third_derivative
      - second_derivative_through_overwritten_slot
      - second_derivative_through_update
      - sequence_sum_second_order
      - smooth_l1_second_order
      - softmax_second_order
      - softmax_third_derivative
      - square_gradient
      - sum_times_max_second_order
      - take_along_axis_second_order
      - third_derivative_through_branch
      - where_second_order

  - reason: Paddle has no parallel_do, and the counts of its unrolled copies are not comparable.
    when: {options: {mode: static}}
    status: unsupported
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]

  - reason: A branch inside a loop loses the gradient.
    when: {options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases:
      - branch_is_nan_on_some_trips
      - cond_in_loop_from_input
      - four_kinds_deep: dw, dx in step 1
      - if_in_while
      - only_one_branch_sums_a_vector: dx, dy0 in step 1
      - places_branch_on_different_trips: dw, dx in step 1
      - pruning_in_nested_regions[f*]: dw in step 1
      - stop_gradient_on_one_trip: dw in step 1

  - reason: A gradient passes through a cast to an integer and back.
    when: {options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases: [astype_to_integer_cuts_the_gradient, integer_carry_cuts_path]

  - reason: A number in an op's attributes, such as a scale, is float32 even in a float64 program.
    when: {options: {mode: static}}
    status: wrong
    symptom: dx, y in steps 1-2
    cases:
      - adam_in_full_precision: state w in step 1
      - array_keeps_every_digit_of_f64
      - branch_on_the_last_digits_of_f64
      - every_digit_of_f64_leaves_nested_regions: h in step 1
      - function_gradients_keep_every_digit_of_f64: dx in step 1
      - functions_keep_every_digit_of_f64: growing in step 1
      - multiply_by_literal_in_full_precision[f64]: error in step 1
      - optimizer_keeps_every_digit_of_f64: state w in step 2
      - transformer_trains_with_adam[f64]: "*state *"

  - reason: A static_pylayer whose forward is a constant has no backward.
    when: {options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases: [custom_rule_of_a_constant_function]

  - reason: Feeding a vector to an input of rank 0 is a segmentation fault.
    when: {options: {mode: static}}
    status: crashed
    cases:
      - feed_of_wrong_rank: crashed in step 3

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {options: {mode: static}}
    status: wrong
    cases:
      - add_of_large_integers: difference, y in step 1
      - pow_of_integers: y in step 1

  - reason: The gradient of prod divides by an element that is zero.
    when: {options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases: [prod_gradient_along_the_first_of_three_axes, prod_gradient_with_zeros]

  - reason: equal takes floats that are very close for equal.
    when: {options: {mode: static}}
    status: wrong
    cases:
      - equal_is_exact: differs, same in step 1

  - reason: log_softmax and cross_entropy clip log-probabilities at -64.
    when: {options: {mode: static}}
    status: wrong
    cases:
      - cross_entropy_of_large_logits: losses in step 1
      - softmax_of_large_logits: logarithm in step 1

  - reason: relu turns NaN into 0.
    when: {options: {mode: static}}
    status: wrong
    cases:
      - relu_values: y in step 1

  # The static graph of Paddle 3.3.1

  - reason: A PyLayer that saves a tensor cannot be differentiated inside a loop.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: (InvalidArgument) Currently, we can only get phi::DataType from DenseTensorType and in compile"
    cases: [custom_rule_captures_the_index]

  - reason: >-
      A branch that holds unused work cannot be differentiated twice, and corrupts the process.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, crashed]
    symptom: "*"
    cases: [second_derivative_beside_constant_branch]

  - reason: A branch that yields a tensor of no elements gives None.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: type of y in step 1
    cases: [branch_yields_an_empty_slice]

  - reason: A gradient passes the stop_gradient of a value that a trip yields.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: state w in step 1
    cases: [flag_on_what_a_trip_yields]

  - reason: A third derivative through a branch cannot be built.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: This kind of scene, where VectorType grad be fulled with zeros should not occur. in compile"
    cases: [saved_zeros_of_an_untaken_branch]

  - reason: A carry that becomes empty keeps its last contents.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - carry_shrinks_to_empty: type of v in step 1

  - reason: A derivative that is already zero cannot be differentiated again.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: (InvalidArgument) The current MetaTensor is not initialized. in compile"
    cases: [third_derivative_of_constant_times_x, third_derivative_through_recompute]

  - reason: A feed of the wrong shape draws only a warning.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: no error in step 2
    cases:
      - bad_feed_changes_no_state: no error, state steps, state w in step 2; state steps, state w in step 3
      - bad_feed_for_untaken_branch
      - every_digit_of_f64_survives_bad_feed: "ValueError: InvalidArgumentError: Broadcast dimension mismatch. Operands could not be broadcast together with in step 2"
      - feed_of_wrong_size
      - small_state_survives_bad_feed: "ValueError: InvalidArgumentError: Broadcast dimension mismatch. Operands could not be broadcast together with in step 1"
      - static_size_beside_dynamic_one

  - reason: A gradient whose seed is a carry cannot be built, as no op defines the carry.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "AttributeError: 'NoneType' object has no attribute 'name' in compile"
    cases: [seed_is_a_carry]

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, passed]
    symptom: "*Tensor holds no memory*"
    cases:
      - capture_used_by_condition_and_body
      - carry_becomes_constant
      - dropout_in_loop_keeps_each_mask
      - dropout_mask_saved_by_loop
      - two_loops_share_a_capture

  - reason: A loop frees the tensor that a carry starts from, though it is still needed.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, error, crashed, passed]
    symptom: "*"
    cases: [gradient_between_two_loops]

  - reason: A second derivative loses the term that passes through a subtraction from a constant.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - second_derivative_of_constant_minus_x: ddx in step 1

  - reason: >-
      A value that a region both yields and uses, or passes through, loses a part of its gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases:
      - body_yields_outer_value: dw in step 1
      - carries_start_like_input
      - flag_on_loop_result_spares_the_trips
      - previous_carry_is_kept
      - results_are_seeded_and_feed_each_other
      - rnn_trains_with_momentum: "*state *"

  - reason: A value that is re-enabled inside a branch gets no backward.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - re_enabled_value_in_branch[ops]: relu_grad in op counts

  - reason: After an in-place write and a branch with no results, an unreachable gradient raises.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "AttributeError: 'NoneType' object has no attribute 'use_empty' in compile"
    cases: [unreachable_after_write_and_idle_branch]

  - reason: An element of rank 0 that is read from an array is declared with rank 1.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: The shape of grad_output_ paddle.Size(_) should be the same as the shape of output_ paddle.Size(_) in compile"
    cases:
      - recompute_extends_an_array
      - scalar_element_stacks_with_scalar: "ValueError: (InvalidArgument) The shape of input_ and input_ is expected to be equal.But received input_'s shape in compile"

  - reason: An element that is set to a number keeps its gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - update_spares_a_saved_value: dx in step 1

  - reason: An integer matmul does not broadcast its batches, and crashes in some runs.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, error, crashed]
    symptom: "*"
    cases: [matmul_of_integer_batches_and_vectors]

  - reason: Building a loop that swaps its carries, or overwrites one unread, aborts the process.
    when: {version: 3.3.1, options: {mode: static}}
    status: crashed
    symptom: crashed in compile
    cases:
      - carries_rotate
      - carries_swapped_by_while
      - overwritten_carry_without_trips
      - swapped_carries

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "RuntimeError: PermissionDeniedError: TensorArray shouldn't be null (at _ in step 1"
    cases: [arrays_swap_as_carries]

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - array_keeps_small_and_large_values: dx in step 1
      - integer_array_routes_gradient: dm in step 1
      - parameter_trained_through_array: state w in steps 1-2
      - scan_outputs_in_while: dw, dx in step 1

  - reason: In a region that computes nothing itself, the gradient of an outer value is None.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - grad_in_branch_of_outer_target: g in steps 1-2
      - grad_in_branch_through_earlier_loop: dx in steps 1-2
      - grad_under_if_in_for: digits in step 1
      - grad_under_if_in_parallel_do: g in step 1
      - inner_gradient_is_not_always_taken: dx, y in step 1
      - minimize_in_branch: state w in step 1; loss, state w in steps 2-3
      - minimize_in_loop_of_outer_loss: state w in step 1
      - optimizer_per_branch: state w in steps 1-3

  - reason: In rare runs, batch_norm's backward reads the statistics after a branch has moved them.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, passed]
    cases:
      - inference_before_training_keeps_its_statistics: dx in step 1

  - reason: In some runs, a seed that is also an operand is freed before the backward reads it.
    when: {version: 3.3.1, options: {mode: static}}
    status: [error, passed]
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 1"
    cases: [seed_is_an_operand_of_subtract]

  - reason: Inside a loop, the gradient of a carry is that of one of its uses, not their sum.
    when: {version: 3.3.1, options: {mode: static}}
    status: timeout
    cases:
      - newton_in_while: timeout in step 1

  - reason: Integer arithmetic goes through floats, and is inexact past 2**53.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - matmul_of_integers: y in step 1

  - reason: Of a target that is listed twice, only the last seed counts.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - same_target_twice: dx in step 1

  - reason: Ops that no requested gradient needs get a backward.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: sin_grad in op counts
    cases:
      - grad_prunes_both_branches[ops]
      - grad_prunes_in_while[ops]: tanh_grad in op counts
      - minimize_prunes_in_for[ops]: tanh_grad in op counts
      - minimize_prunes_in_while[ops]
      - unused_branch_result_is_pruned[ops]: exp_grad in op counts
      - usefulness_needs_three_trips[ops]

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "NoGradient: an op has no grad op in compile"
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

  - reason: The backward of a branch fails on an inner branch that yields nothing.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) input _ should be in name map in step 1"
    cases: [inner_branch_without_results]

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "RuntimeError: *"
    cases:
      - array_local_to_loop_body
      - for_in_for
      - for_in_if
      - for_in_while
      - helper_with_loop_inside_loop
      - while_in_for

  - reason: The backward of a loop inside a region loses the gradient, or the values that it saved.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - while_in_while: dx in step 1

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "TypeError: cf_yield(): incompatible function arguments. The following argument types are supported: in compile"
    cases: [flag_on_carry_truncates_backward, no_grad_does_not_reach_second_call]

  - reason: The backward of array_read fails on elements of different sizes.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: InvalidArgumentError: Input dimension size should be equal to _, but received dimension size is _ in step 1"
    cases: [array_read_of_unequal_elements]

  - reason: The gradient of a carry's initial value is miscounted if the loop uses that value again.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: dx in step 1
    cases:
      - carries_start_as_one_value
      - carry_grows_from_empty
      - no_grad_on_initial_carry
      - places_make_different_trips: dw in steps 1-2
      - pruned_loop_still_writes

  - reason: The gradient of a product with a constant passes no gradient to its seed.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - jvp_stops_at_cuts: cut, whole in step 1

  - reason: The second branch's gradient of an outer value is None, and the program has crashed too.
    when: {version: 3.3.1, options: {mode: static}}
    status: [wrong, crashed]
    symptom: "*"
    cases: [both_orders_inside_branch]

  - reason: The second derivative of a concat crashes if one operand stops gradients.
    when: {version: 3.3.1, options: {mode: static}}
    status: crashed
    cases:
      - second_derivative_of_concat_with_stopped_part: crashed in compile

  - reason: The second gradient of batch_norm writes to a null tensor.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: InvalidArgumentError: Required tensor shall not be nullptr, but received nullptr. in step 1"
    cases: [batch_norm_second_order]

  - reason: Two results of a region that are one value share a buffer and a gradient.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: "*dx*"
    cases:
      - body_yields_one_value_twice
      - same_value_yielded_twice
      - value_yielded_twice_forward: y in step 1
      - while_yields_one_value_twice

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - constant_branch_has_zero_gradient: dx in step 2
      - flag_inside_one_branch: dx in step 1

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    symptom: dscale in step 1
    cases:
      - batch_norm_gradient_of_images_in_inference
      - batch_norm_in_for
      - batch_norm_per_place
      - batch_norm_skips_single_element: dscale in step 2

  - reason: minimize does not find a parameter that was created in a region.
    when: {version: 3.3.1, options: {mode: static}}
    status: wrong
    cases:
      - parameter_declared_in_branch: state w in steps 1-2
      - parameter_declared_in_for: state w in step 1; h, state w in step 2
      - parameter_declared_in_while: state w in step 2
      - parameter_declared_two_regions_down: state w in step 1

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 3.3.1, options: {mode: static}}
    status: error
    symptom: "ValueError: InvalidArgumentError: The _ th of Inputs(Condition) and Inputs(X) should be same. But received in step 1"
    cases: [where_gradient_with_wider_dynamic_condition]

  # to_static, with or without prim

  - reason: An optimizer runs outside to_static, after a step's one backward.
    when: {options: {mode: [to_static, prim]}}
    status: unsupported
    cases:
      - adam_beside_branch_result
      - adam_in_branch_counts_its_own_runs
      - grad_after_minimize_uses_old_read
      - minimize_in_branch
      - minimize_in_loop_of_outer_loss
      - minimize_in_loop_stops_at_carry
      - minimize_until_converged
      - optimizer_per_branch
      - re_enabled_variable
      - second_minimize_sees_first_update

  - reason: A carry that becomes empty keeps its last contents.
    when: {options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - carry_shrinks_to_empty: dx, type of v in step 1

  - reason: >-
      A carry that starts as a constant stops gradients on every trip, unlike in the dynamic graph.
    when: {options: {mode: [to_static, prim]}}
    status: wrong
    symptom: dx in step 1
    cases:
      - accumulator_starts_at_zero
      - count_is_a_dynamic_dimension: dx in steps 1-2
      - custom_rule_captures_the_index
      - delay_line
      - embedding_sparse_of_carried_table: dstart in step 1
      - loop_invariant_op_in_body: dw in step 1
      - minimize_prunes_in_while: state w in step 1
      - missing_rule_on_later_trip: no error in step 1
      - parameter_declared_two_regions_down: state w in step 1
      - parameter_rewritten_in_while: dw in step 1
      - rnn_trains_with_momentum: "*state *"
      - sparse_gradient_in_loop: dtable in step 1
      - state_carries_recurrence_across_steps: dw in steps 1-2
      - unused_result_feeds_used_one
      - while_in_for

  - reason: A converted function that recompute is the first to call has no backward.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "OSError: (External) in step 1"
    cases:
      - call_in_recompute
      - custom_rule_in_recompute
      - recompute_in_recompute
      - recompute_keeps_a_predicate_that_it_changes
      - recompute_keeps_its_mask
      - recompute_keeps_the_mask_of_each_trip

  - reason: A gradient whose seed is a carry cannot be built, as no op defines the carry.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "AttributeError: 'NoneType' object has no attribute 'name' in step 1"
    cases: [seed_is_a_carry]

  - reason: A loop that carries an array fails the verifier, as the array changes its declared type.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) The _ result and operand type is not equal. in step 1"
    cases: [array_starts_with_constant, branch_appends_to_array, recurrence_reads_two_slots_back]

  - reason: Building a loop that swaps its carries, or overwrites one unread, aborts the process.
    when: {options: {mode: [to_static, prim]}}
    status: crashed
    symptom: crashed in step 1
    cases: [carries_rotate, carries_swapped_by_while]

  - reason: >-
      Common subexpressions are merged across an in-place write, so a read gives the old value.
    when: {options: {mode: [to_static, prim]}}
    status: timeout
    cases:
      - backward_does_not_rerun_condition: timeout in step 1

  - reason: >-
      Common subexpressions are merged across an in-place write, so a read gives the old value.
    when: {options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - branch_writes_what_was_read_outside: dx in step 2
      - gradients_accumulate_in_variable: state w in step 2; state pending, state w in step 3
      - parameter_read_before_and_after_write: dw in step 1

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "NoGradient: an op has no grad op in step 1"
    cases:
      - opaque_behind_argmax
      - opaque_below_requested_value
      - opaque_in_unused_carry
      - stopped_after_leaving_branch

  - reason: The backward of a branch fails on an inner branch that yields nothing.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) The operation pd_op.greater_than is not registered in the table. in step 1"
    cases: [inner_branch_without_results]

  - reason: The backward of a loop cannot find the values that its forward saved.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "ValueError: (InvalidArgument) The variable _ should exist (at _ in step 1"
    cases:
      - append_backward_prunes_in_for
      - backward_sees_index_of_its_trip
      - batch_size_changes_between_steps
      - body_yields_one_value_twice
      - broadcast_capture_in_loop
      - call_in_condition_and_body_of_while
      - calls_have_different_counts
      - carries_start_like_input
      - carry_changes_dtype_within_trip
      - carry_overwritten_by_for
      - carry_vanishes_and_explodes
      - carry_widens_by_broadcast
      - count_comes_from_differentiated_input
      - custom_rule_in_while
      - dropout_in_loop_keeps_each_mask
      - each_trip_keeps_its_values
      - empty_tensor_saved_by_loop
      - empty_tensor_saved_by_while
      - flagged_input_gets_zeros
      - for_with_literal_zero_count
      - four_kinds_deep
      - grad_prunes_in_while
      - growing_carry
      - helper_shares_outer_parameter
      - idle_for_would_overflow
      - initial_value_is_also_captured
      - input_used_only_by_condition
      - integer_carry_cuts_path
      - loop_condition_gets_no_backward
      - matrix_recurrence_keeps_order
      - parallel_do_in_while
      - parameter_declared_in_for
      - parameter_declared_in_while
      - parameter_starts_a_carry
      - previous_carry_is_kept
      - recompute_in_while
      - results_are_seeded_and_feed_each_other
      - seed_depends_on_requested_value
      - shrinking_carry
      - state_write_gets_no_backward
      - stopped_body_with_live_start
      - straight_through_in_loop
      - targets_before_and_after_loop
      - trip_count_falls_and_rises
      - untaken_branch_never_ends
      - usefulness_needs_three_trips
      - while_in_parallel_do
      - while_in_while
      - while_runs_to_convergence
      - zero_trips_of_scaling

  - reason: The backward of an array cannot be lowered to kernels.
    when: {options: {mode: [to_static, prim]}}
    status: error
    symptom: "NotImplementedError: (Unimplemented) Only support DenseTensorType, SelectedRows, SparseCooTensorType, SparseCsrTensorType in step 1"
    cases:
      - array_gradient_is_new_each_step
      - array_stack_gradient_by_row
      - branch_overwrites_slot: "RuntimeError: (PreconditionNotMet) op [pd_op.create_array_like] kernel output args _ defs should equal op outputs in step 1"
      - rows_taken_in_loop
      - scan_outputs_in_while
      - stack_and_read_add_up: "RuntimeError: (PreconditionNotMet) op [pd_op.create_array_like] kernel output args _ defs should equal op outputs in step 1"
      - while_overwrites_slots

  - reason: The backward of an array cannot be lowered to kernels.
    when: {options: {mode: [to_static, prim]}}
    status: [error, crashed]
    symptom: "*"
    cases: [gradient_of_elements_of_different_sizes]

  - reason: batch_norm's backward reads the statistics after a branch has moved them.
    when: {options: {mode: [to_static, prim]}}
    status: wrong
    cases:
      - inference_before_training_keeps_its_statistics: dx in step 1

  - reason: to_static does not check an input against its InputSpec.
    when: {options: {mode: [to_static, prim]}}
    status: wrong
    symptom: no error, state steps, state w in step 2; state steps, state w in step 3
    cases:
      - bad_feed_changes_no_state
      - feed_of_wrong_rank: no error in steps 2-3
      - static_size_beside_dynamic_one: no error in step 2

  # to_static without prim

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {options: {mode: to_static}}
    status: unsupported
    cases:
      - index_add_second_order
      - jvp_of_elementary_functions
      - jvp_of_reductions_and_moves
      - jvp_uses_the_forward_mask
      - layer_norm_third_derivative
      - prod_second_order_with_zeros
      - prod_third_derivative
      - sequence_sum_second_order
      - square_gradient
      - third_derivative_through_branch
      - where_second_order

  - reason: A derivative that is already zero cannot be differentiated again.
    when: {options: {mode: to_static}}
    status: error
    symptom: "ValueError: (InvalidArgument) The current MetaTensor is not initialized. in step 1"
    cases: [third_derivative_of_constant_times_x, third_derivative_through_recompute]

  - reason: A second derivative loses the term that passes through a subtraction from a constant.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - second_derivative_of_constant_minus_x: ddx in step 1

  - reason: >-
      Common subexpressions are merged across an in-place write, so a read gives the old value.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - jvp_of_a_parameter: t in step 1

  - reason: The backward of a PyLayer can run before its forward has saved anything.
    when: {options: {mode: to_static}}
    status: [crashed, passed]
    symptom: "*"
    cases: [derivatives_in_custom_body_and_rule]

  - reason: The backward of a branch takes an empty batch for a tensor that was never written.
    when: {options: {mode: to_static}}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) Tensor not initialized yet when DenseTensor::place() is called. in step 1"
    cases: [empty_batch_in_branch]

  - reason: The backward of a region yields None for a value that is cut inside it.
    when: {options: {mode: to_static}}
    status: error
    symptom: "TypeError: cf_yield(): incompatible function arguments. The following argument types are supported: in step 1"
    cases: [no_grad_does_not_reach_second_call]

  - reason: The backward of an array cannot be lowered to kernels.
    when: {options: {mode: to_static}}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) op [pd_op.create_array_like] kernel output args _ defs should equal op outputs in step 1"
    cases: [integer_array_routes_gradient]

  - reason: The gradient of a product with a constant passes no gradient to its seed.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - jvp_stops_at_cuts: cut, whole in step 1

  - reason: The gradient of prod divides by an element that is zero.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - prod_gradient_with_zeros: dx in step 1

  - reason: The second derivative of a concat crashes if one operand stops gradients.
    when: {options: {mode: to_static}}
    status: crashed
    cases:
      - second_derivative_of_concat_with_stopped_part: crashed in step 1

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {options: {mode: to_static}}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 1"
    cases: [flag_inside_one_branch]

  - reason: batch_norm computes no gradient for a scale that has no bias beside it.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - batch_norm_per_place: dscale in step 1

  - reason: relu turns NaN into 0.
    when: {options: {mode: to_static}}
    status: wrong
    cases:
      - relu_values: y in step 1

  # to_static with prim

  - reason: A decomposed gradient makes a constant of no dtype.
    when: {options: {mode: prim}}
    status: error
    symptom: "TypeError: (InvalidType) Check data type error for op: full, dtype: Undefined(ALL_DTYPE), and expected_dtype: in step 1"
    cases: [gradients_reduced_by_all_sum, jvp_of_a_parameter]

  - reason: A decomposed gradient transposes a tensor of the wrong rank.
    when: {options: {mode: prim}}
    status: error
    symptom: "ValueError: (InvalidArgument) The input tensor's dimension should be equal to or greater than the axis's size. in step 1"
    cases: [counts_in_a_backward_follow_the_size, jvp_of_reductions_and_moves]

  - reason: A second derivative through the decomposed op is wrong.
    when: {options: {mode: prim}}
    status: wrong
    cases:
      - layer_norm_third_derivative: d2, d3 in step 1
      - prod_second_order_with_zeros: second in steps 1-3
      - prod_third_derivative: d2, d3 in steps 1-2

  - reason: In a region, batch_norm is decomposed into variance, which has no gradient rule.
    when: {options: {mode: prim}}
    status: error
    symptom: "ValueError: op 'pd_op.variance' has no grad op, consider enable prim to decompose it. in step 1"
    cases: [empty_batch_in_branch]

  - reason: A third derivative through a branch cannot be built.
    when: {options: {mode: prim}}
    status: error
    symptom: "ValueError: This kind of scene, where VectorType grad be fulled with zeros should not occur. in step 1"
    cases: [third_derivative_through_branch]

  - reason: The backward of a PyLayer can run before its forward has saved anything.
    when: {options: {mode: prim}}
    status: [crashed, passed]
    cases:
      - derivatives_in_custom_body_and_rule: crashed in step 1

  - reason: The backward of an array cannot be lowered to kernels.
    when: {options: {mode: prim}}
    status: error
    symptom: "ValueError: (InvalidArgument) The input tensor's dimension should be equal to or greater than the axis's size. in step 1"
    cases: [integer_array_routes_gradient]

  - reason: The decomposed batch_norm does not skip a single element, as the kernel does.
    when: {options: {mode: prim}}
    status: wrong
    cases:
      - batch_norm_gradient_of_skipped_element: dbias, dx in step 1

  - reason: The decomposed gradient of concat refuses an empty part of dynamic size.
    when: {options: {mode: prim}}
    status: error
    symptom: "ValueError: InvalidArgumentError: Sum of Attr(num_or_sections) other than unknown section must be less than the in step 2"
    cases: [cumulative_sum_gradient_with_initial]

  - reason: The gradient of pow's exponent is NaN at a base of zero.
    when: {options: {mode: prim}}
    status: wrong
    cases:
      - pow_gradient_of_exponent_at_base_zero: de in step 1

  - reason: Whether a branch's result stops gradients is decided by the first branch alone.
    when: {options: {mode: prim}}
    status: wrong
    cases:
      - flag_inside_one_branch: dx in step 1

  # Paddle 2.6.2

  - reason: A normalization's epsilon may be at most 0.001.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - batch_norm_gradient_in_inference
      - batch_norm_gradient_of_images_in_inference
      - batch_norm_in_cond

  - reason: An array of no elements cannot be stacked.
    when: {version: 2.6.2}
    status: unsupported
    cases: [arrays_swap_as_carries]

  - reason: Most ops of the legacy IR refuse a tensor of no elements.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - any_and_all_of_nothing
      - argmax_of_no_rows
      - batch_norm_of_empty_batch
      - broadcast_to_new_and_unit_axes
      - broadcast_to_no_rows_feeds_an_op
      - conv2d_gradient_of_empty_batch
      - cross_entropy_gradient_of_empty_batch
      - cumulative_sum_gradient_with_initial
      - embedding_sparse_in_for_with_empty_trip
      - empty_batch_in_branch
      - empty_place_still_runs
      - empty_tensor_saved_by_branch
      - full_of_literal_or_value
      - full_of_run_time_size
      - index_add_counts_integers
      - mask_selects_rows
      - matmul_gradient_of_empty_batch
      - matmul_over_no_inner_elements
      - reshape_to_size_zero
      - sequence_sum_in_parallel_do
      - sum_and_prod_of_nothing
      - sum_gradient_of_dynamic_size
      - target_assign_of_labels
      - var_of_no_rows

  - reason: Paddle has no CPU kernel for one of these ops in this dtype.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - matmul_of_integer_batches_and_vectors
      - matmul_of_integers
      - where_of_integers_and_booleans

  - reason: Paddle has no gradient rule for the gradient of one of these ops.
    when: {version: 2.6.2}
    status: unsupported
    cases:
      - backward_does_not_repeat_branch_write
      - branch_differentiated_twice
      - broadcast_to_and_stack_second_order
      - curvature_from_after_the_loop
      - forward_mode_by_two_grads
      - fourth_derivative_through_for
      - gradient_penalty_is_trained
      - hessian_vector_product_through_loop
      - inner_gradient_is_not_always_taken
      - jvp_of_grad
      - jvp_through_constant_carry
      - jvp_through_fed_count
      - jvp_through_parallel_do
      - jvp_through_while
      - leaf_gradient_is_differentiable
      - loop_differentiated_with_its_gradient
      - mask_shrinks_a_carry
      - mixed_partials_through_for
      - no_grad_does_not_reach_second_call
      - saved_zeros_of_an_untaken_branch
      - second_derivative_beside_constant_branch
      - second_derivative_of_growing_carry
      - second_derivative_of_linear_branch
      - second_derivative_respects_stop
      - second_derivative_through_all_sum
      - second_derivative_through_array
      - second_derivative_through_scan_without_trips
      - second_derivative_through_while
      - second_derivative_with_varying_trips
      - small_and_large_seeds
      - take_second_order
      - third_derivative_through_loop
      - untaken_branch_divides_by_zero

  - reason: arange refuses an empty range whose start is past its end.
    when: {version: 2.6.2}
    status: unsupported
    cases: [arange_of_run_time_bounds]

  - reason: A branch inside a loop loses the gradient.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - parameter_declared_two_regions_down: state w in step 1

  - reason: A carry is one variable, so a flag on the result of a loop cuts its trips too.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - flag_on_loop_result_spares_the_trips: dx in step 1

  - reason: >-
      A carry is one variable, so a trip that stops its gradient gives earlier trips a wrong one.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in step 1
    cases:
      - carry_becomes_constant
      - flag_on_carry_truncates_backward: dw in step 1
      - stopped_body_with_live_start

  - reason: A carry that a trip overwrites or passes on gets the wrong gradient.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in step 1
    cases:
      - body_yields_outer_value: dw, dx in step 1
      - body_yields_view_of_carry
      - carries_start_as_one_value
      - carry_overwritten_by_for
      - overwritten_carry: da in step 1
      - overwritten_carry_without_trips: dw in step 1; dx in step 2
      - previous_carry_is_kept
      - usefulness_needs_three_trips[f*]

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: error
    symptom: "KeyError: '_' in compile"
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
      - jacobian_by_loop: "RuntimeError: (NotFound) No Input(Out@GRAD) found for ElementwiseOpGrad operator. in compile"
      - jvp_in_branch
      - jvp_in_for
      - jvp_in_while
      - newton_in_while
      - no_grad_inside_branch
      - opaque_in_earlier_trip

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: timeout
    symptom: timeout in step 1
    cases: [grad_under_for_in_while, grad_under_while_in_if]

  - reason: A gradient inside a region does not reach through the ops of enclosing blocks.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in steps 1-2
    cases:
      - grad_in_branch_through_earlier_loop: dx in step 2
      - grad_in_branch_through_outer_array
      - grad_in_cond
      - grad_in_while_reaches_outer_op: total in step 1
      - grad_under_for_in_parallel_do: g in step 1
      - grad_under_if_in_if: da in step 1
      - inner_grad_does_not_repeat_outer_write: dx in step 2
      - inner_gradient_of_places_is_not_always_taken
      - missing_rule_on_way_out_of_branch: "KeyError: '_' in compile"
      - outer_gradient_differentiated_in_while: total in step 1

  - reason: A gradient is returned for a flagged input, and never computed.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (NotFound) _ not in VariableScope. in step 1"
    cases: [flagged_input_gets_zeros]

  - reason: A gradient that was taken inside a loop is not differentiated.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - gradient_through_descent: drate, dx in step 1

  - reason: >-
      A gradient through a branch that holds a minimize leaves the executor too many backward ops.
    when: {version: 2.6.2}
    status: error
    symptom: "ValueError: (InvalidArgument) Size of forward ops must be greater or equal to backward ops. The number of in step 1"
    cases: [adam_beside_branch_result]

  - reason: A loop's backward looks for a gradient variable that was never made.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (NotFound) Original variable with name _ is not found in the scope. in step 1"
    cases: [array_local_to_loop_body, for_in_for, grad_in_parallel_do_through_for]

  - reason: A path that takes several trips to get from one carry to another gets no backward.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in step 1
    cases:
      - activity_needs_three_trips[f*]
      - activity_needs_three_trips[ops]: tanh_grad in op counts
      - delay_line
      - usefulness_needs_three_trips[ops]: sin_grad in op counts

  - reason: A second gradient does not pass through an array's backward.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - jvp_through_array: t in step 1

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: error
    symptom: "ValueError: (InvalidArgument) Size of forward ops must be greater or equal to backward ops. The number of in step 1"
    cases:
      - custom_rule_does_not_pass_a_cut
      - no_grad_lasts_one_call
      - two_grads_over_inner_branches_of_different_sizes

  - reason: A second gradient over one region finds nothing, or fails.
    when: {version: 2.6.2}
    status: wrong
    symptom: dw in step 1
    cases:
      - grad_inside_different_branches
      - two_grads_through_for: db in step 1
      - two_grads_through_while

  - reason: A second gradient with a seed does not reach the seed or the other operand.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - matmul_second_order: dab, daseed in step 1

  - reason: >-
      A seed that is given for the result of a loop is misapplied, or its gradient is not found.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (NotFound) Original variable with name _ is not found in the scope. in step 1"
    cases:
      - matrix_recurrence_keeps_order
      - results_are_seeded_and_feed_each_other
      - seed_depends_on_requested_value
      - seed_is_fed

  - reason: >-
      A seed that is given for the result of a loop is misapplied, or its gradient is not found.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - dropout_in_loop_keeps_each_mask: agree in step 1

  - reason: A sparse gradient is refused at the edge of a region.
    when: {version: 2.6.2}
    status: error
    symptom: "ValueError: (InvalidArgument) The Variable type must be _, but the type it holds is _ in step 1"
    cases:
      - embedding_sparse_in_while: "ValueError: (InvalidArgument) Currently the type of var only can be LoDTensorArray, or phi::DenseTensor, but the in step 1"
      - embedding_sparse_or_dense_by_branch
      - embedding_sparse_update_spares_earlier_read
      - sparse_and_dense_branches
      - sparse_gradient_in_loop: "ValueError: (InvalidArgument) Currently the type of var only can be LoDTensorArray, or phi::DenseTensor, but the in step 1"
      - sparse_gradient_of_no_trips: "ValueError: (InvalidArgument) Currently the type of var only can be LoDTensorArray, or phi::DenseTensor, but the in step 2"

  - reason: A tensor of no elements loses its shape, or is taken for one that was never written.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 2"
    cases:
      - array_read_of_unequal_elements
      - embedding_sparse_in_parallel_do
      - gradient_of_elements_of_different_sizes

  - reason: A tensor of no elements loses its shape, or is taken for one that was never written.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - max_pool2d_and_avg_pool2d_gradient_of_dynamic_size: type of dx in step 2
      - reshape_in_row_major_order: type of y in step 2

  - reason: A third derivative of a product is wrong, or fails.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 1"
    cases: [jvp_beside_a_custom_rule]

  - reason: A third derivative of a product is wrong, or fails.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - grad_of_jvp: dx in step 1
      - third_derivative_through_calls: d3 in step 1

  - reason: Adam takes a shorter step with a sparse gradient than with the dense one.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - embedding_sparse_with_adam: state table in steps 1-3

  - reason: Along an inner axis, the gradient of gather repeats its first row.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - take_gradient_with_repeated_indices: dx in step 1

  - reason: An array keeps its length from an earlier step, with freed elements.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 2"
    cases: [array_gradient_is_new_each_step, array_is_new_each_step]

  - reason: An array that a branch yields cannot be differentiated.
    when: {version: 2.6.2}
    status: error
    symptom: "ValueError: InvalidArgumentError: The Variable type must be _, but the type it holds is _ in step 1"
    cases:
      - branch_appends_to_array: "RuntimeError: PreconditionNotMetError: Tensor not initialized yet when DenseTensor::place() is called. in step 2"
      - branch_overwrites_slot
      - branches_yield_arrays_of_different_lengths

  - reason: An element that nothing reads has no gradient, which the backward then reads.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: Tensor holds no memory. Call Tensor::mutable_data firstly. in step 1"
    cases: [unread_element_gets_zeros]

  - reason: An element that was overwritten still gets the gradient of later reads.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in step 1
    cases: [array_slot_overwritten, recompute_extends_an_array, while_overwrites_slots]

  - reason: An elementwise op fails on a tensor of no elements that broadcasts.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: PreconditionNotMetError: The meta data must be valid when call the mutable data function. in step 1"
    cases:
      - add_of_empty_tensor
      - embedding_sparse_with_sgd: "RuntimeError: PreconditionNotMetError: The meta data must be valid when call the mutable data function. in step 2"
      - empty_place_adds_its_gradient
      - empty_tensor_saved_by_loop
      - empty_tensor_saved_by_while
      - multiply_gradient_over_empty_batch: "RuntimeError: PreconditionNotMetError: The meta data must be valid when call the mutable data function. in step 2"

  - reason: >-
      Carries are assigned one after another, so one that takes another's old value gets the new.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - carries_rotate: b, c, dx in step 1
      - carries_swapped_by_while: dx, dy in step 1; dx in step 2
      - index_becomes_a_carry: dx, last, y in step 1
      - index_becomes_a_carry_forward: last, y in step 1
      - swapped_carries: b, dx, dy in step 1

  - reason: Casts to 16-bit floats truncate, and a bfloat16 sum accumulates in bfloat16.
    when: {version: 2.6.2}
    status: wrong
    symptom: y in step 1
    cases:
      - astype_to_bf16_rounds
      - astype_to_f16_rounds
      - sum_of_many_in_low_precision: total in step 1

  - reason: Differentiating the backward of a region raises a KeyError.
    when: {version: 2.6.2}
    status: error
    symptom: "KeyError: _ in compile"
    cases:
      - jvp_through_branch: "KeyError: '@EMPTY@' in compile"
      - second_derivative_through_branch_in_loop
      - second_derivative_through_loop_in_branch
      - second_derivative_through_nested_loops
      - second_order_through_loop_in_half_precision

  - reason: Gradients through an array that a loop writes are lost or miscounted.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - array_starts_with_constant: dx in step 1

  - reason: Ops that no requested gradient needs get a backward.
    when: {version: 2.6.2}
    status: wrong
    symptom: tanh_grad in op counts
    cases:
      - grad_prunes_both_branches[ops]: sin_grad in op counts
      - grad_prunes_in_for[ops]
      - grad_prunes_in_while[ops]
      - minimize_ignores_re_enabled_value[ops]: sin_grad in op counts
      - minimize_prunes_in_for[ops]
      - minimize_skips_differentiable_input[ops]: relu_grad in op counts
      - re_enabled_value_in_branch[ops]: relu_grad in op counts

  - reason: Paddle 2's sort is not stable.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - long_sort_is_stable: stable in step 1

  - reason: Paddle looks for the gradient rule of an op that no requested gradient needs.
    when: {version: 2.6.2}
    status: error
    symptom: "NoGradient: an op has no grad op in compile"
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
    symptom: dx in step 1
    cases:
      - gradient_of_target_itself: dy in step 1
      - jvp_passes_through_another_input: th, ty in step 1
      - same_target_twice
      - target_feeds_target
      - targets_before_and_after_loop

  - reason: The backward of a PyLayer does not find a seed that is given for its result.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (NotFound) _ not in VariableScope. in step 1"
    cases:
      - branches_in_custom_body_and_rule
      - custom_rule_takes_results_then_arguments
      - parallel_do_in_custom_body_and_rule

  - reason: The backward of a static_pylayer fails if it is given one value twice.
    when: {version: 2.6.2}
    status: wrong
    symptom: dx in step 1
    cases: [custom_rule_of_one_value_passed_twice]

  - reason: The backward of batch_norm in a loop reads a freed tensor.
    when: {version: 2.6.2}
    status: error
    symptom: "*"
    cases: [batch_norm_in_while]

  - reason: The backward of batch_norm needs a gradient for both scale and bias.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (NotFound) Output(Scale@GRAD) and Output(Bias@GRAD) must be null or not be null at same time. But in compile"
    cases:
      - batch_norm_in_for
      - batch_norm_of_one_element_in_cond: "RuntimeError: (NotFound) No Input(Scale) found for BatchNormGrad operator. in compile"
      - batch_norm_per_place
      - batch_norm_second_order
      - batch_norm_skips_single_element
      - counts_in_a_backward_follow_the_size: "RuntimeError: (NotFound) No Input(Scale) found for BatchNormGrad operator. in compile"
      - inference_before_training_keeps_its_statistics: "RuntimeError: (NotFound) No Input(Scale) found for BatchNormGrad operator. in compile"
      - recompute_moves_statistics_once: "RuntimeError: (NotFound) No Input(Scale) found for BatchNormGrad operator. in compile"

  - reason: The executor cannot order a program with two readers.
    when: {version: 2.6.2}
    status: error
    symptom: "RuntimeError: (PreconditionNotMet) trace_order size should be equal to dependecy_count_. in step 1"
    cases: [rewind_restarts_one_reader, shorter_reader_ends_the_step]

  - reason: The gradient of pow's exponent is NaN at a base of zero.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - pow_gradient_of_exponent_at_base_zero: de in step 1

  - reason: The op that computed a table misreads its sparse gradient, with no fixed outcome.
    when: {version: 2.6.2}
    status: [wrong, error, crashed, timeout]
    symptom: "*"
    cases: [embedding_sparse_of_computed_table]

  - reason: The second derivative of a concat raises if one operand stops gradients.
    when: {version: 2.6.2}
    status: error
    cases:
      - second_derivative_of_concat_with_stopped_part: "KeyError: '@EMPTY@' in compile"

  - reason: What a loop of no trips captures has no gradient for the optimizer to read.
    when: {version: 2.6.2}
    status: error
    symptom: "*Error: *"
    cases:
      - adam_counts_steps_without_trips
      - momentum_coasts_through_idle_for
      - parameter_declared_in_while

  - reason: Writes that stand before a read op run even if the reader is empty.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - counter_waits_for_reader: state steps in step 2
      - loop_condition_waits_for_reader: state polls in step 2
      - reader_without_batches: state s in steps 1-2
      - slots_wait_for_reader: state w in steps 2-3
      - training_loop_waits_for_reader: state w, y in step 1; state w in step 2
      - write_between_two_reads: state last in step 2
      - write_on_place_waits_for_reader: state seen in step 2

  - reason: maximum, minimum, max and min drop NaN.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - max_and_min_of_non_finite_values: largest, smallest in step 1
      - maximum_and_minimum_of_nan: larger, smaller in step 1

  - reason: minimize inside a loop does not update the parameters as written.
    when: {version: 2.6.2}
    status: timeout
    cases:
      - minimize_until_converged: timeout in step 1

  - reason: minimize inside a loop does not update the parameters as written.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - minimize_in_for: state w in steps 1-2
      - minimize_in_loop_of_outer_loss: state w in step 1
      - minimize_in_loop_stops_at_carry: h, state w in step 1

  - reason: remainder and floor_divide are declared to have no gradient, and so cut a path.
    when: {version: 2.6.2}
    status: wrong
    cases:
      - divisor_of_floor_divide_has_a_path: no error in step 1
      - remainder_gradient: da, db in step 1

  - reason: where does not broadcast dynamic dimensions.
    when: {version: 2.6.2}
    status: error
    symptom: "ValueError: InvalidArgumentError: The dims of Inputs(Condition) and Inputs(X) should be same. But received in step 1"
    cases: [where_gradient_with_wider_dynamic_condition]
