"""What native code needs to know of a mode, to take many messages with no Python for each."""

from typing import NamedTuple


class Pattern(NamedTuple):
    """Messages that are sure to pass their mode's checks, and to be one job each, if one has.

    Any other message is judged by the mode itself, so a pattern may be narrower than the rules.
    native/message.h has the same fields.
    """

    key_bytes: int
    iv_bytes: int
    tag_bytes: int
    unit_bytes: int  # a length is a multiple of this, and only with a tag may it be 0
    longest: int
    counter_bytes: int  # at the IV's low end, which count blocks and must not wrap
    block_bytes: int
    decrypt: bool
    any_key: bool  # or else only the key of the message that passed
    little_endian: bool  # the IV, as a number
    halves_differ: bool = False  # of the key
