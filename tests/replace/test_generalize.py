import datetime

import pytest

THIS_YEAR = datetime.date.today().year


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[date=March 19, 2024], [date=19.03.24], [date=2024年3月19日]", "2024, 2024, 2024"),
        ("at [date=2024-03-14]T10:22:00Z, on [date=3 May]", "at 2024, on ENTDATE"),
        ("[birth_date=12/03/84] [birth_date=19840312]", "1984 1984"),
        (f"[birth_date=2 May {THIS_YEAR - 89}]", f"{THIS_YEAR - 89}"),
        (f"[birth_date=2 May {THIS_YEAR - 90}]", "ENTBIRTHDATE"),
        (
            "[age=7], [age=34]-year-old, [age=89], [age=90], [age=104]",
            "0-9, 30-39-year-old, 80-89, 90+, 90+",
        ),
        ("[age=ninety-three]", "ENTAGE"),
        ("[address=94110] [address=94110-1234] [address=94110.0]", "941** 941** 941**"),
        ("[address=03601] [address=3601] [address=2139]", "000** 000** 21**"),
        ("[address=12345 Elm St, Dayton, OH 45402]", "ENTADDRESS, OH 454**"),
        ("[address=12345 Elm St]", "ENTADDRESS"),
        ("[address=12 rue des Lilas, 75011 Paris]", "ENTADDRESS, 750**"),
        ("[address=LS6 2QT], [address=K1A 0B1]", "LS6 ***, K1A ***"),
        ("[coordinates=37.748812], [coordinates=-122.495]", "37.7, -122.4"),
        ("[coordinates=48°51'30]\"N", "48°0'0\"N"),
        ("[ip=81.2.69.142] [ip=2a00:1450:4009:81f::200e]", "81.2.69.0 2a00:1450:4009::"),
        ("[Maria Okafor], [email=m@acme.com]", "ENTNAME, ENTEMAIL"),
    ],
)
def test_a_coarse_part_stays(bench, marked, expected):
    assert bench.texts(marked, strategy="generalize") == [expected]
