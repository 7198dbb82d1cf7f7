"""Companies and institutions. The models of `detect` find them."""

from fairveil.kinds.kind import Kind
from fairveil.kinds.place import rename
from fairveil.text.spans import ORGANISATION

KIND = Kind(
    name=ORGANISATION,
    priority=10,
    is_default=False,
    stand_in=lambda request: rename(request, "names.organisations"),
)
