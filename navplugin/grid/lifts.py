"""A grid's lifts. A cabin is floor only while it stands, so the grid changes twice a trip and not at all under way.

Searches know a lift as links, from each landing to those of the other stops. Those are always there.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

from navplugin._kernels import (
    CORRIDOR_SHAPE,
    ROOM_SHAPE,
    SILL_CELLS,
    GridView,
    OwnedShape,
    Polygon,
    landing_at,
    obstacle_shape,
)
from navplugin.errors import NavError, Xyz
from navplugin.grid.links import LinkTable
from navplugin.layout.lifts import LANDING_CELLS, Berth, Gate, berth_of, depth_in, is_in_cabin, run_seconds
from navplugin.layout.outlines import Line, Rect, corridor_slabs, inner_point, overlap
from navplugin.layout.parts import Fields, Lift, Link, Switched, bounds_of, outline_at, rewrite, set_flip
from navplugin.layout.store import PartStore

SNUG = 0.98  # of half a gate, or of the room in a cabin: the greatest radius that gets in
PIT_HEADROOMS = 0.125  # the height of what keeps agents out of an empty shaft; low, so that it hides nothing


@dataclass(frozen=True, eq=False, kw_only=True)
class Ride(Link):
    """One way by a lift, from a gate of one stop to a gate of another."""

    lift: Lift = field(repr=False)
    first: int  # stops
    last: int
    gate: int  # of the first
    gates: tuple[Line, Line]  # the way in, and the way out

    def landings(self, view: GridView, radius: float) -> tuple[Xyz, Xyz] | None:
        """Return from where an agent gets in, and to where it gets out; or None if either gate is blocked."""
        start, end = (landing_at(view, *each, radius) for each in zip(self.gates, (self.start, self.end), strict=True))
        return (start, end) if start and end else None


class LiftTable:
    """Each lift's berths and rides. Edits mark lifts as `stale`, and `renew` works those out again."""

    def __init__(self, store: PartStore, links: LinkTable) -> None:
        self._store, self._links = store, links
        self.berths: dict[Lift, list[Berth]] = {}
        self.rides: dict[Lift, dict[str, Ride]] = {}  # by name
        self.stale: dict[Lift, bool] = {}  # with whether its berths are too

    def note(self, lift: Lift, is_present: bool, former: Fields) -> None:
        """Note that a lift has been added, changed or removed."""
        if is_present:
            self.stale[lift] = self.stale.get(lift) or lift not in self.berths or "outline" in former
            self.berths.setdefault(lift, [])
        else:
            self._set_rides(lift, {})
            del self.berths[lift], self.rides[lift]
            self.stale.pop(lift, None)

    def named_rides(self) -> dict[str, Ride]:
        """Return all rides by their names."""
        return {name: ride for rides in self.rides.values() for name, ride in rides.items()}

    def note_floor(self, boxes: list[Rect]) -> None:
        """Note that other floor has changed."""
        for lift in self.berths:
            if self._is_near(lift, boxes):
                self.stale[lift] = True

    def is_by(self, boxes: list[Rect]) -> bool:
        """Say whether an edit is near enough to any lift to block a gate."""
        return any(self._is_near(lift, boxes) for lift in self.berths)

    def is_bound_for(self, p: Xyz) -> bool:
        """Say whether a point will be in a cabin that is under way, once that has stopped."""
        moving = (lift for lift in self.berths if lift.is_moving)
        return any(is_in_cabin(lift, lift.stops[lift.stop], p, self._store.headroom) for lift in moving)

    def renew(self) -> Iterator[tuple[Lift, bool, bool]]:
        """Bring the stale lifts up to date. Yield each, with whether its berths have changed, and its rides."""
        stale, self.stale = self.stale, {}
        for lift, has_new_floor in stale.items():
            former = self.berths[lift]
            if has_new_floor:
                self.berths[lift] = [berth_of(self._store, lift, stop) for stop in range(len(lift.stops))]
            yield lift, former != self.berths[lift], self._set_rides(lift, dict(self._rides_of(lift)))

    def shapes_of(self, lift: Lift, age: int) -> list[OwnedShape]:
        """Return a standing cabin with a sill at each gate, and what blocks any floor at the other stops."""
        cell, headroom, shapes = self._store.cell_size, self._store.headroom, []
        cabin, level = outline_at(lift, lift.stops[lift.stop]), lift.stops[lift.stop][2]
        if not lift.is_moving:
            shapes.append(OwnedShape(ROOM_SHAPE, age, cabin, level).as_cabin())
            for gate in self.berths[lift][lift.stop].gates:
                (sill,) = corridor_slabs([gate.before(-cell / 2), gate.before(SILL_CELLS * cell)], gate.width, headroom)
                shape = OwnedShape(CORRIDOR_SHAPE, age, sill.outline, level, sill.slope)
                shapes.append(shape.as_corridor(False, True, True).under(None))
        for offset, berth in zip(lift.stops, self.berths[lift], strict=True):
            pit = outline_at(lift, offset)
            is_taken = (
                not lift.is_moving and abs(offset[2] - level) < headroom and (pit == cabin or overlap(pit, cabin))
            )
            if berth.has_floor and not is_taken:
                shapes.append(obstacle_shape(age, Polygon(pit), offset[2], PIT_HEADROOMS * headroom, headroom))
        return shapes

    def _is_near(self, lift: Lift, boxes: list[Rect]) -> bool:
        return any(map(bounds_of(lift).widened(LANDING_CELLS[0] * self._store.cell_size).meets, boxes))

    def _rides_of(self, lift: Lift) -> Iterator[tuple[str, Fields]]:
        """Yield each ride's name and fields. Its duration counts the wait for the cabin, from where that is bound."""
        room, berths = depth_in(lift.outline, *inner_point(lift.outline)), self.berths[lift]
        for first, last in itertools.permutations(range(len(berths)), 2):
            coming = run_seconds(lift, lift.stop, first) + lift.wait * (lift.stop != first)
            duration = coming + lift.wait + run_seconds(lift, first, last)
            entries = berths[first].gates or _way_from_within(lift, first)
            for (a, entry), (b, way_out) in itertools.product(enumerate(entries), enumerate(berths[last].gates)):
                ends: Fields = {"start": entry.landing, "end": way_out.landing, "first": first, "last": last, "gate": a}
                ends["gates"] = entry.line, way_out.line
                widest = SNUG * min(room, entry.width / 2 or room, way_out.width / 2)
                if entry.landing != way_out.landing:
                    use = {"duration": duration, "max_radius": widest, "is_enabled": lift.is_enabled}
                    yield f"{lift.name}/{first}.{a}-{last}.{b}", ends | use

    def _set_rides(self, lift: Lift, wanted: dict[str, Fields]) -> bool:
        """Add, change and remove a lift's rides, and say whether any differs."""
        rides, differs = self.rides.setdefault(lift, {}), False
        for name in [name for name in rides if name not in wanted]:
            set_flip(rides[name], None)
            self._links.note(rides.pop(name), False)
            differs = True
        for name, fields in wanted.items():
            if name not in rides:
                rides[name] = Ride(name=name, keys=lift.keys, two_way=False, kind="lift", lift=lift, **fields)
                set_flip(rides[name], _refuse)
            elif rewrite(rides[name], fields) == fields:
                continue
            self._links.note(rides[name], True)
            differs = True
        return differs


def _way_from_within(lift: Lift, stop: int) -> tuple[Gate, ...]:
    """Return a gate of no width in the middle of a cabin, if that stands at a stop, for whoever is shut in there."""
    middle = *inner_point(outline_at(lift, lift.stops[stop])), lift.stops[stop][2]
    return (Gate(middle, middle, middle),) if lift.stop == stop and not lift.is_moving else ()


def _refuse(ride: Switched, _state: str, _value: object) -> None:
    raise NavError(f"{ride.name!r} is one way by a lift; enable or disable the lift itself")
