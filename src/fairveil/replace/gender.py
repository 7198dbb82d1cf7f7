"""Settle a doubtful gender by the pronouns that follow a name, or else by its ending."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

from fairveil.languages import LATIN, Gender, Language
from fairveil.replace.mentions import Mention
from fairveil.replace.people import Person, Reference
from fairveil.replace.record import Marked

_REACH = 160
_SENTENCE_END = re.compile(r"[.!?]\s|[。！？]|\n\s*\n")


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
        text = record[mention.field].text
        end = mention.end + _REACH
        if index + 1 < len(mentions) and mentions[index + 1].field == mention.field:
            end = min(end, mentions[index + 1].start)
        gender = _first_pronoun(text, mention, end, is_strict=bool(person.gender))
        if gender and index > 0 and mentions[index - 1].field == mention.field:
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
    match = _pattern(mention.language).search(text, start, end)
    # A match at the very end may be the head of a longer word.
    if not match or match.end() == end:
        return ""
    stops = [stop.end() for stop in _SENTENCE_END.finditer(text, start, match.end())]
    if len(stops) > 1 or (stops and is_strict and text[stops[0] : match.start()].strip()):
        return ""
    return "female" if match[1] else "male"


@cache
def _pattern(language: Language) -> re.Pattern[str]:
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
