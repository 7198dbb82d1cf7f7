"""Damaged files are refused clearly, or rewritten. FUZZ_ROUNDS sets how many are tried of each."""

import io
import os
import random
import re
import zipfile
from contextlib import suppress

import openpyxl
import pytest

from fairveil.errors import FairveilError

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 15))
JUNK = [b"", b"-1", b"9" * 30, b"../..", b"/", b"Maria", b"%ff", b"[", b"'", b"\xc3\xa9", b"rId1"]
TAGS = (
    b"w:p w:t w:r w:tc w:tr w:tbl w:del w:br w:instrText a:p a:t a:tc c f row Relationship".split()
)


def with_bytes_changed(rng, data):
    data = bytearray(data)
    for _ in range(rng.randrange(1, 20)):
        at, size = rng.randrange(len(data)), rng.choice([1, 1, 4])
        data[at : at + size] = rng.choice([rng.randbytes(size), bytes(size)])
    return bytes(data)


def with_markup_changed(rng, data):
    """Change attributes, and rename or drop elements, so that the XML mostly still parses."""
    for _ in range(rng.randrange(1, 5)):
        if found := list(re.finditer(rb'(?<==")[^"]*|(?<=<f>)[^<]*', data)):
            chosen = rng.choice(found)
            data = data[: chosen.start()] + rng.choice(JUNK) + data[chosen.end() :]
    if (tags := re.findall(rb"<([\w:]+)", data)) and rng.random() < 0.7:
        data = re.sub(rb"(?<=[</])%s(?=[ />])" % rng.choice(tags), rng.choice(TAGS), data)
    return data


def damaged(rng, data, zipped):
    if not data.startswith(b"PK") or rng.random() < 0.2:
        return with_bytes_changed(rng, with_markup_changed(rng, data) if data[:1] == b"<" else data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    for name in rng.sample(list(parts), 2):
        parts[name] = with_markup_changed(rng, parts[name])
        if rng.random() < 0.1:
            del parts[name]
    return zipped(parts)


def check(rewrite, zipped, name, data):
    rng = random.Random(f"{name}{ROUNDS}")
    for _ in range(ROUNDS):
        with suppress(FairveilError):
            output = name.replace(".msg", ".eml")
            rewrite(name, damaged(rng, data, zipped), lambda t: t.replace("e", "é "), output=output)
    assert rewrite(name, data, output=name.replace(".msg", ".eml")).rows


@pytest.mark.parametrize(
    "path",
    [
        "docx/powertools--HC031-Complicated-Document.docx",
        "docx/docling--drawingml.docx",
        "pptx/python-pptx--shp-shapes.pptx",
        "html/markitdown--test_blog.html",
        "msg/outlook-parser--nested-simple-mail.msg",
    ],
)
def test_a_damaged_document(rewrite, zipped, data, path):
    check(rewrite, zipped, path.partition("--")[2], (data / "documents" / path).read_bytes())


def test_a_damaged_archive_and_damaged_formulas(rewrite, zipped):
    book = openpyxl.Workbook()
    book.active.append(["=SUM(Sheet!A2:B3)", '=IF(B2,"yes",1)', "Maria"])
    book.save(stream := io.BytesIO())
    check(rewrite, zipped, "a.xlsx", stream.getvalue())
    members = {"a.csv": "id,text\n1,Hello\n", "b.txt": "Hello", "c.xlsx": stream.getvalue()}
    check(rewrite, zipped, "a.zip", zipped(members | {"d.zip": zipped(members)}))
