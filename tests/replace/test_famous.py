import pytest

from fairveil.replace.famous import spare_famous


def treated(bench, *fields):
    record = spare_famous([bench.mark(field) for field in fields])
    return [field.text[span.start : span.end] for field in record for span in field.spans]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[Abraham Lincoln] was born in [birth_date=1809]. [Lincoln] met [Tom Voss].",
            ["Tom Voss"],
        ),
        ("[MARIE CURIE] and [martin luther king, jr.]; [Curie], [Aristotle]", []),
        ("Born on [birth_date=14 March 1879], [Albert Einstein] left.", []),
        ("[John Smith], [Michael Jackson], [Pink]", ["John Smith", "Michael Jackson", "Pink"]),
        ("I am [Abraham]. I read of [Abraham Lincoln]. Bye, [Abraham]", ["Abraham", "Abraham"]),
        ("[Abraham Lincoln] and [Joy Lincoln]. [Lincoln] left.", ["Joy Lincoln", "Lincoln"]),
        (
            "[Abraham Lincoln Voss], or [Abraham Lincoln]",
            ["Abraham Lincoln Voss", "Abraham Lincoln"],
        ),
        ("[Barack Obama] was born on [birth_date=3 May 1990]", ["3 May 1990"]),
        ("Like [Barack Obama], I was born in [birth_date=1961]", ["1961"]),
        ("[Barack Obama] met [Tom Voss], born [birth_date=1961]", ["Tom Voss", "1961"]),
        ("[Bill Gates], [email=bill.gates@corp.com]", ["bill.gates@corp.com"]),
    ],
)
def test_what_is_still_treated(bench, text, expected):
    assert treated(bench, text) == expected


def test_a_later_mention_may_be_in_another_field(bench):
    assert treated(bench, "Who was [Isaac Newton]?", "[Newton] was a physicist.") == []


def test_a_name_column_holds_a_private_namesake(bench):
    name = "Abraham Lincoln"
    assert treated(bench, ("full", f"[{name}]"), f"[{name}] rang") == [name, name]
    cells = ("given", "[Abraham]"), ("family", "[Lincoln]")
    assert treated(bench, f"[{name}] rang", *cells) == [name, "Abraham", "Lincoln"]
