import io
import random
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairveil.errors import FairveilError
from fairveil.keys import resolve_key
from fairveil.replace.vault import sealing
from fairveil.replace.vault.contents import open_vault
from fairveil.replace.vault.sealing import FRAME_BYTES, HEADER_BYTES, MAGIC, Sealer, Unsealer
from fairveil.run.restore import restore_file

FRAME = FRAME_BYTES + 16
CONTENT = random.Random(0).randbytes(3 * FRAME_BYTES + 100)
STORED = Path(__file__).parent / "v1"


def seal(content, key, *, is_closed=True):
    stream = io.BytesIO()
    sealer = Sealer(stream, key)
    sealer.write(content[:1000])
    sealer.write(content[1000:])
    if is_closed:
        sealer.close()
    return stream.getvalue()


def unseal(sealed, key):
    return Unsealer(io.BytesIO(sealed), key).readall()


@pytest.mark.parametrize("size", [0, 1, FRAME_BYTES - 1, FRAME_BYTES, 2 * FRAME_BYTES + 1])
def test_only_a_closed_stream_comes_back(key, size):
    assert unseal(seal(CONTENT[:size], key), key) == CONTENT[:size]
    with pytest.raises(FairveilError, match="cut short"):
        unseal(seal(CONTENT[:size], key, is_closed=False), key)


@given(st.integers(len(MAGIC) + 17, HEADER_BYTES + len(CONTENT) + 63), st.integers(0, 7))
def test_any_flipped_bit_or_cut_is_refused(key, at, bit):
    sealed = bytearray(seal(CONTENT, key))
    with pytest.raises(FairveilError, match="cut short"):
        unseal(sealed[:at], key)
    sealed[at] ^= 1 << bit
    with pytest.raises(FairveilError, match="altered"):
        unseal(sealed, key)


def test_frames_cannot_be_dropped_moved_added_or_taken_from_another_vault(key):
    def parts(sealed):
        starts = range(HEADER_BYTES, len(sealed), FRAME)
        return sealed[:HEADER_BYTES], *(sealed[at : at + FRAME] for at in starts)

    head, a, b, c, end = parts(seal(CONTENT, key))
    other_head, _, other_b, *_ = parts(seal(CONTENT, key))
    assert unseal(head + a + b + c + end, key) == CONTENT
    for forged in [
        head + a + b + c,
        head + a + b + end,
        head + b + a + c + end,
        head + a + a + b + c + end,
        head + a + b + c + end + b"\n",
        head + a + other_b + c + end,
        other_head + a + b + c + end,
    ]:
        with pytest.raises(FairveilError, match="altered"):
            unseal(forged, key)


def test_a_wrong_key_another_file_and_a_later_format_are_told_apart(key):
    sealed = seal(b"secret", key)
    with pytest.raises(FairveilError, match="key does not open"):
        unseal(sealed, resolve_key("not the key of this vault"))
    with pytest.raises(FairveilError, match="not a vault"):
        unseal(b"id,text\n", key)
    with pytest.raises(FairveilError, match=r"format 3.*upgrade"):
        unseal(MAGIC + b"\3" + sealed[len(MAGIC) + 1 :], key)
    with pytest.raises(FairveilError, match="a key that you keep"):
        seal(b"secret", resolve_key())


def test_a_folder_of_vaults_stretches_the_key_once(key):
    seal(b"", key)
    stretched = sealing._stretch.cache_info().misses
    vaults = {seal(b"the same", key) for _ in range(50)}
    assert len({vault[HEADER_BYTES:] for vault in vaults}) == 50
    assert {unseal(vault, key) for vault in vaults} == {b"the same"}
    assert sealing._stretch.cache_info().misses == stretched


@pytest.mark.parametrize("name", ["mail.csv", "mail.jsonl", "mail.txt"])
@pytest.mark.parametrize("is_saved_again", [False, True])
def test_vaults_of_format_1_still_open(key, tmp_path, name, is_saved_again):
    """Never regenerate these files: users hold vaults like them."""
    vault, safe, output = STORED / f"{name}.vault", tmp_path / f"safe-{name}", tmp_path / name
    lead = b"\n" * is_saved_again
    safe.write_bytes(lead + (STORED / safe.name).read_bytes())
    restore_file(safe, output, vault=vault, key=key.secret)
    original = (STORED / name).read_bytes()
    if is_saved_again:
        original = lead + original.replace(b"\\u00e9", "é".encode())
    assert output.read_bytes() == original
    with open_vault(vault, key) as opened:
        assert opened.name == name
