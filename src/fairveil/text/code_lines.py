"""Tell lines of code from prose by what most programming languages share.

A lexer needs to be told the language, and takes any prose that it is given for identifiers. Here
strings and comments are blanked out, and what remains of a line must prove that it is code.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_KEYWORD = "(?:{})\\b".format(
    "|".join(
        """abstract and as assert async auto await bool boolean break byte case catch char class
        const continue def default del delete do double elif else enum except export extends extern
        final finally float fn for foreach from func function global if impl implements import in
        inline instanceof int interface is lambda let long mut namespace new nonlocal not of or
        package pass private protected pub public raise return short signed static struct switch
        synchronized template throw throws try typedef typename typeof unsigned use using val var
        virtual void volatile while with yield ADD ALTER AND AS ASC BETWEEN BY CASE CREATE DEFAULT
        DELETE DESC DISTINCT DROP ELSE END EXISTS FROM GROUP HAVING IN INDEX INNER INSERT INT
        INTEGER INTO IS JOIN KEY LEFT LIKE LIMIT NOT NULL ON OR ORDER PRIMARY REFERENCES SELECT SET
        TABLE TEXT THEN UNION UPDATE VALUES VARCHAR WHEN WHERE""".split()
    )
)
# A literal that is not closed runs on, so that more is scanned and never less.
_LITERAL = re.compile(
    r"""(?P<fence>```) | (?P<comment>\#.* | //(?<!://).* | --(?<!\S--)\ .* | /\*(?s:.*?)(?:\*/|\Z))
      | (?P<long>\"\"\"|''')(?s:.*?)(?:(?P=long)|\Z)
      | (?P<quote>["`]|'(?:(?<!\w')|(?<=\b[bfruL]')))(?:\\.|(?!(?P=quote)).)*+(?P=quote)?""",
    re.VERBOSE,
)
_STRING = "\x01"

# Two words in a row, unless one is a keyword or the second is being declared.
_PROSE = re.compile(
    rf"""[^\0-\x7f] | \x01[A-Za-z] | \((?:at|AT|dot)\) | \w[?!]$ | [a-z][.?!]\ [A-Z]
      | (?:\b(?!{_KEYWORD})\w++|[)\x01])[ \t]++(?!{_KEYWORD})
        (?: [A-Z]\w*+(?![(<]|\.\w)
          | [a-z][A-Za-z0-9]*+(?![_(\[;,)\x01]|\.\w|\ ?[-+*/|&:]?=|\ :|\ (?:WHERE|ON|JOIN)\b) )""",
    re.VERBOSE,
)
_STATEMENT = re.compile(
    rf"""\s*+(?:
        (?:async\ )?(?:def|function|func|fn)\ ?[\w$]*+\ ?\( | class\ \w++(?:\(|\ ?\{{|\ extends)
      | import\ [a-z_][\w.]*+(?:\ as\ \w++)?[*;]*+$ | from\ [\w.]++\ import\b
      | [}} ]*+(?=[a-z]){_KEYWORD}.*?(?:\w[(\[]|[=!<>]=|\ =\ |&&|\|\||=>)
        (?=.*?[:;,{{}}()\]\x01]$)
      | [\w$*](?:[\w$.*\[\], \x01]|(?<=\w)<|>)*+(?:[-+/|&:]?=(?=.*?[(\[{{\x01])|(?<=\ )=\ .*;)
      | (?:[a-z_$][\w$]*+|\w++(?=\.))(?:(?:\.|->|::)[\w$]++|\[\w++\])*+
        \((?=\)|$|.*?[;=_{{(\x01])
      | \w[\w:<>]*+[*& ]++[a-z_]\w*+\(.*[{{;]$ | .*(?:\)\ ?|\()\{{$
      | (?:SELECT|INSERT\ INTO|UPDATE|DELETE\ FROM|(?:CREATE|ALTER)\ TABLE)\ (?=.*?[a-z]).*?[*=(_;,]
    )""",
    re.VERBOSE,
)
# Too little to prove anything, but code where a statement stands near.
_FRAGMENT = re.compile(
    rf"""\s++(?:{_KEYWORD}|.*?(?:[=;(\[{{}}_]|\w\.[a-z]\w++[,. ]))
      | \s*+(?:[)\]}}]|(?=[A-Z]+\ ){_KEYWORD}.*?[a-z])""",
    re.VERBOSE,
)
# A tool's command, or the language of a fence. Other commands take names: "adduser maria".
_TOOL = re.compile(
    r"""\s*+(?:\$\ )?(?:sudo\ )?
    (?:pip3?|npm|yarn|apt(?:-get)?|brew|conda|cargo|gem|dnf|yum|docker|kubectl|helm|systemctl)
    \ (?:(?:un)?install|add|remove|upgrade|run|pull|build|(?:re)?start|stop|status|enable|logs)
    (?:(?:\ -[\w=-]++)*+\ [a-z][\w.:=-]*+){1,3}$
    | \s*+```(?:bash|sh|shell|julia|ruby|perl|ada|pascal|haskell|lua|swift|dart|groovy)\b\W*+$""",
    re.VERBOSE,
)
_COMMAND_OR_LOG = re.compile(
    r"""\s*+(?:\$|sudo)\ [a-z./] | (?=.{0,60}?\d[:.]\d\d|\W?[A-Z]{4}|\d{6}).{0,120}?
        (?:\b(?:INFO|WARN(?:ING)?|ERROR|DEBUG|TRACE|FATAL)\b|\[(?:notice|error|warn)\]|[\w)]\[\d++\]:
           |\.\d{3}\ ++\d++\ ++\d++\ [VDIWE]\ )""",
    re.VERBOSE,
)
# A capitalised word that stands alone may be a value that lacks its quotes: "owner = Maria".
_IDENTIFIER = re.compile(
    rf"""\b(?:(?<=[.@<])|(?<=class\ )|(?<=new\ )|(?<=import\ )
             |(?![A-Z][a-z]*+\b(?![(<\[]|\.\w|::|\ *+[={{*&]|\ ++(?!{_KEYWORD})[a-z_])))
        [A-Za-z_]\w*+""",
    re.VERBOSE,
)
_LONGEST_LINE = 500


