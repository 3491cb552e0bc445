"""Lays out a corridor between two rooms."""

import itertools
import math
from collections.abc import Iterator, Sequence

from navplugin._kernels import STEP_HEADROOMS, dist, hypot
from navplugin.errors import Xyz
from navplugin.layout.outlines import Bounds, Outline, Xy, contains, corridor_slabs, distance_to_line, overlap, sides
from navplugin.layout.parts import Room, bounds_of
from navplugin.layout.store import PartStore

CONNECTING_SLOPE = 1.0  # the steepest ramp that is made
OPENINGS_PER_WALL = 5  # places tried along each wall
MAX_WALLS = 24  # of a room: only the longest are tried
BEND_WIDTHS = 2.0  # a bend counts as this much extra length,
OFF_CENTRE = 0.05  # and so does this share of an opening's distance from the middle of its wall
FLUSH_HAIRS = 0.01  # a corridor may still run flush along a room, whatever the rounding
Opening = tuple[Xy, Xy, float]  # where a corridor meets a wall, the way out of the room, and how far off-centre that is


def walls_of(room: Room, width: float) -> Iterator[tuple[Xy, Xy, Xy, float]]:
    """Yield the middle, direction and outward normal of each wall, and how far from its middle an opening may be."""
    longest = sorted(sides(room.outline), key=lambda side: -dist(side[:2], side[2:]))[:MAX_WALLS]
    winding = math.copysign(1, math.fsum(ax * by - bx * ay for ax, ay, bx, by in sides(room.outline)))
    for ax, ay, bx, by in longest:
        length = hypot(bx - ax, by - ay)
        if length >= min(width, dist(longest[0][:2], longest[0][2:])) * (1 - 1e-9):
            dx, dy = (bx - ax) / length, (by - ay) / length
            yield ((ax + bx) / 2, (ay + by) / 2), (dx, dy), (dy * winding, -dx * winding), max(0, (length - width) / 2)


def openings_of(room: Room, other: Room, width: float) -> list[Opening]:
    """Return places on a room's walls for a corridor: evenly spread, and in line with the other room's."""
    facing = [
        (x + dx * share * play, y + dy * share * play)
        for (x, y), (dx, dy), _, play in walls_of(other, width)
        for share in (0, -1, 1)
    ]
    openings = []
    for (x, y), (dx, dy), outward, play in walls_of(room, width):
        offsets = {play * (2 * step / (OPENINGS_PER_WALL - 1) - 1) for step in range(OPENINGS_PER_WALL)}
        in_line = sorted(((px - x) * dx + (py - y) * dy for px, py in facing), key=abs)
        offsets.update(list(dict.fromkeys(each for each in in_line if abs(each) <= play))[:3])
        openings += [((x + dx * each, y + dy * each), outward, abs(each)) for each in sorted(offsets)]
    return openings


def lines_between(first: Opening, second: Opening, width: float) -> Iterator[list[Xy]]:
    """Yield lines that leave one opening squarely and enter the other so: straight, with one bend, or with two."""
    (a, (ux, uy), _), (b, (vx, vy), _) = first, second
    dx, dy = b[0] - a[0], b[1] - a[1]
    ahead, aside, turn = dx * ux + dy * uy, ux * dy - uy * dx, ux * vy - uy * vx
    if abs(turn) < 1e-9 and ux * vx + uy * vy < 0 and abs(aside) < 1e-9 * width and ahead > -1e-9 * width:
        yield [a, b]
        return
    if abs(turn) > 1e-9:
        out, back = (dx * vy - dy * vx) / turn, -aside / turn
        if min(out, back) >= width / 2:
            yield [a, (a[0] + ux * out, a[1] + uy * out), b]
    for stub in (width, 2 * width, 4 * width):
        out, back = stub + max(ahead, 0) * (ux * vx + uy * vy > 0.5), stub + max(-ahead, 0) * (ux * vx + uy * vy > 0.5)
        yield [a, (a[0] + ux * out, a[1] + uy * out), (b[0] + vx * back, b[1] + vy * back), b]


def strip(a: Xy, b: Xy, half: float, short: float) -> Outline:
    """Return the rectangle along a leg, without a little of each end."""
    length = dist(a, b)
    dx, dy = (b[0] - a[0]) / length, (b[1] - a[1]) / length
    ends = [(a[0] + dx * short, a[1] + dy * short), (b[0] - dx * short, b[1] - dy * short)]
    return tuple((x - dy * half * sign, y + dx * half * sign) for sign in (1, -1) for x, y in ends[::sign])


