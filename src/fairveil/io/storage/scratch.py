"""Temporary storage for more than fits in memory. Text reaches the disk only encrypted."""

import hmac
import io
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import IO, Any

from fairveil.errors import InterruptedRunError
from fairveil.io.storage.inputs import CountedInput, open_stored
from fairveil.io.storage.paths import Place
from fairveil.keys import Key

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
        # Arrow reads a file from threads of its own.
        with closing(sqlite3.connect("", check_same_thread=False)) as sql:
            sql.executescript(f"PRAGMA temp_store = FILE; PRAGMA journal_mode = OFF; {schema}")
            yield Scratch(sql)
    except sqlite3.OperationalError as error:
        raise InterruptedRunError(
            f"Cannot write a temporary file ({error}): set TMPDIR to a folder with more room."
        ) from None


@contextmanager
def encrypted_copy(stream: Place) -> Iterator[Callable[[], IO[bytes]]]:
    """Copy what can be read just once. Give a function that opens the copy at its start."""
    schema = "CREATE TABLE pieces (start INTEGER PRIMARY KEY, body BLOB)"
    with open_scratch(schema) as scratch, ExitStack() as stack:
        file, name = open_stored(stream, stack)
        stored = CountedInput(file, name)
        while piece := stored.read(_PIECE_BYTES):
            row = stored.count - len(piece), scratch.encrypt(piece)
            scratch.sql.execute("INSERT INTO pieces VALUES (?, ?)", row)
        yield lambda: io.BufferedReader(_Decrypted(scratch, stored.count, name), _PIECE_BYTES)


class _Decrypted(io.RawIOBase):
    """Has a position of its own in a copy that other readers share."""

    def __init__(self, scratch: Scratch, size: int, name: str) -> None:
        self._scratch, self._size, self._position, self.name = scratch, size, 0, name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        query = "SELECT start, body FROM pieces WHERE start <= ? ORDER BY start DESC LIMIT 1"
        data = b""
        for start, body in self._scratch.sql.execute(query, [self._position]):
            data = self._scratch.decrypt(body)[self._position - start :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
