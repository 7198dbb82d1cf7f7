"""The strategies that write stand-ins: new names for people, and new values for the other kinds."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import count

from fairveil.kinds import KINDS, normalize
from fairveil.kinds.common import spoken
from fairveil.kinds.common.spelling import compact, count_digits, overwrite
from fairveil.kinds.kind import Request, same_layout
from fairveil.kinds.person_key import permuted
from fairveil.replace.pseudonyms import published_names, shaped_names
from fairveil.replace.record import History, RewriteContext
from fairveil.replace.sampler import NameRequest, Sampler
from fairveil.text.spans import PERSON, PERSON_KEY, Edit
from fairveil.text.words import fold

# A reserved range can run out. Two values then share a stand-in, though never their own.
_MOST_REDRAWS = 20
# A reply could not be restored if two did, so a conversation tries for longer.
_MOST_REDRAWS_IN_CHAT = 1000
_LITERAL_START = r"(?:\(\?[a-zA-Z]+\)|\\b|\^)*((?:[A-Za-z0-9 _/#:-](?![?*+{]))*)"
_SHORTEST_NAME = 3
# The lexicon has so many short names that they turn up in any run of letters.
_SHORTEST_LISTED = 4
_LONGEST_RUN = 48
_MOST_INITIALS = 2


def add_stand_ins(context: RewriteContext, kinds: Sequence[str]) -> None:
    """Replace the identifiers of ``kinds``."""
    # Addresses are built from the people's new names, whatever strategy the people follow.
    rename = published_names if context.options.as_published else shaped_names
    people: list[list[Edit]] = [[] for _ in context.record]
    sampler = rename(context, people)
    if PERSON in kinds:
        context.result.clashes += sampler.clashes
        for edits, more in zip(context.result.edits, people, strict=True):
            edits += more
    for index, span, written in context.spans({PERSON_KEY}.intersection(kinds)):
        context.replace(index, span, permuted(written, context.options.key.derive(PERSON_KEY)))
    if values := {*kinds} - {PERSON, PERSON_KEY}:
        _replace_values(context, values, Aliases(sampler))


def _replace_values(context: RewriteContext, kinds: set[str], aliases: "Aliases") -> None:
    """Give each value a stand-in that nothing else in the record or the conversation has."""
    history, key = context.history or History(), context.key("identifiers")
    originals: dict[str, list[str]] = defaultdict(list)
    regions = context.options.regions
    for _, span, written in context.spans(kinds):
        originals[span.kind].append(written)
        history.values.add(f"{span.kind}:{normalize(span.kind, written, regions)}")
    for index, span, written in context.spans(kinds):
        value = normalize(span.kind, written, regions)
        mention = f"{index}:{span.start}:" if context.is_fresh else ""
        label = f"{mention}{span.kind}:{value}"
        request = Request(
            kind=span.kind,
            written=written,
            value=value,
            key=key,
            aliases=aliases.afresh(mention) if mention else aliases,
            originals=originals,
            regions=regions,
            mention=mention,
            attempt=history.attempts.get(label, 0),
            is_shared=context.is_shared,
        )
        # Another spelling of a value repeats that value's last draw, in its own layout.
        if label in history.attempts:
            new = _draw(context, request)
        else:
            new, history.attempts[label] = _draw_unused(context, request, history.values)
        context.replace(index, span, new)


def _draw_unused(context: RewriteContext, request: Request, taken: set[str]) -> tuple[str, int]:
    """Return a stand-in and the attempt that gave it, and add it to ``taken``."""
    kind = request.kind
    most = _MOST_REDRAWS_IN_CHAT if context.history else _MOST_REDRAWS
    is_redrawn = kind not in KINDS or KINDS[kind].is_redrawn
    for attempt in count():
        new = _draw(context, replace(request, attempt=attempt))
        drawn = normalize(kind, new, request.regions)
        may_share = attempt >= most or not is_redrawn
        if f"{kind}:{drawn}" not in taken or (may_share and drawn != request.value):
            break
    taken.add(f"{kind}:{drawn}")
    context.result.clashes += context.is_shared and attempt > 0
    return new, attempt


def _draw(context: RewriteContext, request: Request) -> str:
    written = request.written
    if not compact(written):
        return request.random.digits(len(written))
    # The last resort, for a value with nothing in it that its kind would change.
    if request.attempt > 2 * _MOST_REDRAWS:
        return same_layout(request)
    if not (kind := KINDS.get(request.kind)):
        return _like_a_match(request, context.options.patterns.get(request.kind, ""))
    if kind.is_number and (number := spoken.to_digits(written)) != written:
        return spoken.to_words(kind.stand_in(replace(request, written=number)), written)
    return kind.stand_in(request)


def _like_a_match(request: Request, pattern: str) -> str:
    """Keep the letters that begin every match of a user's pattern, and so identify nobody."""
    start = re.match(_LITERAL_START, pattern)
    kept = compact(start[1]) if start and "|" not in pattern else ""
    if not (request.value.startswith(kept) and count_digits(request.value[len(kept) :])):
        kept = ""
    return overwrite(request.written, request.random.like(compact(request.written)[len(kept) :]))


