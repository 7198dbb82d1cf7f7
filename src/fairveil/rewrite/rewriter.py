"""Rewrite records under one strategy."""

from collections.abc import Mapping, Sequence

from fairveil.detect.patterns.kinds import resolve_regions
from fairveil.keys import Key
from fairveil.rewrite import placeholders
from fairveil.rewrite.aliases import Aliases
from fairveil.rewrite.cast import Naming
from fairveil.rewrite.identifiers.maker import IdentifierMaker, fixed_start
from fairveil.rewrite.options import GenderPolicy, Scope, Strategy
from fairveil.rewrite.pseudonyms import published_names, shaped_names
from fairveil.rewrite.record import Marked, Rewritten
from fairveil.text.spans import PERSON

__all__ = ["Marked", "Rewriter", "Rewritten"]


class Rewriter:
    """Turns the identifiers marked in a record into edits.

    ``scope`` matters to ``linked`` and ``pseudonym`` only. ``as_published`` links mentions by
    equal strings and gives each a single given name, as Lothritz et al. (2023) do. ``locale``,
    ``regions`` and ``patterns`` are the finder's. Any other unknown option raises `FairveilError`.
    """

    def __init__(
        self,
        *,
        strategy: str,
        key: Key,
        scope: str = "record",
        locale: str = "en",
        gender: str = "keep",
        as_published: bool = False,
        regions: Sequence[str] = (),
        patterns: Mapping[str, str] | None = None,
    ) -> None:
        self.strategy = Strategy.parse(strategy)
        self.scope = Scope.parse(scope)
        self.gender = GenderPolicy.parse(gender)
        self.locale = locale
        self.regions = tuple(regions) or resolve_regions(None, locale)
        self._key = key.derive("identifiers")
        self._fixed_starts = {name: fixed_start(text) for name, text in (patterns or {}).items()}
        self.as_published = as_published
        is_fresh = self.strategy is Strategy.RANDOM
        self._naming = Naming(
            key.derive("person"),
            locale,
            keeps_gender=self.gender is GenderPolicy.KEEP,
            is_shared=self.scope is Scope.DATASET and not is_fresh,
            is_fresh=is_fresh,
        )

    def rewrite(self, record: Sequence[Marked]) -> Rewritten:
        """Return the edits for ``record``: a pure function of it, the options and the key."""
        kinds = sorted({span.kind for field in record for span in field.spans})
        if not kinds or self.strategy is Strategy.REMOVE:
            return placeholders.remove(record)
        if self.strategy in (Strategy.RANDOM, Strategy.PSEUDONYM):
            return self._made_up(record, set(kinds) - {PERSON})
        by_kind = {kind: [field.only({kind}) for field in record] for kind in kinds}
        return Rewritten.merged([self._placeholders(own, kind) for kind, own in by_kind.items()])

    def _placeholders(self, record: Sequence[Marked], kind: str) -> Rewritten:
        if self.strategy is Strategy.TOKEN:
            return placeholders.token(record, kind)
        if self.strategy is Strategy.NUMBERED:
            return placeholders.numbered(record, kind)
        key = self._naming.key if kind == PERSON else self._key.derive(kind)
        return placeholders.linked(
            record,
            kind,
            dataset_key=key if self._naming.is_shared else None,
            locale=self.locale,
            regions=self.regions,
            as_published=self.as_published,
        )

    def _made_up(self, record: Sequence[Marked], other_kinds: set[str]) -> Rewritten:
        rename = published_names if self.as_published else shaped_names
        if not other_kinds:
            return rename(record, self._naming).rewritten
        people = rename([field.only({PERSON}) for field in record], self._naming)
        aliases = Aliases(self._naming, people.stand_ins, people.words)
        rest = [field.only(other_kinds) for field in record]
        maker = IdentifierMaker(
            rest, self._key, self._naming, aliases, self.regions, self._fixed_starts
        )
        return Rewritten.merged([people.rewritten, maker.rewrite()])
