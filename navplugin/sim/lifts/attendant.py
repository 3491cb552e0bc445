"""Works a lift at a stop: lets people out, admits as many as fit, clears the doorway, and chooses the next stop."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from navplugin._kernels import LinkControls, WaitingControls, dist
from navplugin.grid.lifts import Ride
from navplugin.layout.lifts import crates_in, depth_in, next_halt
from navplugin.layout.outlines import Bounds, Outline, contains
from navplugin.layout.parts import Lift, outline_at
from navplugin.sim.clock import Clock
from navplugin.sim.lifts.cabins import Cabin, Cabins, Halt, ride_ahead
from navplugin.sim.lifts.standing import Disc, share_out, zones_round
from navplugin.sim.orders import Orders
from navplugin.sim.outcomes import Outcome
from navplugin.sim.queues import STUCK_SECONDS, Waiter
from navplugin.sim.records import AgentRecord, Need, Record
from navplugin.sim.router import Router

HOLD_RADII = 16.0  # a cabin waits for one who is late for as long as that takes to walk this far, and STUCK_SECONDS
OWED_MISSES = 2  # once it has left someone behind this often, it takes nobody on elsewhere until it has been back
MOST_MISSES = 6  # one who is left behind this often cannot get in
TOUCH = 1e-6  # of a radius: one who reaches no further into a wall is only against it


class Report(NamedTuple):
    """How a lift is getting on."""

    is_advancing: bool
    in_doorway: Record | None = None  # who keeps it from leaving, and cannot be asked to move


class Census(NamedTuple):
    """Who is at a standing cabin."""

    outline: Outline
    inside: list[Record]  # wholly
    doorway: list[Record]
    passengers: list[AgentRecord]  # of those inside
    leavers: list[AgentRecord]  # of both


class Attendant:
    """It looks at each lift once a slot, and has no state of its own."""

    def __init__(self, clock: Clock, router: Router, orders: Orders, cabins: Cabins) -> None:
        self._clock, self._router, self._orders, self._cabins = clock, router, orders, cabins
        self._registry, self._controls = cabins.registry, WaitingControls(router.table)
        self._links = LinkControls(router.table)

    def serve(self, lift: Lift, waiters: list[Waiter]) -> Report:
        """Do what is due for those who want a lift, who are in the order of their turns."""
        cabin = self._cabins.by_lift[lift]
        rides = {each.agent: ride for each in waiters if (ride := ride_ahead(each.agent, lift))}
        cabin.misses = {agent: count for agent, count in cabin.misses.items() if agent in rides}
        if lift.is_moving:
            self._keep_out(lift, rides, [])
            return Report(True)
        if lift.stop in lift.calls:
            self._cabins.store.reshape(lift, {"calls": tuple(stop for stop in lift.calls if stop != lift.stop)})
        if rides or cabin.riding_on or (lift.calls and lift.is_enabled):
            return self._attend(cabin, rides)
        cabin.halt = Halt(cabin.halt.opened_at)
        return Report(True)

    def _attend(self, cabin: Cabin, rides: dict[AgentRecord, Ride]) -> Report:
        lift, halt, now = cabin.lift, cabin.halt, self._clock.time
        census = self._census(cabin, rides)
        if (tally := len(census.passengers) - len(census.leavers)) > halt.tally:
            halt.tally, halt.gained_at = tally, now
        outside = {agent: ride for agent, ride in rides.items() if agent not in census.passengers}
        queue = self._in_turn(cabin, outside)
        slowest = max((each.radius / each.speed for each in (*queue, *census.leavers)), default=0.0)
        lateness = (now - halt.gained_at) / (STUCK_SECONDS + HOLD_RADII * slowest)
        for agent in census.leavers if lateness < 1 else ():
            self._links.encourage(agent.row)
        stop = self._next_stop(cabin, census.passengers, outside.values())
        is_overdue = lateness > 1 + bool(census.leavers)
        is_open = not (is_overdue and stop is not None) and (bool(halt.admitted) or not census.leavers or lateness > 1)
        halt.admitted = self._seat(cabin, census, queue if is_open else [])
        is_ready = not halt.admitted and (is_overdue or not census.leavers) and now >= halt.opened_at + lift.wait
        if stop is not None and is_ready and not census.doorway:
            self._note_miss(cabin, queue)
            self._cabins.depart(cabin, next_halt(lift, lift.stop, stop), census.inside, census.passengers)
            self._keep_out(lift, outside, [])
            return Report(True)
        stuck = None
        if stop is not None and is_ready:
            self._send_out(halt, (each for each in census.doorway if each not in rides))
            stuck = next((each for each in census.doorway if not _is_movable(each)), None)
        self._keep_out(
            lift, {agent: ride for agent, ride in outside.items() if agent not in halt.admitted}, census.leavers
        )
        halt.sent_out = [each for each in halt.sent_out if each.row >= 0 and each not in rides]
        for agent in halt.sent_out:
            self._stand_clear(lift, lift.stop, agent, [], None)
        return Report(not (stuck or (is_overdue and now >= halt.opened_at + lift.wait)), stuck)

    def _census(self, cabin: Cabin, rides: dict[AgentRecord, Ride]) -> Census:
        lift, registry = cabin.lift, self._registry
        census = Census(outline_at(lift, lift.offset), [], [], [], [])
        reach = self._cabins.store.headroom / 2
        for row in self._controls.standing_in(Bounds.around(census.outline), lift.offset[2], reach):
            each = registry.by_row[row]
            depth = depth_in(census.outline, *registry.position(each)[:2]) / each.radius
            if depth > TOUCH - 1:
                (census.inside if depth > 1 - TOUCH and not each.holds_place_of else census.doorway).append(each)
        cabin.riding_on = [each for each in cabin.riding_on if self._rides_on(each, lift, census)]
        for each in (*census.inside, *census.doorway):
            if isinstance(each, AgentRecord):
                if each in cabin.riding_on or (each in rides and rides[each].first == lift.stop):
                    census.passengers.extend([each] if each in census.inside else [])
                elif self._is_leaving(each, census.outline) or (each in cabin.halt.sent_out and each in census.inside):
                    census.leavers.append(each)
        return census

    def _rides_on(self, agent: AgentRecord, lift: Lift, census: Census) -> bool:
        """Say whether one who came in the cabin is still bound for a later stop. If not, it needs a route."""
        if agent.row < 0 or self._router.table.cost_beyond(agent.row):  # it has been given one since
            return False
        ride = ride_ahead(agent, lift) if agent in census.inside else None
        if ride and ride.last != lift.stop and self._router.may_cross_next(agent):
            return True
        self._router.want(agent, Need.ROUTE)
        return False

    def _is_leaving(self, agent: AgentRecord, outline: Outline) -> bool:
        """Say whether an agent's route leads out of a cabin, or it is still waiting to hear where that leads."""
        if not agent.order or agent.pause:
            return False
        is_undecided = agent.goal and (agent.request or self._router.needs.get(agent) == Need.ROUTE)
        return bool(is_undecided) or not contains(outline, *self._router.table.route(agent.row).last()[:2])

    def _in_turn(self, cabin: Cabin, outside: dict[AgentRecord, Ride]) -> list[AgentRecord]:
        """Return those who may get in at this stop: nobody, if a stop that has been passed over comes first."""
        here = [agent for agent, ride in outside.items() if ride.first == cabin.lift.stop]
        admitted = cabin.halt.admitted
        here.sort(key=lambda each: (-cabin.misses.get(each, 0), admitted.index(each) if each in admitted else math.inf))
        worst = max(cabin.misses.values(), default=0)
        is_owed_here = any(cabin.misses.get(each) == worst for each in here)
        return here if worst < OWED_MISSES or is_owed_here or admitted else []

    def _seat(self, cabin: Cabin, census: Census, queue: list[AgentRecord]) -> list[AgentRecord]:
        """Give places to those inside, and then to as many of a queue as fit. Return the latter."""
        lift, position = cabin.lift, self._registry.position

        def disc_of(each: Record) -> Disc:
            return Disc(position(each)[:2], each.radius)

        staying = [each for each in _movable(census.inside) if each not in census.leavers]
        gates = self._router.grid.lifts.berths[lift][lift.stop].gates
        if not (ride := ride_ahead(queue[0], lift) if queue and gates else None):
            self._let_out(census, staying)
            return []
        gate = gates[ride.gate]
        staying.sort(key=lambda each: -dist(position(each), gate.landing))
        fixed = [disc_of(each) for each in census.inside if not _is_movable(each)]
        crates = crates_in(self._cabins.store, lift)
        places = share_out(census.outline, crates, gate, fixed, map(disc_of, (*staying, *queue)))
        count = len(staying)
        admitted = queue[: [*places[count:], None].index(None)] if None not in places[:count] else []
        if not admitted and not census.passengers:
            self._send_out(cabin.halt, staying)
            return []
        for agent, place in zip((*staying, *admitted), places, strict=False):
            self._controls.stand_at(agent.row, (*place, lift.offset[2]) if place and admitted else position(agent))
        return admitted

    def _let_out(self, census: Census, staying: list[AgentRecord]) -> None:
        """Keep passengers where they are; but have anyone in a leaver's way step aside, if need be out of the cabin."""
        if census.leavers:
            for agent in staying:
                self._controls.stand_clear(agent.row, [], [each.row for each in census.leavers], None)
        else:
            for agent in census.passengers:
                self._controls.stand_at(agent.row, self._registry.position(agent))

    def _next_stop(self, cabin: Cabin, passengers: list[AgentRecord], rides: Iterable[Ride]) -> int | None:
        """Return the nearest stop that is wanted the way that the cabin last went, or else the other way."""
        lift = cabin.lift
        wanted = {*(lift.calls if lift.is_enabled else ()), *(ride.first for ride in rides)}
        wanted |= {ride.last for agent in passengers if (ride := ride_ahead(agent, lift))}
        way = 1 if lift.stop >= cabin.origin else -1
        return min(wanted - {lift.stop}, key=lambda n: ((n - lift.stop) * way < 0, abs(n - lift.stop)), default=None)

    def _note_miss(self, cabin: Cabin, queue: list[AgentRecord]) -> None:
        for agent in queue[:1]:
            cabin.misses[agent] = cabin.misses.get(agent, 0) + 1
            if cabin.misses[agent] >= MOST_MISSES:
                self._orders.finish(agent, Outcome.BLOCKED)

    def _send_out(self, halt: Halt, records: Iterable[Record]) -> None:
        halt.sent_out += [each for each in _movable(records) if each not in halt.sent_out]

    def _keep_out(self, lift: Lift, rides: dict[AgentRecord, Ride], leavers: list[AgentRecord]) -> None:
        for agent, ride in rides.items():
            if agent.onward:
                self._stand_clear(lift, ride.first, agent, leavers if ride.first == lift.stop else [], ride)

    def _stand_clear(
        self, lift: Lift, stop: int, agent: AgentRecord, leavers: list[AgentRecord], ride: Ride | None
    ) -> None:
        gates, offset = self._router.grid.lifts.berths[lift][stop].gates, lift.stops[stop]
        radius = max(each.radius for each in (agent, *leavers))
        zones = zones_round(outline_at(lift, offset), offset[2], gates, radius)
        self._controls.stand_clear(agent.row, zones, [each.row for each in leavers], ride.start if ride else None)


def _movable(records: Iterable[Record]) -> list[AgentRecord]:
    return [each for each in records if isinstance(each, AgentRecord) and _is_movable(each)]


def _is_movable(record: Record) -> bool:
    return isinstance(record, AgentRecord) and not record.pause
