"""What e-mail addresses, links and user names share: logins made of names, and domains."""

import re
from collections.abc import Container

from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Request
from fairveil.text.casing import casing_of, recase
from fairveil.text.words import fold

# Stand-ins keep these words, so a change to the list would change them under the same key.
ROLES = frozenset(
    """accounting accounts accueil admin administration agence agency alert alerts assistance bank
    banque billing branch bureau careers care claims client clientele clients commercial
    communication compliance comptabilite compta conseiller contact courrier customer customers
    desk direction dpo email enquiries facturation feedback finance fraud fraude hello help
    helpdesk hr info infos inquiries invoices jobs legal mail mailer marketing news newsletter no
    noreply notification notifications office orders pas postmaster press presse privacy
    reclamation reclamations recrutement relation repondre reply rh sales sav secretariat security
    securite service services support team test user webmaster""".split()
)
RUN = pattern(r"\d+|[^\W\d_]+(?:'[^\W\d_]+)?")
# RFC 2606 keeps these for examples.
_DOMAINS = ("example.com", "example.org", "example.net")
_SUBDOMAIN_LETTERS = "bcdfghjklmnpqrstvwxz"


def new_domain(request: Request, host: str) -> str:
    """Across a dataset three domains would merge too many addresses, so each gets a subdomain."""
    host = host.lower()
    random = request.random_for(f"domain:{host}")
    domain = random.choice([domain for domain in _DOMAINS if not host.endswith(domain)])
    subdomain = "".join([random.choice(_SUBDOMAIN_LETTERS) for _ in range(6)])
    return f"{subdomain}.{domain}" if request.is_shared else domain


def new_login(request: Request, written: str, kept: Container[str] = ()) -> str:
    """Replace the digits, and each name with its bearer's stand-in."""

    def replace(run: re.Match[str]) -> str:
        if (old := run[0]).isdecimal():
            return request.random.like(old)
        word = fold(old).replace("'", "")
        if word in kept and not request.aliases.is_theirs(word):
            return old
        pieces = []
        for part, new in request.aliases.split(word):
            at = word.index(part) if len(old) == len(word) else 0
            pieces.append(recase(fold(new).title(), casing_of(old[at : at + len(part)])))
        return "".join(pieces)

    return RUN.sub(replace, written)


def extra_digits(request: Request) -> str:
    """The names in a login are settled, so only digits can tell two stand-ins apart."""
    return request.random.digits(2 + request.attempt // 4) if request.attempt > 2 else ""
