"""Each encoding is read, rewritten in its own form, and told from text that only looks like it."""

import base64
import random
import re
import textwrap

import pytest

from fairveil.text.encoded import decode
from fairveil.text.encoded.decoders import DEPTH
from fairveil.text.spans import Edit, Span, apply_edits

STAND_INS = {
    "ann@example.net": "bea@example.org",
    "Maria Okafor": "Zoé O'Neil",
    "Renée Müller": "Chloé Weiß",
    "RENÉE MÜLLER": "CHLOÉ BÄR",
    "Voss": "Lund",
    "Hargrove": "ENTNAME",
}
LETTER = "Dear Sir,\nI am Maria Okafor, and you can reach me at ann@example.net at any time.\n" * 2
NOISE = random.Random(0).randbytes(600)


def b64(text, charset="utf-8"):
    return base64.b64encode(text.encode(charset) if isinstance(text, str) else text).decode()


def wrapped(text, gap, width=76):
    return gap.join(textwrap.wrap(text, width))


def replaced(text):
    return re.sub("|".join(STAND_INS), lambda match: STAND_INS[match[0]], text)


def rewritten(text):
    view = decode(text)
    found = re.finditer("|".join(STAND_INS), view.text)
    return apply_edits(text, view.source_edits([Edit(*m.span(), STAND_INS[m[0]]) for m in found]))


ESCAPED = [
    ("Write to ann=40example=2Enet=2E", "Write to bea=40example=2Eorg=2E"),
    ("I am Maria Oka=\r\nfor, a widow", "I am Zoé O'Neil, a widow"),
    ("I am Maria Oka= for, a widow", "I am Zoé O'Neil, a widow"),
    ("I am Maria Oka=for, a widow", "I am Zoé O'Neil, a widow"),
    ("Sir=2C I am Mar=ia =Okafor=2E", "Sir=2C I am Zo=C3=A9 O'Neil=2E"),
    ("DE RENÉE MÜL=LER", "DE CHLOÉ BÄR"),
    ("ann=\n=40example=2enet", "bea=40example=2eorg"),
    ("name=Maria+Okafor", "name=Zo%C3%A9+O'Neil"),
    ("Write to ann@exam=ple.net", "Write to bea@example.org"),
    ("De Ren=C3=A9e=20M=C3=\n=BCller=2C", "De Chlo=C3=A9=20Wei=C3=9F=2C"),
    ("De Ren=E9e M=FCller", "De Chlo=E9 Wei=DF"),
    ("DE REN=C9E M=DCLLER", "DE CHLO=C9 B=C4R"),
    ("a=20 and x=AB for Maria Okafor", "a=20 and x=AB for Zoé O'Neil"),
    ("=?utf-8?Q?Ren=C3=A9e_M=C3=BCller?= <x>", "=?utf-8?q?Chlo=C3=A9_Wei=C3=9F?= <x>"),
    ("=?ISO-8859-1?Q?Ren=E9e_?=\n =?ISO-8859-1?Q?M=FCller?=", "=?ISO-8859-1?q?Chlo=E9_Wei=DF?="),
    (f"=?utf-8?B?{b64('Maria')}?= Okafor", f"=?utf-8?b?{b64('Zoé')}?= O'Neil"),
    ("=?nonsense?Q?Maria_Okafor?=", "=?utf-8?q?Zo=C3=A9_O=27Neil?="),
    ("Ren&eacute;e&nbsp;M&#252;ller &amp; AT&T;", "Chlo&eacute;&nbsp;Wei&#223; &amp; AT&T;"),
    ("&lt;ann&#64;example&#x2e;net&gt;", "&lt;bea&#64;example&#x2e;org&gt;"),
    ("ann&amp;#64;example.net", "bea&amp;#64;example.org"),
    ("100%de ann%40example.net", "100%de bea%40example.org"),
    ("http://x.test/?q=Maria+Okafor&n=1+2", "http://x.test/?q=Zo%C3%A9+O'Neil&n=1+2"),
    ("x.test/Ren%c3%a9e%20M%C3%BCller.pdf", "x.test/Chlo%c3%a9%20Wei%C3%9F.pdf"),
    ("name=Ren%E9e+M%FCller&a=1", "name=Chlo%E9+Wei%DF&a=1"),
    ("?next=%2Fu%3Fto%3Dann%2540example.net", "?next=%2Fu%3Fto%3Dbea%2540example.org"),
    (r'{"a": "Hi\nRen\u00e9e M\u00fcller"}', r'{"a": "Hi\nChlo\u00e9 Wei\u00df"}'),
    (
        r'{"a": "{\"b\": \"ann\\u0040example.net\"}"}',
        r'{"a": "{\"b\": \"bea\\u0040example.org\"}"}',
    ),
    ("<p><b>Ma</b>ria <i>Okafor</i></p>", "<p><b>Zoé</b> <i>O'Neil</i></p>"),
    ("\x1b[1mMaria\x1b(B\x1b[m \x1b[1;31mOkafor", "\x1b[1mZoé\x1b(B\x1b[m \x1b[1;31mO'Neil"),
    ("\x1b[31m\x1b[Kann\x1b[m\x1b[K@example.net", "\x1b[31m\x1b[Kbea@example.org\x1b[m\x1b[K"),
    (r'"\u001b[1mMaria\u001b[0m Okafor"', r""" "\u001b[1mZoé\u001b[0m O'Neil" """.strip()),
    ("<img alt='Maria Okafor'>", "<img alt='Zoé O&#39;Neil'>"),
    ('<a title="a > Maria Okafor">b</a>', '<a title="a > Zoé O&#39;Neil">b</a>'),
    ("<a href=mailto:ann@example.net>", "<a href=mailto:bea@example.org>"),
    ("<!-- Maria Okafor --><title>Maria Okafor", "<!-- Zoé O'Neil --><title>Zoé O'Neil"),
    ('<p style="x:url(/?ann@example.net)">', '<p style="x:url(/?bea@example.org)">'),
    ('<a href=3D"ann%4=\n0example.net">', '<a href=3D"bea%40example.org">'),
    ("Hi_x000D_Maria Okafor_x000D_\nBye", "Hi_x000D_Zoé O'Neil_x000D_\nBye"),
    ("Maria_x0020_Okafor", "Zoé_x0020_O'Neil"),
    ("RenÃ©e MÃ¼ller â€“ groß“", "ChloÃ© WeiÃŸ â€“ groß“"),
    (
        "urldefense.proofpoint.com/v2/url?u=mailto-3Aann-40example.net&d=Dw",
        "urldefense.proofpoint.com/v2/url?u=mailto-3Abea-40example.org&d=Dw",
    ),
    ("It is V-O-S-S, v o s s.", "It is L-U-N-D, v o s s."),
    ("h, a, r, g, r, o, v, e or V-O-S-S", "ENTNAME or L-U-N-D"),
]


