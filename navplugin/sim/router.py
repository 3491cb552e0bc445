"""Asks for searches on agents' behalf, and hands the answers over when they are due."""

import math
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from navplugin._kernels import HEAD_POINTS, CrowdTable, FlowMap, Polyline, PursuitControls, RouteView, dist
from navplugin.errors import Xyz
from navplugin.grid.live import LiveGrid
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Rect
from navplugin.layout.parts import Door, Lift, Link, Room
from navplugin.layout.store import PartStore
from navplugin.search.queue import Request, SearchQueue
from navplugin.sim.layout_snapshot import LayoutSnapshot
from navplugin.sim.optimistic_views import OptimisticViews
from navplugin.sim.places import Goal, spots_of
from navplugin.sim.records import AgentRecord, Need
from navplugin.sim.scheduler import Scheduler
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage, starts_off_floor, still_hold
from navplugin.sim.timetable import Booking, Timetable

POINTS_PER_TICK = 1_000  # pulled and improved, or work worth as much; other answers wait, so no frame pays for an army
POINTS_PER_ANSWER = 4  # what taking any answer is worth
TAIL_POINTS = 16  # of a tail, which is only copied and checked, are worth one
ASKS_PER_FRAME = 64  # more than a worker answers in one
THERE_RADII = 0.01  # an agent this near its goal is there, but for the rounding of a node's position
OPTIONAL = 2  # the leisure of a detour or a shortcut

Adopt = Callable[[AgentRecord, Request, Polyline, float], None]  # takes an answer, with the trail and the time


def points_worth(request: Request, trail: Polyline) -> int:
    """Return about how much work it is to make a route of an answer."""
    points = len(request.answer or ())
    head = len(trail) + min(points, HEAD_POINTS) if len(trail) > 1 else 0
    return POINTS_PER_ANSWER + head + points // TAIL_POINTS


class RouterState(NamedTuple):
    """What a saved game keeps of a router."""

    needs: dict[AgentRecord, Need]
    routeless: dict[AgentRecord, float]
    sent_to_places: dict[AgentRecord, None]
    asked: dict[Request, AgentRecord]
    answered: list[Request]
    bookings: list[Booking]
    sizes: list[float]
    searches: int
    splices: int


