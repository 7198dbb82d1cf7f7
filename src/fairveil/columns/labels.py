"""Say what a heading, a key, a row's label or a question means."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain, product
from typing import NamedTuple

from fairveil.columns.label_words import (
    LONGEST_PHRASE,
    NO_SENSES,
    Senses,
    label_words,
    senses_of,
    terms_of,
)
from fairveil.records import NO_LABEL, OTHER, Field, Label, NameRole
from fairveil.text import spans
from fairveil.text.words import fold

# Of the kinds that a label names, the first here counts: "email_address", "account_phone".
_KINDS = {
    "secret": spans.SECRET,
    "email": spans.EMAIL,
    "ip": spans.IP,
    "url": spans.URL,
    "username": spans.USERNAME,
    "handle": spans.HANDLE,
    "birth_date": spans.BIRTH_DATE,
    "iban": spans.IBAN,
    "national_id": spans.NATIONAL_ID,
    "phone": spans.PHONE,
    "security_code": spans.CARD,
    "card": spans.CARD,
    "account": spans.ACCOUNT,
    "postcode": spans.ADDRESS,
    "address": spans.ADDRESS,
    "last_digits": spans.CARD,
}
_NUMERIC = frozenset(_KINDS) - {"email", "ip", "url", "username", "handle"} | {"numbered"}
_LONG_NUMBERS = (spans.IBAN, spans.NATIONAL_ID, spans.PHONE, spans.CARD, spans.ACCOUNT)
_ROLES: tuple[NameRole, ...] = ("given", "family", "full")
_ENDINGS = frozenset(["number", "part", "id"])

_LONGEST_LABEL = 200
_LONGEST_REPLY = 500
_MOST_WORDS_IN_LABEL = 8
_MOST_WORDS_IN_NAME = 5
_MOST_WORDS_IN_TERSE = 4
# The dots of "D.O.B." and "Tel. No." part no keys.
_BETWEEN_KEYS = re.compile(r"(?<!\b\w)\.(?=\S)")
# How MongoDB, DynamoDB, Firestore, Avro and XML converters wrap a value in its type.
_TYPE_KEY = re.compile(
    r"\$\w+|[SNML]|SS|NS|(?:string|integer|timestamp)Value|string|[#_]text|@value"
)
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|\.(?=\S))+[?？]?")
_CLAUSE_END = re.compile(r"[,;/()，、；]")
_POSITION = re.compile(r"\[[0-9]+\]")


def labelled(fields: Sequence[Field]) -> list[Field]:
    """Return the fields of a record, or of a group's rows, each with what announces it.

    That is the question before it, or else the name or heading beside it, or else its column.
    A label that a format has set stays, and so a second call changes nothing.
    """
    places = [_place(field.column) for field in fields]
    new = list(fields)
    before: dict[str, str] = {}
    for at, (field, place) in enumerate(zip(fields, places, strict=True)):
        question = "" if field.label.kinds else before.get(place.series)
        if question and (label := _reply(question, field.text)):
            new[at] = replace(field, label=label)
        elif place.heads and is_all_label(field.text):
            new[at] = replace(field, is_label=True)
        before[place.series] = field.text
    if any(place.is_value or place.cell for place in places):
        for name, value in chain(_tables(fields, places), _pairs(fields, places)):
            if not (fields[name].role or new[value].is_label or new[name].label.kinds):
                if not new[value].label.kinds:
                    new[value] = beside(fields[name].text, new[value])
                if is_all_label(fields[name].text):
                    new[name] = replace(new[name], is_label=True)
    for at, (field, place) in enumerate(zip(new, places, strict=True)):
        if place.label.kinds and not field.label.kinds:
            new[at] = replace(field, label=place.label)
    return new


def beside(label: str, field: Field) -> Field:
    """Return ``field`` as announced by a text beside it, such as the cell to its left."""
    # "user" says who speaks in {"type": "user", "value": "Hello"}.
    if not label or len(label) > 2 * _LONGEST_LABEL or "speaker" in senses_of(fold(label)):
        return field
    if len(label.split()) > _MOST_WORDS_IN_LABEL or label.rstrip().endswith(("?", "？")):
        return replace(field, label=_reply(label, field.text) or field.label)
    found = classify_column(label)
    if not found.kinds or (found.kind == OTHER and classify_column(field.column).kinds):
        return field
    # A role replaces the whole value, so neither it nor the label may be a sentence.
    is_sure = len(label.split()) <= 3 or is_all_label(label)
    is_short = len(field.text.split(maxsplit=_MOST_WORDS_IN_NAME)) <= _MOST_WORDS_IN_NAME
    role = name_role(label) if is_sure and is_short else None
    return replace(field, label=found, role=field.role or role)


@lru_cache(maxsize=4096)
def classify(label: str) -> Label:
    """Return what a heading or a row's label announces. `name_role` says more of a person."""
    if name_role(label):
        return Label((spans.PERSON,))
    terms = terms_of(label[-_LONGEST_LABEL:])
    if len(terms) == 1 and (kind := _kind_alone(terms[0])):
        return _label(kind, terms[0] | {kind})
    if len(terms) == 1 and terms[0] & {"people", "done_by"}:
        return Label((spans.PERSON,))
    return _classify(terms)


