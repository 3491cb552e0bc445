"""A straight line from eye to eye, and the walls, obstacles and floors that are in its way.

The grid has floors and their edges, so what stands at an edge is judged by the floor beyond it. Where that leaves a
doubt, a baked floor's occluders may show that the line is clear.
"""

from typing import Final

from navplugin.grid.columns import TOO_LOW
from navplugin.grid.levels import level_over, level_under, nearest_level
from navplugin.grid.raycast import LONGEST_CELLS, SNUG, comes_near, is_sloped, row_within, walls_in_block
from navplugin.grid.surfaces import BLOCK_BITS, LEDGE_TOP, OBSTACLE, Grid, Wall, on_ground, window_in_grid
from navplugin.grid.view import DOOR_BARRED, View
from navplugin.native.dialect import NULL, Ref, blank, fabs, kernel, ref, refs_of, struct, to_int
from navplugin.native.geometry import (
    FAR,
    Point,
    Vec,
    between,
    box_around,
    clamp,
    dot,
    offset_from,
    shifted,
    span,
    touch_segment,
    towards,
    unit,
)
from navplugin.native.sizes import CHUNK, HEADROOM_SHARE
from navplugin.queries.occlusion import is_open_air

WAIST_HEADROOMS: Final = 0.5  # a ray with no height runs at the feet, but floor hides nothing below this
NEAR_DECK_HEADROOMS: Final = 0.75  # a line that is further from a floor cannot cross it before the next sample
SAMPLE_HEADROOMS: Final = 0.125  # the most that a line rises between two samples, which are also at most a cell apart
HIGHER_HEADROOMS: Final = 0.125  # floor that is this much higher beyond a baked wall is the top of that wall
LEAST_BANK_SLOPE: Final = 0.5  # ground that is too steep to be floor rises by more than this
ASIDE_CELLS: Final = 0.25  # from a wall, to where the floor on one side of it is looked for
CORNER_CELLS: Final = 2.0  # a line that is back over its floor this soon may only have cut the corner of a top
EDGE_HALVINGS: Final = 6  # that find the edge of a floor between two samples


@struct
class Sightline:
    """A line, and what has been found of it so far."""

    view: Ref[View]  # its `clears` is the height at which obstacles meet the line
    start: Point  # the feet
    end: Point
    eye: Point
    target: Point
    radius: float
    has_left_floor: bool  # it has passed over or under an edge, so it may be within something solid
    share: float  # at which it is stopped; 1 if it is not
    wall: Ref[Wall]  # that stops it, or NULL
    facing: float  # of the floor that stops it: 1 for its upper face, -1 for its lower, 0 for the solid under it


@struct
class DeckSample:
    """Where a line is against a floor."""

    share: float
    level: float  # of the floor, or FAR for none
    above: float  # the line's height over that


@kernel
def eye_over(grid: Ref[Grid], feet: Point, height: float) -> Point:
    """Return the point at a height over some feet, kept under the deck above them."""
    headroom = grid.lattice.headroom
    eye = Point(feet.x, feet.y, feet.z + (height if height > 0 else WAIST_HEADROOMS * headroom))
    if height > (2 * HEADROOM_SHARE - 1) * headroom:
        ceiling = level_over(grid, Point(feet.x, feet.y, feet.z + NEAR_DECK_HEADROOMS * headroom))
        eye.z = min(eye.z, ceiling - 2 * (1 - HEADROOM_SHARE) * headroom)
    return eye


@kernel
def is_over_deck_of(grid: Ref[Grid], wall: Ref[Wall], p: Point, base: float) -> bool:
    """Say whether a point that is higher than a wall's floor has no other deck between itself and that."""
    if p.z < base + HEADROOM_SHARE * grid.lattice.headroom or grid.level < FAR:
        return True
    leftward = unit(wall.line.ay - wall.line.by, wall.line.bx - wall.line.ax)
    left = level_under(grid, shifted(p, leftward, ASIDE_CELLS * grid.lattice.cell))
    if wall.kind != OBSTACLE and wall.top < FAR:  # a baked wall has its floor on the left
        return left == FAR or left < wall.high
    right = level_under(grid, shifted(p, leftward, -ASIDE_CELLS * grid.lattice.cell))
    return min(left, right) < wall.high or min(left, right) == FAR


