"""Read what a column's heading says of its cells, and a chat's question of its answer."""

import re
from functools import lru_cache

from fairveil.columns.headings import heading_words
from fairveil.columns.kind_headings import HEADINGS
from fairveil.detect.patterns.cue_words import OTHER
from fairveil.detect.patterns.cues import Cue
from fairveil.text import spans

# A heading takes the first kind that one of its words, or a few neighbours run together, names.
_OTHERS = "order invoice ref reference ticket tracking transaction txn sku commande facture dossier"
_WORDS = {**HEADINGS, OTHER: frozenset(_OTHERS.split())}
# These make a heading about something else: "account_balance", "type_carte", "address_city".
_ASPECTS = frozenset(
    """amount balance limit fee fees price total count type status name holder date time timestamp
    created updated opened expiry expiration exp age brand model verified city state country place
    mac wallet notes comment description text manager montant solde plafond frais prix nombre statut
    nom titulaire ouverture ville pays lieu commune departement commentaire weight rate
    income salary revenue spend width calls sessions""".split()
)
_KEYS = frozenset("id uuid key index code".split())
_LONGEST = 200
# What a message ends by asking for. "To your account" asks for an amount.
_ASKED = re.compile(
    r"(?i)(?<!to )(?<!\bin )(?<!\bon )(?<!from )(?<!sur )\b(?:your|the|votre|vos|ton|ta|le|la) "
    r"((?:(?!(?:to|in|on|from|sur) )[\w'’-]++ ){0,4}?[\w'’-]++)"
    r"(?:,? (?:please|svp|s['’]il vous pla[iî]t))?\s*+[?:.]\s*+\Z"
)


@lru_cache(maxsize=4096)
def heading_cue(column: str) -> Cue:
    """``column`` may be a path, whose last two keys count: "contacts[0].phone.number"."""
    keys = [words for key in column[-_LONGEST:].split(".") if (words := heading_words(key))]
    if not keys:
        return Cue()
    words = keys[-1]
    if words == ["contact"]:
        return Cue(spans.PHONE)
    if len(keys) > 1 and words[0] in ("number", "numero", "value", "line", "home", "work"):
        words = keys[-2] + words
    spellings = {"".join(words[at : at + size]) for at in range(len(words)) for size in (1, 2, 3)}
    kind = next((kind for kind, known in _WORDS.items() if not known.isdisjoint(spellings)), "")
    aspects = _ASPECTS.intersection(words) - ({"date"} if kind == spans.BIRTH_DATE else set())
    if kind == spans.HANDLE or words == ["street", "name"]:
        aspects -= {"name"}
    if aspects or ("id" in words and kind in (spans.ADDRESS, spans.PHONE, spans.CARD)):
        return Cue(OTHER)
    if not kind and _KEYS.intersection(words):
        return Cue(OTHER)
    return Cue(kind, is_direct=bool(kind))


def question_cue(message: str) -> Cue:
    """Return what "And your account number?" announces of the next message."""
    asked = _ASKED.search(message, max(0, len(message) - _LONGEST))
    cue = heading_cue(asked[1]) if asked else Cue()
    return cue if cue.is_direct else Cue()