@pytest.mark.parametrize(("text", "expected"), ESCAPED)
def test_a_replacement_is_spelled_like_its_surroundings(text, expected):
    assert rewritten(text) == expected


FORMS = {
    "one line": lambda text: f"Body: {b64(text)} (end)",
    "wrapped": lambda text: wrapped(b64(text), "\r\n") + "\r\n\r\n--part--",
    "wrapped before prose": lambda text: wrapped(b64(text), "\n", 64) + "\nThanks a lot",
    "wrapped with spaces": lambda text: "See " + wrapped(b64(text), " ") + " Thanks",
    "line ends lost": lambda text: f"Encoding: base64{b64(text)}--next_part--",
    "data URI": lambda text: f'<a href="data:text/plain;base64,{b64(text)}">',
    "UTF-16": lambda text: b64(text, "utf-16"),
    "UTF-16 without a mark": lambda text: b64(text, "utf-16-be"),
    "Windows-1252": lambda text: b64(text + "d’été", "cp1252"),
    "in colour": lambda text: f"\x1b[32m{b64(text)}\x1b[0m",
    "twice": lambda text: b64("Fwd: " + wrapped(b64(text), "\n")),
    "HTML": lambda text: b64(f"<p>{text.replace('@', '&#64;')}</p>"),
    "beside quoted-printable": lambda text: f"a=3Db=C3=A9\n--part\n{wrapped(b64(text), chr(10))}\n",
}


@pytest.mark.parametrize("extra", ["", ".", ".."])
@pytest.mark.parametrize("form", FORMS)
def test_base64_text_is_rewritten_in_place(form, extra):
    assert rewritten(FORMS[form](LETTER + extra)) == FORMS[form](replaced(LETTER) + extra)


@pytest.mark.parametrize("frame", ["{}", "?u={}&a=1", "https://x.test/u/{}/stop", "eyJh.{}.c2ln"])
@pytest.mark.parametrize("text", ["ann@example.net", '{"who???":"ann@example.net>>"}'])
def test_short_url_safe_base64(frame, text):
    def encode(text):
        return frame.format(base64.urlsafe_b64encode(text.encode()).decode().rstrip("="))

    assert rewritten(encode(text)) == encode(replaced(text))


@pytest.mark.parametrize(
    ("frame", "block"),
    [
        ("See\n{}\nThanks", wrapped(b64(NOISE), "\n")),
        ("See {} Thanks", wrapped(b64(NOISE[:200]), " ")),
        ("See {} Thanks", b64(NOISE)),
        ('<img src="data:image/x-icon;base64,{}">', b64(NOISE[:30])),
        ("file: {}", b64("%PDF-1.4 /Author (Maria Okafor)")),
        ("state: {}", b64(b"\x08\x01\x12\x0fann@example.net\x00\xff")),
    ],
)
def test_what_cannot_be_scanned_is_removed_and_counted(frame, block):
    text = frame.format(block)
    assert (rewritten(text), decode(text).removed) == (frame.format(""), 1)


