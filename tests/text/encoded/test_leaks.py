"""The whole product, checked by readers that share no code with it."""

import base64
import runpy
from html.parser import HTMLParser
from pathlib import Path

import pytest

import fairveil

LEAKS = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks/leaks.py"))


def test_no_address_is_left_in_300_real_e_mails(data):
    originals = LEAKS["sample"](data / "fed/test.json.gz", 300, seed=0)
    counts = LEAKS["scan"](originals, LEAKS["deidentify"](originals, "fast"))
    assert counts["addresses"] > 50
    assert counts["addresses left"] == counts["other addresses at a real domain"] == 0


def test_the_scan_sees_an_address_through_each_encoding():
    texts = [
        "ann=40ba=nk=2Etest",
        "ann&#64;bank.test",
        "ann%40bank.test",
        "<b>ann</b>@bank.test",
        base64.b64encode(b"Please write to ann@bank.test").decode(),
    ]
    assert LEAKS["scan"](texts, texts)["addresses left"] == len(texts)


def test_a_page_loses_its_people_and_keeps_its_markup():
    page = (
        "<html><head><title>Letter from Maria Okafor</title>"
        "<style>p {font-family: Georgia}</style></head><body><!-- checked by Tom Voss -->"
        '<p class=Martin>Dear <b>Ma</b>ria&nbsp;<i>Okafor</i>,<br><img alt="Tom Voss" src=a.png>'
        '<a href="mailto:tvoss%40bank.test?subject=Ask+Tom+Voss">write</a></p></body></html>'
    )
    result = fairveil.deidentify(page, detector="fast", strategy="token")
    assert not any(word in result for word in ("Ma<", "ria", "Okafor", "Tom", "oss", "bank"))
    assert all(word in result for word in ("Georgia", "class=Martin", "Dear", "subject=Ask+"))
    assert tags(result) == tags(page)


@pytest.mark.parametrize("name", ["Maria+Okafor", "John%20Smith", "Ren%C3%A9e%20Dubois"])
@pytest.mark.parametrize("link", ["https://x.test/u?name={}&id=5", "www.x.test/files/{}.pdf"])
def test_a_name_in_a_link_is_found(link, name):
    result = fairveil.deidentify(link.format(name), detector="fast", strategy="token")
    assert result == link.format("ENTNAME")


def test_a_name_given_as_a_parameter_is_found():
    link = "https://x.test/u?first={}&last={}&filename=report"
    result = fairveil.deidentify(link.format("Maria", "Okafor"), detector="fast", strategy="token")
    assert result == link.format("ENTNAME", "ENTNAME")


def tags(page):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, *dict(attributes)))
    parser.handle_endtag = found.append
    parser.feed(page)
    return found


def b64(text):
    return base64.b64encode(text.encode()).decode()


JWT = ".".join(
    part.rstrip("=")
    for part in (
        b64('{"alg":"HS256","typ":"JWT"}'),
        b64('{"sub":"1042","iat":15162}'),
        "dQw4w9WgXcQ7",
    )
)


@pytest.mark.parametrize(
    ("frame", "secret"),
    [
        ("Authorization: Bearer {}", JWT),
        ("GET /cart?token={}&page=2", JWT),
        ("It fails with {} since Monday.", JWT),
        ("Authorization: Basic {}", b64("deploy:correct horse battery")),
        ("password: {}", b64("super secret phrase")),
        ("&lt;b&gt; api_key={}", b64("tenant-41:0e7c2b9f")),
    ],
)
def test_a_secret_in_base64_goes_whole(frame, secret):
    deidentifier = fairveil.Deidentifier(detector="fast", strategy="token")
    for treat in (deidentifier, deidentifier.conversation().deidentify):
        assert treat(frame.format(secret)) == frame.format("ENTSECRET")


def test_base64_beside_a_secret_is_still_read():
    record = {"password": b64("super secret phrase"), "body": b64("Please ask Maria Okafor.")}
    result = fairveil.deidentify(record, detector="fast", strategy="token")
    assert result == {"password": "ENTSECRET", "body": b64("Please ask ENTNAME.")}
