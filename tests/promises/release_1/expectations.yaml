# What acme is known not to pass. Any other outcome, a better one too, fails the run.
# `pytest --backend=acme --gradspec-update` rewrites this file, and keeps your reasons.
format: 1
suite: 1
known:
  - status: unsupported
    reason: Declined in Backend.unsupported.
    features:
      - bf16
      - f16
      - gradient
      - parallel_do
      - ragged
  - status: unsupported
    reason: No lowering yet.
    features:
      - avg_pool2d
      - batch_norm
      - conv2d
      - cross_entropy
      - cumulative_sum
      - dropout
      - embedding
      - gelu
      - layer_norm
      - max_pool2d
      - one_hot
      - smooth_l1
