import re

import pytest

from fairveil.text.words import fold

SCOPES = ["record", "dataset"]


@pytest.mark.parametrize("scope", SCOPES)
def test_each_mention_keeps_its_shape(bench, scope):
    text = "[Maria Okafor] Ms. [Okafor] [MARIA] [M. Okafor] [maria o] [Okafor, Maria] [okafors]"
    for full, *others in bench.under_each_key(text, scope=scope):
        given, family = full.split()
        assert (bench.kind(given), bench.kind(family)) == ("female", "family")
        assert given[0] != "M"
        assert others[:-1] == [
            family,
            given.upper(),
            f"{given[0]}. {family}",
            f"{given} {family[0]}".lower(),
            f"{family}, {given}",
        ]
        assert re.fullmatch(f"{family.lower()}{'s' if scope == 'record' else 'e?s'}", others[-1])


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("T. J. Okafor", "I. I. family"),
        ("J.R.R. Tolkien", "I.I.I. family"),
        ("Anne-Sofie Brandt-Okoro", "female-female family-family"),
        ("Joost van der Meulen", "male family"),
        ("Ben Okafor", "male family"),
        ("al-Assad", "family"),
        ("Niamh O'Halloran", "female family"),
        ("Cordelia\nBanfield", "female\nfamily"),
        ("Maria&nbsp;Okafor", "female&nbsp;family"),
        ("Maria=20Lef=E8vre", "female=20family"),
        ("OKAFOR Maria", "family female"),
        ("Harlan Q. Voss jr", "male I. family jr"),
        ("Maria Ⓞⓚⓐ", "female family"),
        ("王小明", "family"),
        ("--", "family"),
    ],
)
def test_parts_are_replaced_in_kind(bench, name, shape):
    def describe(match):
        return "I" if len(match[0]) == 1 else bench.kind(match[0]) or match[0]

    for [new] in bench.under_each_key(f"[{name}]"):
        assert re.sub("[A-Za-z]+", describe, new) == shape


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Ms. [Sam Okafor]", {"female"}),
        ("Mr. [Andrea Rossi]", {"male"}),
        ("[Sam] said she would call.", {"female"}),
        ("[Sam] lost her keys.", {"female"}),
        ("[Kim Okafor] rang. He is late.", {"male"}),
        ("[Sam] told her to wait.", {"male"}),
        ("[Maria] said he would call.", {"female"}),
        ("[Maria] told [Sam] she was late.", {"male"}),
        ("[Sam] met [Maria] and she left. [Sam]", {"male"}),
        ("Dr. [Thomas]", {"family"}),
        ("Sir [Taylor]", {"male"}),
        ("Hi [Zorvanna],", {"female"}),
        ("[Zorvanna]", {"family"}),
        ("[Xu Ruoxi] or Mr. [Xu]", {"family"}),
    ],
)
def test_role_and_gender_of_the_last_mention(bench, text, kinds):
    assert {bench.kind(names[-1].split()[0]) for names in bench.under_each_key(text)} == kinds


@pytest.mark.parametrize("scope", SCOPES)
def test_gender_can_be_hidden(bench, scope):
    drawn = bench.under_each_key("[Maria]", gender="random", scope=scope)
    assert {bench.kind(name) for [name] in drawn} == {"female", "male"}


def test_relatives_share_a_surname_and_nothing_else(bench):
    text = "[Maria Okafor], [Tom Okafor], [M. Okafor], [T. Okafor], [P. Okafor]"
    for names in bench.under_each_key(text):
        assert len({name.split()[-1] for name in names}) == 1
        assert len(set(names)) == 5


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("locale", ["en", "es"])
def test_addresses_follow_the_pseudonym_in_ascii(bench, scope, locale):
    text = "[Wendell Pruss] [Wendell.Pruss]@a.org /[wendell-pruss] [wpruss] [wendellpruss]"
    for full, dotted, *others in bench.under_each_key(text, scope=scope, locale=locale):
        given, family = fold(full).split()
        assert dotted == f"{given}.{family}".title()
        assert others == [f"{given}-{family}", given[0] + family, given + family]


@pytest.mark.parametrize("scope", SCOPES)
def test_french_elision_stays_grammatical(bench, scope):
    for key in bench.keys:
        text = "la lettre d'[Anne] de [Marie] qu’[Émile] lit, de [A. Dupont], d'[Henri]"
        [new] = bench.texts(text, key=key, locale="fr", scope=scope)
        assert not re.search(r"['’][^aeiouhy]|\b(de|que) [aeiou]", fold(new))


def test_monsieur_is_no_initial_in_french(bench):
    assert bench.texts("[M. Dupont]", locale="fr")[0].startswith("M. ")
    assert not bench.texts("[M. Dupont]", locale="en")[0].startswith("M. ")


def test_genitives_survive(bench):
    for peter, peters, marias in bench.under_each_key(
        "[Peter], [Peters], [Marias] Hund", locale="de"
    ):
        assert peters == peter + "s"
        assert bench.kind(marias.removesuffix("s"), "de") == "female"
    assert all(name.endswith("s") for [name] in bench.under_each_key("[Jones]' car"))


def test_spanish_has_two_surnames_and_a_changing_and(bench):
    for key in bench.keys:
        [name] = bench.names("[Gabriel García Márquez]", key=key, locale="es")
        assert [bench.kind(word, "es") for word in name.split()] == ["male", "family", "family"]
        [text] = bench.texts("Vino él e [Isabel]", key=key, locale="es")
        assert re.search(r" e h?i| y (?!h?i)", fold(text))


def test_a_span_that_runs_on_keeps_the_surname(bench):
    text = "[bill clinton], [hillary clinton emails], [hillary clinton]"
    for bill, long, hillary in bench.under_each_key(text):
        assert bill.split()[1] == long.split()[1] == hillary.split()[1]
        assert [bench.kind(word) for word in hillary.split()] == ["female", "family"]


def test_a_middle_name_stays_a_given_name(bench):
    for long, _ in bench.under_each_key("[Mary Jane Watson], or [Mary Jane]"):
        assert [bench.kind(word) for word in long.split()] == ["female", "female", "family"]


def test_a_lost_apostrophe_needs_no_other_mention(bench):
    [plain], [owner] = (bench.names(text, scope="dataset") for text in ("[obama]", "[obamas]"))
    assert owner in (plain + "s", plain + "es")
    assert all(name.endswith("s") for [name] in bench.under_each_key("[hillary clintons] plan"))
