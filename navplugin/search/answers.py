"""Traces a search's answer: walkable lines from the start to the destination, with a link between each two."""

from navplugin.grid.surfaces import centre_of
from navplugin.native.dialect import List, Ref, append, kernel, ref, struct, to_int
from navplugin.native.geometry import Point, Vec, clamp, round_down
from navplugin.native.polyline import add_distinct
from navplugin.search.astar import Search, in_columns
from navplugin.search.fan import best_crossing, gate_of, last_corner
from navplugin.search.portals import Address, Mesh, region_at, region_height


@struct
class Cut:
    """Where in an answer's points a link has just been crossed."""

    first: int
    link: int


@struct
class Onward:
    """All of an answer beyond its first link."""

    points: List[Point]
    cuts: List[Cut]


@kernel
def point_in(mesh: Ref[Mesh], address: Address, at: Vec) -> Point:
    """Return the point within a region's column centres that is nearest a position in columns."""
    columns, lattice = region_at(mesh, address).columns, ref(mesh.view.grid.lattice)
    x, y = clamp(at.x, columns.left, columns.right), clamp(at.y, columns.bottom, columns.top)
    z = region_height(mesh, address, round_down(x + 0.5), round_down(y + 0.5))
    return Point(centre_of(lattice, x), centre_of(lattice, y), z)


@kernel
def trace_answer(search: Ref[Search], points: Ref[List[Point]], rest: Ref[Onward]) -> None:
    """Write out the line to the first link or the destination, and the rest; or nothing if there is no way."""
    if search.best < 0:
        return
    add_distinct(points, search.start)
    add_distinct(points, search.start_mooring.point)
    label, at = ref(search.labels.items[search.best]), search.aim
    while label.parent >= 0:
        parent = ref(search.labels.items[label.parent])
        if label.portal:
            at = best_crossing(gate_of(label.portal), at, last_corner(ref(label.fan), at).at)
            add_distinct(points, point_in(search.mesh, label.address, at))
            add_distinct(points, point_in(search.mesh, parent.address, at))
        else:
            hop = ref(search.mesh.hops.items[label.hop])
            add_distinct(points, hop.boarding.point)
            add_distinct(points, hop.start)
            points, at = ref(rest.points), in_columns(ref(search.mesh.view.grid.lattice), hop.landing.point)
            append(Cut, ref(rest.cuts), Cut(points.size, to_int(hop.link.number)))
            append(Point, points, hop.end)
            add_distinct(points, hop.landing.point)
        label = parent
    add_distinct(points, search.goal_mooring.point)
    add_distinct(points, search.goal)
