import re
from itertools import islice
from random import Random

import numpy as np
import pytest

from fairveil.detect.entity_types import IDENTIFIER_TYPES
from fairveil.text.words import tokenize
from recipes.corpora import read_spans
from recipes.fillers import Fillers
from recipes.formats import read_litbank, read_massive
from recipes.frames import IdentifierFrames, NameFrames
from recipes.name_lists import read_name_lists
from recipes.russian_names import CASES, decline
from recipes.samples import Entity, Sample
from recipes.weak_labels import with_weak_labels


def people(sample):
    return [text for text, label in sample.parts() if label == "person"]


def test_what_a_corpus_does_not_label_is_left_out_of_the_loss():
    sample = Sample("Dr Okafor mails bo@x.org", (Entity(0, 9, "person"),), "en", ("person",))
    targets = sample.targets(tokenize(sample.text))
    np.testing.assert_array_equal(targets[:4, 0], [0, 1, 0, np.nan])
    assert np.isnan(targets[2, 1:5]).all()


def test_corpora_with_formats_of_their_own(data):
    assert sum(1 for _ in read_litbank(data / "litbank")) == 8562
    requests = list(read_massive(data / "massive-fr/fr-FR.jsonl.gz", "train"))
    assert len(requests) == 11514
    assert "donald trump" in {e.text[s.start : s.end] for e in requests for s in e.persons}


@pytest.fixture(scope="module")
def fillers(data):
    files = {"en": "multiconer/2022.en", "zh": "uner/zh_gsd", "ru": "factrueval/"}
    samples = [
        sample
        for code, file in files.items()
        for path in data.glob(f"{file}*train*")
        for sample in islice(read_spans(path, code, (), True), 2000)
    ]
    samples += [
        sample.with_parts((t.title(), kind) for t, kind in sample.parts()) for sample in samples
    ]
    return Fillers(read_name_lists(data / "names"), samples, Random(0))


def test_frames_are_filled_in_every_language(fillers):
    frames = NameFrames(fillers, Random(0))
    for language in "en fr de es it nl pt ru zh ja ko uk pl sv da".split():
        samples = [frames.draw(language) for _ in range(300)]
        assert not [s.text for s in samples if {"{", "[", "|"} & set(s.text) and language != "en"]
        assert sum(map(len, map(people, samples))) > 100


@pytest.mark.parametrize("language", "en fr de es it nl pt ru zh".split())
def test_every_kind_of_identifier_is_taught_in_every_language(fillers, language):
    frames = IdentifierFrames(fillers, Random(0))
    samples = [frames.draw(language) for _ in range(1500)]
    assert {each.label for sample in samples for each in sample.entities} >= {*IDENTIFIER_TYPES}
    assert not [
        sample.text for sample in samples if "{value}" in sample.text or "<<" in sample.text
    ]


def test_every_text_is_filled(fillers):
    frames = IdentifierFrames(fillers, Random(0))
    for language, texts in frames.texts.items():
        for frame in texts:
            # An unclosed bracket would leave the frame's own syntax in the text.
            plain = re.sub("[⟦⟧⦃⦄\x01]", "", frame.lstrip("≈"))
            text = re.sub(r"(?i)\[(at|dot)\]", "", frames.fill_text(plain, language).text)
            assert not re.search(r"[][]|\{\w+[=~]|\{\w+\}", text), frame


def test_a_person_recurs_in_a_text(fillers):
    frame = "{full1} of {org={word} Ltd} is {surname1:upper}, {account~??-##} and not {~####}."
    sample = IdentifierFrames(fillers, Random(0)).fill_text(frame, "en")
    (full, _), (firm, _), (surname, _), (account, _) = found = [p for p in sample.parts() if p[1]]
    assert [label for _, label in found] == ["person", "organisation", "person", "account"]
    assert full.upper().endswith(surname)
    assert firm.endswith(" Ltd")
    assert re.fullmatch(r"[A-Z]{2}-\d\d", account)


def test_what_a_corpus_of_names_leaves_out_is_labelled_or_doubted():
    text = "Born on 3 May 1950, he called 713-654-0365 and paid 40 dollars on June 2, 2001."
    labelled = with_weak_labels(Sample(text, (), "en"))
    assert [part for part in labelled.parts() if part[1]] == [
        ("3 May 1950", "birth_date"),
        ("713-654-0365", "number"),
        ("June 2, 2001", "a date"),
    ]


@pytest.mark.parametrize(
    ("sex", "is_surname", "forms"),
    [
        ("male", False, "Сергей Сергея Сергею Сергея Сергеем"),
        ("male", False, "Миша Миши Мише Мишу Мишей"),
        ("male", True, "Покровский Покровского Покровскому Покровского Покровским"),
        ("male", True, "Кравчук Кравчука Кравчуку Кравчука Кравчуком"),
        ("female", False, "Ирина Ирины Ирине Ирину Ириной"),
        ("female", True, "Сафина Сафиной Сафиной Сафину Сафиной"),
        ("female", True, "Кравчук Кравчук Кравчук Кравчук Кравчук"),
    ],
)
def test_russian_names_are_declined(sex, is_surname, forms):
    name, *declined = forms.split()
    assert [decline(name, case, sex, is_surname=is_surname) for case in CASES] == declined
