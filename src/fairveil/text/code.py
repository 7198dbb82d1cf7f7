"""Tell what in a text is not prose: the tokens that machines write, and source code."""

import re
from typing import NamedTuple

Stretch = tuple[int, int]

_HEX = "[0-9a-fA-F]"
_TIME = r"\d\d:\d\d(?::\d\d(?:[.,:]\d++)?)?(?:Z|[+-]\d\d:?\d\d)?"
# Each form stops short of what could be a phone number, an IBAN, a birth date or an IP address.
_MACHINE_TOKEN = re.compile(
    rf"""(?<![A-Za-z0-9])(?=[A-Za-z]*+[\d-]|[A-Z][a-z]{{2}}\ )(?:
        {_HEX}{{8}}(?:-{_HEX}{{4}}){{3}}-{_HEX}{{12}}                           # UUID
      | (?=\d*+[a-fA-F])(?![A-F]{{2}}\d++\b){_HEX}{{24,}}+ | 0x{_HEX}++         # hash
      | (?=(?:[a-f]*+\d++(?=[a-f])){{2}})[0-9a-f]{{7,}}+                        # short hash
      | (?=[A-Z\d]*+[a-z])(?=[a-z\d]*+[A-Z])                                    # random letters
        (?=(?:[A-Za-z]*+\d++(?=[A-Za-z])){{3}})[A-Za-z0-9]{{16,}}+
      | CVE-\d{{4}}-\d{{4,}}+                                                   # vulnerability
      | \d{{4}}[-/]?\d\d[-/]?\d\d[T _-](?!00:00){_TIME} | \d{{8}}T\d{{6}}Z?     # timestamp
      | (?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\ [ \d]?\d\ \d\d:\d\d:\d\d
      | (?<![:.])\d\d:\d\d:\d\d(?:[.,]\d++)?(?!:)
      | (?<!\d\.)(?:
            v\d++(?:\.\d++)++ | \d\.\d\d?\.(?:\d|\d{{3}}|\d{{3,}}\.\d{{4,}})    # version
          | [1-9]\d?\.\d\.\d{{5,}}+
          | (?<!\+)(?!0\d|\d{{3}}\.\d{{4}}\b|\d++\.0\b)\d++\.\d++(?:[eE][-+]?\d++)?
            (?:[mnu]?s|[kKMGT]i?B)?
        )(?!\.\d)
    )(?![A-Za-z0-9])""",
    re.VERBOSE | re.ASCII,
)
_NO_ADDRESS = re.compile(
    r"""@(?: (?<=\bgit@)[\w.-]++(?=[:/]\w) | [1-4](?:\.5)?x\.(?:png|jpe?g|gif|webp|svg|avif)\b
           | v?\d++\.\d++\.\d++(?!\.\d) )""",
    re.VERBOSE | re.ASCII,
)
_DIGIT = re.compile("[0-9]")
_SIGN_OF_CODE = re.compile(r"\((?<=\w\()|=|\{|```|\$ |\]:|\]\ \[")
_WORDS_OF_CODE = ("import ", "install ", "sudo ", "SELECT ", "INFO", "WARN", "ERROR", "DEBUG")


class Code(NamedTuple):
    """The code in a text. Both lists are sorted and free of overlaps."""

    syntax: list[Stretch]
    """Keywords and identifiers, in which no name is sought."""
    lines: list[Stretch]
    """Whole lines of code, commands and logs, with their strings and comments."""


def machine_tokens(text: str) -> list[Stretch]:
    """Return the UUIDs, hashes, decimals, versions and timestamps, sorted and apart.

    Of a git remote, "logo@2x.png" or "react@18.2.0", the token is the "@" and what follows it.
    """
    found = [match.span() for match in _MACHINE_TOKEN.finditer(text)] if _DIGIT.search(text) else []
    if "@" not in text:
        return found
    tokens: list[Stretch] = []
    for start, end in sorted(found + [match.span() for match in _NO_ADDRESS.finditer(text)]):
        if tokens and start < tokens[-1][1]:
            tokens[-1] = (tokens[-1][0], max(end, tokens[-1][1]))
        else:
            tokens.append((start, end))
    return tokens


def find_code(text: str) -> Code:
    """Find source code, fenced or not. In doubt, a line is prose."""
    if not (_SIGN_OF_CODE.search(text) or any(map(text.__contains__, _WORDS_OF_CODE))):
        return Code([], [])
    # Imported late: compiling its patterns would slow the start of every command.
    from fairveil.text.code_lines import read_code

    return Code(*read_code(text))
