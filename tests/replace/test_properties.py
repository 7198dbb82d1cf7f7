import cProfile
import re
from itertools import islice, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fairveil.keys import resolve_key
from fairveil.languages import LOCALES, language
from fairveil.replace.names import parse_name
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.replace.strategies import Strategy
from fairveil.text.spans import Span, apply_edits
from fairveil.text.words import fold

quickly = settings(max_examples=150, deadline=None, derandomize=True)

WORDS = "Maria Okafor TOM okafors van der al Ben Le Zoé Иван 小明 O'Neil Freya Novak Ng".split()
GAPS = [" ", "-", ". ", ", ", "\n", "_", "&nbsp;", "=20"]
ODDITIES = [*GAPS, *"M.sS'’ßİﬁ\u0301\u200b\ud800", "Jr", "de ", "d'", " y ", "Mr ", "ENTNAME", "7"]

keys = st.binary(min_size=16, max_size=16).map(resolve_key)
options = st.fixed_dictionaries(
    {
        "strategy": st.sampled_from(Strategy),
        "key": keys,
        "scope": st.sampled_from(["record", "dataset"]),
        "locale": st.sampled_from(LOCALES),
        "gender": st.sampled_from(["keep", "random"]),
        "as_published": st.booleans(),
    }
)
anything = st.lists(st.sampled_from(WORDS + ODDITIES) | st.characters(), max_size=5).map("".join)
names = st.builds(
    str.join, st.sampled_from(GAPS), st.lists(st.sampled_from(WORDS), min_size=1, max_size=4)
)


@st.composite
def records(draw, name, filler):
    record = []
    for _ in range(draw(st.integers(1, 3))):
        text, spans = draw(filler), []
        for written in draw(st.lists(name, max_size=4)):
            spans.append(Span(len(text), len(text) + len(written)))
            text += written + draw(filler)
        record.append(Marked(text, spans, draw(st.sampled_from([None, "given", "family", "full"]))))
    return record


def words_of(text):
    return set(re.findall(r"[^\W\d_]{2,}", fold(text.replace("&nbsp;", " "))))


@quickly
@given(records(anything.filter(bool), anything), options)
def test_any_span_gets_one_edit_and_the_rest_is_unchanged(record, options):
    edits = Rewriter(**options).rewrite(record).edits
    for field, made in zip(record, edits, strict=True):
        apply_edits(field.text, made)
        for span, edit in zip(field.spans, made, strict=True):
            assert edit.end == span.end
            assert re.fullmatch("['’]|[eayoо] |", field.text[edit.start : span.start])
            assert re.fullmatch(r"(M\.\s+)?", field.text[span.start : edit.start])


@quickly
@given(records(names, st.sampled_from([" met ", "; Mr. ", " / Escobar / "])), options)
def test_no_word_of_the_record_turns_up_in_a_stand_in(record, options):
    held = set().union(*(words_of(field.text) for field in record))
    for made in Rewriter(**options).rewrite(record).edits:
        for edit in made:
            assert not words_of(edit.replacement) & held


@quickly
@given(
    st.sets(st.tuples(*map(st.sampled_from, (["Maria", "Tom", "Kim", "P."], ["Okafor", "Voss"])))),
    options,
    st.sampled_from(["linked", "pseudonym"]),
)
def test_distinct_people_get_distinct_stand_ins(people, options, strategy):
    record = [Marked(name, [Span(0, len(name))]) for name in map(" ".join, sorted(people))]
    edits = Rewriter(**options | {"strategy": strategy}).rewrite(record).edits
    assert len({edit.replacement for [edit] in edits}) == len(people)


@quickly
@given(options, keys, st.sampled_from(["random", "pseudonym"]))
def test_the_key_alone_decides(bench, options, other_key, strategy):
    record = [bench.mark("[Maria Okafor], [Tom Voss] and [Ingrid Solheim]")]
    options |= {"strategy": strategy}
    result = Rewriter(**options).rewrite(record)
    assert result == Rewriter(**options).rewrite(record)
    other = Rewriter(**options | {"key": other_key}).rewrite(record)
    assert (result == other) == (options["key"] == other_key)


def test_an_exhausted_pool_is_compounded(bench):
    [name] = bench.names("Dr. [Okafor] " + " ".join(language("en").pool("family")))
    assert name.isalpha()
    assert name.istitle()
    assert bench.kind(name) is None


@pytest.mark.parametrize("pattern", ["[Q{0} Z{0}]", "[Q{0} Okafor] and [Okafor]"])
def test_ten_thousand_names_take_linear_work(bench, pattern):
    def calls_for(count):
        stems = map("".join, islice(product("aeioulmnrt", repeat=4), count))
        record = [bench.mark(", ".join(map(pattern.format, stems)))]
        rewriter = Rewriter(strategy="pseudonym", key=resolve_key(bench.keys[0]))
        parse_name.cache_clear()
        with cProfile.Profile() as profile:
            [edits] = rewriter.rewrite(record).edits
        assert len({edit.replacement for edit in edits if " " in edit.replacement}) == count
        return sum(function.callcount for function in profile.getstats())

    # Both sizes exhaust the pool. Quadratic work would give a factor of 16.
    assert calls_for(10_000) < 8 * calls_for(2_500)
