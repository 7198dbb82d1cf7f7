"""ZIP archives. Each member is read and written by the reader of its own format."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO
from zipfile import ZipInfo

from fairveil.errors import FairveilError, UnknownColumnError
from fairveil.io.archive import Archive, ArchiveWriter
from fairveil.io.columns.selection import Columns
from fairveil.io.compound import LARGEST_DOCUMENT, inner_input, open_member, writing_member
from fairveil.io.listing import is_readable, output_paths
from fairveil.io.reader import Reader, Write
from fairveil.io.storage.inputs import Input
from fairveil.limits import UNPACKED_RATIO, UNPACKED_SIZE, BombError, Budget
from fairveil.text.document import Document, Edits, Layout

# A document that is stored as an archive needs a reader that knows its markup.
_DOCUMENTS = frozenset(["[content_types].xml", "mimetype", "content.xml"])
_LARGEST_JOINED = 1 << 18


@dataclass(slots=True)
class _MemberDocuments(Document):
    """Some documents of a member, as one. A vault keeps only their values."""

    member: Reader
    own: list[Document]

    @classmethod
    def of(cls, member: Reader, own: list[Document]) -> "_MemberDocuments":
        segments = [segment for document in own for segment in document.segments]
        return cls(segments, member, own, group=own[0].group if len(own) == 1 else None)

    def size(self) -> int:
        return sum(document.size() for document in self.own)

    def layout(self) -> Layout:
        return self.own[0].layout() if self.own else {}

    def as_stored(self, layout: Layout, columns: Iterable[str]) -> Document:
        return self.of(self.member, [self.own[0].as_stored(layout, ())]) if layout else self

    def fitted(self, edits: Edits) -> Edits:
        return [own for document, some in self.split(edits) for own in document.fitted(some)]

    def split(self, edits: Edits) -> Iterator[tuple[Document, Edits]]:
        remaining = iter(edits)
        return ((each, [next(remaining) for _ in each.segments]) for each in self.own)


class ZipReader(Reader):
    """Reads every member once beforehand, so that one which is faulty is left out whole."""

    has_own_columns = False

    def __init__(self, opened: Input, columns: Columns, format: str) -> None:
        super().__init__(opened, columns, format)
        self._archive = archive = Archive(opened, "a zip archive")
        if not _DOCUMENTS.isdisjoint(archive.parts):
            raise archive.error("is a document that we cannot read: save it as .docx or .xlsx")
        self._entries: list[tuple[ZipInfo, Layout]] = []
        self._done = 0
        budget = opened.budget or Budget(max(UNPACKED_SIZE, UNPACKED_RATIO * archive.stored))
        stored = iter(columns.layout.get("members", ()))
        for entry in archive.members:
            try:
                member = self._open(entry, next(stored, {}), budget)
                deque(member.documents(), maxlen=0)
                self._entries.append((entry, member.layout))
            except (BombError, UnknownColumnError):
                raise
            except FairveilError as error:
                opened.left_out.append(f"{entry.filename} in {opened.name}: {error}")
        if left_out := len(archive.members) - len(self._entries):
            columns.notices.append(f"Members of archives that were left out: {left_out:,}.")
        self.layout["members"] = [layout for _, layout in self._entries]

    def records(self) -> Iterator[Document]:
        for entry, layout in self._entries:
            # The first reading has shown that all of it fits its budget.
            member = self._open(entry, layout, Budget(1 << 62))
            documents = member.documents()
            # What is one document has one stand-in for each person. A large one must stream.
            is_joined = member.group and entry.file_size < _LARGEST_JOINED
            # Even a table without rows gives a document, by which its writer learns of it.
            first = documents if is_joined else islice(documents, 1)
            yield _MemberDocuments.of(member, list(first))
            yield from (_MemberDocuments.of(member, [document]) for document in documents)
            # Counts are added up, and other notices are given once.
            self.notices += [n for n in member.notices if n[-2].isdigit() or n not in self.notices]
            self.input.left_out += member.input.left_out
            self._done += 1

    def progress(self) -> float | None:
        return self._done / max(1, len(self._entries))

    @contextmanager
    def writing(self, stream: IO[bytes]) -> Iterator[Write]:
        # Windows would follow a backslash, or a drive's letter, out of the folder.
        paths = [entry.filename.replace("\\", "/").replace(":", "_") for entry, _ in self._entries]
        names = iter(self.names.written_paths(output_paths(paths)))
        current: dict[Reader, Write] = {}

        def write(document: _MemberDocuments, edits: Edits) -> None:
            if (member := document.member) not in current:
                stack.close()
                current.clear()
                output = archive.begin(next(names))
                current[member] = stack.enter_context(writing_member(member, output))
            for own, some in document.split(edits):
                current[member](own, some)

        with ArchiveWriter(stream) as archive, ExitStack() as stack:
            yield write

    def _open(self, entry: ZipInfo, layout: Layout, budget: Budget) -> Reader:
        if entry.file_size > LARGEST_DOCUMENT:
            raise FairveilError(f"It is past the limit of {LARGEST_DOCUMENT:,} bytes: unpack it.")
        source = inner_input(self.input, entry.filename, self._archive.read(entry), budget)
        if not is_readable(source.name, lambda: source.head):
            raise FairveilError("It is not text or a known format.")
        selection = replace(self.columns.selection, is_one_of_many=True)
        columns = Columns(selection, layout, source.notices)
        columns.names = self.names
        return open_member(source, columns, layout.get("format"))
