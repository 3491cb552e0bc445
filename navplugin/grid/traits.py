"""What can be told of a chunk from its shapes alone, and of many chunks from what can be told of each."""

from navplugin.layout.baked_tables import Heights, both_heights
from navplugin.native.dialect import kernel, struct
from navplugin.native.geometry import FAR


@struct
class Traits:
    """What holds for some chunks as a whole."""

    heights: Heights  # these hold all their surfaces
    ceiling: float  # no room, door or baked floor is too low for an agent of this height
    may_slope: bool
    is_uneven: bool  # there is a ramp or baked floor
    has_costs: bool
    has_overhangs: bool  # an obstacle is above some floor, so that short agents may pass under it


@kernel
def no_traits() -> Traits:
    """Return the traits of no floor at all."""
    return Traits(Heights(FAR, -FAR), FAR, False, False, False, False)


@kernel
def both_traits(a: Traits, b: Traits) -> Traits:
    """Return the traits of two lots of chunks together."""
    a.heights, a.ceiling = both_heights(a.heights, b.heights), min(a.ceiling, b.ceiling)
    a.may_slope, a.is_uneven = a.may_slope or b.may_slope, a.is_uneven or b.is_uneven
    a.has_costs, a.has_overhangs = a.has_costs or b.has_costs, a.has_overhangs or b.has_overhangs
    return a
