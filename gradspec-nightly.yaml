# What `gradspec nightly` runs in this repository. `make nightly` builds the environments first.
format: 1
backends:
  reference: {}
  jax: {python: .venvs/jax-newest/bin/python}
  jax-oldest:
    backend: jax
    python: .venvs/jax/bin/python
    suite_args: [--gradspec-feature=f32, --gradspec-feature=parallel_do]
  torch: {options: {api: public}}
  torch-quick: {backend: torch}
  torch-aot-eager:
    backend: torch
    options: {compiler: aot_eager}
    suite_args: [--gradspec-timeout=180, --gradspec-sample=5]
  torch-inductor:
    backend: torch
    options: {compiler: inductor}
    suite_args: [--gradspec-timeout=300, --gradspec-sample=100]
  tensorflow: {python: .venvs/tensorflow/bin/python}
  tensorflow-xla:
    backend: tensorflow
    python: .venvs/tensorflow/bin/python
    options: {jit_compile: "true"}
    suite_args: [--gradspec-sample=4]
  tensorflow-tape:
    backend: tensorflow
    python: .venvs/tensorflow/bin/python
    options: {gradients: tape}
    suite_args: [--gradspec-sample=4]
  paddle: {python: .venvs/paddle/bin/python, suite_args: [--gradspec-timeout=15]}
  paddle2: {backend: paddle, python: .venvs/paddle2/bin/python, suite_args: [--gradspec-timeout=15]}
  paddle-to-static:
    backend: paddle
    python: .venvs/paddle/bin/python
    options: {mode: to_static}
    suite_args: [--gradspec-timeout=15, --gradspec-feature=f32, --gradspec-sample=2]
  paddle-prim:
    backend: paddle
    python: .venvs/paddle/bin/python
    options: {mode: prim}
    suite_args: [--gradspec-timeout=15, --gradspec-feature=f32, --gradspec-sample=2]
  onnxruntime: {python: .venvs/onnxruntime/bin/python}
  openvino: {python: .venvs/openvino/bin/python, suite_args: [--gradspec-timeout=15]}
  iree: {python: .venvs/iree/bin/python, suite_args: [--gradspec-sample=25]}
