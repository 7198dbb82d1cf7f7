"""Fill the project's own frames: the layouts of letters, chats and forms, which corpora lack.

A frame is a line with ``{slots}``, ``[choices|like this]``, ``<<an address>>``, ``\\n`` for a line
break, ``\\|`` for a bar and ``⟦⟧`` for brackets. One that opens with ``~`` is speech. A line
``@name: one|other`` lists what fills ``{name}``, or, for a sort of value, what a ``{label}`` may
call it. ``frames/names`` labels only names and addresses. ``frames/identifiers`` (short phrases)
and ``frames/texts`` (whole texts, in files named ``language.genre.txt``) label everything, and add:

- ``{place=Chicago}``, ``{org={surname} & Sons}``: a span with that label.
- ``{account~??-####}``: the same, with a random digit for #, a capital for ? and either for *.
  ``{~####}`` has no label.
- ``{phone1}``: the same value wherever it recurs. ``{full1}``, ``{given1}``, ``{surname1}``,
  ``{initial1}``, ``{spelled1}``, ``{username1}`` and ``{email1}`` are of one person.
- ``{surname:upper}``, ``{full1:lower}``: in that case.
- ``⦃⦄`` for braces that would read as a slot.

A text that opens with ``^`` is in capitals, and one that opens with ``≈`` is misread by a scanner.
"""

import re
import string
from collections.abc import Iterator
from pathlib import Path
from random import Random

from fairveil.detect.entity_types import ENTITY_TYPES
from fairveil.io.storage.lines import read_lines
from recipes.fillers import UNSPACED, Fillers
from recipes.russian_names import CASES
from recipes.samples import ADDRESS, NUMBER, ORGANISATION, OTHER, PERSON, PLACE, UNKNOWN, Sample
from recipes.values import Values
from recipes.weak_labels import with_weak_labels

_FOLDER = Path(__file__).with_name("frames")
_CHOICE = re.compile(r"\[([^][]*)\]")
_SLOT = re.compile(r"(\{\w+(?::\w+)?\}|\{\w*[=~](?:[^{}]|\{[^{}]*\})+\}|<<.*?>>)", re.DOTALL)
_SPAN = re.compile(r"(\w*)([=~])(.+)", re.DOTALL)
_BAR = "\x01"
_ESCAPED = str.maketrans(f"{_BAR}⟦⟧⦃⦄", "|[]{}")
# The sorts of value that a label announces, and how often.
_SORTS = {
    **{"phone": 9, "account": 19, "national_id": 9, "card": 2, "digits": 1.5, "password": 6},
    **{"pin": 3, "key": 1, "username": 7, "birth_date": 9, "address": 4, "postcode": 5, "email": 2},
    **{"device": 2.5, "vehicle": 2.5, "full": 2, "given": 1, "surname": 2, "date": 6, "age": 1.5},
    **{"place": 2, "org": 1.5, "reference": 9, "quantity": 6, "setting": 4},
}
# The label of each slot that `Values` fills.
_LABELS = {
    **{kind: kind for kind in "phone account national_id card username email".split()},
    **{kind: kind for kind in "birth_date date age hospital place".split()},
    **{"device": "device_id", "vehicle": "vehicle_id"},
    **dict.fromkeys(("password", "pin", "key_value"), "secret"),
    **dict.fromkeys(("address", "street", "postcode"), ADDRESS),
    **{"digits": "card", "birth_year": "birth_date", "month": "date", "spelled": PERSON},
    **dict.fromkeys("reference quantity spoken_amount setting time version hash".split(), ""),
    **{"masked_phone": "phone", "masked_email": "email", "spoken_age": "age", "iso_date": "date"},
    **{"clock": "", "few": ""},
    **{"uuid": "", "ip": "", "url": "", "big": "", "acronym": "", "org": ORGANISATION},
}
_SPAN_LABELS = {kind: kind for kind in (*ENTITY_TYPES, UNKNOWN, "")} | _LABELS
_CASES = {"upper": str.upper, "lower": str.lower, "title": str.title}
_SPOKEN = "phone account national_id card digits pin postcode email vehicle reference".split()
_NAMED = ("", PERSON, PLACE, ORGANISATION, OTHER, ADDRESS, "hospital", "date", "birth_date")
_PAUSE = re.compile(r"[?.,!](?!\w)")
Parts = Iterator[tuple[str, str]]


