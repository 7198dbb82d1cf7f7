"""Take one written name apart into given names, surnames and initials."""

from functools import lru_cache
from typing import NamedTuple

import regex

from fairveil.languages import Language, Role
from fairveil.replace.grammar import Inflection, read_inflections
from fairveil.text.casing import Casing, casing_of
from fairveil.text.document import NameRole
from fairveil.text.words import fold

# Codes for blanks and stops part words. Any other code is a letter: "Ren=E9e", "Ren&eacute;e".
_GAP = r"&(?:nbsp|amp|quot|\#160|\#32);|[=%](?:0[9AD]|2[0CDE]|5F|(?:C2[=%])?A0)"
_LETTER = rf"(?:[\p{{Alphabetic}}\p{{N}}\p{{M}}]++|(?!{_GAP})(?:[=%][0-9A-F]{{2}}|&\#?\w{{2,8}};))"
_JOINT = r"(?:['’`´\u00ad\u200b-\u200d\u2060]++|=\r?\n)"
_WORD = regex.compile(rf"{_GAP}|({_LETTER}(?:{_JOINT}?{_LETTER})*+)")
_JOINTS = regex.compile(_JOINT)
_HYPHENS = frozenset("-‐‑")


class Part(NamedTuple):
    """A word or initial at ``start:end`` of its name, along with its particles.

    ``key`` is the folded word without its case ending.
    """

    start: int
    end: int
    key: str
    casing: Casing
    is_initial: bool = False
    role: Role = "family"
    inflection: Inflection | None = None


class Name(NamedTuple):
    """At least one part, and a suffix such as "jr"."""

    parts: tuple[Part, ...]
    suffix: str = ""


@lru_cache(maxsize=1 << 14)
def parse_name(text: str, column: NameRole | None, language: Language) -> tuple[Name, ...]:
    """Split ``text`` so that only punctuation, blanks and affixes lie outside the parts.

    Return the likeliest reading first. There are others only where case endings are ambiguous.
    """
    role = None if column == "full" else column
    parts = _split(text, language)
    if language.declensions:
        return _declined(text, parts, role, language)
    suffix = ""
    if len(parts) > 1 and parts[-1].key in language.suffixes and text[parts[-1].start :] != "Ii":
        suffix = parts.pop().key.replace("nr", "r")  # "Jnr" is "Jr"
    parts, after_particle = _attach_particles(text, parts, language)
    if language.is_unspaced and not role:
        return (Name(_unspaced(text, parts, language)),)
    roles = [role] * len(parts) if role else _guess_roles(text, parts, after_particle, language)
    placed = [
        part if part.role == role else part._replace(role=role)
        for part, role in zip(parts, roles, strict=True)
    ]
    return (Name(tuple(placed), suffix),)


def _split(text: str, language: Language) -> list[Part]:
    parts = []
    for match in _WORD.finditer(text):
        if not (word := match[1]):
            continue
        start, end = match.span()
        key = fold(word if word.isalpha() else _JOINTS.sub("", word)) or word
        if _is_run_of_initials(word, text, language):
            parts += [Part(at, at + 1, fold(text[at]), "upper", True) for at in range(start, end)]
        else:
            is_initial = len(key) == 1 and key != key.upper()
            parts.append(Part(start, end, key, casing_of(word), is_initial))
    return parts or [Part(0, len(text), text, "title")]


def _declined(
    text: str, parts: list[Part], column: Role | None, language: Language
) -> tuple[Name, ...]:
    words = [text[p.start : p.end] for p in parts if not p.is_initial]
    names = []
    for reading in read_inflections(words, column, language):
        inflections, placed = iter(reading), []
        for part in parts:
            if part.is_initial:
                placed.append(part._replace(role=column or "given"))
            elif each := next(inflections):
                placed.append(part._replace(key=fold(each.lemma), role=each.role, inflection=each))
            else:
                placed.append(part._replace(role=column or "family"))
        names.append(Name(tuple(placed)))
    return tuple(names)


