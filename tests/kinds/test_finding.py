"""Finding the kinds other than persons, and how they get along with names."""

import re
import runpy
import sys
from functools import cache
from pathlib import Path
from statistics import mean

import pytest

import fairveil
from fairveil.detect.finder import Finder
from fairveil.errors import FairveilError
from fairveil.kinds import DEFAULT_KINDS, KINDS
from fairveil.run.scanner import Scanner
from fairveil.text.document import Segment

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "kinds.py"))
EXAMPLES = [*BENCHMARK["read_examples"]("development"), *BENCHMARK["read_examples"]("languages")]
NO_PERSONS = ",".join(DEFAULT_KINDS[1:])
WITH_ONLINE = f"{NO_PERSONS},ip,url,handle"


@cache
def finder(kinds):
    return Scanner.of(kinds=kinds).finder


def found(record, kinds=None, **options):
    fields = [
        Segment(*pair) for pair in ({"text": record} if isinstance(record, str) else record).items()
    ]
    [spans] = Scanner.of(detector="fast", kinds=kinds, **options).finder.find([fields])
    return [
        (s.kind, f.text[s.start : s.end]) for f, own in zip(fields, spans, strict=True) for s in own
    ]


@pytest.mark.parametrize(
    ("detector", "covered", "right"), [("balanced", 0.92, 0.9), ("fast", 0.88, 0.82)]
)
def test_the_development_examples(detector, covered, right):
    """These were written to trip rules up, with a look-alike beside most values."""

    def letters(segment, spans):
        return [{at for at in range(s.start, s.end) if segment.text[at].isalnum()} for s in spans]

    results = Scanner.of(kinds=WITH_ONLINE, detector=detector).finder.find(
        [[s] for s, _ in EXAMPLES]
    )
    is_covered, is_right = [], []
    for (segment, labels), [spans] in zip(EXAMPLES, results, strict=True):
        wanted, taken = letters(segment, labels), letters(segment, spans)
        is_covered += [each <= set().union(*taken) for each in wanted]
        is_right += [not each.isdisjoint(set().union(*wanted)) for each in taken]
    assert mean(is_covered) >= covered
    assert mean(is_right) >= right


SAID_OR_MISREAD = [
    ("I was born on the {}, in Leeds.", "third of May 1984"),
    ("What is your date of birth?\n{}", "twenty first of june nineteen seventy two"),
    ("D0B: {}", "O4/l7/1962"),
    ("my postcode is {}", "l s six two q t"),
    ("Call me on {} today.", "415-628-3907 ext. 5521"),
    ("Phone: {}", "7O1.482.O915x3318"),
    ("the card number is {}", "fourty 539 two seven ten 6483 nine one five one"),
    ("My policy number is {}.", "k for kilo 7 seven 3 1 nine"),
    ("I post there as {} most days.", "quietotter77"),
    ("The passphrase is {} if you need it.", "lantern-quarry-maple-otter"),
    ("Meine Versichertennummer lautet {}.", "K482019375"),
]


@pytest.mark.parametrize("strategy", ["token", "pseudonym"])
def test_values_that_only_their_context_gives_away_go_whole(strategy):
    texts = [frame.format(value) for frame, value in SAID_OR_MISREAD]
    outputs = fairveil.deidentify(texts, strategy=strategy, key="k" * 32)
    left = [
        (part, output)
        for (_, value), output in zip(SAID_OR_MISREAD, outputs, strict=True)
        for part in re.findall(r"[A-Za-z]{5,}|\w*\d{3}\w*", value)
        if part in output
    ]
    assert left == []


def test_a_heading_that_no_list_knows_announces_its_cell():
    row = {"hmo_subscriber": "QF7731029", "lot": "ZT6620918"}
    assert fairveil.deidentify(row, strategy="token") == row | {"hmo_subscriber": "ENTACCOUNT"}


@pytest.mark.parametrize("blank", ["\u00a0", "\u202f", "\u2009", "\t", ".", "-", "\n", "\r\n> "])
def test_any_blank_may_part_the_groups(blank):
    for kind, value in [
        ("phone", "06 12 34 56 78"),
        ("iban", "FR76 3000 6000 0112 3456 7890 189"),
        ("card", "4111 1111 1111 1111"),
        ("national_id", "2 95 10 99 126 111 93"),
    ]:
        written = value.replace(" ", blank)
        assert found(f"Voici {written}, merci.", NO_PERSONS) == [(kind, written)]


def test_offsets_survive_decomposed_accents():
    text = "ne\u0301e le 3 fe\u0301vrier 1980, 4 rue de l'E\u0301galite\u0301"
    assert found(text, NO_PERSONS) == [("birth_date", text[8:23]), ("address", text[25:])]


