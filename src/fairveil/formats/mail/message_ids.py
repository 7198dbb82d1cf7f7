"""Message-ID, References and the like, which tie messages into threads.

An ID looks like an e-mail address. Scanned whole, it would be replaced, differently in each
record, so one that a machine made up is handed over in two halves.
"""

import re

from fairveil.formats.mail.slots import Slots, Texts
from fairveil.formats.mail.words import ESCAPED_DOMAIN, escape_token, unescape_token

_ANY_ID = r"(?>(?!=\?)[!-;=?-~])*+"
ID_LIST = re.compile(rf"(?><{_ANY_ID}>[\s,]*+)++")
_ID = re.compile(
    r"(?a)(?>[\w!#$%&'*+/=^`{|}~-]++\.?)++(?<!\.)@(?:[\w-]++(?>\.[\w-]++)*+|\[[\w.:]++\])"
)
_GMAIL = re.compile(r"CA[\w+=-]{40,}")
_WORD = re.compile(r"\d*+([A-Z]{3,}|[a-z]{3,}|(?>[A-Z]?[a-z]{2,}+)++)\d*+")
_MAILERS_WORDS = re.compile(
    r"(?i)[a-f]+|alpine|camel|e?mail|git|id|javamail|lnx|message|msg|part|pine|qmail|reply|root"
    r"|send|smtp|thread"
)


class MessageIds:
    """A list of IDs, as the columns "references" and "references.host"."""

    def __init__(self, column: str, value: str, slots: Slots) -> None:
        halves = map(_split, re.findall("<([^>]*)>", value))
        self._ids = [(slots.add(column, a), slots.add(f"{column}.host", b)) for a, b in halves]

    def spell(self, texts: Texts) -> str:
        spelled = []
        for first, host in self._ids:
            halves = texts[first], texts[host]
            token = "@".join(halves) if halves[1] else halves[0]
            # An ID that was malformed to begin with may stay so.
            was_fit = host.text or _ID.fullmatch(first.text)
            is_fit = re.fullmatch(_ID if was_fit else _ANY_ID, token)
            if not is_fit or token.endswith(ESCAPED_DOMAIN) or _split(token) != halves:
                token = escape_token(*halves) if halves[1] else escape_token(halves[0])
            spelled.append(f"<{token}>")
        return " ".join(spelled)


def _split(token: str) -> tuple[str, str]:
    if escaped := unescape_token(token):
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
