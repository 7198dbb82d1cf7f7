"""The strings of a message, and the fields that they become."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Self

from fairveil.io.columns.selection import Columns, KeyPath
from fairveil.text.document import NameRole, Segment

_WORD = re.compile(r"[A-Za-z0-9]+")
# Out of context, the detector could take these for names.
_EVERYDAY = frozenset(
    """accept address adr agent alternative antispam application attach attendee auth auto bcc bday
    been begin by calendar cc class client cn content correlator created csv date delivered
    delivery description disposition dtend dtstamp dtstart email end envelope errors exchange
    filename fn folder forwarded from gm gmail google has help html id importance in index ip
    keywords labels language list location mail mailer mailman message method microsoft mime
    mixed mozilla ms multipart n name note org organization organizer origin original originating
    partstat path plain post precedence priority prodid received references related reply report
    resent return rfc822 role rsvp scanned score sender sequence spam spf status subject
    submitted subscribe summary tel text thread thrid title tnef to topic type tzid uid
    unsubscribe url user vcard version virus x""".split()
)


class MailValue:
    """A decoded string of a message. ``new`` is what will be written in its place."""

    __slots__ = ("new", "text")

    def __init__(self, text: str) -> None:
        self.text = self.new = text


@dataclass
class Omissions:
    """What the summary will say about all messages."""

    attachments: Counter[str] = field(default_factory=Counter)
    signatures: int = 0
    malformed: int = 0

    def notices(self) -> list[str]:
        """Return one sentence for each kind of omission."""
        notices = [
            f"Attachments that cannot be scanned were dropped ({kind}): {count:,}."
            for kind, count in sorted(self.attachments.items())
        ]
        if self.signatures:
            notices.append(
                "Signatures, keys and headers that encode who sent or received a message "
                f"(DKIM, ARC, S/MIME, PGP and the like) were dropped: {self.signatures:,}."
            )
        if self.malformed:
            notices.append(
                "Malformed messages or parts were scanned as text and rebuilt, without any "
                f"lines that belong nowhere: {self.malformed:,}."
            )
        return notices


@dataclass
class Collector:
    """Collects the values of one message, and the fields of those that are scanned.

    No two fields share a column: the second "received" is "received[1]".
    """

    columns: Columns
    omissions: Omissions
    charset: str
    """The user's, for text that declares none."""
    has_headers: Iterator[bool]
    """Whether each attached table has a header, as far as that is not left to its words."""
    within: KeyPath = ()
    values: list[MailValue] = field(default_factory=list)
    segments: dict[MailValue, Segment] = field(default_factory=dict)
    _counts: Counter[KeyPath] = field(default_factory=Counter)

    def add(
        self,
        column: str,
        text: str,
        role: NameRole | None = None,
        *,
        is_inert: bool = False,
        cell: Segment | None = None,
    ) -> MailValue:
        """Add ``text`` under ``column``. Inert text, such as a date, cannot identify anyone.

        In a table, ``cell`` is the field with the label that its row gives it.
        """
        value = MailValue(text)
        self.values.append(value)
        path = tuple(column.split("."))
        choice = self.columns.choose(path, self.within)
        count = self._counts[self.within + path]
        self._counts[self.within + path] += 1
        if choice is False or (is_inert and not self.columns.selection.every_value):
            return value
        # The headings "sender.name" and "attachment.name" say less than the text does.
        role = role or (choice if path[-1] != "name" or self._is_forced(path) else None)
        if cell or self.columns.is_wanted(text, role, column):
            first = f"{path[0]}[{count}]" if count else path[0]
            column = ".".join([*self.within, first, *path[1:]])
            self.segments[value] = (
                replace(cell, column=column, role=role or cell.role)
                if cell
                else Segment(column, text, role)
            )
        return value

    def note_name(self, place: str, name: str) -> None:
        """Have the name of a header or the like scanned, apart from mail's everyday words."""
        words = [word for word in _WORD.findall(name) if word.lower() not in _EVERYDAY]
        self.columns.note_label(place, " ".join(words))

    def nested(self) -> Self:
        """Return a view for a message inside this one, whose columns begin with "message."."""
        return replace(self, within=("message",))

    def _is_forced(self, path: KeyPath) -> bool:
        return not {path[0], ".".join(path)}.isdisjoint(self.columns.selection.names)
