"""Holds the expected values of cases/models to the same models in eager torch."""

import numpy as np
import pytest

from gradspec.case import DEFAULT_TOLERANCES
from gradspec.casefile import case_files, load_file
from gradspec.suite import suite_root
from models.torch_models import MODELS, train

# torch must use only this share of the tolerance, so that the rest is left to other engines.
SHARE = 0.2


@pytest.fixture(scope="module")
def cases():
    """The cases of precision.yaml are no named models, and have tolerances of their own."""
    files = [file for file in case_files(suite_root() / "models") if file.stem != "precision"]
    return {case.name: case for file in files for case in load_file(file)}


def test_each_model_case_has_a_torch_model(cases):
    assert cases.keys() == MODELS.keys()


@pytest.mark.parametrize("dtype", ["f32", "f64"])
@pytest.mark.parametrize("name", MODELS)
def test_case_expects_what_torch_gives(cases, name, dtype):
    [variant] = (variant for variant in cases[name].variants if variant.name == dtype)
    rtol, atol = (bound * SHARE for bound in DEFAULT_TOLERANCES[dtype])
    assert len(variant.steps) >= 3 and variant.steps[-1].state
    for step, (outputs, state) in zip(variant.steps, train(name, variant), strict=True):
        for wanted, actual in (step.fetch, outputs), (step.state, state):
            for key, expected in wanted.items():
                assert actual[key].shape == expected.value.shape
                np.testing.assert_allclose(actual[key], expected.value, rtol, atol, err_msg=key)