@lru_cache(maxsize=4096)
def classify_column(column: str) -> Label:
    """Like `classify`, for a path. The key above counts in "phone.home" and "dob.$date"."""
    *above, last = _keys(_BETWEEN_KEYS.split(column[-_LONGEST_LABEL:])) or [""]
    first = senses_of("".join(label_words(last)[:1]))
    if above and first & {"number", "part", "date"} and not name_role(last):
        return classify(f"{above[-1]} {last}")
    return classify(last)


@lru_cache(maxsize=4096)
def ask(message: str) -> Label:
    """Return what ``message`` asks for, as the label of the reply."""
    labels = []
    for sentence in _SENTENCE.findall(message[-2 * _LONGEST_LABEL :]):
        clauses = [terms_of(clause) for clause in _CLAUSE_END.split(sentence)]
        senses = NO_SENSES.union(*(term for clause in clauses for term in clause))
        # People also ask with no more than "Account number and PIN".
        is_terse = sentence == message and 1 <= sentence.count(" ") < _MOST_WORDS_IN_TERSE
        has_mark = sentence.rstrip().endswith(tuple("?？:："))
        if not (is_terse or has_mark or senses & {"request", "your", "who"}):
            continue
        for phrase in (phrase for clause in clauses for phrase in _phrases(clause)):
            if len(clauses[0]) > 1 and all(term & {"ambiguous", "filler"} for term in phrase):
                continue
            label = _asked_for(phrase)
            if "last" in senses and label.kind in _LONG_NUMBERS:
                label = label._replace(is_partial=True)
            # "How much is on your account?" asks for an amount.
            holds_money = label.kind in (spans.ACCOUNT, spans.CARD) and not label.is_partial
            if not (holds_money and "measure" in senses and len(phrase) <= 2):
                labels.append(label)
    kinds = tuple(dict.fromkeys(k for label in labels for k in label.kinds if k != OTHER))
    is_partial = any(label.is_partial for label in labels)
    return Label(kinds, is_partial, is_question=True) if kinds else NO_LABEL


def name_role(label: str) -> NameRole | None:
    """Return the part of a person's name that ``label`` announces, if it surely does."""
    return _role(tuple(label_words(label[-_LONGEST_LABEL:])))


@lru_cache(maxsize=4096)
def name_heading(path: tuple[str, ...]) -> tuple[str, NameRole] | None:
    """Return the end of ``path`` that marks it as names, and the role that it gives them."""
    keys = _keys(path)
    for heading in (".".join(keys[-1:]), ".".join(keys[-2:])):
        if role := name_role(heading):
            is_thing = len(keys) > 1 and "things" in senses_of("".join(label_words(keys[-2])))
            return None if is_thing and role == "full" else (heading, role)
    return None


def is_name_word(word: str) -> bool:
    """Tell whether ``word`` is a bare "name", which may be a person's or a product's."""
    return "name" in senses_of(fold(word))


@lru_cache(maxsize=4096)
def is_all_label(text: str) -> bool:
    """Tell whether ``text`` is a label and nothing else, unlike "Maria's phone"."""
    if len(text) > _LONGEST_LABEL or "@" in text or sum(map(str.isdecimal, text)) > 2:
        return False
    if is_name_word(text.strip(" :")):
        return True
    # Nino and Mel are people too.
    if len(text) <= 4 and text.isascii() and text.istitle():
        return False
    return all(terms_of(text)) and classify(text).kind not in ("", OTHER)


@lru_cache(maxsize=4096)
def announces_number(path: tuple[str, ...]) -> bool:
    """Tell whether even a short number at ``path`` may identify someone, as under "zip".

    The label must end in what tells so: "card_rank" and "street_lights" do not.
    """
    words = [word for key in _keys(path)[-2:] for word in label_words(key)]
    label = classify_column(".".join(path))
    if label.is_partial or (label.kind == spans.ACCOUNT and "number" in senses_of(words[-1])):
        return True
    sizes = range(1, LONGEST_PHRASE + 1)
    while not any(senses_of("".join(words[-size:])) & _NUMERIC for size in sizes):
        if not words or not senses_of(words.pop()) & _ENDINGS:
            return False
    return True


