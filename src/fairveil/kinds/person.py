"""People's names. The models of `detect` find them, and `rewrite` links and replaces them."""

from fairveil.kinds.kind import Kind
from fairveil.text.spans import PERSON

KIND = Kind(name=PERSON, priority=20)
