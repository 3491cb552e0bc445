"""Traces a search's answer: walkable lines from the start to the destination, with a link between each two.

A walk is first stretched straight round the walls' corners. Where that fails, or costs could make it wrong, it is led
from portal to portal through the regions, which is always clear, and left for the route's stages to pull taut.
"""

from navplugin.native.dialect import List, Ref, append, free, kernel, ref, struct, to_int
from navplugin.native.geometry import TINY, Point, Vec, clamp
from navplugin.native.polyline import add_distinct
from navplugin.search.astar import OVER
from navplugin.search.graph import AT_BORDER, AT_CORNER, Address, Mesh, Pivot, is_same_region, point_in
from navplugin.search.labels import Search, Terminus
from navplugin.search.outlooks import facing
from navplugin.search.pegs import Peg, add_peg, add_peg_near, stretch
from navplugin.search.sight import Eye, beam_into, look_at, open_eye


@struct
class Walk:
    """One line of an answer."""

    first: int  # of the answer's points
    link: int  # the number of the link that has just been crossed, or 0
    is_taut: bool


@struct
class Answer:
    """The walks from a start to a destination, and the memory that tracing them needs."""

    points: List[Point]
    walks: List[Walk]
    pegs: List[Peg]
    spare_pegs: List[Peg]
    line: List[Point]


@kernel
def end_answer(answer: Ref[Answer]) -> None:
    """Free an answer's memory."""
    free(answer.points.items)
    free(answer.walks.items)
    free(answer.pegs.items)
    free(answer.spare_pegs.items)
    free(answer.line.items)


@kernel
def centre_towards(mesh: Ref[Mesh], address: Address, pivot: Ref[Pivot], way: Vec) -> Point:
    """Return the centre of one of the squares at a pivot."""
    return point_in(mesh, address, Vec(pivot.at.x + way.x / 2, pivot.at.y + way.y / 2))


@kernel
def own_centre(mesh: Ref[Mesh], pivot: Ref[Pivot]) -> Point:
    """Return the centre of a pivot's own square."""
    return centre_towards(mesh, pivot.home, pivot, Vec(pivot.east, pivot.north))


@kernel
def lead_along_beam(mesh: Ref[Mesh], eye: Ref[Eye], number: int, target: Vec, points: Ref[List[Point]]) -> None:
    """Write out the steps through each portal, from a beam's region back to the eye's."""
    dx, dy = target.x - eye.at.x, target.y - eye.at.y
    while number >= 0 and eye.beams.items[number].portal:
        beam = ref(eye.beams.items[number])
        portal, number = beam.portal, beam.parent
        line = portal.edge + 0.5 * (portal.east + portal.north)
        if portal.east:
            at = Vec(line, clamp(eye.at.y + dy * (line - eye.at.x) / (dx + TINY), portal.low, portal.high))
        else:
            at = Vec(clamp(eye.at.x + dx * (line - eye.at.y) / (dy + TINY), portal.low, portal.high), line)
        add_distinct(points, point_in(mesh, beam.address, at))
        add_distinct(points, point_in(mesh, eye.beams.items[number].address, at))


@kernel
def lead_from_pivot(search: Ref[Search], number: int, points: Ref[List[Point]]) -> None:
    """Write out the way from a label's own square back to the region of the eye, which has just looked at it."""
    mesh, eye, label = search.mesh, ref(search.eye), ref(search.labels.items[number])
    for each in range(eye.sights.size):
        sight = ref(eye.sights.items[each])
        if sight.chunk == label.chunk and sight.index == label.index:
            add_distinct(points, own_centre(mesh, label.pivot))
            address = eye.beams.items[sight.beam].address
            if not is_same_region(address, label.pivot.home):
                add_distinct(points, centre_towards(mesh, address, label.pivot, facing(label.pivot, sight.arm)))
            lead_along_beam(mesh, eye, sight.beam, label.at, points)
            return


