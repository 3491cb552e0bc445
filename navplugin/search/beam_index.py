"""An index of the vertices that see into each region, which tells what a point sees without a look.

Sight is mutual. So once each vertex's beams are filed by the regions that they enter, a point sees the vertices whose
beams fall on it. That is one pass over a list, where a look across open ground wanders through hundreds of regions.
Any edit can change what is seen far away, so an index serves one mesh, and is only made for one that lasts.
Of the corners in sight, those that no way to the far end could bend round are left out.
"""

from typing import Final

from navplugin.native.dialect import (
    Array,
    List,
    Ref,
    allocate,
    append,
    fabs,
    free,
    kernel,
    ref,
    refs_of,
    release,
    resize,
)
from navplugin.native.geometry import FAR, TINY, Vec, norm
from navplugin.native.heap import Entry
from navplugin.search.components import find_components
from navplugin.search.graph import AT_CORNER, Address, BeamIndex, FiledBeam, Mesh, Sight, Vertex, region_at, vertex_at
from navplugin.search.lineage import Waiters
from navplugin.search.sight import WORK_BEAMS, Eye, RayFan, grained, look_along
from navplugin.search.visibility_cache import SPARE_SPREAD, renew_cache, tilt_from_wall, trim_cache

MAX_FILED: Final = 1000000  # some 40 MB; a mesh that has more goes without
FILING_WORK: Final = 2  # a beam that is filed counts as this many that are only followed
FILED_PER_BEAM: Final = 32  # reading this many takes as long as following one beam
NO_TILT: Final = 2.0  # more than any
EDGE_ANGLE: Final = 2e-6  # a point this near a beam's edge is judged by a look, so that the two agree to the bit


@kernel
def diamond_angle(dx: float, dy: float) -> float:
    """Return a number that grows by 1 with each quarter turn: from -1 due south, by the east, to 3."""
    slope = dy / (fabs(dx) + fabs(dy) + TINY)
    return slope + (dx < 0) * (2 - 2 * slope)


@kernel
def beams_in(mesh: Ref[Mesh], address: Address) -> Ref[List[FiledBeam]]:
    """Return a region's part of the index."""
    return ref(mesh.beam_index.lists.items[mesh.first_region[address.chunk] + address.region])


@kernel
def file_beam(mesh: Ref[Mesh], beam: Ref[RayFan], at: Vec, made: FiledBeam) -> None:
    """File a beam from a vertex, joined to any of the same look that it lies beside."""
    filed, columns = beams_in(mesh, beam.address), region_at(mesh, beam.address).columns
    one = diamond_angle((1 - beam.low + TINY) * beam.east, beam.low * beam.north)  # from the west, due south is 3
    other = diamond_angle((1 - beam.high + TINY) * beam.east, beam.high * beam.north)
    made.x, made.y, made.low, made.high = at.x - columns.left, at.y - columns.bottom, min(one, other), max(one, other)
    while filed.size > 0:
        last = filed.items[filed.size - 1]
        if last.way != made.way or last.chunk != made.chunk or (last.high != made.low and last.low != made.high):
            break
        made.low, made.high = min(made.low, last.low), max(made.high, last.high)
        filed.size, mesh.beam_index.count = filed.size - 1, mesh.beam_index.count - 1
    append(FiledBeam, filed, made)
    mesh.beam_index.count += 1


@kernel
def least_onward(vertex: Ref[Vertex], arm: int) -> float:
    """Return how far round one of its arms a way through a vertex must be able to go, to get to any other."""
    cache = ref(vertex.caches[arm])
    if vertex.kind != AT_CORNER:
        return 0.0
    return tilt_from_wall(arm, cache.sights[0].dx, cache.sights[0].dy) if cache.onward > 0 else NO_TILT


@kernel
def file_vertex(mesh: Ref[Mesh], eyes: Array[Eye], chunk: int, index: int) -> None:
    """Look from a vertex, with an eye for each arm, and file its beams. Its visibility caches keep what it saw."""
    vertex = vertex_at(mesh, chunk, index)
    arms: int = 2 if vertex.kind == AT_CORNER else 1
    for arm in range(arms):
        renew_cache(mesh, ref(eyes[arm]), vertex, arm, 1.0, True)
    for arm in range(arms):
        made = FiledBeam(0.0, 0.0, 0.0, 0.0, least_onward(vertex, 1 - arm), chunk, 2 * index + arm)
        for beam in refs_of(eyes[arm].beams):
            file_beam(mesh, beam, vertex.at, made)
    for arm in range(arms):
        trim_cache(ref(eyes[arm]), ref(vertex.caches[arm]))


