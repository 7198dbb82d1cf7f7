"""What goes and what stays when no option is given."""

import re

import pytest

from fairveil import Deidentifier, FairveilError, deidentify


@pytest.fixture(scope="module")
def hide():
    return Deidentifier(detector="fast", strategy="token")


@pytest.mark.parametrize(
    "marked",
    [
        "from {81.2.69.142=IP}:443 and {2a00:1450:4009:81f::200e=IP}",
        "we met at {37.748812=COORDINATES}, {-122.415734=COORDINATES} today",
        "stop 12; {37.748812=COORDINATES}, {-122.415734=COORDINATES}; "
        "{37.751204=COORDINATES}, {-122.418311=COORDINATES}",
        "/map?lat={51.507=COORDINATES}&lon={-0.1277=COORDINATES}",
        "{48°51'30=COORDINATES}\"N {2°17'40=COORDINATES}\"E",
        "the phone has {3C:22:FB:11:9A:07=DEVICEID} and IMEI {490154203237518=DEVICEID}",
        "device_id={6D92078A-8246-4BA4-AE5B-76104861E7DC=DEVICEID}",
        "it shows {49 015420 323751 8=DEVICEID}",
        "the pump's serial number is {PJN482210H=DEVICEID}.",
        "sold {1HGCM82633A004352=VEHICLEID} and {WVWZZZ1JZXW000001=VEHICLEID}",
        "licence plate {AB12 CDE=VEHICLEID}, Kennzeichen {B-MW 1234=VEHICLEID}",
        "listening on 127.0.0.1:8080, 10.2.3.4, 172.20.0.1, 192.168.1.1/255.255.255.0 and ::1",
        "peer fe80::1ff:fe23:4567:890a joined",
        'Chrome/120.0.0.0, numpy==1.2.0.4 and AssemblyVersion("4.0.0.0")',
        "Chrome 3.0.195.38 loads libssh2.1.0.1.dylib from rpm-1.0.0.21",
        "bytes=5123456789 took 0.412738596s, then 2.125550187ms",
        "loss 2.3456, 1.2345 and weights [11.23456, 12.34567, 13.45678]",
        "serial troponins, and a serial 9600 link",
    ],
)
def test_what_points_at_someone_goes_and_other_numbers_stay(hide, marked):
    assert hide(re.sub(r"\{(.*?)=\w+\}", r"\1", marked)) == re.sub(
        r"\{.*?=(\w+)\}", r"ENT\1", marked
    )


def test_private_addresses_go_when_the_kind_is_named():
    assert deidentify("at 10.2.3.4", kinds="ip", strategy="token") == "at ENTIP"


def test_a_position_keeps_its_whole_degrees_and_its_length():
    new = deidentify("37.748812, -122.415734", kinds="coordinates")
    assert re.fullmatch(r"37\.(?!7)\d{6}, -122\.\d{6}", new)


def test_values_that_match_a_kept_pattern_stay_unless_denied():
    options = {"kinds": "email", "strategy": "token", "keep": {"email": r".*@acme\.com"}}
    text = "help@ACME.com, help@acme.com.au, sales@acme.com"
    assert deidentify(text, deny="sales@acme.com", **options) == "help@ACME.com, ENTEMAIL, ENTEMAIL"
    with pytest.raises(FairveilError, match="--keep takes a kind"):
        Deidentifier(keep={"url": ".*"})


@pytest.mark.parametrize(
    ("deny", "text", "expected"),
    [
        (["Will", "Rose"], "Will will bring Rose a rose.", "ENTNAME will bring ENTNAME a rose."),
        (
            ["Rosa", "Blanca"],
            "Vivo en una casa blanca y tengo una rosa.",
            "Vivo en una casa blanca y tengo una rosa.",
        ),
        (["Okafor", "Rose"], "ask okafor or rose_2", "ask ENTNAME or ENTNAME_2"),
        (["titan"], "the titan project", "the ENTNAME project"),
    ],
)
def test_a_denied_name_leaves_the_ordinary_word(deny, text, expected):
    assert (
        deidentify(text, deny=deny, detector="fast", strategy="token", kinds="person") == expected
    )


def test_stand_ins_follow_the_script_except_across_a_dataset():
    text = "Иван Петров вчера позвонил и рассказал о новой работе."
    new = deidentify(text, detector="fast")
    assert "Петров" not in new
    assert not re.search("[A-Za-z]", new)
    assert re.match("[A-Z]", deidentify(text, detector="fast", scope="dataset"))


def test_a_record_with_too_much_text_is_refused(hide):
    with pytest.raises(FairveilError, match="limit of 8,000,000 bytes"):
        hide({"text": "это " * 1_200_000})
