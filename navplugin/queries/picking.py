"""Picks a point of the floor: the nearest to another, or one at random."""

from typing import Final

from navplugin.grid.columns import chunk_centres
from navplugin.grid.raycast import sees
from navplugin.grid.surfaces import chunk_number, on_ground
from navplugin.native.dialect import (
    NULL,
    Array,
    Byte,
    List,
    Ref,
    Unsigned,
    append,
    blank,
    fabs,
    free,
    items_of,
    kernel,
    nogil,
    ref,
    struct,
)
from navplugin.native.geometry import (
    FAR,
    Box,
    Point,
    Vec,
    box_around,
    box_of_both,
    clamp,
    distance_to_box,
    round_down,
    span,
    widened,
)
from navplugin.native.sizes import CHUNK
from navplugin.queries.flood import flood_until
from navplugin.queries.flood_nodes import (
    FINE_STRIDE,
    LINKS_ONWARD,
    LINKS_RETURNING,
    NO_FLOOD_NODE,
    Danger,
    DistanceFlood,
    begin_distance_flood,
    cost_at,
    last_settled,
    locate,
    seed_flood,
)
from navplugin.queries.gliding import glide_along
from navplugin.search.components import component_of, components_from
from navplugin.search.graph import (
    Address,
    Mesh,
    RegionPoint,
    in_columns,
    is_same_region,
    key_of_chunk,
    point_in,
    region_at,
)
from navplugin.search.mesh import OTHER_DECK, RegionMesh
from navplugin.search.portals import nearest_region

MAX_DRAWS: Final = 200  # for one random point. Most draws succeed, so all fail only where there is next to no floor
NEARER_GLIDES: Final = 3


@struct
class Plot:
    """The part of a region that points are drawn from."""

    address: Address
    box: Box
    total: float  # its area, and that of all before it


@kernel
def is_reached(mesh: Ref[Mesh], reached: Array[Byte], address: Address) -> bool:
    """Say whether there is a region, and it is in one of some components; NULL stands for all."""
    return address.chunk >= 0 and (not reached or reached[component_of(mesh, address)] != 0)


