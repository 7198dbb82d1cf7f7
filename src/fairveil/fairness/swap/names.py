"""Change the names of a record's people: to the other gender, or to another origin."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from zlib import crc32

import regex

from fairveil.fairness.swap.nouns import names_place
from fairveil.fairness.swap.origins import (
    Origin,
    Sex,
    name_key,
    nearby_names,
    never_swapped,
    origin_of,
    origins,
    partners,
)
from fairveil.fairness.swap.words import vocabulary, word_class
from fairveil.languages import language
from fairveil.replace.mentions import Mention, read_mentions
from fairveil.replace.names import Part
from fairveil.replace.people import Person, link, settle_genders
from fairveil.replace.record import Marked
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import Edit, apply_edits

_AND_AFTER = regex.compile(r" ?& ?(\p{Lu}\p{Ll}+)")
_AND_BEFORE = regex.compile(r"(?r)(\p{Lu}\p{Ll}+) ?& ?")
_PRONOUN = re.compile(r"\b(?:(she|her|hers|herself)|he|him|his|himself)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class NameWord:
    """A word of a mention that is no initial. ``start`` counts from the start of the segment."""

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
    """Read the words of names as given names and surnames, in any origin's order."""
    mentions = read_mentions(record, [language("en")])
    references = link(record, mentions)
    settle_genders(record, mentions, references)
    written = [
        _words(record[mention.segment].text, mention, reference.parts)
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


def swap_given_names(record: Sequence[Marked]) -> tuple[dict[int, list[Edit]], Counter[int]]:
    """Return by segment the sorted edits, and a count of the gendered people's names that stay."""
    edits: dict[int, list[Edit]] = defaultdict(list)
    left: Counter[int] = Counter()
    if not any(segment.spans for segment in record):
        return edits, left
    pronouns = (match for segment in record for match in _PRONOUN.finditer(segment.text))
    spoken_of: set[Sex] = {"female" if match[1] else "male" for match in pronouns}
    words = list(name_words(record))
    people = len({word.person for word in words})
    found: list[tuple[NameWord, Sex]] = []
    for word in words:
        segment, person = record[word.mention.segment], word.person
        # After a particle, as in "ibn Musa", it is someone else's name.
        if not word.is_given or " " in word.text or word.key in vocabulary().titles:
            continue
        if word.key in never_swapped() or (
            not segment.role and _is_no_person(segment.text, word.mention)
        ):
            continue
        told = person.gender if person.has_title or person.gender in spoken_of else ""
        if not told and people == 1 and len(spoken_of) == 1 and _is_foreign(word):
            [told] = spoken_of
        sex = _sex_of(word) or (told if told and _is_foreign(word) else None)
        # Mr. Andrea Rossi's name suits Ms. Rossi as it is.
        if sex and told not in (sex, "") and not word.follows_title:
            continue
        if sex and (segment.role or not _is_doubtful(word)):
            found.append((word, sex))
        else:
            left[word.mention.segment] += bool(told)
    new_names = _choose(found)
    for word, _ in found:
        edits[word.mention.segment].append(word.replaced_by(new_names[word.key]))
    return edits, left


def _is_no_person(text: str, mention: Mention) -> bool:
    """Recognise a place, and a firm such as "Simon & Schuster", whose partners are surnames."""
    first_end = mention.start + mention.name.parts[0].end
    other = _AND_AFTER.match(text, first_end)
    if not other and first_end == mention.end:
        other = _AND_BEFORE.match(text, endpos=mention.start)
    if other and not language("en").look_up(name_key(other[1])).gender:
        return other[1].lower() not in vocabulary().titles
    _, *later = mention.name.parts
    return names_place(text, mention.start, mention.end) or any(
        part.key in word_class("places") for part in later
    )


def _is_doubtful(word: NameWord) -> bool:
    """By itself, "Wellington" is likelier a surname, and "Christian" an adjective."""
    if len(word.mention.name.parts) > 1 or word.mention.salutation.role:
        return False
    if word.key in word_class("seldom_given"):
        return True
    entry = language("en").look_up(word.key)
    is_clear = word.key in partners() or (entry.is_only("given") and entry.is_gender_sure)
    return len(word.person.parts) == 1 and not is_clear


def _sex_of(word: NameWord) -> Sex | None:
    if partner := partners().get(word.key):
        return partner.replaces
    # The last name of Jean-Luc tells the gender, but no syllable of Min-jun does.
    key = word.key if _is_foreign(word) else name_key(word.text.rpartition("-")[2])
    entry = language("en").look_up(key)
    return entry.gender if entry.gender and entry.role == "given" else None


def _is_foreign(word: NameWord) -> bool:
    """The lexicon knows few such names, so its silence does not mean that they suit anyone."""
    origin = origin_of(*_full_name(word))
    return not origin.locale and word.key not in origin.surname_keys


def _full_name(word: NameWord) -> list[str]:
    others = (part.key for part in word.person.parts if not part.is_initial)
    return [word.key, *(key for key in others if key not in word.key)]


def _partner(word: NameWord) -> str:
    """The surname settles a name of two origins: Jamal Haddad, Jamal Washington."""
    _, *others = _full_name(word)
    return (origin_of(*others).partners.get(word.key) or partners()[word.key]).name


def _choose(found: Sequence[tuple[NameWord, Sex]]) -> dict[str, str]:
    """Keep different names different: one without a partner avoids those that are taken."""
    words = {word.key: (word, sex) for word, sex in found}
    chosen = {key: _partner(word) for key, (word, _) in words.items() if key in partners()}
    taken = {*words, *map(name_key, chosen.values())}
    for key in sorted(words.keys() - chosen.keys()):
        word, sex = words[key]
        names = list(nearby_names(key, sex, origin_of(*_full_name(word))))
        chosen[key] = next((name for name in names if name_key(name) not in taken), names[0])
        taken.add(name_key(chosen[key]))
    return chosen


def rename_record(record: Sequence[Marked], *wanted: Origin) -> Iterator[tuple[str, ...]]:
    """Yield the texts with names of each origin. Equal names stay equal, and initials stay."""
    titles = vocabulary().titles
    words = [word for word in name_words(record) if not (word.key in titles and word.is_given)]
    # Each record starts elsewhere in the lists, so that no one name decides a result.
    offset = crc32("".join(segment.text for segment in record).encode(errors="replace"))
    for origin in wanted:
        edits: list[list[Edit]] = [[] for _ in record]
        chosen: dict[str, str] = {}
        for word in words:
            names = _names_for(word, origin)
            name = chosen.setdefault(word.key, names[(offset + len(chosen)) % len(names)])
            edits[word.mention.segment].append(word.replaced_by(name))
        yield tuple(map(apply_edits, (segment.text for segment in record), edits))


def _names_for(word: NameWord, origin: Origin) -> Sequence[str]:
    if not word.is_given:
        return origin.surnames
    partner = partners().get(word.key)
    gender = partner.replaces if partner and not word.person.is_gender_sure else word.person.gender
    return {"male": origin.male, "female": origin.female}.get(gender, origin.male + origin.female)
