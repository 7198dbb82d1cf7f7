import pickle

import pytest

from fairveil.errors import FairveilError
from fairveil.keys import resolve_key

SECRET = "sixteen bytes ok"


@pytest.mark.parametrize("line_end", [b"", b"\n", b"\r\n"])
def test_file_variable_and_argument_agree(tmp_path, monkeypatch, line_end):
    (tmp_path / "key").write_bytes(SECRET.encode() + line_end)
    from_file = resolve_key(key_file=tmp_path / "key")
    monkeypatch.setenv("FAIRVEIL_KEY", SECRET)
    assert from_file == resolve_key() == resolve_key(SECRET) == resolve_key(SECRET.encode())
    assert not from_file.is_random


def test_an_argument_beats_the_variable(monkeypatch):
    monkeypatch.setenv("FAIRVEIL_KEY", "short")
    assert resolve_key(SECRET).secret == SECRET.encode()


def test_without_a_key_each_run_has_its_own():
    assert resolve_key().is_random
    assert resolve_key() != resolve_key()


@pytest.mark.parametrize("short", ["", "fifteen bytes.."])
def test_short_keys_are_refused(monkeypatch, short):
    with pytest.raises(FairveilError, match="16 bytes"):
        resolve_key(short)
    monkeypatch.setenv("FAIRVEIL_KEY", short)
    with pytest.raises(FairveilError, match="FAIRVEIL_KEY"):
        resolve_key()


def test_a_key_mistaken_for_a_path_is_not_echoed(tmp_path):
    with pytest.raises(FairveilError, match="key file") as raised:
        resolve_key(key_file=tmp_path / SECRET)
    assert SECRET not in str(raised.value)


def test_two_keys_are_refused(tmp_path):
    with pytest.raises(FairveilError, match="not both"):
        resolve_key(SECRET, tmp_path / "key")


def test_a_key_pickles_and_hides_its_secret():
    key = resolve_key(SECRET)
    assert pickle.loads(pickle.dumps(key)) == key
    assert SECRET not in f"{key!r} {key}"


def test_salts_do_not_run_together():
    key = resolve_key(SECRET)
    assert key.derive("record", ["ab", "c"]) != key.derive("record", ["a", "bc"])
