"""Say what a heading, a key, a row's label or a question means."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache

from fairveil.io.columns.label_words import (
    LONGEST_LABEL,
    LONGEST_PHRASE,
    NO_MEANINGS,
    Meanings,
    column_words,
    label_words,
    meanings_of,
    terms_of,
)
from fairveil.io.columns.places import names_and_values, place_of, telling_keys
from fairveil.languages import language
from fairveil.text import spans
from fairveil.text.document import NO_LABEL, OTHER, Label, NameRole, Segment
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
_CODES = (spans.PERSON_KEY, spans.AGE, spans.DEVICE_ID, spans.VEHICLE_ID)
_ROLES: tuple[NameRole, ...] = ("given", "family", "full")
_ENDINGS = frozenset(["number", "part", "id"])

_HEAD_FIRST = ("fr", "es", "it", "pt", "ru")
_LONGEST_REPLY = 500
_LATEST_REPLY = 4
_SUBJECTS = frozenset(["your", "machine", "measure", "date"])
_LATE_ANSWER = re.compile(r"@|(?:\d\D{0,2}){3}|^[A-Z][a-z]+ [A-Z][a-z]+$")
# What a program reads in the chats of OpenAI and Anthropic, and the definitions of its tools.
_CHAT_TOKEN = re.compile(
    r"""(?:^|\.)(?:tool_call_id|tool_use_id|call_id|system_fingerprint|(?:stop|finish)_reason
    | (?:messages?|delta)\.role | content\.(?:type|id|name|signature|source\.media_type)
    | (?:tool_calls|function_call|tool_choice)\.(?:id|type|name|function\.name))$""",
    re.VERBOSE,
)
_TOOL_SCHEMA = re.compile(
    r"(?:^|\.)(?:(tools|functions)\.(?:function|parameters|input_schema)|response_format)\."
)
_NAMES_DATE_PART = re.compile(r"(?<!\bper )\b(?:month|day)(?: of (?!(?:the )?week)\w+)?$")
_DAY_OR_MONTH = re.compile(r"\d\d?|[^\W\d]{3,10}")
LIKELY_BIRTH_DATE = re.compile(r"(?:19\d|200)\d-\d\d-\d\d|\d\d?[-./]\d\d?[-./](?:19\d|200)\d")
_POSTCODE = re.compile(r"\d{5}(?:-\d{4})?|[A-Z]\w{1,3} \d[A-Z]\w")
DATE_PART = Label((spans.DATE,))
"""The label of a day or a month beside a cell such as "Start month"."""
_MOST_WORDS_IN_LABEL = 8
_MOST_WORDS_IN_NAME = 5
_MOST_WORDS_IN_TERSE = 4
# The dots of "D.O.B." and "Tel. No." part no keys.
_BETWEEN_KEYS = re.compile(r"(?<!\b\w)\.(?=\S)")
_SENTENCE = re.compile(r"(?:[^.!?\n。！？]|\.(?=\S))+[?？]?")
_CLAUSE_END = re.compile(r"[,;/()，、；]")


def labelled(segments: Sequence[Segment], above: str = "") -> list[Segment]:
    """Return the segments of a record, or of a group's rows, each with what announces it.

    That is the name or heading beside it, or else the question before it, or else its column.
    A label that a format has set stays, and so a second call changes nothing. ``above`` is the
    path to the record, with a dot, if its columns lack that.
    """
    places = [place_of(segment.column) for segment in segments]
    new = list(segments)
    pairs = names_and_values(
        places, lambda numbers: are_headings(segments[n].text for n in numbers)
    )
    named = set()
    for name, value in pairs:
        named.add(value)
        if not segments[name].role:
            if not new[value].label.kinds:
                new[value] = beside(segments[name].text, new[value])
            if is_all_label(segments[name].text):
                new[name] = replace(new[name], is_label=True)
    for at in _chat_schema(segments, [place.path for place in places]):
        new[at] = replace(new[at], is_label=True)
    before: dict[str, list[str]] = {}
    for at, (segment, place) in enumerate(zip(new, places, strict=True)):
        earlier = before.get(place.series, [])
        before[place.series] = [segment.text, *earlier[: _LATEST_REPLY - 1]]
        if segment.label.kinds or segment.is_label or segment.option == "text":
            continue
        if place.heads and is_all_label(segment.text):
            new[at] = replace(segment, is_label=True)
        elif (label := _answer(earlier, segment.text) or classify_column(place.path)).kinds:
            new[at] = replace(segment, label=label)
        elif at not in named and segment.type == "text" and is_unnamed(above + place.path):
            # What it is called stands in another file, so its form must do.
            if LIKELY_BIRTH_DATE.fullmatch(segment.text):
                new[at] = replace(segment, label=Label((spans.BIRTH_DATE,)))
            elif _POSTCODE.fullmatch(segment.text):
                new[at] = replace(segment, label=classify("postcode"))
    return new


@lru_cache(maxsize=4096)
def is_unnamed(path: str) -> bool:
    """Tell whether a path is like "custom_fields.value"."""
    words = label_words(path)
    return any("unnamed" in meanings_of("".join(words[-size:])) for size in (1, 2))


def _answer(earlier: Sequence[str], text: str) -> Label | None:
    """Return the label of the question that ``text`` answers, given the latest messages first.

    After "one moment", only a number, an address or a name is taken for the answer.
    """
    for message in earlier:
        label = _reply(message, text)
        if label or not _LATE_ANSWER.search(text) or _LATE_ANSWER.search(message):
            return label
        # "And the order?" changes the subject, but "Where do I find it?" does not.
        if "?" in message and any(term & _SUBJECTS for term in terms_of(message)):
            return None
    return None


def _chat_schema(segments: Sequence[Segment], paths: Sequence[str]) -> Iterator[int]:
    """Yield the numbers of the segments that are a chat's roles, ids and tool definitions."""
    if not any("." in path or "_" in path for path in paths):
        return
    found = list(map(_schema_path, paths))
    lists = tuple({prefix for _, prefix in found if prefix})
    tool_names = {
        segment.column.removesuffix("role") + "name"
        for segment in segments
        if segment.text in ("tool", "function")
    }
    for at, (segment, (is_token, _)) in enumerate(zip(segments, found, strict=True)):
        is_token = is_token or segment.column in tool_names
        if paths[at].startswith(lists) or (is_token and not re.search(r"[\s@]", segment.text)):
            yield at