def _lines(file: Path) -> list[str]:
    lines = (line for line in read_lines(file) if line and line[0] != "#")
    return [line.replace("\\n", "\n").replace("\\|", _BAR) for line in lines]


def _alternatives(choices: str) -> list[str]:
    """Split at the bars that are outside brackets."""
    found, depth = [""], 0
    for character in choices:
        depth += (character == "[") - (character == "]")
        if character == "|" and not depth:
            found.append("")
        else:
            found[-1] += character
    return found


class NameFrames:
    def __init__(self, fillers: Fillers, random: Random) -> None:
        self._fillers, self._random = fillers, random
        self._names = {file.stem: _lines(file) for file in _FOLDER.glob("names/*.txt")}
        lists = (line.split(": ") for line in _lines(_FOLDER / "lists.txt"))
        self._lists = {slot: entries.split("|") for slot, entries in lists}

    def draw(self, language: str) -> Sample:
        # Now and then the same frame fills several lines, as in a table.
        lines = 2 if self._random.random() < 0.08 else 1
        frame = self._choose("\n".join([self._random.choice(self._names[language])] * lines))
        empty = Sample("", (), language, is_cased=not frame[:1].islower())
        return with_weak_labels(empty.with_parts(self._fill(frame, language)))

    def _choose(self, frame: str) -> str:
        while _CHOICE.search(frame):
            frame = _CHOICE.sub(lambda match: self._random.choice(match[1].split("|")), frame)
        return frame

    def _fill(self, frame: str, language: str) -> Parts:
        for index, part in enumerate(_SLOT.split(frame)):
            if not index % 2:
                yield part.translate(_ESCAPED), ""
            elif part[0] == "{":
                yield from self._parts(part[1:-1], language)
            else:
                yield "".join(text for text, _ in self._fill(part[2:-2], language)), ADDRESS

    def _parts(self, slot: str, language: str) -> Parts:
        yield self._slot(slot, language)

    def _slot(self, slot: str, language: str) -> tuple[str, str]:
        fillers, random = self._fillers, self._random
        match slot:
            case "person":
                return self._slot(random.choice(("full", "full", "given", "surname")), language)
            case "full":
                return fillers.full_name(language), PERSON
            case "given" | "surname" | "initials":
                return getattr(fillers, slot)(language), PERSON
            case _ if slot in (*CASES, "male", "female", "diminutive"):
                return fillers.russian(slot), PERSON
            case "namesake":
                names = random.choice(("eponym", "sign", "method"))
                return random.choice([*self._lists[names], *self._lists["software"][:6]]), PERSON
            case "login":
                login = fillers.given("en") + random.choice("..._-") + fillers.surname("en")
                return login.lower().replace(" ", ""), PERSON
            case "address" | "street":
                return getattr(fillers, slot)(language), ADDRESS
            case "place":
                return fillers.rare(language, PLACE), PLACE
            case "country":
                return fillers.country(language), PLACE
            case "org" | "team":
                name = fillers.rare(language, ORGANISATION if slot == "org" else PLACE)
                return name, ORGANISATION
            case "firm":
                return fillers.surname(language), ORGANISATION
            case "company" | "brand":
                return random.choice(self._lists[slot]), ORGANISATION
            case "thing":
                return fillers.met(language, OTHER), OTHER
            case "word":
                return fillers.met(language, "word"), ""
            case "Word":
                return fillers.met(language, "noun" if language == "de" else "word").title(), ""
            case "diagnose" | "labor":
                return random.choice(self._lists[slot]), ""
            case "code":
                letters = (string.ascii_lowercase, string.ascii_uppercase, string.hexdigits)
                size = random.choice((2, 3, 4, 6, 10))
                return "".join(random.choices(random.choice(letters), k=size)), ""
            case "n":
                return str(random.randrange(10 ** random.choice((1, 1, 2, 2, 3)))), ""
            case "digits":
                return "".join(random.choices(string.digits, k=random.randint(5, 12))), NUMBER
            case "amount":
                return f"{random.uniform(1, 20_000):.{random.choice((0, 2))}f}", ""
            case "phone" | "iban" | "bic" | "date":
                label = {"phone": "phone", "iban": "account"}.get(slot, "")
                return getattr(fillers, slot)(language), label
            case "year":
                return str(random.randrange(1950, 2030)), ""
        return random.choice(self._lists[slot]), OTHER