class _Line(NamedTuple):
    """``bare`` has filler in the place of each string, and blanks for each comment."""

    start: int
    end: int
    bare: str
    is_prose: bool
    is_technical: bool


def read_code(text: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Return the identifiers and keywords of the code, and all lines of code, commands and logs."""
    syntax, technical = [], []
    # A block of code ends at prose that is not indented.
    blocks = groupby(_lines(text), key=lambda line: line.is_prose and line.bare[0] not in " \t")
    for _, group in blocks:
        lines = list(group)
        proofs = [not line.is_prose and bool(_STATEMENT.match(line.bare)) for line in lines]
        is_block = any(proofs)
        for line, is_proven in zip(lines, proofs, strict=True):
            is_near = is_block and not line.is_prose
            if is_proven or (is_near and _FRAGMENT.match(line.bare)) or _TOOL.match(line.bare):
                words = map(re.Match.span, _IDENTIFIER.finditer(line.bare))
                syntax += [(line.start + start, line.start + end) for start, end in words]
            elif not (line.is_technical or (is_near and line.bare[:1] in " \t\x01")):
                continue
            technical.append((line.start, line.end))
    return syntax, technical


def _lines(text: str) -> Iterator[_Line]:
    start, is_fenced = 0, False
    for line in _LITERAL.sub(_filler, text).split("\n"):
        end, bare = start + len(line), line.rstrip()
        is_fenced ^= bare.count("```") == 1
        is_prose = len(bare) > _LONGEST_LINE or _PROSE.search(bare) is not None
        is_technical = _COMMAND_OR_LOG.match(text, start, end) is not None
        yield _Line(start, end, bare, is_prose, is_technical or (is_fenced and not is_prose))
        start = end + 1


def _filler(literal: re.Match[str]) -> str:
    if literal["fence"]:
        return literal[0]
    filler = " " if literal["comment"] else _STRING
    return "\n".join([filler * len(line) for line in literal[0].split("\n")])
