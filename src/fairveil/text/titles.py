"""The words that stand around a name in any language, as `fold` spells them."""

from itertools import chain

from fairveil.languages import CODES, language

_ALL = [language(code) for code in CODES]

PLAIN_TITLES = frozenset(chain(*[each.plain_titles for each in _ALL]))
TITLES_THAT_ARE_NAMES = frozenset(chain(*[each.titles_that_are_names for each in _ALL]))
TITLES = PLAIN_TITLES | TITLES_THAT_ARE_NAMES
ELISIONS = frozenset(chain(*[each.elisions for each in _ALL]))
PARTICLES = frozenset(chain(*[each.particles for each in _ALL]))
SUFFIXES = frozenset(chain(*[each.suffixes for each in _ALL]))
