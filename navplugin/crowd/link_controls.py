"""What the world's queues and crossings may do to a crowd."""

from navplugin.crowd.boarding import (
    BOARDING_RADII,
    NEARING_RADII,
    free_place_near,
    place_at_end,
    wait_beside,
    who_stands_at,
)
from navplugin.crowd.edits import check_footing
from navplugin.crowd.errands import end_errand
from navplugin.crowd.heading import turn_towards
from navplugin.crowd.offers import NEAR_RADII
from navplugin.crowd.reservations import reserve_rest
from navplugin.crowd.state import AGENT, AWAITING, CHASING, GOING, HOLDING, IDLE, NOBODY, RIDER, Push, mover_at
from navplugin.crowd.table import CrowdTable
from navplugin.grid.view import Disc
from navplugin.native.dialect import append, blank, ref
from navplugin.native.geometry import FAR, Point, Vec, between, span, towards
from navplugin.native.polyline import Polyline
from navplugin.route.route import distance_left, end_of
from navplugin.route.trail import record


class LinkControls:
    """Moves agents on to links, along them and off them. All of it is done between ticks."""

    table: CrowdTable

    def __init__(self, table: CrowdTable) -> None:
        self.table = table

    def nearing(self) -> list[tuple[int, float, bool]]:
        """Return the row of each agent that is near the link that it heads for, how far, and whether it is there."""
        crowd, found = ref(self.table.crowd), []
        for row in range(crowd.rows.size):
            mover = mover_at(crowd, row)
            is_bound = mover.kind == AGENT and mover.route.beyond > 0 and (mover.task == GOING or mover.task == CHASING)
            if is_bound and not mover.misplaced:
                left = distance_left(ref(mover.route), mover.here)
                if left < NEARING_RADII * mover.radius or mover.errand.kind == AWAITING:
                    reach = NEAR_RADII if mover.drive.by_game else BOARDING_RADII
                    found.append((row, left, left <= reach * mover.radius))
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
        ours, theirs = Point(near[0], near[1], near[2]), Point(far[0], far[1], far[2])
        wait_beside(ref(self.table.crowd), row, ours, theirs, holder, ref(line.points), ref(self.table.work.flood))

    def call(self, row: int) -> None:
        """Let an agent that was waiting walk up to its link."""
        if mover_at(ref(self.table.crowd), row).errand.kind == AWAITING:
            end_errand(ref(self.table.crowd), mover_at(ref(self.table.crowd), row))

    def encourage(self, row: int) -> None:
        """Note that an agent's queue has advanced, so that waiting in it uses up no patience."""
        progress = ref(mover_at(ref(self.table.crowd), row).progress)
        progress.hoped_at = progress.gained_at = progress.neared_at = self.table.crowd.now

    def blocker(self, row: int) -> int:
        """Return the row that an agent last waited for, or -1."""
        return mover_at(ref(self.table.crowd), row).progress.waits_for

    def landing(self, row: int, end: tuple[float, float, float], will_veer: bool) -> tuple[float, float, float] | None:
        """Return where an agent would come off a link, if that is clear; or, if it will veer, the nearest that is."""
        crowd, mover = ref(self.table.crowd), mover_at(ref(self.table.crowd), row)
        place = place_at_end(crowd, mover, Point(end[0], end[1], end[2]))
        other = who_stands_at(crowd, mover, place.point)
        if place.found and other != NOBODY:
            mover.progress.waits_for, place.found = other, False
            if will_veer:
                place = free_place_near(crowd, mover, place.point, ref(self.table.work.flood))
        return (place.point.x, place.point.y, place.point.z) if place.found else None

    def end_place(self, row: int, end: tuple[float, float, float]) -> tuple[float, float, float] | None:
        """Return where an agent fits at a link's end, whoever is there; or None, if it fits nowhere near."""
        crowd = ref(self.table.crowd)
        place = place_at_end(crowd, mover_at(crowd, row), Point(end[0], end[1], end[2]))
        return (place.point.x, place.point.y, place.point.z) if place.found else None

    def shun(self, row: int, worth: float) -> None:
        """Have an agent's next detour avoid the link that it heads for, and be up to `worth` longer."""
        mover = mover_at(ref(self.table.crowd), row)
        mover.avoid.size, mover.detour_worth, mover.progress.detour_at = 0, worth, self.table.crowd.now
        append(Disc, ref(mover.avoid), Disc(end_of(ref(mover.route)), mover.radius / 8))

    def idler_at(self, row: int, end: tuple[float, float, float]) -> int:
        """Return an idle team-mate that stands where an agent would come off a link, or -1."""
        crowd, mover = ref(self.table.crowd), mover_at(ref(self.table.crowd), row)
        number = who_stands_at(crowd, mover, place_at_end(crowd, mover, Point(end[0], end[1], end[2])).point)
        if number == NOBODY:
            return NOBODY
        other = mover_at(crowd, number)
        return number if other.kind == AGENT and other.team == mover.team and other.task == IDLE else NOBODY

    def keep_for(self, row: int, rider: int) -> None:
        """Note that a body only keeps a place free for a rider."""
        mover_at(ref(self.table.crowd), row).stands_for = rider

    def board(self, row: int) -> None:
        """Take an agent out of the crowd."""
        mover = mover_at(ref(self.table.crowd), row)
        self.table.hold_place(row)
        mover.kind, mover.passage.samples.size, mover.sees_target = RIDER, 0, False
        mover.push, mover.drive.offer, mover.drive.stray = blank(Push), Vec(0.0, 0.0), Vec(0.0, 0.0)

    def expect(self, row: int, landing: tuple[float, float, float]) -> None:
        """Have a rider's searches start from where it will land."""
        mover_at(ref(self.table.crowd), row).way_out = Point(landing[0], landing[1], landing[2])

    def glide(self, row: int, towards_point: tuple[float, float, float], share: float) -> None:
        """Have a rider cover a share of the way to a point in the coming tick."""
        mover, aim = mover_at(ref(self.table.crowd), row), Point(towards_point[0], towards_point[1], towards_point[2])
        mover.there = between(mover.here, aim, share) if share < 1 else aim
        if span(mover.here, aim) > mover.radius:
            turn_towards(mover, towards(mover.here, aim))

    def alight(self, row: int, is_across: bool) -> None:
        """Put a rider back in the crowd, where it is. If it is not across, it must be put somewhere else at once."""
        crowd, mover = ref(self.table.crowd), mover_at(ref(self.table.crowd), row)
        mover.kind, mover.velocity, mover.stood, mover.is_new = AGENT, Vec(0.0, 0.0), 1000, mover.task == IDLE
        mover.task = HOLDING if mover.task == GOING else mover.task
        self.table.hold_place(row)
        self.encourage(row)
        mover.shown.z = FAR  # so that its node is put here, whatever the game has done with that
        mover.drive.has_alighted = is_across and mover.drive.by_game
        if mover.recording:
            record(ref(mover.trail), mover.here)
        reserve_rest(crowd, mover)
        mover.plan.stale = True
        if is_across:
            check_footing(crowd, mover, mover.here)
