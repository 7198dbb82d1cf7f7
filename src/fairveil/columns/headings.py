"""Tell from its heading whether a column holds people's names, or numbers that identify them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from fairveil.columns.kind_headings import HEADINGS
from fairveil.records import NameRole
from fairveil.text import spans
from fairveil.text.words import fold

# Spelled without case, accents or spaces: "Nom de famille" is "nomdefamille".
_GIVEN = """firstname givenname forename middlename christianname preferredname nickname fname
    namefirst namegiven namemiddle prenom vorname rufname primernombre segundonombre
    nombredepila voornaam"""
_FAMILY = """lastname familyname surname maidenname lname namelast namefamily nomdefamille
    nomfamille nomdenaissance nomdejeunefille nomdusage patronyme nachname familienname
    geburtsname zuname apellido apellidopaterno apellidomaterno achternaam cognome sobrenome"""
_FULL = """fullname namefull realname nomcomplet nomprenom nometprenom prenomnom prenometnom
    nombrecompleto nombreyapellido vollername vollstandigername vorundnachname
    firstandlastname firstlastname"""
_ROLES: dict[str, NameRole] = {
    **dict.fromkeys(_GIVEN.split(), "given"),
    **dict.fromkeys(_FAMILY.split(), "family"),
    **dict.fromkeys(_FULL.split(), "full"),
}
_NAME = frozenset(["name", "nom", "nombre", "naam"])
_PEOPLE = frozenset(
    """accountholder actor advisor agent applicant assignee attendee author beneficiary borrower
    buyer caller candidate cardholder child claimant client contact cust customer defendant
    director doctor driver employee father guardian guest holder husband instructor interviewee
    interviewer kin manager member mother nurse owner parent participant passenger patient payee
    people person physician plaintiff player recipient reporter requester respondent reviewer sender
    speaker spouse staff student subscriber supervisor teacher tenant victim visitor wife witness
    your auteur beneficiaire destinataire eleve employe expediteur personne salarie titulaire
    absender autor empfanger kunde kunden mitarbeiter patienten cliente empleado paciente persona
    titular""".split()
)
_THINGS = frozenset(
    """app brand business category city class color column company country domain file font group
    host item language model org organisation organization package plant product project repo
    repository species store table team""".split()
)
# Words that leave a heading's meaning as it is: "nom du client", "first_name_value".
_FILLERS = frozenset("of the s du de del des la le l value raw".split())
_WORDY_KINDS = (spans.EMAIL, spans.IP, spans.URL, spans.HANDLE)
_BIRTHS = HEADINGS[spans.BIRTH_DATE]
_NUMBERED = frozenset(["contact", "national", "tax", "numero"]).union(
    *(words for kind, words in HEADINGS.items() if kind not in _WORDY_KINDS)
)
# These may follow the telling word: "card_last4", "phone_home".
_ENDINGS = frozenset("no nr num number id code last line home work billing shipping value".split())
_DONE_BY = frozenset(
    """approved assigned closed created edited handled modified opened owned reported requested
    resolved reviewed signed submitted updated""".split()
)
_MEASURES = frozenset(
    """time timestamp ts date datetime at utc epoch created updated modified year duration ms
    second amount price cost total sum balance revenue count size byte length view like follower
    population score seed offset start end""".split()
)
_WORD = re.compile(r"[A-ZÀ-Þ]+(?![a-zß-ÿ])|[^\W\d_][^\W\d_A-ZÀ-Þ]*")
_MESSAGE = re.compile(
    r"(?i)(?:\]\.(?:content|text|message|body|value|utterance)"
    r"|(?:messages|turns|dialog|dialogue|conversation|utterances)\[\d+\])\Z"
)
_ACCENT = re.compile("[\u0300-\u036f]")


def heading_words(heading: str) -> list[str]:
    """Split "firstName", "FIRST_NAME" or "First name 2" into ``["first", "name"]``."""
    return [fold(word) for word in _WORD.findall(_ACCENT.sub("", heading))]


@lru_cache(maxsize=4096)
def name_heading(path: tuple[str, ...]) -> tuple[str, NameRole] | None:
    """Return the end of ``path`` that marks it as names, and the role that it gives them."""
    keys = _keys(path)
    for heading in (".".join(keys[-1:]), ".".join(keys[-2:])):
        if role := _role(heading_words(heading)):
            is_thing = len(keys) > 1 and _is_one_of("".join(heading_words(keys[-2])), _THINGS)
            return None if is_thing and role == "full" else (heading, role)
    return None


@lru_cache(maxsize=4096)
def heads_people(column: str) -> bool:
    """Tell whether a column such as "Requester" or "closed_by" holds people, by name or not."""
    words = heading_words(column.rpartition(".")[2])
    if len(words) == 2:
        return words == ["assigned", "to"] or (words[0] in _DONE_BY and words[1] == "by")
    # Categories have parents too.
    return len(words) == 1 and _is_one_of(words[0], _PEOPLE - {"parent", "child"})


@lru_cache(maxsize=4096)
def heads_numbers(path: tuple[str, ...]) -> bool:
    """Tell whether even a short number at ``path`` may identify someone, as under "zip".

    The heading must end in what tells so: "account_income" and "street_width" do not.
    """
    words = [word for key in _keys(path)[-2:] for word in heading_words(key)]
    while not any(_is_one_of("".join(words[-size:]), _NUMBERED) for size in (1, 2, 3)):
        if not words or words.pop() not in _ENDINGS:
            return False
    return True


@lru_cache(maxsize=4096)
def is_message(column: str) -> bool:
    """Tell whether a column such as "messages[3].content" is a turn of a chat."""
    return _MESSAGE.search(column) is not None


def heads_births(path: tuple[str, ...]) -> bool:
    """Tell whether a date at ``path`` is a date of birth."""
    return not _BIRTHS.isdisjoint(_last_words(path))


@lru_cache(maxsize=4096)
def least_identifier(path: tuple[str, ...]) -> float:
    """Return the smallest whole number that may identify someone at ``path``."""
    words = _last_words(path)
    if words and _is_one_of(words[-1], _MEASURES) and not heads_births(path):
        return math.inf
    return 100 if heads_numbers(path) else 1_000_000


@lru_cache(maxsize=4096)
def _last_words(path: tuple[str, ...]) -> tuple[str, ...]:
    """Return the words of the last two keys: first run together in threes and twos, then alone."""
    words = [word for key in _keys(path)[-2:] for word in heading_words(key)]
    runs = (words[at : at + size] for size in (3, 2, 1) for at in range(len(words) - size + 1))
    return tuple(map("".join, runs))


def _keys(path: tuple[str, ...]) -> list[str]:
    """Leave out keys such as "0", which are row numbers in pandas' default JSON."""
    return [key for key in path if any(map(str.isalpha, key))]


