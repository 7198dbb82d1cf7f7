"""Names of people, places and organisations. The detectors find them.

People are linked and renamed in `fairveil.replace`.
"""

import re

from fairveil.kinds.common.vocabulary import UNSPACED, pattern, spellings
from fairveil.kinds.kind import Kind, Request
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import HOSPITAL, ORGANISATION, PERSON, PLACE
from fairveil.text.words import fold

_PIECE = pattern(rf"\d+|(?:[^\W\d_{UNSPACED}][\u0300-\u036f]*)+|[{UNSPACED}]+")


def _rename(request: Request, *common: str) -> str:
    """Give a new name to each word that is not in the ``common`` lists: "Lake Wilson"."""
    kept = spellings("address.particles", *common)
    if all(fold(word) in kept for word in _PIECE.findall(request.written)):
        kept = {}

    def replace(piece: re.Match[str]) -> str:
        if (old := piece[0]).isdecimal():
            return request.random.like(old)
        if (word := fold(old)) in kept:
            return old
        # A script without blanks joins the common word to the name: "北京市".
        ends = (old[at:] for at in range(1, len(old)) if old[0] >= UNSPACED[0])
        ending = next(filter(kept.__contains__, ends), "")
        name = request.aliases.place(word.removesuffix(ending))
        return recase(name, casing_of(old)) + ending

    return _PIECE.sub(replace, request.written)


PLACE_KIND = Kind(
    name=PLACE,
    summary="Towns, regions and countries",
    priority=15,
    is_default=False,
    stand_in=lambda request: _rename(request, "names.places", "address.compass"),
)
ORGANISATION_KIND = Kind(
    name=ORGANISATION,
    summary="Companies and institutions",
    priority=10,
    is_default=False,
    stand_in=lambda request: _rename(request, "names.organisations"),
)
HOSPITAL_KIND = Kind(
    name=HOSPITAL,
    summary="Hospitals, clinics and practices",
    priority=17,
    is_default=False,
    stand_in=ORGANISATION_KIND.stand_in,
)
PERSON_KIND = Kind(name=PERSON, summary="People's names", priority=20)
