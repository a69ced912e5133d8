adam_in_full_precision:
  about: Adam's first step has the length of its rate, to the precision of f64, with the default betas.
  rules: [optimizer.update, op.literal]
  program: |
    w = parameter(float[2], init=[1, -2])
    minimize(sum(w * w), adam(0.25, eps=0))
  dtypes: [f64]
  steps:
    - state: {w: [0.75, -1.75]}
