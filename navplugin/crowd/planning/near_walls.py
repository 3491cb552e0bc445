"""A local boundary: the few walls within a stride of a place, against which many steps can be tried cheaply."""

from navplugin.grid.columns import BLOCK_BITS
from navplugin.grid.raycast import SNUG, is_sloped, sure_clearance, sweep, walls_in_block
from navplugin.grid.sliding import deflected, kept_share, short_of_wall
from navplugin.grid.surfaces import window_in_grid
from navplugin.grid.view import View, wall_stops
from navplugin.native.dialect import Array, List, Ref, append, kernel, ref, sqrt, struct
from navplugin.native.geometry import TINY, Point, Segment, Vec, box_around, dot, offset_from, shifted, touch_segment


@struct
class NearWall:
    """A wall as seen from one place."""

    line: Ref[Segment]
    toward: Vec  # the way to its nearest point
    gap: float  # a step that goes no further that way cannot touch it


@kernel
def width_at(view: Ref[View], p: Point, direction: Vec, radius: float, limit: float) -> float:
    """Return the floor's width across a direction, up to about a limit."""
    if 2 * sure_clearance(view.grid, p) >= limit:
        return limit
    probe, across = radius / 2, Vec(-direction.y, direction.x)  # a wide ray also finds the end of a thin wall
    left = limit * sweep(view, p, shifted(p, across, limit), probe).share + probe
    if left >= limit:
        return left
    return left + (limit - left) * sweep(view, p, shifted(p, across, left - limit), probe).share + probe


@kernel
def gather_walls(view: Ref[View], p: Point, radius: float, stride: float, found: Ref[List[NearWall]]) -> bool:
    """Append the walls that a step from a point could touch; unless the floor slopes, which needs a full sweep."""
    reach, first = radius + stride, found.size
    if is_sloped(view.grid, box_around(p, p, stride)):
        return False
    if sure_clearance(view.grid, p) >= reach:
        return True
    window = window_in_grid(view.grid, box_around(p, p, reach), BLOCK_BITS)
    for up in range(window.bottom, window.top + 1):
        for across in range(window.left, window.right + 1):
            walls = walls_in_block(view.grid, across, up)
            for index in range(walls.size):
                line = ref(walls.items[index].line)
                if min(line.ax, line.bx) > p.x + reach or max(line.ax, line.bx) < p.x - reach:
                    continue
                if min(line.ay, line.by) > p.y + reach or max(line.ay, line.by) < p.y - reach:
                    continue
                offset = offset_from(line, p.x, p.y)
                is_new = dot(offset, offset) < reach * reach and wall_stops(view, ref(walls.items[index]), p.z)
                for known in range(first, found.size):
                    twin = found.items[known].line
                    is_new = is_new and not (
                        twin.ax == line.ax and twin.ay == line.ay and twin.bx == line.bx and twin.by == line.by
                    )
                if is_new:
                    distance = sqrt(dot(offset, offset)) + TINY
                    toward = Vec(-offset.x / distance, -offset.y / distance)
                    append(NearWall, found, NearWall(line, toward, max(0.0, distance - radius)))
    return True


@kernel
def slide_among(
    walls: Array[NearWall], count: int, start: Point, direction: Vec, length: float, radius: float
) -> Point:
    """Return what `slide` would, given the walls near the start."""
    heading, full, share = direction, length, 1.0
    for attempt in range(3):
        move, touched = Vec(heading.x * length, heading.y * length), -1
        share = 1.0
        for index in range(count):
            if dot(move, walls[index].toward) > walls[index].gap:
                at = touch_segment(walls[index].line, start, move, radius * SNUG)
                if at < share:
                    share, touched = at, index
        if touched < 0:
            return shifted(start, heading, length)
        if attempt == 2:
            break
        turn = deflected(walls[touched].line, start, heading, share * length, length, radius)
        if dot(turn, direction) * full <= share * length * dot(heading, direction):
            break
        heading, length = turn, full * kept_share(turn, direction)
    return short_of_wall(start, heading, share * length, radius)