@lru_cache(maxsize=4096)
def _schema_path(path: str) -> tuple[bool, str]:
    """Tell whether ``path`` is a chat's token, and return the list of tools that it lies in."""
    schema = _TOOL_SCHEMA.search(path)
    prefix = path[: schema.end(1) + 1 if schema[1] else schema.end()] if schema else ""
    return bool(_CHAT_TOKEN.search(path)), prefix


def beside(label: str, segment: Segment) -> Segment:
    """Return ``segment`` as announced by a text beside it, such as the cell to its left."""
    if segment.label.is_whole or segment.option == "text":
        return segment
    # "user" says who speaks in {"type": "user", "value": "Hello"}.
    if not label or len(label) > LONGEST_LABEL or "speaker" in meanings_of(fold(label)):
        return segment
    if len(label.split()) > _MOST_WORDS_IN_LABEL or label.rstrip().endswith(("?", "？")):
        return replace(segment, label=_reply(label, segment.text) or segment.label)
    found = classify_column(label)
    content = "" if found.is_identifier or label.count(" ") > 2 else column_content(label)
    is_brief = not found.is_identifier and _DAY_OR_MONTH.fullmatch(segment.text)
    if is_brief and _NAMES_DATE_PART.search(" ".join(label_words(label))):
        return replace(segment, label=DATE_PART)
    if content in _CODES and re.fullmatch(r"\S*\d\S*", segment.text):
        return replace(segment, label=Label((content,)))
    if not found.kinds or (found.kind == OTHER and classify_column(segment.column).kinds):
        return segment
    # A role replaces the whole value, so neither it nor the label may be a sentence.
    is_sure = len(label.split()) <= 3 or is_all_label(label)
    is_short = len(segment.text.split(maxsplit=_MOST_WORDS_IN_NAME)) <= _MOST_WORDS_IN_NAME
    role = name_role(label) if is_sure and is_short else None
    return replace(segment, label=found, role=segment.role or role)


