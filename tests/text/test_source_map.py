import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.text.source_map import JoinedText
from fairveil.text.spans import Edit, apply_edits


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Zoe Lee", ["Ask Zoe", " Lee", "", " now"]),
        ("ENTNAME", ["Ask ENTNAME", "", "", " now"]),
    ],
)
def test_a_name_may_span_several_pieces(new, expected):
    joined = JoinedText(["Ask Ma", "ria Oka", "", "for now"])
    assert joined.text == "Ask Maria Okafor now"
    assert joined.new_pieces([Edit(4, 16, new)]) == expected


def test_a_gap_is_read_but_never_written():
    joined = JoinedText(["Ask Maria", "Okafor."], [" "])
    assert joined.text == "Ask Maria Okafor."
    assert joined.new_pieces([Edit(4, 16, "Zoe Lee")]) == ["Ask Zoe", "Lee."]


@settings(deadline=None, max_examples=200, derandomize=True)
@given(st.lists(st.text("ab \0", max_size=4), min_size=1), st.text("xy ", max_size=5), st.data())
def test_the_new_pieces_spell_the_new_text(pieces, new, data):
    joined = JoinedText(pieces)
    bounds = st.integers(0, len(joined.text))
    edits = [Edit(*sorted([data.draw(bounds), data.draw(bounds)]), new)]
    assert "".join(joined.new_pieces(edits)) == apply_edits(joined.text, edits)
