import base64
import pickle
import random
import re

import pytest

from fairveil.keys import Key
from fairveil.run.review import Review, leftovers
from fairveil.run.review.diff import SegmentDiff
from fairveil.run.review.passages import PASSAGE_CHARACTERS
from fairveil.text.document import Segment
from fairveil.text.encoded import decode
from fairveil.text.spans import Edit, Span

KEY = Key(b"a key for the review tests")


def replaced(text, *names, by="Imogen", score=0.9):
    """Return a record's fields, spans and edits, as if ``names`` had been found in it."""
    view = decode(text)
    matches = re.finditer("|".join(names) or "(?!)", view.text)
    spans = [Span(*match.span(), score=score) for match in matches]
    edits = view.source_edits([Edit(span.start, span.end, by) for span in spans])
    return [Segment("text", text)], [list(map(view.source_span, spans))], [edits]


def review_of(records, key=KEY):
    review = Review(key)
    for row, record in enumerate(records):
        review.add(*record, row=row)
    return review


def left_words(*records):
    return [left.first.words for _, left in review_of(records).leftovers.likeliest()]


def test_a_review_does_not_depend_on_how_the_work_was_split():
    draw = random.Random(1)
    names = [
        "Okafor",
        "Nakamura",
        "Kowalski",
        *(f"Zed{a}{b}" for a in "abcdefghij" for b in "klmnopqrstuv"),
    ]
    records = [
        replaced(f"Ask {a} or {b}.", a, score=draw.randrange(20) / 20)
        for a, b in (draw.sample(names, 2) for _ in range(600))
    ]
    parts = [Review(KEY) for _ in range(3)]
    for row in draw.sample(range(600), 600):
        draw.choice(parts).add(*records[row], row=row)
    merged = Review(KEY)
    for part in parts:
        merged.merge(pickle.loads(pickle.dumps(part)))

    whole = review_of(records)
    assert merged.counts["rows"] == 600
    assert len(whole.sample.sorted()) == 150
    assert merged.sample.sorted() == whole.sample.sorted()
    assert merged.doubts.sorted() == whole.doubts.sorted()
    assert merged.leftovers.likeliest() == whole.leftovers.likeliest() != []
    assert KEY.secret not in pickle.dumps(whole)


def test_the_sample_is_spread_over_the_file_and_follows_the_key():
    records = [replaced("Nothing here.")] * 1000
    rows = [passage.place.row for passage in review_of(records).sample.sorted()]
    other = [p.place.row for p in review_of(records, Key(b"another key entirely")).sample.sorted()]
    assert all(20 < sum(row // 250 == quarter for row in rows) < 55 for quarter in range(4))
    assert rows != sorted(rows)
    assert len(set(rows) & set(other)) < 70


def test_rows_without_text_cannot_pad_the_sample():
    review = review_of([([], [], []), replaced("Hello")])
    assert (review.counts["passages"], [each.place.row for each in review.sample.sorted()]) == (
        1,
        [1],
    )


@pytest.mark.parametrize("unit", ["Okafor wrote this. ", "x", "Okafor"])
def test_a_long_row_is_cut_into_passages_that_leave_nothing_out(unit):
    text = unit * (4_000 // len(unit)) + " The end."
    review = review_of([replaced(text, "Okafor")])
    passages = sorted(review.sample.sorted(), key=lambda passage: passage.part)
    pieces = [[piece for e in passage.excerpts for piece in e.pieces] for passage in passages]
    shown = ["".join(piece.after for piece in part) for part in pieces]
    assert "".join(shown) == text.replace("Okafor", "Imogen")
    assert "".join(piece.before for part in pieces for piece in part) == text
    assert max(map(len, shown)) < PASSAGE_CHARACTERS + 100
    assert (review.counts["passages"], review.counts["long rows"]) == (len(passages), 1)


LETTER = "Dear Okafor, please tell Nakamura that the parcel for Okafor has come at last."


@pytest.mark.parametrize(
    "text",
    [
        LETTER,
        LETTER.replace(",", "=2C").replace("Oka", "Oka=\n").replace(".", "=2E"),
        "Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(LETTER.encode()).decode(),
    ],
)
def test_changes_are_marked_in_the_decoded_text(text):
    [field], [spans], [edits] = replaced(text, "Okafor")
    compared = SegmentDiff.of(field, spans, edits)
    assert LETTER.replace("Okafor", "Imogen") in "".join(p.after for p in compared.pieces)
    changed = [(old.strip(" ,"), new.strip(" ,")) for old, new, *_ in compared.pieces if old != new]
    assert changed == [("Okafor", "Imogen")] * 2
    assert left_words(replaced(text, "Okafor"), replaced("Nakamura", "Nakamura")) == ["Nakamura"]


def test_a_leftover_is_found_whichever_row_comes_first():
    named, missed = replaced("Ask Zoé Okafor.", "Zoé Okafor"), replaced("cc okafor and ZOE")
    assert (
        sorted(left_words(named, missed)) == sorted(left_words(missed, named)) == ["ZOE", "okafor"]
    )


def test_ordinary_words_and_stand_ins_are_no_leftovers():
    named = replaced("Will de Vries met Imogen.", "Will de Vries", "Imogen", by="Luke")
    prose = replaced("Will you come? I will, with Okafor de luxe.", "Okafor")
    assert left_words(named, prose) == []
    assert left_words(named, prose, replaced("Please ask Will first.")) == ["Will"]


def test_a_word_that_is_mostly_a_name_comes_before_a_stray_detection():
    records = [replaced("Okafor of Nigeria", "Okafor")] * 5
    records += [replaced("Nigeria", "Nigeria"), replaced("Okafor, okafor")]
    found = review_of(records).leftovers.likeliest()
    counts = [(left.first.words, named.rows, left.rows) for named, left in found]
    assert counts == [("Okafor", 5, 1), ("Nigeria", 1, 5)]


def test_memory_is_bounded_and_the_loss_is_admitted(monkeypatch):
    monkeypatch.setattr(leftovers, "MOST_SIGHTINGS", 200)
    draw = random.Random(2)
    noise = [replaced("".join(draw.choices("abcdefgh", k=12))) for _ in range(3000)]
    first = [replaced("Okafor", "Okafor"), replaced("okafor")]
    short, long = review_of(first + noise[:500]), review_of(first + noise)
    assert len(pickle.dumps(long)) < 1.5 * len(pickle.dumps(short))
    assert not long.leftovers.is_complete
    assert [left.first.words for _, left in long.leftovers.likeliest()] == ["okafor"]


def test_doubts_are_the_lowest_scores_with_each_wording_once():
    scored = [("Okafor", 0.7), ("Nakamura", 1.0), ("Bush", 0.6), ("OKAFOR", 0.4)]
    review = review_of(replaced(f"Ask {name} now", name, score=score) for name, score in scored)
    doubts = [(d.score, d.quote.left, d.quote.words) for d in review.doubts.sorted()]
    assert doubts == [(0.4, "Ask ", "OKAFOR"), (0.6, "Ask ", "Bush")]


def test_blank_lines_cannot_pad_the_sample():
    [passage] = review_of([replaced("Hello" + " \r\n" * 20_000 + "there")]).sample.sorted()
    assert passage.excerpts[0].pieces[0].after.split(" ") == ["Hello", "\r\n\nthere"]
