"""Runs a model, written in ONNX's text syntax, on OpenVINO's CPU device."""

import multiprocessing

import numpy as np
import onnx
import openvino

HEADER = '<ir_version: 10, opset_import: ["" : 22]>'


def floats(values):
    return np.array(values, np.float32)


def run(text, *inputs):
    model = onnx.parser.parse_model(HEADER + text)
    onnx.checker.check_model(model, full_check=True)
    core = openvino.Core()
    read = core.read_model(model.SerializeToString())
    compiled = core.compile_model(read, "CPU", {"EXECUTION_MODE_HINT": "ACCURACY"})
    return [y.tolist() for y in compiled(list(inputs)).to_tuple()]


def error_of(text, *inputs):
    try:
        run(text, *inputs)
    except RuntimeError as error:
        return str(error)
    return "no error"


def exit_code_of(text, *inputs, seconds=60):
    """Of a process that runs the model: minus a signal's number, or None if it does not end."""
    process = multiprocessing.get_context("fork").Process(target=run, args=(text, *inputs))
    process.start()
    process.join(seconds)
    code = process.exitcode
    process.kill()
    return code