def is_pair(name: str, value: str) -> bool:
    """Tell whether two keys or headings are like "name" and "value"."""
    return _place(name).is_name and _place(value).is_value


def is_header(key: str) -> bool:
    """Tell whether a list under ``key`` may be the headings of the rows beside it."""
    return "header" in senses_of("".join(label_words(key[-_LONGEST_LABEL:])))


def are_headings(texts: Sequence[str]) -> bool:
    """Tell whether the first of some lists is their header, and not a label with its value."""
    return sum(map(is_all_label, texts)) >= 2


def is_chat(keys: Iterable[str]) -> bool:
    """Tell from the key above a list, and those in an element, whether it is a chat's messages."""
    words = (word for key in keys for word in label_words(key[-_LONGEST_LABEL:])[-1:])
    return any(senses_of(word) & {"chat", "conversation"} for word in words)


def names_conversation(heading: str) -> bool:
    """Tell whether a heading is like "conversation_id"."""
    terms = [term for term in terms_of(heading) if "filler" not in term]
    senses = NO_SENSES.union(*terms)
    return len(terms) == 2 and "conversation" in senses and bool(senses & {"id", "number"})


class _Place(NamedTuple):
    """What a column tells. The messages of a chat share a ``series``, and a pair its ``parent``."""

    label: Label
    series: str
    parent: str
    is_name: bool = False
    is_value: bool = False
    heads: tuple[str, str] | None = None
    """For "table.columns[2]", the table and the position."""
    cell: tuple[str, str, str] | None = None
    """For "table.data[7][2]", the table, the row and the position."""


@lru_cache(maxsize=4096)
def _place(column: str) -> _Place:
    parent, _, key = ".".join(_keys(column.split(".")) or [column]).rpartition(".")
    place = _Place(classify_column(column), _POSITION.sub("", column), parent)
    *rows, at = _POSITION.findall(key) or [""]
    if at and (rows or key == at):
        # As in [["Surname", "Okafor"], ["City", "Lagos"]].
        row, cell = column.removesuffix(at) + "[]", (parent, "".join(rows), at)
        return place._replace(parent=row, is_name=at == "[0]", is_value=at == "[1]", cell=cell)
    if at and is_header(key):
        return place._replace(heads=(parent, at))
    words = label_words(key[-_LONGEST_LABEL:])
    senses = senses_of("".join(words))
    # "field_name" and "field_value" are a pair, but "first_name" and "order_value" are none.
    if len(words) == 2 and "pair_name" in senses_of(words[0]):
        senses |= senses_of(words[1]) & {"pair_name", "pair_value"}
    if "speaker" in senses:
        place = place._replace(series=_POSITION.sub("", parent) + ".speaker")
    return place._replace(is_name="pair_name" in senses, is_value="pair_value" in senses)


def _tables(fields: Sequence[Field], places: Sequence[_Place]) -> Iterator[tuple[int, int]]:
    """Yield the numbers of each heading and cell, where a table is a list of lists."""
    headings = {place.heads: at for at, place in enumerate(places) if place.heads}
    cells = [(at, *place.cell) for at, place in enumerate(places) if place.cell]
    first_rows: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
    for at, table, row, position in cells:
        if row == "[0]":
            first_rows[table][table, position] = at
    for first in first_rows.values():
        if are_headings([fields[at].text for at in first.values()]):
            headings = first | headings
    for at, table, _, position in cells:
        if (heading := headings.get((table, position), at)) != at:
            yield heading, at


def _pairs(fields: Sequence[Field], places: Sequence[_Place]) -> Iterator[tuple[int, int]]:
    """Yield the numbers of each name and value that share an object, or a list of two."""
    objects: dict[str, list[dict[str, int]]] = defaultdict(lambda: [{}])
    for at, (field, place) in enumerate(zip(fields, places, strict=True)):
        # A column that comes again is the next row's.
        if field.column in objects[place.parent][-1]:
            objects[place.parent].append({})
        objects[place.parent][-1][field.column] = at
    for parent, rows in objects.items():
        for row in rows:
            texts = [fields[at].text for at in row.values()]
            if not parent.endswith("[]") or (len(row) == 2 and not are_headings(texts)):
                names = [at for at in row.values() if places[at].is_name][:4]
                yield from product(names, (at for at in row.values() if places[at].is_value))


