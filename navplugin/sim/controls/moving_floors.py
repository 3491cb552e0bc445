"""What the world does to the crowd when a floor moves."""

from navplugin.crowd.movement.moving_floors import RigidMotion, carried_point, carry_agent, carry_route
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, CHASING, HOLDING, IDLE, RIDER, VACANT
from navplugin.crowd.state.progress import shift_progress
from navplugin.grid.placing import snap_reach
from navplugin.layout.plane import DEGREE, rotation_by
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import Box, Point, box_around, boxes_meet, distance_to_box
from navplugin.route.route import end_of, push_waypoint
from navplugin.sim.controls.table import CrowdTable


class MovingFloorControls:
    """Takes agents along with floors that have turned about the origin, and then shifted."""

    table: CrowdTable
    by: RigidMotion

    def __init__(self, table: CrowdTable, x: float, y: float, z: float, degrees: float) -> None:
        self.table, self.by = table, RigidMotion(degrees * DEGREE, rotation_by(degrees), Point(x, y, z))

    def rows_in(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return the agents that stand in a box, and those whose way may lead into it."""
        crowd, box, found = ref(self.table.crowd), Box(bounds[0], bounds[1], bounds[2], bounds[3]), []
        for row in range(crowd.rows.size):
            agent = agent_at(crowd, row)
            if agent.kind == RIDER or (agent.kind == AGENT and self.is_concerned(agent, box)):
                found.append(row)
        return found

    def rows_with_points(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return those last seen in a box, agents that face a point in it, and paused ones, who remember a goal."""
        crowd, box, found = ref(self.table.crowd), Box(bounds[0], bounds[1], bounds[2], bounds[3]), []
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
        carry_agent(ref(self.by), agent)
        if all(are_aboard):
            carry_route(ref(self.by), route)
            return
        before, points, route.stack.size = route.stack.items[route.stack.size - 1].to_go, self.waypoints(row), 0
        route.edition += 1  # so that it does not take its copy's, which will be moved as a whole
        for index, (x, y, z) in enumerate(points):
            p = Point(x, y, z)
            push_waypoint(route, carried_point(ref(self.by), p) if are_aboard[index] else p)
        shift_progress(agent, route.stack.items[route.stack.size - 1].to_go - before)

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
