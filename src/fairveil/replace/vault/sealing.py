"""Encrypt and authenticate a stream: AES-256-GCM in the STREAM construction of Hoang et al. (2015).

docs/reference/vault.md describes this stored format. A change to it, or to what a vault holds,
needs a new `VERSION`.
"""

import hmac
import io
import secrets
from functools import lru_cache
from typing import IO, Any, BinaryIO

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from fairveil.errors import FairveilError
from fairveil.keys import KEY_VARIABLE, Key
from fairveil.replace.vault import MAGIC

VERSION = 2
FRAME_BYTES = 1 << 16
_TAG_BYTES = 16
_SALT_BYTES = 16
_CHECK_BYTES = 32
_SALTS_AT = len(MAGIC) + 1
HEADER_BYTES = _SALTS_AT + 2 * _SALT_BYTES + _CHECK_BYTES

_DAMAGED = "The vault has been altered or cut short: use an intact copy of it."


class Sealer:
    """Writes frames as they fill. Only `close` writes the last, which no reader does without."""

    def __init__(self, stream: BinaryIO, key: Key, version: int = 1) -> None:
        opening = MAGIC + bytes([version]) + _slow_salt(key) + secrets.token_bytes(_SALT_BYTES)
        self._cipher, check = _derive(key, opening)
        self._stream = stream
        self._pending = bytearray()
        self._frames = 0
        stream.write(opening + check)

    def write(self, data: bytes) -> None:
        self._pending += data
        while len(self._pending) >= FRAME_BYTES:
            self._seal(self._pending[:FRAME_BYTES])
            del self._pending[:FRAME_BYTES]

    def close(self) -> None:
        self._seal(self._pending)

    def _seal(self, frame: bytearray) -> None:
        nonce = _nonce(self._frames, is_last=len(frame) < FRAME_BYTES)
        self._stream.write(self._cipher.encrypt(nonce, bytes(frame), None))
        self._frames += 1


class Unsealer(io.RawIOBase):
    """Gives out no byte before its frame is authenticated. Any fault raises `FairveilError`."""

    def __init__(self, stream: IO[bytes], key: Key) -> None:
        header = stream.read(HEADER_BYTES)
        if not header.startswith(MAGIC):
            raise FairveilError("That is not a vault: give the file that --vault wrote.")
        if len(header) < HEADER_BYTES:
            raise FairveilError(_DAMAGED)
        if not 1 <= (version := header[len(MAGIC)]) <= VERSION:
            raise FairveilError(
                f"The vault has format {version}, and this fairveil reads up to {VERSION}: "
                "upgrade fairveil, or use an intact copy of the vault."
            )
        self._cipher, check = _derive(key, header[:-_CHECK_BYTES])
        if not hmac.compare_digest(check, header[-_CHECK_BYTES:]):
            raise FairveilError(
                "The key does not open this vault, or the vault has been altered: "
                "give the key that the data was de-identified with."
            )
        self._stream = stream
        self._frame = io.BytesIO()
        self._frames = 0
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not (count := self._frame.readinto(buffer)) and not self._has_ended:
            sealed = self._stream.read(FRAME_BYTES + _TAG_BYTES)
            self._has_ended = len(sealed) < FRAME_BYTES + _TAG_BYTES
            nonce = _nonce(self._frames, is_last=self._has_ended)
            try:
                self._frame = io.BytesIO(self._cipher.decrypt(nonce, sealed, None))
            except InvalidTag:
                raise FairveilError(_DAMAGED) from None
            self._frames += 1
        return count


def require_kept(key: Key) -> None:
    """Raise `FairveilError` if ``key`` was drawn at random, and so dies with the process."""
    if key.is_random:
        raise FairveilError(
            f"A vault needs a key that you keep: give --key-file or set {KEY_VARIABLE}."
        )


def _nonce(frame: int, *, is_last: bool) -> bytes:
    return frame.to_bytes(11) + bytes([is_last])


def _derive(key: Key, opening: bytes) -> tuple[AESGCM, bytes]:
    """Return a vault's own cipher, and a value that commits to the key and the header."""
    require_kept(key)
    slow_salt, own_salt = opening[_SALTS_AT:-_SALT_BYTES], opening[-_SALT_BYTES:]
    derived = HKDF(SHA256(), 32 + _CHECK_BYTES, own_salt, opening).derive(_stretch(key, slow_salt))
    return AESGCM(derived[:32]), derived[32:]


@lru_cache(maxsize=8)
def _slow_salt(key: Key) -> bytes:
    """One salt serves all the vaults of a process, so that a folder pays for scrypt once."""
    return secrets.token_bytes(_SALT_BYTES)


@lru_cache(maxsize=256)
def _stretch(key: Key, salt: bytes) -> bytes:
    return Scrypt(salt, length=32, n=1 << 15, r=8, p=3).derive(key.secret)