@kernel
def nearest_region_point(mesh: Ref[Mesh], reached: Array[Byte], target: Point) -> RegionPoint:
    """Return the nearest column of some components. It starts near the point, and skips chunks that are further off."""
    grid, lattice = mesh.view.grid, ref(mesh.view.grid.lattice)
    best, least, at = RegionPoint(Address(-1, 0), target), FAR, in_columns(lattice, target)
    across = round_down(clamp(at.x / CHUNK, grid.left, grid.left + grid.width - 1))
    first = chunk_number(grid, across, round_down(clamp(at.y / CHUNK, grid.bottom, grid.bottom + grid.depth - 1)))
    for step in range(grid.count):
        chunk = (max(first, 0) + step) % grid.count
        patch = mesh.pieces[chunk].patch
        box = widened(chunk_centres(lattice, patch.left // CHUNK, patch.bottom // CHUNK), lattice.cell)
        for region in range(patch.regions.size if distance_to_box(target, box) <= least else 0):
            address = Address(chunk, region)
            if is_reached(mesh, reached, address):
                p = point_in(mesh, address, at)
                distance = span(p, target) + OTHER_DECK * fabs(p.z - target.z)
                is_first = distance == least and key_of_chunk(mesh, chunk) < key_of_chunk(mesh, best.address.chunk)
                if distance < least or is_first:
                    best, least = RegionPoint(address, p), distance
    return best


@kernel
def nearest_reached(mesh: Ref[Mesh], reached: Array[Byte], target: Point, radius: float) -> RegionPoint:
    """Return the place in some components that is nearest a point, however far that is."""
    best = nearest_region_point(mesh, reached, target)
    for _ in range(NEARER_GLIDES if best.address.chunk >= 0 else 0):  # from the column's centre right up to the wall
        share = min(1.0, 2 * mesh.view.grid.lattice.cell / (span(best.point, target) + 1e-30))
        move = Vec((target.x - best.point.x) * share, (target.y - best.point.y) * share)
        p = glide_along(mesh.view, best.point, move, radius)
        if span(p, target) < span(best.point, target) and is_reached(
            mesh, reached, nearest_region(mesh, p, radius).address
        ):
            best.point = p
    return best


def nearest_spot(
    mesh: RegionMesh,
    target: tuple[float, float, float],
    radius: float,
    start: tuple[float, float, float] | None,
    snaps: bool = True,
) -> tuple[tuple[float, float, float], bool] | None:
    """Return the nearest place to a point that can be reached from a start, if one is given; or None.

    With it comes whether an agent sent to the point would take that place for it. Unless it `snaps`, the floor
    straight above or below the point is no better than any other.
    """
    data, p = ref(mesh.data), Point(*target)
    reached: Array[Byte] = NULL
    if start is not None:
        home = locate(data, Point(*start), radius).address
        if home.chunk < 0:
            return None
        mesh.number_components()
        reached = components_from(data, home)
    located = locate(data, p, radius) if snaps else RegionPoint(Address(-1, 0), p)
    is_there = is_reached(data, reached, located.address)
    if not is_there:
        with nogil:
            located = nearest_reached(data, reached, located.point, radius)
    free(reached)
    return ((located.point.x, located.point.y, located.point.z), is_there) if located.address.chunk >= 0 else None


class PointSampler:
    """Draws points, evenly by area, from the floor that can be reached from a start."""

    mesh: RegionMesh
    flood: DistanceFlood
    plots: List[Plot]
    radius: float
    limit: float
    random: Unsigned

    def __init__(
        self, mesh: RegionMesh, start: tuple[float, float, float], radius: float, limit: float, must_return: bool
    ) -> None:
        """Take the floor within a walk of `limit`; with `must_return`, none that lies beyond a one-way link."""
        data, flood, no_danger = ref(mesh.data), ref(self.flood), blank(Danger)
        self.mesh, self.radius, self.limit = mesh, radius, min(limit, FAR)
        home = locate(data, Point(*start), radius)
        if self.limit >= FAR:
            mesh.number_components()
        with nogil:
            if self.limit < FAR:
                begin_distance_flood(flood, data, FINE_STRIDE, LINKS_RETURNING if must_return else LINKS_ONWARD)
                flood.sight = data.view
                seed_flood(flood, home, 0.0)
                flood_until(flood, ref(no_danger), limit, FAR)
                for address in items_of(flood.regions):
                    self.add_plot(address, self.walked_box(address))
            elif home.address.chunk >= 0:
                reached = components_from(data, home.address)
                for chunk in items_of(data.chunks):
                    for region in range(data.pieces[chunk].patch.regions.size):
                        if is_reached(data, reached, Address(chunk, region)):
                            self.add_plot(Address(chunk, region), Box(-FAR, -FAR, FAR, FAR))
                free(reached)

    @kernel
    def walked_box(self, address: Address) -> Box:
        """Return a box round all of a region that is within the limit."""
        box, index = Box(FAR, FAR, -FAR, -FAR), last_settled(ref(self.flood), address)
        while index != NO_FLOOD_NODE:
            node = ref(self.flood.nodes.items[index])
            box = box_of_both(box, box_around(node.point, node.point, self.limit - node.cost))
            index = node.sibling
        return box

    @kernel
    def add_plot(self, address: Address, within: Box) -> None:
        """Add the part of a region that is in a box."""
        mesh = ref(self.mesh.data)
        low, high = point_in(mesh, address, Vec(-FAR, -FAR)), point_in(mesh, address, Vec(FAR, FAR))
        box = box_around(low, high, mesh.view.grid.lattice.cell / 2)
        box.left, box.bottom = max(box.left, within.left), max(box.bottom, within.bottom)
        box.right, box.top = min(box.right, within.right), min(box.top, within.top)
        if box.left <= box.right and box.bottom <= box.top:
            total = self.plots.items[self.plots.size - 1].total if self.plots.size else 0.0
            append(Plot, ref(self.plots), Plot(address, box, total + (box.right - box.left) * (box.top - box.bottom)))

    @kernel
    def share(self) -> float:
        """Return the next number from 0 to 1 (xorshift)."""
        self.random ^= self.random << 13
        self.random ^= self.random >> 17
        self.random ^= self.random << 5
        return self.random / 4294967296.0

    @kernel
    def any_plot(self) -> Ref[Plot]:
        """Draw a plot, by area."""
        low, high = 0, self.plots.size - 1
        wanted = self.share() * self.plots.items[high].total
        while low < high:
            middle = (low + high) // 2
            if self.plots.items[middle].total < wanted:
                low = middle + 1
            else:
                high = middle
        return ref(self.plots.items[low])

    def work(self) -> int:
        """Return how much work it took to make."""
        return self.flood.work + self.plots.size

    def draw(self, seed: Unsigned) -> tuple[tuple[float, float, float], float] | None:
        """Return a point and what the floor costs there, or None if there is no floor to draw from."""
        mesh, self.random = ref(self.mesh.data), seed | 1
        for _ in range(MAX_DRAWS if self.plots.size else 0):
            plot = self.any_plot()
            x = plot.box.left + self.share() * (plot.box.right - plot.box.left)
            p = Point(x, plot.box.bottom + self.share() * (plot.box.top - plot.box.bottom), 0.0)
            inner = point_in(mesh, plot.address, in_columns(ref(mesh.view.grid.lattice), p))
            p = on_ground(mesh.view.grid, Point(p.x, p.y, inner.z))
            if (
                (self.limit >= FAR or cost_at(ref(self.flood), plot.address, p) <= self.limit)
                and sees(mesh.view, inner, p, self.radius)
                and is_same_region(nearest_region(mesh, p, self.radius).address, plot.address)
            ):
                return (p.x, p.y, p.z), region_at(mesh, plot.address).cost
        return None