@lru_cache(maxsize=4096)
def classify(label: str) -> Label:
    """Return what a heading or a row's label announces. `name_role` says more of a person."""
    if name_role(label):
        return Label((spans.PERSON,))
    terms = terms_of(label)
    if len(terms) == 1 and (kind := _kind_alone(terms[0])):
        return _label(kind, terms[0] | {kind})
    if len(terms) == 1 and terms[0] & {"people", "done_by"}:
        return Label((spans.PERSON,))
    return _classify(terms)


@lru_cache(maxsize=4096)
def classify_column(column: str) -> Label:
    """Like `classify`, for a path. The key above counts in "phone.home" and "dob.$date"."""
    *above, last = telling_keys(_BETWEEN_KEYS.split(column[-LONGEST_LABEL:])) or [""]
    first = meanings_of("".join(label_words(last)[:1]))
    if above and first & {"number", "part", "date"} and not name_role(last):
        return classify(f"{above[-1]} {last}")
    return classify(last)


@lru_cache(maxsize=4096)
def column_content(column: str) -> str:
    """Return what the heading says of all its cells: a list of ``[columns]``, or ""."""
    *above, last = telling_keys(place_of(column).path.split(".")) or [""]
    words, listed = label_words(last), column_words()
    is_name = ["name" in meanings_of(word) or word in ("nom", "nombre") for word in words]
    if above and words[1:] == ["id"] and "own_id" in meanings_of(words[0]):
        words.pop(0)
    if above and words and (all(is_name) or words[0] in ("id", "ids", "uuid")):
        # As in "users.id" and "company.name".
        words = label_words(above[-1]) + words
    if classify(last).kind in ("", OTHER, spans.PERSON, spans.ACCOUNT, spans.USERNAME):
        joined = "".join(words[-3:])
        for at in range(2, len(joined) - 1):
            head, tail = joined[:at], joined[at:]
            heads = (head, *words[-2:-1]) if tail == words[-1] else (head,)
            if (listed.get(tail) == "key" and any(map(names_people, heads))) or (
                head == "id" and names_people(tail.removeprefix("du").removeprefix("de"))
            ):
                return spans.PERSON_KEY
    if len(words) > 1 and ("name" in meanings_of(words[-1]) or words[-1] == "code"):
        words.pop()
    endings = ("".join(words[-size:]) for size in range(4, 0, -1))
    openings = (word for word in words[:1] if word in column_words(*_HEAD_FIRST))
    content = next(filter(None, map(listed.get, [*endings, *openings])), "")
    return "" if content in ("user", "key", "referrer") else content


@lru_cache(maxsize=4096)
def refers_to_person(column: str) -> bool:
    """Tell whether a heading is like "owner" or "closed_by", under which a code is a key."""
    word = "".join(label_words(column.rpartition(".")[2]))
    # "customers" may be a count, unless it heads a list.
    is_one = not word.endswith("s") or column.endswith("]")
    is_listed = word.removesuffix("s") == "user" or column_words().get(word) == "referrer"
    return is_one and (is_listed or "done_by" in meanings_of(word))


def holds_person_keys(column: str) -> bool:
    """Tell whether a code under this heading is a person's key, as in "user_id" and "owner"."""
    return column_content(column) == spans.PERSON_KEY or refers_to_person(column)


def hides_date_parts(kinds: Container[str]) -> bool:
    """Tell a policy's kinds from others, which move a date and cannot do so with a part of it."""
    return spans.OTHER_ID in kinds and spans.DATE in kinds


def is_date_part(column: str, kinds: Container[str]) -> bool:
    """Tell whether a heading is like "admit_month", and ``kinds`` leave no part of a date."""
    return hides_date_parts(kinds) and bool(_NAMES_DATE_PART.search(" ".join(label_words(column))))


@lru_cache(maxsize=4096)
def names_class(key: str) -> bool:
    """Tell whether a key is like "resourceType", whose value says what its object is."""
    return "object_class" in meanings_of("".join(label_words(key)))


def _is_key_label(text: str) -> bool:
    """Tell "Employee ID" from "Maria's employee ID"."""
    return len(label_words(text)) <= 2 and column_content(text) == spans.PERSON_KEY


def names_people(word: str) -> bool:
    """Tell whether a folded word is like "customer" or "users"."""
    return "people" in meanings_of(word) or column_words().get(word) == "user"


