"""What the world does to the crowd when a floor moves."""

from navplugin.crowd.movement.moving_floors import RigidMotion, carry_agent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, CHASING, IDLE, RIDER
from navplugin.crowd.state.progress import shift_progress
from navplugin.native.dialect import ref
from navplugin.native.geometry import PI, Box, Point, Vec, box_around, boxes_meet
from navplugin.route.route import push_waypoint
from navplugin.sim.controls.table import CrowdTable


class MovingFloorControls:
    """Takes agents along with floors."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def rows_in(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return the agents that stand in a box, and those that are on their way somewhere, which may be in it."""
        crowd, box, found = ref(self.table.crowd), Box(bounds[0], bounds[1], bounds[2], bounds[3]), []
        for row in range(crowd.rows.size):
            agent = agent_at(crowd, row)
            is_near = boxes_meet(box, box_around(agent.here, agent.there, 0.0))
            is_bound = agent.task != IDLE and (agent.task != CHASING or agent.route.beyond > 0 or agent.recording)
            if agent.kind == RIDER or (agent.kind == AGENT and (is_near or is_bound)):
                found.append(row)
        return found

    def carry(self, row: int, shift: tuple[float, float, float], degrees: float, turn: tuple[float, float]) -> None:
        """Turn a row about the origin, by an angle with this cosine and sine, and then shift it. Its route stays."""
        by = RigidMotion(degrees * PI / 180, Vec(turn[0], turn[1]), Point(shift[0], shift[1], shift[2]))
        carry_agent(ref(by), agent_at(ref(self.table.crowd), row))

    def waypoints(self, row: int) -> list[tuple[float, float, float]]:
        """Return an agent's waypoints, from the end back."""
        stack = ref(agent_at(ref(self.table.crowd), row).route.stack)
        return [(stack.items[n].point.x, stack.items[n].point.y, stack.items[n].point.z) for n in range(stack.size)]

    def set_waypoints(self, row: int, points: list[tuple[float, float, float]]) -> None:
        """Move the waypoints that `waypoints` gave, as neither a gain nor a loss."""
        agent = agent_at(ref(self.table.crowd), row)
        before = agent.route.stack.items[agent.route.stack.size - 1].to_go
        agent.route.stack.size = 0
        agent.reroutes += 1  # whatever a copy has thought meanwhile was for where it stood before
        for x, y, z in points:
            push_waypoint(ref(agent.route), Point(x, y, z))
        shift_progress(agent, agent.route.stack.items[agent.route.stack.size - 1].to_go - before)
