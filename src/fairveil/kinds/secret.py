"""Keys and tokens by their form, and passwords in settings. The models find those in prose."""

import re
from collections.abc import Iterator, Set
from functools import partial
from string import ascii_lowercase, ascii_uppercase, digits

from fairveil.kinds.common.passage import DIGIT, Passage
from fairveil.kinds.common.spelling import plain
from fairveil.kinds.common.vocabulary import pattern, spellings
from fairveil.kinds.kind import Find, Kind, Request, Search, Values
from fairveil.text.spans import SECRET, Span

# How the keys of well-known services begin. Stand-ins keep these, so the list must not change.
_PREFIX = (
    r"sk-(?:proj-|ant-(?:api|admin)[0-9]{2}-|or-v1-|svcacct-)?|[sr]k_(?:live|test)_|whsec_"
    r"|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xapp-|AIza|ya29\.|GOCSPX-|hf_|gsk_|r8_|SG\."
    r"|npm_|pypi-|dckr_pat_|do[por]_v1_|shp(?:at|ss|ca)_|sq0(?:atp|csp)-|dapi|hvs\.|ATATT|xkeysib-"
    r"|pplx-|lin_api_|secret_|key-|eyJ|AKIA|ASIA"
)
_KEPT_START = pattern(_PREFIX)
# Each form has a sign that the text must hold before it is tried.
_FORMS = [
    (
        "PRIVATE KEY",
        pattern(
            r"-----BEGIN [A-Z0-9 ]{0,24}PRIVATE KEY[A-Z ]{0,6}-----"
            r"(?:\s|\\[rn]|[A-Z][\w-]+: .*\n)*+"
            r"([A-Za-z0-9+/](?:[A-Za-z0-9+/=]|(?:[\s\"'>]|\\[rn])++(?=[A-Za-z0-9+/=]{16}"
            r"|[A-Za-z0-9+/=]++(?:\s|\\[rn])*+(?:-----|=\w{4})))++)"
        ),
    ),
    ("://", pattern(r"://[^\s:/@\0]{0,64}:([^\s/\0]{3,128})@(?=[\w\[])")),
    ("hooks", pattern(r"(?:hooks\.slack\.com/services|/api/webhooks)/([\w/-]{24,})")),
    ("sig=", pattern(r"\bsig=([\w%+/]{40,}+=*)")),
    ("Key=", pattern(r"(?:Account|SharedAccess)Key=([\w+/]{40,}+=*)")),
    ("earer", pattern(r"\b[Bb]earer +((?=[^\s0-9]{0,64}[0-9])[\w.~+/-]{12,}+=*)")),
    ("uthorization", pattern(r"uthorization\W{1,5}(?i:basic|token|bearer) +([\w.~+/-]{8,}+=*)")),
    ("curl", pattern(r" (?:-u|--user) [\"']?[\w.@-]{1,64}:([^\s\"']{3,128})")),
    ("mysql", pattern(r"\bmysql\w* [^\n]{0,80}?(?<= )-p([^\s\"']{4,128})")),
]
_LONG_TOKEN = pattern(r"(?a)[A-Za-z](?<![\w-].)[\w.+/-]{19,}+")
_KEY = pattern(
    rf"(?:AKIA|ASIA)[A-Z0-9]{{16}}\b"
    # Any JSON in base64 begins as a JWT does.
    rf"|(?!eyJ[\w-]*+\Z)(?:{_PREFIX})(?=[\w.-]*?[A-Za-z0-9]{{12}})[\w.-]{{16,}}"
)
# A token with all of its service's format needs no digit to be told from an identifier.
_SERVICE_TOKEN = pattern(
    r"(?a)(?<![\w-])(?:(?:hf|api_org)_[A-Za-z0-9]{34}|(?:AKIA|ASIA)[A-Z0-9]{16}"
    r"|gl(?:pat|ptt|rt|dt)-[\w-]{20,}+(?:\.[0-9a-z]{2,9}){0,2}|dckr_[po]at_[\w-]{27,}"
    r"|GOCSPX-[\w-]{28}|AIza[\w-]{35}|gh[pousr]_[A-Za-z0-9]{36,}|npm_[A-Za-z0-9]{36}"
    r"|(?:xoxe\.)?xox[a-eoprs]-[0-9][\w-]{16,}|xoxd-[\w%+/=-]{32,}|xai-[A-Za-z0-9]{40,}"
    r"|(?:ntn|secret)_[A-Za-z0-9]{43,50}|[sr]k_(?:live|test)_[A-Za-z0-9]{24,}"
    r"|(?:AC|SK)[0-9a-f]{32})(?![\w-])"  # Twilio
    r"|(?<![0-9:])[0-9]{6,12}:A[\w-]{33,34}(?![\w-])"  # Telegram
)
_LOOKS_RANDOM = pattern(r"[0-9][A-Za-z]+[0-9]|[a-z][A-Z]{2}[a-z]|[A-Z][0-9]|[0-9]{6}")
_PLACEHOLDER = pattern(
    r"(?i)[<\[{(%$]+[\w .:-]*[>\]})%s]*|\$\{.*|(.)\1*|\W+|(?:your|my)[_ -]\D*|.*x{5}.*"
    r"|.*(?:\*{3}|\.\.\.).*|.*[_ -]here|ENT[A-Z]+[0-9]*|\w+://.*|[~.]{0,2}/[a-z]+(?:/.*)?|--?[a-z].*"
)
# A call, an index, an attribute or a variable.
_EXPRESSION = pattern(
    r"[*&!(\[{]*[A-Za-z_][\w.:>-]*[(\[<].*|[A-Za-z_]+(?:(?:[._]|::|->)[A-Za-z_]+)+"
)
_PASSWORDS, _KEYS = "secret.passwords", "secret.keys"
_DOUBTFUL = "secret.doubtful"
_LABELS = (_DOUBTFUL, _KEYS, _PASSWORDS)
_LABEL = pattern(rf"(?:(?i:my|new|old|the|user|db) ?)?<<{' '.join(_LABELS)}>>")
_ASSIGNED = pattern(
    r"(?:\\?[\"'\]]){0,2}(?: {0,8}(?:=>|:=|=(?!=)|:) {0,8}|>(?=[^<\n]*</))"
    r"(?:\\?[\"'`](?P<quoted>[^\s\0\"'`\\]{4,2048})\\?[\"'`]"
    # In a query, a connection string or XML, the next pair follows at once.
    r"|(?P<bare>(?:(?!</|[&;,][\w ]{1,32}[=:])[^\s\0\"'`]){4,2048}+))"
)
_PHRASE = pattern(r"(?: <<links.is>>)?[\s:=\"']{1,6}([a-z]{3,8}(?:[ ,\n]{1,2}[a-z]{3,8}\b){11,23})")
_WORD = pattern(r"[^\s\0\"'`=(][^\s\0\"'`=]{3,}+")
_SHORTEST, _SHORTEST_KEY, _SHORTEST_DOUBTFUL_KEY, _SHORTEST_TOKEN = 4, 8, 16, 20
# Written into a long stand-in, so that it can never be a working key.
_MARK = "EXAMPLE"


