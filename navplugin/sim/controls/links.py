"""What the world's queues and crossings may do to a crowd."""

from navplugin.crowd.edits import check_fit
from navplugin.crowd.movement.game_driven import NEAR_RADII
from navplugin.crowd.movement.heading import turn_towards
from navplugin.crowd.planning.reservations import reserve_rest
from navplugin.crowd.right_of_way.links import (
    BOARDING_RADII,
    NEARING_RADII,
    free_place_near,
    place_at_end,
    wait_beside,
    who_stands_at,
)
from navplugin.crowd.right_of_way.waiting import may_move_off
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import Push, is_held_back
from navplugin.crowd.state.crowd import agent_at
from navplugin.crowd.state.kinds import AGENT, AWAITING, CHASING, GOING, HOLDING, IDLE, NOBODY, RIDER
from navplugin.crowd.state.progress import encourage
from navplugin.crowd.state.rank import age_of
from navplugin.native.dialect import blank, ref
from navplugin.native.geometry import FAR, Point, Vec, between, span, towards
from navplugin.native.polyline import Polyline
from navplugin.route.route import distance_left
from navplugin.route.trail import record
from navplugin.sim.controls.table import CrowdTable


class LinkControls:
    """Moves agents on to links, along them and off them. All of it is done between ticks."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def nearing(self) -> list[tuple[int, float, bool, float]]:
        """Return the row of each agent near the link that it heads for, how far, whether it is there, and its age."""
        crowd, found = ref(self.table.crowd), []
        for row in range(crowd.rows.size):
            agent = agent_at(crowd, row)
            is_bound = agent.kind == AGENT and agent.route.beyond > 0 and (agent.task == GOING or agent.task == CHASING)
            left = distance_left(ref(agent.route), agent.here) if is_bound else FAR
            is_waiting_aside = is_bound and agent.is_at_link and agent.yielding.kind == AWAITING
            agent.is_at_link = left < NEARING_RADII * agent.radius or is_waiting_aside
            if agent.is_at_link and not (agent.misplaced or is_held_back(agent)):
                reach = NEAR_RADII if agent.drive.by_game else BOARDING_RADII
                found.append((row, left, left <= reach * agent.radius, age_of(agent, crowd.now)))
        return found

    def wait(
        self,
        row: int,
        near: tuple[float, float, float],
        far: tuple[float, float, float],
        holder: int,
        way: "Polyline | None",
    ) -> None:
        """Keep an agent, for a moment, off a link's two ends, its holder's route, and the way on from it."""
        line: Polyline = Polyline() if way is None else way
        ours, theirs = Point(*near), Point(*far)
        wait_beside(ref(self.table.crowd), row, ours, theirs, holder, ref(line.points), ref(self.table.work.flood))

    def call(self, row: int) -> None:
        """Let an agent that was waiting walk up to its link."""
        if agent_at(ref(self.table.crowd), row).yielding.kind == AWAITING:
            end_yield(ref(self.table.crowd), agent_at(ref(self.table.crowd), row))

    def encourage(self, row: int) -> None:
        """Note that an agent's queue has advanced, so that waiting in it uses up no patience."""
        encourage(ref(self.table.crowd), agent_at(ref(self.table.crowd), row))

    def blocker(self, row: int) -> int:
        """Return the row that an agent last waited for, or -1."""
        return agent_at(ref(self.table.crowd), row).progress.waits_for

    def may_move_off(self, row: int) -> bool:
        """Say whether a stranger is on its way somewhere."""
        return may_move_off(agent_at(ref(self.table.crowd), row))

    def landing(self, row: int, end: tuple[float, float, float], will_veer: bool) -> tuple[float, float, float] | None:
        """Return where an agent would come off a link, if that is clear; or, if it will veer, the nearest that is."""
        crowd, agent = ref(self.table.crowd), agent_at(ref(self.table.crowd), row)
        place = place_at_end(crowd, agent, Point(*end))
        other = who_stands_at(crowd, agent, place.point)
        if place.found and other != NOBODY:
            agent.progress.waits_for, place.found = other, False
            if will_veer:
                place = free_place_near(crowd, agent, place.point, ref(self.table.work.flood))
        return (place.point.x, place.point.y, place.point.z) if place.found else None

    def end_place(self, row: int, end: tuple[float, float, float]) -> tuple[float, float, float] | None:
        """Return where an agent fits at a link's end, whoever is there; or None, if it fits nowhere near."""
        crowd = ref(self.table.crowd)
        place = place_at_end(crowd, agent_at(crowd, row), Point(*end))
        return (place.point.x, place.point.y, place.point.z) if place.found else None

    def idler_at(self, row: int, end: tuple[float, float, float]) -> int:
        """Return an idle team-mate that stands where an agent would come off a link, or -1."""
        crowd, agent = ref(self.table.crowd), agent_at(ref(self.table.crowd), row)
        number = who_stands_at(crowd, agent, place_at_end(crowd, agent, Point(*end)).point)
        if number == NOBODY:
            return NOBODY
        other = agent_at(crowd, number)
        return number if other.kind == AGENT and other.team == agent.team and other.task == IDLE else NOBODY

    def keep_for(self, row: int, rider: int) -> None:
        """Note that a body only keeps a place free for a rider."""
        agent_at(ref(self.table.crowd), row).stands_for = rider

    def board(self, row: int) -> None:
        """Take an agent out of the crowd."""
        agent = agent_at(ref(self.table.crowd), row)
        self.table.hold_place(row)
        agent.kind, agent.passage.samples.size, agent.sees_target = RIDER, 0, False
        agent.push, agent.drive.desired, agent.drive.stray = blank(Push), Vec(0.0, 0.0), Vec(0.0, 0.0)

    def expect(self, row: int, landing: tuple[float, float, float]) -> None:
        """Have a rider's searches start from where it will land."""
        agent_at(ref(self.table.crowd), row).way_out = Point(*landing)

    def glide(self, row: int, towards_point: tuple[float, float, float], share: float) -> None:
        """Have a rider cover a share of the way to a point in the coming tick."""
        agent, aim = agent_at(ref(self.table.crowd), row), Point(*towards_point)
        agent.there = between(agent.here, aim, share) if share < 1 else aim
        if span(agent.here, aim) > agent.radius:
            turn_towards(agent, towards(agent.here, aim))

    def alight(self, row: int, is_across: bool) -> None:
        """Put a rider back in the crowd, where it is. If it is not across, it must be put somewhere else at once."""
        crowd, agent = ref(self.table.crowd), agent_at(ref(self.table.crowd), row)
        agent.kind, agent.velocity, agent.stood, agent.is_new = AGENT, Vec(0.0, 0.0), 1000, agent.task == IDLE
        agent.task = HOLDING if agent.task == GOING else agent.task
        self.table.hold_place(row)
        self.encourage(row)
        agent.shown.z = FAR  # so that its node is put here, whatever the game has done with that
        agent.drive.has_alighted = is_across and agent.drive.by_game
        if agent.recording:
            record(ref(agent.trail), agent.here)
        reserve_rest(crowd, agent)
        agent.plan.stale = True
        if is_across:
            check_fit(crowd, agent, agent.here)
