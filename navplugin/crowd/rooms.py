"""Keeps track of which room each agent is in."""

from typing import Final

from navplugin.crowd.state import Mover
from navplugin.native.dialect import Array, Ref, fabs, kernel, ref, store, struct, to_int, value_of
from navplugin.native.geometry import FAR, Box, Point, Segment, distance_to_box, norm, offset_from, span

NO_ROOM: Final = -1
UNSEEN_ROOM: Final = -2  # the room of an agent that has yet to be looked at


@struct
class RoomShape:
    """Python packs these as six doubles."""

    box: Box
    z: float
    count: float  # of its sides


@struct
class Rooms:
    """Every room, oldest first."""

    shapes: Array[RoomShape]
    count: int
    sides: Array[Segment]  # room by room
    side_count: int
    headroom: float


@kernel
def holds_point(sides: Array[Segment], count: int, p: Point, slack: Ref[float]) -> bool:
    """Say whether a point is within an outline, and lower `slack` to its distance from that."""
    inside, least = False, FAR
    for index in range(count):
        side = ref(sides[index])
        offset = offset_from(side, p.x, p.y)
        least = min(least, norm(offset.x, offset.y))
        if (side.ay > p.y) != (side.by > p.y) and p.x < side.ax + (p.y - side.ay) / (side.by - side.ay) * (
            side.bx - side.ax
        ):
            inside = not inside
    store(slack, min(value_of(slack), least))
    return inside


@kernel
def has_changed_room(rooms: Ref[Rooms], mover: Ref[Mover], p: Point) -> bool:
    """Bring an agent's room up to date. It is looked up only once the agent has gone far enough to have left it."""
    if mover.room != UNSEEN_ROOM and span(p, mover.roomed_at) + fabs(p.z - mover.roomed_at.z) < mover.room_slack:
        return False
    before, nearest, first = mover.room, rooms.headroom / 2, rooms.side_count
    mover.room, mover.roomed_at, mover.room_slack = NO_ROOM, p, FAR
    for index in range(rooms.count - 1, -1, -1):
        shape = ref(rooms.shapes[index])
        first -= to_int(shape.count)
        rise, outside = fabs(p.z - shape.z), distance_to_box(p, shape.box)
        if outside > 0 or rise >= rooms.headroom / 2:
            mover.room_slack = min(mover.room_slack, max(outside, rise - rooms.headroom / 2))
        elif holds_point(rooms.sides + first, to_int(shape.count), p, ref(mover.room_slack)) and rise < nearest:
            mover.room, nearest = index, rise
            mover.room_slack = min(mover.room_slack, rooms.headroom / 2 - rise)
    return mover.room != before
