"""Logins and nicknames: in home folders, prompts and logs, and as speakers in IRC."""

import re
from collections.abc import Iterator, Set
from functools import partial

from fairveil.kinds.common.passage import DIGIT, Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import LETTERS, pattern, spellings
from fairveil.kinds.kind import Find, Kind, Search, Values, matching
from fairveil.kinds.online import ROLES, new_handle, normalize_login
from fairveil.text.spans import EMAIL, PERSON, USERNAME, Span

_LETTER = rf"[0-9_{LETTERS}]"
_LOGIN = rf"{_LETTER}(?:{_LETTER}|[.-](?={_LETTER})){{1,39}}+"
_NICK = r"[\w\[\]^|`{}-][\w\[\]^|`{}.-]{1,31}"
_TIME = r"[\[(]?(?:[0-9/.-]{6,10},? )?[0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?(?: [AP]M)?[\])]? "
_NOTICE = rf"(?m)^(?:{_TIME})?(?:===|\*+|-!-|-->|<--) +({_NICK})"
_HOST = r"(?:[\w-]{1,40}+(?::[~/]| ~)|(?:[0-9]{1,3}\.){3}[0-9])"
_KEYS = {"ser": "user(?:_?name| ?id)?", "SER": "user(?:_?name)?", "ogin": "login"}
_ASSIGNS = (
    r"(?:(?:=|(?<=name):(?=[^\W_]++_\w|[^\W\d]++\d))(?=[\w.-]++(?![(\[,)]))|[\"']? ?[:=] ?[\"'])"
)
# Each form has a sign that the text must hold before it is tried.
_FORMS = [
    ("/home/", rf"(?<![\w.])(?<!:/)(?:/\w{{1,12}}(?=/home/[^/\s]+/))?/home/({_LOGIN})"),
    ("/Users/", rf"/Users/(?<!\w\w/Users/)({_LOGIN})"),
    ("sers\\", rf"(?i)\\users\\{{1,4}}((?:{_LOGIN} ){{1,2}}{_LOGIN}(?=\\)|{_LOGIN})"),
    ("ettings\\", rf"(?i)documents and settings\\{{1,4}}({_LOGIN}(?: {_LOGIN}(?=\\))?)"),
    ("~", r"~(?<![\w~]~)([A-Za-z]\w{2,31})(?=/)"),
    ("u/", r"u/(?<![\w.]u/)(?<!\w/u/)([A-Za-z][\w-]{3,19})\b(?![/.]\w)"),
    # A link's or curl's credentials, and ssh with its log.
    ("://", rf"://({_LOGIN}):\0++@"),
    ("curl ", rf"(?:-u|--user) ['\"]?({_LOGIN}):\0"),
    ("ssh ", rf"\bssh (?:-\S+ (?:\S+ )??){{0,3}}({_LOGIN})@"),
    ("for user ", rf"(?:opened|closed) for user ({_LOGIN})"),
    ("ed p", rf"ed (?:password|publickey) for (?:invalid user )?({_LOGIN}) from"),
    ("nvalid user ", rf"nvalid user ({_LOGIN}) from"),
    # A key with its value, in a log, a query or settings.
    *[(sign, rf"(?i)(?<![a-z]){key}{_ASSIGNS}({_LOGIN})") for sign, key in _KEYS.items()],
    # IRC's notices and actions.
    (" has ", rf"{_NOTICE} [\[(].{{0,200}}has (?:join|left|quit)"),
    ("known as", rf"{_NOTICE} is now known as ({_NICK})"),
    (" * ", rf"(?m)^(?=\[){_TIME} ?\* ({_NICK}) "),
]
_AT_HOST = pattern(f"@{_HOST}")
_BEFORE_AT = pattern(rf"(?<![\w.-]){_LOGIN}\Z")
_SPEAKER = pattern(rf"(?m)^(?P<time>{_TIME})?<[ @+]?({_NICK})>(?= +[^\s<])")
_CELL = pattern(rf"\s*@?({_NICK})\s*")
# Signs and inner capitals that no given name or surname has, though "McKay" and "DeShawn" do.
_NO_NAME = pattern(r"[_^|`\[\]{}]|[a-z]{3}[A-Z]|\A[a-z]+-")
_RUN = pattern(rf"(?:{_LETTER}|[\[\]^|`{{}}]|[.-](?={_LETTER}))++")
_PART = pattern(rf"{_LETTER}+")


