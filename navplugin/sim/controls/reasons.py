"""The facts from which the world tells why an agent is not moving. Nothing here changes the crowd."""

from typing import Final

from navplugin.crowd.movement.heading import has_turned
from navplugin.crowd.movement.ways_out import step_out
from navplugin.crowd.right_of_way.waiting import first_in_the_way
from navplugin.crowd.state.agent import (
    LOOK_RADII,
    WALKING_SHARE,
    CrowdAgent,
    active_route,
    cooperate,
    is_chasing,
    is_solid,
    stride_of,
)
from navplugin.crowd.state.clock import SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, rows_near, same_deck
from navplugin.crowd.state.kinds import AGENT, CHASING, IDLE, NOBODY
from navplugin.crowd.state.progress import distance_along
from navplugin.crowd.state.rank import wants_to_move
from navplugin.crowd.state.tuning import STALL_SECONDS
from navplugin.native.dialect import List, Ref, blank, fabs, free, items_of, kernel, ref
from navplugin.native.geometry import FAR, distance_to_leg, norm, span
from navplugin.route.route import distance_left
from navplugin.sim.controls.table import CrowdTable

BREATH_TICKS: Final = 12  # a shorter stop is part of a walk,
RESUMING_SLOTS: Final = 2  # and so is one that is planned to end within this many slots after that
OFF_POST_RADII: Final = 0.25  # nearer than this to the end of its route, an agent is there
CLOSE_RADII: Final = 2.0  # anyone within this gap may be what holds an agent up
SETTLED_TICKS: Final = 45  # an idler that has stood this long, with nobody to let by, is no longer making way
MEETING_SLOTS: Final = 8  # a team-mate that will cross its route within this many slots may be what it waits for


@kernel
def is_under_way(agent: Ref[CrowdAgent]) -> bool:
    """Say whether an agent is walking, or has only stopped for a moment."""
    step = span(agent.here, agent.there)
    if agent.drive.by_game and (agent.drive.desired.x != 0 or agent.drive.desired.y != 0):
        return True
    has_way_out = agent.misplaced and span(agent.here, agent.way_out) > 0
    if has_way_out and span(agent.preferred, step_out(agent)) > 0:
        return True  # it has only just been caught, and has yet to try that way
    is_speeding_up = agent.acceleration < FAR and step > norm(agent.velocity.x, agent.velocity.y) * TICK
    is_unhindered = (
        step > 0 and (agent.next_waypoint >= 0 or is_speeding_up) and span(agent.there, agent.preferred) == 0
    )
    if is_unhindered or step > WALKING_SHARE * agent.speed * TICK or agent.stood < BREATH_TICKS:
        return True
    will_go_on = span(agent.here, agent.plan.samples[RESUMING_SLOTS]) > stride_of(agent) / 2
    return will_go_on and agent.stood < BREATH_TICKS + RESUMING_SLOTS * SLOT_TICKS


@kernel
def will_cross(agent: Ref[CrowdAgent], other: Ref[CrowdAgent]) -> bool:
    """Say whether a team-mate is soon to be on the next part of an agent's route."""
    room = agent.radius + other.radius
    for slot in range(1, MEETING_SLOTS + 1):
        if (
            0
            <= distance_along(active_route(agent), agent.here, other.plan.samples[slot], room, FAR)
            < LOOK_RADII * room / 2
        ):
            return True
    return False


@kernel
def nearest_concerned(crowd: Ref[Crowd], agent: Ref[CrowdAgent], is_giving_way: bool) -> int:
    """Return the nearest who may be why an agent is held up, or else why it is giving way; or NOBODY.

    A team-mate that will cross its route, or that wants to get by, comes before any that is only close.
    """
    near, found, least = blank(List[int]), NOBODY, FAR
    reach = LOOK_RADII * agent.radius + crowd.widest
    rows_near(crowd, agent.here, reach, ref(near))
    for row in items_of(near):
        other = agent_at(crowd, row)
        is_mate = cooperate(agent, other)
        if other == agent or not is_solid(other) or is_chasing(agent, other) or (is_giving_way and not is_mate):
            continue
        gap = span(agent.here, other.here) - agent.radius - other.radius
        if gap < reach and same_deck(crowd, agent.here, other.here):
            matters = is_mate and (wants_to_move(other) if is_giving_way else will_cross(agent, other))
            place = gap if matters else gap + reach
            is_close = gap < CLOSE_RADII * agent.radius and not (is_giving_way and agent.stood > SETTLED_TICKS)
            if (matters or is_close) and place < least:
                found, least = other.row, place
    free(near.items)
    return found


