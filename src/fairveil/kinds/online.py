"""Links, @names and IP addresses, and the logins and domains in their stand-ins."""

import dataclasses
import ipaddress
import re
from collections.abc import Container, Iterator

from fairveil.kinds.common.passage import DIGIT, Passage
from fairveil.kinds.common.spelling import overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.casing import casing_of, recase
from fairveil.text.spans import HANDLE, IP, URL, USERNAME, Span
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


_PLAIN = r"[^\s<>\"\0()\[\]]"
_REST = rf"(?:{_PLAIN}|\({_PLAIN}{{0,99}}\)|\[{_PLAIN}{{0,99}}\])"
_URL = pattern(
    rf"(?i)(?:(?:https?|ftp)://|www\.)[^\W_]{_REST}*+"
    r"|(?<![\w@.-])(?:[a-z0-9][a-z0-9-]{0,62}+\.){1,6}"
    r"(?-i:com|net|org|gov|edu|info|io|fr|uk|eu|lu|ch|nl|ru|cn|(?:be|ca|de|es|it|pt|ly|me|co)(?=/))"
    rf"(?![\w@-]|\.?\w*@)(?:[/?]{_REST}*+)?"
)
_HINT = pattern(r"://|\.[A-Za-z0-9]")
_PARTS = pattern(r"(?is)((?:\w+://)?(?:www\.)?)([^/?#]*)(.*)")
_PATH_WORDS = ROLES | frozenset(
    """about account article asp aspx blog com de docs download en file files fr gif home htm html
    id in index jpg login name page pdf people php png post profile q ref search status users view
    www""".split()
)


def _find_urls(passage: Passage) -> Iterator[Span]:
    for match in _URL.finditer(passage.whole) if _HINT.search(passage.whole) else ():
        url = match[0].rstrip(".,;:!?'*")
        if "//" in url or not passage.is_code(match.start()):
            yield Span(match.start(), match.start() + len(url), URL, 0.99 if "//" in url else 0.8)


def _normalize_url(written: str, regions: tuple[str, ...]) -> str:
    return re.sub(r"\A(?:\w+://)?(?:www\.)?", "", fold(written)).rstrip("/")


def _new_url(request: Request) -> str:
    [(scheme, host, path)] = _PARTS.findall(plain(request.written))[:1]
    digits = extra_digits(request)

    def replace(run: re.Match[str]) -> str:
        if (word := fold(run[0])) in _PATH_WORDS and not request.aliases.is_theirs(word):
            return run[0]
        if request.aliases.is_name(word):
            return new_login(request, run[0], _PATH_WORDS)
        return overwrite(run[0], request.random.like(run[0]))

    new = f"{scheme}{new_domain(request, host)}{RUN.sub(replace, path)}"
    return f"{new.rstrip('/')}/{digits}" if digits else new


_HANDLE = pattern(r"(?<![\w@.])@[0-9_]{0,30}+[^\W\d_](?:\w|[.-](?=\w)){1,63}+")
_CELL = pattern(r"\s*+([\w.-]{2,64})\s*")


def _find_handles(passage: Passage) -> Iterator[Span]:
    is_labelled = passage.label.kind in (HANDLE, USERNAME) and not passage.label.is_question
    if is_labelled and (cell := _CELL.fullmatch(passage.text)):
        yield Span(*cell.span(1), HANDLE, 0.9)
    elif "@" in passage.text:
        for match in _HANDLE.finditer(passage.text):
            if not passage.is_code(match.start() + 1):
                yield Span(*match.span(), HANDLE, 0.9)


def normalize_login(written: str, regions: tuple[str, ...]) -> str:
    return plain(written).lower().removeprefix("@")


def new_handle(request: Request) -> str:
    """A user name is drawn as a handle, so that "@ann42" and "ann42" get the same digits."""
    request = dataclasses.replace(request, kind=HANDLE)
    digits = extra_digits(request)
    return new_login(request, plain(request.written)) + digits


