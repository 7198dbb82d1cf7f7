"""Put other names in the place of people's names."""

import re

from fairveil.languages import Language, Pool
from fairveil.replace import grammar
from fairveil.replace.grammar import all_forms, inflect
from fairveil.replace.mentions import Mention, read_mentions
from fairveil.replace.names import Part
from fairveil.replace.people import Person, Reference, link, settle_genders
from fairveil.replace.record import RewriteContext
from fairveil.replace.sampler import NameRequest, Sampler
from fairveil.text.casing import recase
from fairveil.text.spans import PERSON, Edit
from fairveil.text.words import fold

_ADDRESS_BEFORE = re.compile(r"(?:@|://|www\.|\.[a-z]{2,}/)\S*\Z")
_ADDRESS_AFTER = re.compile(r"\S*(?:@|\.[a-z]{2})")
_ADDRESS_REACH = 200


def published_names(context: RewriteContext, edits: list[list[Edit]]) -> Sampler:
    """Follow the paper: one given name of any gender for a mention, and equal strings linked."""
    spans = list(context.spans([PERSON]))
    sampler = Sampler(context, [word for *_, old in spans for word in fold(old).split()])
    names: dict[str, str] = {}
    for index, span, old in spans:
        label = f"{index}:{span.start}" if context.is_fresh else f"published:{old}"
        if label not in names:
            names[label] = sampler.name(label, NameRequest(fold(old) or old, sampler.gender(label)))
        sampler.people.extend((word, names[label]) for word in fold(old).split())
        new = _fit_address(context.record[index].text, span.start, span.end, names[label])
        edits[index].append(Edit(span.start, span.end, new))
    return sampler


def shaped_names(context: RewriteContext, edits: list[list[Edit]]) -> Sampler:
    """Replace each part of each name by one of its kind, case and casing."""
    record = context.record
    mentions = read_mentions(record, context.languages)
    references = link(record, mentions)
    if context.options.gender == "keep" and not context.is_shared:
        settle_genders(record, mentions, references)
    sampler = Sampler(context, [part.key for m in mentions for part in m.name.parts])
    assigner = _Assigner(sampler)
    labels = [
        assigner.request(record[mention.segment].text, mention, reference)
        for mention, reference in zip(mentions, references, strict=True)
    ]
    names = {label: sampler.name(label, each) for label, each in assigner.requests.items()}
    names |= assigner.initials

    for mention, own_labels, reference in zip(mentions, labels, references, strict=True):
        text, made = record[mention.segment].text, edits[mention.segment]
        new = [names[label] for label in own_labels]
        pairs = zip(reference.parts, new, strict=True)
        sampler.people.extend((part.key, name) for part, name in pairs if not part.is_initial)
        if context.history and not context.is_fresh:
            _note_originals(text, mention, reference, new, context.history.originals)
        edit = _write(text, mention, reference, new)
        floor, gender = made[-1].end if made else 0, reference.person.gender
        made.append(grammar.fit_word_before(text, edit, floor, gender, mention.language))
    return sampler


