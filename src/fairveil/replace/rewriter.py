"""Rewrite records, each kind of identifier under its strategy."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from fairveil.detect.language import identify
from fairveil.errors import FairveilError
from fairveil.kinds import KINDS, resolve_regions
from fairveil.languages import AUTO, CODES, DEFAULT, LATIN, Language, language, topic
from fairveil.replace.placeholders import PLACEHOLDERS
from fairveil.replace.record import History, Marked, RewriteContext, RewriteOptions, Rewritten
from fairveil.replace.stand_ins import add_stand_ins
from fairveil.replace.strategies import Strategy, parse_strategies
from fairveil.text.spans import PERSON_KEY

_CHARACTERS_COUNTED = 4000
# These hash a value, or show its length or its ending.
_DERIVED = {Strategy.PSEUDONYM, Strategy.RANDOM, Strategy.MASK}


@dataclass(kw_only=True)
class Rewriter(RewriteOptions):
    """Turns the identifiers marked in a record into edits. A bad strategy is refused."""

    def __post_init__(self) -> None:
        self.strategies = parse_strategies(self.strategy, self.kinds or [*KINDS, *self.patterns])
        if not self.derived_stand_ins and _DERIVED & {*map(self.strategy_of, self.kinds)}:
            raise FairveilError(
                "The policy allows no stand-in that is derived from the value: "
                "use the strategy linked, numbered, token, generalize or remove."
            )
        self.regions = self.regions or resolve_regions(None, self.locale)

    @property
    def settings(self) -> dict[str, Any]:
        """The one spelling of each choice, for the manifest."""
        default = self.strategies[""].value
        named = [f"{kind}={each}" for kind, each in sorted(self.strategies.items()) if kind]
        strategy = [default, *named] if named else default
        return {"strategy": strategy, "scope": self.scope, "gender": self.gender}

    def strategy_of(self, kind: str) -> Strategy:
        # Under any other strategy, tables would no longer join.
        default = Strategy.PSEUDONYM if kind == PERSON_KEY else self.strategies[""]
        return self.strategies.get(kind, default)

    def rewrite(
        self,
        record: Sequence[Marked],
        group: str | None = None,
        is_part: bool = False,
        history: History | None = None,
        locale: str = "",
    ) -> Rewritten:
        """Return the edits for ``record``: a pure function of the arguments, options and key.

        With ``group``, stand-ins depend on that value instead of the record's text. If the record
        ``is_part`` of its group, they depend on nothing else in it, as under dataset scope.
        ``locale`` is what `locales` gives for the record, if that is at hand.
        """
        result = Rewritten([[] for _ in record])
        by_strategy: dict[Strategy, list[str]] = {}
        for kind in sorted({span.kind for segment in record for span in segment.spans}):
            by_strategy.setdefault(self.strategy_of(kind), []).append(kind)
        for strategy, kinds in by_strategy.items():
            is_fresh = strategy is Strategy.RANDOM
            is_shared = (self.scope == "dataset" or is_part) and not is_fresh
            # Only a hash of the value could give it the same number in other records.
            if is_shared and strategy is Strategy.LINKED and not self.derived_stand_ins:
                strategy = Strategy.TOKEN
            languages = self.languages(record, locale, is_shared=is_shared)
            context = RewriteContext(
                self, record, result, languages, group, history, is_shared, is_fresh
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
        self, record: Sequence[Marked], locale: str = "", *, is_shared: bool = False
    ) -> tuple[Language, ...]:
        """Return the record's language, and any others that its names may be in by their script."""
        own = language(self.locale)
        if self.locale != AUTO and own.script == LATIN:
            return (own,)
        # A shared stand-in must not depend on the language of the record that it is in.
        if not is_shared:
            own = language(locale or self.locales([record])[0])
        return own, *map(language, CODES)

    def locales(self, records: Sequence[Sequence[Marked]]) -> list[str]:
        """Return the locale of each record's stand-ins. Many take less time at once than apart."""
        if self.locale != AUTO:
            return [self.locale] * len(records)
        texts = list(map(_longest_texts, records))
        return list(map(_confirmed, identify(texts), texts))


def _longest_texts(record: Sequence[Marked]) -> str:
    texts = sorted([segment.text for segment in record if not segment.role], key=len)
    return " ".join(texts[:-9:-1])


def _confirmed(code: str | None, text: str) -> str:
    """The identifier reads only the start, which may be a mail's header or a list of names."""
    if code is None or code not in CODES or code == DEFAULT:
        return DEFAULT
    words = Counter(text[:_CHARACTERS_COUNTED].lower().split())
    own, english = (
        sum(words[word] for word in topic("words")[each].get("function_words", "").split())
        for each in (code, DEFAULT)
    )
    return DEFAULT if english > own and language(code).script == LATIN else code
