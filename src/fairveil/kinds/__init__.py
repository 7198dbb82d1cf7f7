"""The kinds of identifier. Each has a module that says how to find, compare and replace it."""

from collections.abc import Iterable
from importlib import import_module

from fairveil.errors import FairveilError
from fairveil.kinds.common import spoken
from fairveil.kinds.common.spelling import compact
from fairveil.kinds.common.vocabulary import by_language
from fairveil.kinds.kind import Kind
from fairveil.text.spans import PERSON

__all__ = [
    "DEFAULT_KINDS",
    "KINDS",
    "Kind",
    "normalize",
    "placeholder",
    "priority_of",
    "resolve_kinds",
    "resolve_regions",
]

# Each module has the name of its kind. Summaries list the kinds in this order.
_MODULES = """person email phone iban card national_id address birth_date account secret username
    ip url handle date place organisation"""
KINDS: dict[str, Kind] = {
    name: import_module(f"fairveil.kinds.{name}").KIND for name in _MODULES.split()
}
DEFAULT_KINDS = tuple(name for name, kind in KINDS.items() if kind.is_default)
_GROUPS = {"default": DEFAULT_KINDS, "all": tuple(KINDS)}
_USERS_PRIORITY = 100
# Users could name a pattern so before these kinds existed. Such a pattern takes the kind's place.
_NEWER = ("secret", "username", "date", "place", "organisation")


def resolve_kinds(kinds: str | Iterable[str] | None, own: Iterable[str] = ()) -> tuple[str, ...]:
    """Return the built-in kinds chosen, in their usual order, and then all of the user's own."""
    own = tuple(own)
    taken = {placeholder(kind) for kind in own}
    built_in = [name for name in KINDS if name not in _NEWER or placeholder(name) not in taken]
    if len({placeholder(kind) for kind in (*built_in, *own)}) < len(built_in) + len(own):
        raise FairveilError("Give each pattern a name unlike the others and the built-in kinds.")
    names = {_spelled(name) for name in _listed("default" if kinds is None else kinds)}
    chosen = {kind for name in names for kind in _GROUPS.get(name, (name,))}
    if not (chosen or own) or not chosen.issubset([*KINDS, *map(_spelled, own)]):
        raise FairveilError(f"The kinds must be among: {', '.join([*built_in, *own, *_GROUPS])}.")
    return (*[kind for kind in built_in if kind in chosen], *own)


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
