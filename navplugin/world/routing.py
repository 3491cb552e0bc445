"""Asks for searches on agents' behalf, and turns the answers into their routes."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from navplugin._kernels import (
    CLEARLY_SHORTER,
    HEAD_POINTS,
    CrowdTable,
    GridView,
    Polyline,
    PursuitControls,
    RouteView,
    first_blocked_leg,
    route_cost,
    smooth,
)
from navplugin.errors import Xyz
from navplugin.grid.live import LiveGrid
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Bounds
from navplugin.route.finish import finish_route
from navplugin.search.queue import Request, SearchQueue
from navplugin.world.hindsight import Hindsight
from navplugin.world.journeys import Stage, carried_line, cost_of, stages_of, starts_ashore, still_hold
from navplugin.world.places import Goal
from navplugin.world.timetable import Timetable
from navplugin.world.travellers import Need, Traveller

POINTS_PER_TICK = 1_000  # pulled and improved, or work worth as much; other answers wait, so no frame pays for an army
POINTS_PER_ANSWER = 4  # what taking any answer is worth
TAIL_POINTS = 16  # of a tail, which is only copied and checked, are worth one
THERE_RADII = 0.01  # an agent this near its goal is there, but for the rounding of a node's position
OPTIONAL = 2  # the leisure of a detour or a shortcut
SHORTCUT_PAUSE = 1.0  # seconds before a second shortcut is taken; it quadruples, so a flapping door starves nobody


def walker_for(request: Request, view: GridView) -> RouteView:
    """Return the agent that made a request, on a view with whatever it wants to avoid."""
    return RouteView(view.avoiding(request.avoid) if request.avoid else view, request.radius, request.speed)


def smooth_answers(requests: list[Request]) -> None:
    """Pull and improve answers, each on the view that it was found on. Any thread may do this."""
    walkers = [(request, walker_for(request, request.view)) for request in requests]
    smooth([(line, walker) for request, walker in walkers for line in request.lines()])


def last_point(line: Polyline, stages: Sequence[Stage]) -> Xyz:
    """Return where a way ends."""
    return (stages[-1].line if stages else line).last()


def points_worth(request: Request, trail: Polyline) -> int:
    """Return about how much work it is to make a route of an answer."""
    points = len(request.answer or ())
    head = len(trail) + min(points, HEAD_POINTS) if len(trail) > 1 else 0
    return POINTS_PER_ANSWER + head + points // TAIL_POINTS


@dataclass(eq=False)
class Router:
    """Each agent has at most one search running. With a timetable, searches start and end only between ticks."""

    table: CrowdTable
    queue: SearchQueue
    grid: LiveGrid
    report: Callable[[Exception], None]
    delay: float
    timetable: Timetable | None = None  # without, answers are taken as they come
    seconds_per_tick: Callable[[int], float] = lambda _: math.inf  # for taking answers, given how many wait
    splices: int = 0
    watch: Callable[[Traveller, Polyline, Polyline, Polyline, Sequence[Stage]], None] | None = None  # sees each splice
    needs: dict[Traveller, Need] = field(default_factory=dict)
    routeless: dict[Traveller, float] = field(default_factory=dict)  # since when
    sent_to_places: dict[Traveller, None] = field(default_factory=dict)  # to rooms or areas
    hindsight: Hindsight | None = None  # of the layout that each `opened_view` is of
    _asked: dict[Request, Traveller] = field(default_factory=dict)
    _answered: list[Request] = field(default_factory=list)

    @property
    def waiting(self) -> int:
        """How many agents want a search, or are waiting for one's answer."""
        return len({*self.needs, *self._asked.values()})

    def set_delay(self, delay: float) -> None:
        """Change how long answers are held back, also for the searches under way."""
        for traveller in self._asked.values():
            traveller.due += delay - self.delay
        self.delay = delay

    def send_to(self, traveller: Traveller, destination: Goal, patience: float) -> None:
        """Route an agent to a goal, by mending its route or its search if that is for much the same place."""
        is_routed = traveller.goal is not None and traveller not in self.routeless and traveller.searched_goal
        self._reset(traveller, destination, None, patience)
        if (
            is_routed
            and self._is_near(traveller, traveller.searched_goal)
            and (
                traveller.is_riding
                or self.table.resume(traveller.row)
                or self.table.retarget(traveller.row, destination.point)
            )
        ):
            return
        if self._stay(traveller, destination.point):
            return
        self.want(traveller, Need.ROUTE)
        request = traveller.request
        # One that is redirected again and again lets a search finish, or it would never get any.
        if request and (
            traveller.need != Need.ROUTE or not (traveller.restarts or self._is_near(traveller, request.goal))
        ):
            traveller.restarts += 1
            self.withdraw(traveller)

    def send_after(self, traveller: Traveller, target: int) -> None:
        """Route an agent after a row. The crowd asks for searches when it needs them."""
        if traveller.target != target:
            self.withdraw(traveller)
        self._reset(traveller, None, target, math.inf)

    def release(self, traveller: Traveller) -> None:
        """Forget an agent's order."""
        self.withdraw(traveller)
        self._reset(traveller, None, None, math.inf)
        self.needs.pop(traveller, None)
        traveller.searched_goal, traveller.onward = None, ()

    def want(self, traveller: Traveller, need: Need) -> None:
        """Note that an agent with an order wants a search."""
        if traveller.goal is not None or traveller.target is not None:
            self.needs[traveller] = max(need, self.needs.get(traveller, need))

    def withdraw(self, traveller: Traveller) -> None:
        """Drop an agent's search, if it has one."""
        traveller.opened_view = None
        if traveller.request:
            traveller.request.withdrawn = True
            del self._asked[traveller.request]
            traveller.request = None
            self.table.end_trail(traveller.row)

    def board(self, traveller: Traveller) -> None:
        """Note that an agent has stepped on to the link that it was heading for."""
        if traveller.request and traveller.need == Need.ROUTE:
            self.want(traveller, Need.ROUTE)
        elif self.needs.get(traveller) != Need.ROUTE:
            self.needs.pop(traveller, None)
        self.withdraw(traveller)
        traveller.onward, traveller.is_riding = traveller.onward[1:], True

    def alight(self, traveller: Traveller, stage: Stage) -> None:
        """Give an agent that has crossed a link the walk that follows it."""
        if traveller.searched_goal is None or self.table.is_misplaced(traveller.row):
            if not traveller.request:
                self.want(traveller, Need.ROUTE)
            return
        walker, trail = self._walker(traveller), Polyline([stage.line.to_list()[0], self.table.position(traveller.row)])
        route = finish_route(stage.line, trail, walker)
        if first_blocked_leg(route, walker) >= 0 or not still_hold(
            traveller.onward, walker, traveller.query_filter.keys, None
        ):
            self.want(traveller, Need.ROUTE)
        if first_blocked_leg(trail, walker) < 0:
            self._follow(traveller, route, traveller.onward)

    def search_afresh(self, traveller: Traveller) -> None:
        """Start again any search that an agent has running, since its start no longer holds."""
        if traveller.request:
            self.withdraw(traveller)
            self.want(traveller, Need.ROUTE)

    def carry(self, traveller: Traveller, ride: FloorMove, is_aboard: bool, goal_goes: bool) -> None:
        """Move as much of an agent's way as is on a moved floor: all if the agent is, else what lies beyond a link."""
        goal = traveller.destination
        moved = goal._replace(point=ride.motion.of_point(goal.point)) if goal and goal_goes else goal
        traveller.rides += [(ride, is_aboard)] if traveller.request else []
        if is_aboard or traveller.is_riding or starts_ashore(traveller.onward, ride):
            traveller.destination = moved
            if traveller.searched_goal and (goal_goes or not goal):
                traveller.searched_goal = ride.of_point(traveller.searched_goal)
            traveller.onward = [stage.carried(ride) for stage in traveller.onward]
        elif moved and goal_goes:
            self.redirect(traveller, moved)

    def redirect(self, traveller: Traveller, destination: Goal) -> None:
        """Move an order's goal. The time for which it has had no route still counts."""
        since = self.routeless.get(traveller)
        self.table.suspend(traveller.row)
        self.send_to(traveller, destination, traveller.patience)
        if since is not None:
            self.routeless[traveller] = since

    def check_onward(self, travellers: Iterable[Traveller], edits: Sequence[Bounds]) -> None:
        """Search again for those whose way an edit has cut at a link or beyond. The crowd checks the rest."""
        for each in travellers:
            if each.onward and not still_hold(each.onward, self._walker(each), each.query_filter.keys, edits):
                self.want(each, Need.ROUTE)

    def retry_routeless(self) -> None:
        """Search again for everyone who had no route, because a way may have opened.

        They search the layout as it is now, since a door that flaps may be shut whenever their turn comes.
        """
        self.hindsight = Hindsight.from_now(self.grid._store) if self.routeless else None
        for traveller in self.routeless:
            traveller.opened_view = self.grid.view(traveller.query_filter)
            self.want(traveller, Need.ROUTE)

    def out_of_patience(self, now: float) -> list[Traveller]:
        """Return those who have had no route for too long."""
        return [each for each, since in self.routeless.items() if now - since >= each.patience]

    def ask(self, now: float) -> None:
        """Start the searches that are wanted."""
        for traveller in [each for each in self.needs if not each.request]:
            need = self.needs.pop(traveller)
            if need != Need.ROUTE and now < traveller.next_try(need):
                continue
            goal = traveller.goal or PursuitControls(self.table, traveller.row).ground_of(traveller.target or 0)
            start = self.table.begin_trail(traveller.row, goal)
            view, traveller.opened_view = traveller.opened_view or self.grid.view(traveller.query_filter), None
            request = Request(view, start, goal, traveller.radius, traveller.speed, traveller.query_filter)
            if need == Need.DETOUR:
                request.avoid, traveller.worth = self.table.detour(traveller.row)
            is_loose = traveller.destination is None or traveller.destination.within is not None
            request.near_enough, traveller.rides = is_loose and need != Need.DETOUR, []
            traveller.request, traveller.need, traveller.due = request, need, now + self.delay - 1e-9
            self._asked[request] = traveller
            self.queue.submit(request)
            if self.timetable:
                self.timetable.book(request)

    def take_answers(self, now: float) -> None:
        """Make routes of the answers that are due."""
        waiting = self._answered + self._new_answers()
        self._answered = []
        self._take_in_turn(waiting, now, self.seconds_per_tick(len(waiting)))

    def take_pressing_answers(self, now: float) -> None:
        """Take a few of the routes that have just been found, and leave all else for `take_answers`."""
        pressing: list[Request] = []
        for request in self._new_answers():
            (pressing if self._leisure(request) < OPTIONAL else self._answered).append(request)
        self._take_in_turn(pressing, now, self.seconds_per_tick(0))

    def drop_timetable(self) -> None:
        """Take answers as they come, from now on."""
        if self.timetable:
            self._answered += [each.request for each in self.timetable.bookings if each.request.is_answered]
            self.queue.answered.clear()
        self.timetable = None

    def _new_answers(self) -> list[Request]:
        if self.timetable:
            return self.timetable.advance()
        return [self.queue.answered.popleft() for _ in range(len(self.queue.answered))]

    def _take_in_turn(self, answers: list[Request], now: float, seconds: float) -> None:
        """Take answers, the most pressing first, until the time or the points are spent. The rest are kept."""
        deadline, points = time.perf_counter() + seconds, 0
        left = iter(sorted(answers, key=self._leisure))
        for request in left:
            traveller = self._asked.get(request)
            if traveller and (now < traveller.due or traveller.is_riding):
                self._answered.append(request)
            elif traveller:
                del self._asked[request]
                traveller.request, traveller.restarts = None, 0
                trail = self.table.end_trail(traveller.row)
                points += points_worth(request, trail)
                self._take(traveller, request, trail, now)
                if points > POINTS_PER_TICK or time.perf_counter() > deadline:
                    break
        self._answered += filter(self._asked.__contains__, left)

    def _leisure(self, request: Request) -> int:
        """Return how well an answer can wait: least for an agent that has no route, most if it is only an option."""
        traveller = self._asked.get(request)
        if traveller is None or traveller.need != Need.ROUTE:
            return OPTIONAL
        return traveller.searched_goal is not None

    def _reset(self, traveller: Traveller, destination: Goal | None, target: int | None, patience: float) -> None:
        traveller.destination, traveller.target, traveller.patience = destination, target, patience
        self.sent_to_places.pop(traveller, None)
        if destination and destination.within:
            self.sent_to_places[traveller] = None
        traveller.shortcuts, traveller.shortcuts_from, traveller.opened_view = 0, 0.0, None
        traveller.forget_detours()
        self.routeless.pop(traveller, None)

    @staticmethod
    def _is_near(traveller: Traveller, goal: Xyz | None) -> bool:
        """Say whether a goal is much the same as an agent's own."""
        return bool(traveller.goal and goal and math.dist(traveller.goal, goal) <= traveller.radius)

    def _stay(self, traveller: Traveller, goal: Xyz) -> bool:
        """If an agent is at its goal already, give it the route of no length, which needs no search."""
        table, row = self.table, traveller.row
        if math.dist(table.position(row), goal) > THERE_RADII * traveller.radius or traveller.is_riding:
            return False
        table.hold_place(row)
        if not table.retarget(row, goal):
            return False
        self.withdraw(traveller)
        self.needs.pop(traveller, None)
        traveller.searched_goal, traveller.onward = goal, ()
        return True

    def _walker(self, traveller: Traveller) -> RouteView:
        return RouteView(self.grid.view(traveller.query_filter), traveller.radius, traveller.speed)

    def _take(self, traveller: Traveller, request: Request, trail: Polyline, now: float) -> None:
        """Act on an answer."""
        if request.error:
            self.report(request.error)
        view, is_optional = self.grid.view(traveller.query_filter), traveller.need != Need.ROUTE
        stages = stages_of(request.onward, self.grid.links, request.view.links)
        for ride, was_aboard in traveller.rides:
            if was_aboard or starts_ashore(stages or (), ride):
                answer = carried_line(request.answer, ride) if was_aboard and request.answer else request.answer
                request = replace(request, goal=ride.of_point(request.goal), answer=answer)
                stages = stages and [stage.carried(ride) for stage in stages]
        is_current = traveller.goal is None or request.goal == traveller.goal
        if not request.answer or stages is None or self._leads_astray(traveller, request.answer, stages, is_current):
            if is_current and not is_optional:
                self._go_without(traveller, request, now)
            return
        walker = walker_for(request, view)
        route = finish_route(request.answer, trail, walker)
        if view.number != request.view.number and not (
            first_blocked_leg(route, walker) < 0 and still_hold(stages, walker, traveller.query_filter.keys, None)
        ):
            # The layout has outdated it. It still leads the right way until the next, unless that is back up the trail.
            if not is_optional:
                self.want(traveller, Need.ROUTE)
            if is_optional or first_blocked_leg(trail, walker) >= 0:
                return
        elif is_optional and not self._is_worth_it(traveller, route, stages, now):
            return
        elif self.needs.get(traveller) == Need.ROUTE and (traveller.goal and is_current):
            del self.needs[traveller]
        if not is_optional:
            traveller.forget_detours()
        self.routeless.pop(traveller, None)
        traveller.searched_goal, traveller.opened_view = request.goal, None
        if traveller.goal is None and math.dist(last_point(route, stages), request.goal) > traveller.radius:
            self.routeless[traveller] = now  # as near as it can get, until a way opens
        if self.watch:
            self.watch(traveller, trail, request.answer, route, stages)
        self._follow(traveller, route, stages, is_detour=traveller.need == Need.DETOUR)
        self.splices += len(trail) > 1

    def _leads_astray(self, traveller: Traveller, line: Polyline, stages: Sequence[Stage], is_current: bool) -> bool:
        """Say whether an answer is of no use: it starts where the agent cannot be, or ends at the wrong place."""
        goal = traveller.destination if is_current else None
        return self.table.is_misplaced(traveller.row) or bool(goal and not goal.is_met_at(last_point(line, stages)))

    def _follow(
        self, traveller: Traveller, route: Polyline, stages: Sequence[Stage], *, is_detour: bool = False
    ) -> None:
        """Put an agent on a route for its searched goal, and mend the end if its goal has moved since."""
        beyond = cost_of(stages, self._walker(traveller), traveller.speed) if stages else 0.0
        self.table.set_route(traveller.row, route, beyond, is_detour)
        traveller.onward = stages
        if traveller.goal is not None and traveller.goal != traveller.searched_goal:
            is_near = self._is_near(traveller, traveller.searched_goal)
            if is_near and (stages or self.table.retarget(traveller.row, traveller.goal)):
                self.needs.pop(traveller, None)
            else:
                self.table.suspend(traveller.row)
                if not traveller.request:
                    self.want(traveller, Need.ROUTE)

    def _go_without(self, traveller: Traveller, request: Request, now: float) -> None:
        """Have an agent wait for a way to open. It keeps a route that led to its goal, to be there when it does."""
        self.routeless.setdefault(traveller, now)
        self.table.suspend(traveller.row)
        if not self._is_near(traveller, traveller.searched_goal):
            self.table.hold_place(traveller.row)
            traveller.searched_goal = None
        if self.grid.view(traveller.query_filter).number != request.view.number and not request.error:
            self.want(traveller, Need.ROUTE)
        elif self.needs.get(traveller) == Need.ROUTE:
            del self.needs[traveller]

    def _is_worth_it(self, traveller: Traveller, route: Polyline, stages: Sequence[Stage], now: float) -> bool:
        """Say whether a shortcut or a detour beats the route that an agent has."""
        walker, row = self._walker(traveller), traveller.row
        cost = route_cost(route, walker) + cost_of(stages, walker, traveller.speed)
        present = route_cost(self.table.route(row), walker) + self.table.cost_beyond(row)
        if traveller.need == Need.DETOUR:
            if is_worth_it := cost < present + traveller.worth + self.table.delay_saved(row, route):
                traveller.note_detour(present, now)
            return is_worth_it
        if cost > CLEARLY_SHORTER * present:
            return False
        traveller.shortcuts_from = now + SHORTCUT_PAUSE * 4**traveller.shortcuts
        traveller.shortcuts = min(traveller.shortcuts + 1, 3)
        return True
