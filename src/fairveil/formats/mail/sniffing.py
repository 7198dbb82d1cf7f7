"""Recognise mail by how it begins. This module loads quickly, unlike the rest of the package."""

import io
import re
from dataclasses import replace
from typing import Any, BinaryIO

from fairveil.storage.inputs import Input

_SAMPLE_BYTES = 1 << 16
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:From |[\w-]++(?::|\Z)|\Z)")
_HEADERS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(From [^\r\n]*+\r?\n)?((?>[\w.-]++:.*+\n(?>[ \t].*+\n)*+)++)"
)
_TYPED_BY_PEOPLE = frozenset(b"from to cc subject date".split())
_ADDED_BY_MAILERS = frozenset(
    b"received return-path delivered-to message-id mime-version content-type".split()
)


def sniff_mail(source: Input) -> tuple[bool, Input]:
    """Tell whether ``source`` is a message or a mailbox, and return it ready to be read again."""
    if not _OPENING.match(source.head):
        return False, source
    sample = source.stream.read(_SAMPLE_BYTES)
    source = replace(source, stream=io.BufferedReader(_Rewound(sample, source.stream)))
    block = _HEADERS.match(sample)
    if not block:
        return False, source
    names = {line.partition(b":")[0].lower() for line in block[2].splitlines()}
    signs = len(names & _TYPED_BY_PEOPLE) + 2 * len(names & _ADDED_BY_MAILERS) + 2 * bool(block[1])
    return signs >= 3, source


class _Rewound(io.RawIOBase):
    def __init__(self, sample: bytes, rest: BinaryIO) -> None:
        self._sample = io.BytesIO(sample)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._sample.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)