@dataclass(eq=False, repr=False)
class Router:
    """Each agent has at most one search running. With a timetable, searches start and end only between ticks."""

    table: CrowdTable
    queue: SearchQueue
    grid: LiveGrid
    store: PartStore
    report: Callable[[Exception], None]
    scheduler: Scheduler
    timetable: Timetable | None  # without, answers are taken as they come
    delay: float = 0.0
    splices: int = 0
    needs: dict[AgentRecord, Need] = field(default_factory=dict)
    routeless: dict[AgentRecord, float] = field(default_factory=dict)  # since when
    sent_to_places: dict[AgentRecord, None] = field(default_factory=dict)  # to rooms or areas
    opened_layout: LayoutSnapshot | None = None  # of the layout that each `opened_view` is of
    asked: dict[Request, AgentRecord] = field(default_factory=dict)
    _answered: list[Request] = field(default_factory=list)

    @property
    def waiting(self) -> int:
        """How many agents want a search, or are waiting for one's answer."""
        return len({*self.needs, *self.asked.values()})

    def set_delay(self, delay: float) -> None:
        """Change how long answers are held back, also for the searches under way."""
        for agent in self.asked.values():
            agent.due += delay - self.delay
        self.delay = delay

    def send_to(self, agent: AgentRecord, destination: Goal, patience: float) -> None:
        """Route an agent to a goal, by mending its route or its search if that is for much the same place."""
        is_routed = agent.goal is not None and agent not in self.routeless and agent.searched_goal
        self._reset(agent, destination, None, patience)
        if (
            is_routed
            and agent.is_bound_near(agent.searched_goal)
            and (agent.transit or self.table.resume(agent.row) or self.table.retarget(agent.row, destination.point))
        ):
            return
        if self._stay(agent, destination.point):
            return
        self.want(agent, Need.ROUTE)
        request = agent.request
        # One that is redirected again and again lets a search finish, or it would never get any.
        if request and (agent.need != Need.ROUTE or not (agent.restarts or agent.is_bound_near(request.goal))):
            agent.restarts += 1
            self.withdraw(agent)

    def send_after(self, agent: AgentRecord, target: int) -> None:
        """Route an agent after a row. The crowd asks for searches when it needs them."""
        if agent.chased_row != target:
            self.withdraw(agent)
        self._reset(agent, None, target, math.inf)

    def release(self, agent: AgentRecord) -> None:
        """Forget an agent's order."""
        self.withdraw(agent)
        self._reset(agent, None, None, math.inf)
        self.needs.pop(agent, None)
        agent.searched_goal, agent.onward = None, ()

    def want(self, agent: AgentRecord, need: Need) -> None:
        """Note that an agent with an order wants a search."""
        if agent.goal is not None or agent.chased_row is not None:
            self.needs[agent] = max(need, self.needs.get(agent, need))

    def go_round(self, agent: AgentRecord, landings: Sequence[Xyz]) -> None:
        """Look for a way, however long, that does without the links from some places."""
        agent.shunned = landings
        self.want(agent, Need.DETOUR)

    def withdraw(self, agent: AgentRecord) -> None:
        """Drop an agent's search, if it has one."""
        agent.opened_view = None
        if agent.request:
            agent.request.withdrawn = True
            del self.asked[agent.request]
            agent.request = None
            self.table.end_trail(agent.row)

    def board(self, agent: AgentRecord, stage: Stage) -> None:
        """Note that an agent has set off on a stage: the one that it was heading for, or part of a ride in a lift."""
        if agent.request and agent.need == Need.ROUTE:
            self.want(agent, Need.ROUTE)
        elif self.needs.get(agent) != Need.ROUTE:
            self.needs.pop(agent, None)
        self.withdraw(agent)
        if agent.onward and agent.onward[0] is stage:
            agent.onward = agent.onward[1:]
        if agent.is_in_cabin and self.routeless.pop(agent, None) is not None:
            self.want(agent, Need.ROUTE)

    def search_afresh(self, agent: AgentRecord) -> None:
        """Start again any search that an agent has running, since its start no longer holds."""
        if agent.request:
            self.withdraw(agent)
            self.want(agent, Need.ROUTE)

    def carry(self, agent: AgentRecord, move: FloorMove, is_aboard: bool, goal_goes: bool) -> None:
        """Move as much of an agent's way as is on a moved floor: all if the agent is, else what lies beyond a link."""
        goal = agent.destination
        moved = goal.moved(move.motion) if goal and goal_goes else goal
        agent.floor_moves += ((move, is_aboard, goal_goes),) if agent.request else ()
        if is_aboard or agent.transit or starts_off_floor(agent.onward, move):
            agent.destination = moved
            if agent.searched_goal and (goal_goes or not goal):
                agent.searched_goal = (move.motion if goal_goes else move).of_point(agent.searched_goal)
            agent.onward = [stage.carried(move) for stage in agent.onward]
        elif moved and goal_goes:
            self.redirect(agent, moved)

    def redirect(self, agent: AgentRecord, destination: Goal) -> None:
        """Move an order's goal. The time for which it has had no route still counts."""
        since = self.routeless.get(agent)
        self.table.suspend(agent.row)
        self.send_to(agent, destination, agent.patience)
        if since is not None:
            self.routeless[agent] = since

    def is_cut_onward(self, agent: AgentRecord, edits: Sequence[Rect]) -> bool:
        """Say whether edits have cut an agent's way at a link or beyond. The crowd checks the rest."""
        if not agent.onward:
            return False
        return not still_hold(agent.onward, self.walker(agent), self.grid.link_user(agent.query_filter), edits)

    def is_routed(self, agent: AgentRecord) -> bool:
        """Say whether an agent's way was found for its goal, and still leads there."""
        if agent.goal is None or agent.searched_goal != agent.goal or agent in self.routeless:
            return False
        return bool(self.table.cost_beyond(agent.row)) or agent.is_bound_near(self.table.route(agent.row).last())

    def may_cross_next(self, agent: AgentRecord) -> bool:
        """Say whether an agent's route ends at a link, and it can cross that as planned."""
        return bool(agent.onward) and agent.onward[0].is_open(self.grid.link_user(agent.query_filter), agent.radius)

    def note_shut(self, ways: Collection[Door | Link | Lift]) -> None:
        """Have everyone who has no route to a goal remember some doors, links and lifts that have just been shut."""
        for agent in self.routeless if ways else ():
            if agent.goal:
                known = dict.fromkeys((*agent.shut_meanwhile, *ways))
                agent.shut_meanwhile = [way for way in known if self.store.parts.get(way.name) is way]

    def retry_routeless(self) -> None:
        """Search again for everyone who had no route, because a way may have opened.

        They search the layout as it is now, since a door that flaps may be shut whenever their turn comes.
        """
        self.opened_layout = LayoutSnapshot.from_now(self.store) if self.routeless else None
        for agent in self.routeless:
            agent.opened_view = self.grid.view(agent.query_filter)
            self.want(agent, Need.ROUTE)

    def out_of_patience(self, now: float) -> list[AgentRecord]:
        """Return those who have had no route for too long. A walk out of barred floor does not count."""
        for agent in self.routeless:
            if self.table.is_finding_way_out(agent.row):
                self.routeless[agent] = now
        return [each for each, since in self.routeless.items() if now - since >= each.patience]

    def ask(self, now: float, least: Need = Need.QUICKER) -> None:
        """Start the searches that are wanted at least so much; for a worker, only the first few."""
        flows: FlowMap | None = None
        optimistic = OptimisticViews(self.grid)
        wanting = (each for each, need in self.needs.items() if need >= least)
        ready = [each for each in wanting if not (each.request or self._waits_for_cabin(each))]
        for agent in ready[: None if self.timetable else ASKS_PER_FRAME]:
            need = self.needs.pop(agent)
            if need != Need.ROUTE and now < agent.next_try(need):
                continue
            goal = agent.goal or PursuitControls(self.table, agent.row).ground_of(agent.chased_row or 0)
            start = self.table.begin_trail(agent.row, goal)
            opened, agent.opened_view = agent.opened_view, None
            if opened:
                view = optimistic.with_open(opened, agent, agent.shut_meanwhile)
            else:
                view = self.grid.view(agent.query_filter)
            request = Request(view, start, goal, agent.radius, agent.speed, agent.query_filter)
            shunned, agent.shunned = agent.shunned, ()
            if need == Need.DETOUR and shunned:
                request.avoid, agent.worth = [(*each, self.store.cell_size) for each in shunned], math.inf
            elif need == Need.DETOUR:
                request.avoid, agent.worth = self.table.detour(agent.row)
            elif need == Need.QUICKER:
                flows = flows or self.table.flows()
                request.traffic = flows, self.table.team_of(agent.row)
            is_loose = agent.destination is None or agent.destination.within is not None
            request.near_enough, agent.floor_moves = is_loose and need != Need.DETOUR, ()
            agent.request, agent.need, agent.due = request, need, now + self.delay - 1e-9
            self.asked[request] = agent
            self.queue.submit(request)
            if self.timetable:
                self.timetable.book(request)

    def take_answers(self, now: float, adopt: Adopt) -> None:
        """Make routes of the answers that are due."""
        waiting = self._answered + self._new_answers()
        self._answered = []
        seconds = math.inf if self.timetable else self.scheduler.routing_seconds(len(waiting))
        self._take_in_turn(waiting, now, seconds, adopt)

    def take_pressing_answers(self, now: float, adopt: Adopt) -> None:
        """Take a few of the routes that have just been found, and leave all else for `take_answers`."""
        pressing: list[Request] = []
        for request in self._new_answers():
            (pressing if self._leisure(request) < OPTIONAL else self._answered).append(request)
        self._take_in_turn(pressing, now, self.scheduler.routing_seconds(0), adopt)

    def walker(self, agent: AgentRecord) -> RouteView:
        """Return an agent on the layout as it meets that now."""
        return RouteView(self.grid.view(agent.query_filter), agent.radius, agent.speed)

    def way_of(self, agent: AgentRecord) -> tuple[Polyline, Sequence[Stage]]:
        """Return what is left of an agent's route, and the stages beyond any link at its end."""
        if agent.transit:
            return Polyline([self.table.position(agent.row)]), agent.stages_ahead if agent.order else []
        return self.table.route(agent.row), agent.onward if self.table.cost_beyond(agent.row) else ()

    def export(self) -> RouterState:
        """Finish the searches that are under way, and return its state. Their answers still come when they would."""
        self.queue.finish_all()
        bookings, sizes = ([*self.timetable.bookings], self.timetable.sizes) if self.timetable else ([], [])
        waiting = self.needs, self.routeless, self.sent_to_places, self.asked
        return RouterState(*waiting, self._answered, bookings, sizes, self.queue.searches, self.splices)

    def restore(self, state: RouterState, agents: Collection[AgentRecord]) -> None:
        """Take a state, if it is of these agents."""
        self.needs, self.routeless, self.sent_to_places, self.asked, self._answered = state[:5]
        self.queue.searches, self.splices = state.searches, state.splices
        booked = [each.request for each in state.bookings]
        known = {*self._answered, *booked}
        self._answered += [request for request in self.asked if request not in known]  # a worker had answered those
        if self.timetable:
            self.timetable.bookings.extend(state.bookings)
            self.timetable.sizes = state.sizes
        else:
            self._answered += booked
        require({*self.needs, *self.routeless, *self.sent_to_places} <= set(agents), "a search is for no agent")
        require(self.asked == {each.request: each for each in agents if each.request}, "a search is another's")
        require(len(self.asked) == sum(bool(each.request) for each in agents), "a search is shared")
        require(all(request.is_answered for request in self.asked), "a search is unfinished")
        require(all(each.goal or each.chased_row is not None for each in self.needs), "an idle agent wants a route")

    def _waits_for_cabin(self, agent: AgentRecord) -> bool:
        """Say whether a cabin is under way with an agent or its goal, so that a search would find no floor."""
        goal = agent.destination if self.grid.lifts.berths else None
        spots = spots_of(goal) if goal and not isinstance(goal.within, Room) else ()
        return any(map(self.grid.lifts.is_bound_for, spots)) or agent.is_in_cabin

    def _new_answers(self) -> list[Request]:
        if self.timetable:
            return self.timetable.advance()
        return [self.queue.answered.popleft() for _ in range(len(self.queue.answered))]

    def _take_in_turn(self, answers: list[Request], now: float, seconds: float, adopt: Adopt) -> None:
        """Take answers, the most pressing first, until the time or the points are spent. The rest are kept."""
        deadline, points = time.perf_counter() + seconds, 0
        left = iter(sorted(answers, key=self._leisure))
        for request in left:
            agent = self.asked.get(request)
            if agent and (now < agent.due or agent.transit):
                self._answered.append(request)
            elif agent:
                del self.asked[request]
                agent.request, agent.restarts = None, 0
                trail = self.table.end_trail(agent.row)
                points += points_worth(request, trail)
                adopt(agent, request, trail, now)
                if points > POINTS_PER_TICK or time.perf_counter() > deadline:
                    break
        self._answered += filter(self.asked.__contains__, left)

    def _leisure(self, request: Request) -> int:
        """Return how well an answer can wait: least for an agent that has no route, most if it is only an option."""
        agent = self.asked.get(request)
        if agent is None or agent.need != Need.ROUTE:
            return OPTIONAL
        return agent.searched_goal is not None

    def _reset(self, agent: AgentRecord, destination: Goal | None, target: int | None, patience: float) -> None:
        agent.destination, agent.chased_row, agent.patience = destination, target, patience
        self.sent_to_places.pop(agent, None)
        if destination and destination.within:
            self.sent_to_places[agent] = None
        agent.shortcuts, agent.shortcuts_from, agent.opened_view, agent.shut_meanwhile = 0, 0.0, None, ()
        agent.forget_detours()
        self.routeless.pop(agent, None)

    def _stay(self, agent: AgentRecord, goal: Xyz) -> bool:
        """If an agent is at its goal already, give it the route of no length, which needs no search."""
        table, row = self.table, agent.row
        if dist(table.position(row), goal) > THERE_RADII * agent.radius or agent.transit:
            return False
        table.hold_place(row)
        if not table.retarget(row, goal):
            return False
        self.withdraw(agent)
        self.needs.pop(agent, None)
        agent.searched_goal, agent.onward = goal, ()
        return True
