"""Replace the identifiers in headings, keys and the names of files, and leave them readable."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from fairveil.detect.cells import USUAL_WORDS
from fairveil.detect.entity_types import IDENTIFIER_TYPES
from fairveil.detect.finder import Finder
from fairveil.detect.people import People
from fairveil.detect.tagged_text import Word, listed
from fairveil.io.columns.label_words import meanings_of
from fairveil.io.columns.names import OneToOne, PersonKey
from fairveil.io.registry import FORMATS
from fairveil.kinds.common.spelling import count_digits
from fairveil.kinds.dates import month_numbers
from fairveil.replace.record import Marked
from fairveil.replace.rewriter import Rewriter
from fairveil.text.document import Segment
from fairveil.text.spans import EMAIL, PERSON, PERSON_KEY, PHONE, Edit, Span, apply_edits
from fairveil.text.words import fold, tokenize

_JOINERS = str.maketrans("_.+-", "    ")
# What follows any other dot may be a surname.
_OTHER_EXTENSIONS = (extension for each in FORMATS.values() for extension in each.extensions)
_EXTENSIONS = (*FORMATS, *_OTHER_EXTENSIONS, "log", "md", "toml")
_EXTENSION = re.compile(rf"(?:\.(?:{'|'.join(_EXTENSIONS)}))?(?:\.gz)?$", re.IGNORECASE)
_UNFIT_IN_PATH = re.compile(r'[\0-\x1f/\\:*?"<>|]|\A\.')
_NAMES_AT_ONCE = 5000
_LIKELY, _SURE = 0.8, 0.95
_FEWEST_DIGITS = 7
_TECHNICAL = listed("technical_names")


def renamed(
    names: Sequence[str],
    finder: Finder,
    rewriter: Rewriter,
    group: str = "",
    *,
    are_files: bool = False,
) -> list[str]:
    """Return each name with the stand-ins that a part of ``group`` would get."""
    results = []
    for name, (text, spans) in zip(names, _find_in_names(names, finder, are_files), strict=True):
        [edits] = rewriter.rewrite([Marked(text, spans)], group, True).edits if spans else [[]]
        results.append(apply_edits(name, (_joined_as_before(name, text, each) for each in edits)))
    return results


def are_suspect(names: Sequence[str], finder: Finder) -> list[bool]:
    """Tell for each name whether it may hold an identifier, and so must stay out of a report."""
    return [bool(spans) for _, spans in _find_in_names(names, finder, are_files=True)]


def _find_in_names(
    names: Sequence[str], finder: Finder, are_files: bool
) -> Iterator[tuple[str, list[Span]]]:
    """Yield each name, perhaps with blanks between its words, and the identifiers in that."""
    remaining = iter(names)
    while some := list(islice(remaining, _NAMES_AT_ONCE)):
        parted = [name.translate(_JOINERS) for name in some]
        texts = list(dict.fromkeys([*some, *parted, *map(_capitalised, parted)]))
        found = finder.find([[Segment("", text, type="key")] for text in texts])
        spans = {text: own for text, [own] in zip(texts, found, strict=True)}
        for name, text in zip(some, parted, strict=True):
            readings = [
                (name, _likely(name, spans[name], finder, is_file=are_files)),
                (text, _likely(text, spans[text], finder, is_file=are_files)),
                (text, _likely(text, spans[_capitalised(text)], finder, is_file=False)),
            ]
            best = max(readings, key=lambda each: sum(span.end - span.start for span in each[1]))
            is_key = isinstance(name, PersonKey) and PERSON_KEY in finder.kinds
            is_whole = any(span.kind in (EMAIL, PHONE) for span in best[1])
            yield (name, [Span(0, len(name), PERSON_KEY)]) if is_key and not is_whole else best


def renamed_paths(paths: Sequence[str], rename: Callable[[list[str]], list[str]]) -> list[str]:
    """Return each path without its identifiers. No two paths become one."""
    stems = sorted({_EXTENSION.sub("", part, 1) for path in paths for part in path.split("/")})
    table = OneToOne(taken=stems)
    for old, new in zip(stems, rename(stems), strict=True):
        if old != new:
            table.settle(old, _UNFIT_IN_PATH.sub("_", new))

    def new_part(part: str) -> str:
        stem = _EXTENSION.sub("", part, 1)
        return table.changed.get(stem, stem) + part[len(stem) :]

    return ["/".join(map(new_part, path.split("/"))) for path in paths]


def _capitalised(text: str) -> str:
    """The tagger misses more names in lower case, which is how keys are written."""
    return text.title() if text.islower() and len(text.title()) == len(text) else text


def _likely(text: str, spans: Sequence[Span], finder: Finder, *, is_file: bool) -> list[Span]:
    """Out of context, the tagger leans towards a name for any abbreviation, and runs on."""
    kept, pairs = [], finder.people.pairs
    neighbours = pairwise(re.findall(r"[^\W\d_]+", fold(text)) if spans else ())
    paired = {word for two in neighbours if two in pairs or two[::-1] in pairs for word in two}
    for span in spans:
        # The numbers of "48x48" and "customfield_10010" are too short to go on a guess.
        is_guess = span.kind in IDENTIFIER_TYPES and span.score < _LIKELY and not is_file
        if is_guess and count_digits(text[span.start : span.end]) < _FEWEST_DIGITS:
            continue
        if span.kind != PERSON or span.score == 1:
            kept.append(span)
            continue
        tokens = tokenize(text[span.start : span.end])
        words = {at: fold(form) for at, form in enumerate(tokens.forms) if form.isalpha()}
        names = [at for at, word in words.items() if not _is_other_word(word, finder)]
        if not names:
            continue
        start, end = span.start + tokens.starts[names[0]], span.start + tokens.ends[names[-1]]
        facts = [finder.lexicon[words[at]] for at in names if len(words[at]) > 1]
        if any(words[at] in paired or _is_known(tokens.forms[at], finder.people) for at in names):
            is_name = True
        elif is_file:
            is_sure = span.score > 0.9 and any(each.is_usual_name for each in facts)
            is_name = is_sure or any(len(words[at]) > 3 for at in names)
            # "page.html" and "bill.pdf" are nobody's.
            is_name &= len(names) > 1 or not finder.lexicon[words[names[0]]].is_ordinary
        else:
            is_name = _is_name_in_key(text[start:end], facts, span.score, text.strip())
        if is_name and fold(text[start:end]) not in month_numbers():
            kept.append(replace(span, start=start, end=end))
    return kept


def _is_known(form: str, people: People) -> bool:
    word = fold(form)
    return word in people.logins or word in (people.lower_names if form.islower() else people.names)


def _is_other_word(word: str, finder: Finder) -> bool:
    facts = finder.lexicon[word]
    is_label = len(word) > 3 and bool(meanings_of(word))
    return word in USUAL_WORDS or is_label or (facts.is_ordinary and not facts.is_usual_name)


def _is_name_in_key(written: str, facts: Sequence[Word], score: float, key: str) -> bool:
    """A renamed key breaks the programs that read it, so it needs more evidence than a file."""
    if len(facts) < 2:
        # "Pearson" is a measure, "Georgia" a state, and "kendall_tau" nobody's.
        is_given_name = any(each.is_only_a_name and each.given > each.surname for each in facts)
        is_alone = written == key and key not in _TECHNICAL and key.islower()
        return is_given_name and (written.istitle() or is_alone) and score > _SURE
    return any(each.is_only_a_name for each in facts) or (" " in written and written.istitle())


def _joined_as_before(name: str, text: str, edit: Edit) -> Edit:
    """Make "zoe_lee" of "maria_okafor"."""
    joiners = [name[at] for at in range(edit.start, edit.end) if name[at] != text[at]]
    return Edit(edit.start, edit.end, edit.replacement.replace(" ", [*joiners, " "][0]))
