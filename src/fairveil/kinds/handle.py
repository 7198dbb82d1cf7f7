"""Any @name, a brand's too."""

from collections.abc import Iterator

from fairveil.kinds.common.online import extra_digits, new_login
from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import pattern
from fairveil.kinds.kind import Kind, Request, Search
from fairveil.text.spans import HANDLE, USERNAME, Span

_HANDLE = pattern(r"(?<![\w@.])@[0-9_]{0,30}+[^\W\d_](?:\w|[.-](?=\w)){1,63}+")
_CELL = pattern(r"\s*+([\w.-]{2,64})\s*")


def _find(passage: Passage) -> Iterator[Span]:
    is_labelled = passage.label.kind in (HANDLE, USERNAME) and not passage.label.is_question
    if is_labelled and (cell := _CELL.fullmatch(passage.text)):
        yield Span(*cell.span(1), HANDLE, 0.9)
    elif "@" in passage.text:
        for match in _HANDLE.finditer(passage.text):
            if not passage.is_code(match.start() + 1):
                yield Span(*match.span(), HANDLE, 0.9)


def _normalize(written: str, regions: tuple[str, ...]) -> str:
    return plain(written).lower().removeprefix("@")


def _stand_in(request: Request) -> str:
    digits = extra_digits(request)
    return new_login(request, plain(request.written)) + digits


KIND = Kind(
    name=HANDLE,
    priority=80,
    is_default=False,
    searches=(Search(_find, words=(HANDLE, USERNAME), literals=("@",)),),
    normalize=_normalize,
    stand_in=_stand_in,
)
