import re

import pytest

from fairveil.keys import resolve_key
from fairveil.languages import language
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.text.spans import Span, apply_edits


class Bench:
    """Rewrites fields in which [brackets] mark the names, and [kind=value] the other kinds.

    A pair is a name column and its cell.
    """

    # A rule must hold whatever is drawn, so most tests try all of these.
    keys = tuple(f"a key for tests, number {number}" for number in range(12))

    def mark(self, field):
        role, written = field if isinstance(field, tuple) else (None, field)
        text, spans = "", []
        for index, piece in enumerate(re.split(r"[\[\]]", written)):
            if index % 2:
                kind, piece = re.fullmatch(r"(?s)(?:([a-z][a-z0-9_]+)=)?(.*)", piece).groups(
                    "person"
                )
                spans.append(Span(len(text), len(text) + len(piece), kind))
            text += piece
        return Marked(text, spans, role)

    def rewrite(self, *fields, key=keys[0], strategy="pseudonym", **options):
        rewriter = Rewriter(strategy=strategy, key=resolve_key(key), **options)
        return rewriter.rewrite([self.mark(field) for field in fields])

    def texts(self, *fields, **options):
        edits = self.rewrite(*fields, **options).edits
        return [apply_edits(self.mark(f).text, e) for f, e in zip(fields, edits, strict=True)]

    def names(self, *fields, **options):
        return [e.replacement for edits in self.rewrite(*fields, **options).edits for e in edits]

    def under_each_key(self, *fields, **options):
        return [self.names(*fields, key=key, **options) for key in self.keys]

    def people(self, *fields, **options):
        names = self.names(*fields, strategy="linked", **options)
        return [int(re.search(r"\d+", name)[0]) for name in names]

    def kind(self, name, locale="en"):
        kinds = ("female", "male", "family")
        return next((kind for kind in kinds if name.title() in language(locale).pool(kind)), None)


@pytest.fixture(scope="session")
def bench():
    return Bench()
