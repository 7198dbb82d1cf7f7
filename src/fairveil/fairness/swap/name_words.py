"""Read the words of a record's names as given names and surnames, in any origin's order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fairveil.fairness.swap.origins import name_key, origin_of, origins
from fairveil.fairness.swap.partners import partners
from fairveil.fairness.swap.vocabulary import vocabulary
from fairveil.languages import language
from fairveil.replace.gender import settle_genders
from fairveil.replace.mentions import Mention, read_mentions
from fairveil.replace.names import Part
from fairveil.replace.people import Person, link
from fairveil.replace.record import Marked
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import Edit


@dataclass(frozen=True, slots=True)
class NameWord:
    """A word of a mention that is no initial. ``start`` counts from the start of the field."""

    mention: Mention
    person: Person
    start: int
    text: str
    is_given: bool
    follows_title: bool

    @property
    def key(self) -> str:
        return name_key(self.text)

    def replaced_by(self, name: str) -> Edit:
        """Return the edit that puts ``name`` here, in this word's casing."""
        if self.text.isalpha() and origin_of(self.key).surname_first:
            name = name.replace("-", "")
        return Edit(self.start, self.start + len(self.text), recase(name, casing_of(self.text)))


def name_words(record: Sequence[Marked]) -> Iterator[NameWord]:
    mentions = read_mentions(record, [language("en")])
    references = link(record, mentions)
    settle_genders(record, mentions, references)
    written = [
        _words(record[mention.field].text, mention, reference.parts)
        for mention, reference in zip(mentions, references, strict=True)
    ]
    # The name parser expects the given name first, and so takes Kim Min-jun for Kim.
    turned = [keys for words in written if _is_surname_first(keys := [w[1] for w in words])]
    surnames = {name_key(keys[0]) for keys in turned}
    given = {name_key(key) for keys in turned for key in keys[1:]}
    for mention, (person, _), words in zip(mentions, references, written, strict=True):
        follows_title, is_titled = False, len(words) == 1 and mention.salutation.role == "family"
        for start, text, is_given in words:
            key = name_key(text)
            # "King George" reads as a given name and a surname.
            is_given |= key in given or (follows_title and key in partners())
            is_given |= start == mention.start and _is_given_abroad(key) and not is_titled
            is_given &= key not in surnames
            yield NameWord(mention, person, start, text, is_given, follows_title)
            follows_title = key in vocabulary().titles


def _words(text: str, mention: Mention, roles: Sequence[Part]) -> list[tuple[int, str, bool]]:
    """Return each word's start and text, and if it is given. Min-jun is one, Mary-Kate two."""
    words: list[tuple[int, str, bool]] = []
    for part, own in zip(mention.name.parts, roles, strict=True):
        start, end = mention.start + part.start, mention.start + part.end
        gap = text[words[-1][0] + len(words[-1][1]) : start] if words else " "
        if gap in ("", "-", "‐", "‑") and not _are_paired(words[-1][1], part.key):
            start, _, is_given = words.pop()
            is_given |= not words and origin_of(name_key(text[start:end])).surname_first
            words.append((start, text[start:end], is_given))
        elif not part.is_initial:
            words.append((start, text[start:end], own.role == "given"))
    return words


def _is_given_abroad(key: str) -> bool:
    """The lexicon lacks many such names, and the parser takes an unknown word for a surname."""
    if key not in partners() or language("en").look_up(key).role:
        return False
    return not any(key in origin.surname_keys for origin in origins().values())


def _are_paired(first: str, second: str) -> bool:
    keys = name_key(first), name_key(second)
    return all(key in partners() for key in keys) and not origin_of("".join(keys)).surname_first


def _is_surname_first(words: Sequence[str]) -> bool:
    if len(words) < 2:
        return False
    first, last = name_key(words[0]), name_key(words[-1])
    return any(
        origin.surname_first
        and first in origin.surname_keys
        and last not in origin.surname_keys
        and (last in origin.keys or origin_of(last).surname_first)
        for origin in origins().values()
    )
