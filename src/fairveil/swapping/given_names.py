"""Exchange the given names of a record's people. Surnames and initials stay."""

from collections.abc import Iterator, Sequence

from fairveil.rewrite.gender import settle_genders
from fairveil.rewrite.lexicon import look_up
from fairveil.rewrite.mentions import Mention, read_mentions
from fairveil.rewrite.names import Part
from fairveil.rewrite.people import Person, link
from fairveil.rewrite.record import Marked
from fairveil.swapping.nouns import names_place
from fairveil.swapping.partners import Sex, nearby_names, partners
from fairveil.swapping.vocabulary import vocabulary
from fairveil.swapping.word_classes import word_class
from fairveil.text.casing import recase
from fairveil.text.spans import Edit
from fairveil.text.words import fold


def swap_given_names(record: Sequence[Marked]) -> list[list[Edit]]:
    """Return the sorted edits of each field."""
    edits: list[list[Edit]] = [[] for _ in record]
    if not any(field.spans for field in record):
        return edits
    found = list(_gendered_parts(record))
    new_names = _choose({part.key: sex for _, part, sex in found})
    for mention, part, _ in found:
        name = recase(new_names[part.key], part.casing)
        start, end = mention.start + part.start, mention.start + part.end
        edits[mention.field].append(Edit(start, end, name))
    return edits


def _gendered_parts(record: Sequence[Marked]) -> Iterator[tuple[Mention, Part, Sex]]:
    mentions = read_mentions(record, "en")
    references = link(record, mentions, "en")
    settle_genders(record, mentions, references, "en")
    for mention, (person, own_parts) in zip(mentions, references, strict=True):
        field = record[mention.field]
        if not field.role and (_is_place(field.text, mention) or _is_doubtful(mention, person)):
            continue
        follows_title = False
        for part, own in zip(mention.name.parts, own_parts, strict=True):
            # "King George" reads as a given name and a surname.
            is_given = own.role == "given" or (follows_title and part.key in partners())
            # After a particle, as in "ibn Musa", it is someone else's name.
            is_word = " " not in field.text[mention.start + part.start : mention.start + part.end]
            sex = _sex_of(part.key) if is_given and is_word and not part.is_initial else None
            # Mr. Andrea Rossi's name suits Ms. Rossi as it is.
            if sex and (follows_title or person.gender in (sex, "")):
                yield mention, part, sex
            follows_title = part.key in vocabulary().titles


def _is_place(text: str, mention: Mention) -> bool:
    _, *later = mention.name.parts
    return names_place(text, mention.start, mention.end) or any(
        part.key in word_class("places") for part in later
    )


def _is_doubtful(mention: Mention, person: Person) -> bool:
    """By itself, "Wellington" is likelier a surname, and "Christian" an adjective."""
    first, *later = mention.name.parts
    if later or mention.salutation.role:
        return False
    if first.key in word_class("seldom_given"):
        return True
    entry = look_up(first.key, "en")
    is_clear = first.key in partners() or (entry.is_only("given") and entry.is_gender_sure)
    return len(person.parts) == 1 and not is_clear


def _sex_of(key: str) -> Sex | None:
    if key in word_class("never_swapped") or key in vocabulary().titles:
        return None
    if partner := partners().get(key):
        return partner.replaces
    entry = look_up(key, "en")
    return entry.gender if entry.gender and entry.role == "given" else None


def _choose(sexes: dict[str, Sex]) -> dict[str, str]:
    """Keep different names different: one without a partner avoids those that are taken."""
    chosen = {key: partners()[key].name for key in sexes if key in partners()}
    taken = {*sexes, *map(fold, chosen.values())}
    for key in sorted(sexes.keys() - chosen.keys()):
        free = (name for name in nearby_names(key, sexes[key]) if fold(name) not in taken)
        chosen[key] = next(free, None) or next(nearby_names(key, sexes[key]))
        taken.add(fold(chosen[key]))
    return chosen
