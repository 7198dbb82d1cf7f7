"""Temporary storage for more than fits in memory. Text reaches the disk only encrypted."""

import hmac
import io
import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from tempfile import TemporaryFile, gettempdir
from typing import IO, Any

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from fairveil.errors import InterruptedRunError
from fairveil.io.storage.atomic import write_errors
from fairveil.io.storage.paths import Place, as_path, is_open_file, name_of, path_errors
from fairveil.keys import Key

_BLOCK_BYTES = 16
_PIECE_BYTES = 1 << 18


class Scratch:
    """Give ``sql`` text only through `encrypt` or `digest`, whose keys never leave memory."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        self.sql = sql
        key, self._digest_key = Key(os.urandom(32)), os.urandom(32)
        self.encrypt, self.decrypt = key.seal, key.unseal

    def digest(self, value: object) -> bytes:
        """Return the same bytes for equal strings, or tuples of them."""
        return hmac.digest(self._digest_key, ascii(value).encode(), "sha256")[:16]


@contextmanager
def open_scratch(schema: str) -> Iterator[Scratch]:
    """SQLite keeps a database without a name in a file of TMPDIR that even a kill removes."""
    try:
        with closing(sqlite3.connect("")) as sql:
            sql.executescript(f"PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; {schema}")
            yield Scratch(sql)
    except sqlite3.OperationalError as error:
        raise InterruptedRunError(
            f"Cannot write a temporary file ({error}): set TMPDIR to a folder with more room."
        ) from None


@contextmanager
def encrypted_copy(stream: Place) -> Iterator[Callable[[], IO[bytes]]]:
    """Copy what can be read just once. Give a function that opens the copy at its start."""
    name = "standard input" if str(stream) == "-" else name_of(stream)
    stream = sys.stdin.buffer if str(stream) == "-" else stream
    key, size = os.urandom(32), 0
    with ExitStack() as stack:
        with write_errors(gettempdir()):
            copy = stack.enter_context(TemporaryFile())
        with path_errors():
            file = stream if is_open_file(stream) else as_path(stream).open("rb")
            if file is not stream:
                stack.enter_context(file)
            while piece := file.read(_PIECE_BYTES):
                data = piece.encode() if isinstance(piece, str) else piece
                with write_errors(gettempdir()):
                    size += copy.write(_counter_mode(key, size, data))
                    copy.flush()
        yield lambda: io.BufferedReader(_Decrypted(copy, key, size, name))


class _Decrypted(io.RawIOBase):
    """Has a position of its own in a file that other readers share."""

    def __init__(self, file: IO[bytes], key: bytes, size: int, name: str) -> None:
        self._file, self._key, self._size, self._position = file, key, size, 0
        self.name = name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._file.seek(self._position)
        data = _counter_mode(self._key, self._position, self._file.read(len(buffer)))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


def _counter_mode(key: bytes, position: int, data: bytes) -> bytes:
    """Encrypt or decrypt the bytes that stand at ``position``."""
    block, skipped = divmod(position, _BLOCK_BYTES)
    cipher = Cipher(algorithms.AES(key), modes.CTR(block.to_bytes(_BLOCK_BYTES))).encryptor()
    return cipher.update(bytes(skipped) + data)[skipped:]