@kernel
def lead_to_parent(search: Ref[Search], number: int, points: Ref[List[Point]]) -> None:
    """Write out the way from a label's own square to its parent's."""
    mesh, eye, label = search.mesh, ref(search.eye), ref(search.labels.items[number])
    parent = ref(search.labels.items[label.parent])
    pivot = parent.pivot
    open_eye(eye, parent.at, False)
    if not pivot:
        look_at(mesh, eye, search.goal.mooring.address, 0, 0, label.at)
        lead_from_pivot(search, number, points)
        return
    if label.pivot.kind != AT_BORDER or label.arm != OVER:
        way = facing(pivot, label.left_by)
        home = pivot.arms[label.left_by] if pivot.kind == AT_CORNER else pivot.home
        look_at(mesh, eye, home, to_int(way.x), to_int(way.y), label.at)
        lead_from_pivot(search, number, points)
        add_distinct(points, centre_towards(mesh, home, pivot, way))
    add_distinct(points, own_centre(mesh, pivot))


@kernel
def lead_from_start(search: Ref[Search], answer: Ref[Answer]) -> None:
    """Write out the way from the start's region to the first pivot's own square, or to the destination's region."""
    eye, back, target = ref(search.eye), ref(answer.line), search.labels.items[search.best].at
    open_eye(eye, search.start.at, False)
    look_at(search.mesh, eye, search.start.mooring.address, 0, 0, target)
    back.size = 0
    if search.best > 0:
        lead_from_pivot(search, search.best, back)
    else:
        lead_along_beam(search.mesh, eye, beam_into(eye, search.goal.mooring.address), target, back)
    for index in range(back.size - 1, -1, -1):
        add_distinct(ref(answer.points), back.items[index])


@kernel
def stretch_walk(search: Ref[Search], answer: Ref[Answer], start: Point, first: int, end: Point, radius: float) -> bool:
    """Try to write out a walk taut, from the label `first` on, and say whether that was done."""
    view, pegs, label = search.mesh.view, ref(answer.pegs), ref(search.labels.items[first])
    if view.grid.has_costs or view.has_openable or view.disc_count > 0:
        return False
    pegs.size = 0
    add_peg(pegs, start, 0.0)
    while label.pivot and label.hop < 0:
        pivot = label.pivot
        if pivot.kind == AT_CORNER:
            side, inwards = pivot.east * pivot.north * (1 - 2 * label.arm), Vec(-pivot.east, -pivot.north)
            add_peg_near(pegs, view, own_centre(search.mesh, pivot), inwards, radius, side)
        label = ref(search.labels.items[label.parent])
    add_peg(pegs, end, 0.0)
    if not stretch(view, pegs, radius, ref(answer.line), ref(answer.spare_pegs)):
        return False
    for index in range(1, answer.line.size):
        append(Point, ref(answer.points), answer.line.items[index])
    return True


@kernel
def trace_answer(search: Ref[Search], answer: Ref[Answer], radius: float) -> None:
    """Write out the walks from the start to the destination, or none if there is no way."""
    points, labels, start, first, link = ref(answer.points), search.labels.items, search.start, search.best, 0
    points.size, answer.walks.size = 0, 0
    while first >= 0:
        last, end = first, search.goal
        while last > 0 and labels[last].hop < 0:
            last = labels[last].parent
        if last > 0:
            hop = ref(search.mesh.hops.items[labels[last].hop])
            end = Terminus(hop.start, hop.boarding, labels[last].at)
        walk = Walk(points.size, link, False)
        append(Point, points, start.point)
        walk.is_taut = stretch_walk(search, answer, start.point, first, end.point, radius)
        append(Walk, ref(answer.walks), walk)
        if not walk.is_taut:
            add_distinct(points, start.mooring.point)
            if answer.walks.size == 1:
                lead_from_start(search, answer)
            while first != last:
                lead_to_parent(search, first, points)
                first = labels[first].parent
            add_distinct(points, end.mooring.point)
            add_distinct(points, end.point)
        first = labels[last].parent
        if last > 0:
            start, link = Terminus(hop.end, hop.landing, labels[first].at), to_int(hop.link.number)
