"""The rules that turn word scores into mentions. A first find is given, so no model matters."""

from dataclasses import dataclass

import numpy as np
import pytest

from fairveil.detect.finder import Finder
from fairveil.text.document import Segment


@dataclass
class GivenScores:
    """Sure of the words that begin at these offsets of the first text, and of no others."""

    tagger: object
    starts: set
    threshold: float = 0.5
    kinds: tuple = ()
    certainty: float = 1.0

    def score(self, tagged, kinds):
        scores = np.zeros(len(tagged.batch), np.float32)
        first = tagged.texts[0]
        scores[: len(first)] = [start in self.starts for start in first.starts]
        return {"person": scores * self.certainty}


@pytest.fixture
def mentions(tagger):
    """Take a record in which ^ marks the words that a model found, and return its mentions."""

    def find(marked, *others, role=None, **options):
        pieces = marked.split("^")
        starts = {len("".join(pieces[:n])) for n in range(1, len(pieces))}
        record = [Segment("a", "".join(pieces), role), *(Segment("b", text) for text in others)]
        [found] = Finder(GivenScores(tagger, starts), **options).find([record])
        return [
            f.text[s.start : s.end] for f, in_f in zip(record, found, strict=True) for s in in_f
        ]

    return find


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("^Mr. ^Okafor'^s car", ["Okafor"]),
        ("^Col. ^Okafor and ^Prince ^Eze", ["Okafor", "Prince Eze"]),
        ("^OKAFOR'^S CAR", ["OKAFOR"]),
        ("^Okafor '^s car", ["Okafor"]),
        (
            "O'^Halloran and ^Brandt-Okoro's anti-^Clinton view",
            ["O'Halloran", "Brandt-Okoro", "Clinton"],
        ),
        ("^J.^R.^R. ^Tolkien wrote. ^Ada read.", ["J.R.R. Tolkien", "Ada"]),
        ("^Ada\t^Bob    ^Cy, ^Dee", ["Ada", "Bob", "Cy", "Dee"]),
        ("^Ada\n^Bob\n^Cy", ["Ada", "Bob", "Cy"]),
        ("Ja^Marcus and ^BlairFriday, Mr ^Ok=afor", ["JaMarcus", "Blair", "Ok=afor"]),
        ("^Pope ^John ^Paul met ^Ada ^Pope at ^NaN", ["John Paul", "Ada Pope"]),
        ("^Mais ^Suzanne doute, mais pas lui", ["Mais Suzanne"]),
        (
            "^Maria ^Okafor ^Tom ^J. ^Voss ^Ada ^van ^Dijk",
            ["Maria Okafor", "Tom J. Voss", "Ada van Dijk"],
        ),
        ("^Ana ^Maria ^Garcia ^Lopez", ["Ana Maria Garcia Lopez"]),
        ("^Okafor.^png and ^Ada ^Png", ["Okafor", "Ada Png"]),
        ("in \\^Jeff_^Dasovich_Dec2000, ^jdasovic.nsf", ["Jeff", "Dasovich", "jdasovic"]),
        ("call ^max() or --^ian for <^T>", []),
        ("^God bless ^Ada", ["Ada"]),
        ("la lettre ^d'^Anne", ["Anne"]),
    ],
)
def test_a_mention_is_the_whole_name_and_no_more(mentions, marked, expected):
    assert mentions(marked) == expected


def test_m_is_a_title_in_french_only(mentions):
    assert mentions("Bonjour ^M. ^Dupont") == ["M. Dupont"]
    assert mentions("Bonjour ^M. ^Dupont", locale="fr") == ["Dupont"]
    assert mentions("Bonjour ^Jean ^M. ^Dupont", locale="fr") == ["Jean M. Dupont"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("OKAFOR, okafor and Okafór", ["OKAFOR", "okafor", "Okafór"]),
        ("he will ask Will. Will you?", ["Will"]),
        ("will.okafor@x.org wokafor, willokafor", ["will", "okafor", "wokafor", "willokafor"]),
        ("okafors view", ["okafors"]),
        ("contactokafor and Okaforwho", ["okafor", "Okafor"]),
        ("Okafor-Lund, or just Lund", ["Okafor-Lund", "Lund"]),
    ],
)
def test_a_name_found_once_is_found_in_every_field(mentions, other, expected):
    assert mentions("^Will ^Okafor", other) == ["Will Okafor", *expected]


