"""Postal addresses, each found whole: from the flat and street to the postcode and town."""

from fairveil.kinds.address.finding import find, find_unspaced, find_without_number
from fairveil.kinds.address.stand_ins import normalize, stand_in
from fairveil.kinds.kind import Kind, Search
from fairveil.text.spans import ADDRESS

KIND = Kind(
    name=ADDRESS,
    priority=35,
    searches=(
        Search(find_unspaced, words=("address.unspaced_units", "address.unspaced_areas")),
        Search(find, digits=1),
        Search(find_without_number, words=(ADDRESS, "address.lines")),
    ),
    normalize=normalize,
    stand_in=stand_in,
    is_number=True,
)
