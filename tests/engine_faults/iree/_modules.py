"""Compiles a StableHLO module with IREE, for the CPU."""

from iree import compiler

FLAGS = (
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-input-demote-f64-to-f32=false",
)


def compiled(module):
    return compiler.compile_str(module, input_type="stablehlo", extra_args=FLAGS)


def error_of(module):
    try:
        compiled(module)
    except compiler.CompilerToolError as error:
        return str(error)
    return "no error"
