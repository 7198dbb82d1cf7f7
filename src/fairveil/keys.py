"""The secret key, and the numbers drawn from it."""

import hmac
import os
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fairveil.errors import FairveilError

KEY_VARIABLE = "FAIRVEIL_KEY"
_MIN_BYTES = 16
_NONCE_BYTES = 12
# Stand-ins are a stored format: whatever changes them under the same key needs a new scheme.
SCHEME = "fairveil/stand-ins/v1"


@dataclass(frozen=True, slots=True)
class Key:
    """A secret. ``is_random`` says that nobody chose it or can repeat it."""

    secret: bytes = field(repr=False)
    is_random: bool = False
    file: Path | None = field(default=None, compare=False, repr=False)

    def derive(self, purpose: str, texts: Iterable[str] = ()) -> "Key":
        """Return an unrelated key for one purpose, salted with ``texts``."""
        # The lengths keep ("ab", "c") apart from ("a", "bc").
        message = "".join([f"{len(text)}:{text}" for text in (SCHEME, purpose, *texts)])
        return Key(self._digest(message), self.is_random)

    def draw(self, label: str) -> int:
        """Return the 256-bit number that this key gives ``label``."""
        return int.from_bytes(self._digest(label))

    def seal(self, value: object, context: bytes = b"") -> bytes:
        """Encrypt a value that only this run or its resumption reads. The key is a derived one."""
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce = os.urandom(_NONCE_BYTES)
        return nonce + AESGCM(self.secret).encrypt(nonce, pickle.dumps(value), context)

    def unseal(self, sealed: bytes, context: bytes = b"") -> Any:
        """Raise `ValueError` if anything differs. Only what the key's holder wrote is unpickled."""
        from cryptography.exceptions import InvalidTag
        from cryptography.hazmat.primitives.ciphers.aead import AESGCM

        nonce, rest = sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]
        try:
            return pickle.loads(AESGCM(self.secret).decrypt(nonce, rest, context))
        except InvalidTag:
            raise ValueError("The sealed value is damaged, or is another's.") from None

    def _digest(self, message: str) -> bytes:
        return hmac.digest(self.secret, message.encode("utf-8", "surrogatepass"), "sha256")


def resolve_key(key: str | bytes | None = None, key_file: str | Path | None = None) -> Key:
    """Return the key given, else the one in ``FAIRVEIL_KEY``, else a fresh random one.

    Raise `FairveilError` if the key is short, its file is unreadable, or both are given.
    """
    if key is not None and key_file is not None:
        raise FairveilError("Give either a key or a key file, not both.")
    source, file = "The key", None if key_file is None else Path(key_file)
    if file:
        source, key = "The key in the key file", _read(file)
    elif key is None:
        source, key = KEY_VARIABLE, os.environ.get(KEY_VARIABLE)
    if key is None:
        return Key(os.urandom(32), is_random=True)
    secret = key.encode("utf-8", "surrogateescape") if isinstance(key, str) else key
    if len(secret) < _MIN_BYTES:
        raise FairveilError(
            f"{source} must have at least {_MIN_BYTES} bytes: make one with openssl rand -hex 32."
        )
    return Key(secret, file=file)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes().rstrip(b"\r\n")
    except OSError as error:
        # The path stays out of the message: it may be the key itself, given to the wrong option.
        raise FairveilError(
            f"Cannot read the key file ({error.strerror}): check its path, "
            "or make one with openssl rand -hex 32."
        ) from None
