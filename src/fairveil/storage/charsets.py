"""Tell the encoding of text that has no label, and spell stand-ins in it."""

import re
import unicodedata
from contextlib import suppress

NAMES = {
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "mac_roman": "Mac OS Roman",
    "cp850": "code page 850",
    "iso8859_2": "ISO-8859-2",
}
"""The Latin encodings that spreadsheets save in, the likeliest first."""
_OTHER_SCRIPTS = """cp1251 koi8_r cp866 cp1253 cp1255 cp1256 cp874 cp932 euc_jp gb18030 big5
    cp949""".split()
# UTF-32 comes first, because its little-endian mark begins like that of UTF-16.
_WIDE = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_SAMPLE_BYTES = 1 << 16

_WIDE_CHARACTERS = re.compile(rb"(?:[^\0][\0-\6]{1,3}){6}|\A\0?(?:[^\0]\0){2}")
_NARROW_WORDS = re.compile(rb"[ -~]{7}")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_LOWER = "a-zß-öø-ÿœąćčďęěłńňőřśšťůűźżž"
_UPPER = "À-ÖØ-ÞŒĄĆČĎĘĚŁŃŇŐŘŚŠŤŮŰŹŻŽ"
_LETTER = f"[A-Z{_UPPER}{_LOWER}]"
# What Latin text turns into in the wrong code page. A name in it could pass for no word at all.
_ODDITY = re.compile(
    rf"""[^\x00-\x7f{_UPPER}{_LOWER}\xa0\xad‘’“”„«»–—…•·´€£¥¢§°ºª©®™±×÷µ²³¹¼½¾¿¡]
      | (?<={_LETTER})[‘“„«•£¥¢§©±×÷³¹¼¾¿¡](?={_LETTER})
      | (?<=[a-z])(?:[{_UPPER}¹¿]|þ\b)
      | (?<=[A-Z])[{_UPPER}](?=[a-z]) | \bŽ\b | \b[£¯](?=[a-z])
      | (?<=[^\x00-\x7f]{{2}})[{_UPPER}{_LOWER}]""",
    re.VERBOSE,
)
_UNACCENTED = str.maketrans("ßæÆøØðþđıłŁœŒ‘’“”–—", "saAoOdtdilLoO''\"\"--")


def byte_order_mark(data: bytes) -> tuple[bytes, str | None]:
    """Return the mark with which ``data`` begins, if any, and the encoding that it stands for."""
    marks = (("\ufeff".encode(encoding), encoding) for encoding in (*_WIDE, "utf-8"))
    return next((found for found in marks if data.startswith(found[0])), (b"", None))


def is_wide(data: bytes) -> bool:
    """Tell UTF-16, UTF-32 and the like from text with a stray NUL or NULs as padding."""
    return b"\0" in data and _WIDE_CHARACTERS.search(data) is not None


def wide_encoding(data: bytes) -> str | None:
    """Return the kind of UTF-16 or UTF-32 in which ``data``, the start of a file, is text."""
    if b"\0" not in data or _NARROW_WORDS.search(data):
        return None
    ascii_shares = {}
    for encoding in _WIDE:
        text = data[:_SAMPLE_BYTES].decode(encoding, "replace")
        # The last character may be cut in two.
        if "\ufffd" not in text[:-1] and not _CONTROL.search(text):
            ascii_shares[encoding] = len(text.encode("ascii", "ignore")) / len(text)
    best = max(ascii_shares, key=ascii_shares.__getitem__, default=None)
    return best if best and ascii_shares[best] >= 0.03 else None


def is_meant_as_utf8(data: bytes) -> bool:
    """Tell whether most of what is not ASCII in ``data`` is UTF-8, so that the rest is damage."""
    text = data.decode(errors="replace")
    broken = text.removesuffix("\ufffd").count("\ufffd")
    whole = len(text) - len(text.encode("ascii", "ignore")) - text.count("\ufffd")
    return whole >= broken and whole > 0


def legacy_encoding(data: bytes) -> str | None:
    """Return the likeliest encoding of ``data``, which is not UTF-8, or None if it is no text."""
    if len(_CONTROL.findall(data.decode("latin-1"))) > max(2, len(data) / 100):
        return None
    # Lines of ASCII say nothing, and would drown the few that do.
    sample = b"\n".join(line for line in data.splitlines() if not line.isascii())[:_SAMPLE_BYTES]
    total = len(_NON_ASCII.findall(sample.decode("latin-1")))
    oddities = {}
    for encoding in NAMES:
        with suppress(UnicodeDecodeError):
            oddities[encoding] = len(_ODDITY.findall(sample.decode(encoding)))
    # On a few accented words, statistics prefer code pages that hardly anyone uses.
    best = min(oddities, key=oddities.__getitem__)
    if oddities.get("cp1252", total) <= total / 20:
        return "cp1252"
    if oddities[best] <= total / 5:
        return best
    is_latin = len(re.findall(rb"[\x80-\xff]{3}", sample)) * 10 < total and total < len(sample) / 3
    return best if is_latin else _other_script(sample)


def spellable(text: str, encoding: str) -> str:
    """Return ``text`` with each character that ``encoding`` lacks as its base letter, or "?"."""
    if text.isascii() or encoding.startswith("utf"):
        return text
    lacking = [char for char in set(text) if not char.encode(encoding, "ignore")]
    return text.translate({ord(char): _base_letter(char) for char in lacking})


def _base_letter(char: str) -> str:
    letter = unicodedata.normalize("NFKD", char.translate(_UNACCENTED))[0]
    return letter if letter.isascii() else "?"


def _other_script(sample: bytes) -> str | None:
    # Imported late because few files need it.
    from charset_normalizer import from_bytes

    whole_lines = sample.rpartition(b"\n")[0] if len(sample) == _SAMPLE_BYTES else sample
    match = from_bytes(whole_lines or sample, cp_isolation=_OTHER_SCRIPTS).best()
    return match.encoding if match else None
