"""What the world does to the crowd after edits: it carries those on floors that have moved, and tells everyone.

A floor that takes an agent along, with all its route, has changed nothing for that agent. So it feels only the other
edits, and the floor's *joins*: the parts nearby that have stayed behind.
"""

from collections.abc import Iterable
from typing import Any

from navplugin.crowd.edits import feel_edits, feel_openings
from navplugin.crowd.movement.moving_floors import RigidMotion, carried_box, carried_point, carry_agent, carry_route
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, CHASING, HOLDING, IDLE, RIDER, VACANT
from navplugin.crowd.state.progress import shift_progress
from navplugin.crowd.tick import wake_crowd
from navplugin.grid.columns import chunk_centres
from navplugin.grid.placing import snap_reach
from navplugin.grid.surfaces import chunk_number, window_in_grid
from navplugin.layout.plane import DEGREE, rotation_by
from navplugin.native.dialect import List, Ref, append, items_of, kernel, ref, refs_of, resize, struct
from navplugin.native.geometry import Box, Point, box_around, box_of_both, boxes_meet, distance_to_box, widened
from navplugin.native.sizes import CHUNK_BITS
from navplugin.route.route import end_of, push_waypoint
from navplugin.sim.controls.table import CrowdTable


@struct
class KernelMove:
    """What kernels need of the layout's `FloorMove`."""

    by: RigidMotion
    bounds: Box  # where they were
    first_own: int  # its own boxes among the edits, and among the openings
    own_end: int
    first_join: int
    joins_end: int


@kernel
def add_beside(move: Ref[KernelMove], box: Box, found: Ref[List[Box]]) -> None:
    """List a box that has stayed behind. To those aboard, it has come from where the move would have taken it."""
    append(Box, found, box_of_both(box, carried_box(ref(move.by), box)))