def test_a_word_that_is_a_town_in_most_places_spreads_only_from_a_full_name(mentions):
    other = "We flew to Houston, Texas, and then from Houston to Dallas."
    assert mentions("^Houston rang.", other) == ["Houston"]
    assert mentions("^Ada ^Houston rang.", other) == ["Ada Houston", "Houston", "Houston"]


def test_a_name_repeats_in_other_cases(mentions):
    found = mentions("Письмо ^Вере ^Ивановой", "Иванова и Иванову, с Верой и верой")
    assert found == ["Вере Ивановой", "Иванова", "Иванову", "Верой"]


def test_a_name_is_found_from_its_form_without_apostrophe(mentions):
    assert mentions("^obamas plan, said obama") == ["obamas", "obama"]


def test_one_weak_find_does_not_outvote_the_same_word_elsewhere(tagger):
    def found(text, certainty):
        [spans] = Finder(GivenScores(tagger, {0}, certainty=certainty)).find_in_texts([text])
        return len(spans)

    assert found("Kano, Kano, Kano", 0.55) == 0
    assert found("Kano, Obi, Eze", 0.55) == 1
    assert found("Kano, Kano, Kano", 0.9) == 3


def test_names_stay_within_their_record(tagger):
    found = Finder(GivenScores(tagger, {0})).find_in_texts(["Okafor", "Okafor"])
    assert list(map(len, found)) == [1, 0]


def test_an_allowed_phrase_spares_itself_and_no_longer_name(mentions):
    text = "^Morgan ^Stanley, ^JORDAN, Stanley and ^Ada ^Jordan"
    assert mentions(text, allow=["morgan  stanley", "Jordan", ""]) == ["Ada Jordan"]


def test_a_denied_phrase_is_always_a_name(mentions):
    text = "the blue\nHeron, r2d2, a bluebell and DESHAWN"
    found = mentions(text, deny=["Blue Heron", "R2D2", "DeShawn"], allow=["blue heron"])
    assert found == ["blue\nHeron", "r2d2", "DESHAWN"]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("table", ["table"]),
        ("Dr. Okafor, Maria", ["Okafor, Maria"]),
        ("Mr Lee and Mrs Kim; Bo", ["Lee", "Kim", "Bo"]),
        ("Bo Lee <blee@mail.example.com>", ["Bo Lee", "blee"]),
        ("Maria Okafor, Tom Voss", ["Maria Okafor", "Tom Voss"]),
        ("M. Okafor, Jr., Tom Voss, Bo Lee", ["M. Okafor, Jr", "Tom Voss", "Bo Lee"]),
        ("Okafor, Maria, Voss, Tom", ["Okafor, Maria", "Voss, Tom"]),
        ("Maria, Tom, Bo", ["Maria", "Tom", "Bo"]),
        ("van der Berg, Anna Maria", ["van der Berg, Anna Maria"]),
        ("Okafor-Lund, Anna Maria", ["Okafor-Lund, Anna Maria"]),
        ("Okafor Lund, Anna M.", ["Okafor Lund, Anna M"]),
        ("Unknown", []),
        ("Miss", ["Miss"]),
        ("Null", ["Null"]),
        ("王明", ["王明"]),
        ("-", []),
    ],
)
def test_a_name_column_needs_no_model(mentions, cell, expected):
    assert mentions(cell, role="full") == expected


def test_a_spanish_name_has_two_words_before_its_comma(mentions):
    name = "García López, María José"
    assert mentions(name, role="full", locale="es") == [name]


def test_a_name_column_tells_the_other_fields(mentions):
    assert mentions("Zorblat", "ask zorblat", role="given") == ["Zorblat", "zorblat"]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("请联系^王^小^明^先^生。王小明和小明都在，明天见，王国", ["王小明", "王小明", "小明"]),
        ("^マ^リ^ー・^キ^ュ^リ^ーさんとマリーです", ["マリー・キュリー", "マリー"]),
        ("^王^小^明 ^李^小^华，姓名：张伟", ["王小明", "李小华", "张伟"]),
        ("请联系^Maria和^李^华", ["Maria", "李华"]),
    ],
)
def test_characters_gather_into_names_that_repeat_whole(mentions, marked, expected):
    assert mentions(marked) == expected
