# ruff: noqa: E501
import json
import re

import pytest
from lxml import html

PAGE = """<!DOCTYPE html>
<html><head><title>On Maria Okafor</title><meta content='Hope Stone' name=author>
<script type="application/ld+json">{"author": {"familyName": "River"}, "n": 2, "a": "<\\/b>"}</script>
<script>var who = 'Maria Okafor'; if (a<b) go();</script></head>
<body><!-- by Daniel Whitlock --><p class=lead>Ask Ma<b>ria</b>&nbsp;Okafor &amp; us.</p>
<user-card title="Daniel Whitlock"><a href="mailto:m.okafor@bank.fr">mail</a></user-card>
<svg viewBox="0 0 24 24"><path d="M 415 555 0132 4111 1111 1111 1111"/></svg>
<input name="dob" value="12/03/1984"><img alt="Maria Okafor" src="a.png">
<table><tr><th>Surname</th><th>Order number</th></tr><tr><td>Brook</td><td>55812345</td></tr></table>
</body></html>
"""


def skeleton(page):
    return [(element.tag, element.keys()) for element in html.fromstring(page).iter("*")]


@pytest.mark.parametrize("strategy", ["pseudonym", "token", "remove"])
def test_nobody_is_left_and_the_markup_stays(treat, strategy):
    result = treat("a.html", PAGE, strategy=strategy)
    new = result.path.read_text()
    assert not re.findall("(?i)Maria|Okafor|Whitlock|Hope Stone|River|Brook|12/03/1984", new)
    assert skeleton(new) == skeleton(PAGE)
    assert json.loads(html.fromstring(new).findtext(".//script"))["a"] == "</b>"
    for kept in ("'; if (a<b) go();", 'd="M 415 555 0132 4111 1111 1111 1111"', "55812345"):
        assert kept in new
    assert result.restored().read_text() == PAGE


def test_one_person_has_one_stand_in(treat):
    page = html.fromstring(treat("page", PAGE).path.read_text())
    name = page.findtext(".//title").removeprefix("On ")
    assert page.find(".//img").get("alt") == name
    assert page.find(".//p").text_content().replace("\xa0", " ") == f"Ask {name} & us."


def test_a_declared_charset_is_read_and_kept(treat):
    page = '<meta charset="iso-8859-2"><p>Ž: Maria Okafor</p>'.encode("iso-8859-2")
    result = treat("a.htm", page)
    assert re.fullmatch(r"<meta .*><p>Ž: (?!Maria).+</p>", result.path.read_text("iso-8859-2"))
    assert result.restored().read_bytes() == page


def test_a_picture_that_cannot_be_read_is_removed_and_counted(treat):
    result = treat("a.html", '<img src="data:image/png;base64,TWFyaWEgT2thZm9y">')
    assert result.path.read_text() == '<img src="">'
    assert "(pictures): 1." in str(result.summary.notices)
