"""What runs in a step: generated code, kernels, and the values that they pass around."""
