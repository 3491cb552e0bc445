"""The facts from which the world tells why an agent is not moving. Nothing here changes the crowd."""

from typing import Final

from navplugin.crowd.errands import distance_along
from navplugin.crowd.heading import has_turned
from navplugin.crowd.rank import wants_to_move
from navplugin.crowd.stalls import LOOK_RADII, STALL_SECONDS, first_in_the_way
from navplugin.crowd.state import (
    AGENT,
    CHASING,
    IDLE,
    NOBODY,
    SLOT_TICKS,
    TICK,
    WALKING_SHARE,
    Crowd,
    Mover,
    active_route,
    cooperate,
    is_prey,
    is_solid,
    mover_at,
    rows_near,
    same_deck,
    stride_of,
)
from navplugin.crowd.table import CrowdTable
from navplugin.crowd.wishing import step_towards
from navplugin.native.dialect import List, Ref, blank, fabs, free, kernel, ref
from navplugin.native.geometry import FAR, distance_to_leg, norm, span
from navplugin.route.route import distance_left

BREATH_TICKS: Final = 12  # a shorter stop is part of a walk,
RESUMING_SLOTS: Final = 2  # and so is one that is planned to end within this many slots after that
OFF_POST_RADII: Final = 0.25  # nearer than this to the end of its route, an agent is there
CLOSE_RADII: Final = 2.0  # anyone within this gap may be what holds an agent up
SETTLED_TICKS: Final = 45  # an idler that has stood this long, with nobody to let by, is no longer making way
MEETING_SLOTS: Final = 8  # a team-mate that will cross its route within this many slots may be what it waits for


@kernel
def is_under_way(mover: Ref[Mover]) -> bool:
    """Say whether an agent is walking, or has only stopped for a moment."""
    step = span(mover.here, mover.there)
    if mover.drive.by_game and (mover.drive.offer.x != 0 or mover.drive.offer.y != 0):
        return True
    has_way_out = mover.misplaced and span(mover.here, mover.way_out) > 0
    if has_way_out and span(mover.wish, step_towards(mover, mover.way_out, mover.speed * TICK)) > 0:
        return True  # it has only just been caught, and has yet to try that way
    is_speeding_up = mover.acceleration < FAR and step > norm(mover.velocity.x, mover.velocity.y) * TICK
    is_unhindered = step > 0 and (mover.wish_ahead >= 0 or is_speeding_up) and span(mover.there, mover.wish) == 0
    if is_unhindered or step > WALKING_SHARE * mover.speed * TICK or mover.stood < BREATH_TICKS:
        return True
    will_go_on = span(mover.here, mover.plan.knots[RESUMING_SLOTS]) > stride_of(mover) / 2
    return will_go_on and mover.stood < BREATH_TICKS + RESUMING_SLOTS * SLOT_TICKS


@kernel
def will_cross(mover: Ref[Mover], other: Ref[Mover]) -> bool:
    """Say whether a team-mate is soon to be on the next part of an agent's route."""
    room = mover.radius + other.radius
    for slot in range(1, MEETING_SLOTS + 1):
        if 0 <= distance_along(active_route(mover), mover.here, other.plan.knots[slot], room) < LOOK_RADII * room / 2:
            return True
    return False


@kernel
def nearest_concerned(crowd: Ref[Crowd], mover: Ref[Mover], is_giving_way: bool) -> int:
    """Return the nearest who may be why an agent is held up, or else why it is giving way; or NOBODY.

    A team-mate that will cross its route, or that wants to get by, comes before any that is only close.
    """
    near, found, least = blank(List[int]), NOBODY, FAR
    reach = LOOK_RADII * mover.radius + crowd.widest
    rows_near(crowd, mover.here, reach, ref(near))
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        is_mate = cooperate(mover, other)
        if other == mover or not is_solid(other) or is_prey(mover, other) or (is_giving_way and not is_mate):
            continue
        gap = span(mover.here, other.here) - mover.radius - other.radius
        if gap < reach and same_deck(crowd, mover.here, other.here):
            matters = is_mate and (wants_to_move(other) if is_giving_way else will_cross(mover, other))
            place = gap if matters else gap + reach
            is_close = gap < CLOSE_RADII * mover.radius and not (is_giving_way and mover.stood > SETTLED_TICKS)
            if (matters or is_close) and place < least:
                found, least = other.row, place
    free(near.items)
    return found


