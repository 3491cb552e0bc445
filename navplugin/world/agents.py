"""Agents: what a game can ask of one, and tell it to do."""

import math
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from navplugin._kernels import FOLLOWED, RELAPSED, BodyControls, Polyline, PursuitControls
from navplugin.errors import (
    NavError,
    PointLike,
    Xyz,
    at_least,
    cost_table,
    key_set,
    number,
    point,
    positive,
    shown,
    time_limit,
    truth,
)
from navplugin.grid.live import QueryFilter
from navplugin.layout.moving_floors import FloorContact
from navplugin.layout.parts import Door, Link, Room
from navplugin.world import pursuits
from navplugin.world.activity import Activity, explain
from navplugin.world.duties import giving
from navplugin.world.duties.legs import stand, walk
from navplugin.world.events import Event, EventKind
from navplugin.world.handles import Body, _Handle
from navplugin.world.orders import Order, OrderKind, Outcome
from navplugin.world.paths import Path
from navplugin.world.places import Goal, PlaceLike, goal_of
from navplugin.world.travellers import Need, Traveller

if TYPE_CHECKING:
    from navplugin.world.crossings import Crossing
    from navplugin.world.world import World

DEFAULT_PATIENCE = 5.0  # seconds
MAX_PUSH_SECONDS = 60.0
MAX_PUSH_RADII = 1000.0


