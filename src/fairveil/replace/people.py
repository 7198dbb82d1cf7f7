"""Work out which mentions of a record are the same person, and each person's gender."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from fairveil.languages import LATIN, Gender, Language, Role
from fairveil.replace.mentions import Mention
from fairveil.replace.names import Part
from fairveil.replace.record import Marked

# Comparing a name with only so many namesakes keeps huge records linear.
_MOST_NAMESAKES = 24
_MOST_CELLS = 4
_PRONOUN_REACH = 160
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*\n")


@dataclass(slots=True, eq=False)
class Person:
    """Someone in a record, with the parts of the fullest name that it gives her."""

    parts: tuple[Part, ...]
    suffix: str
    language: Language
    gender: Gender = ""
    is_gender_sure: bool = False
    has_title: bool = False
    last_seen: int = -1


class Reference(NamedTuple):
    """A mention's person, and for each of its parts the part of her name that it stands for."""

    person: Person
    parts: Sequence[Part]


class _Form(NamedTuple):
    """A way of naming someone. ``role`` is what a title makes of a lone word."""

    parts: tuple[Part, ...]
    suffix: str
    gender: Gender
    role: Role | None
    is_from_columns: bool
    language: Language

    def rank(self) -> tuple[int, int, bool, bool, bool, bool]:
        """Sort the forms that say the most first."""
        words = sum([not part.is_initial for part in self.parts])
        lacks = not self.is_from_columns, not self.suffix, not self.gender, not self.role
        return -words, -len(self.parts), *lacks


def link(record: Sequence[Marked], mentions: Sequence[Mention]) -> list[Reference]:
    """Return one reference per mention. A name that fits several people means the latest one."""
    groups = _group_mentions(record, mentions)
    forms = [_form(record, [mentions[index] for index in group]) for group in groups]
    register = _PersonIndex(forms)
    readings = {form: register.read(form) for form in sorted(dict.fromkeys(forms), key=_Form.rank)}

    references = {}
    for position, (group, form) in enumerate(zip(groups, forms, strict=True)):
        person, parts = max(readings[form], key=lambda reading: reading.person.last_seen)
        person.last_seen = position
        for index in group:
            count = len(mentions[index].name.parts)
            references[index], parts = Reference(person, parts[:count]), parts[count:]
    return [references[index] for index in range(len(mentions))]


def _group_mentions(record: Sequence[Marked], mentions: Sequence[Mention]) -> list[list[int]]:
    """Return the indices of all mentions in reading order, those of one name together."""
    if not any(segment.role for segment in record):
        return [[index] for index in range(len(mentions))]
    leaders = {segment: cells[0] for cells in _group_cells(record) for segment in cells}
    groups: dict[tuple[str, int], list[int]] = {}
    counts = Counter(mention.segment for mention in mentions)
    for index, mention in enumerate(mentions):
        is_shared = mention.segment in leaders and counts[mention.segment] == 1
        label = ("cells", leaders[mention.segment]) if is_shared else ("mention", index)
        groups.setdefault(label, []).append(index)
    return list(groups.values())


def _group_cells(record: Sequence[Marked]) -> list[list[int]]:
    given = [index for index, segment in enumerate(record) if segment.role == "given"]
    family = [index for index, segment in enumerate(record) if segment.role == "family"]
    if len(given) == len(family):
        return [list(pair) for pair in zip(given, family, strict=True)]

    # With middle names or second surnames, a name ends where its opening role comes round again.
    runs: list[list[int]] = []
    for index in sorted(given + family):
        if not runs or record[runs[-1][-1]].role != record[index].role == record[runs[-1][0]].role:
            runs.append([])
        runs[-1].append(index)
    return [
        run
        for run in runs
        if len(run) <= _MOST_CELLS and record[run[0]].role != record[run[-1]].role
    ]


def _form(record: Sequence[Marked], group: list[Mention]) -> _Form:
    parts, suffix = group[0].name
    for mention in group[1:]:
        parts, suffix = parts + mention.name.parts, suffix or mention.name.suffix
    is_from_columns = record[group[0].segment].role in ("given", "family")
    return _Form(parts, suffix, *group[0].salutation, is_from_columns, group[0].language)


