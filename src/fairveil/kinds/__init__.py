"""The kinds of identifier. Each says how it is found, compared and replaced."""

from collections.abc import Iterable

from fairveil.errors import FairveilError
from fairveil.kinds import (
    address,
    banking,
    birth_date,
    dates,
    email,
    names,
    national_id,
    online,
    person_key,
    phone,
    secret,
    tracking,
    username,
)
from fairveil.kinds.common import spoken
from fairveil.kinds.common.spelling import compact
from fairveil.kinds.common.vocabulary import by_language
from fairveil.text.spans import OTHER_ID, PERSON

# Summaries list the kinds in this order.
KINDS = {
    kind.name: kind
    for kind in (
        names.PERSON_KIND,
        email.KIND,
        phone.KIND,
        banking.IBAN_KIND,
        banking.CARD_KIND,
        national_id.KIND,
        address.KIND,
        birth_date.KIND,
        banking.ACCOUNT_KIND,
        secret.KIND,
        username.KIND,
        person_key.KIND,
        online.IP_KIND,
        tracking.COORDINATES_KIND,
        tracking.DEVICE_KIND,
        tracking.VEHICLE_KIND,
        online.URL_KIND,
        online.HANDLE_KIND,
        dates.KIND,
        dates.AGE_KIND,
        names.PLACE_KIND,
        names.ORGANISATION_KIND,
        names.HOSPITAL_KIND,
        tracking.OTHER_ID_KIND,
    )
}
DEFAULT_KINDS = tuple(name for name, kind in KINDS.items() if kind.is_default)
_GROUPS = {"default": DEFAULT_KINDS, "all": tuple(name for name in KINDS if name != OTHER_ID)}
_USERS_PRIORITY = 100


def resolve_kinds(kinds: str | Iterable[str] | None, own: Iterable[str] = ()) -> tuple[str, ...]:
    """Return the built-in kinds chosen, in their usual order, and then all of the user's own."""
    own = tuple(own)
    if len({placeholder(kind) for kind in (*KINDS, *own)}) < len(KINDS) + len(own):
        raise FairveilError("Give each pattern a name unlike the others and the built-in kinds.")
    given = map(_spelled, _listed("default" if kinds is None else kinds))
    chosen = {kind for name in given for kind in _GROUPS.get(name, (name,))}
    if not (chosen or own) or not chosen.issubset([*KINDS, *map(_spelled, own)]):
        raise FairveilError(f"The kinds must be among: {', '.join([*KINDS, *own, *_GROUPS])}.")
    return (*[kind for kind in KINDS if kind in chosen], *own)


def resolve_regions(region: str | Iterable[str] | None, locale: str) -> tuple[str, ...]:
    """Return the countries whose national phone numbers are read, the likeliest first."""
    if not (codes := [code.upper() for code in _listed(region or ())]):
        languages = by_language()
        return tuple(languages.get(locale, next(iter(languages.values())))["regions"])
    from phonenumbers import SUPPORTED_REGIONS

    regions = tuple(dict.fromkeys(["GB" if code == "UK" else code for code in codes]))
    if not SUPPORTED_REGIONS.issuperset(regions):
        raise FairveilError("A region must be a two-letter country code, such as FR, GB or US.")
    return regions


def priority_of(kind: str) -> int:
    """Return the kind's priority. A user's own kind is above all the built-in ones."""
    return KINDS[kind].priority if kind in KINDS else _USERS_PRIORITY


def placeholder(kind: str) -> str:
    """Return the word that stands for ``kind``. It never ends in a digit, as numbers follow it."""
    name = "NAME" if kind == PERSON else "".join(filter(str.isalnum, kind)).upper()
    return f"ENT{name}_" if name[-1].isdecimal() else f"ENT{name}"


def normalize(kind: str, written: str, regions: tuple[str, ...]) -> str:
    """Return one spelling for all: "06 12 34 56 78" and "+33612345678" have the same."""
    value = ""
    if known := KINDS.get(kind):
        written = spoken.to_digits(written) if known.is_number else written
        value = known.normalize(written, regions) if known.normalize else ""
    return value or compact(written) or written


def _spelled(name: str) -> str:
    return name.lower().replace("-", "_")


def _listed(values: str | Iterable[str]) -> list[str]:
    lists = [values] if isinstance(values, str) else values
    return [name for listed in lists for name in str(listed).replace(",", " ").split()]
