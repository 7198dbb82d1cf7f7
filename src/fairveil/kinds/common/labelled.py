"""Words that only their label gives away: passwords and user names."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from fairveil.kinds.common.passage import Passage
from fairveil.kinds.common.vocabulary import UNSPACED, pattern, spellings

_BARE = rf"[^\s\0\"'`{UNSPACED}。、«»“”„]"
_VALUE = (
    rf"(?:\\?[\"'`«“„] ?(?P<quoted>[^\n\0\"'`»”“]{{1,256}}?) ?\\?[\"'`»”“]"
    rf"|(?P<bare>{_BARE}{{1,2048}}+))"
)
_AFTER_LABEL = pattern(
    r"(?:\\?[\"'\]*]){0,2}(?:(?P<assigned> {0,8}(?:=>|:=|=(?!=)) {0,8}|>(?=[^<\n]*</))"
    r"|(?: (?!<<links.is>>)(?:<<links.for links.of>>|(?P<aside>[a-z]{1,8}+))"
    r"(?: [^\s:.,]{1,40}){1,3}?"
    r"(?(aside)(?= <<links.is>> \S*[0-9])|(?= ?:| <<links.is>>)))?"
    r"(?:(?: ?<<links.fillers>>){0,2}?(?P<stated> ?<<links.is links.to>>)(?: <<links.now>>)?)?"
    r"(?P<colon> ?[:—-](?:\*\*)?(?: {0,16}\r?\n(?!\s*\S+:))?)? {0,16})" + _VALUE
)
_WORD = pattern(rf"{_BARE}{{3,256}}+")
_LINE_END = pattern(r"[.,;!)]? {0,8}(?:\r?\n|\Z)")
_CLAUSE_END = pattern(r"[.,;!?)。]|\s{0,8}(?:\n|\Z|\(|<<links.and>>)")
_LINE_START = pattern(r"(?:\A|[\n:>])\s*(?:<<links.it_is>>,? )*\Z")
_QUESTION_END = pattern(r"[?\n]")
_NEXT_PAIR = pattern(r"[&;,](?=[\w ]+[=:])|</|\\n")
_TRAILING = ".,;:)]}>?"

How = Literal["quoted", "assigned", "listed", "stated", "adjacent", "reply"]


class Value(NamedTuple):
    """The word at ``start:end``, after a label of the list ``key``.

    It is "quoted", "assigned" with =, "listed" after a colon, "stated" after "is", "adjacent" to
    the label, or a "reply" to a question.
    """

    start: int
    end: int
    text: str
    key: str
    how: How
    ends_clause: bool

    @property
    def is_plain_word(self) -> bool:
        """Whether it could be a word of a sentence: it has no digit, symbol or inner capital."""
        word = self.text.rstrip("!").replace("-", "").replace("'", "")
        return word.isalpha() and (word.islower() or word.istitle() or word.isupper())

    @property
    def is_state(self) -> bool:
        """Whether it tells of the value, as "wrong" and "expired" do, instead of being it."""
        word = self.text.lower().rstrip("!")
        is_listed = word in spellings("values.states", "values.missing", "address.stop_words")
        return is_listed or (
            self.is_plain_word
            and self.how in ("stated", "reply")
            and word.endswith(tuple(spellings("values.state_endings")))
        )


def after_labels(passage: Passage, *keys: str) -> Iterator[Value]:
    """Yield the word after each label of the lists, for the kind to judge."""
    text = passage.whole
    for _, end, key in passage.mentions(*keys):
        if not (found := _AFTER_LABEL.match(text, end)):
            continue
        if found["quoted"]:
            # The quote that ends `input("Password: ")` opens nothing.
            line = text[max(0, end - 200) : found.start("quoted")].rpartition("\n")[2].rstrip()
            is_closing = line[-1] in '"`' and line.count(line[-1]) % 2 == 0 and line[-2] != "\\"
            is_closing |= found["quoted"].startswith((")", ",", "+", "% "))
            if found.start("quoted") - end > 1 and not is_closing:
                yield Value(*found.span("quoted"), found["quoted"], key, "quoted", True)
        elif found.start("bare") > end or not text[end - 1].isascii():
            how: How = "adjacent"
            if found["assigned"]:
                how = "assigned"
            elif found["stated"] or found["colon"]:
                how = "stated" if found["stated"] else "listed"
            word = found["bare"]
            if found["assigned"] or text[found.start("bare") - 1] == ":":
                # In a query, a connection string or XML, the next pair follows at once.
                word = _NEXT_PAIR.split(word)[0]
            if value := _trimmed(text, found.start("bare"), word, key, how):
                yield value


def in_replies(passage: Passage, kind: str) -> Iterator[Value]:
    """Yield the words that open a reply to a question for ``kind``.

    A word ends its clause only if it is the whole reply.
    """
    text = passage.whole
    starts = [0] if kind in passage.asked(0).kinds else []
    for end in _QUESTION_END.finditer(text):
        if kind in passage.asked(min(end.end() + (end[0] == "?"), len(text))).kinds:
            starts.append(end.end())
    for start in starts:
        line_end = text.find("\n", start, start + 120)
        for word in _WORD.finditer(text, start, line_end if line_end >= 0 else start + 120):
            is_speaker = word[0].endswith(":") or word[0].startswith(("<", "["))
            if not is_speaker and (value := _trimmed(text, word.start(), word[0], "", "reply")):
                is_alone = _LINE_START.search(text, max(0, value.start - 24), value.start)
                is_whole = bool(is_alone and _LINE_END.match(text, value.end))
                yield value._replace(ends_clause=is_whole)


def _trimmed(text: str, start: int, word: str, key: str, how: How) -> Value | None:
    end = start + len(word := word.rstrip(_TRAILING))
    ends_clause = _CLAUSE_END.match(text, end) is not None
    return Value(start, end, word, key, how, ends_clause) if word else None
