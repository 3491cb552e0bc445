"""Turns the answers of searches into agents' routes, if they still hold and are worth taking."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from navplugin._kernels import (
    CLEARLY_SHORTER,
    GridView,
    Polyline,
    PursuitControls,
    RouteView,
    dist,
    first_blocked_leg,
    route_cost,
    smooth,
)
from navplugin.errors import Xyz
from navplugin.route.finish import finish_route
from navplugin.search.queue import Request
from navplugin.sim.records import MOST_SHORTCUTS, AgentRecord, Need
from navplugin.sim.router import Router
from navplugin.sim.stages import Stage, carried_line, cost_of, stages_of, starts_off_floor, still_hold

SHORTCUT_PAUSE = 1.0  # seconds before a second change of way; it quadruples, so nobody dithers for good


def walker_for(request: Request, view: GridView) -> RouteView:
    """Return the agent that made a request, on a view with whatever it wants to avoid."""
    return RouteView(view.avoiding(request.avoid) if request.avoid else view, request.radius, request.speed)


def smooth_answers(requests: list[Request]) -> None:
    """Pull and improve answers, each on the view that it was found on. Any thread may do this."""
    walkers = [(request, walker_for(request, request.view)) for request in requests]
    smooth([(line, walker) for request, walker in walkers for line in request.lines()])


def is_for_build(request: Request, agent: AgentRecord) -> bool:
    """Say whether an agent still has the size and the query filter with which it made a request."""
    return request.radius == agent.radius and request.query_filter == agent.query_filter


def last_point(line: Polyline, stages: Sequence[Stage]) -> Xyz:
    """Return where a way ends."""
    return (stages[-1].line if stages else line).last()


class Routes:
    """It has no state of its own. `watch`, if set, sees each splice."""

    def __init__(self, router: Router) -> None:
        self._router, self._table, self._grid = router, router.table, router.grid
        self.watch: Callable[[AgentRecord, Polyline, Polyline, Polyline, Sequence[Stage]], None] | None = None

    def adopt(self, agent: AgentRecord, request: Request, trail: Polyline, now: float) -> None:
        """Make a route of an answer, or have its agent go without."""
        if request.error:
            self._router.report(request.error)
        view, is_optional = self._grid.view(agent.query_filter), agent.need != Need.ROUTE
        stages = stages_of(request.onward, self._grid.links, request.view.links)
        for move, was_aboard, goal_went in agent.floor_moves:
            if was_aboard or starts_off_floor(stages or (), move):
                answer = carried_line(request.answer, move) if was_aboard and request.answer else request.answer
                goal = (move.motion if goal_went else move).of_point(request.goal)
                request = replace(request, goal=goal, answer=answer)
                stages = stages and [stage.carried(move) for stage in stages]
        is_current = agent.goal is None or request.goal == agent.goal
        if not request.answer or stages is None or self._leads_astray(agent, request.answer, stages, is_current):
            if is_current and not is_optional:
                self._go_without(agent, request, now)
            return
        is_same_build = is_for_build(request, agent)
        walker = walker_for(request, view) if is_same_build else self._router.walker(agent)
        route = finish_route(request.answer, trail, walker)
        if (view.number != request.view.number or not is_same_build) and not (
            first_blocked_leg(route, walker) < 0
            and still_hold(stages, walker, self._grid.link_user(agent.query_filter), None)
        ):
            # The layout has outdated it. It still leads the right way until the next, unless that is back up the trail.
            if is_optional or self._has_clear_route(agent, walker):
                return
            self._router.want(agent, Need.ROUTE)
            if first_blocked_leg(trail, walker) >= 0:
                return
        elif is_optional and not self._is_worth_it(agent, route, stages, now):
            return
        elif self._router.needs.get(agent) == Need.ROUTE and agent.goal and is_current and is_same_build:
            del self._router.needs[agent]
        if not is_optional:
            agent.forget_detours()
        was_routeless = self._router.routeless.pop(agent, None) is not None
        agent.searched_goal, agent.opened_view, agent.shut_meanwhile = request.goal, None, ()
        agent.counts_on_link = not all(stage.link.is_enabled for stage in stages) and was_routeless
        if agent.goal is None and dist(last_point(route, stages), request.goal) > agent.radius:
            self._router.routeless[agent] = now  # as near as it can get, until a way opens
        if self.watch:
            self.watch(agent, trail, request.answer, route, stages)
        self._follow(agent, route, stages, is_detour=agent.need == Need.DETOUR)
        self._router.splices += len(trail) > 1

    def alight(self, agent: AgentRecord, stage: Stage) -> None:
        """Give an agent that has crossed a link the walk that follows it."""
        if agent.searched_goal is None or self._table.is_misplaced(agent.row):
            if not agent.request:
                self._router.want(agent, Need.ROUTE)
            return
        walker, trail = self._router.walker(agent), Polyline([stage.line.to_list()[0], self._table.position(agent.row)])
        route = finish_route(stage.line, trail, walker)
        is_joined = first_blocked_leg(trail, walker) < 0
        is_clear = is_joined and first_blocked_leg(route, walker) < 0
        if not (is_clear and still_hold(agent.onward, walker, self._grid.link_user(agent.query_filter), None)):
            self._router.want(agent, Need.ROUTE)
        if is_joined:
            self._follow(agent, route, agent.onward)

    def _has_clear_route(self, agent: AgentRecord, walker: RouteView) -> bool:
        """Say whether an agent is on a clear route to its goal, as it is once the crowd has repaired a cut one."""
        is_routed = self._router.is_routed(agent) and not self._table.cost_beyond(agent.row)
        return is_routed and first_blocked_leg(self._table.route(agent.row), walker) < 0

    def _leads_astray(self, agent: AgentRecord, line: Polyline, stages: Sequence[Stage], is_current: bool) -> bool:
        """Say whether an answer is of no use: it starts where the agent cannot be, or ends at the wrong place."""
        goal = agent.destination if is_current else None
        return self._table.is_misplaced(agent.row) or bool(goal and not goal.is_met_at(last_point(line, stages)))

    def _follow(self, agent: AgentRecord, route: Polyline, stages: Sequence[Stage], *, is_detour: bool = False) -> None:
        """Put an agent on a route for its searched goal, and mend the end if its goal has moved since."""
        beyond = cost_of(stages, self._router.walker(agent), agent.speed) if stages else 0.0
        self._table.set_route(agent.row, route, beyond, is_detour)
        agent.onward = stages
        if agent.goal is not None and agent.goal != agent.searched_goal:
            is_near = agent.is_bound_near(agent.searched_goal)
            if is_near and (stages or self._table.retarget(agent.row, agent.goal)):
                self._router.needs.pop(agent, None)
            else:
                self._table.suspend(agent.row)
                if not agent.request:
                    self._router.want(agent, Need.ROUTE)

    def _go_without(self, agent: AgentRecord, request: Request, now: float) -> None:
        """Have an agent wait for a way to open. It keeps a route that led to its goal, to be there when it does."""
        is_moving = any(PursuitControls(self._table, agent.row).motion())
        if request.answer and is_moving and self._table.is_misplaced(agent.row):
            self._router.routeless.pop(agent, None)  # there is a way, and it is walking out of a wall to take it
        self._router.routeless.setdefault(agent, now)
        if not self._may_take_next_link(agent):
            self._table.suspend(agent.row)
        if not agent.is_bound_near(agent.searched_goal):
            self._table.hold_place(agent.row)
            agent.searched_goal = None
        is_outdated = self._grid.view(agent.query_filter).number != request.view.number
        if (is_outdated or not is_for_build(request, agent)) and not request.error:
            self._router.want(agent, Need.ROUTE)
        elif self._router.needs.get(agent) == Need.ROUTE:
            del self._router.needs[agent]

    def _may_take_next_link(self, agent: AgentRecord) -> bool:
        """Say whether an agent that counts on a later link being enabled again can get to the next, and cross it."""
        return (
            agent.counts_on_link
            and agent.is_bound_near(agent.searched_goal)
            and self._router.may_cross_next(agent)
            and first_blocked_leg(self._table.route(agent.row), self._router.walker(agent)) < 0
        )

    def _is_worth_it(self, agent: AgentRecord, route: Polyline, stages: Sequence[Stage], now: float) -> bool:
        """Say whether a shortcut or a detour beats the route that an agent has."""
        walker, row = self._router.walker(agent), agent.row
        cost = route_cost(route, walker) + cost_of(stages, walker, agent.speed)
        present = route_cost(self._table.route(row), walker) + self._table.cost_beyond(row)
        if agent.need == Need.DETOUR:
            if is_worth_it := cost < present + agent.worth:
                agent.note_detour(present, now)
            return is_worth_it
        if agent.need == Need.QUICKER:
            is_better = self._table.would_gain(row, route, cost - present)
        else:
            is_better = cost <= CLEARLY_SHORTER * present
        if not is_better:
            return False
        agent.shortcuts_from = now + SHORTCUT_PAUSE * 4**agent.shortcuts
        agent.shortcuts = min(agent.shortcuts + 1, MOST_SHORTCUTS)
        return True
