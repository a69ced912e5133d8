format: 1
backends:
  acme:
    backend: starter.py:AcmeBackend
    device: cpu
    timeout: 30
    isolation: case
    expectations: none
    baseline: none
    suite_args: [mine.yaml]
    benchmark_args: [mine.yaml, --benchmark-max-time=0.05]
