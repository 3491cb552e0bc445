"""What the game may do to agents' bodies, and who a body could run into."""

from navplugin.crowd.edits import check_fit, feel_edit
from navplugin.crowd.merging import EVERYWHERE
from navplugin.crowd.movement.displacing import (
    FOLLOWED,
    RELAPSED,
    RELAPSES,
    SINGLE,
    STILL_RADII,
    STRAYED,
    feet_of,
    follow_body,
)
from navplugin.crowd.movement.game_driven import velocity_for_game
from navplugin.crowd.movement.move_check import clear_the_way, halt, would_collide
from navplugin.crowd.movement.pushing import finish_push
from navplugin.crowd.state.agent import CrowdAgent, Drive, is_solid
from navplugin.crowd.state.clock import TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, same_deck, walker_of, walls_of
from navplugin.crowd.state.kinds import AGENT, GOING, IDLE
from navplugin.crowd.tick import wake_crowd
from navplugin.grid.placing import Place
from navplugin.grid.surfaces import on_ground
from navplugin.native.dialect import Ref, blank, ceil, fabs, kernel, ref, to_int
from navplugin.native.geometry import FAR, Box, Point, Vec, between, norm, span
from navplugin.native.sizes import STEP_HEADROOMS
from navplugin.route.route import end_of, tether
from navplugin.sim.controls.table import CrowdTable


def discs_near(
    table: CrowdTable, row: int, centre: tuple[float, float, float], reach: float
) -> list[tuple[float, float, float, float]]:
    """Return the x, y, z and radius of every other solid row whose rim is now within reach of a point."""
    crowd, middle, found = ref(table.crowd), Point(*centre), []
    for number in range(crowd.rows.size):  # the buckets would miss a body that has been moved since the last tick
        other = agent_at(crowd, number)
        p = between(other.here, other.there, table.share)
        if number != row and is_solid(other) and span(p, middle) < reach + other.radius:
            found.append((p.x, p.y, p.z, other.radius))
    return found


@kernel
def meets_anyone(crowd: Ref[Crowd], agent: Ref[CrowdAgent], share: float) -> bool:
    """Say whether the rest of an agent's step runs into anyone, on any deck."""
    feet = between(agent.here, agent.there, share)
    for row in range(crowd.rows.size):
        other = agent_at(crowd, row)
        now = between(other.here, other.there, share)
        if other != agent and is_solid(other) and would_collide(agent, feet, other, now):
            return True
    return False


