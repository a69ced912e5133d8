format: 1
suite: 1
pin: [version]
known:
  # Limits
  - status: unsupported
    reason: ONNX Runtime has no autodiff.
    features: [gradient]
  - status: unsupported
    reason: The CPU provider has no float64 kernel for Conv, AveragePool or Erf.
    features: [conv2d, avg_pool2d, gelu]
    when: {version: "1.32.0", device: cpu, dtype: f64}
  - status: unsupported
    reason: The CPU provider has almost no arithmetic in bfloat16.
    features: [bf16]
    except:
      - embedding_of_any_rank
      - isnan_and_isfinite
      - layer_norm_of_the_last_axis
      - permute_dims_in_a_cycle
    when: {version: "1.32.0", device: cpu, dtype: bf16}

  # Faults, each with a script in tests/engine_faults/onnxruntime
  - status: [wrong, passed]
    reason: >-
      When a branch yields one value twice, If leaves one output unwritten. The case passes when
      that memory happens to hold the right value.
    cases: [value_yielded_twice_forward]
    when: {version: "1.32.0"}
  - status: wrong
    reason: Loop's iteration number, yielded as a carry, goes on counting.
    cases: [index_becomes_a_carry_forward]
    when: {version: "1.32.0"}
  - status: wrong
    reason: Pow rounds an int64 result to 53 bits.
    cases: [pow_of_integers]
    when: {version: "1.32.0"}
  - status: wrong
    reason: ReduceMax and ReduceMin pass over a NaN that is not the first element.
    cases: ["max_and_min_of_non_finite_values[f32]"]
    when: {version: "1.32.0"}
  - status: wrong
    reason: An input of rank 0 accepts a feed of another rank.
    cases: [feed_of_wrong_rank]
    when: {version: "1.32.0"}
