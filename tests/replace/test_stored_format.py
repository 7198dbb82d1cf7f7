"""Users keep data under a key for years. If a pin fails, add a scheme: do not move the pin."""

import hashlib
import re
from pathlib import Path

import pytest

from fairveil import languages
from fairveil.languages import CODES, LATIN, language
from fairveil.text.words import fold

TEXT = "[Maria Okafor], Mr. [Voss], [T. J. Quell], [Zorvanna]"


POOLS = ("family", "female", "male")


def data(code, stem):
    return (Path(languages.__file__).parent / code / f"{stem}.txt").read_text("utf-8")


def test_the_data_is_frozen():
    """The first four languages were released with one lexicon, which had a column for each."""
    released = ("en", "fr", "de", "es")
    files = [data(code, stem) for code in sorted(released) for stem in POOLS]
    columns = [dict(map(str.split, data(code, "lexicon").splitlines())) for code in released]
    for word, english in columns[0].items():
        letters = [column.get(word, english) for column in columns]
        files.append(" ".join([word, *(letters if len(set(letters)) > 1 else [english])]) + "\n")
    digest = hashlib.sha256("".join(files).encode())
    assert digest.hexdigest() == "123985a4a641ae83053ea0db850b1b8f65882fc9e850e5c4106cbd2a7a32b781"


def test_the_later_languages_are_frozen():
    files = [data(c, s) for c in ("it", "nl", "pt", "ru", "zh") for s in (*POOLS, "lexicon")]
    digest = hashlib.sha256("".join([*files, data("ru", "patronymic")]).encode())
    assert digest.hexdigest() == "254a8c84ba5340384ab9af3cda8f4a5fa6a6f1d6b50690c9bfe7de524dfbcbe3"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ["Katia Blanche", "Leary", "C. S. Silva", "Riley"]),
        ({"strategy": "random"}, ["Roseann Connors", "Knox", "N. B. Andrade", "Fergus"]),
        ({"as_published": True}, ["Lucio", "Devin", "Lachlan", "Darcy"]),
        ({"gender": "random"}, ["Theodore Blanche", "Leary", "C. S. Silva", "Riley"]),
        (
            {"scope": "dataset", "locale": "en"},
            ["Roseanna Boone", "Killeen", "K. M. Williams", "Sloan"],
        ),
        (
            {"scope": "dataset", "locale": "fr"},
            ["Racha Massart", "Kaddouri", "K. M. Sirois", "Torres"],
        ),
        (
            {"scope": "dataset", "locale": "de"},
            ["Rosel Kostolzin", "Paulitsch", "K. M. Winandy", "Kronsteiner"],
        ),
        (
            {"scope": "dataset", "locale": "es"},
            ["Ramona Monreal", "Jorquera", "K. M. Altamirano", "Polanco"],
        ),
        (
            {"strategy": "linked", "scope": "dataset"},
            [
                "ENTNAME301924433536171",
                "ENTNAME880015583451143",
                "ENTNAME862191321660647",
                "ENTNAME385287236636886",
            ],
        ),
    ],
)
def test_known_outputs(bench, options, expected):
    assert bench.names(TEXT, **options) == expected


