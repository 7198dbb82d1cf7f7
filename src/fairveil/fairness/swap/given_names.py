"""Exchange the given names of a record's people. Surnames and initials stay."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from fairveil.fairness.swap.name_words import NameWord, name_words
from fairveil.fairness.swap.nouns import names_place
from fairveil.fairness.swap.origins import name_key, origin_of
from fairveil.fairness.swap.partners import Sex, nearby_names, never_swapped, partners
from fairveil.fairness.swap.vocabulary import vocabulary
from fairveil.fairness.swap.word_classes import word_class
from fairveil.languages import language
from fairveil.replace.mentions import Mention
from fairveil.replace.record import Marked
from fairveil.text.spans import Edit

_PRONOUN = re.compile(r"\b(?:(she|her|hers|herself)|he|him|his|himself)\b", re.IGNORECASE)


def swap_given_names(record: Sequence[Marked]) -> tuple[dict[int, list[Edit]], Counter[int]]:
    """Return by field the sorted edits, and a count of the gendered people's names that stay."""
    edits: dict[int, list[Edit]] = defaultdict(list)
    left: Counter[int] = Counter()
    if not any(field.spans for field in record):
        return edits, left
    pronouns = (match for field in record for match in _PRONOUN.finditer(field.text))
    spoken_of: set[Sex] = {"female" if match[1] else "male" for match in pronouns}
    words = list(name_words(record))
    people = len({word.person for word in words})
    found: list[tuple[NameWord, Sex]] = []
    for word in words:
        field, person = record[word.mention.field], word.person
        # After a particle, as in "ibn Musa", it is someone else's name.
        if not word.is_given or " " in word.text or word.key in vocabulary().titles:
            continue
        if word.key in never_swapped() or (not field.role and _is_place(field.text, word.mention)):
            continue
        told = person.gender if person.has_title or person.gender in spoken_of else ""
        if not told and people == 1 and len(spoken_of) == 1 and _is_foreign(word):
            [told] = spoken_of
        sex = _sex_of(word) or (told if told and _is_foreign(word) else None)
        # Mr. Andrea Rossi's name suits Ms. Rossi as it is.
        if sex and told not in (sex, "") and not word.follows_title:
            continue
        if sex and (field.role or not _is_doubtful(word)):
            found.append((word, sex))
        else:
            left[word.mention.field] += bool(told)
    new_names = _choose(found)
    for word, _ in found:
        edits[word.mention.field].append(word.replaced_by(new_names[word.key]))
    return edits, left


def _is_place(text: str, mention: Mention) -> bool:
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


def _choose(found: Sequence[tuple[NameWord, Sex]]) -> dict[str, str]:
    """Keep different names different: one without a partner avoids those that are taken."""
    words = {word.key: (word, sex) for word, sex in found}
    chosen = {key: partners()[key].name for key in words if key in partners()}
    taken = {*words, *map(name_key, chosen.values())}
    for key in sorted(words.keys() - chosen.keys()):
        word, sex = words[key]
        names = list(nearby_names(key, sex, origin_of(*_full_name(word))))
        chosen[key] = next((name for name in names if name_key(name) not in taken), names[0])
        taken.add(name_key(chosen[key]))
    return chosen
