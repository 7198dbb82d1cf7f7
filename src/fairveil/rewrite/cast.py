"""Decide which parts of a record's names share a stand-in, and what each must be like."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairveil.keys import Key
from fairveil.rewrite import grammar
from fairveil.rewrite.lexicon import look_up
from fairveil.rewrite.mentions import Mention
from fairveil.rewrite.names import Part
from fairveil.rewrite.people import Person, Reference
from fairveil.rewrite.pool import Kind
from fairveil.rewrite.record import Marked
from fairveil.rewrite.standins import StandIns, Wish, shared_initial


@dataclass(frozen=True, slots=True)
class Naming:
    """How new names are chosen.

    ``is_shared`` asks for the same stand-in in every record, and ``is_fresh`` for another one at
    every mention.
    """

    key: Key
    locale: str
    keeps_gender: bool
    is_shared: bool
    is_fresh: bool

    def salted(self, key: Key, record: Sequence[Marked]) -> Key:
        """Return ``key``, salted with the text of ``record`` unless stand-ins are shared."""
        return key if self.is_shared else key.derive("record", [field.text for field in record])

    def stand_ins(self, record: Sequence[Marked], originals: list[str]) -> StandIns:
        """Open the draw for one record."""
        key = self.salted(self.key, record)
        return StandIns(record, originals, key, self.locale, is_shared=self.is_shared)


def shared_wish(word: str, naming: Naming, stand_ins: StandIns) -> Wish:
    """Wish by the word alone, as no other record knows its title, position or pronouns."""
    entry = look_up(word, naming.locale)
    if entry.role != "given":
        return Wish(word, "family")
    gender = entry.gender if naming.keeps_gender else ""
    # "M. Okafor" in one file must agree with "Maria Okafor" in another.
    return Wish(word, gender or stand_ins.gender(word), shared_initial(naming.key, word[0]))


class Cast:
    """Gathers what every mention needs of its stand-ins, and then draws them all."""

    def __init__(
        self, record: Sequence[Marked], mentions: Sequence[Mention], naming: Naming
    ) -> None:
        self._record = record
        self._naming = naming
        originals = [part.key for mention in mentions for part in mention.name.parts]
        self.stand_ins = naming.stand_ins(record, originals)
        self._wishes: dict[str, Wish] = {}
        self._initials: dict[str, str] = {}
        self._genders: dict[Person, Kind] = {}

    def ask(self, mention: Mention, reference: Reference) -> list[str]:
        """Return, for each part of ``mention``, the label that `draw` will list it under."""
        place = f"{mention.field}:{mention.start}:" if self._naming.is_fresh else ""
        labels = []
        for written, part in zip(mention.name.parts, reference.parts, strict=True):
            if part.is_initial:
                labels.append(self._ask_initial(place, part.key))
            elif self._naming.is_shared:
                labels.append(self._ask_shared(part.key))
            else:
                labels.append(self._ask_word(place, part, reference.person))
                if written.is_initial:
                    letter = self._initials[self._ask_initial(place, written.key)]
                    self._wishes[labels[-1]] = self._wishes[labels[-1]]._replace(letters=letter)
        if not self._naming.is_shared:
            self._fit_context(mention, labels[0], labels[-1])
        return labels

    def draw(self) -> dict[str, str]:
        """Return the name or letter for each label."""
        names = {label: self.stand_ins.name(label, wish) for label, wish in self._wishes.items()}
        return names | self._initials

    def _ask_initial(self, place: str, letter: str) -> str:
        label = f"{place}initial:{letter}"
        if label not in self._initials:
            self._initials[label] = self.stand_ins.initial(label, letter)
        return label

    def _ask_word(self, place: str, part: Part, person: Person) -> str:
        kind = "family" if part.role == "family" else self._gender(place, part.key, person)
        label = f"{place}{kind}:{part.key}"
        if label not in self._wishes:
            self._wishes[label] = Wish(part.key, kind)
        return label

    def _ask_shared(self, word: str) -> str:
        label = f"word:{word}"
        if label not in self._wishes:
            self._wishes[label] = shared_wish(word, self._naming, self.stand_ins)
        return label

    def _gender(self, place: str, word: str, person: Person) -> Kind:
        if self._naming.keeps_gender and person.gender:
            return person.gender
        if self._naming.is_fresh:
            return self.stand_ins.gender(place)
        if person not in self._genders:
            self._genders[person] = self.stand_ins.gender(word)
        return self._genders[person]

    def _fit_context(self, mention: Mention, first: str, last: str) -> None:
        text, wishes = self._record[mention.field].text, self._wishes
        letters = grammar.first_letters(text, mention.start, self._naming.locale)
        if letters and first in wishes and not wishes[first].letters:
            wishes[first] = wishes[first]._replace(letters=letters)
        if last in wishes and (mention.has_s or grammar.needs_final_s(text, mention.end)):
            wishes[last] = wishes[last]._replace(ends_in_s=not mention.has_s)