def _reply(question: str, text: str) -> Label | None:
    label = ask(question[-2 * _LONGEST_LABEL :]) if len(text) <= _LONGEST_REPLY else NO_LABEL
    return label if label.kinds else None


def _keys(path: Sequence[str]) -> list[str]:
    """Leave out type wrappers, and keys such as "0", which are row numbers in pandas' JSON."""
    keys = [key for key in path if any(map(str.isalpha, key))]
    return keys[:1] + [key for key in keys[1:] if not _TYPE_KEY.fullmatch(key.partition("[")[0])]


def _kind_alone(term: Senses) -> str:
    return next((name for name in _KINDS if f"alone {name}" in term), "")


def _label(name: str, senses: Senses) -> Label:
    is_end = _KINDS[name] in _LONG_NUMBERS and bool(senses & {"last", "last_digits"})
    return Label((_KINDS[name],), is_partial=is_end or name in ("postcode", "security_code"))


def _classify(terms: Sequence[Senses]) -> Label:
    senses = NO_SENSES.union(*terms)
    name = next((name for name in _KINDS if name in senses), "")
    if not name and {"holding", "number"} <= senses:
        name = "account"
    if "measure" in senses or ("date" in senses and name != "birth_date"):
        return Label((OTHER,))
    if not name:
        return Label((OTHER,)) if "machine" in senses else NO_LABEL
    # "card_id" is a key into a table of cards.
    if name in ("address", "phone", "card") and any({"id", "machine"} <= t for t in terms[-1:]):
        return Label((OTHER,))
    # Any word may be a secret or a login, so "password_hint" must not be taken for one.
    if name in ("secret", "username"):
        after = terms[max(at for at, term in enumerate(terms) if name in term) + 1 :]
        if not all(term & {"filler", "number", "people", *_KINDS} for term in after):
            return NO_LABEL
    return NO_LABEL if "aspect" in senses else _label(name, senses)


def _phrases(terms: Sequence[Senses]) -> Iterator[list[Senses]]:
    """Yield the runs of known words in a clause. "Your" opens a new one."""
    phrase: list[Senses] = []
    for term in [*terms, NO_SENSES]:
        if phrase and (not term or term & {"your", "request", "who"}):
            yield phrase
            phrase = []
        if term:
            phrase.append(term)


def _asked_for(phrase: Sequence[Senses]) -> Label:
    senses = NO_SENSES.union(*phrase)
    label = _classify(phrase)
    if label.kind not in ("", OTHER):
        return label
    is_yours = "your" in phrase[0] and len(phrase) > 1
    if senses & {"who", *_ROLES} or (is_yours and "name" in phrase[1]):
        return Label((spans.PERSON,))
    # In a table, "member_id" is a key that joins rely on. Asked for, it is an account.
    if {"holding", "id"} <= senses:
        return Label((spans.ACCOUNT,))
    if is_yours and (name := _kind_alone(phrase[1])):
        return _label(name, senses)
    return Label((spans.PHONE,)) if is_yours and "number" in phrase[1] and not phrase[2:] else label


@lru_cache(maxsize=4096)
def _role(words: tuple[str, ...]) -> NameRole | None:
    meaningful = tuple(word for word in words if "filler" not in senses_of(word))
    for each in (words, meaningful):
        # The longest ending decides: "nom et prénom" is more than "prénom".
        for start in range(max(0, len(each) - 4), len(each)):
            if role := _role_in(senses_of("".join(each[start:]))):
                return None if start and "things" in senses_of(each[start - 1]) else role
    if len(meaningful) > 1 and _is_owner(meaningful[-1]):
        # In French, "nombre de clients" is a count; such cells are numbers and never fields.
        return _owned_role("".join(meaningful[:-1]))
    # As in "customer_name", "Kundenname" or "CUSTOMERFIRSTNAME".
    for joined in ("".join(meaningful[-1:]), "".join(meaningful[-2:])):
        for split in range(2, min(len(joined), 16)):
            if _is_owner(joined[:split]) and (role := _owned_role(joined[split:])):
                return role
    return None


def _role_in(senses: Senses) -> NameRole | None:
    return next((role for role in _ROLES if role in senses), None)


def _is_owner(word: str) -> bool:
    return bool(senses_of(word) & {"people", "owners"})


def _owned_role(word: str) -> NameRole | None:
    senses = senses_of(word)
    return "full" if "name" in senses else _role_in(senses)