def _find_speakers(passage: Passage) -> Iterator[Span]:
    lines = list(_SPEAKER.finditer(passage.whole))
    closed = set(re.findall(r"</(\w+)", passage.whole)) if lines else set()
    for line in lines:
        name = line[2]
        is_tag = name.isupper() or name in closed or name.lower() in spellings("username.tags")
        if (line["time"] or not is_tag) and is_someone(name):
            yield Span(*line.span(2), USERNAME, 0.9)


def _find_in_prompts(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    for host in _AT_HOST.finditer(text):
        login = _BEFORE_AT.search(text, max(0, host.start() - 40), host.start())
        if login and is_someone(login[0]):
            yield Span(*login.span(), USERNAME, 0.9)


def _find_in_cell(passage: Passage) -> Iterator[Span]:
    label, cell = passage.label, _CELL.fullmatch(passage.text)
    if not cell or label.is_question or not is_someone(cell[1]):
        return
    # Under "author", a plain word is left to the models, and "C12345" is a key that joins rely on.
    is_nick = _is_made_up(cell[1]) or _NO_NAME.search(cell[1])
    is_key = cell[1].isupper() or sum(map(str.isalpha, cell[1])) < 3
    is_word = cell[1].lower() in spellings("values.states", "address.stop_words")
    if {USERNAME: not is_word, PERSON: is_nick and not is_key}.get(label.kind):
        yield Span(*cell.span(1), USERNAME, 0.9)


def is_someone(name: str) -> bool:
    """Tell a person's login from "root", "speaker_2" or "yourname"."""
    word, shared = name.lower(), spellings("username.shared", "values.missing")
    is_shared = word in ROLES or word in shared or word.rstrip("0123456789_-") in shared
    return any(map(str.isalpha, word)) and not is_shared and not word.startswith(("your", "my_"))


def _is_made_up(name: str) -> bool:
    """Tell "jsmith42", "ann_lee" and "ann.lee" from a word."""
    return len(name) > 3 and name[0].isalpha() and re.search(r"[0-9]|[._]\w", name) is not None


def _repeats(values: Values) -> Find | None:
    logins = [email.partition("@")[0] for email in values.get(EMAIL, ()) if "@" in email]
    names = {plain(name).lower() for name in values.get(USERNAME, ())}
    names |= {login.lower() for login in logins if DIGIT.search(login) and _is_made_up(login)}
    return partial(_find_known, names=names) if names else None


def _find_known(passage: Passage, names: Set[str]) -> Iterator[Span]:
    """A nickname that is a common word is one only where it is addressed: "@will", "will:"."""
    text, common = passage.lower, spellings("address.stop_words", "values.states")
    if len(names) < 16 and not any(name in text for name in names):
        return
    for run in _RUN.finditer(text):
        parts = [run] if run[0] in names else _PART.finditer(text, *run.span())
        for part in (part for part in parts if part[0] in names):
            is_addressed = text[part.start() - 1] == "@" or text[part.end() : part.end() + 1] == ":"
            if is_addressed or (len(part[0]) > 2 and part[0] not in common):
                yield Span(*part.span(), USERNAME, 0.8)


KIND = Kind(
    name=USERNAME,
    summary="Logins and nicknames",
    priority=75,
    searches=(
        *[
            Search(matching(USERNAME, pattern(form), accepts=is_someone), literals=(sign,))
            for sign, form in _FORMS
        ],
        Search(_find_speakers, literals=("> ",)),
        Search(_find_in_prompts, literals=("@",)),
        Search(_find_in_cell, words=(USERNAME, PERSON)),
    ),
    repeats=_repeats,
    normalize=normalize_login,
    stand_in=new_handle,
)