def test_choosing_kinds():
    assert Scanner.of().config.kinds_sought == DEFAULT_KINDS
    assert Scanner.of(kinds="all").config.kinds_sought == tuple(k for k in KINDS if k != "other_id")
    assert Scanner.of(kinds=["IP, default"], patterns={"badge": "B1"}).config.kinds_sought == (
        *DEFAULT_KINDS,
        "badge",
    )
    assert Scanner.of(kinds="badge", patterns={"badge": "B1"}).config.kinds_sought == ("badge",)


@pytest.mark.parametrize(
    "options",
    [
        {"kinds": "emails"},
        {"kinds": ""},
        {"regions": "France"},
        {"patterns": {"email": "x"}},
        {"patterns": {"name": "x"}},
        {"patterns": {"a b": "x"}},
        {"patterns": {"badge": 7}},
        {"patterns": ["x"]},
        {"patterns": {"badge": "(Okafor"}},
    ],
)
def test_bad_options_are_refused_at_once(options):
    with pytest.raises(FairveilError) as raised:
        Scanner.of(**options)
    assert "Okafor" not in str(raised.value)


def test_a_finder_without_kinds_finds_persons_only():
    from fairveil.detect.detectors import Choice

    [spans] = Finder(Choice("fast").load()).find_in_texts(["Ask Ada Lovelace on 06 12 34 56 78."])
    assert [span.kind for span in spans] == ["person"]


def test_a_kind_alone_gets_the_detector_that_was_asked_for():
    with pytest.raises(FairveilError, match="no folder"):
        fairveil.deidentify("a", kinds="address", detector="./no-such-model")


def test_without_persons_no_name_is_found():
    scanner = Scanner.of(kinds="email", detector="fast", deny="Zed")
    [[cell, text]] = scanner.finder.find(
        [[Segment("name", "Ada Voss", "full"), Segment("t", "Zed a@b.fr")]]
    )
    assert cell == []
    assert [span.kind for span in text] == ["person", "email"]


def test_regions_choose_the_national_forms():
    text = "06 12 34 56 78, (415) 555-2671, 030 901820, +34 639 446 879"
    assert ("phone", "030 901820") in found(text, "phone", regions="de")
    assert ("phone", "06 12 34 56 78") in found(text, "phone", regions="fr")
    assert ("phone", "(415) 555-2671") in found(text, "phone")


@pytest.mark.parametrize(
    ("region", "number"),
    [("IN", "98765 43210"), ("BR", "(11) 96123-4567"), ("CN", "138 1234 5678")],
)
def test_the_trunk_prefix_may_be_left_out_where_that_is_usual(region, number):
    assert found(f"Use {number} today.", "phone", regions=region) == [("phone", number)]


def test_a_row_of_a_table_is_no_phone_number():
    assert found("Leeds 18 7 7 4 30 20 28", "phone") == []
    for number in ("1 877 430 2028", "8 7 7 4 3 0 2 0 2 8", "877 430 20 28"):
        assert found(f"Leeds {number}", "phone") == [("phone", number)]


def test_an_iban_from_outside_the_registry_needs_no_cue():
    for iban in ("MA64 0115 1900 0001 2050 0053 4921", "SN08SN0100152000048500003035"):
        assert found(f"Voici {iban}, merci.", NO_PERSONS) == [("iban", iban)]


def test_a_dotless_i_is_an_i():
    assert found("born 3 aprıl 1980", NO_PERSONS) == [("birth_date", "3 aprıl 1980")]


def test_the_digits_of_a_kind_that_is_off_stay_whole():
    assert found("FR76 3000 6000 0112 3456 7890 189, 4111 1111 1111 1111", "phone,account") == []


def test_what_a_label_gave_away_is_found_throughout_the_record():
    record = {"account_no": "00123456", "dob": "1985-03-12", "body": "0012 3456 on 12 mars 1985"}
    assert [value for _, value in found(record, NO_PERSONS)[2:]] == ["0012 3456", "12 mars 1985"]
    assert ("birth_date", "12 mars 1985") not in found(record["body"], NO_PERSONS)


def test_a_name_gives_way_to_the_address_that_holds_it():
    assert found("Maria Okafor <maria.okafor@bank.fr>, 12 rue Victor Hugo") == [
        ("person", "Maria Okafor"),
        ("email", "maria.okafor@bank.fr"),
        ("address", "12 rue Victor Hugo"),
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("from zorvanna.okafor@x.com: the zorvanna file", ["zorvanna", "okafor", "zorvanna"]),
        ("mquellard@x.com. The Quellard file.", ["mquellard", "Quellard"]),
        ("see https://x.com/in/maria-okafor-123", ["maria-okafor"]),
        ("service.client@banque.fr, https://x.com/new-york/best-price", []),
    ],
)
def test_names_are_learnt_from_addresses(text, names):
    assert [value for _, value in found(text, "person")] == names


