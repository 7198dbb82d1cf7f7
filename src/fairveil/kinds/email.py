"""E-mail addresses, also where they are spelled out, spaced out or glued to other words."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import any_of, by_language, pattern, spellings
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.kinds.online import ROLES, extra_digits, new_domain, new_login
from fairveil.text.spans import EMAIL, Span

_AT_WORD = "<<email.at email.doubtful_at>>"
_DOT_WORD = "<<email.dot>>"
_SPELLED_AT = rf" ?[\[({{<] ?(?:{_AT_WORD}|@|a) ?[\])}}>] ?| {_AT_WORD} |[_-]at[_-]"
_SPELLED_DOT = rf" ?[\[({{<] ?(?:{_DOT_WORD}|\.) ?[\])}}>] ?| {_DOT_WORD} "
_ENDINGS = "com|net|org|gov|edu|info|biz|fr|uk|be|ch|lu|ca|de|at|es|it|nl|pt|br|ru|cn|eu"
_PROVIDERS = pattern(
    r"(?i:gmail|googlemail|yahoo|hotmail|outlook|aol|icloud|proton|protonmail|gmx|wanadoo|laposte)\b"
)
_BREAK = r"(?: ?\r?\n[ >]{0,6}| )?"
_LABEL = r"[^\W_][\w-]{0,62}+"
_AT = pattern(rf"(?i)(?P<spelled>{_SPELLED_AT}){_BREAK}|{_BREAK}[@©]{_BREAK}")
_SIGN = pattern(r"[@©]|\([Aa]\)")
_AFTER_AT_WORD = pattern(rf" ?[\])}}>_-]| {_LABEL}(?:\.\w|{_SPELLED_DOT})")
_DOMAIN = pattern(
    rf"{_LABEL}(?:[,;](?:com|fr|net|org|co(?=\.uk))\b)?"
    rf"(?:(?:\.|(?i:{_SPELLED_DOT})|(?: \. ?|\.\s{{1,2}})(?=(?:{_ENDINGS}|co\.uk)\b))"
    rf"{_LABEL}){{0,8}}"
)
_AT_WORDS = ("email.at", "email.doubtful_at")
_REACH = 256
_LINK = pattern(r"(?i)https?://|(?<=[a-z]{2})www\.")
_LEAD = pattern(r"<<email.labels>>(?: (?:c')?<<links.is>>)?[ :]{1,3}\Z|<\Z")
# Where a text has lost its line breaks, the next word follows the domain at once.
_GLUED_END = pattern(
    r"\.(?:[a-z]{2,4}(?=\.?[A-Z]|[0-9_\u0370-\uffff]|--)"
    r"|(?i:com(?!pany\b|munity\b|puter\b)|net(?!work\b)|org|gov|edu(?!cation\b))(?=[^\W_]))"
)
_COMMON_ENDING = pattern(rf"\.(?:{_ENDINGS})\Z")
# And the end of a phone number, or a word and an opening quotation mark, runs into its start.
_GLUED_START = pattern(
    r"[0-9]{2,}[.-][0-9.-]{4,}(?=[A-Z])|(?:[0-9]{0,2}[AP]M|\w{3,}(?='[^@]+@[\w.-]{1,99}'))'(?=\w)"
)
_WELL_ENDED = pattern(r"(.+\.[^\W\d_]{2,})[^.]*(?:\.[0-9][^.]*)*")
_SPELLED = pattern(rf"(?i)({_SPELLED_AT}|©)|{_SPELLED_DOT}")


def _find(passage: Passage) -> Iterator[Span]:
    text, floor = passage.whole, 0
    hints = [sign.span() for sign in _SIGN.finditer(text)]
    for start, end, _ in passage.mentions(*_AT_WORDS):
        if _AFTER_AT_WORD.match(text, end):
            hints.append((start, end))
    for start, end in sorted(hints):
        at = _AT.search(text, max(floor, start - 3), end + 12) if start >= floor else None
        if (
            not at
            or passage.is_machine_token(start)
            or not (domain := _DOMAIN.match(text, at.end()))
        ):
            continue
        if not (local := _local_part().match(text, max(floor, at.start() - _REACH), at.start())):
            continue
        link = _LINK.search(text, domain.start() + 4, domain.end() + 3)
        host = _cut_glued(text[domain.start() : link.start()].rstrip(".") if link else domain[0])
        is_announced = at[0] == "@" and EMAIL in passage.label.kinds
        score = _score(text, local, at, host) or 0.6 * is_announced
        # In code, "a @ b.T" multiplies matrices.
        if score and not (at[0] != "@" and passage.is_code(local.start())):
            glued = _GLUED_START.match(text, local.start(), at.end() + len(host) + 1)
            floor = at.end() + len(host)
            yield Span(
                glued.end() if glued and glued.end() < at.start() else local.start(),
                floor,
                EMAIL,
                score,
            )


@cache
def _local_part() -> regex.Pattern[str]:
    """Read back from the @. Chinese has no blank before an address, so Latin letters go first."""
    dot = _SPELLED_DOT.replace(_DOT_WORD, any_of("email.dot"))
    forms = [
        rf"(?=[^\W_])(?:[{letter}0-9_+%&'-]|(?<!\.)\.|{dot}){{1,128}}(?:\.\.\.)?"
        for letter in (r"\p{Latin}", r"\w")
    ]
    return regex.compile("(?ri)" + "|".join(forms))


def _as_typed(written: str) -> str:
    """Return the address as it would be typed: "ann (at) bank dot fr" is "ann@bank.fr"."""
    has_at = "@" in written.replace("(@)", "").replace("[@]", "")
    usual = _SPELLED.sub(lambda m: "." if not m[1] else m[0] if has_at else "@", written)
    return "".join(re.sub("[,;]", ".", usual).replace(">", " ").split())


def _cut_glued(domain: str) -> str:
    for glued in _GLUED_END.finditer(domain):
        head, rest = domain[: glued.end()], domain[glued.end() :]
        # Neither "mail.comcast.net" nor "mail.eu.Example.com" has ended there.
        is_inner = "." in rest and (rest[0].islower() or _COMMON_ENDING.search(rest.lower()))
        if not is_inner and (rest[0] != "." or _COMMON_ENDING.search(head)):
            return head
    ended = _WELL_ENDED.fullmatch(domain)
    return ended[1] if ended and not _SPELLED.search(domain) else domain.rstrip("-_")


def _is_phrase(at_word: str, host: str) -> bool:
    """Tell "at this point it" from "at me dot com": its words are all of one language."""
    labels = {*_as_typed(host).split(".")}
    return " " in host and any(
        at_word in spellings("email.doubtful_at", codes=(code,))
        and spellings("address.stop_words", codes=(code,)).keys() >= labels
        for code in by_language()
    )


def _score(text: str, local: regex.Match[str], at: re.Match[str], host: str) -> float:
    """Return 0 for "meet @ noon", "find us at bank.fr" and "react@18.2"."""
    usual = _as_typed(host)
    is_dotted = "." in usual and usual.rpartition(".")[2][:2].isalpha()
    is_login = re.search(r"[^\W\d_][._0-9]\w", _as_typed(local[0])) is not None
    if at[0] == "@":
        if is_dotted:
            return 0.99
        is_set_off = text[local.start() - 1 : local.start()] in ("<", "'")
        is_host = usual.endswith(("com", "net", "org", "gov")) or _PROVIDERS.match(usual)
        return 0.6 if usual.isalpha() and (is_login or is_set_off or is_host) else 0
    at_word = at[0].strip().lower()
    if not is_dotted or usual.lower().startswith("www.") or _is_phrase(at_word, host):
        return 0
    is_word = at_word in spellings("email.doubtful_at")
    # "Follow @bank.fr" and "Photo © bank.fr" are no addresses.
    is_loose = (
        at[0][0].isspace() and at[0].strip() != "@" * at[0][-1].isspace() and not at["spelled"]
    )
    if is_word or is_loose:
        is_spelled = usual != host and _COMMON_ENDING.search(usual.lower())
        is_announced = not is_word and (
            _LEAD.search(text, max(0, local.start() - 20), local.start())
            or re.search("[a-z][A-Z]", local[0])
        )
        return 0.7 if is_login or is_spelled or is_announced or _PROVIDERS.match(usual) else 0
    return 0.9


def _stand_in(request: Request) -> str:
    local, _, host = _as_typed(plain(request.written)).rpartition("@")
    digits, domain = extra_digits(request), new_domain(request, host)
    login = new_login(request, local or host, ROLES)
    return f"{login}{digits}@{domain.upper() if host.isupper() else domain}"


KIND = Kind(
    name=EMAIL,
    summary="E-mail addresses, also spelled out, spaced out or glued to other words",
    priority=85,
    searches=(Search(_find, words=_AT_WORDS, literals=("@", "©", "(a)", "(A)")),),
    normalize=lambda written, regions: _as_typed(plain(written)).lower(),
    stand_in=_stand_in,
)
