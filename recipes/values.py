"""Invent identifiers and their look-alikes, and write them as a transcriber or a scanner would.

An account and an order number come from one generator, so that only their context tells them apart.
"""

import re
import string
from collections.abc import Sequence
from functools import cache
from random import Random

from unicode_rbnf import FormatPurpose, RbnfEngine

from fairveil.text.words import fold
from recipes.fillers import Fillers
from recipes.samples import ORGANISATION, PLACE

MONTHS = {
    "en": "January February March April May June July August September October November December",
    "fr": "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "de": "Januar Februar März April Mai Juni Juli August September Oktober November Dezember",
    "es": "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre "
    "diciembre",
    "it": "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre "
    "dicembre",
    "nl": "januari februari maart april mei juni juli augustus september oktober november december",
    "pt": "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
    "dezembro",
    "ru": "января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    "zh": " ".join(f"{month}月" for month in range(1, 13)),
}
# d and m are numbers, D is the day as an ordinal, M the month's name and b its first letters.
_WRITTEN_DATES = {
    "en": "{M} {d}, {y}|{M} {d}, {y}|{d} {M} {y}|{D} {M} {y}|{M} {D}, {y}|{D} of {M} {y}|"
    "{b} {d}, {y}|{d} {b} {y}|{d}-{b}-{y}|{b}. {D} {y}|{b} {D} '{yy}|{M} {d} {y}|{M} {D}|"
    "{b} {D}, {y}|{D} {b} {y}|{dd}{b}{y}|{dd}-{b}-{yy}|{b} {d} {y}|{D} of {M}, {y}|{b}. {d}, {y}",
    "de": "{d}. {M} {y}|{d}. {M} {y}|{d}. {b}. {y}|{d}.{m}.{y}|{dd}.{mm}.{y}|{d}.{m}.{yy}|{d}. {M}",
    "es": "{d} de {M} de {y}|{d} de {M} del {y}|{d} {M} {y}|{d} de {M}",
    "pt": "{d} de {M} de {y}|{d} de {M} de {y}|{d} {b} {y}|{d} de {M}",
    "ru": "{d} {M} {y}|{d} {M} {y}|{dd}.{mm}.{y}|{d} {M}",
    "zh": "{y}年{M}{d}日|{y}年{M}{d}号|{y}年{mm}月{dd}日|{M}{d}日",
    "": "{d} {M} {y}|{d} {M} {y}|{dd} {b} {y}|{d} {M}",
}
_NUMERIC_DATES = (
    "{dd}/{mm}/{y}|{mm}/{dd}/{y}|{m}/{d}/{y}|{m}/{d}/{yy}|{y}-{mm}-{dd}|{y}-{mm}-{dd}|{dd}.{mm}.{y}|"
    "{dd}-{mm}-{y}|{dd}/{mm}/{yy}|{dd}.{mm}.{yy}|{y}/{mm}/{dd}|{dd} {mm} {y}|{y}{mm}{dd}"
)
_SPOKEN_DATES = {
    "en": "{D} of {M} {y}|{D} of {M} {y}|{M} {D} {y}|{M} the {D} {y}|{d} {M} {y}|{D} {M} {yy}|"
    "{d} {m} {y}|{dd} {mm} {yy}|{D} of the {m} {y}|{M} {d} {y}|{m} {d} {yy}|{m} {d} {y}|"
    "{D} {M} {y}|{M} {D} {yy}|{D} of {M} {yy}|{M} {D} of {y}|{D} of {M} uh {y}|{D} {m} {yy}",
    "de": "{D} {M} {y}|{d} {m} {y}",
    "es": "{d} de {M} de {y}",
    "pt": "{d} de {M} de {y}",
    "ru": "{D} {M} {y}",
    "zh": "{y}年{m}月{d}日",
    "": "{d} {M} {y}|{d} {M} {yy}|{d} {m} {y}",
}
# In a layout, # is a digit, ? a capital and * either.
_NATIONAL_IDS = "###-##-####|###-##-####|### ## ####|#########|?? ## ## ## ?|?#######|?########|"
_NATIONAL_IDS += "??#######|### ### ####|?###-####-####|?????######??#??|#### ######|########?|"
_NATIONAL_IDS += "??######?|###-###-###|#### #### ####|?????####?|#######??|?##-###-###|??-######|"
_NATIONAL_IDS += "#??#-??#-??##|##-#######|?####-#####-#####|#### ##### #|###.##.####|???##########"
_PLATES = "???-####|#???###|??## ???|??-###-??|?-?? ####|#### ???|??-##-??|??? ###|?###??##|"
_PLATES += "#-####?|???#?##|#????##*#?#######|*****************"
_CARDS = "4###-####-####-####|5### #### #### ####|4###############|37## ###### #####|"
_CARDS += "6011############|3##############|4### - #### - #### - ####"
_POSTCODES = "??# #??|??## #??|?# #??|?## #??|??##??|??###??|#####|#####|#####-####|?#? #?#|"
_POSTCODES += "??#? #??|?## *?*#|?#?#?#|#####|??# #??"
# What an identifier of a person, and one of a thing, may open with.
_OWNERS = "MRN MR PT ACC ACCT POL HP HPN INS MEM MBR EMP CUST CL CLM ID STU LN BEN GRP SUB PAT CS"
_THINGS = "ORD INV PO SKU TKT INC REQ TXN RMA SO LOT JOB BUG CHG DOC PKG WO QT REL"
_PHONES = "###-###-####|(###) ###-####|###.###.####|##########|### ### ####|###-####|0#### ######|"
_PHONES += "+## ### #######|0## ### ## ##|0###/######-##|+## (0)### ####-###|0# ## ## ## ##|"
_PHONES += "07### ### ###|07#########|+44 7### ######|020 #### ####|(0#) #### ####|04## ### ###|"
_PHONES += (
    "+1 (###) ###-####|1-###-###-####|+91 ##### #####|+1##########|(###)###-####|###/###-####|"
)
_PHONES += "+353 8# ### ####|00## ### ### ####|### - ### - ####|+234 ### ### ####|+65 #### ####"
_HOSPITALS = {
    "en": "{} General Hospital|{} Medical Center|St. {}'s Hospital|{} Clinic|{} Memorial|{} Health|"
    "{} Children's Hospital|University of {} Medical Center|Mount {}|{} Regional|{} Hospital|"
    "{} Cancer Center|{} General|{} VA|{} Nursing Home|{} Family Practice|{} Presbyterian|"
    "St. {}'s|St {}'s|{} Med|{} Gen|{} Hosp.|{} Med Ctr|{} Royal Infirmary|{} Health Center|"
    "{} Methodist|{} Mercy|{} County Hospital|{} Heart Institute|{} Urgent Care|{} Hospice|"
    "{} University Hospital|{} Baptist|{} Community Clinic|{} Medical Group|{} Valley Medical",
    "de": "Klinikum {}|Universitätsklinikum {}|St.-{}-Krankenhaus|{}-Klinik|Kreiskrankenhaus {}|"
    "Landeskrankenhaus {}|Kantonsspital {}",
    "fr": "Hôpital {}|CHU de {}|Clinique {}|Centre hospitalier de {}|Hôpital Saint-{}",
    "es": "Hospital {}|Hospital Universitario de {}|Clínica {}|Centro de Salud {}",
    "it": "Ospedale {}|Ospedale San {}|Policlinico di {}|Istituto Clinico {}",
    "nl": "{} Ziekenhuis|UMC {}|Sint-{} Gasthuis|Medisch Centrum {}",
    "pt": "Hospital {}|Hospital São {}|Santa Casa de {}|Clínica {}",
    "ru": "Городская больница {}|клиника «{}»|ЦРБ г. {}",
    "zh": "{}人民医院|{}中心医院|{}第一医院|{}中医院",
}
_STREET_TYPES = "Street St St. Road Rd Avenue Ave Lane Ln Drive Dr Court Way Close Blvd Place "
_STREET_TYPES += "Street Road Avenue Terrace Mews Wynd Parade Crescent Circle Trail Loop Pkwy Row "
_STREET_TYPES += "Gardens Grove Rise Quay Esplanade Hwy Pike Walk Ct Square Brae Marg Heights Run"
_STREET_NAMES = "Main Oak Maple Elm Park High Church Mill Cedar Lake Hill Station 5th 42nd Second"
_STATES = "CA NY TX FL IL OH WA MA GA PA Texas California Ohio Oregon Virginia "
_STATES += "NSW VIC QLD ON BC AB Ontario Kent Surrey Devon Fife IN OR ME CO AZ NJ NC MI TN Gauteng"
_ALPHABET = (
    "alpha bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november "
)
_ALPHABET += "oscar papa quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu"
_SIGNS = {
    "en": "at dot dash underscore",
    "fr": "arobase point tiret underscore",
    "de": "at Punkt Bindestrich Unterstrich",
    "es": "arroba punto guion guion",
    "it": "chiocciola punto trattino underscore",
    "nl": "apenstaartje punt streepje underscore",
    "pt": "arroba ponto traço underline",
    "ru": "собака точка тире подчёркивание",
    "zh": "at 点 杠 下划线",
}
_MISREAD = dict(zip("01lOoI58SBe2", "Ol1001SB58cZ", strict=True))
_HOMOPHONES = {"2": "to", "4": "for", "8": "ate", "1": "won", "c": "see", "u": "you", "r": "are"}
_HOMOPHONES |= {"b": "be", "y": "why", "t": "tea", "o": "oh", "j": "jay", "q": "queue"}
_HOMOPHONES |= {"0": "o", "3": "free", "d": "dee", "g": "gee", "k": "kay", "l": "el", "m": "em"}
_HOMOPHONES |= {"n": "and", "p": "pee", "s": "es", "v": "we", "x": "ex", "z": "zed", "i": "eye"}


