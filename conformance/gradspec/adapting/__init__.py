"""The kit for adapter authors. Each rewrite removes a construct that some engines lack.

A rewrite takes a program and gives one that means the same, so rewrites compose:

    step = thread_effects(unroll_places(expand_minimize(program)))
    function = Tracer(outline_gradients(step.program)).call

These names and those of `gradspec` are public; the modules below this package are not.
"""

from gradspec.adapting.buffers import buffer_arrays
from gradspec.adapting.driver import PureExecutable
from gradspec.adapting.optimizers import expand_minimize
from gradspec.adapting.places import unroll_places
from gradspec.adapting.purity import PureStep, thread_effects
from gradspec.adapting.refusals import Refusal, translating
from gradspec.adapting.replay import outline_gradients
from gradspec.adapting.rewriter import Rewriter
from gradspec.analysis.aliases import view_bases
from gradspec.analysis.effects import written_states
from gradspec.analysis.paths import differentiated_values, requests_inner_leaf
from gradspec.errors import Crashed
from gradspec.ir.signature import Operand, Signature
from gradspec.ir.types import numpy_dtype
from gradspec.walker import fed_arrays, merge_index, merge_sizes

__all__ = [
    "Crashed",
    "Operand",
    "PureExecutable",
    "PureStep",
    "Refusal",
    "Rewriter",
    "Signature",
    "buffer_arrays",
    "differentiated_values",
    "expand_minimize",
    "fed_arrays",
    "merge_index",
    "merge_sizes",
    "numpy_dtype",
    "outline_gradients",
    "requests_inner_leaf",
    "thread_effects",
    "translating",
    "unroll_places",
    "view_bases",
    "written_states",
]