@lru_cache(maxsize=4096)
def ask(message: str) -> Label:
    """Return what ``message`` asks for, as the label of the reply."""
    labels = []
    for sentence in _SENTENCE.findall(message[-LONGEST_LABEL:]):
        clauses = [terms_of(clause) for clause in _CLAUSE_END.split(sentence)]
        meanings = NO_MEANINGS.union(*(term for clause in clauses for term in clause))
        # People also ask with no more than "Account number and PIN".
        is_terse = sentence == message and 1 <= sentence.count(" ") < _MOST_WORDS_IN_TERSE
        has_mark = sentence.rstrip().endswith(tuple("?？:："))
        if not (is_terse or has_mark or meanings & {"request", "your", "who"}):
            continue
        for phrase in (phrase for clause in clauses for phrase in _phrases(clause)):
            if len(clauses[0]) > 1 and all(term & {"ambiguous", "filler"} for term in phrase):
                continue
            label = _asked_for(phrase)
            if "last" in meanings and label.kind in _LONG_NUMBERS:
                label = label._replace(is_partial=True)
            # "How much is on your account?" asks for an amount.
            holds_money = label.kind in (spans.ACCOUNT, spans.CARD) and not label.is_partial
            if not (holds_money and "measure" in meanings and len(phrase) <= 2):
                labels.append(label)
    kinds = tuple(dict.fromkeys(k for label in labels for k in label.kinds if k != OTHER))
    is_partial = any(label.is_partial for label in labels)
    return Label(kinds, is_partial, is_question=True) if kinds else NO_LABEL


def name_role(label: str) -> NameRole | None:
    """Return the part of a person's name that ``label`` announces, if it surely does."""
    return _role(tuple(label_words(label)))


@lru_cache(maxsize=4096)
def name_heading(path: tuple[str, ...]) -> tuple[str, NameRole] | None:
    """Return the end of ``path`` that marks it as names, and the role that it gives them."""
    keys = telling_keys(path)
    for heading in (".".join(keys[-1:]), ".".join(keys[-2:])):
        if role := name_role(heading):
            is_thing = len(keys) > 1 and "things" in meanings_of("".join(label_words(keys[-2])))
            return None if is_thing and role == "full" else (heading, role)
    return None


def is_name_word(word: str) -> bool:
    """Tell whether ``word`` is a bare "name", which may be a person's or a product's."""
    return "name" in meanings_of(fold(word))


@lru_cache(maxsize=4096)
def is_all_label(text: str) -> bool:
    """Tell whether ``text`` is a label and nothing else, unlike "Maria's phone"."""
    if len(text) > LONGEST_LABEL or "@" in text or sum(map(str.isdecimal, text)) > 2:
        return False
    if is_name_word(text.strip(" :")) or _is_key_label(text):
        return True
    # Nino and Mel are people too.
    if len(text) <= 4 and text.istitle() and language("en").look_up(fold(text)).gender:
        return False
    return all(terms_of(text)) and classify(text).kind not in ("", OTHER)


@lru_cache(maxsize=4096)
def announces_number(path: tuple[str, ...]) -> bool:
    """Tell whether even a short number at ``path`` may identify someone, as under "zip".

    The label must end in what tells so: "card_rank" and "street_lights" do not.
    """
    words = [word for key in telling_keys(path)[-2:] for word in label_words(key)]
    label = classify_column(".".join(path))
    if label.is_partial or (label.kind == spans.ACCOUNT and "number" in meanings_of(words[-1])):
        return True
    sizes = range(1, LONGEST_PHRASE + 1)
    while not any(meanings_of("".join(words[-size:])) & _NUMERIC for size in sizes):
        if not words or not meanings_of(words.pop()) & _ENDINGS:
            return False
    return True


def are_headings(texts: Iterable[str]) -> bool:
    """Tell whether the first of some lists is their header, and not a label with its value."""
    return sum(map(is_all_label, texts)) >= 2


def names_conversation(heading: str) -> bool:
    """Tell whether a heading is like "conversation_id"."""
    terms = [term for term in terms_of(heading) if "filler" not in term]
    meanings = NO_MEANINGS.union(*terms)
    return len(terms) == 2 and "conversation" in meanings and bool(meanings & {"id", "number"})


