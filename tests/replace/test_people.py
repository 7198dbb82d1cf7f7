import pytest


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("[Maria Okafor], Ms. [Okafor], [MARIA], [M. Okafor], [Maria O.]", [1, 1, 1, 1, 1]),
        ("[Okafor] is [Maria Okafor], or [Okafor, Maria], or [OKAFOR Maria]", [1, 1, 1, 1]),
        ("[Zoé Lefèvre], [ZOE], [Lefe\u0300v\u200bre]", [1, 1, 1]),
        ("Mr. [Okafor] and Mrs. [Okafor], Mr[Okafor]", [1, 2, 1]),
        ("[Maria Okafor] and Mr. [Okafor]", [1, 2]),
        ("[Ngozi Okafor], Mr. [Okafor], Mrs. [Okafor]", [1, 2, 1]),
        ("[Maria Okafor], [Tom Okafor], Ms. [Okafor], [T. Okafor]", [1, 2, 1, 2]),
        ("[Maria Okafor], [Okafor], [Tom Okafor], [Okafor]", [1, 1, 2, 2]),
        ("[Maria Okafor] and [Maria Lopez]", [1, 2]),
        ("[T. Okafor] and [J. Okafor]", [1, 2]),
        ("[Harlan Q. Voss], [Harlan Voss], [Harlan P. Voss]", [1, 1, 2]),
        ("[Harlan Voss] and [H. Q. Voss]", [1, 1]),
        ("[Harlan Voss Jr], [Harlan Voss Sr], [Harlan Voss Jnr]", [1, 2, 1]),
        ("[Joost van der Meulen], [Van der Meulen], [Meulen, Joost van der]", [1, 1, 1]),
        ("[J.R.R. Tolkien] and [JRR Tolkien]", [1, 1]),
        ("[Maria Okafor], [Tom Voss], [M.O.], [T. V.], [O.M.], [O.M.]", [1, 2, 1, 2, 3, 3]),
        ("[obama] and [obamas]", [1, 1]),
        ("[William] and [Williams]", [1, 2]),
        ("[Daniel Adams] and [daniela]", [1, 2]),
        ("[Andrea Rossi], Mr. [Andrea Rossi]", [1, 1]),
        ("[John Martin], [Martin Smith], Dr. [Martin], hi [Martin]", [1, 2, 1, 2]),
        ("[Maria Okafor] has a brother. [Okafor] said so.", [1, 1]),
        ("[Tom Okafor] left. I miss [Okafor].", [1, 1]),
        ("[Niamh O'Halloran] <[nohalloran]@example.com>", [1, 1]),
    ],
)
def test_mentions_are_linked_to_people(bench, text, people):
    assert bench.people(text) == people


@pytest.mark.parametrize(
    ("locale", "text", "people"),
    [
        ("fr", "[Marie Dupont], M. [Dupont], Mme [Dupont], [M. Dupont]", [1, 2, 1, 2]),
        ("de", "[Karl Müller], Frau Prof. Dr. [Müller], Herrn [Müller]", [1, 2, 1]),
        ("es", "[Gabriel García Márquez], Sr. [García], [García Márquez]", [1, 1, 1]),
    ],
)
def test_each_locale_has_its_titles(bench, locale, text, people):
    assert bench.people(text, locale=locale) == people


@pytest.mark.parametrize(
    ("cells", "people"),
    [
        ("given:[Maria] family:[Okafor]", [1, 1]),
        ("family:[Okafor] given:[Maria] given:[Jane]", [1, 1, 1]),
        ("given:[Maria] family:[Okafor] given:[Tom] family:[Okafor]", [1, 1, 2, 2]),
        ("given:[Maria] given:[Tom] family:[Okafor] family:[Voss]", [1, 2, 1, 2]),
        ("given:[Maria] family:[Okafor] given:[Tom]", [1, 1, 2]),
        ("given:[Maria] family: given: family:[Voss]", [1, 2]),
        ("given:[Maria] given:[Tom]", [1, 2]),
    ],
)
def test_name_columns_join_into_people(bench, cells, people):
    assert bench.people(*[tuple(cell.split(":")) for cell in cells.split()]) == people


def test_columns_and_text_get_the_same_pseudonym(bench):
    record = ("given", "[Taylor]"), ("family", "[James]"), "Ms. [James], [Taylor James]"
    for given, family, titled, full in bench.under_each_key(*record):
        assert (bench.kind(given), bench.kind(family)) == ("female", "family")
        assert (titled, full) == (family, f"{given} {family}")
