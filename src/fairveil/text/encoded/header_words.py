"""The encoded words of mail headers (RFC 2047), such as "=?utf-8?Q?Ren=C3=A9e?="."""

import binascii
import re
from contextlib import suppress
from email.charset import BASE64, QP, Charset
from itertools import groupby, repeat

from fairveil.text.charsets import codec_called, decode_labelled
from fairveil.text.source_map import Block, Encoded, OnEdit, SourceMap

ENCODED_WORD = r"=\?([^?\s]*+)\?([bBqQ])\?([^?]*+)\?="

_WORD = re.compile(ENCODED_WORD)
_RUN = re.compile(rf"{ENCODED_WORD}(?>(\s*+){ENCODED_WORD})*+")
_NOT_BASE64 = re.compile(r"[^A-Za-z0-9+/=\s]")
_ESCAPE = re.compile(rb"=([0-9A-Fa-f]{2})")
_LONGEST_WORD = 75


def decode_words(text: str) -> str:
    """Decode encoded words wherever they stand, even where one character spans two of them."""
    return _RUN.sub(_decode_run, text)


def read_header_words(text: str) -> SourceMap:
    codes = []
    for run in _RUN.finditer(text) if "=?" in text else ():
        if any(how in "Bb" and _NOT_BASE64.search(word) for _, how, word in _WORD.findall(run[0])):
            codes.append(Encoded(*run.span(), " ", OnEdit.REMOVE))
            continue
        plain = _decode_run(run)
        codes.append(Encoded(*run.span(), plain, block=_block(run) if plain else None))
    return SourceMap(text, codes)


def _block(run: re.Match[str]) -> Block:
    """New text is written in the run's own encoding, and in its charset if that can spell it."""

    def write(text: str) -> str:
        label, codec = run[1], codec_called(run[1])
        if not codec or text.encode(label, "replace").decode(codec, "replace") != text:
            label = "utf-8"
        charset = Charset()
        charset.output_charset = charset.output_codec = label
        charset.header_encoding = BASE64 if run[2] in "Bb" else QP
        text = text.encode(label, "replace").decode(label)
        return (run[4] or " ").join(
            filter(None, charset.header_encode_lines(text, repeat(_LONGEST_WORD)))
        )

    return Block(write, lambda start, end: (0, len(run[0])))


def _decode_run(run: re.Match[str]) -> str:
    texts = []
    for label, words in groupby(_WORD.findall(run[0]), key=lambda word: word[0].lower()):
        data = b"".join(_payload(how, word.encode(errors="replace")) for _, how, word in words)
        # A language may follow the charset: "utf-8*fr".
        texts.append(_decode(data, label.partition("*")[0]).removeprefix("\ufeff"))
    return "".join(texts)


def decode_escapes(data: bytes) -> bytes:
    """Turn each "=E9" into its byte."""
    return _ESCAPE.sub(lambda escape: binascii.a2b_hex(escape[1]), data)


def decode_base64(data: bytes) -> bytes:
    """Decode base64 that may be cut short, lack its padding or have some in the middle."""
    runs = re.sub(rb"[^A-Za-z0-9+/=]", b"", data).split(b"=")
    return b"".join(binascii.a2b_base64(r[: len(r) - (len(r) % 4 == 1)] + b"==") for r in runs)


def _payload(how: str, word: bytes) -> bytes:
    return decode_escapes(word.replace(b"_", b" ")) if how in "Qq" else decode_base64(word)


def _decode(data: bytes, label: str) -> str:
    # ASCII that is only called UTF-16 would pass as Chinese, and hide its names.
    if label.startswith(("utf-16", "utf-32")) and (b"\0" in data or not data.isascii()):
        with suppress(LookupError, UnicodeError):
            return data.decode(label).replace("\0", "")
    return decode_labelled(data, label)