@kernel
def foot_of(grid: Ref[Grid], wall: Ref[Wall], p: Point) -> float:
    """Return the height from which a baked wall rises at a point. No line may slip between that and its floor."""
    base = wall.low + grid.lattice.headroom / 2
    if not wall.low < p.z <= base:
        return base
    leftward = unit(wall.line.ay - wall.line.by, wall.line.bx - wall.line.ax)
    beside = shifted(Point(p.x, p.y, base), leftward, ASIDE_CELLS * grid.lattice.cell)
    return min(base, on_ground(grid, beside).z - (1 - HEADROOM_SHARE) * grid.lattice.headroom)


@kernel
def is_over_top_of(grid: Ref[Grid], wall: Ref[Wall], p: Point) -> bool:
    """Say whether a point of a baked wall is above floor that tops it. That is looked for clear of the wall's ends."""
    start, end = Point(wall.line.ax, wall.line.ay, p.z), Point(wall.line.bx, wall.line.by, p.z)
    along, length, cell = towards(start, end), span(start, end), grid.lattice.cell
    margin = min(cell, length / 2)
    on_wall = shifted(start, along, clamp(span(start, p), margin, length - margin))
    level = level_under(grid, shifted(on_wall, Vec(along.y, -along.x), cell / 2))
    return wall.top + HIGHER_HEADROOMS * grid.lattice.headroom < level < FAR


@kernel
def passes_over(line: Ref[Sightline], wall: Ref[Wall], p: Point) -> bool:
    """Say whether a line gets over a baked wall at a point: whether the first floor under it beyond that is higher.

    Floor that is far beyond, and only a little higher, is past a crest. With no floor on top, the occluders decide.
    """
    grid, ahead, length = line.view.grid, towards(line.eye, line.target), span(line.eye, line.target)
    outward = dot(ahead, unit(wall.line.by - wall.line.ay, wall.line.ax - wall.line.bx))
    is_ahead = outward > 0
    way, last = 1.0 if is_ahead else -1.0, span(p, line.target if is_ahead else line.eye)
    slope, gone = (line.target.z - line.eye.z) / length, min(last, ASIDE_CELLS * grid.lattice.cell)
    while True:
        there = shifted(p, ahead, way * gone)
        there.z += way * gone * slope
        level = level_under(grid, there)
        if level < FAR or gone >= last:
            bank = LEAST_BANK_SLOPE * (gone * fabs(outward) - 2 * grid.lattice.cell)
            if wall.top + max(bank, HIGHER_HEADROOMS * grid.lattice.headroom) < level < FAR:
                return True
            is_corner = gone <= CORNER_CELLS * grid.lattice.cell and is_over_top_of(grid, wall, p)
            return is_corner or is_open_air(grid, p, line.target if is_ahead else line.eye)
        gone = min(last, gone + grid.lattice.cell / 2)


@kernel
def blocks_sight(line: Ref[Sightline], wall: Ref[Wall], share: float) -> bool:
    """Say whether a wall that a line touches, seen from above, is in its way."""
    view, grid, headroom = line.view, line.view.grid, line.view.grid.lattice.headroom
    if wall.kind >= 0 and view.door_states[to_int(wall.kind)] != DOOR_BARRED:
        return False
    feet, p = between(line.start, line.end, share).z, between(line.eye, line.target, share)
    if wall.kind == TOO_LOW:
        return wall.low < feet < wall.high and p.z < wall.top
    if view.clears == 0 and wall.low < feet < wall.high:
        return True
    offset = offset_from(ref(wall.line), p.x, p.y)
    p.x, p.y = p.x - offset.x, p.y - offset.y
    if wall.kind == OBSTACLE:
        is_across = feet + view.clears < wall.top and p.z > wall.low + HEADROOM_SHARE * headroom
        return is_across and (p.z < wall.high or is_over_deck_of(grid, wall, p, wall.low))
    if wall.top == FAR:
        base = wall.high - headroom / 2
        if p.z > base and is_over_deck_of(grid, wall, p, base):
            return True
    elif wall.top != LEDGE_TOP:
        base = foot_of(grid, wall, p)
        if p.z > base and is_over_deck_of(grid, wall, p, base) and not passes_over(line, wall, p):
            return True
    line.has_left_floor = line.has_left_floor or wall.top < FAR
    return False


