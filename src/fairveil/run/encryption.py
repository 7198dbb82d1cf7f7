"""Encrypt what a run hands to a disk or a cluster, for that run alone to read."""

import os
import pickle
from typing import Any

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fairveil.keys import Key

_NONCE_BYTES = 12


def seal(value: object, key: Key, context: bytes = b"") -> bytes:
    """``key`` is a derived one. ``context`` is not stored, and must be given again."""
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + AESGCM(key.secret).encrypt(nonce, pickle.dumps(value), context)


def unseal(sealed: bytes, key: Key, context: bytes = b"") -> Any:
    """Raise `ValueError` if anything differs. Only what the key's holder wrote is unpickled."""
    try:
        plain = AESGCM(key.secret).decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], context)
    except InvalidTag:
        raise ValueError("The sealed value is damaged, or is another's.") from None
    return pickle.loads(plain)
