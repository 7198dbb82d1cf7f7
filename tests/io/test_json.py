import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import HELD_RECORDS, Selection
from fairveil.io.source import open_source
from fairveil.io.storage import decoding

TEXTS = st.text(max_size=8).map(lambda text: "x" + text)
# Longer numbers are scanned, as test_typed_values.py shows.
NUMBERS = st.integers(max_value=999_999) | st.floats(max_value=999_999, allow_nan=False)
VALUES = st.recursive(
    st.none() | st.booleans() | NUMBERS | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=10,
)


def only_texts(change):
    """A pair of small numbers is read too, since it may be offsets."""
    return lambda text: change(text) if text.startswith("x") else text


def mapped(value, change):
    if isinstance(value, dict):
        return {key: mapped(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [mapped(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


@settings(deadline=None, max_examples=50)
@given(VALUES, TEXTS, st.booleans(), st.sampled_from([None, 2]), st.sampled_from([3, 7, 4096]))
def test_any_document_round_trips(rewrite, value, new, is_ascii, indent, chunk):
    value = {"before": value, "data": [{"x": value}, value], "after": value}
    content = json.dumps(value, ensure_ascii=is_ascii, indent=indent)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", chunk)
        patch.setattr("fairveil.text.structure.values._LOOKAHEAD", 0)
        assert rewrite("a.json", content).text == content
        changed = rewrite("a.json", content, only_texts(lambda text: text + new))
    assert json.loads(changed.text) == mapped(value, lambda text: text + new)


@settings(deadline=None, max_examples=50)
@given(st.lists(VALUES, max_size=4), TEXTS, st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_any_lines_round_trip(rewrite, values, new, is_ascii, ending):
    content = "".join(json.dumps(value, ensure_ascii=is_ascii) + ending for value in values)
    assert rewrite("a.jsonl", content).text == content
    changed = rewrite("a.jsonl", content, only_texts(lambda _: new))
    parsed = [json.loads(line) for line in changed.data.splitlines()]
    assert parsed == mapped(values, lambda _: new)


def test_literals_escapes_and_duplicate_keys_keep_their_spelling(rewrite, hide):
    content = (
        '\ufeff{"a" : "Maria","a":"Maria\\/\\u00E9\\ud83d", "n":[1.10,1E5,-0,NaN,-Infinity]}\r\n\n'
        f'{{"Bob":"é \\"Maria\\"","big":{"9" * 5000}}}'
    )
    assert rewrite("a.jsonl", content, hide).text == hide(content)


def test_an_escaped_name_is_seen(rewrite, hide):
    assert rewrite("a.jsonl", '{"a":"M\\u0061ria"}', hide).text == '{"a":"X"}'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "unknown"])
@pytest.mark.parametrize("layout", ["{0}\n{0}\n", "[{0},\n{0}]", "{0}{0}"])
def test_records_are_the_same_in_every_layout(rewrite, name, layout):
    content = layout.format('{"id": 1, "messages": [{"content": "Hi"}]}')
    assert rewrite(name, content).cells == [{"messages[0].content": "Hi"}] * 2


@pytest.mark.parametrize("column", ["text", "data.text"])
def test_an_object_may_wrap_the_records(rewrite, column):
    content = '{"by": "Ann", "data": [{"text": "a", "x": "b"}, {"text": "c"}], "v": "Bob"}'
    cells = rewrite("a.json", content, columns=(column, "v")).cells
    assert cells == [{}, {"text": "a"}, {"text": "c"}, {"v": "Bob"}]


@pytest.mark.parametrize(
    "broken",
    ['{"a": "Maria', '{"a": "Maria"', '{"a": Maria}', "Maria", "[" * 5000, "[" * 990 + "]" * 990],
    ids=len,
)
def test_a_broken_line_gives_its_number_and_no_text(rewrite, broken):
    content = '{"a": "fine"}\n' * 20_000 + broken + '\n{"a": 1}\n'
    with pytest.raises(FairveilError, match="line 20,001 ") as caught:
        rewrite("a.jsonl", content)
    assert "Maria" not in str(caught.value)
    assert not isinstance(caught.value.__context__, json.JSONDecodeError)


@pytest.mark.parametrize("content", ['[{"a": 1}', '[{"a": 1} {"a": 2}]', '{"d": [{"a": 1}]'])
def test_a_broken_document_is_refused(rewrite, content):
    with pytest.raises(FairveilError, match="line 1 "):
        rewrite("a.json", content)


@pytest.mark.parametrize("count", [3, HELD_RECORDS * 4])
def test_a_mistyped_column_lets_no_record_out(tmp_path, count):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "Maria"}\n' * count)
    with open_source(path, Selection(columns=("txet",))) as source:
        with pytest.raises(FairveilError, match="did you mean 'text'"):
            next(source.documents())
        assert count == 3 or source.progress() < 0.5


def test_a_column_may_be_missing_from_the_first_records(rewrite):
    content = '{"id": 1}\n{"note": "Maria"}\n'
    assert rewrite("a.jsonl", content, columns=("note",)).cells == [{}, {"note": "Maria"}]


def test_a_huge_record(rewrite, hide):
    content = json.dumps({"text": "Maria\n" * 800_000, "tags": ["Maria"] * 20_000}) + "\n"
    assert rewrite("a.jsonl", content, hide).text == hide(content)


def test_a_broken_array_on_one_line_gives_the_element(rewrite):
    with pytest.raises(FairveilError, match="element 3 "):
        rewrite("a.json", '[{"a": 1}, {"a": 2}, {"a": Maria}]')
