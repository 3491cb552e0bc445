"""Finds the vertices that can be walked to in a straight line, by shining a beam from portal to portal.

A look covers one quadrant. Within it a direction is a tilt, from 0 (east or west) to 1 (north or south). Between
vertices a tilt is a quotient of exact numbers, so lines that graze a corner are judged exactly.
"""

from typing import Final

from navplugin.native.dialect import NULL, Array, List, Long, Ref, append, fabs, kernel, ref, struct
from navplugin.native.geometry import FAR, TINY, Vec, norm
from navplugin.native.heap import Entry
from navplugin.search.graph import (
    AT_CORNER,
    HERE_SHIFT,
    Address,
    Joins,
    Marker,
    Mesh,
    Portal,
    Sight,
    is_same_region,
    region_at,
    side_number,
    square_bit,
)
from navplugin.search.vertices import find_vertex

HEAD_ON: Final = 2  # in place of an arm: the way meets a corner so that it could not wrap round it
TWIN: Final = 3  # in place of an arm: the corner is where the eye is, and is reached by the arm of the same number
GRAIN: Final = 1 / 268435456  # columns. Lengths are whole multiples of this, so their sums do not depend on the order
GRAIN_SHIFT: Final = 16777216.0  # adding this rounds to a grain
HAIRLINE: Final = 1e-9  # half the width, in tilt, of a beam that is aimed at one point
MERGE_BEAMS: Final = 4  # how many of the latest beams a new one may join
WORK_BEAMS: Final = 8  # following this many beams is one unit of a budget


@struct
class RayFan:
    """The rays between two tilts, where they enter a region."""

    low: float
    high: float
    address: Address
    east: int  # the quadrant
    north: int
    is_followed: bool
    parent: int
    portal: Ref[Portal]  # that they came through; NULL in the first region


@struct
class Eye:
    """Where a look is from, and what it has met."""

    at: Vec
    east: int  # the quadrant
    north: int
    is_thorough: bool  # it also notes the corners that it meets head on
    is_piecemeal: bool  # its beams are followed in any order, or never
    most_beams: int  # in one quadrant, or -1 for no limit
    is_cut_short: bool  # by that
    beams: List[RayFan]
    sights: List[Sight]
    sorting: List[Entry]
    work: Long  # beams followed so far
    caches_filled: int  # since memory was last checked on,
    is_frugal: bool  # and whether it was short then


@kernel
def grained(length: float) -> float:
    """Round a length up to a whole number of grains."""
    return (length + GRAIN_SHIFT) - GRAIN_SHIFT + GRAIN


@kernel
def open_eye(eye: Ref[Eye], at: Vec, is_thorough: bool) -> None:
    """Begin afresh at a point."""
    eye.at, eye.is_thorough, eye.beams.size, eye.sights.size = at, is_thorough, 0, 0
    eye.most_beams, eye.is_cut_short = -1, False


@kernel
def arm_towards(eye: Ref[Eye], marker: Ref[Marker], ahead: float, aside: float) -> int:
    """Return the arm by which a ray reaches a corner, or -1 if it does so from another region than the marker's."""
    east, north = -eye.east if ahead > 0 else eye.east, -eye.north if aside > 0 else eye.north
    if not marker.squares & square_bit(east, north):
        return -1
    if ahead == 0 and aside == 0:  # the tip of a thin wall has two corners, one after the other
        return -1 if marker.east != east or marker.north != north else TWIN
    inward, upward = -ahead * eye.east * marker.east, -aside * eye.north * marker.north
    return 0 if inward <= 0 <= upward else 1 if upward <= 0 else HEAD_ON


@kernel
def note_vertices(mesh: Ref[Mesh], eye: Ref[Eye], number: int, cost: float) -> None:
    """Add the vertices that a beam falls on within its region."""
    beam = ref(eye.beams.items[number])
    joins, region = mesh.pieces[beam.address.chunk].joins, beam.address.region
    for each in range(joins.first_marker[region], joins.first_marker[region + 1]):
        marker = ref(joins.markers.items[each])
        dx, dy = marker.at.x - eye.at.x, marker.at.y - eye.at.y
        ahead, aside = dx * eye.east, dy * eye.north
        tilt = aside / (ahead + aside + TINY)  # a vertex at the eye has none, and is in every beam
        if (ahead >= 0) & (aside >= 0) & ((tilt >= beam.low) | (ahead + aside == 0)) & (tilt <= beam.high):
            arm = arm_towards(eye, marker, ahead, aside) if marker.kind == AT_CORNER else 0
            if arm >= 0 and (arm != HEAD_ON or eye.is_thorough):
                index = marker.index
                if index < 0:
                    index = find_vertex(mesh, marker.home, marker.at, marker.east, marker.north)
                if index >= 0:
                    length = grained(cost * norm(dx, dy))
                    append(Sight, ref(eye.sights), Sight(marker.home.chunk, index, arm, number, dx, dy, length))


@kernel
def add_beam(eye: Ref[Eye], beam: RayFan) -> None:
    """Queue a beam, or widen a waiting one that it lies beside. One that is aimed at a point keeps its own trail."""
    if not eye.is_piecemeal and beam.high - beam.low > 4 * HAIRLINE:
        for number in range(max(beam.parent + 1, eye.beams.size - MERGE_BEAMS), eye.beams.size):
            other = ref(eye.beams.items[number])
            if is_same_region(other.address, beam.address) and (other.high == beam.low or other.low == beam.high):
                other.low, other.high = min(other.low, beam.low), max(other.high, beam.high)
                return
    append(RayFan, ref(eye.beams), beam)


