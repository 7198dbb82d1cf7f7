"""Tell a person's display name from a company's, and from what is written after it."""

import re

from fairveil.records import NameRole
from fairveil.text.words import fold

_REMARK = re.compile(r" (?:\(|\| |- |– |via |from |at |on behalf of |de la part de |pour )")
_WORD = re.compile(r"[^\W\d_]+")
_MOST_WORDS = 7
_ORGANISATIONS = frozenset(
    """accounts accounting admin administrator ag alert alerts billing customer customers company
    corp daemon delivery department dept desk digest gmbh group helpdesk hr inc info llc ltd
    mailer marketing news newsletter noreply notification notifications office plc postmaster
    recipients reply sales security service services staff subsystem support system team
    undisclosed webmaster
    accueil agence assistance assurance assurances banque clients clientele comptabilite contact
    destinataires direction equipe groupe reclamations sarl societe""".split()
)
# Also surnames, so they need the address to agree.
_MAYBE_ORGANISATIONS = frozenset("bank credit list mail post shop store".split())
_SHARED_MAILBOXES = _ORGANISATIONS | frozenset("bounce donotreply hello help orders".split())


def split_remark(text: str) -> tuple[str, str]:
    """Split "Maria Okafor (Finance)" into the name and " (Finance)"."""
    start = remark.start() if (remark := _REMARK.search(text)) else len(text)
    return text[:start], text[start:]


def name_role(name: str, address: str) -> NameRole | None:
    """Return "full" unless something shows that ``name`` is not just a person's name.

    Without a role a name is still scanned, as any text is.
    """
    words = _words(name)
    if not 0 < len(words) <= _MOST_WORDS or "@" in name or _ORGANISATIONS.intersection(words):
        return None
    mailbox, _, domain = address.rpartition("@")
    is_shared = bool(_SHARED_MAILBOXES.intersection(_words(mailbox)))
    is_brand = words[0] in fold(domain) and words[0] not in fold(mailbox)
    if _MAYBE_ORGANISATIONS.intersection(words) and (is_shared or is_brand):
        return None
    return None if is_shared and "".join(words) in "".join(_words(domain)) else "full"


def _words(text: str) -> list[str]:
    return [fold(word) for word in _WORD.findall(text)]
