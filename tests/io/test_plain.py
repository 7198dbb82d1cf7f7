import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.io.plain import LONGEST_PARAGRAPH
from fairveil.io.storage import decoding


@settings(deadline=None)
@given(
    text=st.text("aé😀 \t\r\n\x0c\u2028"),
    encoding=st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]),
    chunk=st.sampled_from([1, 3, 4096]),
)
def test_any_text_round_trips(rewrite, text, encoding, chunk):
    content = ("\ufeff" + text).encode(encoding)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "CHUNK_BYTES", chunk)
        assert rewrite("a.txt", content).data == content
        changed = rewrite("a.txt", content, str.upper)
    assert changed.data.decode(encoding) == "\ufeff" + text.upper()


def test_a_record_is_a_paragraph(rewrite):
    result = rewrite("a.txt", "\nDear Ann,\r\nhello.\r\n \r\n\r\nBye\n")
    assert result.cells == [{"text": "Dear Ann,\r\nhello."}, {"text": "Bye"}]


def test_an_endless_paragraph_is_cut_between_lines(rewrite):
    line = "Maria Okafor called."
    result = rewrite("a.txt", f"{line}\n" * (LONGEST_PARAGRAPH // 10))
    assert len(result.rows) == 3
    assert {part for row in result.cells for part in row["text"].split("\n")} == {line}
