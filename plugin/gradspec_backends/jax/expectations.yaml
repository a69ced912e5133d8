format: 1
suite: 1
pin: [version]
known:
  - reason: an op's rule is looked up before pruning, so stopping or dropping its result is not enough
    status: error
    when: {version: "0.10.2"}
    cases:
      - opaque_behind_argmax
      - opaque_feeds_only_a_write
      - opaque_flagged_in_for
      - opaque_in_unused_carry
      - opaque_stopped_after_loop
      - opaque_two_regions_down
      - stop_gradient_at_top_level
      - stop_gradient_in_parallel_do
      - stopped_after_leaving_branch
  - reason: indexing an empty tensor is refused while tracing, even in a loop that takes no trip
    status: error
    when: {version: "0.10.2"}
    cases:
      - embedding_sparse_in_while
  - reason: with XLA's optimizer and its fusion emitters both off, the gradient of min is lost
    status: [wrong, passed]
    when: {version: "0.10.2"}
    cases:
      - min_of_a_fused_operand
  - reason: JAX builds no backward for while_loop
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - append_backward_prunes_in_while[ops]
      - grad_prunes_in_while[ops]
      - loop_condition_gets_no_backward[ops]
      - minimize_prunes_in_while[ops]
      - paths_are_static_in_loops[ops]
      - usefulness_needs_three_trips[ops]
  - reason: a value inside a region cannot be an argument of jax.vjp
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - re_enabled_value_in_branch[ops]
  - reason: both branches of lax.cond give one shape
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - branches_yield_different_sizes
      - gradient_of_branches_of_different_sizes
      - sequence_sum_after_branch
      - two_grads_over_inner_branches_of_different_sizes
  - reason: inside a region, no shape can depend on a value
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - array_captured_by_nested_loops
      - array_is_new_each_trip
      - body_value_grows_with_index
      - embedding_sparse_in_for_with_empty_trip
  - reason: no list type, and a buffer's rows need one static shape
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - array_elements_differ_in_size
      - array_read_of_unequal_elements
      - gradient_of_elements_of_different_sizes
  - reason: on one device, each place has a backward of its own
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - append_backward_prunes_in_parallel_do[ops]
      - grad_prunes_in_parallel_do[ops]
      - minimize_prunes_in_parallel_do[ops]
      - re_enabled_shard[ops]
      - skip_vjp_before_first_parameter[ops]
      - unused_parallel_result_is_pruned[ops]
  - reason: the carries of scan and while_loop keep their shape
    status: unsupported
    when: {version: "0.10.2"}
    cases:
      - carry_grows_from_empty
      - carry_grows_until_long_enough
      - carry_is_transposed
      - carry_shrinks_to_empty
      - carry_widens_by_broadcast
      - growing_carry
      - second_derivative_of_growing_carry
      - shrinking_carry
