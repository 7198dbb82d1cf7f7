"""Read each span of a record as the mention of a name, with the title that it bears."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from fairveil.languages import Gender, Language, Role, language_of
from fairveil.replace.names import Name, Part, parse_name
from fairveil.replace.record import Marked
from fairveil.text.casing import casing_of
from fairveil.text.spans import PERSON
from fairveil.text.words import fold

TITLE_REACH = 32
_LONGEST_RUN = 40
_WORD_AFTER_GAP = re.compile(r"\s+(?=[^\W\d_]{2})")
# Matched against reversed text: a gap, then the word before it.
_WORD_BEFORE = re.compile(r"((?:[\s.)]|02=|;psbn&){0,4})((?:[^\W\d_]|[\u0300-\u036f])+)")
_REST_OF_FILE_NAME = re.compile(r"[\w.()-]{0,80}\.[a-z][a-z0-9]{1,3}\b")


class Salutation(NamedTuple):
    """What the way of addressing someone tells of her gender, and of a lone word's role."""

    gender: Gender = ""
    role: Role | None = None


@dataclass(slots=True)
class Mention:
    """The name at ``start:end`` of one segment. If ``has_s``, its last letter is an ending."""

    segment: int
    start: int
    end: int
    name: Name
    salutation: Salutation
    language: Language
    has_s: bool = False


def read_mentions(record: Sequence[Marked], languages: Sequence[Language]) -> list[Mention]:
    """Return a mention per person's span, in order. Its script picks one of ``languages``."""
    mentions, readings = [], []
    for index, segment in enumerate(record):
        text, floor = segment.text, 0
        for span in (span for span in segment.spans if span.kind == PERSON):
            start, own = span.start, language_of(text[span.start : span.end], languages)
            if (title := own.title_like_initial) and text.startswith(title, start):
                gap = _WORD_AFTER_GAP.match(text, start + len(title), span.end)
                start = gap.end() if gap else start
            names = parse_name(text[start : span.end], segment.role, own)
            if own.is_unspaced:
                salutation = _title_after(text, start + names[0].parts[-1].end, own)
            else:
                salutation = _titles_before(text[max(floor, start - TITLE_REACH) : start], own)
            mentions.append(Mention(index, start, span.end, names[0], salutation, own))
            readings.append(names)
            floor = span.end
    if any(mention.language.declensions for mention in mentions):
        _choose_readings(mentions, readings)

    words = {part.key for mention in mentions for part in mention.name.parts}
    letters = {word[0] for word in words}
    lone_roles = {
        key: mention.salutation.role or mention.language.look_up(key).role
        for mention in sorted(mentions, key=lambda mention: bool(mention.salutation.role))
        if len(mention.name.parts) == 1 and (key := mention.name.parts[0].key)
    }
    for mention in mentions:
        segment = record[mention.segment]
        if segment.role is None and mention.language.is_unspaced:
            _join_known_word(mention, words)
        elif segment.role is None and not mention.language.declensions:
            _split_ending(mention, segment.text, words)
            _split_run(mention, segment.text, words, letters)
            _put_surname_first(mention, lone_roles)
    _keep_surnames(mentions, record)
    return mentions


def _titles_before(before: str, language: Language) -> Salutation:
    """Read the titles at the end of ``before``. They may be stacked, as in "Frau Dr."."""
    backwards = before[::-1]
    salutation = Salutation()
    position = 0
    while not salutation.gender and (match := _WORD_BEFORE.match(backwards, position)):
        gap, word = match[1], match[2][::-1]
        title = fold(word)
        if title not in language.titles:
            is_greeted = title in language.greetings and not salutation.role and "." not in gap
            return Salutation(role="given") if is_greeted else salutation
        ends_sentence = title not in language.abbreviations and ("." in gap or "\n" in gap)
        if ends_sentence or (title in language.capitalised_titles and word.islower()):
            break
        role: Role = "given" if title in language.given_name_titles else "family"
        salutation = Salutation(language.titles[title], salutation.role or role)
        position = match.end()
    return salutation


def _title_after(text: str, end: int, language: Language) -> Salutation:
    genders = [gender for title, gender in language.titles.items() if text.startswith(title, end)]
    return Salutation(genders[0] if genders else "")


def _choose_readings(mentions: Sequence[Mention], readings: Sequence[Sequence[Name]]) -> None:
    """Take "Александра" for a case of "Александр" if the record has him, or else for a woman."""

    def keys(name: Name) -> tuple[str, ...]:
        return tuple(sorted([part.key for part in name.parts if not part.is_initial]))

    def gender(name: Name) -> Gender:
        return next((part.inflection.gender for part in name.parts if part.inflection), "")

    known: set[tuple[str, ...]] = set()
    for names in readings:
        own = keys(names[0])
        # A word of no known declension, such as "Трамп", is itself its shortest reading.
        if own == min(map(keys, names), key=lambda other: len("".join(other))) and len(own) < 5:
            known.update(*[combinations(own, size + 1) for size in range(len(own))])
    for mention, names in zip(mentions, readings, strict=True):
        titled, role = mention.salutation
        fitting = [name for name in names if gender(name) == titled] if titled else []
        fitting = fitting or list(names)
        fitting = [name for name in fitting if keys(name) in known] or fitting
        mention.name = name = fitting[0]
        genders = {gender(other) for other in fitting if keys(other) == keys(name)}
        if len(genders) == 1 and not titled:
            mention.salutation = Salutation(genders.pop(), role)


