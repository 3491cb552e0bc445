"""Keeps track of which room each agent is in."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, RIDER, UNSEEN_ROOM
from navplugin.native.dialect import Array, Ref, contents, fabs, kernel, ref, sizeof, store, struct, to_int, value_of
from navplugin.native.geometry import FAR, Box, Point, Segment, between, distance_to_box, norm, offset_from, span
from navplugin.sim.controls.table import CrowdTable

NO_ROOM: Final = -1
SLACK_SHARE: Final = 0.99  # so that a move that ends just on a border is looked at, whatever the rounding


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
def has_changed_room(rooms: Ref[Rooms], agent: Ref[CrowdAgent], p: Point) -> bool:
    """Bring an agent's room up to date. It is looked up only once the agent has gone far enough to have left it."""
    if agent.room != UNSEEN_ROOM and span(p, agent.roomed_at) + fabs(p.z - agent.roomed_at.z) < agent.room_slack:
        return False
    before, nearest, first = agent.room, rooms.headroom / 2, rooms.side_count
    agent.room, agent.roomed_at, agent.room_slack = NO_ROOM, p, FAR
    for index in range(rooms.count - 1, -1, -1):
        shape = ref(rooms.shapes[index])
        first -= to_int(shape.count)
        rise, outside = fabs(p.z - shape.z), distance_to_box(p, shape.box)
        if outside > 0 or rise >= rooms.headroom / 2:
            agent.room_slack = min(agent.room_slack, max(outside, rise - rooms.headroom / 2))
        elif holds_point(rooms.sides + first, to_int(shape.count), p, ref(agent.room_slack)):
            agent.room_slack = min(agent.room_slack, rooms.headroom / 2 - rise)
            if agent.room != NO_ROOM and shape.z != rooms.shapes[agent.room].z:  # halfway, the other is the nearer
                agent.room_slack = min(agent.room_slack, fabs(p.z - (shape.z + rooms.shapes[agent.room].z) / 2))
            if rise < nearest:
                agent.room, nearest = index, rise
    agent.room_slack *= SLACK_SHARE
    return agent.room != before


class RoomControls:
    """Finds the agents that have changed rooms."""

    table: CrowdTable
    rooms: Rooms
    shapes: bytes
    sides: bytes

    def __init__(self, table: CrowdTable, shapes: bytes, sides: bytes, headroom: float) -> None:
        """Take packed rooms. Every agent counts as having changed."""
        self.table, self.shapes, self.sides = table, shapes, sides
        self.rooms = Rooms(
            contents(RoomShape, shapes),
            len(shapes) // sizeof(RoomShape),
            contents(Segment, sides),
            len(sides) // sizeof(Segment),
            headroom,
        )
        for row in range(table.crowd.rows.size):
            table.crowd.rows.items[row].room = UNSEEN_ROOM

    def changes(self) -> list[tuple[int, int]]:
        """Return the row and the room, or -1, of each agent whose room is not what was last returned."""
        found = []
        for row in range(self.table.crowd.rows.size):
            agent = agent_at(ref(self.table.crowd), row)
            p = between(agent.here, agent.there, self.table.share)
            if (agent.kind == AGENT or agent.kind == RIDER) and has_changed_room(ref(self.rooms), agent, p):
                found.append((row, agent.room))
        return found
