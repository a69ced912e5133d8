import math

import pytest
import yaml
from pydantic import Field

from gradspec import LoadError
from gradspec.documents import tree
from gradspec.documents.document import Document, Strict
from gradspec.documents.storage import MAX_FILE_SIZE


@pytest.fixture(params=["CBaseLoader", "BaseLoader"], autouse=True)
def parser(request, monkeypatch):
    """Both parsers must agree, since PyYAML may be installed without libyaml."""
    if not hasattr(yaml, request.param):
        pytest.skip("PyYAML was built without libyaml")
    monkeypatch.setattr(tree, "_LOADER", getattr(yaml, request.param))


def refusal(text):
    with pytest.raises(LoadError) as caught:
        Document(text, "f.yaml")
    return caught.value


def test_scalars_mean_what_people_expect():
    meanings = {
        "1e-5": 1e-5,
        "1E5": 1e5,
        "-.5": -0.5,
        "2.": 2.0,
        "-0": -0.0,
        "+3": 3,
        "1_000": 1000,
        "9007199254740993": 9007199254740993,
        **dict.fromkeys(["nan", "NaN", ".nan", ".NaN"], math.nan),
        **dict.fromkeys(["inf", "+inf", ".inf", ".Inf"], math.inf),
        **dict.fromkeys(["-inf", "-.inf"], -math.inf),
        **dict.fromkeys(["~", "null", ""], None),
        "True": True,
        "false": False,
        "'1'": "1",
        **{word: word for word in ["on", "no", "y", "010", "1:30", "2024-01-02", "0x10", "="]},
    }
    read = {word: repr(Document(f"a: {word}", "f").data["a"]) for word in meanings}
    assert read == {word: repr(value) for word, value in meanings.items()}


def test_keys_are_always_names():
    data = Document("{on: 1, null: 2, true: 3, inf: 4, 5: 5}", "f").data
    assert list(data) == ["on", "null", "true", "inf", "5"]


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    text = "a: &a {x: 1, y: 2}\nb: &b {x: 3, z: 4}\nc: {y: 0, <<: [*a, *b]}"
    assert Document(text, "f").data["c"] == {"x": 1, "y": 0, "z": 4}


def test_document_markers_around_one_document_are_fine():
    assert Document("%YAML 1.1\n---\na: 1\n---\n", "f").data == {"a": 1}


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("a: 1\nb: 2\na: 3", 3, "duplicate key 'a'"),
        ("a: {b: 1,\n  'b': 2}", 2, "duplicate key 'b'"),
        ("a: 1\n---\nb: 2", 3, "second YAML document"),
        ("a:\n  b: !!python/object/apply:len [[]]", 2, "tags are not read"),
        ("a:\n\tb: 1", 2, "spaces, not tabs"),
        ("a:\n  b:\xa01\n  c: 2", 2, "no-break space"),
        ("a:\n\xa0\xa0b: 1", 2, "no-break space"),
        ("```yaml\na: 1\n```", 1, "Markdown fence"),
        ("a: 1\nabout: this: that", 2, "quote text"),
        ("a: [1, 2\nb: 3\n", 2, "from line 1"),
        ("a: 1\nb: {x:1}", 2, "space after its colon"),
        ("a: {x: 1,5}", 1, "a point, not a comma"),
        ("a: 1\nb: *c", 2, "'&c'"),
        ("a: &a [*a]", 1, "'&a'"),
        ("a: 1\n[b]: 2", 2, "a key must be a name"),
        ("a: {<<: 1}", 1, "merges a mapping"),
        ("a: 1\nb: 1e999", 2, "too large"),
        ("a: " + "9" * 5000, 1, "too large"),
        ("a: 1\nb: \x00", 2, "U+0000"),
        ("a: 1\nb: \ud800", 2, "U+D800"),
        ('a: 1\nb: "\\ud800"', 2, "invalid"),
        ('a: 1\nb: "\\UFFFFFFFF"', 2, "invalid"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_refusals_name_the_line_and_the_cause(text, line, cause):
    error = refusal(text)
    assert (error.file, error.line) == ("f.yaml", line)
    assert cause in error.cause
    assert str(error).replace("\n", "").isprintable()


def test_nesting_is_limited():
    assert Document("[" * 64 + "]" * 64, "f").data
    for text in ("[" * 65 + "]" * 65, "[" * 1_000_000, "- " * 1_000_000):
        assert "limit of 64" in refusal(text).cause


def test_nesting_through_aliases_is_limited():
    chain = ["a0: &a0 []", *(f"a{i + 1}: &a{i + 1} [*a{i}]" for i in range(100))]
    assert "limit of 64" in refusal("\n".join(chain)).cause


@pytest.mark.parametrize("level", ["[{0}, {0}, {0}]", "{{<<: [{0}, {0}], k{1}: [{0}, {0}]}}"])
def test_alias_expansion_is_limited(level):
    levels = [f"a{i + 1}: &a{i + 1} " + level.format(f"*a{i}", i) for i in range(25)]
    assert "aliases expand" in refusal("\n".join(["a0: &a0 {k: 1}", *levels])).cause


def test_file_size_is_limited(tmp_path):
    path = tmp_path / "big.yaml"
    with path.open("wb") as stream:
        stream.truncate(MAX_FILE_SIZE + 1)
    with pytest.raises(LoadError, match="limit of 16 MiB"):
        Document.read(path)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_encodings_and_line_ends_move_no_position(tmp_path, encoding, ending):
    path = tmp_path / "my cases.yml"
    path.write_bytes("é: |\n  梯度 😀\n  b\nz: [😀, 12]\n".replace("\n", ending).encode(encoding))
    document = Document.read(path)
    assert document.data == {"é": "梯度 😀\nb\n", "z": ["😀", 12]}
    node = document.node(["z", 1])
    assert (document.text[node.start : node.end], document.line(["z", 1])) == ("12", 4)


def test_a_legacy_encoding_is_refused_with_its_line(tmp_path):
    path = tmp_path / "f.yaml"
    path.write_bytes("a: 1\nb: café\n".encode("cp1252"))
    with pytest.raises(LoadError, match=r"f\.yaml:2: byte 0xe9 is not UTF-8"):
        Document.read(path)


class Engine(Strict):
    version: str
    retries: int = Field(0, ge=0, alias="max-retries")


class Config(Strict):
    engines: list[Engine]


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("{verison: a}", "unknown key 'verison'; did you mean 'version'?"),
        ("{version: 3.5}", "'version' must be text, but is 3.5; put it in quotes"),
        ("{}", "the key 'version' is missing"),
        ("5", "an item of 'engines' must be a mapping, but is 5"),
        (
            "{version: a, max-retries: -1}",
            "'max-retries' should be greater than or equal to 0, but is -1",
        ),
    ],
)
def test_model_faults_point_at_their_entry(entry, cause):
    document = Document(f"engines:\n  - version: b\n  - {entry}\n", "f")
    with pytest.raises(LoadError) as caught:
        document.validate(Config)
    assert (caught.value.line, caught.value.cause) == (3, cause)
