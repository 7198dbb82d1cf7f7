"""Postal addresses, each found whole: from the flat and street to the postcode and town."""

from fairveil.kinds.address.finding import find
from fairveil.kinds.address.stand_ins import normalize, stand_in
from fairveil.kinds.kind import Kind
from fairveil.text.spans import ADDRESS

KIND = Kind(
    name=ADDRESS,
    priority=35,
    may_be_in=lambda passage: passage.has_digit or ADDRESS in passage.cued,
    searches=(find,),
    normalize=normalize,
    stand_in=stand_in,
)
