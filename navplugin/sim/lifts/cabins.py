"""Moves cabins from stop to stop, with whoever and whatever is aboard."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from navplugin._kernels import TICK_RATE, Polyline, dist
from navplugin.errors import NavError, Xyz
from navplugin.grid.lifts import Ride
from navplugin.layout.lifts import cargo_of, is_in_cabin
from navplugin.layout.motion import Motion
from navplugin.layout.parts import Fields, Lift, Link, moved_by, offset_along, set_progress
from navplugin.layout.store import PartStore
from navplugin.sim.crossings import Crossings
from navplugin.sim.edits import Edits
from navplugin.sim.events import Dispatcher, EventKind
from navplugin.sim.places import Anchor, Goal, spots_of
from navplugin.sim.records import AgentRecord, Record
from navplugin.sim.registry import Registry
from navplugin.sim.soundness import require
from navplugin.sim.stages import Stage


@dataclass(eq=False, repr=False)
class Halt:
    """A cabin's stay at a stop."""

    opened_at: float = -math.inf
    tally: float = -math.inf  # the best yet: passengers who are in, less those who have yet to get out
    gained_at: float = 0.0  # when that last rose
    admitted: list[AgentRecord] = field(default_factory=list)  # in their turns
    sent_out: list[AgentRecord] = field(default_factory=list)


@dataclass(eq=False, repr=False)
class Cabin:
    """What a lift is doing, beyond what its layout knows."""

    lift: Lift
    origin: int = 0  # the stop that it last left
    ticks: int = 0  # of its trip; 0 while it stands
    ticks_left: int = 0  # after the one under way
    halt: Halt = field(default_factory=Halt)
    bodies: list[Record] = field(default_factory=list)  # that it carries
    riding_on: list[AgentRecord] = field(default_factory=list)  # who are bound for a later stop than this trip's
    misses: dict[AgentRecord, int] = field(default_factory=dict)  # how often it has left each behind, who was next

    def check(self) -> None:
        """Refuse a restored one that could not be carried on."""
        require(0 <= self.origin < len(self.lift.stops), "a cabin comes from no stop")
        require(0 <= self.ticks_left < max(self.ticks, 1) and self.ticks >= 0, "a cabin's time is out of range")
        require(not any(isinstance(each, AgentRecord) for each in self.bodies), "a cabin takes an agent for a body")


def shift_between(start: Xyz, end: Xyz) -> Motion:
    """Return the motion from one point to another."""
    return Motion(end[0] - start[0], end[1] - start[1], end[2] - start[2])


def ride_ahead(agent: AgentRecord, lift: Lift) -> Ride | None:
    """Return the ride by a lift that is next on an agent's way, if one is."""
    link = agent.onward[0].link if agent.onward else None
    return link if isinstance(link, Ride) and link.lift is lift else None