class BodyControls:
    """What the game may do to agents' bodies, and read of them."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def hand_over(self, row: int, by_game: bool) -> None:
        """Say who moves an agent from now on."""
        agent = agent_at(ref(self.table.crowd), row)
        if by_game != agent.drive.by_game:
            self.stop_short(agent)
            agent.drive, agent.shown.z = blank(Drive), FAR
            agent.drive.by_game = by_game

    def is_moved_by_game(self, row: int) -> bool:
        """Say whether the game moves an agent."""
        return agent_at(ref(self.table.crowd), row).drive.by_game

    def displace(self, row: int, position: tuple[float, float, float]) -> int:
        """Take an agent to where its body is, unless it is on a link. If it has not FOLLOWED, it has lost its route."""
        crowd, agent = ref(self.table.crowd), agent_at(ref(self.table.crowd), row)
        p, drive, still = Point(*position), ref(agent.drive), STILL_RADII * agent.radius
        last = Point(agent.here.x + drive.stray.x, agent.here.y + drive.stray.y, agent.here.z + drive.lift)
        if agent.kind != AGENT:
            return FOLLOWED
        if drive.by_game and span(p, last) + fabs(p.z - last.z) < still:
            drive.relapses, drive.has_alighted = 0 if drive.has_alighted else drive.relapses, False
            return FOLLOWED
        place, feet = feet_of(walls_of(crowd, agent), agent, p), between(agent.here, agent.there, self.table.share)
        if (
            not drive.by_game
            and span(p, feet) < still + SINGLE * norm(p.x, p.y)
            and same_deck(crowd, place.point, feet)
        ):
            return FOLLOWED
        self.stop_short(agent)
        is_followed = self.move_feet(agent, place)
        if drive.by_game:
            drive.stray, drive.lift = Vec(p.x - agent.here.x, p.y - agent.here.y), p.z - agent.here.z
        elif is_followed:
            agent.left_from = agent.here
            finish_push(crowd, agent)
        if drive.has_alighted:
            drive.relapses, drive.has_alighted = 0 if is_followed else drive.relapses + 1, False
            if drive.relapses >= RELAPSES:
                drive.relapses = 0
                return RELAPSED
        return FOLLOWED if is_followed else STRAYED

    @kernel
    def stop_short(self, agent: Ref[CrowdAgent]) -> None:
        """End an agent's step where it now is."""
        wake_crowd(ref(self.table.crowd))
        if agent.kind == AGENT and span(agent.here, agent.there) > 0:
            start, walker = agent.here, walker_of(ref(self.table.crowd), agent)
            halt(agent, self.table.share)
            tether(ref(agent.route), ref(walker), start, agent.here)
            clear_the_way(ref(self.table.crowd), ref(self.table.work.check), agent.row, self.table.share)

    @kernel
    def move_feet(self, agent: Ref[CrowdAgent], place: Place) -> bool:
        """Put an agent's feet at a place, and say whether it needs no new start."""
        crowd, is_followed = ref(self.table.crowd), agent.misplaced
        if agent.misplaced or not place.found:  # it is put back to work once it fits again
            agent.here, agent.there, agent.next_waypoint = place.point, place.point, -1
            check_fit(crowd, agent, agent.here)
        else:
            is_followed = follow_body(crowd, agent, place.point)
        clear_the_way(crowd, ref(self.table.work.check), agent.row, self.table.share)
        return is_followed

    def has_alighted(self, row: int) -> bool:
        """Say whether an agent has come off a link since the game last said where its body is."""
        return agent_at(ref(self.table.crowd), row).drive.has_alighted

    def lift(self, row: int) -> float:
        """Return how far above its feet the game last put an agent's body."""
        return agent_at(ref(self.table.crowd), row).drive.lift

    def refit(self, row: int, radius: float) -> None:
        """Take in an agent's new radius, or that other floor is barred to it. If it no longer fits, it walks out."""
        crowd, agent, share = ref(self.table.crowd), agent_at(ref(self.table.crowd), row), self.table.share
        slim = min(radius, agent.exit.radius if agent.misplaced else agent.radius)
        has_grown = radius > agent.radius
        agent.radius, agent.plan.stale = radius, True
        crowd.widest, crowd.widest_agent = max(crowd.widest, radius), max(crowd.widest_agent, radius)
        if has_grown:
            if agent.misplaced or meets_anyone(crowd, agent, share):
                self.stop_short(agent)
            is_arriving = agent.task == GOING and span(agent.there, end_of(ref(agent.route))) < STILL_RADII * radius
            agent.claimed, agent.is_new = agent.claimed and is_arriving, agent.task == IDLE
        wake_crowd(crowd)
        if agent.kind == AGENT:
            if span(agent.here, agent.there) == 0:
                clear_the_way(crowd, ref(self.table.work.check), row, share)
            feel_edit(
                crowd, ref(self.table.work.check), row, Box(-EVERYWHERE, -EVERYWHERE, EVERYWHERE, EVERYWHERE), share
            )
            if agent.misplaced:
                agent.exit.radius = slim
                check_fit(crowd, agent, agent.here)

    def ground_grade(self, row: int) -> tuple[float, float]:
        """Return how much the floor rises along x and along y, from one side of an agent to the other."""
        crowd, agent = ref(self.table.crowd), agent_at(ref(self.table.crowd), row)
        grid, p = crowd.views.items[0].grid, between(agent.here, agent.there, self.table.share)
        if agent.kind != AGENT or not grid.sloped:
            return 0.0, 0.0
        reach = min(agent.radius, STEP_HEADROOMS * grid.lattice.headroom)
        east = on_ground(grid, Point(p.x + reach, p.y, p.z)).z - on_ground(grid, Point(p.x - reach, p.y, p.z)).z
        north = on_ground(grid, Point(p.x, p.y + reach, p.z)).z - on_ground(grid, Point(p.x, p.y - reach, p.z)).z
        return east / (2 * reach), north / (2 * reach)

    def push(self, row: int, x: float, y: float, seconds: float) -> None:
        """Add to what an agent has yet to be pushed by. One on a link is out of reach."""
        agent = agent_at(ref(self.table.crowd), row)
        if agent.kind == AGENT and (x != 0 or y != 0):
            wake_crowd(ref(self.table.crowd))
            agent.push.left = Vec(agent.push.left.x + x, agent.push.left.y + y)
            agent.push.ticks = max(agent.push.ticks, 1, to_int(ceil(seconds / TICK - 1e-9)))

    def desired_velocity(self, row: int) -> tuple[float, float, float]:
        """Return the velocity that the game is asked to give an agent; or its own, if the crowd moves it."""
        agent = agent_at(ref(self.table.crowd), row)
        if agent.kind != AGENT or not agent.drive.by_game:
            return self.table.velocity(row)
        desired = velocity_for_game(agent)
        return desired.x, desired.y, desired.z

    def pace(self, row: int) -> float:
        """Return how fast an agent seems to walk."""
        gait = ref(agent_at(ref(self.table.crowd), row).gait)
        return gait.pace if gait.is_walking else 0.0
