"""Fill the project's own frames: the layouts of letters, chats and lists, which corpora lack.

A frame is a line with ``{slots}``, ``[choices|like this]``, ``<<an address>>``, and ``\\n`` for a
line break. Each language has a file of them in ``frames/``.
"""

import re
import string
from collections.abc import Iterator
from pathlib import Path
from random import Random

from fairveil.io.storage.lines import read_lines
from recipes.fillers import Fillers
from recipes.samples import ADDRESS, ORGANISATION, OTHER, PERSON, PLACE, Sample

_FOLDER = Path(__file__).with_name("frames")
_CHOICE = re.compile(r"\[([^][]*)\]")
_SLOT = re.compile(r"(\{\w+\}|<<.*?>>)")


def _lines(file: Path) -> list[str]:
    return [line.replace("\\n", "\n") for line in read_lines(file) if line and line[0] != "#"]


class Frames:
    def __init__(self, fillers: Fillers, random: Random) -> None:
        self._fillers, self._random = fillers, random
        self._frames = {file.stem: _lines(file) for file in _FOLDER.glob("??.txt")}
        lists = (line.split(": ") for line in _lines(_FOLDER / "lists.txt"))
        self._lists = {slot: entries.split("|") for slot, entries in lists}

    def draw(self, language: str) -> Sample:
        # Now and then the same frame fills several lines, as in a table.
        lines = 2 if self._random.random() < 0.08 else 1
        frame = "\n".join([self._random.choice(self._frames[language])] * lines)
        while _CHOICE.search(frame):
            frame = _CHOICE.sub(lambda match: self._random.choice(match[1].split("|")), frame)
        is_cased = not frame[:1].islower()
        return Sample("", (), language, is_cased=is_cased).with_parts(self._fill(frame, language))

    def _fill(self, frame: str, language: str) -> Iterator[tuple[str, str]]:
        for index, part in enumerate(_SLOT.split(frame)):
            if not index % 2:
                yield part, ""
            elif part[0] == "{":
                yield self._slot(part[1:-1], language)
            else:
                yield "".join(text for text, _ in self._fill(part[2:-2], language)), ADDRESS

    def _slot(self, slot: str, language: str) -> tuple[str, str]:
        fillers, random = self._fillers, self._random
        match slot:
            case "person":
                return self._slot(random.choice(("full", "full", "given", "surname")), language)
            case "full":
                return fillers.full_name(language), PERSON
            case "given" | "surname" | "initials" | "genitive":
                return getattr(fillers, slot)(language), PERSON
            case "namesake":
                names = random.choice(("eponym", "sign", "method"))
                return random.choice([*self._lists[names], *self._lists["software"][:6]]), PERSON
            case "login":
                login = fillers.given("en") + random.choice("..._-") + fillers.surname("en")
                return login.lower().replace(" ", ""), PERSON
            case "address" | "street":
                return getattr(fillers, slot)(language), ADDRESS
            case "place":
                return fillers.met(language, PLACE), PLACE
            case "country":
                return fillers.country(language), PLACE
            case "org" | "team":
                return fillers.met(language, ORGANISATION if slot == "org" else PLACE), ORGANISATION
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
                return "".join(random.choices(string.digits, k=random.randint(5, 12))), ""
            case "amount":
                return f"{random.uniform(1, 20_000):.{random.choice((0, 2))}f}", ""
            case "phone" | "iban" | "bic" | "date":
                return getattr(fillers, slot)(language), ""
            case "year":
                return str(random.randrange(1950, 2030)), ""
        return random.choice(self._lists[slot]), OTHER
