import re

import pytest

from fairveil.detect.table_cells import find_tables
from fairveil.text.code import find_code, machine_tokens
from fairveil.text.encoded import decode


def cut_out(text, stretches):
    return [text[start:end] for start, end in stretches]


@pytest.mark.parametrize(
    "token",
    [
        "5bc8fbbc-bde5-4099-8164-d8399f767c45",
        "076ce2ef87b0b125ec1d7da0a6eb8c9ebd69fe29",
        "9f4ef63",
        "0xDEADBEEF",
        "Zm9vQmFy1aB2cD3eF4gH",
        "0.05563417049224406",
        "4155552671.25e-3",
        "v1.22.333",
        "6.1.7601.23505",
        "2024-03-14T08:15:02.123Z",
        "20171223-22:15:29:606",
        "16:13:38.811",
        "Jul  3 07:33:34",
    ],
)
def test_a_machine_token_is_whole(token):
    text = f"see ({token}), or id_{token}."
    assert cut_out(text, machine_tokens(text)) == [token, token]


def test_an_at_sign_may_be_no_address():
    text = "git@github.com:acme/x.git logo@2x.png react@18.2.0 git@example.org bo@10.0.0.1"
    assert cut_out(text, machine_tokens(text)) == ["@github.com", "@2x.png", "@18.2.0"]


@pytest.mark.parametrize(
    "identifier",
    """84.112.9.201 1.2.3.4 2001:db8:10:20:30::1 415.555.2671 555.2671 +1.4155552671 4155552671.0
    06.12.34.56.78 020.79460958 12.03.1961 3.4.92 1992-03-14 1992-03-14T00:00:00Z AB1234567
    DE89370400440532013000 FR1420041010050500013M02606 4111111111111111 12345678A""".split(),
)
def test_an_identifier_is_no_machine_token(identifier):
    assert machine_tokens(f"it is {identifier}.") == []


@pytest.mark.parametrize(
    "code",
    [
        'def ada(zoe):\n    """Maria wrote it."""\n    if zoe:\n        return len(zoe)  # Maria',
        "elif len(ada) == 0:",
        "const ada = zoe.get('Maria'); // it's Maria's",
        "public static int ada(List<Zoe> zoe) {\n  /* by\n  Maria */\n  int ada;\n}",
        'static char *ada(struct zoe *z) {\n\tputs("Maria");\n\treturn zoe;\n}',
        "SELECT ada, zoe\nFROM ada WHERE zoe = 'Maria'; -- Maria",
        "Try this, Maria:\n```\nada.run(zoe, 'x')\n```\nThanks,\nMaria",
        "$ pip install ada zoe  # Maria",
        "ada = Zoe(zoe=Maria)",
    ],
)
def test_syntax_is_all_but_strings_comments_and_bare_values(code):
    hidden = cut_out(code, find_code(code).syntax)
    assert "Maria" not in hidden
    assert sum(word.lower() in ("ada", "zoe") for word in hidden) == len(
        re.findall("(?i)ada|zoe", code)
    )


@pytest.mark.parametrize(
    "prose",
    [
        "maria(hr) said x = 5; tom agreed",
        "Maria(HR); Tom(IT);",
        "maria.okafor(at)example.com",
        "owner = maria",
        "name=maria;city=paris;",
        "User(name=maria, age=3)",
        "if maria is in (paris) = good",
        "maria: try print('x')",
        "<maria> x = foo('y')",
        "x = f(y);\n\nthanks,\nmaria",
        "x = f(y);\n  thanks maria,\n  for now",
        "```\nmaria okafor wrote this (a=b)\nmaria\n```",
        "docker is slow maria, so install podman",
        "SELECT MARIA FROM SALES, PLEASE",
        "foo.bar() fails for maria",
    ],
)
def test_prose_is_not_code(prose):
    assert "maria" not in [word.lower() for word in cut_out(prose, find_code(prose).syntax)]


@pytest.mark.parametrize("unit", ["1_", "a(", "if a(b ", "x=' ", "/*", "1.", "a | ", "  ", "a-"])
def test_a_long_repetitive_text_is_segmented(unit):
    """A quadratic pattern would outlast the test's time limit."""
    text = "x = f(y); 1 | 2 " + unit * 200_000
    assert machine_tokens(text) == []
    assert len(find_tables(text)) == 1
    assert len(find_code(text).syntax) <= 3


@pytest.mark.parametrize(
    "text",
    [
        "Hi\n\n| A | **B** |\n|---|:-:|\n| 1 | |\n\nBye",
        "A | B\n--- | ---\n1 | |",
        "<p>Hi<table>\n<tr><th>A<th width=1><p>B</p>\n<tr>\n<td><b>1</b></td><td></td></table>Bye",
    ],
)
def test_a_table_has_rows_of_cells(text):
    text = decode(text).text
    [table] = find_tables(text)
    assert [cut_out(text, row) for row in table] == [["A", "B"], ["1", ""]]