def test_base64_is_read_to_a_depth_and_removed_below_it():
    text = LETTER
    for _ in range(DEPTH):
        text = b64(text)
    assert (decode(text).text.strip(), decode(text).removed) == (LETTER.strip(), 0)
    assert (decode(b64(text)).text.strip(), decode(b64(text)).removed) == ("", 1)
    assert len(rewritten(b64(text))) < 20


@pytest.mark.parametrize(
    "text",
    [
        "a=20, x=AB, b = 3, c==4, size=2E5 and 100%de, 15%20%, 5%0612345678 at AT&T; R&D",
        "tel=2025550143 card=4111111111111111 iban=DE89370400440532013000 iban=BE68539007547034",
        "name=ADAM user=edward Name=Debra id=3D4F2A color=FF0000 email=ann@example.net",
        "phone=\n0612345678\nname=\nmaria\nx =\n  5",
        "http://x.test/?id=2Cab&to=ann+news@example.net&tel=+33612345678",
        "ann%decker.example@relay.test, C++ and a+b=c www.x.testTel+33612345678",
        r"C:\Users\nancy\temp and CORP\tom or CORP\rachel",
        "<Mark> hello <Li> hi <mark> Ann <ann@example.net> <b.smith@example.net> if a < b > c",
        "Donaudampfschifffahrtsgesellschaft getElementsByTagName ThankYouVeryMuchMariaOkafor",
        "550e8400-e29b-41d4-a716-446655440000 " + NOISE[:200].hex(),
        f"sha512-{b64(NOISE[:64])} sk_live_{b64(NOISE[:30])}",
        "[-0.05563417049224406, 0.1143176317302117] «CAFÉ» „groß“",
        "A B C D E, x y z w v, the U.S.A., J. R. R. Tolkien, Q-R-S, a-t-il, il y a",
        base64.urlsafe_b64encode(NOISE).decode(),
        wrapped("".join(random.Random(0).choices("ACGTacgt", k=600)), "\n", 60),
        wrapped("".join(random.Random(0).choices("ACDEFGHIKLMNPQRSTVWY", k=600)), "\n", 60),
        "\n".join(NOISE[at : at + 32].hex() for at in range(9)),
    ],
)
def test_text_that_only_looks_encoded_is_shown_as_it_is(text):
    view = decode(text)
    assert (view.text, view.source_edits([])) == (text, [])


def test_values_stay_in_sight_beside_real_quoted_printable():
    values = "tel=2025550143 card=4111111111111111 iban=DE89370400440532013000 name=DAVID user=ann"
    assert decode(f"Caf=C3=A9=2C {values}").text == f"Café, {values}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"token={b64('maria wrote it')}", "token= maria wrote it"),
        ("<b>Phone</b><i>0612345678</i> ann<b>1</b>@x.test", "Phone 0612345678 ann1@x.test"),
        (r"Hello,\nmaria here\nBye", "Hello, maria here Bye"),
        ("please ask mar= ia", "please ask maria"),
        ("Andr&eacute and&nbspZo&euml;", "André and Zoë"),
        (f"=?gb2312?B?{b64('朱镕基', 'gbk')}?=", "朱镕基"),
        ("=?utf-16?Q?Maria_?= =?x?Q?M=FCller?=", "Maria Müller"),
        ("=?utf-8?B?Maria, Okafor?= wrote", "wrote"),
    ],
)
def test_words_are_joined_and_parted_as_a_reader_would(text, words):
    assert decode(text).text.split() == words.split()


def test_random_identifiers_stay():
    generator = random.Random(1)
    for size in [9, 12, 15, 16, 20, 24, 32, 48, 64] * 200:
        token = b64(generator.randbytes(size))
        assert decode(token).text == token


def test_tags_and_styling_are_out_of_sight():
    page = (
        "<html><head><style><!-- p.Roman {font-family: Georgia} --></style></head>"
        '<body lang=FR><font face="Bradley Hand">Hello</font><br>'
        "<span class=Martin style='font-family:\"Calibri\"'>you<o:p></o:p></span></body></html>"
    )
    assert decode(page).text.split() == ["Hello", "you"]


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        ("Sir=2C =\nMaria=20Oka=\nfor=\n=2E", "Maria=20Oka=\nfor"),
        ("<b>Maria</b> Okafor</p>", "Maria</b> Okafor"),
        (b64("I, Maria Okafor, write"), b64("Maria Okafor")),
        ("To: =?utf-8?q?Dr_Maria_Okafor?=", "=?utf-8?q?Dr_Maria_Okafor?="),
    ],
)
def test_a_span_leads_to_its_spelling(text, spelling):
    view = decode(text)
    start = view.text.index("Maria Okafor")
    span = view.source_span(Span(start, start + 12, "other", 0.5))
    assert (text[span.start : span.end], span.kind, span.score) == (spelling, "other", 0.5)
