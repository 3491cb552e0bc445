"""Joins a search's two ends to the vertices in their sight.

Looking all round is the dearest part of a search that landmarks guide. So each end then looks only where it must,
unless the mesh has a beam index to tell it.
"""

from typing import Final

from navplugin.native.dialect import Ref, allocate, append, fabs, free, kernel, ref, refs_of
from navplugin.native.geometry import FAR, Vec, norm
from navplugin.native.heap import heap_push
from navplugin.search.beam_index import has_beam_index, recall_sights
from navplugin.search.components import connects
from navplugin.search.graph import AT_CORNER, Sight, in_columns, region_at
from navplugin.search.landmarks import find_landmark_bounds, least_from_within, prefetch_distances
from navplugin.search.nodes import (
    Endpoint,
    Search,
    Shortcut,
    enter_frontier,
    link_length,
    node_for,
    offer,
    try_as_answer,
)
from navplugin.search.sight import (
    HEAD_ON,
    WORK_BEAMS,
    Eye,
    RayFan,
    beam_into,
    follow_beam,
    grained,
    look_around,
    look_at,
    open_eye,
    point_at_tilt,
)

SLACK_LENGTH: Final = 1e-6  # columns: rounding
HALF_SHIFT: Final = 3377699720527872.0  # 3 * 2 ** 50: adding this rounds to a half
GLANCE_BEAMS: Final = 7  # in each quadrant: enough of a look from the start to bound its distances from the landmarks
WIDE_BEAMS: Final = 24  # a look of this many is of open ground, where a beam index would be quicker


@kernel
def find_shortcuts(search: Ref[Search]) -> None:
    """List the links that beat a straight walk from the start, which would otherwise make estimates too high."""
    lattice, links, found = ref(search.mesh.view.grid.lattice), ref(search.mesh.links), ref(search.shortcuts)
    least, nearest = allocate(float, links.size), Shortcut(search.start.at, 0.0)
    found.size = 0
    for index in range(links.size):
        least[index] = FAR
    for _ in range(links.size):  # Dijkstra's search over the links alone, as if there were no walls
        chosen = -1
        for index in range(links.size):
            if least[index] >= 0:
                start = in_columns(lattice, links.items[index].source.point)
                walk = norm(start.x - nearest.at.x, start.y - nearest.at.y)
                least[index] = min(least[index], nearest.least + walk + link_length(search, ref(links.items[index])))
                chosen = index if chosen < 0 or least[index] < least[chosen] else chosen
        nearest, least[chosen] = Shortcut(in_columns(lattice, links.items[chosen].target.point), least[chosen]), -1.0
        if nearest.least < norm(nearest.at.x - search.start.at.x, nearest.at.y - search.start.at.y):
            append(Shortcut, found, nearest)
    free(least)


@kernel
def least_along(search: Ref[Search], beam: Ref[RayFan]) -> float:
    """Return the least that a way along one of the destination's beams can take."""
    eye, start = ref(search.goal_eye), search.start.at
    if not beam.portal:
        return 0.0
    a, b = point_at_tilt(eye, beam, beam.low), point_at_tilt(eye, beam, beam.high)
    middle, width = Vec((a.x + b.x) / 2, (a.y + b.y) / 2), fabs(a.x - b.x) + fabs(a.y - b.y)
    rest = norm(start.x - middle.x, start.y - middle.y)
    if search.bounds.landmarks.serial:
        rest = max(rest, least_from_within(search.mesh, ref(search.bounds), beam.address, middle))
    return norm(middle.x - eye.at.x, middle.y - eye.at.y) + rest - width - SLACK_LENGTH


@kernel
def queue_beams(search: Ref[Search]) -> None:
    """Queue those of the destination's beams that wait."""
    for number in range(search.goal_eye.beams.size):
        beam = ref(search.goal_eye.beams.items[number])
        if not beam.is_followed:
            heap_push(ref(search.frontier), least_along(search, beam), -1 - number)


@kernel
def node_seen(search: Ref[Search], eye: Ref[Eye], sight: Ref[Sight]) -> int:
    """Return the node for a sight from one end. Vertices lie on half columns, which undoes the sight's rounding."""
    at = Vec((eye.at.x + sight.dx + HALF_SHIFT) - HALF_SHIFT, (eye.at.y + sight.dy + HALF_SHIFT) - HALF_SHIFT)
    return node_for(search, sight.chunk, sight.index, at)


@kernel
def glance_from_start(search: Ref[Search]) -> None:
    """Note which vertices the start sees. With landmarks few are ever settled, so the far ones can wait until then."""
    mesh, eye, is_guided = search.mesh, ref(search.eye), search.bounds.landmarks.serial != 0
    open_eye(eye, search.start.at, is_guided)
    if has_beam_index(mesh):
        recall_sights(mesh, eye, search.start.nearest.address, search.goal.at)
    else:
        eye.most_beams = GLANCE_BEAMS if is_guided else -1
        look_around(mesh, eye, search.start.nearest.address, 0, 0)
        mesh.beam_index.wide_looks += eye.beams.size >= WIDE_BEAMS
    find_landmark_bounds(mesh, ref(eye.sights), not eye.is_cut_short, ref(search.bounds))
    search.unseen = -1.0 if eye.is_cut_short else FAR
    for number in range(1, search.nodes.size):
        search.nodes.items[number].rest, search.nodes.items[number].to_start = -1.0, search.unseen
    for sight in refs_of(eye.sights):
        if sight.arm != HEAD_ON:
            number = node_seen(search, eye, sight)
            search.nodes.items[number].to_start = sight.length


