"""Stand-ins and placeholders for the kinds other than persons."""

import ipaddress
import re
from datetime import date, datetime

import phonenumbers
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from stdnum import get_cc_module, iban, luhn

from fairveil.keys import resolve_key
from fairveil.kinds import KINDS, normalize, placeholder
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.replace.strategies import PUBLISHED
from fairveil.text.spans import Span

SPELLINGS = {
    "email": ("Ann.Lee@Bank.fr", "ann.lee (at) bank (dot) fr"),
    "phone": ("06 12 34 56 78", "+33 (0)6.12.34.56.78"),
    "iban": ("FR76 3000 6000 0112 3456 7890 189", "fr7630006000011234567890189"),
    "card": ("4111 1111 1111 1111", "4111111111111111"),
    "national_id": ("2 95 10 99 126 111 clé 93", "295109912611193"),
    "address": ("12 Baker Street, Leeds", "12, BAKER ST LEEDS"),
    "birth_date": ("12 mars 1985", "1985-03-12"),
    "account": ("0012 3456", "00123456"),
    "ip": ("2001:DB8:0::1", "2001:db8::1"),
    "url": ("https://www.bank.fr/a1/", "bank.fr/a1"),
    "handle": ("@AnnLee", "@annlee"),
    "secret": ("4821", "four eight two one"),
    "username": ("AnnLee42", "annlee42"),
    "place": ("Lake Placid", "LAKE PLACID"),
    "organisation": ("Quellard & Sons Ltd", "Quellard Sons LTD"),
    "badge": ("B-1234", "b 1234"),
}
REGIONS = ("US", "GB", "FR")


def stand_ins(bench, kind, value, **options):
    return [names[0] for names in bench.under_each_key(f"[{kind}={value}]", **options)]


def layout(text):
    return re.sub("[0-9]", "0", re.sub("[A-Z]", "A", text))


@pytest.mark.parametrize("scope", ["record", "dataset"])
@pytest.mark.parametrize("strategy", PUBLISHED)
@pytest.mark.parametrize("kind", SPELLINGS)
def test_each_kind_follows_the_strategy(bench, kind, strategy, scope):
    first, second = SPELLINGS[kind]
    options = {"strategy": strategy, "scope": scope}
    new = bench.names(f"[{kind}={first}] [Ada] [{kind}={second}]", **options)[::2]
    word = placeholder(kind)
    fixed = {"token": [word, word], "numbered": [word + "1", word + "2"], "remove": ["", ""]}
    if strategy in fixed:
        assert new == fixed[strategy]
        return
    values = new if strategy == "linked" else [normalize(kind, text, REGIONS) for text in new]
    assert (values[0] == values[1]) == (strategy != "random")
    assert normalize(kind, first, REGIONS) not in values
    if strategy != "random":
        [elsewhere] = bench.names(f"Another record: [{kind}={first}]", **options)
        assert (elsewhere == new[0]) == (scope == "dataset" or strategy == "linked")


@pytest.mark.parametrize("scope", ["record", "dataset"])
@pytest.mark.parametrize("strategy", ["random", "pseudonym"])
@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("[email=ben@bank.fr]", "ben"),
        ("[email=amit.das@bank.fr]", "das"),
        ("[handle=@ella]", "ella"),
        ("[url=bank.fr/devon]", "devon"),
        ("[Ann Branch] [email=ann.branch@bank.fr]", "branch"),
        ("[Ann Page] [url=bank.fr/ann-page]", "page"),
    ],
)
def test_a_name_that_looks_like_another_word_goes_too(bench, text, name, strategy, scope):
    for names in bench.under_each_key(text, strategy=strategy, scope=scope):
        assert name not in re.findall("[a-z]+", names[-1])


def test_placeholders_differ_from_those_that_the_record_holds(bench):
    text = "ENTEMAIL ENTEMAIL1 [email=a@b.fr] [phone=0612345678]7 [k2=x]"
    assert bench.names(text, strategy="token") == ["ENTEMAIL0", "ENTPHONE_", "ENTK2_"]
    assert bench.names(text, strategy="linked") == ["ENTEMAIL2", "ENTPHONE1_", "ENTK2_1"]


@pytest.mark.parametrize(
    "value",
    [
        "FR14 2004 1010 0505 0001 3M02 606",
        "GB82WEST12345698765432",
        "BE71 0961 2345 6769",
        "ES91 2100 0418 4502 0005 1332",
        "NO93 8601 1117 947",
        "LU28 0019 4006 4475 0001",
    ],
)
def test_ibans_are_valid_in_their_country(bench, value):
    for new in stand_ins(bench, "iban", value):
        assert iban.is_valid(new)
        assert (new[:2], layout(new)) == (value[:2], layout(value))