@kernel
def meet_walls(line: Ref[Sightline], here: Point, there: Point) -> None:
    """Stop a line at the first wall that is in its way, of those along one stretch of it."""
    grid, start, radius = line.view.grid, line.start, line.radius
    move, width = Vec(line.end.x - start.x, line.end.y - start.y), radius * span(start, line.end)
    window = window_in_grid(grid, box_around(here, there, radius), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        row = row_within(ref(grid.lattice), window, up, here, there, radius)
        for across in range(row.left, row.right + 1):
            walls = walls_in_block(grid, across, up)
            for wall in refs_of(walls):
                if comes_near(ref(wall.line), start, move, width):
                    share = touch_segment(ref(wall.line), start, move, radius)
                    if share < line.share and blocks_sight(line, wall, share):
                        line.share, line.wall = share, wall


@kernel
def sample_deck(line: Ref[Sightline], share: float, z: float, within: float) -> DeckSample:
    """Return where a point of a line is against the floor that is nearest a height, if there is one that near."""
    grid, p = line.view.grid, between(line.eye, line.target, share)
    level = nearest_level(grid, Point(p.x, p.y, z), z - within, z + within, True)
    if level == FAR:
        return DeckSample(share, FAR, 0.0)
    level = on_ground(grid, Point(p.x, p.y, level)).z
    return DeckSample(share, level, p.z - level)


@kernel
def edge_towards(line: Ref[Sightline], known: DeckSample, beyond: float) -> DeckSample:
    """Return the last sample of a floor on the way to a share of a line, since it may end before that."""
    for _ in range(EDGE_HALVINGS):
        middle = sample_deck(line, (known.share + beyond) / 2, known.level, line.view.grid.lattice.headroom / 2)
        if middle.level < FAR:
            known = middle
        else:
            beyond = middle.share
    return known


@kernel
def crosses_deck(line: Ref[Sightline], before: DeckSample, after: DeckSample) -> bool:
    """Stop a line if two samples of one floor are on either side of it."""
    if (before.above >= 0) == (after.above >= 0):
        return False
    line.share = before.share + (after.share - before.share) * before.above / (before.above - after.above)
    line.wall, line.facing = NULL, 1.0 if before.above >= 0 else -1.0
    return True


@kernel
def meet_floors(line: Ref[Sightline]) -> None:
    """Stop a line where it first goes through a floor, or into the solid under one."""
    grid, limit, headroom = line.view.grid, line.share, line.view.grid.lattice.headroom
    cells = span(line.eye, line.target) * grid.lattice.per_cell
    rises = fabs(line.target.z - line.eye.z) / (SAMPLE_HEADROOMS * headroom)
    count, near = to_int(min(max(cells, rises) * limit, LONGEST_CELLS)) + 1, NEAR_DECK_HEADROOMS * headroom
    before = sample_deck(line, 0.0, line.eye.z, near)
    cleared = line.eye  # the line is in no solid up to here
    for index in range(1, count + 1):
        share = limit * index / count
        p = between(line.eye, line.target, share)
        after = sample_deck(line, share, p.z, near)
        if before.level < FAR and fabs(after.level - before.level) < headroom / 2:
            if crosses_deck(line, before, after):
                return
        elif (before.level < FAR and crosses_deck(line, before, edge_towards(line, before, share))) or (
            after.level < FAR and crosses_deck(line, edge_towards(line, after, before.share), after)
        ):
            return
        if line.has_left_floor and nearest_level(grid, p, -FAR, p.z, False) == FAR and level_over(grid, p) < FAR:
            if not is_open_air(grid, p, cleared):
                line.share, line.wall, line.facing = before.share, NULL, 0.0
                return
            cleared = p
        before = after


@kernel
def sightline(view: Ref[View], start: Point, end: Point, radius: float, height: float) -> Sightline:
    """Look from a height over some feet to the same height over others. The view comes from `looking_from`."""
    line, grid, length = blank(Sightline), view.grid, span(start, end)
    line.view, line.start, line.end, line.radius, line.share = view, start, end, radius * SNUG, 1.0
    line.eye, line.target = eye_over(grid, start, height), eye_over(grid, end, height)
    done, is_even = 0.0, line.eye.z == line.target.z
    while done < line.share and length > 0:
        until = min(1.0, done + CHUNK * grid.lattice.cell / length)
        here, there = between(start, end, done), between(start, end, until)
        meet_walls(ref(line), here, there)
        done, is_even = until, is_even and not is_sloped(grid, box_around(here, there, 0.0))
    if line.has_left_floor or not is_even:
        meet_floors(ref(line))
    return line
