# What JAX is known not to pass. docs/engines/jax.md describes each cause.
# 0.12.2 is listed for the whole suite, and 0.10.2 for f32 and for all that uses parallel_do.
format: 1
suite: 2
pin: [version]
known:
  # Bugs
  - reason: Under shard_map, a cond on a varying predicate is typed as the same on every device.
    status: wrong
    cases:
      - all_sum_is_used_by_different_branches: dx in step 1
      - places_take_different_branches: dw in step 1
      - training_on_different_branches: state w in steps 1-2
  - reason: >-
      Under shard_map, a cond's backward sums over the devices inside each branch, so devices that
      take different branches wait for each other. XLA may abort first.
    status: [timeout, crashed]
    cases:
      - all_sum_of_different_branches
      - if_in_parallel_do
      - one_place_alone_uses_the_whole_value
      - places_branch_on_different_trips
  - reason: >-
      Under shard_map, a cond's backward sums over the devices inside each branch, so devices that
      take different branches wait for each other. XLA may abort first.
    status: [timeout, crashed]
    when: {version: ">0.10.2"}
    cases:
      - untaken_branch_on_one_place
  - reason: Under shard_map, vmap of a cond raises if a branch uses a value that all devices share.
    status: error
    symptom: "ValueError: pvary is a invariant->variant collective.*"
    cases:
      - rows_of_a_place_branch_on_a_shared_value
  - reason: The gradient of a shard_map inside another cannot be lowered.
    status: error
    symptom: "ValueError: Cannot lower jaxpr with verifier errors: in step 1"
    cases:
      - parallel_do_in_parallel_do
  - reason: The gradient of expm1 is its result plus 1, which is 0 in the tail.
    status: wrong
    when: {version: "0.10.2"}
    cases:
      - expm1_gradient_in_the_tail
  # Documented limits
  - reason: The carries of scan and while_loop keep their shape.
    status: unsupported
    cases:
      - carry_grows_from_empty
      - carry_grows_until_long_enough
      - carry_is_transposed
      - carry_shrinks_to_empty
      - carry_widens_by_broadcast
      - growing_carry
      - jvp_through_fed_count
      - second_derivative_of_growing_carry
      - shrinking_carry
      - vmap_in_while
  - reason: Both branches of lax.cond give one shape.
    status: unsupported
    cases:
      - branch_yields_an_empty_slice
      - branches_yield_different_sizes
      - gradient_of_branches_of_different_sizes
      - sequence_sum_after_branch
      - size_of_a_result_drives_the_next_branch
      - two_grads_over_inner_branches_of_different_sizes
  - reason: Inside a region, no shape can depend on a value.
    status: unsupported
    cases:
      - array_captured_by_nested_loops
      - array_is_new_each_trip
      - body_value_grows_with_index
      - call_broadcasts_to_a_fed_size
      - constant_predicate_beside_dynamic_branch
      - embedding_sparse_in_for_with_empty_trip
      - mask_shrinks_a_carry
      - rows_have_sizes_of_their_own
  - reason: There is no list type, and a buffer's rows need one static shape.
    status: unsupported
    cases:
      - array_elements_differ_in_size
      - array_read_of_unequal_elements
      - gradient_of_elements_of_different_sizes
      - unread_element_of_dynamic_size_gets_zeros
  - reason: Tracing refuses to index an empty axis, even in a region that does not run.
    status: unsupported
    cases:
      - embedding_sparse_in_while
  - reason: while_loop has only forward mode, and custom_vjp only reverse mode.
    status: unsupported
    cases:
      - custom_rule_in_while
  - reason: JAX builds no backward for while_loop.
    status: unsupported
    cases:
      - append_backward_prunes_in_while[ops]
      - grad_prunes_in_while[ops]
      - loop_condition_gets_no_backward[ops]
      - minimize_prunes_in_while[ops]
      - paths_are_static_in_loops[ops]
      - usefulness_needs_three_trips[ops]
  - reason: A value inside a region cannot be an argument of jax.vjp.
    status: unsupported
    cases:
      - re_enabled_value_in_branch[ops]
  # Design choices
  - reason: An op's rule is looked up while tracing, before anything is pruned.
    status: error
    symptom: "NoGradient: no JVP rule for 'opaque' in step 1"
    cases:
      - call_result_off_the_path_needs_no_rule
      - opaque_behind_argmax
      - opaque_feeds_only_a_write
      - opaque_flagged_in_for
      - opaque_in_unused_carry
      - opaque_stopped_after_loop
      - opaque_two_regions_down
      - recompute_result_off_the_path_needs_no_rule
      - stop_gradient_at_top_level
      - stop_gradient_in_parallel_do
      - stopped_after_leaving_branch
      - unused_region_result_needs_no_rule
      - vmap_result_off_the_path_needs_no_rule
