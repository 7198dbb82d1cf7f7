"""Find known phrases in a text or in a stream of chunks, and put others in their place."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from fairveil.kinds import KINDS
from fairveil.languages import CODES, language, language_of
from fairveil.text.spans import PERSON, SECRET, Edit, Span, apply_edits
from fairveil.text.words import fold

# A phrase never begins or ends inside a word, a hash or a decimal, but "Freya85" has two parts.
# In Chinese, each character is one.
_LETTER = r"[^\W_\p{Han}]"
_TOKEN = regex.compile(
    rf"(?s)[^\W\d_\p{{Han}}]++(?=\d{{1,4}}(?!{_LETTER}))|(?:{_LETTER}|(?<=\d)\.(?=\d))+|\s+|."
)
_UNFINISHED = regex.compile(rf"(?sr)(?:{_LETTER}*\.|{_LETTER}+|.)\Z")
# A year or a house number, by itself, could be any.
_SHORTEST_PART = 5


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    kind: str = ""


class Replacements:
    """A table of phrases. They match in any casing, with or without accents, the longest first."""

    def __init__(self) -> None:
        self._root = _Node()
        self.entries: dict[str, tuple[str, str]] = {}
        """Each phrase with its replacement and its kind."""

    def add(self, phrase: str, replacement: str, kind: str) -> None:
        if not (phrase := phrase.strip()):
            return
        node = self._root
        for token in _TOKEN.findall(phrase):
            node = node.following.setdefault(_key(token), _Node())
        node.spellings[phrase], node.kind = replacement, kind
        self.entries[phrase] = replacement, kind

    def find(self, text: str) -> list[Span]:
        """Return the phrases in ``text`` that have a kind."""
        return [Span(start, end, n.kind) for start, end, n in self._matches(text) if n and n.kind]

    def replace(self, text: str, *, is_final: bool = True) -> tuple[str, str]:
        """Return the replaced text, and the end of it that only more text can settle."""
        edits, settled = [], len(text)
        for start, end, node in self._matches(text, is_final=is_final):
            if node:
                edits.append(Edit(start, end, _replacement(text[start:end], node)))
            else:
                settled = start
        return apply_edits(text[:settled], edits), text[settled:]

    def _matches(
        self, text: str, *, is_final: bool = True
    ) -> Iterator[tuple[int, int, _Node | None]]:
        """Unless ``is_final``, the last match has no node, and covers what is undecided."""
        tokens = list(_TOKEN.finditer(text))
        keys = [_key(token[0]) for token in tokens]
        # The last word may yet grow, and so may "12" before a final stop.
        tail = None if is_final else _UNFINISHED.search(text)
        whole = sum(not tail or token.end() <= tail.start() for token in tokens)
        at = 0
        while at < len(tokens):
            node, stop, longest = self._root, at, None
            while stop < whole and keys[stop] in node.following:
                node, stop = node.following[keys[stop]], stop + 1
                longest = (stop, node) if node.spellings else longest
            if stop == whole and not is_final and (stop == at or node.following):
                yield tokens[at].start(), len(text), None
                return
            if longest:
                yield tokens[at].start(), tokens[longest[0] - 1].end(), longest[1]
            at = longest[0] if longest else at + 1


class StandInTable(Replacements):
    """Maps stand-ins to their originals, in the forms that a reply may give them.

    Only a whole value or a name has a kind, so `find` passes over parts and placeholders.
    """

    def add_name_word(self, new: str, old: str) -> None:
        own = language_of(new, [language(code) for code in CODES])
        if len(new) == 1:
            # By itself, a Chinese surname is an ordinary character.
            for prefix in own.surname_prefixes:
                self.add(prefix + new, prefix + old, PERSON)
            for title in own.titles:
                self.add(new + title, old + title, PERSON)
            return
        if not (own.declensions or own.is_unspaced):
            self.add(new + "s", old + ("'" if old.endswith("s") else "s"), PERSON)
        self.add(new, old, PERSON)

    def add_name(self, new: str, old: str) -> None:
        """Add a whole mention, and from "Freya Novak" also "F. Novak" and "FreyaNovak"."""
        news, olds = new.split(), old.split()
        if len(news) > 1 < len(olds) and news[0].isalpha() and olds[0].isalpha():
            for form in "{0[0]}. {1}", "{0[0]}.{1}", "{0}{1}":
                self._add_part(form.format(news[0], news[-1]), form.format(olds[0], olds[-1]))
        # Lone initials are too often something else.
        if regex.search(r"\w\w", new):
            self.add(new, old, PERSON)

    def add_value(self, new: str, old: str, kind: str) -> None:
        """Add a value, its lines, its bare characters and, as for a card, its last four."""
        news, olds = (regex.split(r",\s*|\n", text) for text in (new, old))
        parts = list(zip(news, olds, strict=True)) if len(news) == len(olds) else []
        bare_new, bare_old = (regex.sub(r"[\W_]", "", text) for text in (new, old))
        for new_part, old_part in *parts, (bare_new, bare_old):
            if len(new_part) >= _SHORTEST_PART:
                self._add_part(new_part, old_part)
        if kind in KINDS and (tail := KINDS[kind].shown_tail):
            self._add_part(bare_new[-tail:], bare_old[-tail:])
        self.add(new, old, kind)

    def add_placeholder(self, new: str, old: str) -> None:
        """A placeholder stands for the fullest of its originals."""
        new = new.removesuffix("_")
        self.add(new, max(self.entries.get(new, ("",))[0], old, key=len), "")

    def _add_part(self, new: str, old: str) -> None:
        if new != old and new not in self.entries:
            self.add(new, old, "")


def _key(token: str) -> str:
    return " " if token.isspace() else fold(token)


def _replacement(written: str, node: _Node) -> str:
    if written in node.spellings:
        return node.spellings[written]
    phrase = max(node.spellings, key=str.istitle)
    new = node.spellings[phrase]
    # A name that was wrapped over two lines stays so.
    gaps = regex.findall(r"\s+", written)
    if node.kind != SECRET and len(gaps) == len(new.split()) - 1:
        new = "".join([word + gap for word, gap in zip(new.split(), [*gaps, ""], strict=True)])
    for recase in () if node.kind == SECRET else (str.upper, str.lower, str.title):
        if written == recase(written) and phrase != recase(phrase):
            return recase(new)
    return new