@dataclass(eq=False, repr=False)
class Cabins:
    """A cabin under way is no floor, and the agents in it are on crossings. `by_lift` is all of its own state."""

    store: PartStore
    registry: Registry
    crossings: Crossings
    edits: Edits
    events: Dispatcher
    by_lift: dict[Lift, Cabin] = field(default_factory=dict)
    shifted: dict[Record, None] = field(default_factory=dict)  # the bodies that have been carried in this step
    _known_moves: int | None = None  # the store's `cabin_moves`, from this world's first step on

    @property
    def is_busy(self) -> bool:
        """Whether any lift needs ticks, even if every agent is at rest."""
        lifts = self.edits.grid.lifts.berths
        return bool(lifts) and any(lift.is_moving or (lift.calls and lift.is_enabled) for lift in lifts)

    def check_in_charge(self) -> None:
        """Refuse to go on once another world has moved a cabin, since the layout holds only one place for each."""
        if self._known_moves not in (None, self.store.cabin_moves):
            raise NavError(
                "another world has moved a lift of this world's layout; give each world its own, with `layout.copy()`"
            )
        self._known_moves = self.store.cabin_moves

    def advance(self) -> None:
        """Move every cabin on by a tick. One that is there is floor again, before its riders are set down."""
        if (lifts := self.edits.grid.lifts.berths).keys() != self.by_lift.keys():
            self.by_lift = {lift: self.by_lift.get(lift) or Cabin(lift) for lift in lifts}
        for cabin in self.by_lift.values():
            if cabin.ticks_left:
                cabin.ticks_left -= 1
            elif cabin.lift.is_moving:
                self._arrive(cabin)

    def show(self, share: float) -> None:
        """Put the cabins, and the bodies in them, where they are when a share of the tick has passed."""
        for cabin in self.by_lift.values():
            if cabin.ticks:
                self._carry(cabin, self._progress(cabin, share))

    def offset_at(self, lift: Lift, share: float) -> Xyz:
        """Return where a cabin is when a share of the tick has passed."""
        if not ((cabin := self.by_lift.get(lift)) and cabin.ticks):
            return lift.offset
        return offset_along(lift, cabin.origin, self._progress(cabin, share))

    def depart(self, cabin: Cabin, stop: int, aboard: Iterable[Record], passengers: Iterable[AgentRecord]) -> None:
        """Set off for a stop with all who are aboard, of whom the passengers have a ride ahead."""
        lift, start, end = cabin.lift, cabin.lift.offset, cabin.lift.stops[stop]
        cabin.origin, cabin.ticks = lift.stop, max(1, math.ceil(dist(start, end) / lift.speed * TICK_RATE - 1e-6))
        cabin.ticks_left, cabin.bodies, hop = cabin.ticks - 1, [], shift_between(start, end)
        bound_for = {agent: ride.last for agent in passengers if (ride := ride_ahead(agent, lift))}
        cabin.riding_on = [agent for agent, last in bound_for.items() if last != stop]
        for each in aboard:
            if not isinstance(each, AgentRecord):
                cabin.bodies.append(each)
                continue
            here = self.registry.position(each)
            if each not in bound_for:
                each.onward, each.searched_goal = (), None
            there = hop.of_point(here)
            link = Link(lift.name, here, there, frozenset(), cabin.ticks / TICK_RATE, False, kind="lift")
            stage = (
                each.onward[0] if bound_for.get(each) == stop else Stage(link, True, (here, there), Polyline([there]))
            )
            self.crossings.begin_in_cabin(each, lift, stage, there, cabin.ticks)
        self._send_ahead(lift, hop)
        self._move(lift, {"stop": stop, "is_moving": True})
        set_progress(lift, cabin.origin, 0.0)
        self.edits.catch_up()
        self.events.post_of_part(EventKind.LIFT_LEFT, lift)

    def carrier_of(self, body: Record) -> Cabin | None:
        """Return the cabin that is under way with a body in it, if any."""
        found = (cabin for cabin in self.by_lift.values() if body in cabin.bodies)
        return next((cabin for cabin in found if self._holds(cabin.lift, self.registry.position(body))), None)

    def end_of_trip(self, body: Record) -> Xyz:
        """Return where a body will be once any cabin that it is in has stopped."""
        here, cabin = self.registry.position(body), self.carrier_of(body)
        return shift_between(cabin.lift.offset, cabin.lift.stops[cabin.lift.stop]).of_point(here) if cabin else here

    def restore(self, cabins: list[Cabin], share: float) -> None:
        """Take the cabins of a saved game, whose layout has each at the stop that it was bound for."""
        self.by_lift = {each.lift: each for each in cabins if self.store.parts.get(each.lift.name) is each.lift}
        for lift, cabin in self.by_lift.items():
            if cabin.ticks:
                self.store.reshape(lift, {"is_moving": True})
                set_progress(lift, cabin.origin, self._progress(cabin, share))

    def _send_ahead(self, lift: Lift, hop: Motion) -> None:
        """Move a leaving cabin's cargo, and the points in it that agents have in mind, to where it will stop."""
        cargo = [part for part in cargo_of(self.store, lift) if not self.store.is_pinned(part)]
        self.store.reshape_all({part: moved_by(part, hop) for part in cargo})
        orders, router = self.edits.orders, self.edits.router

        def is_aboard(kept: Goal | Anchor) -> bool:
            return any(self._holds(lift, p) for p in spots_of(kept))

        for agent in self.registry.agents():
            if (goal := agent.destination) and not goal.within and is_aboard(goal):
                router.redirect(agent, goal.moved(hop))
            for anchor in orders.anchors(agent):
                if anchor.place is None and is_aboard(anchor):
                    orders.move_anchor(agent, anchor, hop)

    def _arrive(self, cabin: Cabin) -> None:
        lift = cabin.lift
        self._carry(cabin, 1.0)
        cabin.ticks, cabin.bodies, cabin.halt = 0, [], Halt(self.crossings.clock.time)
        self._move(lift, {"is_moving": False, "calls": tuple(n for n in lift.calls if n != lift.stop)})
        self.edits.catch_up()
        self.events.post_of_part(EventKind.LIFT_ARRIVED, lift)

    def _move(self, lift: Lift, fields: Fields) -> None:
        self.store.reshape(lift, fields)
        self._known_moves = self.store.cabin_moves = self.store.cabin_moves + 1

    def _carry(self, cabin: Cabin, progress: float) -> None:
        """Move a cabin, with the bodies that the game has left in it."""
        lift, position = cabin.lift, self.registry.position
        cabin.bodies = [body for body in cabin.bodies if body.row >= 0 and self._holds(lift, position(body))]
        before = lift.offset
        set_progress(lift, cabin.origin, progress)
        for body in cabin.bodies:
            self.registry.table.put(body.row, shift_between(before, lift.offset).of_point(position(body)))
            self.shifted[body] = None

    def _holds(self, lift: Lift, p: Xyz) -> bool:
        return is_in_cabin(lift, lift.offset, p, self.store.headroom)

    @staticmethod
    def _progress(cabin: Cabin, share: float) -> float:
        return (cabin.ticks - cabin.ticks_left - 1 + share) / cabin.ticks