def test_a_french_account_has_its_key(bench):
    for new in stand_ins(bench, "account", "30006 00001 12345678901 89"):
        assert iban.is_valid("FR76" + new)


@pytest.mark.parametrize(
    ("value", "start"),
    [
        ("4000 0000 0000 0002", "4000 00"),
        ("378282246310005", "378282"),
        ("5105-1051-0510-5100", "5555-55"),
    ],
)
def test_cards_are_test_cards_and_their_endings_follow(bench, value, start):
    for new, ending in bench.under_each_key(f"[card={value}] ending in [card={value[-4:]}]"):
        assert luhn.is_valid(re.sub(r"\D", "", new))
        assert new.startswith(start)
        assert layout(new) == layout(value)
        assert new[-4:] == ending != value[-4:]


@pytest.mark.parametrize(
    ("scheme", "value"),
    [
        ("fr nir", "2 95 10 99 126 111 93"),
        ("fr nir", "253072B07300470"),
        ("fr nif", "3023217600053"),
        ("be nn", "85.07.30-033.28"),
        ("ch ssn", "756.9217.0769.85"),
        ("es dni", "54362315K"),
        ("es nie", "X-2482300-W"),
        ("it codicefiscale", "RCCMNL83S18D969H"),
        ("de idnr", "36 574 261 809"),
        ("gb nhs", "943 476 5919"),
        ("ca sin", "123-456-782"),
        ("nl bsn", "1112.22.333"),
    ],
)
def test_national_ids_pass_their_check(bench, scheme, value):
    for new in stand_ins(bench, "national_id", value):
        assert get_cc_module(*scheme.split()).is_valid(new)
        assert new != value


def test_ids_without_a_check_are_never_issued(bench):
    for ssn, nino in bench.under_each_key("[national_id=078-05-1120] [national_id=ab 12 34 56 c]"):
        assert re.fullmatch(r"9\d\d-0\d-\d{4}", ssn)
        assert re.fullmatch(r"qq \d\d \d\d \d\d c", nino)


@pytest.mark.parametrize(
    ("value", "region", "form"),
    [
        ("(202) 555-0123", "US", r"\(\d{3}\) 555-01\d\d"),
        ("+1 514 872 1111", "CA", r"\+1 \d{3} 555 01\d\d"),
        ("01.42.68.53.00", "FR", r"01\.99\.00\.\d\d\.\d\d"),
        ("07911 123456", "GB", r"0\d{4} \d{6}"),
        ("+49 30 12345678", "DE", r"\+49 30 23125\d{3}"),
        ("+234 803 306 4962", "NG", r"\+234 8\d\d \d{3} \d{4}"),
    ],
)
def test_phones_keep_their_country_and_layout(bench, value, region, form):
    for new in stand_ins(bench, "phone", value):
        assert re.fullmatch(form, new)
        assert phonenumbers.is_valid_number_for_region(phonenumbers.parse(new, region), region)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("phone", [f"555-01{n:02}" for n in range(100)]),
        ("ip", [f"192.0.2.{n}" for n in range(1, 255)]),
        ("email", [f"info@example.{end}" for end in ("com", "org", "net", "fr", "de")]),
    ],
)
def test_a_reserved_value_is_not_its_own_stand_in(bench, kind, values):
    new = bench.names(" ".join([f"[{kind}={value}]" for value in values]))
    assert all(a != b for a, b in zip(values, new, strict=True))
    if kind != "phone":
        assert len({*values, *new}) == 2 * len(values)


def test_ip_addresses_are_for_documentation(bench):
    for four, six in bench.under_each_key("[ip=8.8.8.8] [ip=2a01:e0a::1]"):
        assert re.match(r"192\.0\.2\.|198\.51\.100\.|203\.0\.113\.", four)
        assert ipaddress.ip_address(six) in ipaddress.ip_network("2001:db8::/32")


@pytest.mark.parametrize(
    ("value", "forms"),
    [
        ("03/04/1985", ["%d/%m/%Y", "%m/%d/%Y"]),
        ("29.02.00", ["%d.%m.%y"]),
        ("19851231", ["%Y%m%d"]),
        ("March 31, 2024", ["%B %d, %Y"]),
    ],
)
def test_birth_dates_exist_and_are_past(bench, value, forms):
    for new in stand_ins(bench, "birth_date", value):
        for form in forms:
            old, made = (datetime.strptime(text, form).date() for text in (value, new))
            assert 0 < abs(old.year - made.year) < 5
            assert made < date(2025, 1, 1)


