"""Edits that keep the rest of a YAML text as it was."""

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from gradspec.documents.document import Document
from gradspec.documents.edits import Draft
from gradspec.documents.storage import read_text, write_edited


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        ("a: [x, y,  z]  # All.", ["y", "z", "w"], "a: [y,  z, w]  # All.\n"),
        ("a: [x,  # Ex.\n    y,  # Why.\n    z]\n", ["x", "z"], "a: [x,  # Ex.\n    z]\n"),
        ("a:\n- x\n# Why.\n- y\n# End.\n", ["w", "y", "z"], "a:\n- w\n# Why.\n- y\n- z\n# End.\n"),
        ("a: x\nb: 1\n", ["x", "y"], "a:\n  - x\n  - y\nb: 1\n"),
        ("a: []  # None.\n", ["x"], "a:\n  - x  # None.\n"),
        ("a:\nb: 1\n", ["x"], "a:\n  - x\nb: 1\n"),
        ("a:\n  - x\nb: 1\n", [], "a: []\nb: 1\n"),
        ("a:\r  - x\r", ["x", "nan", "1"], 'a:\r  - x\r  - "nan"\r  - "1"\r'),
        ("a:\n  - |\n    # x\n\nb: 1\n", ["# x\n", "y"], "a:\n  - |\n    # x\n  - y\n\nb: 1\n"),
        ("a: &s [x]\nb: *s\n", ["y"], "a: &s [y]\nb:\n  - x\n"),
        ("b: &s [x]\nc: *s\na: *s\n", ["y"], "b: &s [x]\nc: *s\na:\n  - y\n"),
        ("{a: [x], b: 1}\n", ["x", "y[0]"], '{a: [x, "y[0]"], b: 1}\n'),
    ],
)
def test_a_list_is_edited_in_place(before, wanted, after):
    draft = Draft(before, "f")
    if isinstance(draft.data["a"], list):
        draft.data["a"][:] = wanted
    else:
        draft.data["a"] = wanted
    text = draft.text()
    assert Document(text, "f").data["a"] == wanted
    assert text == after


WORDS = st.text("ab1 :#-,[]{}'\"?*&é\n\x1b", max_size=4) | st.integers(0, 2)
KEYS = st.sampled_from(["k", "l", "m", "n[1]"])
VALUES = st.recursive(
    WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner), max_leaves=8
)


def containers(value):
    if isinstance(value, dict | list):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from containers(part)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(VALUES, st.sampled_from([True, False, None]), st.data())
def test_any_change_to_any_layout_reads_back(value, flow_style, data):
    text = yaml.safe_dump({"a": value, "b": value}, default_flow_style=flow_style, width=30)
    draft = Draft(text, "f")
    for _ in range(data.draw(st.integers(1, 3))):
        part = data.draw(st.sampled_from(list(containers(draft.data))))
        keys = list(part) if isinstance(part, dict) else range(len(part))
        if keys and part is not draft.data and data.draw(st.booleans()):
            del part[data.draw(st.sampled_from(keys))]
        elif isinstance(part, dict):
            part[data.draw(KEYS)] = data.draw(VALUES)
        else:
            part.insert(data.draw(st.integers(0, len(part))), data.draw(VALUES))
    assert Document(draft.text(), "f").data == draft.data


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_an_edited_file_keeps_its_encoding(tmp_path, encoding):
    path = tmp_path / "f.yaml"
    path.write_bytes("a: é\r\n".encode(encoding))
    write_edited(path, read_text(path).replace("a", "b"))
    assert path.read_bytes() == "b: é\r\n".encode(encoding)
