"""What follows from a lift and the floor round it: where its cabin opens at each stop, and how long it takes."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from navplugin._kernels import HEADROOM_SHARE, SEAM_CELLS, SILL_CELLS, STEP_HEADROOMS, dist, hypot
from navplugin.errors import Xyz
from navplugin.layout.outlines import Bounds, Line, Outline, contains, distance_to_line, inner_point, sides
from navplugin.layout.parts import Area, Flooring, Lift, Obstacle, bounds_of, levels_at, outline_at
from navplugin.layout.store import PartStore

LANDING_CELLS = (4.0, 2.5, SILL_CELLS)  # from a gate to its landing: the first of these that has floor
MOST_PROBES = 256  # along one side
MOST_GATES = 4  # at one stop: the widest


class Gate(NamedTuple):
    """A stretch of a cabin's side that meets other floor, which lies to its right."""

    start: Xyz
    end: Xyz
    landing: Xyz  # on that floor, before its middle

    @property
    def width(self) -> float:
        """Its length."""
        return dist(self.start, self.end)

    @property
    def line(self) -> Line:
        """Its ends, seen from above."""
        return self.start[0], self.start[1], self.end[0], self.end[1]

    def before(self, distance: float) -> Xyz:
        """Return the point that is some way out from its middle."""
        (ax, ay, z), (bx, by, _), share = self.start, self.end, distance / self.width
        return (ax + bx) / 2 + (by - ay) * share, (ay + by) / 2 - (bx - ax) * share, z


class Berth(NamedTuple):
    """One stop of a lift."""

    gates: tuple[Gate, ...]
    has_floor: bool  # of its own, as the bottom of a shaft may, which must be kept clear while the cabin is away


def berth_of(store: PartStore, lift: Lift, stop: int) -> Berth:
    """Look at the floor round one of a lift's stops."""
    outline, z, cell = outline_at(lift, lift.stops[stop]), lift.stops[stop][2], store.cell_size
    near = store.near(Bounds.around(outline).widened(LANDING_CELLS[0] * cell))
    others = (part for part in near if isinstance(part, Flooring) and not isinstance(part, Lift))
    floors = [(part, bounds_of(part).widened(cell)) for part in others]

    def level_at(x: float, y: float) -> float | None:
        for floor, (left, bottom, right, top) in floors:
            for level in levels_at(floor, x, y) if left <= x <= right and bottom <= y <= top else ():
                if abs(level - z) < STEP_HEADROOMS * store.headroom:
                    return level
        return None

    def gates_in(side: Line) -> Iterator[Gate]:
        ax, ay, bx, by = side
        length = hypot(bx - ax, by - ay)
        count, out = min(math.ceil(2 * length / cell), MOST_PROBES), SILL_CELLS * cell / length
        line = [(ax + (bx - ax) * (n + 0.5) / count, ay + (by - ay) * (n + 0.5) / count) for n in range(count)]
        meets = [level_at(x + (by - ay) * out, y - (bx - ax) * out) is not None for x, y in line]
        line[0], line[-1] = (ax, ay), (bx, by)
        for has_floor, run in itertools.groupby(range(count), meets.__getitem__):
            if has_floor and len(numbers := list(run)) > 1:
                gate = Gate((*line[numbers[0]], z), (*line[numbers[-1]], z), (0, 0, 0))
                spots = (gate.before(cells * cell)[:2] for cells in LANDING_CELLS)
                landings = [(x, y, level) for x, y in spots if (level := level_at(x, y)) is not None]
                yield from (gate._replace(landing=each) for each in landings[:1])

    gates = [gate for side in sides(_anticlockwise(outline)) for gate in gates_in(side)]
    gates.sort(key=lambda gate: -round(gate.width / cell))
    (x, y), within = inner_point(outline), [gate.before(-SILL_CELLS * cell)[:2] for gate in gates]
    within += [(x + (a - x) * share, y + (b - y) * share) for a, b in outline for share in (0, 0.5, 0.9)]
    return Berth(tuple(gates[:MOST_GATES]), any(level_at(*each) is not None for each in within))


def is_in_cabin(lift: Lift, offset: Xyz, p: Xyz, headroom: float) -> bool:
    """Say whether a point is on the floor of a cabin that is at some offset."""
    return abs(p[2] - offset[2]) < headroom / 2 and contains(lift.outline, p[0] - offset[0], p[1] - offset[1])


def cargo_of(store: PartStore, lift: Lift) -> list[Obstacle | Area]:
    """Return what is wholly in a cabin. Under way, the layout has that at the stop that the cabin is bound for."""
    outline, z = outline_at(lift, lift.stops[lift.stop]), lift.stops[lift.stop][2]
    near = (part for part in store.near(Bounds.around(outline)) if isinstance(part, Obstacle | Area))
    level = (part for part in near if -store.headroom / 2 < part.z - z < store.headroom * HEADROOM_SHARE)
    slack = SEAM_CELLS * store.cell_size
    return [part for part in level if all(depth_in(outline, x, y) > -slack for x, y in part.outline)]


def crates_in(store: PartStore, lift: Lift) -> tuple[Outline, ...]:
    """Return the outlines of the obstacles among a cabin's cargo."""
    return tuple(part.outline for part in cargo_of(store, lift) if isinstance(part, Obstacle))


def depth_in(outline: Outline, x: float, y: float) -> float:
    """Return how far a point is inside an outline; less than 0 if it is outside."""
    distance = min(distance_to_line(side, x, y) for side in sides(outline))
    return distance if contains(outline, x, y) else -distance


def run_seconds(lift: Lift, first: int, last: int) -> float:
    """Return how long the cabin is under way between two stops."""
    return _length_of(lift.stops[min(first, last) : max(first, last) + 1]) / lift.speed


def next_halt(lift: Lift, first: int, last: int) -> int:
    """Return how far the cabin gets towards a stop in a straight line."""
    step = 1 if last > first else -1
    for halt in range(first + step, last, step):
        straight = dist(lift.stops[first], lift.stops[halt + step]) / lift.speed
        if not math.isclose(straight, run_seconds(lift, first, halt + step), rel_tol=1e-6):
            return halt
    return last


def _length_of(points: Sequence[Xyz]) -> float:
    return math.fsum(itertools.starmap(dist, itertools.pairwise(points)))


def _anticlockwise(outline: Outline) -> Outline:
    return outline if math.fsum(ax * by - bx * ay for ax, ay, bx, by in sides(outline)) > 0 else outline[::-1]
