"""Rewrite records, each kind of identifier under its strategy."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairveil.detect.language import identify
from fairveil.errors import FairveilError
from fairveil.keys import Key
from fairveil.kinds import KINDS, resolve_regions
from fairveil.kinds.stand_ins import StandInMaker
from fairveil.languages import AUTO, CODES, DEFAULT, LATIN, LOCALES, Language, language
from fairveil.replace import placeholders
from fairveil.replace.aliases import Aliases
from fairveil.replace.options import GenderPolicy, Scope, Strategies, Strategy
from fairveil.replace.pseudonyms import published_names, shaped_names
from fairveil.replace.record import History, Marked, Rewritten
from fairveil.replace.sampler import Naming
from fairveil.text.spans import PERSON, Edit

__all__ = ["Marked", "Rewriter", "Rewritten"]


class Rewriter:
    """Turns the identifiers marked in a record into edits.

    ``strategy`` is a name, or a list such as ``["pseudonym", "card=token"]`` that may name any of
    ``kinds``. ``scope`` matters to ``linked`` and ``pseudonym`` only. ``as_published`` links
    mentions by equal strings and gives each a single given name, as Lothritz et al. (2023) do.
    ``regions`` and ``patterns`` are the finder's. An unknown option raises `FairveilError`.
    """

    def __init__(
        self,
        *,
        strategy: str | Iterable[str],
        key: Key,
        scope: str = "record",
        locale: str = DEFAULT,
        gender: str = "keep",
        as_published: bool = False,
        kinds: Sequence[str] = (),
        regions: Sequence[str] = (),
        patterns: Mapping[str, str] | None = None,
    ) -> None:
        if locale not in LOCALES:
            raise FairveilError(f"The locale must be one of {', '.join(LOCALES)}.")
        self._patterns = dict(patterns or {})
        self.strategies = Strategies.parse(strategy, kinds or [*KINDS, *self._patterns])
        self.scope = Scope.parse(scope)
        self.gender = GenderPolicy.parse(gender)
        self.locale = locale
        self.regions = tuple(regions) or resolve_regions(None, locale)
        self.as_published = as_published
        self._keys = key.derive("person"), key.derive("identifiers")

    @property
    def settings(self) -> dict[str, Any]:
        """The one spelling of each choice, for the manifest."""
        strategy = self.strategies.settings()
        return {"strategy": strategy, "scope": self.scope.value, "gender": self.gender.value}

    def rewrite(
        self,
        record: Sequence[Marked],
        group: str | None = None,
        is_part: bool = False,
        history: History | None = None,
    ) -> Rewritten:
        """Return the edits for ``record``: a pure function of the arguments, options and key.

        With ``group``, stand-ins depend on that value instead of the record's text. If the record
        ``is_part`` of its group, they depend on nothing else in it, as under dataset scope.
        """
        by_strategy: dict[Strategy, list[str]] = {}
        for kind in sorted({span.kind for field in record for span in field.spans}):
            by_strategy.setdefault(self.strategies.of(kind), []).append(kind)
        if not by_strategy:
            return placeholders.remove(record)
        parts = []
        for strategy, kinds in by_strategy.items():
            if strategy in (Strategy.RANDOM, Strategy.PSEUDONYM):
                parts += self._stand_ins(record, kinds, strategy, group, is_part, history)
            else:
                parts += [self._placeholders(record, k, group, is_part, history) for k in kinds]
        return Rewritten.merged(parts)

    def languages(
        self, record: Sequence[Marked], *, is_shared: bool = False
    ) -> tuple[Language, ...]:
        """Return the record's language, and any others that its names may be in by their script."""
        own = language(self.locale)
        if self.locale != AUTO and own.script == LATIN:
            return (own,)
        # A shared stand-in must not depend on the language of the record that it is in.
        if self.locale == AUTO and not is_shared:
            texts = sorted([field.text for field in record if not field.role], key=len)
            [code] = identify([" ".join(texts[:-9:-1])])
            own = language(code if code in CODES else DEFAULT)
        return own, *map(language, CODES)

    def _placeholders(
        self,
        record: Sequence[Marked],
        kind: str,
        group: str | None,
        is_part: bool,
        history: History | None,
    ) -> Rewritten:
        record = [field.only((kind,)) for field in record]
        match self.strategies.of(kind):
            case Strategy.REMOVE:
                return placeholders.remove(record)
            case Strategy.MASK:
                return placeholders.mask(record)
            case Strategy.TOKEN:
                return placeholders.token(record, kind)
            case Strategy.NUMBERED:
                return placeholders.numbered(record, kind)
        key, is_shared = None, self.scope is Scope.DATASET or is_part
        if is_shared:
            key = self._keys[0] if kind == PERSON else self._keys[1].derive(kind)
            key = key if self.scope is Scope.DATASET else key.derive("group", [group or ""])
        return placeholders.linked(
            record,
            kind,
            dataset_key=key,
            languages=self.languages(record, is_shared=is_shared) if kind == PERSON else (),
            regions=self.regions,
            as_published=self.as_published,
            history=history,
        )

    def _stand_ins(
        self,
        record: Sequence[Marked],
        kinds: list[str],
        strategy: Strategy,
        group: str | None,
        is_part: bool,
        history: History | None,
    ) -> list[Rewritten]:
        is_fresh = strategy is Strategy.RANDOM
        is_shared = (self.scope is Scope.DATASET or is_part) and not is_fresh

        def salted(key: Key) -> Key:
            if is_shared and self.scope is Scope.DATASET:
                return key
            if group is None or is_fresh:
                return key.derive("record", [field.text for field in record])
            return key.derive("group", [group])

        naming = Naming(
            salted(self._keys[0]),
            self.languages(record, is_shared=is_shared),
            keeps_gender=self.gender is GenderPolicy.KEEP,
            is_shared=is_shared,
            is_fresh=is_fresh,
            history=history,
        )
        # Addresses are built from the people's new names, whatever strategy the people follow.
        rename = published_names if self.as_published else shaped_names
        people = rename([field.only((PERSON,)) for field in record], naming)
        parts = [people.rewritten] if PERSON in kinds else []
        if kinds == [PERSON]:
            return parts

        found = [
            (number, span, field.text[span.start : span.end])
            for number, field in enumerate(record)
            for span in field.spans
            if span.kind != PERSON and span.kind in kinds
        ]
        maker = StandInMaker(
            [(span.kind, written) for _, span, written in found],
            salted(self._keys[1]),
            Aliases(people.sampler, people.words),
            regions=self.regions,
            patterns=self._patterns,
            is_shared=is_shared,
            is_fresh=is_fresh,
            attempts=history.attempts if history else None,
            taken=history.values if history else None,
            may_share=history is None,
        )
        edits: list[list[Edit]] = [[] for _ in record]
        for number, span, written in found:
            new = maker.make(span.kind, written, place=f"{number}:{span.start}:")
            edits[number].append(Edit(span.start, span.end, new))
        return [*parts, Rewritten(edits, maker.clashes)]
