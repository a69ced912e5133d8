"""Backends of torch.compile, as a vendor would write them. Some have a fault planted in loops."""

import torch
from functorch.compile import make_boxed_func
from torch._dynamo.backends.common import aot_autograd

LOOPS = ("while_loop", "while_loop_stack_output", "scan")


def loop_bodies(module):
    for node in module.graph.nodes:
        if node.op == "call_function" and node.target.__name__ in LOOPS:
            functions = (arg for arg in node.args if isinstance(arg, torch.fx.Node))
            yield from (getattr(module, function.target) for function in functions)


def run_as_it_is(module, example_inputs):
    return make_boxed_func(module.forward)


def add_for_mul_in_loops(module, example_inputs):
    for body in loop_bodies(module):
        for node in body.graph.find_nodes(op="call_function", target=torch.ops.aten.mul.Tensor):
            node.target = torch.ops.aten.add.Tensor
        body.recompile()
    return make_boxed_func(module.forward)


sound = aot_autograd(fw_compiler=run_as_it_is, bw_compiler=run_as_it_is)
faulty_forward = aot_autograd(fw_compiler=add_for_mul_in_loops, bw_compiler=run_as_it_is)
faulty_backward = aot_autograd(fw_compiler=run_as_it_is, bw_compiler=add_for_mul_in_loops)


def forward_only(module, example_inputs):
    return module.forward


def drops_autograd(module, example_inputs):
    return torch.no_grad()(module.forward)


def declines(module, example_inputs):
    """torch.compile takes this error as a reason to run the function in Python."""
    raise torch._subclasses.fake_tensor.DataDependentOutputException(torch.ops.aten.item.default)