@kernel
def tilt_of(ahead: float, aside: float) -> float:
    """Return the tilt of the way to a point, or that of the quadrant's nearer edge if it lies outside."""
    ahead, aside = ahead + fabs(ahead), aside + fabs(aside)  # this takes no branch, as max might
    return aside / (ahead + aside + TINY)


@kernel
def shine_through(joins: Ref[Joins], eye: Ref[Eye], number: int) -> None:
    """Carry a beam on through the portals on the two far sides of its region."""
    beam, at, east, north = eye.beams.items[number], eye.at, eye.east + 0.0, eye.north + 0.0
    first: Array[int] = joins.first_portal + 4 * beam.address.region
    side, other = side_number(eye.east, 0), side_number(0, eye.north)
    count, skip = first[side + 1] - first[side], first[other] - first[side + 1]
    for each in range(count + first[other + 1] - first[other]):
        portal: Ref[Portal] = ref(joins.portals.items[first[side] + each + skip * (each >= count)])
        lesser: int = (eye.north < 0) + (each >= count) * ((eye.east > 0) - (eye.north < 0))  # the end of less tilt
        a, b = portal.ends[lesser], portal.ends[1 - lesser]
        low = max(beam.low, tilt_of((a.x - at.x) * east, (a.y - at.y) * north))
        high = min(beam.high, tilt_of((b.x - at.x) * east, (b.y - at.y) * north))
        if low < high and not portal.is_border:
            add_beam(eye, RayFan(low, high, portal.to, eye.east, eye.north, False, number, portal))


@kernel
def extends_to(mesh: Ref[Mesh], eye: Ref[Eye], address: Address, p: Vec) -> bool:
    """Say whether a region's far corner is as far into the eye's quadrant as a point, both ways."""
    columns = region_at(mesh, address).columns
    x, y = columns.right if eye.east > 0 else columns.left, columns.top if eye.north > 0 else columns.bottom
    return min((x - p.x) * eye.east, (y - p.y) * eye.north) >= -0.5


@kernel
def follow_beam(mesh: Ref[Mesh], eye: Ref[Eye], number: int, cost: float, reach: Vec) -> None:
    """Note what a beam of the eye's quadrant falls on, and queue those that it splits into."""
    beam, quadrant = ref(eye.beams.items[number]), square_bit(eye.east, eye.north)
    joins = mesh.pieces[beam.address.chunk].joins
    prospects: int = joins.prospects[beam.address.region]
    if reach.x < FAR:
        prospects = quadrant << HERE_SHIFT if extends_to(mesh, eye, beam.address, reach) else quadrant
    elif eye.is_thorough or beam.low == 0 or beam.high == 1:  # along an axis, a way can turn at any corner
        prospects = -1
    beam.is_followed = True
    eye.work += 1
    if prospects & quadrant << HERE_SHIFT:
        note_vertices(mesh, eye, number, cost)
    if prospects & quadrant:
        shine_through(joins, eye, number)


@kernel
def look_between(mesh: Ref[Mesh], eye: Ref[Eye], home: Address, low: float, high: float, reach: Vec) -> None:
    """Add what is seen between two tilts of the eye's quadrant, as far as a point. The rays begin inside `home`."""
    first, cost = eye.beams.size, region_at(mesh, home).cost
    append(RayFan, ref(eye.beams), RayFan(low, high, home, eye.east, eye.north, False, -1, NULL))
    number = first
    while number < eye.beams.size and number - first != eye.most_beams:
        follow_beam(mesh, eye, number, cost, reach)
        number += 1
    eye.is_cut_short = eye.is_cut_short or number < eye.beams.size


@kernel
def point_at_tilt(eye: Ref[Eye], beam: Ref[RayFan], tilt: float) -> Vec:
    """Return where one of a beam's rays comes through its portal."""
    way, line = Vec((1 - tilt) * beam.east, tilt * beam.north), beam.portal.ends[0]
    reach = (line.x - eye.at.x) / way.x if beam.portal.east else (line.y - eye.at.y) / way.y
    return Vec(eye.at.x + way.x * reach, eye.at.y + way.y * reach)


@kernel
def look_around(mesh: Ref[Mesh], eye: Ref[Eye], home: Address, east: int, north: int) -> None:
    """Add what is seen in each quadrant that does not point against a direction."""
    for quadrant in range(4):
        eye.east, eye.north = 2 * (quadrant & 1) - 1, (quadrant & 2) - 1
        if eye.east * east >= 0 and eye.north * north >= 0:
            look_between(mesh, eye, home, 0.0, 1.0, Vec(FAR, FAR))


@kernel
def look_along(mesh: Ref[Mesh], eye: Ref[Eye], home: Address, east: int, north: int, target: Vec, reach: Vec) -> None:
    """Do the same, but only on the line through a target."""
    for quadrant in range(4):
        eye.east, eye.north = 2 * (quadrant & 1) - 1, (quadrant & 2) - 1
        ahead, aside = (target.x - eye.at.x) * eye.east, (target.y - eye.at.y) * eye.north
        if eye.east * east >= 0 and eye.north * north >= 0 and ahead >= 0 and aside >= 0:
            tilt = aside / (ahead + aside + TINY)
            look_between(mesh, eye, home, max(tilt - HAIRLINE, 0.0), min(tilt + HAIRLINE, 1.0), reach)


@kernel
def look_at(mesh: Ref[Mesh], eye: Ref[Eye], home: Address, east: int, north: int, target: Vec) -> None:
    """Do that, but no further than the target."""
    look_along(mesh, eye, home, east, north, target, target)


@kernel
def beam_into(eye: Ref[Eye], address: Address) -> int:
    """Return the first beam that entered a region, or -1."""
    for number in range(eye.beams.size):
        if is_same_region(eye.beams.items[number].address, address):
            return number
    return -1