def test_allowed_values_stay_in_any_spelling():
    text = (
        "+33 1 42 68 53 00, maria.okafor@bank.fr, 12 rue Victor Hugo, 75016 Paris, 06 12 34 56 78"
    )
    allow = ["01.42.68.53.00", "Maria.Okafor@bank.fr", "12 rue victor hugo", "Paris"]
    assert found(text, allow=allow) == [("phone", "06 12 34 56 78")]


def test_denied_numbers_go_in_any_spelling_and_beat_the_allow_list():
    lists = {"deny": ["9988 7766", "06 12 34 56 78"], "allow": ["0612345678"]}
    assert found("order 99887766, invoice 0612345678", **lists) == [
        ("account", "99887766"),
        ("phone", "0612345678"),
    ]


def test_own_patterns_never_split_another_kind():
    patterns = {"badge": r"B-\d+|1111", "line": r"06 [\d ]+\d", "nothing": "z*"}
    assert found("B-77 4111 1111 1111 1111, 06 12 34 56 78", "card,phone", patterns=patterns) == [
        ("badge", "B-77"),
        ("card", "4111 1111 1111 1111"),
        ("line", "06 12 34 56 78"),
    ]


def test_a_known_username_goes_throughout_the_record_and_a_brand_stays():
    record = {"login": "jsmith42", "text": "@JSmith42 wrote to @AcmeHelp from ~jsmith42/mail."}
    assert [value for _, value in found(record, NO_PERSONS)] == ["jsmith42", "JSmith42", "jsmith42"]
    assert ("handle", "@AcmeHelp") in found(record, WITH_ONLINE)


def test_an_ip_address_stays_whole_after_any_word():
    for cue in ("client", "account", "customer no.", "card", "contract"):
        assert found(f"{cue} 84.112.9.201 left", "account,card,phone") == []


def test_dates_are_found_on_request():
    text = (
        "Seen 3 March 2021, 04.05.21 and 2021-06-07T10:00; 2 may go in 2022, v1.10.2020, 1/2 cup."
    )
    assert found(text, NO_PERSONS) == []
    assert [value for _, value in found(text, "date")] == ["3 March 2021", "04.05.21", "2021-06-07"]


def test_a_runaway_pattern_is_stopped():
    with pytest.raises(FairveilError, match="'slow' is too slow"):
        found("a" * 80 + "!", "slow", patterns={"slow": "(a|aa)+$"})


@pytest.mark.parametrize("unit", BENCHMARK["HOSTILE"])
def test_work_grows_in_step_with_a_hostile_string(unit):
    """Counts calls. benchmarks/kinds.py times the same strings, regular expressions included."""

    def calls(length):
        events = []
        sys.setprofile(lambda *_: events.append(None))
        try:
            finder(f"{WITH_ONLINE},date").find_in_texts([BENCHMARK["hostile_text"](unit, length)])
        finally:
            sys.setprofile(None)
        return len(events)

    calls(400)
    assert calls(1600) < 6 * calls(400)


SECRETS = [
    (f, s) for f, labels in EXAMPLES for s in labels if s.kind == "secret" and f.column == "text"
]


def test_secrets_go_although_encoded_text_is_decoded_first():
    deidentify = fairveil.Deidentifier(kinds="secret", strategy="token")
    pairs = [(field.text, field.text[span.start : span.end]) for field, span in SECRETS]
    for lead in ("Authorization: Basic ", "password: ", "API_KEY="):
        pairs.append((f"{lead}bW9rYWZvcjpodW50ZXIyMDI0IQ==", "bW9rYWZvcjpodW50ZXIyMDI0IQ"))
    assert len(pairs) > 30
    assert [text for text, secret in pairs if secret[:12] in deidentify(text)] == []


@pytest.mark.parametrize(
    "marked",
    [
        "2024-03-01 10:00:01 INFO user=|jsmith| GET /api",
        '{"token": "|a8KdP02mxQ7LzzT41vbn|", "retries": 3}',
        "password: |Tr0ub4dor&3|",
        "/login?password=|hunter22|&next=home",
        "connect(user=owner, login=args.login)",
        "Ma fille, née en |2019|, a un livret.",
    ],
)
def test_a_key_or_a_label_gives_its_value_away(marked):
    expected = re.sub(r"\|.*\|", "#", marked)
    output = fairveil.deidentify(marked.replace("|", ""), detector="fast", strategy="token")
    assert re.sub("ENT[A-Z]+", "#", output) == expected
