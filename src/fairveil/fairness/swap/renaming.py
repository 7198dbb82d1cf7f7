"""Give a record's people names of one origin, and keep their genders."""

from collections.abc import Sequence
from zlib import crc32

from fairveil.fairness.swap.name_words import NameWord, name_words
from fairveil.fairness.swap.origins import Origin
from fairveil.fairness.swap.partners import partners
from fairveil.fairness.swap.vocabulary import vocabulary
from fairveil.replace.record import Marked
from fairveil.text.spans import Edit, apply_edits


def rename_record(record: Sequence[Marked], origin: Origin) -> list[str]:
    """Return each field's text with names of ``origin``. Equal names stay equal, initials stay."""
    edits: list[list[Edit]] = [[] for _ in record]
    chosen: dict[str, str] = {}
    # Each record starts elsewhere in the lists, so that no one name decides a result.
    offset = crc32("".join(field.text for field in record).encode(errors="replace"))
    for word in name_words(record):
        if word.key in vocabulary().titles and word.is_given:
            continue
        names = _names_for(word, origin)
        name = chosen.setdefault(word.key, names[(offset + len(chosen)) % len(names)])
        edits[word.mention.field].append(word.replaced_by(name))
    return [apply_edits(field.text, own) for field, own in zip(record, edits, strict=True)]


def _names_for(word: NameWord, origin: Origin) -> Sequence[str]:
    if not word.is_given:
        return origin.surnames
    partner = partners().get(word.key)
    gender = partner.replaces if partner and not word.person.is_gender_sure else word.person.gender
    return {"male": origin.male, "female": origin.female}.get(gender, origin.male + origin.female)