# Each original, and what it becomes under each of OPTIONS.
OPTIONS = (
    {},
    {"scope": "dataset"},
    {"strategy": "random"},
    {"strategy": "linked", "scope": "dataset"},
)
IDENTIFIERS = {
    "email=maria.okafor85@bank.fr": [
        "justina.boyer50@example.net",
        "roseanna.boone54@ztgbbq.example.net",
        "penelope.stratford69@example.org",
        "ENTEMAIL468947157716463",
    ],
    "phone=06 12 34 56 78": [
        "02 61 91 06 60",
        "04 65 71 84 69",
        "05 36 49 80 03",
        "ENTPHONE352935619580065",
    ],
    "iban=FR76 3000 6000 0112 3456 7890 189": [
        "FR76 6083 8534 3684 8336 9406 831",
        "FR76 4125 7145 7094 8626 3913 871",
        "FR76 5060 4602 1234 5915 7759 923",
        "ENTIBAN878863806342870",
    ],
    "card=4111 1111 1111 1111": [
        "4000 0098 5819 1094",
        "4000 0066 7276 1581",
        "4000 0097 8115 1546",
        "ENTCARD918957620822260",
    ],
    "national_id=2 95 10 99 126 111 93": [
        "2 56 05 21 096 142 49",
        "2 49 07 31 064 279 07",
        "2 85 02 11 076 893 57",
        "ENTNATIONALID280268669569694",
    ],
    "address=12 rue des Lilas, 75011 Paris": [
        "37 rue des Stubbs, 42118 Fuentes",
        "65 rue des Doherty, 78884 Landa",
        "32 rue des Keogh, 90106 Abernathy",
        "ENTADDRESS803117159059652",
    ],
    "birth_date=12 mars 1985": [
        "6 mai 1987",
        "10 juillet 1987",
        "10 avril 1988",
        "ENTBIRTHDATE915617411963013",
    ],
    "account=00123456": ["01343181", "03618354", "47022046", "ENTACCOUNT719131707952808"],
    "ip=8.8.8.8": ["198.51.100.238", "198.51.100.77", "192.0.2.27", "ENTIP898522061817104"],
    "url=https://bank.fr/u/okafor/77": [
        "https://example.net/b/boyer/65",
        "https://ztgbbq.example.net/r/boone/95",
        "https://example.com/i/pearce/22",
        "ENTURL478947583680090",
    ],
    "handle=@mokafor": ["@jboyer", "@rboone", "@nbriggs", "ENTHANDLE292529017316124"],
    "badge=B-1234": ["P-9906", "M-2474", "F-0904", "ENTBADGE247919229564092"],
}


@pytest.mark.parametrize("options", OPTIONS)
def test_known_outputs_of_the_other_kinds(bench, options):
    text = " ".join([f"[{marked}]" for marked in ("Maria Okafor", *IDENTIFIERS)])
    expected = [row[OPTIONS.index(options)] for row in IDENTIFIERS.values()]
    assert bench.names(text, **options)[1:] == expected


@pytest.mark.parametrize("options", OPTIONS)
def test_the_other_kinds_leave_the_names_as_they_were(bench, options):
    alone = bench.names(f"{TEXT} ann.voss@bank.fr", **options)
    assert bench.names(f"{TEXT} [email=ann.voss@bank.fr]", **options)[:-1] == alone


@pytest.mark.parametrize("code", CODES)
def test_a_pool_holds_plain_distinct_names(code):
    own = language(code)
    names = [name for kind in POOLS for name in own.pool(kind)]
    assert len({fold(name) for name in names}) == len(names) > 300
    assert {fold(name) for name in names}.isdisjoint(own.plain_titles | {"will", "rose", "may"})
    assert {"Polk", "Pershing", "Coolidge"}.isdisjoint(own.pool("male"))
    if own.script == LATIN:
        assert all(name.istitle() and re.fullmatch("[a-z]{3,}", fold(name)) for name in names)


@pytest.mark.parametrize("code", CODES)
def test_a_language_lists_its_words_as_they_are_looked_up(code):
    listed = " ".join([*languages.topic("names")[code]["words"].values(), *language(code).titles])
    assert fold(listed) == listed
    lines = data(code, "lexicon").splitlines()
    assert lines == sorted(lines)


def test_the_lexicon_knows_that_names_differ_by_locale():
    english = language("en")
    assert language("fr").look_up("jean").gender == "male" != english.look_up("jean").gender
    assert language("it").look_up("andrea").gender == "male" != english.look_up("andrea").gender
    assert english.look_up("hillary").gender == "female"
    assert language("fr").look_up("okafor").role == "family"
    assert english.look_up("zzzz").role is english.look_up("").role is None