def _role(words: Sequence[str]) -> NameRole | None:
    meaningful = [word for word in words if word not in _FILLERS]
    for spelling in (words, meaningful):
        # The longest ending decides: "nom et prénom" is more than "prénom".
        for start in range(max(0, len(spelling) - 4), len(spelling)):
            ending = "".join(spelling[start:])
            if role := _ROLES.get(ending) or _ROLES.get(ending.removesuffix("s")):
                is_thing = start > 0 and spelling[start - 1] in _THINGS
                return None if is_thing else role
    if len(meaningful) > 1 and _is_one_of(meaningful[-1], _PEOPLE):
        first = "".join(meaningful[:-1])
        # In French, "nombre de clients" is a count; such cells are numbers and never fields.
        return "full" if first in _NAME else _ROLES.get(first)
    return _owners_role(meaningful)


def _owners_role(words: Sequence[str]) -> NameRole | None:
    """Read "customer_name", "customers.name", "Kundenname" or "CUSTOMERFIRSTNAME"."""
    for spelled in ("".join(words[-1:]), "".join(words[-2:])):
        for split in range(3, min(len(spelled), 16)):
            if _is_one_of(spelled[:split], _PEOPLE):
                rest = spelled[split:].removesuffix("s")
                if role := "full" if rest in _NAME else _ROLES.get(rest):
                    return role
    return None


def _is_one_of(word: str, nouns: frozenset[str]) -> bool:
    return word in nouns or word.removesuffix("s") in nouns
