import gzip
import io
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.errors import FairveilError
from fairveil.io.columns.selection import Selection
from fairveil.io.source import open_source
from fairveil.io.storage.decoding import CHUNK_BYTES

WESTERN = [
    "Zoé",
    "É. Durand",
    "Müller",
    "Muñoz, ¿qué tal?",
    "Søren Ødegård",
    "La fiche créée à Besançon",
    "n°\xa012 – «\xa0Noël\xa0»",
    "Straße",
    "João Conceição",
    "Šimon Žižek",
]
FRENCH = "Hélène Lefèvre a déjà écrit à Noël, et Jürgen Müller aussi."
ASCII_ROWS = f"1,{'Maria called about her card. ' * 40}\n" * (CHUNK_BYTES // 1000)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1252") for text in WESTERN),
        *((FRENCH, encoding) for encoding in ("cp850", "mac-roman")),
        ("Łukasz Wałęsa zamknął rachunek, a Małgorzata też.", "cp1250"),
        ("Мария Иванова позвонила вчера и попросила закрыть свой счёт в банке.", "cp1251"),
        ("山田さんは昨日、銀行に電話をかけて、口座を解約したいと言いました。", "cp932"),
    ],
)
def test_a_legacy_encoding_is_read_kept_and_reported(rewrite, text, encoding):
    content = f'id;text\r\n1;"{text}"\r\n'
    result = rewrite("a.csv", content.encode(encoding), lambda old: old + " X")
    assert result.cells == [{"text": text}]
    assert result.data == content.replace(text, text + " X").encode(encoding)
    assert "not UTF-8" in result.notices[0]


@pytest.mark.parametrize("text", ["Ça va, Maria ?", "Maria’s card: 5 €", "HÉLÈNE LEFÈVRE"])
def test_an_encoding_that_is_unsure_is_asked_for(rewrite, text):
    with pytest.raises(FairveilError, match=r"may be in .*cp1252.*: give --encoding"):
        rewrite("a.txt", text.encode("cp1252"))


@pytest.mark.parametrize("encoding", ["macintosh", "cp850", "cp1252", "utf-16-be", "utf-8-sig"])
def test_a_given_encoding_is_taken_without_a_notice(rewrite, encoding):
    content = f"id;text\n1;{FRENCH}\n"
    result = rewrite("a.csv", content.encode(encoding), str.upper, encoding=encoding)
    assert result.data == content.replace(FRENCH, FRENCH.upper()).encode(encoding)
    assert result.notices == []


@pytest.mark.parametrize(
    ("encoding", "cause"),
    [("klingon", "no encoding"), ("hex", "no encoding"), ("ascii", "Line 1 .* not valid ASCII")],
)
def test_a_wrong_encoding_is_refused(rewrite, encoding, cause):
    with pytest.raises(FairveilError, match=cause):
        rewrite("a.txt", FRENCH, encoding=encoding)


@pytest.mark.parametrize(
    "text", ["\x1b[31mMaria\x1b[0m\n", "\x1b[31mZoé\x1b[0m\n", '<meta charset="koi8-r">Ann']
)
def test_what_utf8_holds_does_not_change_its_encoding(rewrite, text):
    assert rewrite("a.txt", text, lambda _: "Léa").text.strip() == "Léa"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["Ann Lee", "Мария Иванова\n", f"{FRENCH}\r\n", "山田 Maria 😀\n"])
def test_wide_text_needs_no_mark(rewrite, text, encoding):
    result = rewrite("a.txt", text.encode(encoding), str.upper)
    assert result.data == text.upper().encode(encoding)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_late_accent_settles_the_encoding_before_a_stand_in_is_written(rewrite, pack):
    content = f"id,text\n{ASCII_ROWS}2,Zoé\n"
    result = rewrite("a.csv", pack(content.encode("cp1252")), lambda t: t.replace("Maria", "Léa"))
    assert result.data == content.replace("Maria", "Léa").encode("cp1252")


def test_a_late_accent_in_a_pipe_gives_its_line():
    content = f"id,text\n{ASCII_ROWS}2,Zoé\n"
    pipe = SimpleNamespace(read=io.BytesIO(content.encode("cp1252")).read)
    line = content.count("\n")
    with (
        pytest.raises(FairveilError, match=f"Line {line:,} .* not valid UTF-8"),
        open_source(pipe, Selection()) as source,
    ):
        list(source.documents())


def test_a_stand_in_loses_the_accents_that_the_encoding_lacks(rewrite):
    result = rewrite("a.txt", "Zoé".encode("cp1252"), lambda _: "Léa Wałęsa 山")
    assert result.data == "Léa Walesa ?".encode("cp1252")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{FRENCH}\n".encode() + "Zoé a dit\n".encode("cp1252"), "Line 2 .* not valid UTF-8"),
        (f"{FRENCH}\n".encode("cp1252") * 20 + "Zoé".encode(), "mixed encoding"),
        (b"id,text\n1,Maria\n" + "2,Maria Okafor\n".encode("utf-16-le"), "mixed encoding"),
        ("1,Bob\n".encode("utf-16") + b"2,maria okafor called about her card\n\n", "mixed"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "binary"),
    ],
)
def test_mixed_and_binary_content_is_refused(rewrite, content, cause):
    with pytest.raises(FairveilError, match=cause) as caught:
        rewrite("a.csv", content)
    assert not isinstance(caught.value.__context__, UnicodeError)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(st.binary(max_size=40), st.sampled_from(["a.txt", "a.csv", "a.jsonl", "unknown"]))
def test_any_bytes_are_refused_or_copied_exactly(rewrite, content, name):
    try:
        copied = rewrite(name, content).data
    except FairveilError:
        return
    assert copied == content
