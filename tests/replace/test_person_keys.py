import re
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st


def new_keys(bench, *values, **options):
    return bench.names(*[f"[person_key={value}]" for value in values], **options)


@pytest.mark.parametrize(
    "values",
    [
        [str(number) for number in range(1, 1200)],
        [f"C-{number:04}" for number in range(1, 400)],
        [f"{a}{b}{c}" for a in "aAL1" for b in "bE07-" for c in ("", "E5", "9", "_2", "c3d4")],
    ],
)
def test_no_two_keys_share_a_stand_in_and_none_is_its_own(bench, values):
    new = new_keys(bench, *values)
    assert len(set(new)) == len(values)
    assert not [old for old, each in zip(values, new, strict=True) if old == each and old[1] != "0"]


@pytest.mark.parametrize("options", [{"strategy": "token"}, {"scope": "dataset"}, {"locale": "fr"}])
def test_a_stand_in_depends_on_the_secret_alone(bench, options):
    [alone] = new_keys(bench, "48213977")
    assert new_keys(bench, "7", "48213977", **options)[1] == alone
    assert new_keys(bench, "48213977", key=bench.keys[1]) != [alone]


def test_a_key_may_be_given_another_strategy(bench):
    assert new_keys(bench, "7", strategy="person_key=token") == ["ENTPERSONKEY"]


def test_the_spellings_of_a_number_get_the_same_digits(bench):
    plain, *others = new_keys(bench, "4821", "4821.0", "004821", "CUST-004821")
    assert others == [f"{plain}.0", f"00{plain}", f"CUST-00{plain}"]


@given(st.sampled_from([7, 15, 31, 53, 63]), st.integers(1, 100))
def test_an_integer_still_fits_its_type(bench, bits, below):
    [new] = new_keys(bench, old := str(2**bits - below))
    assert len(str(int(new))) == len(old)
    assert int(new) < 2**bits


@pytest.mark.parametrize(
    ("old", "shape"),
    [
        ("U024BE7LH", "U[0-9A-Z]{8}"),
        ("cus_NffrFeUfNV2Hib", "cus_[0-9A-Za-z]{14}"),
        ("E4482137", "E[0-9]{7}"),
        ("5f7c8ec7c33c6c004bbafe82", "[0-9a-f]{24}"),
        ("mokafor84", "(?!mokafor)[a-z]{7}[0-9]{2}"),
        ("LEE84", "(?!LEE)[A-Z]{3}[0-9]{2}"),
        ("иван12", r"(?!иван)[^\W\dA-Za-z]{4}[0-9]{2}"),
    ],
)
def test_a_key_keeps_its_shape_and_loses_any_name(bench, old, shape):
    [new] = new_keys(bench, old)
    assert re.fullmatch(shape, new)
    assert new != old


def test_a_uuid_keeps_its_version(bench):
    [new] = new_keys(bench, "6d92078a-8246-4ba4-ae5b-76104861e7dc")
    assert UUID(new).version == 4


def test_the_permutation_is_frozen(bench):
    assert new_keys(bench, "48213977", "U024BE7LH") == ["12929149", "U97J4BI5Z"]
