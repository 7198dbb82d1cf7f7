import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairveil.text.sentences import split_sentences
from fairveil.text.spans import Edit, Span, apply_edits
from fairveil.text.words import fold, normalise, tokenize


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("contactMarisa", ["contact", "Marisa"]),
        ("MrTONY", ["Mr", "TONY"]),
        ("JONESThe", ["JONES", "The"]),
        ("FRANCOISEan accountant", ["FRANCOISE", "an", "accountant"]),
        ("McKay McDONALD DeShawn", ["McKay", "McDONALD", "DeShawn"]),
        ("Zoe\u0301 Ok\u00adafor", ["Zoe\u0301", "Ok\u00adafor"]),
        ("Ada=2CMy&nbsp;son", ["Ada", "=2C", "My", "&nbsp;", "son"]),
        ("O'Hara2\r\n\r\n王明", ["O", "'", "Hara", "2", "\n\r\n", "王", "明"]),
        ("マリーさんと김민수王", [*"マリーさんと", "김민수", "王"]),
    ],
)
def test_tokens(text, forms):
    assert tokenize(text).forms == forms


@given(st.text())
def test_tokens_cover_all_but_blanks_at_their_own_offsets(text):
    tokens = tokenize(text)
    assert [text[a:b] for a, b in zip(tokens.starts, tokens.ends, strict=True)] == tokens.forms
    assert "".join("".join(tokens.forms).split()) == "".join(text.split())
    assert all(normalise(form) and fold(normalise(form)) for form in tokens.forms)


@given(st.text(st.characters(codec="ascii")) | st.text("McDaNsLe=2C&; \n"))
def test_ascii_is_split_like_any_text(text):
    assert [*tokenize(text + " .").forms, "é"] == tokenize(text + " .é").forms


def test_a_passage_parts_glued_words_and_keeps_punctuation_close():
    tokens = tokenize("askAda, please")
    assert "".join(tokens.passage(tokens.forms)) == " ask Ada, please"
    tokens = tokenize("请问Ada在吗")
    assert "".join(tokens.passage(tokens.forms)) == " 请问 Ada 在吗"


def test_fold_drops_case_and_accents():
    assert fold("ZOÉ") == fold("Zoe\u0301") == "zoe"


def test_initials_and_titles_end_no_sentence():
    text = 'Mrs. J. Lee left. "Why?" Nobody knew.'
    assert split_sentences(text) == ["Mrs. J. Lee left.", '"Why?"', "Nobody knew."]


def test_edits_apply_in_place_and_may_not_overlap():
    assert apply_edits("a b c", [Edit(0, 1, "xx"), Edit(4, 5, "")]) == "xx b "
    with pytest.raises(ValueError, match="overlaps"):
        apply_edits("a b c", [Edit(0, 3, ""), Edit(2, 5, "")])
    with pytest.raises(ValueError, match="start < end"):
        Span(2, 2)