class _PersonIndex:
    """The people met so far. Fuller names must be read before shorter ones."""

    def __init__(self, forms: Sequence[_Form]) -> None:
        self._titled = {(form.parts[-1].key, form.gender) for form in forms if form.gender}
        self._by_word: defaultdict[str, list[Person]] = defaultdict(list)
        self._by_name: defaultdict[tuple[str, ...], list[Person]] = defaultdict(list)
        self._by_initials: defaultdict[tuple[str, ...], list[Person]] = defaultdict(list)

    def read(self, form: _Form) -> list[Reference]:
        """Return the people that ``form`` may mean, entering a new one if there is none."""
        keys = tuple([part.key for part in form.parts])
        namesakes = [self._by_word[part.key] for part in form.parts if not part.is_initial]
        candidates = self._by_name[keys] or min(namesakes, key=len, default=[])
        if len(keys) == 1 and namesakes:
            candidates = namesakes[0]
        elif len(keys) > 1 and not namesakes:
            candidates = self._by_initials[keys]
        readings = [
            Reference(person, parts)
            for person in candidates[:_MOST_NAMESAKES]
            if (parts := _match(form, person)) and self._may_be(form, person, parts)
        ]
        if len(readings) > 1 and len(keys) == 1:
            role = form.role or form.parts[0].role
            readings = [each for each in readings if each.parts[0].role == role] or readings
        if not readings:
            person = self._enter(form, keys)
            readings = [Reference(person, person.parts)]
        if form.gender:
            readings = [r for r in readings if r.person.gender == form.gender] or readings[:1]
            for person, _ in readings:
                person.gender, person.is_gender_sure, person.has_title = form.gender, True, True
        return readings

    def _may_be(self, form: _Form, person: Person, parts: Sequence[Part]) -> bool:
        if form.suffix and person.suffix and form.suffix != person.suffix:
            return False
        if not form.gender or person.gender in ("", form.gender):
            return True
        if person.has_title:
            return False
        # A title overrules the given name that it stands before: "Mr. Andrea Rossi".
        if any(part.role == "given" for part in parts) and not form.parts[0].is_initial:
            return True
        has_own_title = (form.parts[-1].key, person.gender) in self._titled
        return not (person.is_gender_sure or has_own_title)

    def _enter(self, form: _Form, keys: tuple[str, ...]) -> Person:
        parts = form.parts
        if len(parts) == 1 and form.role and not form.is_from_columns:
            parts = (parts[0]._replace(role=form.role),)
        person = Person(parts, form.suffix, form.language)
        for part in parts:
            if part.role == "given" and (entry := form.language.look_up(part.key)).gender:
                person.gender, person.is_gender_sure = entry.gender, entry.is_gender_sure
                break
        self._by_name[keys].append(person)
        self._by_initials[tuple([key[0] for key in keys])].append(person)
        for key in dict.fromkeys(keys):
            self._by_word[key].append(person)
        return person


def _match(form: _Form, person: Person) -> list[Part] | None:
    """Pair each part of ``form`` with one of the person's, or return None if it is not hers."""
    unused = list(person.parts)
    matched = list(form.parts)
    # Words go first, so that an initial cannot take the part that a word needs.
    for index, part in sorted(enumerate(form.parts), key=lambda item: item[1].is_initial):
        for own in unused:
            is_same = own.key[0] == part.key if part.is_initial else own.key == part.key
            if is_same and (own.role == part.role or not form.is_from_columns):
                matched[index] = own
                unused.remove(own)
                break
        else:
            # "H. Q. Voss" may be Harlan Voss, but not Harlan P. Voss.
            if not part.is_initial or unused:
                return None
    return matched


def settle_genders(
    record: Sequence[Marked],
    mentions: Sequence[Mention],
    references: Sequence[Reference],
) -> None:
    """Set the gender of each person whose title and given name leave it in doubt."""
    votes: dict[Person, Counter[Gender]] = {}
    for index, (mention, (person, _)) in enumerate(zip(mentions, references, strict=True)):
        if person.is_gender_sure or all(part.role == "family" for part in person.parts):
            continue
        text = record[mention.segment].text
        end = mention.end + _PRONOUN_REACH
        if index + 1 < len(mentions) and mentions[index + 1].segment == mention.segment:
            end = min(end, mentions[index + 1].start)
        gender = _first_pronoun(text, mention, end, is_strict=bool(person.gender))
        if gender and index > 0 and mentions[index - 1].segment == mention.segment:
            # In "Maria told Sam she was late", the pronoun says nothing of Sam.
            rival = references[index - 1].person
            is_near = not _SENTENCE_END.search(text, mentions[index - 1].end, mention.start)
            if is_near and rival is not person and rival.gender in (gender, ""):
                continue
        if gender:
            votes.setdefault(person, Counter())[gender] += 1

    for person, count in votes.items():
        if count["female"] != count["male"]:
            person.gender = "female" if count["female"] > count["male"] else "male"
    for person, _ in references:
        if not person.gender:
            person.gender = _by_ending(person)


def _first_pronoun(text: str, mention: Mention, end: int, *, is_strict: bool) -> Gender:
    """Return the gender of the first pronoun in this sentence or the next.

    If ``is_strict``, one in the next sentence counts only as its first word.
    """
    start = mention.end
    match = _pronoun_pattern(mention.language).search(text, start, end)
    # A match at the very end may be the head of a longer word.
    if not match or match.end() == end:
        return ""
    stops = [stop.end() for stop in _SENTENCE_END.finditer(text, start, match.end())]
    if len(stops) > 1 or (stops and is_strict and text[stops[0] : match.start()].strip()):
        return ""
    return "female" if match[1] else "male"


@cache
def _pronoun_pattern(language: Language) -> re.Pattern[str]:
    female, male = language.pronouns
    boundary = "" if language.is_unspaced else r"\b"
    return re.compile(f"{boundary}(?:({female})|({male})){boundary}", re.IGNORECASE)


def _by_ending(person: Person) -> Gender:
    """Guess for a given name that the lexicon lacks, which still beats tossing a coin."""
    language = person.language
    for part in person.parts:
        if part.role == "given" and not part.is_initial:
            is_foreign = language.script == LATIN and not part.key.isascii()
            if is_foreign or language.look_up(part.key).role == "given":
                return ""
            return "female" if part.key.endswith(tuple(language.female_endings.split())) else "male"
    return ""
