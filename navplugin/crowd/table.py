"""The crowd as Python sees it: a table of rows, and the calls that change it."""

from collections.abc import Sequence

from navplugin.crowd.edits import check_footing, feel_edit, feel_opening
from navplugin.crowd.errands import end_errand
from navplugin.crowd.flows import foresee_delay
from navplugin.crowd.memory import free_crowd, vacate
from navplugin.crowd.moving import clear_the_way, halt
from navplugin.crowd.planning import set_off
from navplugin.crowd.progress import move_end, restart_progress
from navplugin.crowd.pursuit.flanking import commit_to_way
from navplugin.crowd.pursuit.tracking import forget_motion
from navplugin.crowd.reservations import change_aim, reserve_rest
from navplugin.crowd.stalls import STALL_SECONDS
from navplugin.crowd.state import (
    AGENT,
    CHASING,
    GOING,
    HOLDING,
    IDLE,
    NOBODY,
    RIDER,
    TICK,
    UNSEEN_ROOM,
    Crowd,
    Mover,
    Push,
    chance,
    is_solid,
    mover_at,
    walker_of,
)
from navplugin.crowd.tick import (
    Workspace,
    are_all_at_rest,
    decide_steps,
    file_everyone,
    finish_steps,
    keep_up,
    think,
    wake_crowd,
)
from navplugin.grid.placing import snapped
from navplugin.grid.raycast import sees
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import Ref, Unsigned, append, blank, cos, free, kernel, nogil, ref, resize, sin
from navplugin.native.geometry import FAR, PI, Box, Point, Vec, between, span, turn_between
from navplugin.native.polyline import Polyline, copy_points
from navplugin.route.route import Route, aim_route, end_of, hold_round, lay_route, route_points
from navplugin.route.trail import record


@kernel
def hold_detour(crowd: Ref[Crowd], mover: Ref[Mover]) -> None:
    """Keep an agent on a new detour, and that bent round the strangers that it avoids, though it steps off the line."""
    if mover.task == CHASING:
        commit_to_way(crowd, mover)
    for index in range(mover.avoid.size if mover.detour_worth == FAR else 0):
        disc = mover.avoid.items[index]
        hold_round(ref(mover.route), disc.centre, 2 * (disc.radius + mover.radius))


