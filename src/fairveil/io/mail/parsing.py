"""Parse a message with the `email` package, within limits."""

from email.feedparser import BytesFeedParser
from email.message import Message
from typing import Any

from fairveil.errors import FairveilError
from fairveil.io.mail.encodings import decode_text
from fairveil.limits import RECORD_SIZE, check_nesting, record_too_large

MOST_PARTS = 10_000
LONGEST_HEADER = 256_000
# The `email` package reads these parameters in quadratic time.
LONGEST_CONTENT_TYPE = 16_000
_CHUNK_BYTES = 1 << 16


class Parser:
    """Parses one message and those inside it. ``where`` is like "Message 3 of a.mbox"."""

    def __init__(self, where: str) -> None:
        self.where = where
        self._parts = 0
        self._size = 0

    def parse(self, data: bytes, depth: int) -> "Parsed":
        """Return the message in ``data``, which lies inside ``depth`` other parts."""
        check_nesting(depth, self.where)
        # A forwarded message is parsed once for each level.
        self._size += len(data)
        if self._size > 4 * RECORD_SIZE:
            raise record_too_large(self.where, "remove the messages that it forwards")
        parser = BytesFeedParser(lambda: self._new_part(depth))
        try:
            for start in range(0, len(data), _CHUNK_BYTES):
                parser.feed(data[start : start + _CHUNK_BYTES])
            return parser.close()
        except FairveilError:
            raise
        except (ValueError, TypeError, LookupError):
            pass
        # Raised out here so that the parser's error, which may hold the data, is not chained.
        raise FairveilError(f"{self.where} has a broken Content-Type header: mend or remove it.")

    def _new_part(self, depth: int) -> "Parsed":
        self._parts += 1
        if self._parts > MOST_PARTS:
            raise FairveilError(
                f"{self.where} has more than the limit of {MOST_PARTS:,} parts: remove it."
            )
        return Parsed(self.where, depth)


class Parsed(Message):
    """A part as it was stored. A message inside it is left as bytes, since it may be encoded."""

    def __init__(self, where: str, depth: int) -> None:
        super().__init__()
        self.depth = depth
        self.parts: list[Parsed] = []
        self._where = where

    def decoded_headers(self, charset: str) -> list[tuple[str, str]]:
        """Return the headers, still folded. Their 8-bit bytes may be in the body's ``charset``."""
        return [
            (name, decode_text(stored_bytes(raw), "" if raw.isascii() else charset))
            for name, raw in self.raw_items()
        ]

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        check_nesting(payload.depth, self._where)
        self.parts.append(payload)
        super().attach(payload)

    def body(self) -> bytes:
        """Return the body of a part that has no parts, still in its transfer encoding."""
        # `get_payload` would replace the bytes that do not suit the declared charset.
        return stored_bytes(vars(self)["_payload"] or "")

    def set_raw(self, name: str, value: Any) -> None:
        limit = LONGEST_CONTENT_TYPE if name.lower() == "content-type" else LONGEST_HEADER
        if len(name) + len(value) > limit:
            raise FairveilError(
                f"{self._where} has a header past the limit of {limit:,} bytes: shorten it."
            )
        super().set_raw(name, value)

    def get_content_type(self) -> str:
        declared = super().get_content_type()
        return "application/octet-stream" if declared.startswith("message/") else declared


def stored_bytes(text: str) -> bytes:
    """Return the bytes that the parser made ``text`` from."""
    return text.encode("ascii", "surrogateescape")