@kernel
def look_from_start(search: Ref[Search], number: int) -> int:
    """Find out whether a way can go straight on from a node to the start, and return the work that this took."""
    node, eye, start = ref(search.nodes.items[number]), ref(search.eye), ref(search.start)
    dx, dy, beams = node.at.x - start.at.x, node.at.y - start.at.y, eye.work
    node.to_start = FAR
    may_turn = node.vertex.kind != AT_CORNER or dx * dy * node.vertex.east * node.vertex.north <= 0
    if may_turn and node.rest <= grained(region_at(search.mesh, start.nearest.address).cost * norm(dx, dy)):
        open_eye(eye, start.at, False)
        look_at(search.mesh, eye, start.nearest.address, 0, 0, node.at)
        for sight in refs_of(eye.sights):
            if sight.chunk == node.chunk and sight.index == node.index:
                node.to_start = sight.length
        try_as_answer(search, number)
    return (eye.work - beams) // WORK_BEAMS


@kernel
def aim_search(search: Ref[Search], start: Endpoint) -> None:
    """Turn the search towards a start, keeping all that it has settled."""
    mesh, eye, home, goal = search.mesh, ref(search.eye), start.nearest.address, ref(search.goal)
    search.start, search.best, search.best_distance, search.effort = start, -1, FAR, 0
    search.frontier.size, search.shortcuts.size, search.may_be_cut_off = 0, 0, not mesh.component
    if home.chunk < 0 or goal.nearest.address.chunk < 0:
        return
    if mesh.component and not connects(mesh, home, goal.nearest.address):
        return
    if mesh.links.size > 0:
        find_shortcuts(search)
    search.nodes.items[0].rest, search.nodes.items[0].to_start = -1.0, FAR
    open_eye(eye, start.at, False)
    look_at(mesh, eye, home, 0, 0, goal.at)
    if beam_into(eye, goal.nearest.address) >= 0:
        cost = region_at(mesh, home).cost
        search.nodes.items[0].to_start = grained(cost * norm(goal.at.x - start.at.x, goal.at.y - start.at.y))
        if cost == 1 and search.shortcuts.size == 0:
            search.best, search.best_distance = 0, search.nodes.items[0].to_start
            return
    if has_beam_index(mesh):  # which of the destination's sights are offered then depends on the start
        search.nodes.items[0].settled = False
    glance_from_start(search)
    queue_beams(search)
    for number in range(search.nodes.size):
        if search.nodes.items[number].distance < FAR:
            enter_frontier(search, number)


@kernel
def offer_sights(search: Ref[Search], eye: Ref[Eye]) -> None:
    """Offer the way to each vertex that has been seen from the destination."""
    for each in range(eye.sights.size):
        prefetch_distances(search.mesh, ref(eye.sights.items[each]))
    for sight in refs_of(eye.sights):
        offer(search, 0, node_seen(search, eye, sight), sight.length, sight.arm, -1)


@kernel
def leave_goal(search: Ref[Search]) -> None:
    """Look round from the destination: at once, or beam by beam if landmarks can tell which are worth following."""
    mesh, eye, home = search.mesh, ref(search.eye), search.goal.nearest.address
    open_eye(eye, search.goal.at, search.is_exhaustive)
    if has_beam_index(mesh):
        recall_sights(mesh, eye, home, search.start.at)
    elif search.bounds.landmarks.serial:
        look_around(mesh, ref(search.goal_eye), home, 0, 0)
        queue_beams(search)
    else:
        look_around(mesh, eye, home, 0, 0)
    offer_sights(search, eye)


@kernel
def shine_from_goal(search: Ref[Search], number: int, estimate: float) -> int:
    """Follow one of the destination's beams, and those beyond it that promise as much. Return the work that took."""
    eye, known, beams = ref(search.goal_eye), search.goal_eye.beams.size, search.goal_eye.work
    eye.east, eye.north, eye.sights.size = eye.beams.items[number].east, eye.beams.items[number].north, 0
    cost = region_at(search.mesh, search.goal.nearest.address).cost
    follow_beam(search.mesh, eye, number, cost, Vec(FAR, FAR))
    while known < eye.beams.size:
        least = least_along(search, ref(eye.beams.items[known]))
        if least <= estimate:
            follow_beam(search.mesh, eye, known, cost, Vec(FAR, FAR))
        elif least <= search.best_distance:
            heap_push(ref(search.frontier), least, -1 - known)
        known += 1
    offer_sights(search, eye)
    return 1 + (eye.work - beams) // WORK_BEAMS