class IdentifierFrames(NameFrames):
    def __init__(self, fillers: Fillers, random: Random) -> None:
        super().__init__(fillers, random)
        self._values = Values(fillers, random)
        self._frames: dict[str, list[str]] = {}
        self._phrases: dict[tuple[str, str], list[str]] = {}
        self.texts: dict[str, list[str]] = {}
        for folder, frames in (("identifiers", self._frames), ("texts", self.texts)):
            for file in sorted(_FOLDER.glob(f"{folder}/*.txt")):
                language = file.name.split(".")[0]
                for line in _lines(file):
                    if phrase := re.fullmatch(r"@(\w+): (.*)", line, re.DOTALL):
                        choices = self._phrases.setdefault((language, phrase[1]), [])
                        choices += _alternatives(phrase[2])
                    else:
                        frames.setdefault(language, []).append(line)
        self._start(is_spoken=False)

    def draw(self, language: str) -> Sample:
        random = self._random
        frame = random.choice(self._frames[language if random.random() < 0.5 else "any"])
        self._start(is_spoken=random.random() < (0.85 if frame[0] == "~" else 0.02))
        parts = list(self._fill(self._choose(frame.lstrip("~")), language))
        if self._is_spoken and random.random() < 0.6:
            parts = [(re.sub(r"[?.,!]", "", text).lower(), label) for text, label in parts]
        elif random.random() < 0.035:
            parts = [(self._values.misread(text), label) for text, label in parts]
        return Sample("", (), language, is_cased=False).with_parts(parts)

    def draw_text(self, language: str) -> Sample:
        return self.fill_text(self._random.choice(self.texts[language]), language)

    def fill_text(self, frame: str, language: str) -> Sample:
        """Fill a frame of ``frames/texts``, and now and then write it carelessly."""
        random, values = self._random, self._values
        self._start(is_spoken=frame[0] == "~" and random.random() < 0.9)
        parts = list(self._fill(self._choose(frame.lstrip("~^≈")), language))
        draw = random.random()
        if frame[0] == "~" and draw < 0.6:
            parts = [(_PAUSE.sub("", text).lower(), label) for text, label in parts]
        elif frame[0] == "^" or draw > 0.99:
            parts = [(text.upper(), label) for text, label in parts]
        elif frame[0] == "≈" or draw > 0.98:
            parts = [(values.misread(text), label) for text, label in parts]
        elif draw < (0.4 if frame[0].islower() else 0.03):
            parts = [(text.lower() if label in _NAMED else text, label) for text, label in parts]
        if random.random() < 0.08:
            parts = [(text if label else values.mistype(text), label) for text, label in parts]
        return Sample("", (), language, is_cased=False).with_parts(parts)

    def refill(self, sample: Sample, share: float) -> Sample:
        """Put fresh values in ``share`` of a corpus's identifiers, which repeat a few."""
        self._start(is_spoken=self._random.random() < 0.1)
        slots = {"secret": "password", ADDRESS: "address"}

        def fresh(text: str, label: str) -> tuple[str, str]:
            slot = slots.get(label, label)
            # A short value is a part, such as a card's last digits or a postcode.
            if slot not in _LABELS or slot in (PLACE, "hospital", "date") or len(text) < 7:
                return text, label
            is_fresh = self._random.random() < share
            return self._value(slot, sample.language) if is_fresh else (text, label)

        return sample.with_parts(fresh(*part) for part in sample.parts())

    def annotate(self, sample: Sample) -> Sample:
        """Put a labelled value after a person's name, so that it stands in real prose."""
        self._start(is_spoken=False)
        parts = list(sample.parts())
        if people := [at for at, (_, label) in enumerate(parts) if label == PERSON]:
            aside = self._choose("[ ({label}[:|] {value})|, {label}[:|] {value},]")
            at = self._random.choice(people) + 1
            parts[at:at] = self._fill(aside, sample.language)
        return sample.with_parts(parts)

    def _start(self, *, is_spoken: bool) -> None:
        self._is_spoken = is_spoken
        self._announced: list[str] = []
        self._sort = self._key = self._unnamed = ""
        self._recurring: dict[str, list[tuple[str, str]]] = {}
        self._people: dict[str, tuple[str, str]] = {}

    def _parts(self, slot: str, language: str) -> Parts:
        if span := _SPAN.fullmatch(slot):
            yield self._span(span[1], span[3], language, is_layout=span[2] == "~")
        elif ":" in slot:
            slot, case = slot.split(":")
            yield from ((_CASES[case](text), label) for text, label in self._parts(slot, language))
        elif slot[-1].isdigit():
            if slot not in self._recurring:
                self._recurring[slot] = list(self._numbered(slot[:-1], slot[-1], language))
            yield from self._recurring[slot]
        elif slot in ("label", "Label", "key"):
            yield self._label(slot, language), ""
        elif slot == "same":
            yield self._key, ""
        elif slot in ("value", "again"):
            if slot == "value" and self._announced:
                self._sort = self._announced.pop(0)
            elif slot == "value":
                self._sort = self._unnamed = self._draw_sort(language)
            yield self._value("key_value" if self._sort == "key" else self._sort, language)
        elif slot == "prose":
            yield self._fillers.met(language, "prose"), ""
        elif slot in ("lowered", "wrapped"):
            name = self._fillers.surname(language)
            yield name.lower() if slot == "lowered" else f"{name[:-3]}-\n{name[-3:]}", PERSON
        elif slot == "WORD":
            yield self._fillers.met("en", "word").upper(), ""
        elif slot not in _SORTS and (
            phrases := self._phrases.get((language, slot)) or self._phrases.get(("any", slot))
        ):
            yield from self._fill(self._choose(self._random.choice(phrases)), language)
        else:
            yield self._value(slot, language)

    def _span(self, slot: str, frame: str, language: str, *, is_layout: bool) -> tuple[str, str]:
        text = "".join(text for text, _ in self._fill(frame, language))
        if is_layout:
            text = self._values.layout(text)
            text = self._values.speak(text, language) if self._is_spoken else text
        return text, _SPAN_LABELS[slot]

    def _numbered(self, slot: str, number: str, language: str) -> Parts:
        """Fill a slot that recurs. The names of one number belong to one person."""
        if slot not in ("full", "given", "surname", "initial", "spelled", "username", "email"):
            yield from self._parts(slot, language)
            return
        if number not in self._people:
            self._people[number] = self._values.person(language)
        given, surname = person = self._people[number]
        if slot == "spelled":
            yield self._values.spell(surname, language), PERSON
        elif slot in ("username", "email"):
            value = getattr(self._values, slot)(language, person)
            yield self._values.speak(value, language) if self._is_spoken else value, slot
        else:
            full = surname + given if language in UNSPACED else f"{given} {surname}"
            names = {"full": full, "given": given, "surname": surname, "initial": f"{given[0]}."}
            yield names[slot], PERSON

    def _draw_sort(self, language: str) -> str:
        [sort] = self._random.choices(list(_SORTS), list(_SORTS.values()))
        return sort if (language, sort) in self._phrases else self._draw_sort(language)

    def _label(self, slot: str, language: str) -> str:
        random = self._random
        sort = self._unnamed or self._draw_sort(language)
        self._announced += [] if self._unnamed else [sort]
        self._unnamed = ""
        is_english = random.random() < (0.4 if slot == "key" else 0.02)
        label = self._choose(random.choice(self._phrases["en" if is_english else language, sort]))
        if slot == "Label":
            return random.choice((label[0].upper() + label[1:],) * 5 + (label.upper(), label))
        if slot == "key":
            first, *rest = words = re.findall(r"\w+", label.lower().replace("'", ""))
            snake, camel = "_".join(words), first + "".join(map(str.title, rest))
            label = self._key = random.choice((snake, snake, snake, camel, snake.upper()))
        return label

    def _value(self, slot: str, language: str) -> tuple[str, str]:
        if slot not in _LABELS:
            return self._slot(slot, language)
        if slot in ("birth_date", "date"):
            return getattr(self._values, slot)(language, is_spoken=self._is_spoken), slot
        value = getattr(self._values, slot)(language)
        if self._is_spoken and slot in _SPOKEN:
            value = self._values.speak(value[:22] if slot != "email" else value, language)
        elif self._is_spoken and slot in ("address", "street"):
            value = re.sub(r"^\d+", lambda number: self._values.speak(number[0], language), value)
        return value, _LABELS[slot]
