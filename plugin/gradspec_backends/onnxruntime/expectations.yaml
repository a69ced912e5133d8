format: 1
suite: 2
pin: [version]
known:
  # Limits
  - status: unsupported
    reason: These test an autodiff, and the engine has none.
    features: [no_gradient, op_counts]
  - status: unsupported
    reason: ONNX has no sequence of bf16.
    cases:
      - array_in_half_precision[bf16]
  - status: unsupported
    reason: The CPU provider has no f64 kernel for Conv, AveragePool or Erf.
    features: [conv2d, avg_pool2d, gelu]
    except:
      - avg_pool2d_gradient[f64]
      - conv2d_depthwise_gradient[f64]
      - conv2d_gradient[f64]
      - conv2d_gradient_with_leftover_rows[f64]
      - conv2d_gradient_with_padding_and_dilation[f64]
      - pooling_gradient_with_padding_above_half[f64]
    when: {version: "1.32.0", device: cpu, dtype: f64}
  - status: unsupported
    reason: The CPU provider has almost no arithmetic in bf16.
    features: [bf16]
    except:
      - avg_pool2d_gradient[bf16]
      - conv2d_gradient[bf16]
      - cross_entropy_gradient[bf16]
      - embedding_gradient[bf16]
      - embedding_of_any_rank[bf16]
      - embedding_sparse_with_repeated_ids[bf16]
      - isnan_and_isfinite[bf16]
      - layer_norm_gradient[bf16]
      - layer_norm_of_the_last_axis[bf16]
      - permute_dims_in_a_cycle[bf16]
      - take_gradient_with_repeated_indices[bf16]
    when: {version: "1.32.0", device: cpu, dtype: bf16}

  # Bugs, each with a script in tests/engine_faults/onnxruntime
  - status: [wrong, passed]
    reason: >-
      When a branch yields one value twice, If leaves one output unwritten. The case passes when
      that memory happens to hold the right value.
    symptom: "*"
    cases:
      - same_value_yielded_twice
      - value_yielded_twice_forward
    when: {version: "1.32.0"}
  - status: wrong
    reason: "Loop's iteration number, yielded as a carry, goes on counting."
    cases:
      - index_becomes_a_carry: dx, last, y in step 1
      - index_becomes_a_carry_forward: last, y in step 1
    when: {version: "1.32.0"}
  - status: wrong
    reason: ReduceMax and ReduceMin pass over a NaN that is not the first element.
    symptom: largest, smallest in step 1
    cases:
      - max_and_min_of_non_finite_values[f32]
    when: {version: "1.32.0"}
  - status: wrong
    reason: An optimizer removes an Expand from one row to none.
    symptom: y in step 1
    cases:
      - broadcast_to_no_rows_feeds_an_op[f32]
    when: {version: "1.32.0"}
  - status: error
    reason: Once one If is folded, the shapes in a branch that can never run are checked.
    symptom: "Fail: [ONNXRuntimeError] : _ : FAIL : Node () Op (Mul) [ShapeInferenceError] Incompatible dimensions in compile"
    cases:
      - constant_predicate_beside_dynamic_branch[f32]
    when: {version: "1.32.0"}
  - status: wrong
    reason: An input of rank 0 accepts a feed of another rank.
    symptom: no error in step 3
    cases:
      - feed_of_wrong_rank
    when: {version: "1.32.0"}

  # Design choices
  - status: wrong
    reason: Pow rounds an int64 result to 53 bits.
    symptom: y in step 1
    cases:
      - pow_of_integers[f32]
    when: {version: "1.32.0"}
  - status: wrong
    reason: Sigmoid in f32 keeps an absolute accuracy only, and is 0 far below zero.
    symptom: dx, y in step 1
    cases:
      - sigmoid_gradient_in_the_lower_tail[f32]
    when: {version: "1.32.0"}
