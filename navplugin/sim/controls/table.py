"""The crowd as Python sees it: a table of rows, and the calls that change it."""

from navplugin.crowd.edits import check_fit
from navplugin.crowd.movement.move_check import clear_the_way, halt
from navplugin.crowd.movement.ways_out import step_out
from navplugin.crowd.planning.renewal import set_off
from navplugin.crowd.planning.reservations import note_reroute, reserve_rest
from navplugin.crowd.pursuit.flanking import commit_to_way
from navplugin.crowd.pursuit.tracking import forget_motion
from navplugin.crowd.right_of_way.commitment import note_new_way
from navplugin.crowd.right_of_way.congestion import count_route, predict_delay
from navplugin.crowd.right_of_way.links import who_stands_at
from navplugin.crowd.right_of_way.waiting import may_move_off
from navplugin.crowd.right_of_way.yielding import end_yield
from navplugin.crowd.state.agent import LONGEST_STAND, CrowdAgent, Push, facing_at, is_solid, way_ahead, way_left
from navplugin.crowd.state.clock import SLOT_TICKS, TICK
from navplugin.crowd.state.crowd import Crowd, agent_at, chance, walker_of
from navplugin.crowd.state.kinds import AGENT, AWAITING, CHASING, GOING, HOLDING, IDLE, NOBODY, RIDER, UNSEEN_ROOM
from navplugin.crowd.state.progress import encourage, move_end, restart_progress
from navplugin.crowd.state.tuning import REROUTE_GAIN, STALL_SECONDS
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
from navplugin.grid.raycast import prefetch_clearance, sees
from navplugin.grid.view import GridView, View
from navplugin.native.dialect import (
    List,
    Ref,
    Unsigned,
    address_of,
    append,
    blank,
    deep_copy,
    free,
    kernel,
    nogil,
    prefetch,
    ref,
    release,
    resize,
    sizeof,
    store,
)
from navplugin.native.geometry import FAR, PI, Point, Vec, between, span, turn_between
from navplugin.native.polyline import Polyline
from navplugin.native.portable import cos, sin
from navplugin.route.route import Route, Waypoint, aim_route, end_of, hold_round, lay_route, route_points
from navplugin.route.trail import record
from navplugin.search.flows import FlowMap, Flows


@kernel
def hold_detour(crowd: Ref[Crowd], agent: Ref[CrowdAgent]) -> None:
    """Keep an agent on a new detour, and that bent round those whom it avoids, though it steps off the line."""
    if agent.task == CHASING:
        commit_to_way(crowd, agent)
    for index in range(agent.avoid.size if agent.task != CHASING or agent.detour_worth == FAR else 0):
        disc = agent.avoid.items[index]
        hold_round(ref(agent.route), disc.centre, 2 * (disc.radius + agent.radius))


@kernel
def prefetch_steps(crowd: Ref[Crowd]) -> None:
    """Prefetch the floor and the next waypoint of each walker. Loaded all at once, they cost far less than in turn."""
    for row in range(crowd.rows.size):
        agent = agent_at(crowd, row)
        if agent.kind == AGENT and agent.stood == 0:
            prefetch_clearance(crowd.views.items[agent.view].grid, agent.here, agent.radius + agent.speed * TICK)
            prefetch(address_of(agent.route.stack.items + agent.route.stack.size) - sizeof(Waypoint), sizeof(Waypoint))