@kernel
def first_before_target(crowd: Ref[Crowd], mover: Ref[Mover]) -> int:
    """Return the nearest who stands between a chaser and its target, or NOBODY."""
    near, found, least, target = blank(List[int]), NOBODY, FAR, mover_at(crowd, mover.target)
    rows_near(crowd, mover.here, span(mover.here, target.here), ref(near))
    for index in range(near.size):
        other = mover_at(crowd, near.items[index])
        if other != mover and other != target and is_solid(other) and same_deck(crowd, mover.here, other.here):
            is_between = distance_to_leg(mover.here, target.here, other.here) < 2 * (mover.radius + other.radius)
            is_ahead = span(other.here, target.here) < span(mover.here, target.here)
            if is_between and is_ahead and span(mover.here, other.here) < least:
                found, least = other.row, span(mover.here, other.here)
    free(near.items)
    return found


class Reasons:
    """Answers questions about one agent of a crowd, as it is now. A row of -1 is nobody."""

    table: CrowdTable
    row: int

    def __init__(self, table: CrowdTable, row: int) -> None:
        self.table, self.row = table, row

    @kernel
    def mover(self) -> Ref[Mover]:
        """Look the agent up."""
        return mover_at(ref(self.table.crowd), self.row)

    def is_walking(self) -> bool:
        """Say whether it is on its way somewhere."""
        return is_under_way(self.mover())

    def is_pushed(self) -> bool:
        """Say whether it is being knocked back."""
        return self.mover().push.ticks > 0 or self.mover().push.is_acting

    def is_unheeded(self) -> bool:
        """Say whether it has a task, but the game has long failed to move it as it asks."""
        return self.mover().drive.by_game and self.mover().drive.is_stuck and self.mover().task != IDLE

    def is_turning(self) -> bool:
        """Say whether it is turning as fast as its turn rate allows, or to the heading that it is to arrive with."""
        mover = self.mover()
        if self.is_at_end() and not has_turned(mover, mover.gaze.final):
            return True
        return mover.turn_rate < FAR and fabs(mover.will_face - mover.facing) > 0.999 * mover.turn_rate * TICK

    def is_stalled(self) -> bool:
        """Say whether it has gained nothing for a while."""
        return self.table.crowd.now - self.mover().progress.moved_at > STALL_SECONDS

    def is_at_end(self) -> bool:
        """Say whether it is at the end of its route. An idle agent's ends at its post."""
        return distance_left(ref(self.mover().route), self.mover().here) <= OFF_POST_RADII * self.mover().radius

    def is_idle(self) -> bool:
        """Say whether the crowd has no task for it."""
        return self.mover().task == IDLE

    def is_at_target(self) -> bool:
        """Say whether it has come within reach of the target that it chases."""
        return self.mover().task == CHASING and self.mover().at_target

    def has_lost_sight(self) -> bool:
        """Say whether it is a chaser that does not see its target, and is about to ask for a search."""
        return self.mover().task == CHASING and not self.mover().sees_target and self.mover().goal.x == FAR

    def door(self) -> int:
        """Return the number of the door that it is opening, or -1."""
        return self.mover().door

    def errand(self) -> int:
        """Return why it has left its route, if it has."""
        return self.mover().errand.kind

    def partner(self) -> int:
        """Return whom it is letting by, if its errand is that."""
        return self.mover().errand.partner

    def is_kept_out(self) -> bool:
        """Say whether it is not its turn at a passage."""
        mover = self.mover()
        return mover.passage.samples.size > 0 and not mover.passage.granted and mover.passage.wait > 0

    def last_waited_for(self) -> int:
        """Return who last kept it from a passage, from the far end of a link, or from its route."""
        return self.mover().progress.waits_for

    def in_the_way(self) -> int:
        """Return who stands on the next part of its route, or else is about to, or else is close by."""
        crowd, mover = ref(self.table.crowd), self.mover()
        found = NOBODY
        if mover.kind == AGENT and not mover.misplaced:
            found = first_in_the_way(crowd, self.row)
        if found == NOBODY or not is_solid(mover_at(crowd, found)) or is_prey(mover, mover_at(crowd, found)):
            found = nearest_concerned(crowd, mover, False)
        return found

    def passer_by(self) -> int:
        """Return the team-mate for whom an idle agent is most likely to have left its post."""
        return nearest_concerned(ref(self.table.crowd), self.mover(), True)

    def before_target(self) -> int:
        """Return who stands between it and the target that it chases."""
        return first_before_target(ref(self.table.crowd), self.mover()) if self.mover().task == CHASING else NOBODY
