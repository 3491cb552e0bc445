"""Keeps track of which room each agent is in."""

from typing import Final

from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, RIDER, UNSEEN_ROOM
from navplugin.grid.shapes import OwnedShape, Shape, shape_holds, side_of_shape
from navplugin.layout.index import BoxIndex
from navplugin.native.dialect import Ref, fabs, kernel, ref
from navplugin.native.geometry import FAR, Box, Point, Vec, between, clamp, distance_to_box, norm, offset_from, span
from navplugin.sim.controls.table import CrowdTable

NO_ROOM: Final = -1
SLACK_SHARE: Final = 0.99  # so that a move that ends just on a border is looked at, whatever the rounding


@kernel
def distance_to_outline(shape: Ref[Shape], p: Point) -> float:
    """Return the distance from a point to the nearest side of a shape."""
    least = FAR
    for corner in range(shape.corner_count):
        side = side_of_shape(shape, corner)
        offset = offset_from(ref(side), p.x, p.y)
        least = min(least, norm(offset.x, offset.y))
    return least


@kernel
def consider_room(agent: Ref[CrowdAgent], room: Ref[Shape], known_z: float, headroom: float) -> float:
    """Put an agent in a room that holds it, unless that at a known height is nearer. Return its room's height."""
    p = agent.roomed_at
    z = clamp(p.z, room.z, room.heights.high)
    rise, outside = fabs(p.z - z), distance_to_box(p, room.box)
    if outside > 0 or rise >= headroom / 2:
        agent.room_slack = min(agent.room_slack, max(outside, rise - headroom / 2))
        return known_z
    agent.room_slack = min(agent.room_slack, distance_to_outline(room, p))
    if not shape_holds(room, Vec(p.x, p.y)):
        return known_z
    agent.room_slack = min(agent.room_slack, headroom / 2 - rise)
    if z != known_z:  # halfway, the other is the nearer
        agent.room_slack = min(agent.room_slack, fabs(p.z - (z + known_z) / 2))
    if rise < fabs(p.z - known_z):
        agent.room, known_z = room.part, z
    return known_z


class RoomControls:
    """Finds the agents that have changed rooms. One is looked up only once it may have left its own."""

    table: CrowdTable
    index: BoxIndex
    shapes: dict[int, OwnedShape]
    headroom: float
    reach: float  # how far round an agent rooms are looked for
    has_looked: bool

    def __init__(self, table: CrowdTable, reach: float, headroom: float) -> None:
        self.table, self.index, self.shapes = table, BoxIndex(4 * reach), {}
        self.reach, self.headroom = reach, headroom

    def put(self, age: int, shape: OwnedShape | None) -> None:
        """Give a room its shape, or none."""
        room: OwnedShape
        if age in self.shapes:
            room = self.shapes.pop(age)
            self.index.remove(room)
            self.unsettle(room.data.box)
        if shape is not None:
            room = self.shapes[age] = shape
            self.index.put_box(room, room.data.box, -age)
            self.unsettle(room.data.box)

    def changes(self) -> list[tuple[int, int]]:
        """Return the row, and the room's age or -1, of each agent whose room is not what was last returned."""
        found = []
        for row in range(self.table.crowd.rows.size):
            agent = agent_at(ref(self.table.crowd), row)
            before: int = agent.room if self.has_looked else UNSEEN_ROOM
            p = between(agent.here, agent.there, self.table.share)
            is_known = (
                before != UNSEEN_ROOM and span(p, agent.roomed_at) + fabs(p.z - agent.roomed_at.z) < agent.room_slack
            )
            if (agent.kind == AGENT or agent.kind == RIDER) and not is_known:
                agent.roomed_at = p
                self.look_up(row)
                if agent.room != before:
                    found.append((row, agent.room))
        self.has_looked = True
        return found

    def look_up(self, row: int) -> None:
        """Find the room at an agent's `roomed_at`, and how far from there that holds. The newest wins a tie."""
        room: OwnedShape
        agent, z = agent_at(ref(self.table.crowd), row), FAR
        agent.room, agent.room_slack, p = NO_ROOM, self.reach, agent.roomed_at
        for room in self.index.near((p.x - self.reach, p.y - self.reach, p.x + self.reach, p.y + self.reach)):
            z = consider_room(agent, ref(room.data), z, self.headroom)
        agent.room_slack *= SLACK_SHARE

    @kernel
    def unsettle(self, box: Box) -> None:
        """Have those who are near a room that has come or gone looked up again."""
        for row in range(self.table.crowd.rows.size):
            agent = agent_at(ref(self.table.crowd), row)
            if distance_to_box(agent.roomed_at, box) <= agent.room_slack:
                agent.room_slack = 0.0
