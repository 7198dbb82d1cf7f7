"""Split a header that lists people into names, comments and addresses.

The `email` package skips what it cannot parse in such a list. Here every word is kept.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fairveil.formats.mail.words import ENCODED_WORD, decode_words, unquote

_QUOTED = r'"(?>\\.|[^"\\])*+"'
_TOKEN = re.compile(
    rf"""(?P<encoded>{ENCODED_WORD})
    |(?P<address>(?:{_QUOTED}|[^\s"(),:;<>@]++)@(?:\[[^\[\]\s]*+\]|[^\s"(),:;<>]++))
    |(?P<quoted>{_QUOTED})
    |(?P<comment>\((?>\\.|[^()\\]|\([^()]*+\))*+\))
    |(?P<angle><[^<>]*+>)
    |(?P<separator>[,:;])
    |(?P<word>\s++|(?>\\.|[^\s"(),:;<>])++|.)""",
    re.VERBOSE | re.DOTALL,
)
# How list archives spell an address.
_SPELLED_OUT = re.compile(r"\S+ at \S+\.\w+")


@dataclass(slots=True)
class Entry:
    """A mailbox, a name alone, or before ":" the name of a group."""

    phrase: str | None = None
    comments: list[str] = field(default_factory=list)
    address: str | None = None
    has_brackets: bool = False
    separator: str = ""


def read_entries(value: str) -> list[Entry]:
    """Return the entries of ``value``, with names and comments decoded."""
    return _joined(_entries(value))


def _entries(value: str) -> Iterator[Entry]:
    tokens: list[tuple[str, str]] = []
    for token in _TOKEN.finditer(value):
        if token.lastgroup == "separator":
            yield _entry(tokens, token[0])
            tokens = []
        else:
            tokens.append((token.lastgroup or "", token[0]))
    yield _entry(tokens, "")


def _entry(tokens: list[tuple[str, str]], separator: str) -> Entry:
    entry = Entry(separator=separator)
    last = {kind: index for index, (kind, _) in enumerate(tokens)}
    if (index := last.get("angle", last.get("address"))) is not None:
        kind, text = tokens.pop(index)
        entry.has_brackets = kind == "angle"
        entry.address = text[1:-1] if entry.has_brackets else text
    entry.comments = [decode_words(unquote(t, ")")) for kind, t in tokens if kind == "comment"]
    words = [(kind, text) for kind, text in tokens if kind != "comment"]
    filled = [index for index, (_, text) in enumerate(words) if not text.isspace()]
    if filled:
        words = words[filled[0] : filled[-1] + 1]
        entry.phrase = decode_words("".join(unquote(t) if k == "quoted" else t for k, t in words))
    is_archived = entry.address is None and entry.comments and "quoted" not in last
    if is_archived and "encoded" not in last and _SPELLED_OUT.fullmatch(entry.phrase or ""):
        entry.address, entry.phrase = entry.phrase, None
    # In "m@example.org (Maria Okafor)", the comment is the name.
    if entry.phrase is None and entry.comments:
        entry.phrase, entry.comments = " ".join(entry.comments), []
    return entry


def _joined(entries: Iterator[Entry]) -> list[Entry]:
    """Mend "Okafor, Maria <m@example.org>", whose comma should have been quoted."""
    joined: list[Entry] = []
    for entry in entries:
        while entry.address is not None and entry.phrase is not None and joined:
            before = joined[-1]
            if before.address is not None or before.phrase is None or before.separator != ",":
                break
            entry.phrase = f"{joined.pop().phrase}, {entry.phrase}"
            entry.comments = before.comments + entry.comments
        joined.append(entry)
    return joined
