"""Draw people of many origins, and places, firms and addresses, to put into training text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate, chain
from random import Random

from faker import Faker

from recipes.name_lists import NameLists
from recipes.russian_names import CASES, russian_name, short_name
from recipes.samples import ORGANISATION, PERSON, PLACE, Sample

_LOCALES = {
    "en": ("en_US", "en_US", "en_GB", "en_CA", "en_AU", "en_IN"),
    "fr": ("fr_FR", "fr_FR", "fr_CH"),
    "de": ("de_DE", "de_DE", "de_AT", "de_CH"),
    "es": ("es_ES", "es_ES", "es_MX", "es_AR"),
    "it": ("it_IT",),
    "nl": ("nl_NL", "nl_BE"),
    "pt": ("pt_BR", "pt_PT"),
    "ru": ("ru_RU",),
    "zh": ("zh_CN", "zh_CN", "zh_CN", "zh_TW"),
    "ja": ("ja_JP",),
    "ko": ("ko_KR",),
    "uk": ("uk_UA",),
    "pl": ("pl_PL",),
    "sv": ("sv_SE",),
    "da": ("da_DK",),
}
# Origins that the American and French lists hold few of.
_FURTHER = (
    "en_IN en_KE yo_NG ig_NG ha_NG zu_ZA sw tr_TR fi_FI cs_CZ hu_HU ro_RO id_ID en_IE".split()
)
NAME_LOCALES = sorted({*chain(*_LOCALES.values()), *_FURTHER} - {"en_CA", "en_AU"})
UNSPACED = ("zh", "ja", "ko")
_CYRILLIC = ("ru", "uk")
OTHER_SCRIPTS = (*UNSPACED, *_CYRILLIC, "ar")
_PARTICLES = ("van", "van der", "von", "de", "De", "de la", "da", "dos", "Di", "al-", "El-", "bin")
_LATIN = re.compile(r"[A-Z][a-zà-ž]{2,}(?:[ -][A-Z][a-zà-ž]+)?")
_PROSE = re.compile(r"(?<= )[a-zà-ÿа-я]+(?: [a-zà-ÿа-я]+){1,3}\b|(?<=，)[一-鿿]{2,6}(?=[，。])")
_BEFORE_ANYONE = re.compile(r"\b(?:by|with|from|to|for|about|against) $")
# An ordinary word that fewer people bear would teach more doubt than it deserves.
_FEW_BEARERS = 20_000


class Pool:
    """Draws entries by a damped count, so that rare ones have their turn."""

    def __init__(self, counts: Mapping[str, int], damping: float) -> None:
        self._entries = list(counts)
        self._totals = list(accumulate(count**damping for count in counts.values()))

    def draw(self, random: Random) -> str:
        return random.choices(self._entries, cum_weights=self._totals)[0]


class Fillers:
    def __init__(self, lists: NameLists, samples: Iterable[Sample], random: Random) -> None:
        self._random = random
        met = _harvest(samples)
        self._met = {key: Pool(counts, 0.5) for key, counts in met.items() if len(counts) > 50}
        self._countries = Pool(met["en", PLACE], 1.3)
        # Towns and firms from everywhere, as people come from everywhere.
        self._abroad_names = {
            kind: sorted(
                {n for key in met if key[1] == kind for n in met[key] if _LATIN.fullmatch(n)}
            )
            for kind in (PLACE, ORGANISATION)
        }
        ordinary = {word.title() for word, count in met["en", "word"].items() if count > 2}

        def pools(groups: list[Counter[str]]) -> list[Pool]:
            plain = [
                {name: n for name, n in group.items() if n > _FEW_BEARERS or name not in ordinary}
                for group in groups
            ]
            borne = {w: n for w, n in groups[0].items() if w in ordinary and n > _FEW_BEARERS / 4}
            # The first list is the largest: draw once as people are named, and twice more evenly.
            usual = [Pool(plain[0], 0.9), Pool(plain[0], 0.6), *(Pool(g, 0.4) for g in plain)]
            # The last pool holds Rose, King and Hope, whom only context can tell from the words.
            return [*usual, Pool(borne, 0.6)]

        self._given, self._surnames = pools(lists.given), pools(lists.surnames)
        self._syllables = Pool(lists.syllables, 0.6)
        han = Counter(c for name in met["zh", PERSON] if len(name) == 3 for c in name[1:])
        self._han = Pool(han, 0.7)
        Faker.seed(random.random())
        self._fakers = {key: list(map(Faker, own)) for key, own in _LOCALES.items()}
        latin = [f for key, own in self._fakers.items() if key not in OTHER_SCRIPTS for f in own]
        self._abroad = [*latin[6:], *map(Faker, _FURTHER)]

    def given(self, language: str) -> str:
        random = self._random
        if language == "zh" and random.random() < 0.6:
            return "".join(self._han.draw(random) for _ in range(random.choice((1, 2, 2, 2))))
        if faker := self._faker_for_name(language):
            return faker.first_name()
        if random.random() < 0.05:
            return "".join(self._syllables.draw(random) for _ in range(2)).capitalize()
        return self._draw(self._given)

    def surname(self, language: str) -> str:
        if faker := self._faker_for_name(language):
            return faker.last_name()
        draw = self._random.random()
        if draw > 0.95:
            return self._syllables.draw(self._random)
        if draw < 0.04:
            return f"{self._draw(self._surnames)}-{self._draw(self._surnames)}"
        if draw < 0.08:
            particle = self._random.choice(_PARTICLES)
            return particle + ("" if particle.endswith("-") else " ") + self._draw(self._surnames)
        return ("O'" if draw < 0.09 else "") + self._draw(self._surnames)

    def initials(self, language: str) -> str:
        count = self._random.choice((1, 2, 2) if language in _CYRILLIC else (1, 1, 1, 2))
        return self._random.choice((" ", "")).join(
            f"{self.given(language)[0]}." for _ in range(count)
        )

    def full_name(self, language: str) -> str:
        given, surname, draw = self.given(language), self.surname(language), self._random.random()
        if language in UNSPACED:
            return surname + given
        if language in _CYRILLIC:
            sex, faker = self._random.choice(("male", "female")), self.faker(language)
            given, father, surname = (
                getattr(faker, f"{part}_name_{sex}")() for part in ("first", "middle", "last")
            )
            orders = ((given, surname), (surname, given, father), (given, father, surname))
            return " ".join(self._random.choice((*orders, orders[0], (given, father))))
        if draw < 0.05:
            return f"{given} {self.given(language)[0]}{self._random.choice(('.', ''))} {surname}"
        if draw < 0.10:
            return f"{given} {self.given(language)} {surname}"
        if draw < 0.14 or (draw > 0.7 and language in ("es", "pt")):
            return f"{given} {surname} {self.surname(language)}"
        if draw < 0.18:
            family, first, second = (self._syllables.draw(self._random) for _ in range(3))
            return f"{family} {first}{self._random.choice(('-', '', ''))}{second.lower()}"
        if draw < 0.21:
            return f"{surname} {given}"
        if draw < 0.25:
            return f"{self.initials(language)} {surname}"
        return f"{given}-{self.given(language)} {surname}" if draw < 0.27 else f"{given} {surname}"

    def russian(self, form: str) -> str:
        """Draw a Russian name in a case, of a "male" or a "female", or a "diminutive"."""
        if form == "diminutive":
            return short_name(self._random)
        case, sex = (form, "") if form in CASES else ("", form)
        return russian_name(self.faker("ru"), self._random, case, sex)

    def met(self, language: str, kind: str) -> str:
        """Draw what the corpora hold: a place, organisation or other name, a "word" or "prose"."""
        if kind in (PLACE, ORGANISATION) and language != "en" and self._random.random() < 0.3:
            faker = self.faker(language)
            return faker.city() if kind == PLACE else faker.company()
        pool = (
            self._met.get((language, kind)) or self._met["ru" if language == "uk" else "en", kind]
        )
        name = pool.draw(self._random)
        # Some are invented, or every strange word would be a person.
        if kind in (PLACE, ORGANISATION) and name.isascii() and self._random.random() < 0.15:
            first, space, rest = name.partition(" ")
            return _splice(first, self._countries.draw(self._random).split()[-1]) + space + rest
        return name

    def rare(self, language: str, kind: str) -> str:
        """Draw a place or a firm that is as likely to be strange as a drawn person is."""
        draw = self._random.random()
        if draw < 0.4 or language in OTHER_SCRIPTS:
            return self.met(language, kind)
        name = self._random.choice(self._abroad_names[kind])
        if draw < 0.5:
            return self.surname(language)
        return _splice(self.surname(language), name.split()[0]) if draw < 0.6 else name

    def country(self, language: str) -> str:
        if language == "en":
            return self._countries.draw(self._random)
        return self.faker(language).country()

    def street(self, language: str) -> str:
        return self.faker(language).street_address().strip().replace("\n", ", ")

    def address(self, language: str) -> str:
        is_abroad = language not in OTHER_SCRIPTS and self._random.random() < 0.1
        faker = self.faker(
            self._random.choice("en fr de es it nl".split()) if is_abroad else language
        )
        lines = [line.strip() for line in faker.address().splitlines()]
        return self._random.choice((", ", ", ", " ", "\n")).join(lines)

    def phone(self, language: str) -> str:
        return self.faker(language).phone_number()

    def iban(self, language: str) -> str:
        return re.sub("(.{4})(?=.)", self._random.choice((r"\1", r"\1 ")), self._bank().iban())

    def bic(self, language: str) -> str:
        return self._bank().swift()

    def date(self, language: str) -> str:
        return self.faker(language).date(self._random.choice(("%d.%m.%Y", "%d/%m/%y", "%Y-%m-%d")))

    def substitute(self, sample: Sample, places: float) -> Sample:
        """Return the sample with other people, and the share ``places`` of rare towns and firms."""
        random, language = self._random, sample.language
        parts: list[tuple[str, str]] = []
        for text, label in sample.parts():
            if label == PERSON and len(text) > 2:
                is_full = language in UNSPACED or (" " in text and random.random() < 0.85)
                draw = self.full_name if is_full else random.choice((self.given, self.surname))
                text = draw(language).lower() if text.islower() else draw(language)
            elif label in (PLACE, ORGANISATION):
                # An encyclopedia mostly has places after these words; mail mostly has people.
                if _BEFORE_ANYONE.search(parts[-1][0]) and random.random() < 0.08:
                    text, label = random.choice((self.full_name, self.given))(language), PERSON
                elif random.random() < places:
                    name = self.rare(language, label)
                    text = name.lower() if text.islower() else name
            parts.append((text, label))
        return sample.with_parts(parts)

    def faker(self, language: str) -> Faker:
        return self._random.choice(self._fakers[language])

    def _bank(self) -> Faker:
        return self._fakers[self._random.choice(("fr", "de", "es", "it", "nl"))][0]

    def _faker_for_name(self, language: str) -> Faker | None:
        draw = self._random.random()
        if language in OTHER_SCRIPTS or (language != "en" and draw < 0.55):
            return self.faker(language)
        return self._random.choice(self._abroad) if draw > 0.8 else None

    def _draw(self, pools: list[Pool]) -> str:
        if self._random.random() < 0.04:
            return pools[-1].draw(self._random)
        pool = self._random.choice(pools[:-1])
        name = pool.draw(self._random)
        return _splice(name, pool.draw(self._random)) if self._random.random() < 0.06 else name


def _splice(head: str, tail: str) -> str:
    """Invent a word from the halves of two."""
    return head[: len(head) // 2 + 1] + tail[len(tail) // 2 :].lower()


def _harvest(samples: Iterable[Sample]) -> dict[tuple[str, str], Counter[str]]:
    met: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sample in samples:
        for text, label in sample.parts():
            if not sample.is_cased:
                if label in (PLACE, ORGANISATION):
                    met["", label][text.title()] += 1
            elif not label:
                words = re.findall(r"(?<=\w )[^\W\d_]{4,}", text)
                met[sample.language, "word"].update(word for word in words if word.islower())
                met[sample.language, "prose"].update(_PROSE.findall(text)[:2])
                met[sample.language, "noun"].update(word for word in words if word.istitle())
            elif 1 < len(text) < 32 and not text[0].islower() and not set(text) & set("\n|"):
                met[sample.language, label][text] += 1
    return met