def _find_form(passage: Passage, form: re.Pattern[str]) -> Iterator[Span]:
    for match in form.finditer(passage.whole):
        if not _PLACEHOLDER.fullmatch(match[1]) and not _LABEL.fullmatch(match[1]):
            yield Span(match.start(1), match.start(1) + len(match[1].rstrip(".")), SECRET, 0.95)


def _find_keys(passage: Passage) -> Iterator[Span]:
    text = passage.whole
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    for token in _SERVICE_TOKEN.finditer(text) if _SERVICE_TOKEN.search(long_words) else ():
        if not _PLACEHOLDER.fullmatch(token[0]):
            yield Span(*token.span(), SECRET, 0.99)
    for token in _LONG_TOKEN.finditer(text) if _KEPT_START.search(long_words) else ():
        key = _KEY.match(token[0].rstrip("."))
        if key and _LOOKS_RANDOM.search(key[0], 4) and not _PLACEHOLDER.fullmatch(key[0]):
            yield Span(token.start(), token.start() + key.end(), SECRET, 0.95)


def _find_in_cell(passage: Passage) -> Iterator[Span]:
    text, value = passage.whole, passage.whole.strip()
    is_one = "\0" not in text and len(value.split()) < 5 and not passage.label.is_question
    if is_one and may_be_secret(value):
        yield Span(text.index(value), len(text.rstrip()), SECRET, 0.9)