class Aliases:
    """The `NewNames` of a record: its people's stand-ins, and more that are drawn after those."""

    def __init__(self, sampler: Sampler) -> None:
        self._sampler, self._mention = sampler, ""
        self._language = sampler.language_of("a")
        self._people: dict[str, str] = {}
        for old, new in sampler.people:
            self._people.setdefault("".join(filter(str.isalpha, old)), new)
        # Where an initial fits several names, the first of them keeps it.
        self._initials = {old[:1]: fold(new[0]) for old, new in reversed(self._people.items())}
        self._drawn: dict[str, str] = {}

    def afresh(self, mention: str) -> "Aliases":
        """Return aliases that agree with no other mention's."""
        fresh = copy(self)
        fresh._mention, fresh._drawn = mention, {}
        return fresh

    def is_theirs(self, word: str) -> bool:
        return word in self._people

    def is_name(self, word: str) -> bool:
        pieces = self._cut(word) if word.isalpha() else []
        return any(piece in self._people for piece in pieces) or (
            len(word) >= _SHORTEST_LISTED and self._is_known(word)
        )

    def split(self, run: str) -> list[tuple[str, str]]:
        """Pair the pieces of a folded run of letters with their stand-ins: "mokafor" has two."""
        pieces = self._cut(run)
        # As in a name, particles go with the surname that they are joined to.
        named = [piece for piece in pieces if piece in self._people or not self._is_particle(piece)]
        return [(piece, self._replace(piece)) for piece in named or pieces]

    def place(self, word: str) -> str:
        return self._draw(f"place:{word}", NameRequest(word, "family"))

    def _cut(self, run: str) -> list[str]:
        if run in self._people or len(run) > _LONGEST_RUN or self._is_known(run):
            return [run]
        # Under dataset scope, a cut that the lexicon can make comes out the same in every record.
        for is_name in (self._people.__contains__, self._is_known):
            for size in range(len(run) - 1, _SHORTEST_NAME - 1, -1):
                for start in range(len(run) - size + 1):
                    head, name, tail = run[:start], run[start : start + size], run[start + size :]
                    is_theirs = name in self._people
                    if is_name(name) and (is_theirs or self._are_whole(head, tail)):
                        return [p for side in (head, name, tail) if side for p in self._cut(side)]
        if (
            len(run) <= _MOST_INITIALS
            and run not in self._language.plain_titles
            and not self._is_particle(run)
        ):
            return list(run)
        return [run]

    def _is_known(self, word: str) -> bool:
        return len(word) >= _SHORTEST_LISTED and bool(self._language.look_up(word).role)

    def _is_particle(self, run: str) -> bool:
        """Tell whether ``run`` is one particle, or two run together: "vander"."""
        particles = self._language.particles
        return run in particles or any(
            run[:cut] in particles and run[cut:] in particles for cut in range(min(len(run), 8))
        )

    def _are_whole(self, *sides: str) -> bool:
        """Tell whether what stands around a name is titles, names and one run of initials."""
        rest = [
            side
            for side in sides
            if side and not (side in self._language.plain_titles or self._is_known(side))
        ]
        return len(rest) < 2 and len("".join(rest)) <= _MOST_INITIALS

    def _replace(self, piece: str) -> str:
        if piece in self._people and not self._mention:
            return self._people[piece]
        if len(piece) == 1:
            return self._initial(piece)
        if piece not in self._people and piece in self._language.plain_titles:
            return piece
        prefix = "word" if self._sampler.context.is_shared else "login"
        return self._draw(f"{prefix}:{piece}", self._sampler.request_for(piece))

    def _initial(self, letter: str) -> str:
        if letter in self._initials and not self._mention:
            return self._initials[letter]
        if letter not in self._drawn:
            self._drawn[letter] = self._sampler.initial(f"{self._mention}login:{letter}", letter)
        return self._drawn[letter]

    def _draw(self, label: str, request: NameRequest) -> str:
        if label not in self._drawn:
            self._drawn[label] = self._sampler.name(self._mention + label, request)
            if (history := self._sampler.context.history) and not self._mention:
                history.originals.setdefault(self._drawn[label], request.word.title())
        return self._drawn[label]