def test_an_address_keeps_only_its_common_words(bench):
    for new in stand_ins(bench, "address", "12 bis rue Victor Hugo, Bât. B, 75016 Paris"):
        assert re.fullmatch(r"\d\d bis rue \w+ \w+, Bât\. B, \d{5} \w+", new)
        assert not {"12", "Victor", "Hugo", "75016", "Paris"} & set(re.findall(r"\w+", new))
    assert not any("Park" in new.split() for new in stand_ins(bench, "address", "4 Park Lane"))


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("4 The Green, Oxford", r"\d The (?!Green)\w+, \w+"),
        ("6 rue du Moulin", r"\d rue du (?!Moulin)\w+"),
        ("Rose Cottage, Boulder, Colorado 80302", r"(?!Rose)\w+ Cottage, \w+, Colorado \d{5}"),
        ("2 place du 8 Mai 1945, 1er étage", r"\d place du [^\W\d]+, 4e étage"),
    ],
)
def test_an_address_loses_its_name_and_reads_well(bench, value, form):
    for new in stand_ins(bench, "address", value):
        assert re.fullmatch(form, new)


@pytest.mark.parametrize(
    ("kind", "whole", "masked"),
    [
        ("iban", "FR76 3000 6000 0112 3456 7890 189", "FR76 XXXX XXXX XXXX XXXX XXX0 189"),
        ("iban", "GB29 NWBK 6016 1331 9268 19", "GB29 **** **** **** **68 19"),
        ("account", "73920184", "xxxx0184"),
    ],
)
def test_a_masked_number_keeps_its_mask_and_follows_the_whole(bench, kind, whole, masked):
    pairs = list(bench.under_each_key(f"[{kind}={whole}] or [{kind}={masked}]"))
    assert all(layout(part) == layout(masked) and part != masked for _, part in pairs)
    # A French key cannot be 00, 98 or 99, so three endings in a hundred must give way.
    assert sum(new[-4:] == part[-4:] for new, part in pairs) >= 0.8 * len(pairs)


@pytest.mark.parametrize("scope", ["record", "dataset"])
def test_logins_follow_the_pseudonym(bench, scope):
    text = (
        "[Maria Okafor] [email=maria.okafor@x.fr] [email=MOkafor@x.fr] [handle=@okaformaria] "
        "[url=https://x.fr/in/maria-okafor]"
    )
    for name, dotted, short, handle, url in bench.under_each_key(text, scope=scope):
        given, family = name.split()
        assert re.fullmatch(rf"{given}\.{family}@(\w+\.)?example\.(com|org|net)".lower(), dotted)
        assert short.startswith(f"{given[0]}{family.title()}@")
        assert handle == f"@{family}{given}".lower()
        assert url.endswith(f"/in/{given}-{family}".lower())


def test_across_a_dataset_an_address_follows_a_name_in_another_record(bench):
    [name] = bench.names("[Maria Okafor]", scope="dataset")
    new, other = bench.names("[email=mokafor@a.fr] [email=mokafor@b.fr]", scope="dataset")
    assert new.startswith(f"{name[0]}{name.split()[1]}@".lower())
    assert new != other


def test_a_name_known_only_from_an_address_goes(bench):
    for new in stand_ins(bench, "email", "contact.zorvanna1985@quellard-avocats.fr"):
        assert re.fullmatch(r"contact\.[a-z]+\d{4}@example\.(com|org|net)", new)
        assert "zorvanna" not in new


def test_a_users_pattern_keeps_only_what_all_its_matches_share(bench):
    def new(pattern):
        return bench.names("[badge=CUST-123456]", patterns={"badge": pattern})[0]

    assert re.fullmatch(r"CUST-(?!123456)\d{6}", new(r"\bCUST-\d{6}"))
    assert re.fullmatch(r"(?!CUST)[A-Z]{4}-\d{6}", new(r"CUST-\d{6}|VOSS-\d{6}"))


@pytest.mark.parametrize(
    ("value", "form"),
    [
        ("sk-proj-Qm3vT8xLp2Rz7Kd9Wb4NcY6h", r"sk-proj-EXAMPLE\w{17}"),
        ("AKIAQ3ZT7PLM2XW9RB4D", r"AKIAEXAMPLE[A-Z0-9]{9}"),
        ("Plum7!harbour", r"(?!Plum)[A-Z][a-z]{3}\d![a-z]{7}"),
        ("4821", r"(?!4821)\d{4}"),
    ],
)
def test_a_secret_keeps_its_prefix_and_length_and_is_no_key(bench, value, form):
    assert all(re.fullmatch(form, new) for new in stand_ins(bench, "secret", value))