class CrowdTable:
    """Owns a crowd. Rows given to it must be in use, and numbers finite: the world sees to that."""

    crowd: Crowd
    work: Workspace
    views: list[GridView]
    share: float  # of the current tick that has been shown

    def __init__(self, seed: Unsigned) -> None:
        self.crowd.random, self.crowd.contended_at = seed | 1, -FAR
        for _ in range(8):
            chance(ref(self.crowd))
        file_everyone(ref(self.crowd))

    def __dealloc__(self) -> None:
        free_crowd(ref(self.crowd), ref(self.work))

    def set_views(self, views: list[GridView]) -> None:
        """Give the grid as each set of keys meets it. The first is for no keys."""
        view: GridView
        self.views, self.crowd.views.size = views, 0
        for view in views:
            append(Ref[View], ref(self.crowd.views), ref(view.data))

    def add(self, row: int, kind: int, position: tuple[float, float, float], radius: float, heading: float) -> None:
        """Fill a vacant row, or the one after the last."""
        facing = (heading + 90) * PI / 180
        resize(Mover, ref(self.crowd.rows), max(self.crowd.rows.size, row + 1))
        mover = mover_at(ref(self.crowd), row)
        mover.row, mover.kind, mover.radius, mover.door, mover.stood = row, kind, radius, -1, 1000
        mover.facing, mover.will_face, mover.course = facing, facing, Vec(cos(facing), sin(facing))
        mover.luck, mover.progress.waits_for = chance(ref(self.crowd)) * TICK, NOBODY
        mover.stands_for, mover.room = NOBODY, UNSEEN_ROOM
        mover.gaze.row, mover.track.ahead, mover.progress.committed_until = NOBODY, facing, -FAR
        mover.progress.stranger_at = mover.progress.detour_at = mover.passage.asked_at = -FAR
        self.crowd.widest = max(self.crowd.widest, radius)
        self.put(row, position)
        mover.left_from = mover.here
        forget_motion(mover)

    def equip(
        self, row: int, team: int, view: int, speed: float, acceleration: float, turn_rate: float, priority: float
    ) -> None:
        """Set what an agent is like. A paused one is in a team of its own, whose number is negative."""
        mover = mover_at(ref(self.crowd), row)
        wake_crowd(ref(self.crowd))
        mover.team, mover.view, mover.priority, mover.plan.stale = team, view, priority, True
        mover.is_paused = team < 0
        mover.speed, mover.acceleration, mover.turn_rate = speed, min(acceleration, FAR), min(turn_rate, FAR)
        if mover.kind == AGENT and span(mover.here, mover.there) > speed * TICK * (1 + 1e-6):
            halt(mover, self.share)
            clear_the_way(ref(self.crowd), ref(self.work.check), row, self.share)

    def remove(self, row: int) -> None:
        """Empty a row. Nobody may be chasing it."""
        vacate(mover_at(ref(self.crowd), row))
        notices, kept = ref(self.crowd.notices), 0
        for index in range(notices.size):
            if notices.items[index].row != row:
                notices.items[kept] = notices.items[index]
                kept += 1
        notices.size = kept

    def put(self, row: int, position: tuple[float, float, float]) -> None:
        """Put a row somewhere at once. An agent loses its route."""
        crowd, mover = ref(self.crowd), mover_at(ref(self.crowd), row)
        mover.here = mover.there = Point(position[0], position[1], position[2])
        if mover.kind == AGENT:
            mover.left_from, mover.misplaced, mover.is_new, mover.sees_target = mover.here, False, True, False
            mover.task = HOLDING if mover.task == GOING else mover.task
            mover.push, mover.drive.offer, mover.drive.stray = blank(Push), Vec(0.0, 0.0), Vec(0.0, 0.0)
            self.hold_place(row)
            reserve_rest(crowd, mover)
            check_footing(crowd, mover, mover.here)
        if is_solid(mover):
            clear_the_way(crowd, ref(self.work.check), row, self.share)

    def hold_place(self, row: int) -> None:
        """Drop an agent's route, so that it stays at the end of the step that it is taking."""
        mover = mover_at(ref(self.crowd), row)
        wake_crowd(ref(self.crowd))
        end_errand(ref(self.crowd), mover)
        aim_route(ref(mover.route), mover.there)
        mover.claimed = False
        change_aim(mover)
        restart_progress(ref(self.crowd), mover)

    def begin_order(self, row: int, task: int, patience: float, target: int) -> None:
        """Give an agent a new task. It keeps its old route until it is given another."""
        crowd, mover = ref(self.crowd), mover_at(ref(self.crowd), row)
        wake_crowd(crowd)
        if mover.task == IDLE:
            mover.ordered_at = crowd.now
        mover.order += 1
        mover.progress.begun_at, mover.progress.neared_at, mover.progress.gained_at = crowd.now, crowd.now, crowd.now
        if mover.task != task or mover.target != target:
            mover.progress.committed_until, mover.pursuit.has_place, mover.pursuit.is_content = -FAR, False, False
            mover.pursuit.second_row, mover.pursuit.held_back, mover.pursuit.headway = 0.0, 0.0, 0.0
        mover.task, mover.target = task, target
        mover.patience = max(patience, STALL_SECONDS)  # any less, and a slow walk would look like a stall
        mover.claimed, mover.sees_target, mover.at_target, mover.plan.stale = False, False, False, True
        mover.progress.hoped_at, mover.progress.errands, mover.goal = crowd.now, 0, Point(FAR, FAR, FAR)

    def end_order(self, row: int, arrived: bool) -> None:
        """Make an agent idle, with its post where it has arrived, or else where it is."""
        mover = mover_at(ref(self.crowd), row)
        mover.order += 1
        mover.task, mover.recording, mover.sees_target = IDLE, False, False
        self.hold_place(row)
        mover.claimed, mover.is_new, mover.drive.offer = arrived, not arrived, Vec(0.0, 0.0)

    def retarget(self, row: int, goal: tuple[float, float, float]) -> bool:
        """Carry an agent's route on to a goal close to its end, if that end can see it."""
        crowd, mover = ref(self.crowd), mover_at(ref(self.crowd), row)
        walker = walker_of(crowd, mover)
        place = snapped(walker.view, Point(goal[0], goal[1], goal[2]), mover.radius)
        if (
            not place.found
            or mover.misplaced
            or mover.kind == RIDER
            or mover.route.beyond > 0
            or not sees(walker.view, end_of(ref(mover.route)), place.point, mover.radius)
        ):
            return False
        if span(end_of(ref(mover.route)), place.point) > 0:
            move_end(mover, ref(walker), place.point)
        mover.task = GOING
        return True

    def resume(self, row: int) -> bool:
        """Have an agent with a new order carry on to the link that it was heading for, if it was."""
        mover = mover_at(ref(self.crowd), row)
        if mover.route.beyond > 0:
            mover.task = GOING
        return mover.route.beyond > 0

    def cost_beyond(self, row: int) -> float:
        """Return what the way costs beyond the link that an agent is heading for; 0 if it is heading for none."""
        return mover_at(ref(self.crowd), row).route.beyond

    def rows_with_links_ahead(self) -> list[int]:
        """Return the agents that are heading for a link, or are on one."""
        found = []
        for row in range(self.crowd.rows.size):
            mover = mover_at(ref(self.crowd), row)
            if mover.kind == RIDER or (mover.kind == AGENT and mover.route.beyond > 0):
                found.append(row)
        return found

    def suspend(self, row: int) -> None:
        """Note that an agent's route no longer leads to its goal."""
        mover = mover_at(ref(self.crowd), row)
        mover.task, mover.claimed = HOLDING if mover.task == GOING else mover.task, False

    def begin_trail(self, row: int, goal: tuple[float, float, float]) -> tuple[float, float, float]:
        """Start recording an agent's positions while a way to a goal is searched for, and return the first."""
        mover = mover_at(ref(self.crowd), row)
        start = mover.way_out if mover.misplaced or mover.kind == RIDER else mover.here
        mover.recording, mover.trail.size, mover.goal = True, 0, Point(goal[0], goal[1], goal[2])
        record(ref(mover.trail), start)
        return start.x, start.y, start.z

    def end_trail(self, row: int) -> Polyline:
        """Stop recording, and return the trail."""
        mover, trail = mover_at(ref(self.crowd), row), Polyline()
        mover.recording = False
        copy_points(ref(mover.trail), ref(trail.points))
        return trail

    def set_route(self, row: int, line: Polyline, beyond_link: float, is_detour: bool) -> None:
        """Give an agent a route for its order. The line starts where the tick did; a step under way is joined to it.

        If it ends at a link, `beyond_link` is what the rest of the way costs. Otherwise that is 0. A pursuer that
        sees its target takes only a detour.
        """
        crowd, mover = ref(self.crowd), mover_at(ref(self.crowd), row)
        if is_detour or not mover.sees_target:
            if mover.task == HOLDING:
                mover.task, mover.progress.hoped_at = (
                    GOING,
                    max(mover.progress.hoped_at, crowd.now - mover.patience / 2),
                )
            lay_route(ref(mover.route), ref(line.points))
            mover.claimed, mover.route.beyond = False, beyond_link
            change_aim(mover)
            restart_progress(crowd, mover)
            mover.sees_target, mover.progress.committed_until = False, -FAR
            if is_detour:
                hold_detour(crowd, mover)

    def apply_edits(
        self, edits: Sequence[tuple[float, float, float, float]], openings: Sequence[tuple[float, float, float, float]]
    ) -> None:
        """Tell agents where the layout has changed, after `set_views`; and where that may have opened a way."""
        crowd = ref(self.crowd)
        wake_crowd(crowd)
        for opening, boxes in enumerate((edits, openings)):
            for left, bottom, right, top in boxes:
                box = Box(left, bottom, right, top)
                for row in range(crowd.rows.size):
                    if mover_at(crowd, row).kind == AGENT and opening:
                        feel_opening(crowd, row, box)
                    elif mover_at(crowd, row).kind == AGENT:
                        feel_edit(crowd, ref(self.work.check), row, box, self.share)

    def finish_tick(self, lead: float) -> None:
        """Put everyone at the end of their step, `lead` seconds before the end of the frame."""
        self.share = 0.0
        finish_steps(ref(self.crowd), lead)

    def begin_tick(self) -> bool:
        """Begin a tick, and say whether it has anything to do. If so, think or merge, and then decide the steps."""
        self.crowd.is_asleep = self.crowd.is_asleep or are_all_at_rest(ref(self.crowd))
        if not self.crowd.is_asleep:
            keep_up(ref(self.crowd))
        return not self.crowd.is_asleep

    def is_asleep(self) -> bool:
        """Say whether every agent has been at rest for a while."""
        return self.crowd.is_asleep

    def think(self) -> None:
        """Review, and plan."""
        with nogil:
            think(ref(self.crowd), ref(self.work))

    def set_off(self) -> None:
        """Start those with a new route on it, where the thinking is done elsewhere."""
        set_off(ref(self.crowd), ref(self.work.planning))

    def decide_steps(self) -> None:
        """Decide everyone's next step."""
        decide_steps(ref(self.crowd), ref(self.work))

    def row_count(self) -> int:
        """Return how many rows there are, vacant ones too."""
        return self.crowd.rows.size

    def plan_count(self) -> int:
        """Return how many plans have been searched for."""
        return self.work.planning.plans

    def show(self, share: float) -> None:
        """Say how much of the tick has passed."""
        self.share = share

    def take_notices(self) -> list[tuple[int, int, int]]:
        """Return each notice's kind, row and other, and forget them."""
        items, count = self.crowd.notices.items, self.crowd.notices.size
        self.crowd.notices.size = 0
        return [(items[index].kind, items[index].row, items[index].other) for index in range(count)]

    def position(self, row: int) -> tuple[float, float, float]:
        """Return where a row is now."""
        mover = mover_at(ref(self.crowd), row)
        p = between(mover.here, mover.there, self.share)
        return p.x, p.y, p.z

    def velocity(self, row: int) -> tuple[float, float, float]:
        """Return an agent's velocity."""
        mover = mover_at(ref(self.crowd), row)
        a, b = mover.here, mover.there
        if mover.kind == AGENT and mover.drive.by_game:
            return mover.velocity.x, mover.velocity.y, mover.drive.climb
        return (b.x - a.x) / TICK, (b.y - a.y) / TICK, (b.z - a.z) / TICK

    def heading(self, row: int) -> float:
        """Return the way that an agent faces, in degrees anticlockwise from +y."""
        mover = mover_at(ref(self.crowd), row)
        return turn_between(PI / 2, mover.facing + (mover.will_face - mover.facing) * self.share) * 180 / PI

    def route(self, row: int) -> Polyline:
        """Return what is left of an agent's route."""
        mover, line = mover_at(ref(self.crowd), row), Polyline()
        route_points(ref(mover.route), mover.here, mover.route.stack.size, ref(line.points))
        return line

    def delay_saved(self, row: int, line: Polyline) -> float:
        """Return how much less delay is foreseen, as a distance, on a line than on an agent's route."""
        crowd, mover, other = ref(self.crowd), mover_at(ref(self.crowd), row), blank(Route)
        lay_route(ref(other), ref(line.points))
        saved = foresee_delay(crowd, ref(self.work.flows), mover, ref(mover.route)).total
        saved -= foresee_delay(crowd, ref(self.work.flows), mover, ref(other)).total
        free(other.stack.items)
        return saved

    def has_floor(self, row: int) -> bool:
        """Say whether an agent has floor under it, or close by."""
        return not mover_at(ref(self.crowd), row).is_floorless

    def is_misplaced(self, row: int) -> bool:
        """Say whether an agent overlaps a wall, or has no floor."""
        return mover_at(ref(self.crowd), row).misplaced

    def detour(self, row: int) -> tuple[list[tuple[float, float, float, float]], float]:
        """Return the discs that an agent wants a detour round, and how much longer that may be."""
        mover = mover_at(ref(self.crowd), row)
        discs = mover.avoid.items
        found = [
            (discs[n].centre.x, discs[n].centre.y, discs[n].centre.z, discs[n].radius) for n in range(mover.avoid.size)
        ]
        return found, mover.detour_worth
