"""The headers of a message or a part, other than those that say how its body is stored."""

import re
from collections.abc import Callable

from fairveil.io.compound import Build, Collector
from fairveil.io.mail import syntax
from fairveil.io.mail.addresses import read_addresses
from fairveil.text.document import NO_LABEL, Label, Segment
from fairveil.text.encoded.header_words import decode_words
from fairveil.text.spans import PERSON_KEY

_ADDRESS_HEADERS = re.compile(
    r"(?:x-|resent-|(?:x-)?(?:original|envelope|apparently|forwarded)-)?"
    r"(?:from|sender|to|cc|bcc|reply-to)|author|return-path|x-beenthere|x-failed-recipients"
    r"|(?:delivered|errors|mail-followup|mail-reply|disposition-notification|return-receipt)-to"
)
_ID_HEADERS = re.compile(r"[\w-]*message-id|in-reply-to|references|content-id|supersedes")
SIGNATURE_HEADERS = re.compile(
    r"[\w-]*(?:dkim|domainkey)[\w-]*|arc-[\w-]+|autocrypt[\w-]*|openpgp|x-(?:pgp|gpg)[\w-]*"
    r"|(?:x-)?face|x-gm-(?:message-state|gg|features)|x-google-smtp-source|x-ymail-?(?:osg|isg)"
    r"|x-microsoft-antispam-message-info[\w-]*|x-ms-exchange-antispam-messagedata[\w-]*"
    r"|x-microsoft-exchange-diagnostics|x-s(?:g|endgrid)-e?id|x-mailgun-sid|x-ui-[\w-]+"
    r"|authentication-results[\w-]*|x-spamcause|x-(?:vade|vr|me|ovh)-spamcause|x-proofpoint-(?:orig-)?guid"
)
"""Headers that rewriting makes false, or that hold addresses in a form that cannot be read."""

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_DAY = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)"
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_ZONE = r"(?:[-+]\d{4}|UTC?|GMT|[A-Z]{1,3}T|Z)"
_DATE = re.compile(
    rf"(?a)(?:{_DAY}, {{0,2}})?\d\d? {_MONTH} \d{{2,4}} {_TIME}(?: {_ZONE})?(?: \({_ZONE}\))?"
)
ENVELOPE_DATE = rf"{_DAY},? {_MONTH} {{1,2}}\d\d? {_TIME}(?: {_ZONE})? \d{{4}}(?: {_ZONE})?"

_ANY_ID = r"(?>(?!=\?)[!-;=?-~])*+"
_ID_LIST = re.compile(rf"(?><{_ANY_ID}>[\s,]*+)++")
_ID = re.compile(
    r"(?a)(?>[\w!#$%&'*+/=^`{|}~-]++\.?)++(?<!\.)@(?:[\w-]++(?>\.[\w-]++)*+|\[[\w.:]++\])"
)
_GMAIL = re.compile(r"CA[\w+=-]{40,}")
_WORD = re.compile(r"\d*+([A-Z]{3,}|[a-z]{3,}|(?>[A-Z]?[a-z]{2,}+)++)\d*+")
_MAILERS_WORDS = re.compile(
    r"(?i)[a-f]+|alpine|camel|e?mail|git|id|javamail|lnx|message|msg|part|pine|qmail|reply|root"
    r"|send|smtp|thread"
)


def read_header(name: str, raw: str, collector: Collector) -> Build:
    """Take apart the header ``name``, whose value ``raw`` is still folded and encoded."""
    column, value = collector.columns.names.read(name).lower(), syntax.unfold(raw)
    first = len(collector.values)
    if _ADDRESS_HEADERS.fullmatch(column):
        build_value = read_addresses(column, value, collector)
    elif _ID_HEADERS.fullmatch(column) and _ID_LIST.fullmatch(value):
        ids = [_read_id(column, token, collector) for token in re.findall("<([^>]*)>", value)]
        build_value = lambda: " ".join(build() for build in ids)  # noqa: E731
    else:
        build_value = _read_text(column, value, collector)
    values = collector.values[first:]

    def build() -> bytes:
        new_name = written_name(collector, name)
        # The old folding stays, if it hides nothing from the scan.
        if syntax.is_plain(value) and all(each.new == each.text for each in values):
            return f"{new_name}: {raw}\n".encode()
        return syntax.header_line(new_name, build_value())

    return build


def written_name(collector: Collector, name: str) -> str:
    """Return the name of a header, a parameter, a type or a property, without identifiers."""
    return collector.columns.names.written(name, lambda new: re.sub(r"(?a)[^\w./+]", "-", new))


def _read_text(column: str, stored: str, collector: Collector) -> Callable[[], str]:
    """Dates are kept from the detector, which could take "Jan" for a name."""
    stored, date = _split_date(stored)
    text = decode_words(stored)
    value = collector.add(column, text, is_inert=bool(_DATE.fullmatch(text)))

    def build() -> str:
        new = value.new
        is_like_ids = _ID_HEADERS.fullmatch(column) and _ID_LIST.fullmatch(new + date)
        reads_back = new == new.strip(" \t") and _split_date(new + date) == (new, date)
        is_plain = syntax.is_plain(new) and reads_back and not is_like_ids
        return (new if is_plain else syntax.encode_word(new)) + date

    return build


def _read_id(column: str, token: str, collector: Collector) -> Callable[[], str]:
    """Read an ID as the columns "references" and "references.host".

    An ID ties a message to its original, and may hold a login or a time. It is replaced as a key,
    in the same way everywhere, so that threads still link. A Content-ID only links two parts.
    """
    label = NO_LABEL if column == "content-id" else Label((PERSON_KEY,), is_whole=True)
    first, host = (
        collector.add_segment(Segment(name, text, label=label), is_wanted=bool(text))
        for name, text in zip((column, f"{column}.host"), _split_id(token), strict=True)
    )

    def build() -> str:
        halves = (first.new, host.new) if host.new else (first.new,)
        token = "@".join(halves)
        # An ID that was malformed to begin with may stay so.
        is_fit = re.fullmatch(_ID if host.text or _ID.fullmatch(first.text) else _ANY_ID, token)
        is_plain = is_fit and not token.endswith(syntax.ESCAPED_DOMAIN)
        reads_back = is_plain and _split_id(token) == (first.new, host.new)
        return f"<{token if reads_back else syntax.escape_token(*halves)}>"

    return build


def _split_date(value: str) -> tuple[str, str]:
    """Split off the date that ends a Received header."""
    before, semicolon, after = value.rpartition(";")
    date = " ".join(after.split())
    return (before, f"; {date}") if semicolon and _DATE.fullmatch(date) else (value, "")


def _split_id(token: str) -> tuple[str, str]:
    if escaped := syntax.unescape_token(token):
        return escaped[0], ".".join(escaped[1:])
    first, _, host = token.rpartition("@")
    return (first, host) if host and _is_made_up(first) else (token, "")


def _is_made_up(half: str) -> bool:
    """Tell "20240105.4f2a" from "maria.okafor" and "77.JavaMail.mokafor"."""
    if _GMAIL.fullmatch(half):
        return True
    words = filter(None, map(_WORD.fullmatch, re.split(r"[\W_]", half)))
    has_digit = any(map(str.isdigit, half))
    return has_digit and all(_MAILERS_WORDS.fullmatch(word[1]) for word in words)