def _join_known_word(mention: Mention, words: set[str]) -> None:
    """Beside 王文华, 文华 is his given name, although 文 is a surname."""
    first, last = mention.name.parts[0], mention.name.parts[-1]
    if first.end == last.start and (key := first.key + last.key) in words:
        mention.name = Name((last._replace(start=first.start, key=key),))


def _keep_surnames(mentions: Sequence[Mention], record: Sequence[Marked]) -> None:
    """Learn from "Bill Clinton" that the surname in "Hillary Clinton Foundation" is the same.

    A span may run on past its name, and its surname would then pass for a middle name.
    """
    long = [m for m in mentions if len(m.name.parts) > 2 and record[m.segment].role is None]
    if not long:
        return
    ends = {m.name.parts[-1] for m in mentions if len(m.name.parts) > 1}
    surnames = {end.key for end in ends if end.role == "family" and not end.is_initial}
    for mention in long:
        parts = mention.name.parts
        if parts[0].role != "given":
            continue
        for index, part in enumerate(parts[1:-1], 1):
            if part.key in surnames and not mention.language.look_up(part.key).is_only("given"):
                rest = [later._replace(role="family") for later in parts[index:]]
                mention.name = Name((*parts[:index], *rest), mention.name.suffix)
                break


def _put_surname_first(mention: Mention, lone_roles: dict[str, Role | None]) -> None:
    """Learn from "Mr. Xu", or a lone "Xu", that "Xu Ruoxi" begins with the surname."""
    parts = mention.name.parts
    first = parts[0]
    if len(parts) == 1 or lone_roles.get(first.key) != "family" or parts[-1].key in lone_roles:
        return
    may_be_surname = first.role == "given" and mention.language.look_up(first.key).role != "given"
    if may_be_surname and not mention.language.look_up(parts[-1].key).is_only("family"):
        rest = [part._replace(role="given") for part in parts[1:]]
        mention.name = Name((first._replace(role="family"), *rest), mention.name.suffix)


def _split_ending(mention: Mention, text: str, words: set[str]) -> None:
    """Read "obamas" beside "obama", and the German "Marias", as a name and an s."""
    *others, last = mention.name.parts
    if len(last.key) < 4 or text[mention.end - 1] not in "sS" or last.key.endswith("ss"):
        return
    if mention.start + last.end != mention.end:
        return
    stem, genitive = last.key[:-1], mention.language.unmarked_genitive
    entry = mention.language.look_up(last.key)
    if entry.role is None:
        is_unmarked = genitive == "always" or (genitive != "never" and last.casing == "lower")
        is_ending = stem in words or (is_unmarked and bool(mention.language.look_up(stem).role))
    else:
        # "Williams" is not William's, but in German a bare "Peters" beside "Peter", or before
        # a noun, is Peter's. A well-known given name such as "Andreas" is never Andrea's.
        is_bare = not others and mention.salutation.role is None
        is_owner = stem in words or (
            mention.language.look_up(stem).role == "given"
            and text[mention.end : mention.end + 2].istitle()
        )
        is_ending = genitive == "always" and is_bare and is_owner and not entry.is_gender_sure
    if is_ending:
        mention.name = parse_name(text[mention.start : mention.end - 1], None, mention.language)[0]
        mention.has_s = True


def _split_run(mention: Mention, text: str, words: set[str], letters: set[str]) -> None:
    """Read "wendellpruss" and "wpruss" as two parts, if the record has them apart too.

    In a file name, "WendellPruss" comes apart by itself.
    """
    run, *others = mention.name.parts
    key, written = run.key, text[mention.start + run.start : mention.start + run.end]
    if others or not 4 < len(key) == len(written) <= _LONGEST_RUN:
        return
    if mention.language.look_up(key).role:
        return

    def piece(start: int, end: int) -> Part:
        casing = casing_of(written[start:end])
        role: Role = "family" if start else "given"
        return Part(
            run.start + start, run.start + end, key[start:end], casing, end - start == 1, role
        )

    # A capitalised word with one letter more than another is just a different name.
    initials = letters if run.casing != "title" or text.startswith("@", mention.end) else ()
    known = [
        cut
        for cut in range(1, len(key) if len(words) > 1 else 0)
        if all(half in words or half in initials for half in (key[:cut], key[cut:]))
    ]
    if not known and _REST_OF_FILE_NAME.match(text, mention.end):
        known = [cut for cut in range(3, len(key) - 1) if written[cut:].istitle()]
    if known:
        mention.name = Name((piece(0, known[0]), piece(known[0], len(key))))