class CrowdTable:
    """Owns a crowd. Rows given to it must be in use, and numbers finite: the world sees to that."""

    crowd: Crowd
    work: Workspace
    views: list[GridView]
    share: float  # of the current tick that has been shown

    def __init__(self, seed: Unsigned) -> None:
        self.crowd.random, self.crowd.counted_at = seed | 1, -FAR
        for _ in range(8):
            chance(ref(self.crowd))
        file_everyone(ref(self.crowd))

    def set_views(self, views: list[GridView]) -> None:
        """Give the grid as each query filter meets it. The first is the plain one."""
        view: GridView
        self.views, self.crowd.views.size = views, 0
        for view in views:
            append(Ref[View], ref(self.crowd.views), ref(view.data))

    def add(self, row: int, kind: int, position: tuple[float, float, float], radius: float, heading: float) -> None:
        """Fill a vacant row, or the one after the last."""
        facing = (heading + 90) * PI / 180
        resize(CrowdAgent, ref(self.crowd.rows), max(self.crowd.rows.size, row + 1))
        agent = agent_at(ref(self.crowd), row)
        agent.row, agent.kind, agent.radius, agent.door, agent.stood = row, kind, radius, -1, LONGEST_STAND
        agent.facing, agent.will_face, agent.course = facing, facing, Vec(cos(facing), sin(facing))
        agent.progress.cleared_at = -FAR
        agent.tie_break, agent.progress.waits_for = chance(ref(self.crowd)) * TICK, NOBODY
        agent.stands_for, agent.room = NOBODY, UNSEEN_ROOM
        agent.gaze.row, agent.track.ahead, agent.progress.committed_until = NOBODY, facing, -FAR
        agent.progress.detour_at = agent.progress.acted_at = -FAR
        self.crowd.widest = max(self.crowd.widest, radius)
        self.put(row, position)
        agent.left_from = agent.here
        forget_motion(agent)

    def equip(
        self,
        row: int,
        team: int,
        view: int,
        speed: float,
        acceleration: float,
        turn_rate: float,
        priority: float,
        mass: float,
    ) -> None:
        """Set what an agent is like. A paused one is in a team of its own, whose number is negative."""
        agent = agent_at(ref(self.crowd), row)
        wake_crowd(ref(self.crowd))
        agent.team, agent.view, agent.priority, agent.plan.stale = team, view, priority, True
        agent.is_paused, agent.mass = team < 0, mass
        agent.speed, agent.acceleration, agent.turn_rate = speed, min(acceleration, FAR), min(turn_rate, FAR)
        if agent.kind == AGENT and span(agent.here, agent.there) > speed * TICK * (1 + 1e-6):
            halt(agent, self.share)
            clear_the_way(ref(self.crowd), ref(self.work.check), row, self.share)

    def remove(self, row: int) -> None:
        """Empty a row. Nobody may be chasing it."""
        agent = agent_at(ref(self.crowd), row)
        order, reroutes = agent.order, agent.reroutes
        release(CrowdAgent, agent)
        store(agent, blank(CrowdAgent))
        agent.order, agent.reroutes = order + 1, reroutes + 1  # so that nobody takes its next occupant for the last
        notices, kept = ref(self.crowd.notices), 0
        for index in range(notices.size):
            if notices.items[index].row != row:
                notices.items[kept] = notices.items[index]
                kept += 1
        notices.size = kept

    def put(self, row: int, position: tuple[float, float, float]) -> None:
        """Put a row somewhere at once. An agent loses its route."""
        crowd, agent = ref(self.crowd), agent_at(ref(self.crowd), row)
        agent.here = agent.there = Point(*position)
        if agent.kind == AGENT:
            agent.left_from, agent.misplaced, agent.is_new, agent.sees_target = agent.here, False, True, False
            agent.task = HOLDING if agent.task == GOING else agent.task
            agent.push, agent.drive.desired, agent.drive.stray = blank(Push), Vec(0.0, 0.0), Vec(0.0, 0.0)
            self.hold_place(row)
            reserve_rest(crowd, agent)
            check_fit(crowd, agent, agent.here)
        if is_solid(agent):
            clear_the_way(crowd, ref(self.work.check), row, self.share)

    def hold_place(self, row: int) -> None:
        """Drop an agent's route, so that it stays at the end of the step that it is taking."""
        agent = agent_at(ref(self.crowd), row)
        wake_crowd(ref(self.crowd))
        end_yield(ref(self.crowd), agent)
        aim_route(ref(agent.route), agent.there)
        agent.claimed = False
        note_reroute(agent)
        restart_progress(ref(self.crowd), agent)

    def begin_order(self, row: int, task: int, patience: float, target: int) -> None:
        """Give an agent a new task. It keeps its old route until it is given another."""
        crowd, agent = ref(self.crowd), agent_at(ref(self.crowd), row)
        wake_crowd(crowd)
        if agent.task == IDLE:
            agent.ordered_at = crowd.now
        agent.order += 1
        agent.progress.begun_at, agent.goal = crowd.now, Point(FAR, FAR, FAR)
        if agent.task != task or agent.target != target:
            agent.progress.committed_until, agent.pursuit.has_place, agent.pursuit.is_content = -FAR, False, False
            agent.pursuit.second_row, agent.pursuit.held_back, agent.pursuit.headway = 0.0, 0.0, 0.0
        agent.task, agent.target = task, target
        agent.patience = max(patience, STALL_SECONDS)  # any less, and a slow walk would look like a stall
        agent.claimed, agent.sees_target, agent.at_target, agent.plan.stale = False, False, False, True
        encourage(crowd, agent)

    def end_order(self, row: int, arrived: bool) -> None:
        """Make an agent idle, with its post where it has arrived, or else where it is."""
        agent = agent_at(ref(self.crowd), row)
        agent.order += 1
        agent.task, agent.recording, agent.sees_target = IDLE, False, False
        self.hold_place(row)
        agent.claimed, agent.is_new, agent.drive.desired = arrived, not arrived, Vec(0.0, 0.0)

    def retarget(self, row: int, goal: tuple[float, float, float]) -> bool:
        """Carry an agent's route on to a goal close to its end, if that end can see it."""
        crowd, agent = ref(self.crowd), agent_at(ref(self.crowd), row)
        walker = walker_of(crowd, agent)
        place = snapped(walker.view, Point(*goal), agent.radius)
        if (
            not place.found
            or agent.misplaced
            or agent.kind == RIDER
            or agent.route.beyond > 0
            or not sees(walker.view, end_of(ref(agent.route)), place.point, agent.radius)
        ):
            return False
        if span(end_of(ref(agent.route)), place.point) > 0:
            move_end(agent, ref(walker), place.point)
        agent.task = GOING
        return True

    def resume(self, row: int) -> bool:
        """Have an agent with a new order carry on to the link that it was heading for, if it was."""
        agent = agent_at(ref(self.crowd), row)
        if agent.route.beyond > 0:
            agent.task = GOING
        return agent.route.beyond > 0

    def cost_beyond(self, row: int) -> float:
        """Return what the way costs beyond the link that an agent is heading for; 0 if it is heading for none."""
        return agent_at(ref(self.crowd), row).route.beyond

    def rows_with_links_ahead(self) -> list[int]:
        """Return the agents that are heading for a link, or are on one."""
        found = []
        for row in range(self.crowd.rows.size):
            agent = agent_at(ref(self.crowd), row)
            if agent.kind == RIDER or (agent.kind == AGENT and agent.route.beyond > 0):
                found.append(row)
        return found

    def suspend(self, row: int) -> None:
        """Note that an agent's route no longer leads to its goal."""
        agent = agent_at(ref(self.crowd), row)
        agent.task, agent.claimed = HOLDING if agent.task == GOING else agent.task, False

    def begin_trail(self, row: int, goal: tuple[float, float, float]) -> tuple[float, float, float]:
        """Start recording an agent's positions while a way to a goal is searched for, and return the first."""
        agent = agent_at(ref(self.crowd), row)
        start = agent.way_out if agent.misplaced or agent.kind == RIDER else agent.here
        agent.recording, agent.trail.size, agent.goal = True, 0, Point(*goal)
        record(ref(agent.trail), start)
        return start.x, start.y, start.z

    def end_trail(self, row: int) -> Polyline:
        """Stop recording, and return the trail."""
        agent, trail = agent_at(ref(self.crowd), row), Polyline()
        agent.recording = False
        deep_copy(List[Point], ref(agent.trail), ref(trail.points))
        return trail

    def set_route(self, row: int, line: Polyline, beyond_link: float, is_detour: bool) -> None:
        """Give an agent a route for its order. The line starts where the tick did; a step under way is joined to it.

        If it ends at a link, `beyond_link` is what the rest of the way costs. Otherwise that is 0. A pursuer that
        sees its target takes only a detour.
        """
        crowd, agent = ref(self.crowd), agent_at(ref(self.crowd), row)
        if is_detour or not agent.sees_target:
            if agent.task == HOLDING:
                agent.task, agent.progress.patience_from = (
                    GOING,
                    max(agent.progress.patience_from, crowd.now - agent.patience / 2),
                )
            length, way, end = way_left(agent), way_ahead(agent), end_of(ref(agent.route))
            lay_route(ref(agent.route), ref(line.points))
            if agent.yielding.kind == AWAITING and span(end, end_of(ref(agent.route))) > agent.radius:
                end_yield(crowd, agent)  # or it would count as queuing for the new link, however far off that is
            agent.claimed, agent.route.beyond = False, beyond_link
            note_reroute(agent)
            restart_progress(crowd, agent)
            agent.sees_target, agent.progress.committed_until = False, -FAR
            note_new_way(crowd, agent, length, way)
            if is_detour:
                hold_detour(crowd, agent)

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
        prefetch_steps(ref(self.crowd))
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
        agent = agent_at(ref(self.crowd), row)
        p = between(agent.here, agent.there, self.share)
        return p.x, p.y, p.z

    def velocity(self, row: int) -> tuple[float, float, float]:
        """Return an agent's velocity."""
        agent = agent_at(ref(self.crowd), row)
        a, b = agent.here, agent.there
        if agent.kind == AGENT and agent.drive.by_game:
            return agent.velocity.x, agent.velocity.y, agent.drive.climb
        return (b.x - a.x) / TICK, (b.y - a.y) / TICK, (b.z - a.z) / TICK

    def heading(self, row: int) -> float:
        """Return the way that an agent faces, in degrees anticlockwise from +y."""
        agent = agent_at(ref(self.crowd), row)
        return turn_between(PI / 2, facing_at(agent, self.share)) * 180 / PI

    def route(self, row: int) -> Polyline:
        """Return what is left of an agent's route."""
        agent, line = agent_at(ref(self.crowd), row), Polyline()
        route_points(ref(agent.route), agent.here, agent.route.stack.size, ref(line.points))
        return line

    def flows(self) -> FlowMap:
        """Return a copy of the flows, as they were last counted."""
        made = FlowMap()
        deep_copy(Flows, ref(self.work.congestion), ref(made.data))
        return made

    def team_of(self, row: int) -> int:
        """Return the number by which the flows know an agent's team."""
        return agent_at(ref(self.crowd), row).team

    def would_gain(self, row: int, line: Polyline, longer: float) -> bool:
        """Say whether a longer line is clearly quicker in traffic than an agent's route; and if so, count on that."""
        crowd, agent, flows = ref(self.crowd), agent_at(ref(self.crowd), row), ref(self.work.congestion)
        old, new = agent.route, blank(Route)
        lay_route(ref(new), ref(line.points))
        count_route(crowd, flows, agent, -1.0 if agent.progress.begun_at < crowd.counted_at else 0.0)
        saved = predict_delay(crowd, flows, agent, ref(old)) - predict_delay(crowd, flows, agent, ref(new))
        gains = saved - longer > REROUTE_GAIN * agent.radius
        agent.route = new if gains else old
        count_route(crowd, flows, agent, 1.0)
        agent.route = old
        free(new.stack.items)
        return gains

    def has_floor(self, row: int) -> bool:
        """Say whether an agent has floor under it, or close by."""
        return not agent_at(ref(self.crowd), row).is_floorless

    def is_going(self, row: int) -> bool:
        """Say whether an agent is following a route that was made for its order."""
        return agent_at(ref(self.crowd), row).task == GOING

    def is_misplaced(self, row: int) -> bool:
        """Say whether an agent overlaps a wall, or has no floor."""
        return agent_at(ref(self.crowd), row).misplaced

    def is_finding_way_out(self, row: int) -> bool:
        """Say whether an agent is on a long walk out of barred floor, or waits for a walker to let it out of a wall."""
        crowd, agent = ref(self.crowd), agent_at(ref(self.crowd), row)
        if not agent.misplaced or agent.stood >= LONGEST_STAND:
            return False
        other = who_stands_at(crowd, agent, step_out(agent))
        is_held_up = other != NOBODY and may_move_off(agent_at(crowd, other))
        return is_held_up or (agent.exit.found and agent.stood < SLOT_TICKS)

    def detour(self, row: int) -> tuple[list[tuple[float, float, float, float]], float]:
        """Return the discs that an agent wants a detour round, and how much longer that may be."""
        agent = agent_at(ref(self.crowd), row)
        discs = agent.avoid.items
        found = [
            (discs[n].centre.x, discs[n].centre.y, discs[n].centre.z, discs[n].radius) for n in range(agent.avoid.size)
        ]
        return found, agent.detour_worth