@cache
def _engine(language: str) -> RbnfEngine:
    return RbnfEngine.for_language(language)


@cache
def in_words(number: int, language: str, purpose: FormatPurpose = FormatPurpose.CARDINAL) -> str:
    return _engine(language).format_number(number, purpose).text.replace("\u00ad", "")


class Values:
    """Each public method that needs only a language is a slot of the frames."""

    def __init__(self, fillers: Fillers, random: Random) -> None:
        self._fillers, self._random = fillers, random

    def phone(self, language: str) -> str:
        random = self._random
        if random.random() < (0.55 if language == "en" else 0.3):
            number = self.layout(_PHONES)
        else:
            number = self._fillers.faker(language).phone_number()
        if language == "en" and "x" not in number and random.random() < 0.08:
            number += self.layout(" ext. ###| x####|, ext ##| extension ###")
        return number

    def masked_phone(self, language: str) -> str:
        """Write a number so as to get it past a filter."""
        digits = self.layout("##########|07#########")
        if self._random.random() < 0.4:
            return self._one(" |.|-|_| . ").join(digits)
        share = self._random.choice((0.2, 0.5, 1))
        said = (in_words(int(d), language) if self._random.random() < share else d for d in digits)
        return self._one(" | |-|").join(said)

    def account(self, language: str) -> str:
        return self._code(language, _OWNERS)

    def _code(self, language: str, prefixes: str) -> str:
        random, draw = self._random, self._random.random()
        digits = "#" * random.choice((4, 5, 6, 6, 7, 7, 8, 8, 9, 9, 10, 10, 11, 12, 14, 16))
        if draw < 0.3:
            return self.layout(digits)
        if draw < 0.38:
            prefix = random.choice(prefixes.split()) + self._one("-|-|-||_|/|-20##-|-??-")
            return self.layout(prefix + digits[:9])
        if draw < 0.66:
            prefix = "?" * random.choice((1, 2, 2, 3, 3, 4)) + random.choice(("", "-", "-"))
            return self.layout(prefix + digits[:9] + self._one("|||||?|-##|??|-?"))
        if draw < 0.86:
            groups = ("##", "###", "###", "####", "####", "#####", "######", "??", "#?#", "20##")
            chosen = random.choices(groups, k=random.randint(2, 4))
            return self.layout(random.choice("---- ./").join([*chosen[1:], "###"]))
        if draw < 0.89:
            return self._fillers.iban(language)
        code = self.layout("*" * random.randint(5, 11) + "#")
        return code.lower() if draw > 0.98 else code

    def reference(self, language: str) -> str:
        code = self._code(language, _THINGS)
        return code if len(code) < 20 else self.layout("978-#-###-#####-#|1Z***#########")

    def national_id(self, language: str) -> str:
        draw = self._random.random()
        if draw < 0.25:
            return self._code(language, "DL ID LIC RN MD CERT TX CA NY")
        return self.layout(_NATIONAL_IDS) if draw < 0.6 else self._fillers.faker(language).ssn()

    def card(self, language: str) -> str:
        return self.layout(_CARDS)

    def digits(self, language: str) -> str:
        return self.layout("####|####|###")

    def pin(self, language: str) -> str:
        return self.layout("####|####|######|######|#####|### ###|########")

    def password(self, language: str) -> str:
        random, draw = self._random, self._random.random()
        words = [self._word(language) for _ in range(random.randint(3, 4))]
        if draw < 0.2:
            characters = string.ascii_letters + string.digits * 2 + "!#$%&*_@+^"
            return "".join(random.choices(characters, k=random.randint(7, 15))) + self.layout("#|?")
        if draw < 0.36:
            return random.choice(("-", " ", " ", "", ".", "_")).join(words)
        if draw < 0.39:
            return words[0]
        if draw < 0.42:
            return "".join(map(str.title, words)) + self.layout("|#|##!")
        if draw < 0.47:
            usual = "qwerty|letmein|Welcome|Passw0rd|abc|iloveyou|changeme|Summer|admin|P@ssword"
            stem = self._one(usual) if draw < 0.44 else self._fillers.given("en")
            return stem + self.layout("123|#|19##|20##!|@###|##$")
        first, second = (random.choice((str.title, str.title, str))(word) for word in words[:2])
        if draw < 0.56:
            first = first.translate(str.maketrans("aeos", "@30$"))
        middle = self._one("||||-|_|!|@|.") + random.choice(("", second))
        return first + middle + self.layout("#|##|###|20##|####") + self._one("|||!|!|$|#|x")

    def key_value(self, language: str) -> str:
        characters = self._random.choice((string.ascii_letters + string.digits, "0123456789abcdef"))
        body = "".join(self._random.choices(characters, k=self._random.choice((16, 20, 24, 32))))
        return self._one("|||sk-|key_|tok_") + body

    def person(self, language: str) -> tuple[str, str]:
        """Draw a given name and a surname that agree."""
        if language != "ru":
            return self._fillers.given(language), self._fillers.surname(language)
        faker, sex = self._fillers.faker(language), self._one("male|female")
        return getattr(faker, f"first_name_{sex}")(), getattr(faker, f"last_name_{sex}")()

    def username(self, language: str, person: tuple[str, str] | None = None) -> str:
        if language in ("ru", "zh"):
            language, person = "en", None
        given, surname = (re.sub(r"\W", "", fold(name)) for name in person or self.person(language))
        one, other = self._word(language), self._word("en")
        name = self._one(
            f"{given[:1]}{surname}|{given[:1]}{surname}|{given}{surname}|{surname}{given}|"
            f"{given}.{surname}|{given}_{surname}|{given}{surname[:1]}|{given}_{one}|{one}{other}|"
            f"{one.title()}{other.title()}|{one}_{other}|{given.title()}.{surname.title()}|"
            f"{given}#|{surname}#|{one}#|{given.title()}_{surname.title()}|xX{one.title()}Xx|"
            f"the_real_{given}|{one}-{other}|{given[:3]}{surname[:4]}|{surname}.{given[:1]}|"
            f"{given[:1]}_{surname}|its{given}|{one.title()}_{other.title()}|{given}.{one}s|"
            f"{given[:1]}{surname[:2]}###|{one.translate(str.maketrans('aeio', '4310'))}"
        )
        return self.layout(name + self._one("||||#|##|##|_##|19##|###"))

    def email(self, language: str, person: tuple[str, str] | None = None) -> str:
        word = self._word(language)
        host = self._one(f"gmail|gmail|yahoo|outlook|hotmail|icloud|aol|{word}|{word}|{word}-group")
        domain = self._one("com|com|com|com|org|net|co.uk|de|fr|edu|io|com.au|ca|ac.uk")
        return f"{self.username(language, person)}@{host}.{domain}"

    def masked_email(self, language: str) -> str:
        """Write an address so as to get it past a filter, or with a slip."""
        at, dot = self._one(
            " at / dot | [at] / [dot] |(at)/(dot)| AT / DOT | at /.|[at]/.| @ /.| @ / . |"
            " (at) /.|@/ dot |_at_/.|@/,|@ /."
        ).split("/")
        name, host = self.email(language).split("@")
        return (name.replace(".", dot) if "dot" in dot else name) + at + host.replace(".", dot)

    def device(self, language: str) -> str:
        if self._random.random() < 0.6:
            return self._code(language, "SN DEV PM SER ICD")
        return self.layout("35#############|**:**:**:**:**:**|???######?|?##*****??*#")

    def vehicle(self, language: str) -> str:
        if self._random.random() < 0.5:
            return self.layout(_PLATES)
        return self._fillers.faker(language).license_plate()

    def postcode(self, language: str) -> str:
        if language == "en":
            return self.layout(_POSTCODES)
        return self._fillers.faker(language).postcode()

    def street(self, language: str) -> str:
        if language != "en" or self._random.random() < 0.4:
            return self._fillers.street(language)
        name = self._one(f"{self._fillers.surname('en')}|{self._word('en').title()}")
        name = self._random.choice((name, self._random.choice(_STREET_NAMES.split())))
        number = self.layout("#|##|##|###|###|####|##?|1####|#/##|##-##").lstrip("0/-") or "1"
        if self._random.random() < 0.2:
            return self.layout(
                f"Flat #?, {number} {name} Road|{number} The {name}s|{number} County Road ###|"
                f"{name} Cottage, {self._word('en').title()} Lane|PO Box ####|{number} {name}|"
                f"Unit ##, {number} {name} Street|{number} Old {name} Highway|RR # Box ###|"
                f"Plot ##, Sector #, {name} Nagar|Blk ### {name} Ave #|{number} Calle {name}|"
                f"Apartment ##, {name} House|{number} W ##th St|{number} {name} Ave NW|"
                f"H.No. #-##, {name} Colony|Lot ##, {number} State Route ##|{number} Upper {name}"
            )
        side, unit = (
            self._one("||||||N |West |S. "),
            self.layout("|||||, Apt #?| Suite ###|, Unit #| Apt. ###|||, 2nd floor"),
        )
        return f"{number} {side}{name} {self._random.choice(_STREET_TYPES.split())}{unit}"

    def address(self, language: str) -> str:
        if self._random.random() < 0.5 or language in ("ru", "zh"):
            return self._fillers.address(language)
        town, code = self._fillers.met(language, PLACE), self.postcode(language)
        state = self._random.choice(_STATES.split())
        english = f"{town}|{town}, {state} {code}|{town}, {state}|{town} {code}|{town}, {code}|"
        english += f"{town} {self.layout('NSW 2###|VIC 3###|- ######|####|QLD 4###')}"
        rest = self._one(english if language == "en" else f"{code} {town}|{code} {town}|{town}")
        return self.street(language) + self._one(", |, |, | |\n") + rest

    def hospital(self, language: str) -> str:
        fillers = self._fillers
        names = fillers.met(language, PLACE), fillers.surname(language), fillers.given(language)
        name = names[0] if language in ("ru", "zh") else self._random.choice((names[0], *names))
        return self._one(_HOSPITALS[language]).format(name)

    def org(self, language: str) -> str:
        return self._fillers.rare(language, ORGANISATION)

    def place(self, language: str) -> str:
        return self._fillers.rare(language, PLACE)

    def age(self, language: str) -> str:
        return str(self._random.randint(2, 104))

    def spoken_age(self, language: str) -> str:
        return in_words(self._random.randint(2, 99), language).replace("-", self._one("-| "))

    def birth_year(self, language: str) -> str:
        return str(self._random.randint(1925, 2015))

    def birth_date(self, language: str, *, is_spoken: bool = False) -> str:
        last = self._random.choice((2005, 2005, 2030))
        return self._date(language, self._random.randint(1925, last), is_spoken)

    def date(self, language: str, *, is_spoken: bool = False) -> str:
        first = self._random.choice((2010, 2010, 1995, 1960))
        return self._date(language, self._random.randint(first, 2032), is_spoken)

    def month(self, language: str) -> str:
        name, year = self._random.choice(MONTHS[language].split()), self._random.randint(1990, 2030)
        if language == "zh":
            return f"{year}年{name}"
        return self._one(f"{name} {year}|{name} {year}|{name}|{self._random.randint(1, 12)}/{year}")

    def iso_date(self, language: str) -> str:
        random = self._random
        return f"{random.randint(2004, 2030)}-{random.randint(1, 12):02}-{random.randint(1, 28):02}"

    def clock(self, language: str) -> str:
        return ":".join(f"{self._random.randrange(limit):02}" for limit in (24, 60, 60))

    def few(self, language: str) -> str:
        return str(self._random.randint(2, self._random.choice((9, 9, 30))))

    def time(self, language: str) -> str:
        return f"{self._random.randrange(24):02}:{self.layout('00|30|1#|4#:2#')}"

    def quantity(self, language: str) -> str:
        number = self._random.randrange(10 ** self._random.choice((2, 3, 4, 4, 5, 5, 6, 6, 7)))
        grouped = f"{number:,}".replace(",", "," if language in ("en", "zh") else self._one(".| "))
        return self._one(f"{number}|{number}|{number}|{grouped}|{number}.{number % 97:02}")

    def big(self, language: str) -> str:
        return str(self._random.randrange(10 ** self._random.randint(5, 13)))

    def acronym(self, language: str) -> str:
        return self.layout("???|???|????|??")

    def spoken_amount(self, language: str) -> str:
        return in_words(self._random.randrange(10 ** self._random.randint(1, 4)), language)

    def setting(self, language: str) -> str:
        return self._one(f"{self._word(language)}|{self._word(language).title()}|N/A|none")

    def version(self, language: str) -> str:
        return self.layout("#.#.#|v#.##.#|##.#.#####.####|#.#.#-rc#|20##.##.#")

    def hash(self, language: str) -> str:
        return f"{self._random.getrandbits(128):032x}"[: self._random.choice((7, 8, 12, 32))]

    def uuid(self, language: str) -> str:
        return self._fillers.faker("en").uuid4()

    def ip(self, language: str) -> str:
        return ".".join(str(self._random.randrange(256)) for _ in range(4))

    def url(self, language: str) -> str:
        return f"https://{self._word('en')}.com/{self._word('en')}/{self.layout('#####|v#|****')}"

    def spelled(self, language: str) -> str:
        name = self._random.choice((self._fillers.surname, self._fillers.given))(language)
        return self.spell(name, language)

    def spell(self, name: str, language: str) -> str:
        letters = re.sub(r"\W", "", name)
        if self._random.random() < 0.3:
            return self._one("-|-|. |, | ").join(letters.upper())
        return " ".join(self._letters(letters.lower(), language))

    def speak(self, value: str, language: str) -> str:
        """Write a code as speech recognition does: in words, or split at random."""
        random = self._random
        style = random.choice(("digits", "digits", "pairs", "mixed", "split", "split"))
        signs = dict(zip("@.-_", _SIGNS[language].split(), strict=True))
        is_address = "@" in value
        said: list[str] = []
        for run in re.findall(r"[0-9]+|[^\W\d_]+|\S", value):
            if run.isdecimal():
                said += self._numbers(run, language, style)
            elif run.isalpha() and (len(run) < 4 or run.isupper()) and not is_address:
                said += self._letters(run.lower(), language)
            elif run.isalpha() and is_address and not said and random.random() < 0.3:
                # The name is spelled, or heard as two words.
                cut = random.randint(1, len(run))
                said += list(run) if random.random() < 0.5 else f"{run[:cut]} {run[cut:]}".split()
            elif run.isalpha():
                said.append(run)
            elif run in signs and (is_address or random.random() < 0.15):
                said.append(signs[run])
        if len(said) > 3 and language == "en" and random.random() < 0.2:
            at = random.randrange(1, len(said) - 1)
            again = said[at - 1]
            said.insert(
                at, self._one(f"uh|um|and then|er|uh|{again}|sorry {again}|no {again}|yeah")
            )
        if language == "zh":
            return "".join(said)
        pause = 0.25 if random.random() < 0.2 else 0
        words = [word + "," * (random.random() < pause) for word in said[:-1]]
        return " ".join([*words, *said[-1:]]) or value

    def misread(self, text: str) -> str:
        """Confuse some characters as OCR does."""
        return "".join(_MISREAD.get(c, c) if self._random.random() < 0.2 else c for c in text)

    def mistype(self, text: str) -> str:
        """Drop, double or swap a letter in some words."""

        def slip(word: re.Match[str]) -> str:
            if self._random.random() > 0.15:
                return word[0]
            at = self._random.randrange(1, len(word[0]) - 1)
            head, one, other, tail = word[0][:at], word[0][at], word[0][at + 1], word[0][at + 2 :]
            return head + self._random.choice((other, other + one, one + one + other)) + tail

        return re.sub(r"[a-zà-ÿа-я]{4,}", slip, text)

    def _numbers(self, digits: str, language: str, style: str) -> list[str]:
        random, said = self._random, []
        zero = self._one("zero|oh") if language == "en" else in_words(0, language)
        while digits:
            sizes = {"digits": (1,), "pairs": (2, 2, 2, 3)}.get(style, (1, 1, 1, 2, 3, 4))
            size = random.choice(sizes) if digits[0] != "0" or style == "split" else 1
            if language == "en" and digits[:2] == digits[0] * 2 and random.random() < 0.3:
                is_triple = digits[:3] == digits[0] * 3
                said.append("triple" if is_triple else "double")
                digits, size = digits[1 + is_triple :], 1
            group, digits = digits[:size], digits[size:]
            if style == "split" or (style == "mixed" and (len(group) > 2 or random.random() < 0.5)):
                said.append(self._misheard(group, language))
            else:
                said.append(in_words(int(group), language) if int(group) else zero)
        return said

    def _letters(self, letters: str, language: str) -> Sequence[str]:
        draw = self._random.random()
        if draw < 0.2:
            return [letters if draw < 0.13 else letters.upper()]
        if draw < 0.32 and language == "en" and letters.isascii() and letters.isalpha():
            form = self._one("{1}|{0} for {1}|{0} as in {1}")
            words = _ALPHABET.split()
            return [
                form.format(c, words[ord(c) - ord("a")]) if self._random.random() < 0.6 else c
                for c in letters
            ]
        return [c.upper() if draw > 0.7 else self._misheard(c, language) for c in letters]

    def _misheard(self, sign: str, language: str) -> str:
        is_misheard = language == "en" and self._random.random() < 0.15
        return _HOMOPHONES.get(sign, sign) if is_misheard else sign

    def _date(self, language: str, year: int, is_spoken: bool) -> str:
        random = self._random
        day, month = random.randint(1, 31), random.randint(1, 12)
        name = MONTHS[language].split()[month - 1]
        ending = "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
        parts = {"d": day, "dd": f"{day:02}", "m": month, "mm": f"{month:02}", "y": year}
        parts |= {"yy": f"{year % 100:02}", "M": name, "b": name[:3], "D": f"{day}{ending}"}
        layouts = _SPOKEN_DATES if is_spoken else _WRITTEN_DATES
        layout = self._one(layouts.get(language, layouts[""]))
        if not is_spoken:
            return (self._one(_NUMERIC_DATES) if random.random() < 0.5 else layout).format(**parts)
        if language != "en" or random.random() < 0.6:
            parts["D"] = in_words(day, language, FormatPurpose.ORDINAL)
            parts |= {"d": in_words(day, language), "m": in_words(month, language)}
        if random.random() < 0.6:
            parts["y"] = in_words(year, language, FormatPurpose.YEAR)
            zero = "oh " if language == "en" and year % 100 < 10 else ""
            parts["yy"] = zero + in_words(year % 100, language)
        elif random.random() < 0.2:
            parts["y"] = f"{year // 100} {year % 100:02}"
        return layout.format(**parts).replace("-", self._one(" | |-"))

    def _word(self, language: str) -> str:
        return self._fillers.met("en" if language in ("ru", "zh") else language, "word")

    def _one(self, choices: str) -> str:
        return self._random.choice(choices.split("|"))

    def layout(self, layouts: str) -> str:
        sets = {"#": string.digits, "?": string.ascii_uppercase}
        sets["*"] = string.digits * 2 + string.ascii_uppercase
        return "".join(self._random.choice(sets.get(c, c)) for c in self._one(layouts))