class EditControls:
    """One round of edits. For each move in turn, call `begin_move` and carry its riders; and then call `apply`."""

    table: CrowdTable
    edits: List[Box]
    openings: List[Box]
    joins: List[Box]
    moves: List[KernelMove]
    move: KernelMove  # the latest
    rides: List[int]  # by row: the number, from 1, of the last move that took it, if that took all its route
    beside: List[Box]  # working memory: what is edited to those on one moved floor,
    opened_beside: List[Box]  # and what is opened

    def __init__(self, table: CrowdTable, edits: Iterable[Any], openings: Iterable[Any]) -> None:
        """Take the boxes where the layout has changed, and may have opened a way. Both begin with the moves' own."""
        self.table = table
        for box in edits:
            append(Box, ref(self.edits), Box(*box))
        for box in openings:
            append(Box, ref(self.openings), Box(*box))

    def begin_move(self, motion: Any, bounds: Any, own_count: int, joins: Iterable[Any], margin: float) -> None:
        """Take up a `Motion` of the floors in some bounds. Its joins bear on what is within a margin of them."""
        for box in joins:
            append(Box, ref(self.joins), widened(Box(*box), margin))
        degrees: float = motion[3]
        move = ref(self.move)
        move.by = RigidMotion(degrees * DEGREE, rotation_by(degrees), Point(motion[0], motion[1], motion[2]))
        move.bounds = Box(*bounds)
        move.first_own, move.own_end = move.own_end, move.own_end + own_count
        move.first_join, move.joins_end = move.joins_end, self.joins.size
        append(KernelMove, ref(self.moves), self.move)

    def carry_plain(self, bounds: tuple[float, float, float, float]) -> tuple[list[int], list[int]]:
        """Carry the agents that are plainly aboard. Return them, and the others whom a move in a box may concern."""
        crowd, box, carried, others = ref(self.table.crowd), Box(*bounds), [], []
        self.list_beside(ref(self.move), ref(self.edits), ref(self.beside))
        for row in range(crowd.rows.size):
            agent = agent_at(crowd, row)
            if agent.kind == AGENT and self.is_plainly_aboard(agent):
                self.carry_whole(agent)
                carried.append(row)
            elif agent.kind == RIDER or (agent.kind == AGENT and self.is_concerned(agent, box)):
                others.append(row)
        return carried, others

    def rows_with_points(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return those last seen in a box, agents that face a point in it, and paused ones, who remember a goal."""
        crowd, box, found = ref(self.table.crowd), Box(*bounds), []
        for row in range(crowd.rows.size):
            agent = agent_at(crowd, row)
            if agent.kind == AGENT or agent.kind == RIDER:
                if agent.team < 0 or (agent.gaze.has_point and distance_to_box(agent.gaze.point, box) == 0):
                    found.append(row)
            elif agent.kind != VACANT and distance_to_box(agent.track.seen, box) == 0:
                found.append(row)
        return found

    def waypoints(self, row: int) -> list[tuple[float, float, float]]:
        """Return an agent's waypoints, from the end back."""
        stack = ref(agent_at(ref(self.table.crowd), row).route.stack)
        return [(stack.items[n].point.x, stack.items[n].point.y, stack.items[n].point.z) for n in range(stack.size)]

    def carry(self, row: int, are_aboard: list[bool]) -> None:
        """Move an agent, and those of its `waypoints` that are aboard. That is neither a gain nor a loss to it."""
        agent = agent_at(ref(self.table.crowd), row)
        route = ref(agent.route)
        if all(are_aboard):
            self.carry_whole(agent)
            return
        carry_agent(ref(self.move.by), agent)
        self.note_ride(row, 0)
        before, points, route.stack.size = route.stack.items[route.stack.size - 1].to_go, self.waypoints(row), 0
        route.edition += 1  # so that it does not take its copy's, which will be moved as a whole
        for index, (x, y, z) in enumerate(points):
            p = Point(x, y, z)
            push_waypoint(route, carried_point(ref(self.move.by), p) if are_aboard[index] else p)
        shift_progress(agent, route.stack.items[route.stack.size - 1].to_go - before)

    def apply(self) -> None:
        """Have everyone feel the edits."""
        crowd = ref(self.table.crowd)
        wake_crowd(crowd)
        resize(int, ref(self.rides), crowd.rows.size)
        self.tell(0, ref(self.edits), ref(self.openings))
        for index in range(self.moves.size):
            self.list_beside(ref(self.moves.items[index]), ref(self.edits), ref(self.beside))
            self.list_beside(ref(self.moves.items[index]), ref(self.openings), ref(self.opened_beside))
            self.list_sampled(ref(self.moves.items[index]))
            self.tell(index + 1, ref(self.beside), ref(self.opened_beside))

    @kernel
    def tell(self, ride: int, edits: Ref[List[Box]], openings: Ref[List[Box]]) -> None:
        """Have those whom one move took, or with 0 the rest, feel some edits and openings."""
        crowd = ref(self.table.crowd)
        for row in range(crowd.rows.size):
            if self.rides.items[row] == ride and agent_at(crowd, row).kind == AGENT:
                feel_edits(crowd, ref(self.table.work.check), row, edits, self.table.share)
                if openings.size:
                    feel_openings(crowd, row, openings)

    @kernel
    def list_beside(self, move: Ref[KernelMove], boxes: Ref[List[Box]], found: Ref[List[Box]]) -> None:
        """List a move's joins, and those of the edits or of the openings that are not its own."""
        found.size = 0
        for index in range(move.first_join, move.joins_end):
            add_beside(move, self.joins.items[index], found)
        for index in range(boxes.size):
            if not move.first_own <= index < move.own_end:
                add_beside(move, boxes.items[index], found)

    @kernel
    def list_sampled(self, move: Ref[KernelMove]) -> None:
        """Add to `beside` the chunks aboard whose walls follow the columns, and so do not keep their places."""
        grid = self.table.crowd.views.items[0].grid
        window = window_in_grid(grid, carried_box(ref(move.by), move.bounds), CHUNK_BITS)
        for up in range(window.bottom, window.top + 1):
            for across in range(window.left, window.right + 1):
                number = chunk_number(grid, across, up)
                if number >= 0 and grid.chunks[number].has_sampled_walls:
                    box = widened(chunk_centres(ref(grid.lattice), across, up), grid.lattice.cell)
                    append(Box, ref(self.beside), box)

    @kernel
    def note_ride(self, row: int, ride: int) -> None:
        """Note which move has taken a row."""
        resize(int, ref(self.rides), self.table.crowd.rows.size)
        self.rides.items[row] = ride

    @kernel
    def carry_whole(self, agent: Ref[CrowdAgent]) -> None:
        """Move an agent and all its route. One that is in a wall keeps looking for the way out."""
        carry_agent(ref(self.move.by), agent)
        carry_route(ref(self.move.by), ref(agent.route))
        self.note_ride(agent.row, 0 if agent.misplaced else self.moves.size)

    @kernel
    def is_plain(self, p: Point) -> bool:
        """Say whether any floor at a point can only be one that has moved, since nothing else is or was there."""
        at = Box(p.x, p.y, p.x, p.y)
        if not boxes_meet(at, self.move.bounds):
            return False
        for box in items_of(self.beside):
            if boxes_meet(at, box):
                return False
        return True

    @kernel
    def is_plainly_aboard(self, agent: Ref[CrowdAgent]) -> bool:
        """Say whether an agent and its route are on floor, and at such points."""
        if agent.misplaced or not (self.is_plain(agent.here) and self.is_plain(agent.there)):
            return False
        for waypoint in refs_of(agent.route.stack):
            if not self.is_plain(waypoint.point):
                return False
        return True

    @kernel
    def is_concerned(self, agent: Ref[CrowdAgent], box: Box) -> bool:
        """Say whether an agent or its goal is in a box. If it has no route to that, or one over a link, it may be."""
        if boxes_meet(box, box_around(agent.here, agent.there, 0.0)):
            return True
        if agent.task == IDLE or agent.task == CHASING:
            return agent.task == CHASING and (agent.route.beyond > 0 or agent.recording)
        reach = snap_reach(self.table.crowd.views.items[0], agent.radius) + agent.radius
        is_unsure = agent.task == HOLDING or agent.route.beyond > 0 or agent.recording
        return (
            is_unsure or min(distance_to_box(agent.goal, box), distance_to_box(end_of(ref(agent.route)), box)) <= reach
        )
