"""The suite catches every faulty engine, with cases about its fault and not with all the rest."""

import re

import pytest
from update_faults import PAGE, catching, is_about

from gradspec.suite import load_suite, rules
from gradspec_backends.faulty import FAULTS, Faulty

SAMPLE = 20


@pytest.fixture(scope="module")
def cases():
    return {case.name: case for case in load_suite()}


def documented_catchers(fault):
    [row] = re.findall(rf"^\| `{fault.name}` .*", PAGE.read_text("utf-8"), re.MULTILINE)
    assert fault.about in row
    return re.findall(r"`(\w+)`", row.split("|")[-2])


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_the_cases_that_the_docs_name_are_about_the_fault_and_catch_it(fault, cases):
    assert set(fault.breaks) <= rules().keys()
    named = [cases[name] for name in documented_catchers(fault)]
    assert named, "no case about this fault catches it"
    assert all(is_about(case, fault) for case in named)
    assert list(catching(fault, named)) == named


@pytest.mark.parametrize("fault", FAULTS.values(), ids=FAULTS)
def test_most_other_cases_pass(fault, cases):
    others = [case for case in cases.values() if not is_about(case, fault)]
    sample = others[:: len(others) // SAMPLE]
    assert len(list(catching(fault, sample))) < len(sample) / 3


def test_an_unknown_fault_names_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'zero_trips_give_zero'"):
        Faulty(fault="zero_trips_gives_zero")