def _find_assigned(passage: Passage) -> Iterator[Span]:
    """Find the values of `DB_PASSWORD=sunshine` and `"api_key": "9fQ2xL7v"`."""
    text = passage.whole
    for start, end, key in passage.mentions(*_LABELS):
        if not (found := _ASSIGNED.match(text, end)):
            continue
        at, value = (
            found.start(found.lastgroup or 0),
            found["quoted"] or found["bare"].rstrip(".,;)}"),
        )
        is_setting = text[start:end].isupper() and text[end : at + 1].count(" ") == 0
        # A query and a command's option name no variables.
        is_parameter = text[end] == "=" and text.endswith(("?", "&", " --"), 0, start)
        is_literal = found["quoted"] or is_setting or is_parameter or DIGIT.search(value)
        if key == _DOUBTFUL and not is_setting:
            is_literal = len(value) >= _SHORTEST_DOUBTFUL_KEY and _LOOKS_RANDOM.search(value)
        is_long = key == _PASSWORDS or len(value) >= _SHORTEST_KEY
        is_expression = _EXPRESSION.fullmatch(value) and not (found["quoted"] and key == _PASSWORDS)
        if is_literal and is_long and not is_expression and may_be_secret(value):
            yield Span(at, at + len(value), SECRET, 0.8)


def may_be_secret(value: str) -> bool:
    """Examples write "password" or "<your key>" where the secret goes, and tables "expired"."""
    is_example = _PLACEHOLDER.fullmatch(value) or _LABEL.fullmatch(value.replace("_", " "))
    is_state = value.lower() in spellings("values.states", "values.missing")
    return len(value) >= _SHORTEST and not (is_example or is_state)


def names_a_secret(text: str) -> bool:
    return _LABEL.search(text) is not None


def is_key_under(heading: str, value: str) -> bool:
    """A heading such as "token" is too vague for a label, unless its cell looks random."""
    if len(value) < _SHORTEST_DOUBTFUL_KEY or not _WORD.fullmatch(value.rstrip("=")):
        return False
    is_named = any(label.end() == len(heading) for label in _LABEL.finditer(heading))
    return is_named and _LOOKS_RANDOM.search(value) is not None and may_be_secret(value)


def _find_phrases(passage: Passage) -> Iterator[Span]:
    """Find a wallet's words. A sentence that long would have a shorter or a longer one."""
    for _, end, _ in passage.mentions("secret.phrases"):
        if phrase := _PHRASE.match(passage.text, end):
            yield Span(*phrase.span(1), SECRET, 0.8)


def _repeats(values: Values) -> Find | None:
    secrets = {plain(each) for each in values.get(SECRET, ()) if len(each) > 5 or each.isdecimal()}
    return partial(_find_known, secrets=secrets) if secrets else None


def _find_known(passage: Passage, secrets: Set[str]) -> Iterator[Span]:
    text = passage.whole
    for word in _WORD.finditer(text):
        for secret in (word[0], word[0].rstrip(".,;:!?)")):
            if secret in secrets:
                yield Span(word.start(), word.start() + len(secret), SECRET, 0.8)


def _stand_in(request: Request) -> str:
    """Keep the length, the punctuation and a service's prefix."""
    old = request.written
    prefix = _KEPT_START.match(old) if len(old) >= 20 else None
    kept = prefix.end() if prefix else 0
    if old.isdecimal():
        return request.random.like(old)
    new = list(old)
    places = [at for at in range(kept, len(old)) if old[at].isalnum() and old[at - 1 : at] != "\\"]
    for at in places:
        letters = ascii_uppercase if old[at].isupper() else ascii_lowercase
        new[at] = request.random.choice(digits if old[at].isdecimal() else letters)
    for at, letter in zip(places, _MARK, strict=False) if len(places) >= 16 else ():
        new[at] = letter
    return "".join(new)


KIND = Kind(
    name=SECRET,
    summary="Passwords, PINs, one-time codes, keys and tokens",
    priority=90,
    searches=(
        *[Search(partial(_find_form, form=form), literals=(sign,)) for sign, form in _FORMS],
        Search(_find_keys, digits=1, unbroken=_SHORTEST_TOKEN),
        Search(_find_keys, literals=("_", "-", "AKIA", "ASIA", "AIza"), unbroken=_SHORTEST_TOKEN),
        Search(_find_in_cell, words=(SECRET,)),
        Search(_find_assigned, words=_LABELS),
        Search(_find_phrases, words=("secret.phrases",)),
    ),
    repeats=_repeats,
    normalize=lambda written, regions: written,
    stand_in=_stand_in,
    is_number=True,
)
