"""Links and bare domains."""

import re
from collections.abc import Iterator

from fairveil.kinds.common.online import ROLES, RUN, extra_digits, new_domain, new_login
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import overwrite, plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.spans import URL, Span
from fairveil.text.words import fold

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


def _find(passage: Passage) -> Iterator[Span]:
    for match in _URL.finditer(passage.whole) if _HINT.search(passage.whole) else ():
        url = match[0].rstrip(".,;:!?'*")
        if "//" in url or not passage.is_code(match.start()):
            yield Span(match.start(), match.start() + len(url), URL, 0.99 if "//" in url else 0.8)


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    return re.sub(r"\A(?:\w+://)?(?:www\.)?", "", fold(written)).rstrip("/")


def _stand_in(request: Request) -> str:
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


KIND = Kind(
    name=URL,
    priority=95,
    is_default=False,
    searches=(Search(_find, literals=(".", "://")),),
    normalize=_normalize,
    stand_in=_stand_in,
)
