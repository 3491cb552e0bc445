"""What the world tells the crowd about pursuits, and about the way that agents face."""

from navplugin.crowd.pursuit.reach import ground_under
from navplugin.crowd.state.agent import CrowdAgent
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import NO_PURSUIT, NOBODY
from navplugin.crowd.tick import wake_crowd
from navplugin.native.dialect import Ref, kernel, ref
from navplugin.native.geometry import PI, Point, Vec, turn_between
from navplugin.native.portable import atan2, cos, sin
from navplugin.sim.controls.table import CrowdTable


class PursuitControls:
    """Steers one row of a crowd. Headings are in degrees anticlockwise from +y."""

    table: CrowdTable
    row: int

    def __init__(self, table: CrowdTable, row: int) -> None:
        self.table, self.row = table, row

    @kernel
    def agent(self) -> Ref[CrowdAgent]:
        """Look the row up."""
        return agent_at(ref(self.table.crowd), self.row)

    def set_style(self, style: int, reach: float, distance: float, offset: tuple[float, float], flanks: bool) -> None:
        """Say how it goes after its target: to a gap of `reach`, which is `distance` from centre to centre."""
        own = ref(self.agent().pursuit)
        own.style, own.reach, own.distance, own.flanks = style, reach, distance, flanks
        own.offset = Vec(*offset)

    def drop_order(self) -> None:
        """Forget what held for its last order alone."""
        self.agent().pursuit.style, self.agent().gaze.final = NO_PURSUIT, Vec(0.0, 0.0)

    def set_flight(self, pace: float, lead: float) -> None:
        """Say how fast it flees, and how far it is ahead of the threats."""
        self.agent().pursuit.pace, self.agent().pursuit.distance = pace, lead

    def set_cornered(self, is_cornered: bool) -> None:
        """Say whether its next leg ends where it can flee no further, so that it must claim a place there."""
        self.agent().pursuit.is_cornered = is_cornered

    def motion(self) -> tuple[float, float]:
        """Return its velocity, steadied."""
        return self.agent().track.velocity.x, self.agent().track.velocity.y

    def last_seen(self) -> tuple[float, float, float]:
        """Return the point from which its next move is measured."""
        p = self.agent().track.seen
        return p.x, p.y, p.z

    def set_last_seen(self, point: tuple[float, float, float]) -> None:
        """Move that point, so that a ride on a floor does not count as a move of its own."""
        self.agent().track.seen = Point(*point)

    def ground_of(self, target: int) -> tuple[float, float, float]:
        """Return the point of the floor at which to look for a target."""
        p = ground_under(ref(self.table.crowd), self.agent(), agent_at(ref(self.table.crowd), target))
        return p.x, p.y, p.z

    def set_heading(self, heading: float) -> None:
        """Turn it at once."""
        agent = self.agent()
        wake_crowd(ref(self.table.crowd))
        agent.facing = agent.will_face = agent.facing + turn_between(agent.facing, (heading + 90) * PI / 180)

    def face(self, row: int, point: tuple[float, float, float] | None) -> None:
        """Have it face a row, unless that is NOBODY; or else a point, unless that is None."""
        gaze = ref(self.agent().gaze)
        wake_crowd(ref(self.table.crowd))
        gaze.row, gaze.has_point = row, row == NOBODY and point is not None
        if point is not None:
            gaze.point = Point(*point)

    def set_final_heading(self, heading: float | None) -> None:
        """Say which way it must face before it has arrived, if any."""
        self.agent().gaze.final = Vec(0.0, 0.0)
        if heading is not None:
            self.agent().gaze.final = Vec(-sin(heading * PI / 180), cos(heading * PI / 180))

    def final_heading(self) -> float | None:
        """Return that."""
        final = self.agent().gaze.final
        return atan2(-final.x, final.y) * 180 / PI if final.x != 0 or final.y != 0 else None