@kernel
def index_beams(mesh: Ref[Mesh], waiters: Ref[Waiters], budget: int) -> int:
    """Work on a mesh's index, and return what is left of the budget."""
    index, eyes = ref(mesh.beam_index), allocate(Eye, 2)
    if index.lists.size == 0:
        find_components(mesh)
        resize(List[FiledBeam], ref(index.lists), mesh.region_count)
    while budget > 0 and not index.is_finished:
        if index.vertex < mesh.pieces[index.chunk].joins.vertices.size:
            eyes[0].work, eyes[1].work = 0, 0
            file_vertex(mesh, eyes, index.chunk, index.vertex)
            index.vertex += 1
            budget = 0 if waiters.count > 0 else budget - 2 - FILING_WORK * (eyes[0].work + eyes[1].work) // WORK_BEAMS
        else:
            index.chunk, index.vertex = index.chunk + 1, 0
        index.is_finished = index.chunk == mesh.view.grid.count
        if index.count > MAX_FILED or eyes[0].is_frugal:
            index.is_finished = True
            release(BeamIndex, index)
    release(Eye, ref(eyes[0]))
    release(Eye, ref(eyes[1]))
    free(eyes)
    return budget


@kernel
def has_beam_index(mesh: Ref[Mesh]) -> bool:
    """Say whether a mesh's index can be used."""
    return mesh.beam_index.is_finished and mesh.beam_index.lists.size > 0


@kernel
def find_beams_on(filed: Ref[List[FiledBeam]], at: Vec, hits: Ref[List[Entry]]) -> None:
    """List the beams that fall on a point, keyed by how far it is outside them."""
    count: int = 0
    resize(Entry, hits, filed.size)
    for number in range(filed.size):  # with no branch, since none could be foreseen
        beam = ref(filed.items[number])
        off_middle = fabs(diamond_angle(at.x - beam.x, at.y - beam.y) - 0.5 * beam.low - 0.5 * beam.high)
        outside = 2 - fabs(2 - off_middle) + 0.5 * beam.low - 0.5 * beam.high
        hits.items[count] = Entry(outside, number)
        count += outside < EDGE_ANGLE
    hits.size = count


@kernel
def leads_on(beam: Ref[FiledBeam], at: Vec, far_end: Vec) -> bool:
    """Say whether a way from a point could bend round a beam's vertex, to another vertex or to its far end."""
    came, onward = Vec(beam.x - at.x, beam.y - at.y), Vec(far_end.x - beam.x, far_end.y - beam.y)
    arm: int = 1 - beam.way % 2
    reach = tilt_from_wall(arm, came.x, came.y) + SPARE_SPREAD
    is_ahead: bool = min(came.x * onward.x, came.y * onward.y) >= 0
    return (beam.onward <= reach) | (is_ahead & (tilt_from_wall(arm, onward.x, onward.y) <= reach))


@kernel
def recall_sights(mesh: Ref[Mesh], eye: Ref[Eye], home: Address, far_end: Vec) -> None:
    """Add those of the sights of `look_around` that a way to a far end could use. They name no beams."""
    filed, region, hits = beams_in(mesh, home), region_at(mesh, home), ref(eye.sorting)
    origin = Vec(region.columns.left, region.columns.bottom)
    at, far_end = Vec(eye.at.x - origin.x, eye.at.y - origin.y), Vec(far_end.x - origin.x, far_end.y - origin.y)
    find_beams_on(filed, at, hits)
    count: int = 0
    for each in range(hits.size):
        hit = hits.items[each]
        hits.items[count] = hit
        count += (hit.key >= -EDGE_ANGLE) | leads_on(ref(filed.items[hit.item]), at, far_end)
    for each in range(count):
        beam: Ref[FiledBeam] = ref(filed.items[hits.items[each].item])
        vertex = Vec(origin.x + beam.x, origin.y + beam.y)
        if hits.items[each].key < -EDGE_ANGLE:
            dx, dy = vertex.x - eye.at.x, vertex.y - eye.at.y
            length = grained(region.cost * norm(dx, dy))
            append(Sight, ref(eye.sights), Sight(beam.chunk, beam.way // 2, beam.way % 2, -1, dx, dy, length))
        else:  # all along the line, since further on it may slip between two corners that no beam gets through
            look_along(mesh, eye, home, 0, 0, vertex, Vec(FAR, FAR))
    hits.size, eye.work = 0, eye.work + filed.size // FILED_PER_BEAM
