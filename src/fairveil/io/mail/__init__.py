"""E-mail, as .eml and mbox.

A message is decoded into strings and built again from them, so that the output holds nothing that
was not read. Whatever text is written, reading the output gives that text back.
"""

import re

_HEADERS = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(From [^\r\n]*+\r?\n)?((?>[\w.-]++:.*+\n(?>[ \t].*+\n)*+)++)"
)
_TYPED_BY_PEOPLE = frozenset(b"from to cc subject date".split())
_ADDED_BY_MAILERS = frozenset(
    b"received return-path delivered-to message-id mime-version content-type".split()
)


def looks_like_mail(head: bytes) -> bool:
    """Tell whether a file that begins with ``head`` is a message or a mailbox."""
    if not (block := _HEADERS.match(head)):
        return False
    names = {line.partition(b":")[0].lower() for line in block[2].splitlines()}
    signs = len(names & _TYPED_BY_PEOPLE) + 2 * len(names & _ADDED_BY_MAILERS) + 2 * bool(block[1])
    return signs >= 3
