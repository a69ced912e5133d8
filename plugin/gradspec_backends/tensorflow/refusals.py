"""The errors by which TensorFlow states one of the language's, or a limit of its own."""

from gradspec import BadFeed, EndOfData, NoGradient, Unsupported
from gradspec.adapting import Refusal

REFUSALS = (
    Refusal("Binding inputs to tf.function failed", BadFeed, "the input signature refuses it"),
    Refusal("End of sequence", EndOfData, "a dataset's iterator is exhausted"),
    Refusal("Gradient explicitly disabled", NoGradient, "a gradient reached PreventGradient"),
    Refusal(
        "Input and output shapes of loop body do not match",
        Unsupported,
        "under XLA, the carries of a loop keep their shape",
    ),
    Refusal(
        "a compile-time constant",
        Unsupported,
        "under XLA, this shape cannot depend on a value",
    ),
    Refusal(
        # FakeParam is no op of the user's: the backward of a cond adds it for XLA's sake.
        r"No registered '(?!FakeParam)(\w+)' OpKernel for XLA",
        Unsupported,
        r"XLA has no kernel for \1, or none of this dtype",
    ),
    Refusal(
        "recompute_grad tried to transpose",
        Unsupported,
        "tf.recompute_grad has neither a second derivative nor forward mode",
    ),
)