def test_a_spoken_number_is_spoken_again_and_follows_its_digits(bench):
    names = "zero one two three four five six seven eight nine".split()
    text = "[account=four four seven one, double two thirty-five] or [account=44712235]"
    for spoken, number in bench.under_each_key(text):
        assert spoken.split() == [names[int(digit)] for digit in number]


def test_a_username_follows_its_owner_and_its_handle(bench):
    text = "[Maria Okafor] [username=mokafor42] [handle=@mokafor42]"
    for name, login, handle in bench.under_each_key(text):
        assert re.fullmatch(rf"{name[0]}{name.split()[1]}\d\d".lower(), login)
        assert handle == f"@{login}"


@pytest.mark.parametrize(
    ("kind", "value", "form"),
    [
        (
            "address",
            "Berliner Straße 12, 10243 Berlin",
            r"(?!Berl)\w+ Straße \d\d, \d{5} (?!Berl)\w+",
        ),
        ("address", "Rua das Flores 12, Porto", r"Rua das (?!Flores)\w+ \d\d, (?!Porto)\w+"),
        ("address", "ул. Мясницкая, д. 12, кв. 45", r"ул\. (?!Мяс)[А-Яа-яё]+, д\. \d\d, кв\. \d\d"),
        ("address", "北京市建国路88号", r"(?!北京)\w{1,2}市(?!建国)\w{1,2}路\d\d号"),
        (
            "birth_date",
            "3. Mai 1948",
            r"\d\d?\. (Januar|Februar|März|April|Ju[nl]i|August|\w+ber) 19\d\d",
        ),
        ("birth_date", "5 марта 1974", r"\d\d? (?!марта)[а-я]+[ая] 19\d\d"),
        ("birth_date", "1985年3月12日", r"(?!1985)19\d\d年\d\d?月\d\d?日"),
        ("place", "Lake Placid", r"Lake (?!Placid)\w+"),
        ("organisation", "Quellard Bank GmbH", r"(?!Quellard)\w+ Bank GmbH"),
    ],
)
def test_a_stand_in_is_in_the_language_of_the_original(bench, kind, value, form):
    locale = "ru" if "ул." in value else "zh" if "市" in value else "en"
    for new in stand_ins(bench, kind, value, locale=locale):
        assert re.fullmatch(form, new)


@pytest.mark.parametrize("strategy", ["pseudonym", "random"])
def test_dates_move_together(bench, strategy):
    forms = {
        "14 March 1987": "%d %B %Y",
        "2021-03-01": "%Y-%m-%d",
        "25/12/2021": "%d/%m/%Y",
        "03/04/2022": "%d/%m/%Y",
        "Feb 28, 2020": "%b %d, %Y",
    }
    text = " ".join(f"[date={value}]" for value in forms).replace("date", "birth_date", 1)
    offsets = set()
    for new in bench.under_each_key(text, strategy=strategy):
        [offset] = {
            datetime.strptime(old, form) - datetime.strptime(made, form)
            for (old, form), made in zip(forms.items(), new, strict=True)
        }
        assert offset.days > 31
        assert offset.days % 7 == 0
        offsets.add(offset)
    assert len(offsets) > 6


def test_a_date_may_move_to_another_date_of_the_record(bench):
    days = [date.fromordinal(738000 + 7 * week) for week in range(210)]
    new = list(map(date.fromisoformat, bench.names(" ".join(f"[date={day}]" for day in days))))
    assert len({old - made for old, made in zip(days, new, strict=True)}) == 1


PIECES = [*"0123456789 .-/@+(*é\n²٣ßǆİ", "FR76", "mars", "rue ", "clé", "1985", "th", "://", ":"]


@settings(max_examples=250)
@given(
    # The key "0" is the only one of its shape.
    kind=st.sampled_from([*sorted(KINDS.keys() - {"person", "person_key"}), "badge"]),
    text=st.lists(st.sampled_from(PIECES), min_size=1, max_size=30).map("".join)
    | st.text(min_size=1),
    scope=st.sampled_from(["record", "dataset"]),
)
def test_whatever_is_marked_is_changed(bench, kind, text, scope):
    rewriter = Rewriter(strategy="pseudonym", key=resolve_key(bench.keys[0]), scope=scope)
    [[edit]] = rewriter.rewrite([Marked(text, [Span(0, len(text), kind)])]).edits
    assert edit.replacement != text
