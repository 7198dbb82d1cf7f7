"""Rewrite records, each kind of identifier under its strategy."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fairveil.detect.language import identify
from fairveil.keys import Key
from fairveil.kinds import KINDS, resolve_regions
from fairveil.languages import AUTO, CODES, DEFAULT, LATIN, Language, language
from fairveil.replace.placeholders import PLACEHOLDERS
from fairveil.replace.record import History, Marked, RewriteContext, Rewritten
from fairveil.replace.stand_ins import add_stand_ins
from fairveil.replace.strategies import Strategies, Strategy


class Rewriter:
    """Turns the identifiers marked in a record into edits.

    ``strategy`` is a name, or a list such as ``["pseudonym", "card=token"]`` that may name any of
    ``kinds``. ``scope`` matters to ``linked`` and ``pseudonym`` only. ``as_published`` links
    mentions by equal strings and gives each a single given name, as Lothritz et al. (2023) do.
    ``regions`` and ``patterns`` are the finder's. An unknown strategy raises `FairveilError`.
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
        self._patterns = dict(patterns or {})
        self.strategies = Strategies.parse(strategy, kinds or [*KINDS, *self._patterns])
        self.scope = scope
        self.gender = gender
        self.locale = locale
        self.regions = tuple(regions) or resolve_regions(None, locale)
        self.as_published = as_published
        self._name_key, self._value_key = key.derive("person"), key.derive("identifiers")

    @property
    def settings(self) -> dict[str, Any]:
        """The one spelling of each choice, for the manifest."""
        strategy = self.strategies.settings()
        return {"strategy": strategy, "scope": self.scope, "gender": self.gender}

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
        result = Rewritten([[] for _ in record])
        by_strategy: dict[Strategy, list[str]] = {}
        for kind in sorted({span.kind for segment in record for span in segment.spans}):
            by_strategy.setdefault(self.strategies.of(kind), []).append(kind)
        for strategy, kinds in by_strategy.items():
            is_fresh = strategy is Strategy.RANDOM
            is_shared = (self.scope == "dataset" or is_part) and not is_fresh
            salt: tuple[str, list[str]] = "record", [segment.text for segment in record]
            if group is not None and not is_fresh:
                salt = "group", [group]
            context = RewriteContext(
                record=record,
                result=result,
                name_key=self._name_key,
                value_key=self._value_key,
                salt=None if is_shared and self.scope == "dataset" else salt,
                languages=self.languages(record, is_shared=is_shared),
                regions=self.regions,
                patterns=self._patterns,
                as_published=self.as_published,
                keeps_gender=self.gender == "keep",
                is_shared=is_shared,
                is_fresh=is_fresh,
                history=history,
            )
            if strategy in (Strategy.RANDOM, Strategy.PSEUDONYM):
                add_stand_ins(context, kinds)
            else:
                for kind in kinds:
                    PLACEHOLDERS[strategy](context, kind)
        for edits in result.edits:
            edits.sort()
        return result

    def languages(
        self, record: Sequence[Marked], *, is_shared: bool = False
    ) -> tuple[Language, ...]:
        """Return the record's language, and any others that its names may be in by their script."""
        own = language(self.locale)
        if self.locale != AUTO and own.script == LATIN:
            return (own,)
        # A shared stand-in must not depend on the language of the record that it is in.
        if self.locale == AUTO and not is_shared:
            texts = sorted([segment.text for segment in record if not segment.role], key=len)
            [code] = identify([" ".join(texts[:-9:-1])])
            own = language(code if code in CODES else DEFAULT)
        return own, *map(language, CODES)
