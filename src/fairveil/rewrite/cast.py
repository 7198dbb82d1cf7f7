"""What rewrite/identifiers needs, until it has moved to kinds."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairveil.keys import Key
from fairveil.rewrite.record import Marked


@dataclass(frozen=True)
class Naming:
    is_shared: bool
    is_fresh: bool

    def salted(self, key: Key, record: Sequence[Marked]) -> Key:
        return key
