"""Headers that list people, such as From and To.

The `email` package skips what it cannot parse in such a list. Here every word is kept.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from email.utils import quote
from functools import cache

from fairveil import languages
from fairveil.io.compound import Collector, Value
from fairveil.io.mail import syntax
from fairveil.text.document import NameRole
from fairveil.text.encoded.header_words import ENCODED_WORD, decode_words
from fairveil.text.words import fold

_QUOTED = r'"(?>\\.|[^"\\])*+"'
_TOKEN = re.compile(
    rf"""(?P<encoded>{ENCODED_WORD})
    |(?P<address>(?:{_QUOTED}|[^\s"(),:;<>@]++)@(?:\[[^\[\]\s]*+\]|[^\s"(),:;<>]++))
    |(?P<quoted>{_QUOTED})
    |(?P<comment>\((?>\\.|[^()\\]|\([^()]*+\))*+\))
    |(?P<angle><[^<>]*+>)
    |(?P<separator>[,:;]|\Z)
    |(?P<word>\s++|(?>\\.|[^\s"(),:;<>])++|.)""",
    re.VERBOSE | re.DOTALL,
)
# How list archives write an address.
_SPELLED_OUT = re.compile(r"\S+ at \S+\.\w+")
_ATOMS = r"[\w!#$%&'*+/=?^`{|}~-]++(?>\.[\w!#$%&'*+/=?^`{|}~-]++)*+"
_ADDRESS = re.compile(rf'(?:{_ATOMS}|"[\w .@-]++")@(?:{_ATOMS}|\[[\w.:]++\])')
_PHRASE = re.compile(r"[A-Za-z'-]+(?: [A-Za-z'-]+)*")
_REMARK = re.compile(r" (?:\(|\| |- |– |via |from |at |on behalf of |de la part de |pour )|\Z")
_MOST_WORDS = 7


@dataclass(slots=True)
class _Mailbox:
    """A mailbox, a name alone, or before ":" the name of a group."""

    separator: str
    comments: list[str]
    phrase: str | None = None
    address: str | None = None
    has_brackets: bool = False


def read_addresses(column: str, value: str, collector: Collector) -> Callable[[], str]:
    """Read an address header as the columns "to.name", "to.remark" and "to.email"."""
    mailboxes: list[_Mailbox] = []
    tokens: list[tuple[str, str]] = []
    for token in _TOKEN.finditer(value):
        if token.lastgroup == "separator":
            _append(mailboxes, _mailbox(tokens, token[0]))
            tokens = []
        else:
            tokens.append((token.lastgroup or "", token[0]))
    builders = [_read_mailbox(column, mailbox, collector) for mailbox in mailboxes]
    return lambda: " ".join(build() for build in builders).strip()


def read_address(token: str) -> str:
    """Return the text of an address as it stands in a header."""
    escaped = syntax.unescape_token(token)
    return decode_words(token) if escaped is None else ".".join(escaped)


def serialise_address(value: Value) -> str:
    """Return the value's text as an address, which is well formed if the old one was."""
    text = value.new
    is_safe = text.isprintable() and not re.search(r"[<>]|=\?", text) and len(text) < 500
    is_fit = _ADDRESS.fullmatch(text) or not _ADDRESS.fullmatch(value.text)
    is_safe = is_safe and (text.isascii() or not value.text.isascii())
    is_plain = is_safe and is_fit and not text.endswith(syntax.ESCAPED_DOMAIN)
    return text if is_plain else syntax.escape_token(text)


def name_role(name: str, address: str) -> NameRole | None:
    """Return "full" unless something shows that a display name is not just a person's name.

    Without a role a name is still scanned, as any text is.
    """
    words, organisations = _words(name), _listed("organisations")
    if not 0 < len(words) <= _MOST_WORDS or "@" in name or organisations.intersection(words):
        return None
    local, _, domain = address.rpartition("@")
    is_shared = any(word in organisations or word in _listed("mailboxes") for word in _words(local))
    is_brand = words[0] in fold(domain) and words[0] not in fold(local)
    if _listed("also_surnames").intersection(words) and (is_shared or is_brand):
        return None
    return None if is_shared and "".join(words) in "".join(_words(domain)) else "full"


def _mailbox(tokens: list[tuple[str, str]], separator: str) -> _Mailbox:
    comments = [decode_words(syntax.unquote(t, ")")) for kind, t in tokens if kind == "comment"]
    mailbox = _Mailbox(separator, comments)
    last = {kind: index for index, (kind, _) in enumerate(tokens)}
    if (index := last.get("angle", last.get("address"))) is not None:
        kind, text = tokens.pop(index)
        mailbox.has_brackets = kind == "angle"
        mailbox.address = text[1:-1] if mailbox.has_brackets else text
    words = [(kind, text) for kind, text in tokens if kind != "comment"]
    if filled := [index for index, (_, text) in enumerate(words) if not text.isspace()]:
        words = words[filled[0] : filled[-1] + 1]
        unquoted = (syntax.unquote(text) if kind == "quoted" else text for kind, text in words)
        mailbox.phrase = decode_words("".join(unquoted))
    is_archived = mailbox.address is None and comments and "quoted" not in last
    if is_archived and "encoded" not in last and _SPELLED_OUT.fullmatch(mailbox.phrase or ""):
        mailbox.address, mailbox.phrase = mailbox.phrase, None
    # In "m@example.org (Maria Okafor)", the comment is the name.
    if mailbox.phrase is None and comments:
        mailbox.phrase, mailbox.comments = " ".join(comments), []
    return mailbox


def _append(mailboxes: list[_Mailbox], mailbox: _Mailbox) -> None:
    """Mend "Okafor, Maria <m@example.org>", whose comma should have been quoted."""
    while mailbox.address is not None and mailbox.phrase is not None and mailboxes:
        before = mailboxes[-1]
        if before.address is not None or before.phrase is None or before.separator != ",":
            break
        mailbox.phrase = f"{mailboxes.pop().phrase}, {mailbox.phrase}"
        mailbox.comments = before.comments + mailbox.comments
    mailboxes.append(mailbox)


def _read_mailbox(column: str, mailbox: _Mailbox, collector: Collector) -> Callable[[], str]:
    decoded, names = read_address(mailbox.address or ""), []
    if (phrase := mailbox.phrase) is not None:
        comments = " ".join(mailbox.comments)
        name, remark = (phrase, comments) if mailbox.comments else _split_remark(phrase)
        role = None if mailbox.separator == ":" else name_role(name, decoded)
        names.append(collector.add(f"{column}.name", name, role))
        names.append(collector.add(f"{column}.remark", remark))
    email = None if mailbox.address is None else collector.add(f"{column}.email", decoded)

    def build() -> str:
        phrase, comment = _serialise_name(*(value.new for value in names)) if names else ("", "")
        address = serialise_address(email) if email else ""
        if email and (phrase or mailbox.has_brackets or not _ADDRESS.fullmatch(address)):
            address = f"<{address}>"
        return " ".join(filter(None, [phrase, address, comment])) + mailbox.separator

    return build


@cache
def _listed(name: str) -> frozenset[str]:
    lists = (language.get(name, "") for language in languages.topic("mail").values())
    return frozenset(_words(" ".join(lists)))


def _words(text: str) -> list[str]:
    return [fold(word) for word in re.findall(r"[^\W\d_]+", text)]


def _split_remark(text: str) -> tuple[str, str]:
    """Split "Maria Okafor (Finance)" into the name and " (Finance)"."""
    start = next(_REMARK.finditer(text)).start()
    return text[:start], text[start:]


def _serialise_name(name: str, remark: str) -> tuple[str, str]:
    comment = ""
    if _split_remark(name + remark) == (name, remark):
        name += remark
    else:
        is_simple = syntax.is_plain(remark) and not re.search(r"[()\\]", remark)
        comment = f"({remark if is_simple else syntax.encode_word(remark)})"
    if not syntax.is_plain(name):
        return syntax.encode_word(name), comment
    return name if _PHRASE.fullmatch(name) else f'"{quote(name)}"', comment