_IPV4 = pattern(r"(?<![0-9])(?<![0-9]\.)(?:[0-9]{1,3}\.){3}[0-9]{1,3}(?!\.?[0-9])")
_IPV6 = pattern(r"(?<![\w.])(?:[0-9A-Fa-f]{0,4}:){2,7}(?:[0-9.]{7,15}(?<!\.)|[0-9A-Fa-f]{0,4})\b")
_IPV6_SIGN = pattern(r":(?::|(?:\w{1,4}:){5})")
# "version: 1.2.0.4", "numpy==1.2.0.4", "Chrome/120.0.6.71" and "section 4.1.2.3".
_VERSION = pattern(
    r"(?:(?i:\b(?:v|ver|rev|release|build|section|article|clause)|version)\W{0,4}|§ ?|[=~<>]="
    r"|\b[A-Z][A-Za-z]+/)\Z"
)
# A small number after a product is its version too: "Chrome 3.0.195.38", "libssh2.1.0.1".
_PRODUCT = pattern(r"(?:[a-z]-?|\b(?!Host|Server|Client|From|Address)[A-Z][a-z]\w* )\Z")
_SMALL = pattern(r"[0-9]\.[0-9]\.")
_HEADING = pattern(r"(?m)^[1-9]\.(?:[0-9]\.){2}[0-9]\.? +[A-Z][a-z]")
_PRIVATE_V4 = r"0|10|127|169\.254|172\.(?:1[6-9]|2\d|3[01])|192\.168|22[4-9]|2[3-5]\d"
PRIVATE_IPS = rf"(?:::ffff:)?(?:{_PRIVATE_V4})\..*|(?![23]\w{{3}}:|::ffff:).*:.*"
"""Loopback, private, link-local and multicast addresses, and netmasks: they point at nobody."""
# RFC 5737 and RFC 3849.
_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
_IPV6_NETWORK = 0x2001_0DB8 << 96


def _find_v4(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for match in passage.matches(_IPV4, 7, 0):
        start = match.start()
        before = text[max(0, start - 16) : start]
        is_version = (
            _VERSION.search(before)
            or _HEADING.match(text, start)
            or (_SMALL.match(match[0]) and _PRODUCT.search(before))
        )
        if _normalize_ip(match[0]) and not is_version:
            yield Span(*match.span(), IP, 0.9)


def _find_v6(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for match in _IPV6.finditer(text) if _IPV6_SIGN.search(text) else ():
        is_slice = text[match.start() - 1] == "[" and len(match[0]) < 9
        if DIGIT.search(match[0]) and not is_slice and _normalize_ip(match[0]):
            yield Span(*match.span(), IP, 0.9)


def _normalize_ip(written: str, regions: tuple[str, ...] = ()) -> str:
    try:
        return str(ipaddress.ip_address(plain(written)))
    except ValueError:
        return ""


def _new_ip(request: Request) -> str:
    random = request.random
    if ":" not in request.written:
        return f"{random.choice(_NETWORKS)}.{random.choice(range(1, 255))}"
    return str(ipaddress.IPv6Address(_IPV6_NETWORK + int(random.digits(28))))


URL_KIND = Kind(
    name=URL,
    summary="Links and bare domains",
    priority=95,
    is_default=False,
    searches=(Search(_find_urls, literals=(".", "://")),),
    normalize=_normalize_url,
    stand_in=_new_url,
)
HANDLE_KIND = Kind(
    name=HANDLE,
    summary="Any @name, a brand's too",
    priority=80,
    is_default=False,
    searches=(Search(_find_handles, words=(HANDLE, USERNAME), literals=("@",)),),
    normalize=normalize_login,
    stand_in=new_handle,
)
IP_KIND = Kind(
    name=IP,
    summary="IPv4 and IPv6 addresses",
    priority=65,
    is_reserved=True,
    searches=(
        Search(_find_v4, digits=7, literals=(".",)),
        Search(_find_v6, digits=1, literals=(":",)),
    ),
    normalize=_normalize_ip,
    stand_in=_new_ip,
)
