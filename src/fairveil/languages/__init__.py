"""What is known of each language: a folder named by its ISO 639-1 code, with a file per topic.

`Language` holds what ``names.toml``, the pools and the lexicon say. Stand-ins under a key depend
on all three, so a released language's must not change.
"""

import tomllib
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

Role = Literal["given", "family"]
Gender = Literal["female", "male", ""]
Pool = Literal["female", "male", "family", "patronymic"]
Words = frozenset[str]

_HERE = Path(__file__).parent
DEFAULT = "en"
AUTO = "auto"
CODES = (DEFAULT, *sorted({file.parent.name for file in _HERE.glob("*/names.toml")} - {DEFAULT}))
LOCALES = (*CODES, AUTO)
LATIN = "LATIN"

# A lexicon's line has a word, a letter for its role and one for its gender. A letter is in upper
# case where the sources leave no doubt.
_ROLES: dict[str, Role] = {"g": "given", "s": "family"}
_GENDERS: dict[str, Gender] = {"f": "female", "m": "male", "-": ""}


@cache
def topic(name: str) -> Mapping[str, Mapping[str, Any]]:
    """Return the contents of ``<code>/<name>.toml`` for each language that has one, by code."""
    files = sorted(_HERE.glob(f"*/{name}.toml"))
    return {file.parent.name: tomllib.loads(file.read_text("utf-8")) for file in files}


class LexiconEntry(NamedTuple):
    """A word's likeliest role and gender. An unknown word has neither."""

    role: Role | None = None
    is_role_sure: bool = False
    gender: Gender = ""
    is_gender_sure: bool = False

    def is_only(self, role: Role) -> bool:
        """Tell whether the word is known in this role and no other."""
        return self.role == role and self.is_role_sure


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Language:
    """How one language writes names. Its words are spelled without case or accents."""

    code: str

    # The table [words], joined with those of the languages that this one borrows from.
    male_titles: Words
    female_titles: Words
    neutral_titles: Words
    titles_that_are_names: Words
    """People bear these too (Prince Okafor, John Major), so no rule cuts them off a name."""
    given_name_titles: Words
    """A lone word after one of these is a given name: "Sir Tom"."""
    capitalised_titles: Words
    """In lower case these are ordinary words."""
    abbreviations: Words
    """A full stop after one of these titles ends no sentence."""
    greetings: Words
    particles: Words
    doubtful_particles: Words
    """Common words, which are particles only inside something already taken for a name."""
    opening_particles: Words
    """These are given names too: "Ben Okafor"."""
    suffixes: Words
    first_and_second_person: Words

    # The table [grammar].
    pronouns: tuple[str, str]
    """Expressions for the female and the male pronouns that refer back to a subject."""
    female_endings: str = ""
    """An unknown given name is a woman's if it ends in one of these, which blanks part."""
    local_titles: Mapping[str, Gender] = field(default_factory=dict)
    """Titles in this language only: elsewhere "M." is an initial, and Don a given name."""
    title_like_initial: str = ""
    has_two_surnames: bool = False
    unmarked_genitive: Literal["always", "in lower case", "never"] = "never"
    """When a name takes an s without an apostrophe."""
    elisions: Sequence[str] = ()
    """Words that drop their vowel before a name that begins with one: "la lettre d'Anne"."""
    alternations: Sequence[tuple[str, str, str]] = ()
    """A word, its other form, and the first letters of the names before which it takes that."""
    declensions: Sequence[Mapping[str, Any]] = ()
    script: str = LATIN
    """The first word of its letters' Unicode names."""
    initial_groups: Sequence[str] = ("abcdejlmrs", "fghiknptvw", "oquxyz")
    """Letters that begin about equally many given names."""
    usual_initials: str = "abcdefgjlmnrst"
    is_unspaced: bool = False
    """Whether a name is one word that begins with the surname, and comes before its title."""
    surname_prefixes: Sequence[str] = ()

    def __repr__(self) -> str:
        return f"language({self.code!r})"

    @cached_property
    def titles(self) -> Mapping[str, Gender]:
        """All titles, with the gender that each tells."""
        neutral: dict[str, Gender] = dict.fromkeys(self.neutral_titles, "")
        male: dict[str, Gender] = dict.fromkeys(self.male_titles, "male")
        female: dict[str, Gender] = dict.fromkeys(self.female_titles, "female")
        return {**neutral, **male, **female, **self.local_titles}

    @cached_property
    def plain_titles(self) -> Words:
        """The titles that are never part of a name."""
        listed = self.male_titles | self.female_titles | self.neutral_titles
        return listed - self.titles_that_are_names

    def pool(self, kind: Pool) -> Sequence[str]:
        """Return the names of one kind that stand-ins come from: single words in title case."""
        return _lines(self.code, kind)

    @lru_cache(maxsize=1 << 14)  # noqa: B019  Languages live as long as the process.
    def look_up(self, word: str) -> LexiconEntry:
        """Return what speakers of this language would take the folded ``word`` for."""
        # The English lexicon has the world's names. The others list only where they differ from it.
        for lines in _lines(self.code, "lexicon"), _lines(DEFAULT, "lexicon"):
            # Searching sorted lines saves building a dictionary at every start.
            at = bisect_left(lines, word + " ")
            if at < len(lines) and lines[at][:-3] == word:
                letters = lines[at][-2:]
                role, gender = _ROLES[letters[0].lower()], _GENDERS[letters[1].lower()]
                return LexiconEntry(role, letters[0].isupper(), gender, letters[1].isupper())
        return LexiconEntry()


@cache
def language(locale: str) -> Language:
    """Return the language of one of `LOCALES`. Until a text is at hand, "auto" is English."""
    if locale == AUTO:
        return language(DEFAULT)
    files = topic("names")
    tables = [files[code]["words"] for code in (locale, *files[locale]["borrows"])]
    words: dict[str, Any] = {
        name: frozenset(word for table in tables for word in table.get(name, "").split())
        for name in files[DEFAULT]["words"]
    }
    return Language(code=locale, **words, **files[locale]["grammar"])


def language_of(name: str, languages: Sequence[Language]) -> Language:
    """Return the first of ``languages`` that has the script of ``name``, or else a Latin one."""
    if len(languages) == 1 or (name.isascii() and languages[0].script == LATIN):
        return languages[0]
    script = unicodedata.name(next(filter(str.isalpha, name), "a"), LATIN).split()[0]
    return min(languages, key=lambda each: (each.script != script, each.script != LATIN))


@cache
def _lines(code: str, stem: str) -> tuple[str, ...]:
    return tuple((_HERE / code / f"{stem}.txt").read_text("utf-8").splitlines())
