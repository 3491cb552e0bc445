"""Agents: what a game can ask of one, and tell it to do."""

import math
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any

from navplugin._kernels import hypot
from navplugin.errors import NavError, PointLike, Xyz, at_least, cost_table, key_set, number, point, positive, truth
from navplugin.grid.live import QueryFilter, checked_filter
from navplugin.layout.parts import Door, Lift, Link, Room
from navplugin.sim.activity import Activity
from navplugin.sim.outcomes import Order, Outcome
from navplugin.sim.places import PlaceLike
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.transits import Crossing
from navplugin.world.bodies import Body
from navplugin.world.giving import OrderGiver
from navplugin.world.handles import Handle
from navplugin.world.paths import Path
from navplugin.world.spawning import checked_limit, checked_team

DEFAULT_PATIENCE = 5.0  # seconds
MAX_PUSH_SECONDS = 60.0
MAX_PUSH_RADII = 1000.0


class Agent(Handle):
    """A disc that finds its own way, and makes way for its team."""

    _record: AgentRecord

    @property
    def position(self) -> Xyz:
        """Where its feet are. Set this to say where the game has moved it; it keeps its route if it can."""
        return self._sim.table.position(self._row())

    @position.setter
    def position(self, position: PointLike) -> None:
        self._displace(point("the position", self._resolver.in_layout(position), self.position[2]))

    @property
    def moved_by_game(self) -> bool:
        """Whether it only offers a `desired_velocity`, and the game sets its `position`. It can be set."""
        return self._sim.population.bodies.is_moved_by_game(self._row())

    @moved_by_game.setter
    def moved_by_game(self, by_game: bool) -> None:
        self._sim.population.bodies.hand_over(self._row(), truth("moved_by_game", by_game))

    @property
    def desired_velocity(self) -> Xyz:
        """How the game should move it, if it is `moved_by_game`; otherwise its velocity."""
        return self._sim.population.bodies.desired_velocity(self._row())

    @property
    def current_speed(self) -> float:
        """How fast it walks, steadied for an animation. It is exactly 0 while it stands, rides a link or is pushed."""
        return self._sim.population.bodies.pace(self._row())

    @property
    def room(self) -> Room | None:
        """The room that it is in, if any."""
        return self._sim.edits.room_of(self._live())

    @property
    def has_floor(self) -> bool:
        """False while the floor under it is gone. It stays where it is until floor returns, or it is teleported."""
        return self._sim.table.has_floor(self._row())

    @property
    def crossing(self) -> "Crossing | None":
        """Its crossing of a link, while it is on one."""
        return self._record.transit.crossing if self._record.transit else None

    @property
    def velocity(self) -> Xyz:
        """In units a second."""
        return self._sim.table.velocity(self._row())

    @property
    def heading(self) -> float:
        """The way that it faces, as Panda3D's H: degrees anticlockwise from +Y. Setting it turns the agent at once."""
        return self._sim.table.heading(self._row())

    @heading.setter
    def heading(self, heading: float) -> None:
        self._turn(number("heading", heading))

    @property
    def route(self) -> Path:
        """What is left of its route."""
        return Path(*self._sim.router.way_of(self._live()))

    @property
    def order(self) -> Order | None:
        """The order that it is following, or None while it is idle."""
        return self._record.order

    @property
    def activity(self) -> Activity:
        """What it is doing, or why it is not getting on."""
        return self._sim.activities.explain(self._live())[0]

    @property
    def waiting_for(self) -> "Agent | Body | Door | Link | Lift | None":
        """Who or what is the cause of its `activity`, if anything is."""
        cause = self._sim.activities.explain(self._live())[1]
        return cause.handle if isinstance(cause, Record) else cause

    @property
    def team(self) -> str:
        """The name of its team. It can be set."""
        return self._record.team

    @team.setter
    def team(self, team: str) -> None:
        self._live().team = checked_team(team)
        self._sim.registry.equip(self._record)

    @property
    def radius(self) -> float:
        """The radius of its disc. It can be set; one that would grow into others does so once there is room."""
        return self._record.radius

    @radius.setter
    def radius(self, radius: float) -> None:
        self._sim.growth.resize(self._live(), self._sim.registry.checked_radius(radius))

    @property
    def full_radius(self) -> float:
        """The radius that it was last given. That is more than its `radius` while it waits for room to grow."""
        return self._sim.growth.full_radius(self._record)

    @property
    def height(self) -> float:
        """The clear height that it needs. It can be set, also to None for the layout's headroom."""
        return self._record.query_filter.height or self._sim.layout.headroom

    @height.setter
    def height(self, height: float | None) -> None:
        self._rebuild(checked_filter((), None, height, self.max_slope))

    @property
    def max_slope(self) -> float | None:
        """The steepest floor that it walks on, in degrees; or None for all. It can be set."""
        return self._record.query_filter.max_slope

    @max_slope.setter
    def max_slope(self, degrees: float | None) -> None:
        self._rebuild(checked_filter((), None, self._record.query_filter.height, degrees))

    @property
    def acceleration(self) -> float | None:
        """Its limit, in units a second squared; or None. It can be set."""
        return None if math.isinf(self._record.acceleration) else self._record.acceleration

    @acceleration.setter
    def acceleration(self, acceleration: float | None) -> None:
        self._live().acceleration = checked_limit("acceleration", acceleration)
        self._sim.registry.equip(self._record)

    @property
    def turn_rate(self) -> float | None:
        """Its limit, in degrees a second; or None. It can be set."""
        degrees = math.degrees(self._record.turn_rate)
        return None if math.isinf(degrees) else float(f"{degrees:.15g}")  # as it was given, before it was radians

    @turn_rate.setter
    def turn_rate(self, turn_rate: float | None) -> None:
        self._live().turn_rate = math.radians(checked_limit("turn_rate", turn_rate))
        self._sim.registry.equip(self._record)

    @property
    def speed(self) -> float:
        """Its top speed, in units a second. It can be set."""
        return self._record.speed

    @speed.setter
    def speed(self, speed: float) -> None:
        self._live().speed = positive("speed", speed)
        self._sim.registry.equip(self._record)

    @property
    def priority(self) -> float:
        """The higher goes first; each step counts as having waited 20 seconds longer. It can be set."""
        return self._record.priority

    @priority.setter
    def priority(self, priority: float) -> None:
        self._live().priority = number("priority", priority)
        self._sim.registry.equip(self._record)

    @property
    def mass(self) -> float:
        """It shoves aside the agents of other teams that have half of this or less. It can be set."""
        return self._record.mass

    @mass.setter
    def mass(self, mass: float) -> None:
        self._live().mass = positive("mass", mass)
        self._sim.registry.equip(self._record)

    @property
    def keys(self) -> frozenset[str]:
        """The keys that it holds. They can be set."""
        return self._record.query_filter.keys

    @keys.setter
    def keys(self, keys: Iterable[str]) -> None:
        self._sim.population.set_filter(self._live(), self._record.query_filter._replace(keys=key_set("keys", keys)))

    @property
    def costs(self) -> Mapping[str, float]:
        """What some areas cost it, by their names, in place of their own `cost`. Set a new dict to change them."""
        return MappingProxyType(dict(self._record.query_filter.costs))

    @costs.setter
    def costs(self, costs: Mapping[str, float] | None) -> None:
        self._sim.population.set_filter(
            self._live(), self._record.query_filter._replace(costs=cost_table("costs", costs))
        )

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
        return self._give().go_to(goal, patience, partial, heading)

    def chase(self, target: "Agent | Body", reach: float = 0.2, flank: bool = False) -> Order:
        """Close on a target to a gap of `reach`, rim to rim, or as near as it can; and keep up with it, facing it.

        Team-mates that `flank` one target share out the ways to it.
        """
        return self._give().chase(target, reach, flank)

    def follow(self, target: Any, *, distance: float = 2, offset: tuple[float, float] | None = None) -> Order:
        """Keep about `distance` from an agent or a body, centre to centre. Rest with it, and make room for it.

        With an `offset`, (right, ahead), keep that place in its frame instead; where that has no room, fall into file.
        """
        return self._give().follow(target, distance, offset)

    def face(self, target: Any) -> None:
        """Face an agent, a body or a place from now on, also while it walks; or, for None, the way that it goes."""
        self._give().face(target)

    def flee(self, threats: Any, *, distance: float = 10) -> Order:
        """Run whenever a threat is within a walk of `distance`. Threats are one or more agents, bodies or places."""
        return self._give().flee(threats, distance)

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
        return self._give().patrol(places, wait, back_and_forth, patience)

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
        return self._give().wander(around, within, wait, patience)

    @property
    def is_paused(self) -> bool:
        """Whether it is between `pause` and `resume`."""
        return self._record.pause is not None

    def pause(self) -> None:
        """Stand still until `resume`. It keeps its order, or any given meanwhile, and makes way for nobody."""
        self._sim.orders.pause(self._caught_up())

    def resume(self) -> None:
        """Carry on after `pause`."""
        self._sim.orders.resume(self._caught_up())

    def stop(self) -> None:
        """End its order CANCELLED, and stand."""
        self._sim.orders.finish(self._live(), Outcome.CANCELLED)

    def teleport(self, position: PlaceLike) -> None:
        """Put it somewhere at once. Its order carries on from there."""
        self._sim.population.teleport(self._live(), self._resolver.agent_position(position, self._record))

    def push(self, offset: PointLike, *, duration: float = 0.25) -> None:
        """Knock it back by an offset along the floor. It slides along walls, stops at others, and keeps its order."""
        row, (x, y, _) = self._row(), point("the offset", offset)
        self._resolver.in_layout(offset)  # which refuses a vector in other axes
        if (seconds := at_least("duration", duration, 0)) > MAX_PUSH_SECONDS:
            raise NavError(f"duration is {seconds:g}, which is over the limit of {MAX_PUSH_SECONDS:g} seconds")
        if hypot(x, y) > MAX_PUSH_RADII * self.radius:
            raise NavError(f"the offset is over the limit of {MAX_PUSH_RADII:g} times the agent's radius")
        self._sim.population.bodies.push(row, x, y, seconds)

    def _live(self) -> AgentRecord:
        self._resolver.live(self._record)
        return self._record

    def _caught_up(self) -> AgentRecord:
        """Return its record, once the agents have taken in the layout's edits."""
        record = self._live()
        self._resolver.catch_up()
        return record

    def _rebuild(self, build: QueryFilter) -> None:
        """Take a filter's height and slope. A game may set those in every frame, so the same again does nothing."""
        own = self._live().query_filter
        if (wanted := build._replace(keys=own.keys, costs=own.costs)) != own:
            self._sim.population.set_filter(self._record, wanted)

    def _give(self) -> OrderGiver:
        return OrderGiver(self._resolver, self._record)

    def _turn(self, heading: float) -> None:
        self._sim.orders.steering(self._caught_up()).set_heading(heading)

    def _displace(self, position: Xyz) -> None:
        self._sim.population.displace(self._live(), position)