def is_clear(line: Sequence[Xy], width: float, rooms: Sequence[Room], hair: float) -> bool:
    """Say whether a corridor would open no wall but at its ends."""
    legs = [strip(a, b, width / 2 - hair, hair) for a, b in itertools.pairwise(line) if dist(a, b) > 2 * hair]
    for room in rooms:
        bounds = bounds_of(room)
        if any(Bounds.around(leg).meets(bounds) and overlap(leg, room.outline) for leg in legs):
            return False
        for bend in line[1:-1]:
            if bounds.widened(width).meets(Bounds(*bend, *bend)) and (
                contains(room.outline, *bend)
                or any(distance_to_line(side, *bend) < width / 2 - hair for side in sides(room.outline))
            ):
                return False
    return True


def grazes(line: Sequence[Xy], width: float, rooms: Sequence[Room], hair: float) -> bool:
    """Say whether a corridor's true floor, with the outer corners of its bends, cuts a sliver from any room."""
    points = [(x, y, 0.0) for (x, y), _ in itertools.groupby(line)]
    slabs = corridor_slabs(points, width - min(hair * FLUSH_HAIRS, width / 2), math.inf)
    return any(
        Bounds.around(slab.outline).meets(bounds_of(room)) and overlap(slab.outline, room.outline)
        for slab in slabs
        for room in rooms
    )


def with_heights(line: Sequence[Xy], low: float, high: float, width: float) -> list[Xyz]:
    """Return a line that climbs evenly along its legs, and is level at each bend so that the turn has no step."""
    if low == high:
        return [(x, y, low) for x, y in line]
    runs = []
    for leg, (a, b) in enumerate(itertools.pairwise(line)):
        length = dist(a, b)
        first, last = width * (leg > 0), length - width * (leg < len(line) - 2)
        runs.append([(a[0] + (b[0] - a[0]) * at / length, a[1] + (b[1] - a[1]) * at / length) for at in (first, last)])
        runs[-1] = runs[-1] if last > first else []
    total, climbed = math.fsum(dist(*run) for run in runs if run), 0.0
    if not total:
        return []
    points = [(*line[0], low)]
    for run, end in zip(runs, line[1:], strict=True):
        if run:
            points.append((*run[0], points[-1][2]))
            climbed += dist(*run)
            points.append((*run[1], low + (high - low) * climbed / total))
        points.append((*end, points[-1][2]))
    return points


def corridor_between(
    first: Room, second: Room, others: Sequence[Room], width: float, most_slope: float, hair: float
) -> list[Xyz] | None:
    """Return the points of a short corridor that passes through no room, if there is one with two bends or fewer."""
    rise, choices = abs(second.z - first.z), []
    for start, end in itertools.product(openings_of(first, second, width), openings_of(second, first, width)):
        for line in lines_between(start, end, width):
            legs, bends = [dist(a, b) for a, b in itertools.pairwise(line)], len(line) - 2
            if math.fsum(legs) * most_slope >= rise and (bends == 0 or min(legs) >= width / 2):
                choices.append(
                    (math.fsum(legs) + BEND_WIDTHS * width * bends + OFF_CENTRE * (start[2] + end[2]), line, start, end)
                )
    for _, line, start, end in sorted(choices):
        is_free = is_clear(line, width, [first, second, *others], hair) and not grazes(line, width, others, hair)
        points = with_heights(line, first.z, second.z, width) if is_free else []
        steps = itertools.pairwise(points)
        if points and all(abs(b[2] - a[2]) <= most_slope * dist(a[:2], b[:2]) + hair * 1e-6 for a, b in steps):
            # Each end runs a little way into its room, so that rounding cannot leave the wall shut.
            (x, y), (u, v) = [(p[0] - dx * 4 * hair, p[1] - dy * 4 * hair) for p, (dx, dy), _ in (start, end)]
            inner = points[1:-1] if rise == 0 else points
            return [(x, y, first.z), *inner, (u, v, second.z)]
    return None


def connection(store: PartStore, first: Room, second: Room, width: float) -> list[Xyz] | None:
    """Return the points of a corridor between two of a layout's rooms, if one can be laid."""
    cell_size, headroom = store.cell_size, store.headroom
    low, high = min(first.z, second.z) - headroom, max(first.z, second.z) + headroom
    near = store.near(Bounds.of_all([bounds_of(first), bounds_of(second)]).widened(5 * width))
    others = [each for each in near if isinstance(each, Room) and low < each.z < high and each not in (first, second)]
    slope = min(CONNECTING_SLOPE, 0.99 * headroom * STEP_HEADROOMS / cell_size)
    return corridor_between(first, second, others, width, slope, cell_size / 8)