@kernel
def first_before_target(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> int:
    """Return the nearest who stands between a chaser and its target, or NOBODY."""
    near, found, least, target = blank(List[int]), NOBODY, FAR, agent_at(crowd, agent.target)
    rows_near(crowd, agent.here, span(agent.here, target.here), ref(near))
    for row in items_of(near):
        other = agent_at(crowd, row)
        if other != agent and other != target and is_solid(other) and same_deck(crowd, agent.here, other.here):
            is_between = distance_to_leg(agent.here, target.here, other.here) < 2 * (agent.radius + other.radius)
            is_ahead = span(other.here, target.here) < span(agent.here, target.here)
            if is_between and is_ahead and span(agent.here, other.here) < least:
                found, least = other.row, span(agent.here, other.here)
    free(near.items)
    return found


class Reasons:
    """Answers questions about one agent of a crowd, as it is now. A row of -1 is nobody."""

    table: CrowdTable
    row: int

    def __init__(self, table: CrowdTable, row: int) -> None:
        self.table, self.row = table, row

    @kernel
    def agent(self) -> Ref[CrowdAgent]:
        """Look the agent up."""
        return agent_at(ref(self.table.crowd), self.row)

    def is_walking(self) -> bool:
        """Say whether it is on its way somewhere."""
        return is_under_way(self.agent())

    def is_pushed(self) -> bool:
        """Say whether it is being knocked back."""
        return self.agent().push.ticks > 0 or self.agent().push.is_acting

    def is_unheeded(self) -> bool:
        """Say whether it has a task, but the game has long failed to move it as it asks."""
        return self.agent().drive.by_game and self.agent().drive.is_stuck and self.agent().task != IDLE

    def is_turning(self) -> bool:
        """Say whether it is turning as fast as its turn rate allows, or to the heading that it is to arrive with."""
        agent = self.agent()
        if self.is_at_end() and not has_turned(agent, agent.gaze.final):
            return True
        return agent.turn_rate < FAR and fabs(agent.will_face - agent.facing) > 0.999 * agent.turn_rate * TICK

    def is_stalled(self) -> bool:
        """Say whether it has gained nothing for a while."""
        return self.table.crowd.now - self.agent().progress.moved_at > STALL_SECONDS

    def is_at_end(self) -> bool:
        """Say whether it is at the end of its route. An idle agent's ends at its post."""
        return distance_left(ref(self.agent().route), self.agent().here) <= OFF_POST_RADII * self.agent().radius

    def is_idle(self) -> bool:
        """Say whether the crowd has no task for it."""
        return self.agent().task == IDLE

    def is_at_target(self) -> bool:
        """Say whether it has come within reach of the target that it chases."""
        return self.agent().task == CHASING and self.agent().at_target

    def has_lost_sight(self) -> bool:
        """Say whether it is a chaser that does not see its target, and is about to ask for a search."""
        return self.agent().task == CHASING and not self.agent().sees_target and self.agent().goal.x == FAR

    def door(self) -> int:
        """Return the number of the door that it is opening, or -1."""
        return self.agent().door

    def yielding(self) -> int:
        """Return why it has left its route, if it has."""
        return self.agent().yielding.kind

    def partner(self) -> int:
        """Return whom it is letting by, if that is why it yields."""
        return self.agent().yielding.partner

    def is_kept_out(self) -> bool:
        """Say whether it is not its turn at a passage."""
        agent = self.agent()
        return agent.passage.samples.size > 0 and not agent.passage.granted and agent.passage.wait > 0

    def last_waited_for(self) -> int:
        """Return who last kept it from a passage, from the far end of a link, or from its route."""
        return self.agent().progress.waits_for

    def in_the_way(self) -> int:
        """Return who stands on the next part of its route, or else is about to, or else is close by."""
        crowd, agent = ref(self.table.crowd), self.agent()
        found = NOBODY
        if agent.kind == AGENT and not agent.misplaced:
            found = first_in_the_way(crowd, self.row)
        if found == NOBODY or not is_solid(agent_at(crowd, found)) or is_chasing(agent, agent_at(crowd, found)):
            found = nearest_concerned(crowd, agent, False)
        return found

    def passer_by(self) -> int:
        """Return the team-mate for whom an idle agent is most likely to have left its post."""
        return nearest_concerned(ref(self.table.crowd), self.agent(), True)

    def before_target(self) -> int:
        """Return who stands between it and the target that it chases."""
        return first_before_target(ref(self.table.crowd), self.agent()) if self.agent().task == CHASING else NOBODY