class _Assigner:
    """Gathers what every mention needs of its stand-ins, so that all can be drawn together."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler, self._context = sampler, sampler.context
        self.requests: dict[str, NameRequest] = {}
        self.initials: dict[str, str] = {}
        self._genders: dict[Person, Pool] = {}

    def request(self, text: str, mention: Mention, reference: Reference) -> list[str]:
        """Return, for each part of ``mention``, its label in ``requests`` or ``initials``."""
        prefix = f"{mention.segment}:{mention.start}:" if self._context.is_fresh else ""
        requests, labels = self.requests, []
        for written, part in zip(mention.name.parts, reference.parts, strict=True):
            if part.is_initial:
                labels.append(self._initial(prefix, part.key))
                continue
            request = self._request(prefix, part, reference.person)
            label = f"{prefix}{'word' if self._context.is_shared else request.pool}:{part.key}"
            requests.setdefault(label, request)
            labels.append(label)
            if written.is_initial and not self._context.is_shared:
                letter = self.initials[self._initial(prefix, written.key)]
                requests[label] = requests[label]._replace(letters=letter)
        if not self._context.is_shared:
            self._fit_context(text, mention, labels[0], labels[-1])
        return labels

    def _initial(self, prefix: str, letter: str) -> str:
        label = f"{prefix}initial:{letter}"
        if label not in self.initials:
            self.initials[label] = self._sampler.initial(label, letter)
        return label

    def _request(self, prefix: str, part: Part, person: Person) -> NameRequest:
        if part.inflection:
            declension = part.inflection.declension
            letter = self._sampler.shared_letter(part.key) if part.role == "given" else ""
            return NameRequest(part.key, declension.pool, letter, declension=declension)
        if self._context.is_shared:
            request = self._sampler.request_for(part.key)
            # Without spaces, a surname in the place of a given name would make no name.
            if person.language.is_unspaced and part.role == "given" and request.pool == "family":
                return NameRequest(part.key, self._sampler.gender(part.key))
            return request
        if part.role == "family":
            return NameRequest(part.key, "family")
        if self._context.options.gender == "keep" and person.gender:
            return NameRequest(part.key, person.gender)
        if self._context.is_fresh:
            return NameRequest(part.key, self._sampler.gender(prefix))
        if person not in self._genders:
            self._genders[person] = self._sampler.gender(part.key)
        return NameRequest(part.key, self._genders[person])

    def _fit_context(self, text: str, mention: Mention, first: str, last: str) -> None:
        requests = self.requests
        letters = grammar.first_letters(text, mention.start, mention.language)
        if letters and first in requests and not requests[first].letters:
            requests[first] = requests[first]._replace(letters=letters)
        if last in requests and (mention.has_s or grammar.needs_final_s(text, mention.end)):
            requests[last] = requests[last]._replace(ends_in_s=not mention.has_s)


def _write(text: str, mention: Mention, reference: Reference, names: list[str]) -> Edit:
    start, end, parts = mention.start, mention.end, mention.name.parts
    words = [
        _write_part(*each, mention.language)
        for each in zip(parts, reference.parts, names, strict=True)
    ]
    if mention.language.is_unspaced:
        order = sorted(range(len(parts)), key=lambda at: parts[at].role != "family")
        new = [text[start : start + parts[0].start], *[words[at] for at in order]]
    else:
        gap_starts = [0, *[part.end for part in parts]]
        new = [
            text[start + gap : start + part.start] + word
            for gap, part, word in zip(gap_starts, parts, words, strict=False)
        ]
    whole = "".join(new) + text[start + parts[-1].end : end - mention.has_s]
    if mention.has_s:
        whole = grammar.add_s(whole, text[end - 1], mention.language)
    return Edit(start, end, _fit_address(text, start, end, whole))


def _write_part(written: Part, own: Part, name: str, language: Language) -> str:
    if written.is_initial:
        name = fold(name[0]).upper()
    elif written.inflection and own.inflection:
        name = inflect(name, own.inflection.declension.pool, written.inflection.form, language)
    return recase(name, written.casing)


def _note_originals(
    text: str, mention: Mention, reference: Reference, names: list[str], originals: dict[str, str]
) -> None:
    """Note what each new word stands for, in every case that a reply may put it in."""
    for part, own, name in zip(mention.name.parts, reference.parts, names, strict=True):
        old = text[mention.start + part.start : mention.start + part.end]
        if part.inflection and own.inflection:
            pool, language = own.inflection.declension.pool, mention.language
            olds = all_forms(own.inflection.lemma, pool, language)
            pairs = list(zip(all_forms(name, pool, language), olds, strict=True))
            # The nominative is kept as written, with any ё.
            pairs.insert(0, (name, old.title() if part.inflection.form == 0 else olds[0]))
            for new, form in pairs:
                originals.setdefault(new, form)
        elif not part.is_initial and (name not in originals or part.casing == "title"):
            originals[name] = old if part.casing == "title" else old.title()


def _fit_address(text: str, start: int, end: int, name: str) -> str:
    """Drop the accents of ``name`` where it goes into an ASCII address or user name."""
    if name.isascii() or not (old := text[start:end]).isascii():
        return name
    if not (
        (old.islower() and " " not in old)
        or _ADDRESS_BEFORE.search(text, max(0, start - _ADDRESS_REACH), start)
        or _ADDRESS_AFTER.match(text, end, end + _ADDRESS_REACH)
    ):
        return name
    return "".join(fold(letter).upper() if letter.isupper() else fold(letter) for letter in name)