class Agent(_Handle):
    """A disc that finds its own way, and makes way for its team."""

    def __init__(
        self,
        world: "World",
        *,
        radius: float,
        speed: float,
        team: str,
        keys: Iterable[str],
        priority: float,
        acceleration: float | None,
        turn_rate: float | None,
        costs: Mapping[str, float] | None,
    ) -> None:
        super().__init__(world, world._checked_radius(radius))
        if not isinstance(team, str):
            raise NavError(f"team must be a name (a string), not {shown(team)}")
        query_filter = QueryFilter(key_set("keys", keys), cost_table("costs", costs))
        self._traveller = Traveller(-1, self._radius, positive("speed", speed), query_filter)
        self._team, self._priority = team, number("priority", priority)
        self._acceleration = math.inf if acceleration is None else positive("acceleration", acceleration)
        self._turn_rate = math.inf if turn_rate is None else math.radians(positive("turn_rate", turn_rate))
        self._order: Order | None = None
        self._target: _Handle | None = None
        self._pursuit: pursuits.Pursuit | None = None  # of that
        self._contact, self._goal_contact = FloorContact(), FloorContact()
        self._crossing: Crossing | None = None
        self._last_room: Room | None = None  # that events have reported it in

    @property
    def position(self) -> Xyz:
        """Where its feet are. Set this to say where the game has moved it; it keeps its route if it can."""
        return self._table().position(self._row)

    @position.setter
    def position(self, position: PointLike) -> None:
        self._displace(point("the position", self._world._in_layout(position), self.position[2]))

    @property
    def moved_by_game(self) -> bool:
        """Whether it only offers a `desired_velocity`, and the game sets its `position`. It can be set."""
        return self._controls().is_moved_by_game(self._row)

    @moved_by_game.setter
    def moved_by_game(self, by_game: bool) -> None:
        self._controls().hand_over(self._row, truth("moved_by_game", by_game))

    @property
    def desired_velocity(self) -> Xyz:
        """How the game should move it, if it is `moved_by_game`; otherwise its velocity."""
        return self._controls().desired_velocity(self._row)

    @property
    def current_speed(self) -> float:
        """How fast it walks, steadied for an animation. It is exactly 0 while it stands, rides a link or is pushed."""
        return self._controls().pace(self._row)

    @property
    def room(self) -> Room | None:
        """The room that it is in, if any."""
        position, changes = self.position, self._world._grid._changes
        is_behind = changes is not None and changes.floor_moves  # it moves with its room in the next step
        return self._last_room if is_behind else self._world.layout.room_at(position)

    @property
    def has_floor(self) -> bool:
        """False while the floor under it is gone. It stays where it is until floor returns, or it is teleported."""
        return self._table().has_floor(self._row)

    @property
    def crossing(self) -> "Crossing | None":
        """Its crossing of a link, while it is on one."""
        return self._crossing

    @property
    def velocity(self) -> Xyz:
        """In units a second."""
        return self._table().velocity(self._row)

    @property
    def heading(self) -> float:
        """The way that it faces, as Panda3D's H: degrees anticlockwise from +Y. Setting it turns the agent at once."""
        return self._table().heading(self._row)

    @heading.setter
    def heading(self, heading: float) -> None:
        self._turn(number("heading", heading))

    @property
    def route(self) -> Path:
        """What is left of its route."""
        table, stages = self._table(), self._traveller.onward
        if self._crossing:
            return Path(Polyline([self.position]), [self._crossing._stage, *stages] if self._order else [])
        return Path(table.route(self._row), stages if table.cost_beyond(self._row) else ())

    @property
    def order(self) -> Order | None:
        """The order that it is following, or None while it is idle."""
        return self._order

    @property
    def activity(self) -> Activity:
        """What it is doing, or why it is not getting on."""
        return explain(self)[0]

    @property
    def waiting_for(self) -> "Agent | Body | Door | Link | None":
        """Who or what is the cause of its `activity`, if anything is."""
        return explain(self)[1]

    @property
    def team(self) -> str:
        """The name of its team."""
        return self._team

    @property
    def speed(self) -> float:
        """Its top speed, in units a second. It can be set."""
        return self._traveller.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._table()
        self._traveller.speed = positive("speed", speed)
        self._equip()

    @property
    def priority(self) -> float:
        """The higher goes first; each step counts as having waited 20 seconds longer. It can be set."""
        return self._priority

    @priority.setter
    def priority(self, priority: float) -> None:
        self._table()
        self._priority = number("priority", priority)
        self._equip()

    @property
    def keys(self) -> frozenset[str]:
        """The keys that it holds. They can be set."""
        return self._traveller.query_filter.keys

    @keys.setter
    def keys(self, keys: Iterable[str]) -> None:
        self._set_query_filter(self._traveller.query_filter._replace(keys=key_set("keys", keys)))

    @property
    def costs(self) -> Mapping[str, float]:
        """What some areas cost it, by their names, in place of their own `cost`. Set a new dict to change them."""
        return MappingProxyType(dict(self._traveller.query_filter.costs))

    @costs.setter
    def costs(self, costs: Mapping[str, float] | None) -> None:
        self._set_query_filter(self._traveller.query_filter._replace(costs=cost_table("costs", costs)))

    def go_to(
        self,
        goal: PlaceLike,
        *,
        patience: float = DEFAULT_PATIENCE,
        partial: bool = False,
        heading: float | None = None,
    ) -> Order:
        """Walk to a point, or as near as the agent fits; or into a room. Many sent to one place settle round it.

        With no route, or shut in by others, it waits for `patience` seconds and then ends UNREACHABLE or BLOCKED.
        With `partial`, one that has no route first walks as near as it can, and waits there.
        With a `heading`, it turns to that before it has ARRIVED.
        """
        where, patience = self._goal(goal), time_limit("patience", patience)
        heading = None if heading is None else number("heading", heading)
        if truth("partial", partial):
            order = giving.approach(self, where, patience)
        else:
            order = self._begin("go_to", None)
            walk(self, where, patience)
            self._world._roster.shelve(self)
        self._steering().set_final_heading(heading)
        return order

    def chase(self, target: "Agent | Body", reach: float = 0.2, flank: bool = False) -> Order:
        """Close on a target to a gap of `reach`, rim to rim, or as near as it can; and keep up with it, facing it.

        Team-mates that `flank` one target share out the ways to it.
        """
        return pursuits.chase(self, target, reach, flank)

    def follow(self, target: Any, *, distance: float = 2, offset: tuple[float, float] | None = None) -> Order:
        """Keep about `distance` from an agent or a body, centre to centre. Rest with it, and make room for it.

        With an `offset`, (right, ahead), keep that place in its frame instead; where that has no room, fall into file.
        """
        return pursuits.follow(self, target, distance, offset)

    def face(self, target: Any) -> None:
        """Face an agent, a body or a place from now on, also while it walks; or, for None, the way that it goes."""
        pursuits.face(self, target)

    def flee(self, threats: Any, *, distance: float = 10) -> Order:
        """Run whenever a threat is within a walk of `distance`. Threats are one or more agents, bodies or places."""
        return giving.flee(self, threats, distance)

    def patrol(
        self,
        places: Iterable[PlaceLike],
        *,
        wait: float | tuple[float, float] = 0,
        back_and_forth: bool = False,
        patience: float = DEFAULT_PATIENCE,
    ) -> Order:
        """Walk from post to post, round and round, with a POST_REACHED event at each.

        Args:
            places: Two or more posts.
            wait: The seconds at each, or the least and the most.
            back_and_forth: After the last post, go back through the others instead of on to the first.
            patience: After this long it skips a post, with a POST_SKIPPED event. The order fails when there is no
                other left to try.
        """
        return giving.patrol(self, places, wait, patience, back_and_forth)

    def wander(
        self,
        around: PlaceLike | None = None,
        *,
        within: float | None = None,
        wait: float | tuple[float, float] = (1, 3),
        patience: float = DEFAULT_PATIENCE,
    ) -> Order:
        """Walk to one random spot after another.

        Args:
            around: A point, which by default is where it is; or a room or an area, which the spots are all in.
            within: The longest walk from there to a spot. By default that is 10, or all of the room.
            wait: The seconds at each spot, or the least and the most.
            patience: After this long it tries another spot. The order fails if three in a row do.
        """
        return giving.wander(self, around, within, wait, patience)

    @property
    def is_paused(self) -> bool:
        """Whether it is between `pause` and `resume`."""
        return self in self._world._roster.pauses

    def pause(self) -> None:
        """Stand still until `resume`. It keeps its order, or any given meanwhile, and makes way for nobody."""
        self._table()
        self._world._catch_up()
        self._world._roster.pause(self)

    def resume(self) -> None:
        """Carry on after `pause`."""
        self._table()
        self._world._catch_up()
        self._world._roster.resume(self)

    def stop(self) -> None:
        """End its order CANCELLED, and stand."""
        self._table()
        self._finish(Outcome.CANCELLED)

    def teleport(self, position: PlaceLike) -> None:
        """Put it somewhere at once. Its order carries on from there."""
        self._table()
        place = self._world._agent_position(position, self._radius)
        self._leave_link()
        self._start_afresh(place)

    def push(self, offset: PointLike, *, duration: float = 0.25) -> None:
        """Knock it back by an offset along the floor. It slides along walls, stops at others, and keeps its order."""
        controls, (x, y, _) = self._controls(), point("the offset", offset)
        self._world._in_layout(offset)  # which refuses a vector in other axes
        if (seconds := at_least("duration", duration, 0)) > MAX_PUSH_SECONDS:
            raise NavError(f"duration is {seconds:g}, which is over the limit of {MAX_PUSH_SECONDS:g} seconds")
        if math.hypot(x, y) > MAX_PUSH_RADII * self._radius:
            raise NavError(f"the offset is over the limit of {MAX_PUSH_RADII:g} times the agent's radius")
        controls.push(self._row, x, y, seconds)

    def _controls(self) -> BodyControls:
        return BodyControls(self._table())

    def _steering(self) -> PursuitControls:
        return PursuitControls(self._table(), self._row)

    def _turn(self, heading: float) -> None:
        self._world._catch_up()
        self._steering().set_heading(heading)

    def _displace(self, position: Xyz) -> None:
        self._world._catch_up()
        result = self._controls().displace(self._row, position)
        if result != FOLLOWED:
            self._start_afresh(self.position)
        if result == RELAPSED:
            self._finish(Outcome.BLOCKED)

    def _start_afresh(self, place: Xyz) -> None:
        self._table().put(self._row, place)
        self._contact = FloorContact()
        self._world._router.withdraw(self._traveller)
        self._traveller.searched_goal = None
        self._world._roster.unsettle(self)
        self._world._router.want(self._traveller, Need.ROUTE)

    def remove(self) -> None:
        """Take it out of the world. Its order ends CANCELLED, and chases after it LOST."""
        if self._row >= 0:
            self.stop()
            self.face(None)
            self._world._roster.pauses.pop(self, None)
            self._leave_link()
        super().remove()

    def _leave_link(self) -> None:
        if self._crossing:
            self._world._queues.crossings.end(self._crossing, is_across=False)

    def _set_query_filter(self, query_filter: QueryFilter) -> None:
        self._table()
        self._traveller.query_filter = query_filter
        self._equip()
        self._world._router.withdraw(self._traveller)
        self._world._router.want(self._traveller, Need.ROUTE)

    def _equip(self) -> None:
        team, view = self._world._team_number(self._team), self._world._view_number(self._traveller.query_filter)
        team = -1 - self._row if self.is_paused else team  # a team of its own, so that nobody pushes it
        self._table().equip(self._row, team, view, self.speed, self._acceleration, self._turn_rate, self._priority)

    def _goal(self, place: PlaceLike, height: float | None = None) -> Goal:
        """Return a place as a goal. Without a z, it is on the deck nearest a height, or else the agent's."""
        self._table()
        self._world._catch_up()
        height = (self._crossing.end if self._crossing else self.position)[2] if height is None else height
        return goal_of(
            self._world._in_layout(place), self._world.layout, self._world._grid.view(), self._radius, height
        )

    def _is(self, given: Any) -> bool:
        """Say whether something stands for this agent."""
        return given is self

    def _checked_target(self, given: Any) -> _Handle:
        self._table()
        target = self._world._in_layout(given, is_target=True)
        if not isinstance(target, _Handle) or target._world is not self._world or target is self:
            raise NavError(f"the target must be another agent or a body of the same world, not {shown(target)}")
        target._table()
        return target

    def _begin(self, kind: OrderKind, target: _Handle | None) -> Order:
        self._close_order(Outcome.CANCELLED)
        self._order, self._target = Order(kind), target
        if target:
            target._chasers[self] = None
        return self._order

    def _close_order(self, outcome: Outcome) -> None:
        if self._order:
            self._order._outcome = outcome
        if self._target:
            del self._target._chasers[self]
        self._order = self._target = self._pursuit = None
        self._steering().drop_order()
        self._world._roster.dismiss(self)

    def _finish(self, outcome: Outcome, other: _Handle | None = None) -> None:
        """End the walk that it is on, and with that its order, unless that is a standing one that goes on."""
        if not self._world._roster.goes_on_after(self, outcome):
            self._end_order(outcome, other)

    def _end_order(self, outcome: Outcome, other: _Handle | None = None) -> None:
        """End the order, if there is one, and stand."""
        if order := self._order:
            order._blocker = other if outcome is Outcome.BLOCKED else None
            self._close_order(outcome)
            stand(self, outcome is Outcome.ARRIVED)
            if outcome is not Outcome.CANCELLED:
                self._world._events.post(Event(EventKind[outcome.name], self, order, other))
