"""Split a header that lists people into names, comments and addresses.

The `email` package skips what it cannot parse in such a list. Here every word is kept.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from fairveil.io.mail.syntax import unquote
from fairveil.text.encoded.header_words import ENCODED_WORD, decode_words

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
# How list archives write an address.
_SPELLED_OUT = re.compile(r"\S+ at \S+\.\w+")


@dataclass(slots=True)
class Mailbox:
    """A mailbox, a name alone, or before ":" the name of a group."""

    phrase: str | None = None
    comments: list[str] = field(default_factory=list)
    address: str | None = None
    has_brackets: bool = False
    separator: str = ""


def parse_mailboxes(value: str) -> list[Mailbox]:
    """Return the mailboxes of ``value``, with names and comments decoded."""
    return _joined(_mailboxes(value))


def _mailboxes(value: str) -> Iterator[Mailbox]:
    tokens: list[tuple[str, str]] = []
    for token in _TOKEN.finditer(value):
        if token.lastgroup == "separator":
            yield _mailbox(tokens, token[0])
            tokens = []
        else:
            tokens.append((token.lastgroup or "", token[0]))
    yield _mailbox(tokens, "")


def _mailbox(tokens: list[tuple[str, str]], separator: str) -> Mailbox:
    mailbox = Mailbox(separator=separator)
    last = {kind: index for index, (kind, _) in enumerate(tokens)}
    if (index := last.get("angle", last.get("address"))) is not None:
        kind, text = tokens.pop(index)
        mailbox.has_brackets = kind == "angle"
        mailbox.address = text[1:-1] if mailbox.has_brackets else text
    mailbox.comments = [decode_words(unquote(t, ")")) for kind, t in tokens if kind == "comment"]
    words = [(kind, text) for kind, text in tokens if kind != "comment"]
    filled = [index for index, (_, text) in enumerate(words) if not text.isspace()]
    if filled:
        words = words[filled[0] : filled[-1] + 1]
        mailbox.phrase = decode_words("".join(unquote(t) if k == "quoted" else t for k, t in words))
    is_archived = mailbox.address is None and mailbox.comments and "quoted" not in last
    if is_archived and "encoded" not in last and _SPELLED_OUT.fullmatch(mailbox.phrase or ""):
        mailbox.address, mailbox.phrase = mailbox.phrase, None
    # In "m@example.org (Maria Okafor)", the comment is the name.
    if mailbox.phrase is None and mailbox.comments:
        mailbox.phrase, mailbox.comments = " ".join(mailbox.comments), []
    return mailbox


def _joined(mailboxes: Iterator[Mailbox]) -> list[Mailbox]:
    """Mend "Okafor, Maria <m@example.org>", whose comma should have been quoted."""
    joined: list[Mailbox] = []
    for mailbox in mailboxes:
        while mailbox.address is not None and mailbox.phrase is not None and joined:
            before = joined[-1]
            if before.address is not None or before.phrase is None or before.separator != ",":
                break
            mailbox.phrase = f"{joined.pop().phrase}, {mailbox.phrase}"
            mailbox.comments = before.comments + mailbox.comments
        joined.append(mailbox)
    return joined
