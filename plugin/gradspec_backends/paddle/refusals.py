"""What Paddle's errors mean in the language."""

from gradspec import BadFeed, EndOfData, NoGradient, Unsupported
from gradspec.adapting import Refusal

EMPTY_TENSOR = (
    "shape of broadcast_to must be positive",
    "Tensor need be reduced must not empty",
    "argmin/argmax input numel must > 0",
    "dims size must not be equal 0",
    "X's capacity = 0",
    "SizeToAxis of softmax is 0",
    r"The size of Op\(Conv\) inputs should not be 0",
    "expected to be -1 or a positive number, but received 0",
    "for expand_v2 op must be greater than 0, but the value given is 0",
    r"The length of Input\(Index\) can't be 0",
)
"""How the ops of Paddle 2 refuse a tensor of no elements."""

LIMITS = {
    # These are Paddle's backward ops. One of them is `opaque`, which the language gives no rule.
    r"op '\w+\.(?!sinh_grad)(\w+_grad|tensor_to_array)' has no grad op": r"no gradient rule for \1",
    r"operator (?!sinh_grad)(\w+)'s GradOpMaker": r"no gradient rule for \1",
    r"backward function id of pylayer op": "no gradient rule for a PyLayer's backward",
    r"type error for op: (\w+),.*?\bdtype: (?!Undefined)(\w+)": r"no \2 kernel for \1",
    r"type of '\w+' in (\w+) must be .*? received (?!Undefined)(\w+)": r"no \2 kernel for \1",
    r"with key \(\w+, \S+, (?!Undefined)(\w+)\) of kernel `(\w+)`": r"no \1 kernel for \2",
    r"The kernel `(\w+)` is not registered": r"no kernel for \1",
    r"no kernels which are registered in the (\w+)": r"no kernel for \1 in this dtype",
    r"Operator \((\w+)\) does not have kernel": r"no kernel for \1 in this dtype",
    r"Value 22 is not in enum container": "an op's dtype cannot be bfloat16",
    r"float16 can only be used on GPU": "an op takes float16 only on a GPU",
    r"Scale input should be of float type": "batch_norm takes no float16 statistics",
    r"grad grad only supports avgpool": "no gradient rule for max pooling's gradient",
    r"'epsilon' .*?0\.001": "a normalization's epsilon may be at most 0.001",
    r"Input tensor ?array size should > 0": "an array of no elements cannot be stacked",
    r"The step should be less than 0 while start > end": "arange takes no start past its end",
    r"outputs contain duplicate tensor": "paddle.grad takes each target once",
    "|".join(EMPTY_TENSOR): "an op takes no empty tensor",
}
"""The errors by which Paddle states a limit of its own."""

REFUSALS = [
    *(Refusal(pattern, Unsupported, reason) for pattern, reason in LIMITS.items()),
    Refusal(r"sinh_grad(' has no grad op|'s GradOpMaker)", NoGradient, "an op has no grad op"),
    Refusal("There is no next data", EndOfData, "the read op found its queue closed"),
    Refusal("The fed Variable .* should have dimensions", BadFeed, "the executor refused a shape"),
]