def _reply(question: str, text: str) -> Label | None:
    label = ask(question[-LONGEST_LABEL:]) if len(text) <= _LONGEST_REPLY else NO_LABEL
    return label if label.kinds else None


def _kind_alone(term: Meanings) -> str:
    return next((name for name in _KINDS if f"alone {name}" in term), "")


def _label(name: str, meanings: Meanings) -> Label:
    is_end = _KINDS[name] in _LONG_NUMBERS and bool(meanings & {"last", "last_digits"})
    return Label((_KINDS[name],), is_partial=is_end or name in ("postcode", "security_code"))


def _classify(terms: Sequence[Meanings]) -> Label:
    meanings = NO_MEANINGS.union(*terms)
    name = next((name for name in _KINDS if name in meanings), "")
    if not name and {"holding", "number"} <= meanings:
        name = "account"
    if "measure" in meanings or ("date" in meanings and name != "birth_date"):
        return Label((OTHER,))
    if not name:
        return Label((OTHER,)) if "machine" in meanings else NO_LABEL
    # "card_id" is a key into a table of cards.
    if name in ("address", "phone", "card") and any({"id", "machine"} <= t for t in terms[-1:]):
        return Label((OTHER,))
    # Any word may be a secret or a login, so "password_hint" must not be taken for one.
    if name in ("secret", "username"):
        after = terms[max(at for at, term in enumerate(terms) if name in term) + 1 :]
        if not all(term & {"filler", "number", "people", *_KINDS} for term in after):
            return NO_LABEL
    return NO_LABEL if "aspect" in meanings else _label(name, meanings)


def _phrases(terms: Sequence[Meanings]) -> Iterator[list[Meanings]]:
    """Yield the runs of known words in a clause. "Your" opens a new one."""
    phrase: list[Meanings] = []
    for term in [*terms, NO_MEANINGS]:
        if phrase and (not term or term & {"your", "request", "who"}):
            yield phrase
            phrase = []
        if term:
            phrase.append(term)


def _asked_for(phrase: Sequence[Meanings]) -> Label:
    meanings = NO_MEANINGS.union(*phrase)
    label = _classify(phrase)
    if label.kind not in ("", OTHER):
        return label
    is_yours = "your" in phrase[0] and len(phrase) > 1
    if meanings & {"who", *_ROLES} or (is_yours and "name" in phrase[1]):
        return Label((spans.PERSON,))
    # In a table, "member_id" is a key that joins rely on. Asked for, it is an account.
    if {"holding", "id"} <= meanings:
        return Label((spans.ACCOUNT,))
    if is_yours and (name := _kind_alone(phrase[1])):
        return _label(name, meanings)
    return Label((spans.PHONE,)) if is_yours and "number" in phrase[1] and not phrase[2:] else label


@lru_cache(maxsize=4096)
def _role(words: tuple[str, ...]) -> NameRole | None:
    meaningful = tuple(word for word in words if "filler" not in meanings_of(word))
    for each in (words, meaningful):
        # The longest ending decides: "nom et prénom" is more than "prénom".
        for start in range(max(0, len(each) - 4), len(each)):
            if role := _role_in(meanings_of("".join(each[start:]))):
                return None if start and "things" in meanings_of(each[start - 1]) else role
    if len(meaningful) > 1 and _is_owner(meaningful[-1]):
        # In French, "nombre de clients" is a count; such cells are numbers and never segments.
        return _owned_role("".join(meaningful[:-1]))
    # As in "customer_name", "Kundenname" or "CUSTOMERFIRSTNAME".
    for joined in ("".join(meaningful[-1:]), "".join(meaningful[-2:])):
        for split in range(2, min(len(joined), 16)):
            if _is_owner(joined[:split]) and (role := _owned_role(joined[split:])):
                return role
    return None


def _role_in(meanings: Meanings) -> NameRole | None:
    return next((role for role in _ROLES if role in meanings), None)


def _is_owner(word: str) -> bool:
    return bool(meanings_of(word) & {"people", "owners"})


def _owned_role(word: str) -> NameRole | None:
    meanings = meanings_of(word)
    return "full" if "name" in meanings else _role_in(meanings)