def _unspaced(text: str, parts: list[Part], language: Language) -> tuple[Part, ...]:
    """Cut 王小明 after its surname. A foreign name, as in 约翰·史密斯, ends in its surname."""
    if len(parts) > 1:
        family = 0 if language.look_up(parts[0].key).role == "family" else len(parts) - 1
        return tuple(p if at == family else p._replace(role="given") for at, p in enumerate(parts))
    [whole] = parts
    if whole.key[-2:] in language.titles and len(whole.key) > 2:
        whole = whole._replace(end=whole.end - 2, key=whole.key[:-2])
    key, start = whole.key, whole.start
    if len(key) != whole.end - start or len(key) == 1 or language.look_up(key).role == "family":
        return (whole,)
    if key[0] in language.surname_prefixes and language.look_up(key[1:]).is_only("family"):
        return (whole._replace(start=start + 1, key=key[1:]),)
    if len(key) == 2 and (language.look_up(key).role or not language.look_up(key[0]).role):
        return (whole._replace(role="given"),)
    cut = 2 if language.look_up(key[:2]).role == "family" else 1
    return (
        whole._replace(end=start + cut, key=key[:cut]),
        whole._replace(start=start + cut, key=key[cut:], role="given"),
    )


def _is_run_of_initials(word: str, name: str, language: Language) -> bool:
    """Tell "JRR Tolkien" and "AJ Voss" from "Wei NG" and "Ana LIU"."""
    if not (1 < len(word) < 4 and word.isupper() and word.isascii() and word.isalpha()):
        return False
    key = word.lower()
    if key in language.suffixes or _is_listed_particle(key, language) or language.look_up(key).role:
        return False
    return set(word).isdisjoint("AEIOUY") or (len(word) == 2 and not name.isupper())


def _attach_particles(
    text: str, parts: list[Part], language: Language
) -> tuple[list[Part], set[int]]:
    """Merge "van der" into "Meulen", and tell which of the merged parts followed a particle."""
    merged: list[Part] = []
    after_particle = set()
    start = None
    for index, part in enumerate(parts):
        if _is_particle(text, parts, index, language):
            start = part.start if start is None else start
        elif start is not None:
            after_particle.add(len(merged))
            merged.append(part._replace(start=start))
            start = None
        else:
            merged.append(part)
    # A register puts them last: "Meulen, Joost van der".
    last = merged[-1]
    is_particle = _is_listed_particle(last.key, language) and not last.is_initial
    if len(merged) > 1 and is_particle and last.casing == "lower" != merged[0].casing:
        merged[-2:] = [merged[-2]._replace(end=last.end)]
    return merged, after_particle


def _is_listed_particle(key: str, language: Language) -> bool:
    return key in language.particles or key in language.doubtful_particles


def _is_particle(text: str, parts: list[Part], index: int, language: Language) -> bool:
    part = parts[index]
    if index + 1 == len(parts) or not _is_listed_particle(part.key, language):
        return False
    following = parts[index + 1]
    gap = text[part.end : following.start]
    stands_out = part.casing == "lower" != following.casing
    if "," in gap or part.is_initial:
        return stands_out and gap == " " and index > 0
    if index == 0 and part.key in language.opening_particles:
        return stands_out or gap in _HYPHENS
    return True


def _guess_roles(
    text: str, parts: list[Part], after_particle: set[int], language: Language
) -> list[Role]:
    entries = [language.look_up(part.key) for part in parts]
    gaps = [text[parts[i - 1].end : parts[i].start] for i in range(1, len(parts))]
    # Where each word but the first begins. Hyphenated pieces are one word and share a role.
    breaks = [i for i, gap in enumerate(gaps, 1) if gap not in _HYPHENS]

    def split_at(index: int, before: Role, after: Role) -> list[Role]:
        return [before] * index + [after] * (len(parts) - index)

    if not breaks:
        return [
            "family" if i in after_particle else entry.role or "family"
            for i, entry in enumerate(entries)
        ]
    for index in breaks:
        if "," in gaps[index - 1]:
            return split_at(index, "family", "given")
    first, last = parts[0], parts[-1]
    if not first.is_initial and entries[0].role != "given":
        is_set_off = first.casing == "upper" and last.casing == "title"
        is_surname = entries[0].is_only("family")
        if is_set_off or (is_surname and len(breaks) == 1 and entries[-1].is_only("given")):
            return split_at(breaks[0], "family", "given")
        if last.is_initial and (is_surname or 0 in after_particle):
            return split_at(breaks[0], "family", "given")
        if 0 in after_particle or (language.has_two_surnames and is_surname):
            return split_at(0, "given", "family")
    for index in breaks[:-1]:
        role = entries[index].role
        is_surname = role == "family" or (language.has_two_surnames and role is None)
        if index in after_particle:
            is_surname = role != "given"
        if is_surname and not parts[index].is_initial:
            return split_at(index, "given", "family")
    if language.has_two_surnames and entries[-1].is_only("given"):
        return split_at(len(parts), "given", "family")
    return split_at(breaks[-1], "given", "family")
