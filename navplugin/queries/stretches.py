"""Measures the stretches of connected floor, and how much of each is the top of something that stands on another."""

from typing import Final

from navplugin.grid.surfaces import CHUNK_AREA, Grid, Surface, chunk_at, chunk_number, surface_at
from navplugin.native.dialect import Array, Ref, allocate, fabs, floor, free, items_of, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, Point, Vec
from navplugin.native.sizes import CHUNK, CHUNK_BITS
from navplugin.search.components import component_of
from navplugin.search.graph import Address, Mesh, point_in, region_at
from navplugin.search.mesh import RegionMesh

STRETCH_SAMPLES: Final = 128  # columns that stand for a stretch
GOLDEN_SHARE: Final = 0.6180339887498949  # its multiples spread samples evenly, and never in step with the chunks
ONWARD_HEADROOMS: Final = 0.25  # floor that is this near in height to that of the last column goes on from it
DROP_COLUMNS: Final = 3  # how far beyond an edge the floor below it is looked for
EDGE_COLUMNS: Final = 512  # and how far that edge is
DIP_HEADROOMS: Final = 0.9  # no part of a roof is lower than this over the floor under it
EAVES_HEADROOMS: Final = 2.5  # how far eaves, or the tops of thick walls, reach out beyond the floor under a roof
INDOOR_HEADROOMS: Final = 0.375  # floor with cover this far all round is in a house, and not just under eaves
EAVES_COLUMNS: Final = 64  # but no further than this


@struct
class Overlook:
    """How many samples of a stretch lie under the open sky and look down on other floor, and how."""

    samples: int
    roofs: int  # with other floor straight below
    eaves: int  # near such a place
    rims: int  # with a drop to open floor close by
    tops: int  # with such a drop on most sides
    is_housed: bool  # a house stands near some sample, at its level
    grounded: int  # of all samples, those at `zero`
    zero: float  # the height of the model's origin
    lowest: float  # of all samples
    lowest_below: float  # of the floor under the roofs


@kernel
def columns_of_region(mesh: Ref[Mesh], address: Address) -> int:
    """Return how many columns a region has."""
    box = region_at(mesh, address).columns
    return (box.right + 1 - box.left) * (box.top + 1 - box.bottom)


@kernel
def eaves_columns(grid: Ref[Grid]) -> int:
    """Return how far round a sample is looked."""
    return to_int(min(EAVES_COLUMNS, EAVES_HEADROOMS * grid.lattice.headroom * grid.lattice.per_cell))


@kernel
def distance_to_drop(grid: Ref[Grid], column: int, row: int, z: float, east: int, north: int) -> float:
    """Return how far a floor goes on in one direction, if it ends in a drop to lower floor; or else FAR."""
    onward = max(ONWARD_HEADROOMS * grid.lattice.headroom, min(grid.lattice.cell, grid.lattice.headroom / 2))
    for gone in range(1, EDGE_COLUMNS):
        surface = surface_at(grid, column + gone * east, row + gone * north, z, onward)
        if surface.chunk:
            z = surface.chunk.height[surface.index]
            continue
        for beyond in range(gone, gone + DROP_COLUMNS):
            surface = surface_at(grid, column + beyond * east, row + beyond * north, z, FAR / 2)
            if surface.chunk:
                return gone * grid.lattice.cell if surface.chunk.height[surface.index] <= z - onward else FAR
        break
    return FAR


@kernel
def stretch_at(mesh: Ref[Mesh], column: int, row: int, index: int) -> int:
    """Return the component of one of a column's surfaces, or 0 if no agent fits there."""
    chunk = chunk_number(mesh.view.grid, column >> CHUNK_BITS, row >> CHUNK_BITS)
    region = mesh.pieces[chunk].patch.region_of[index] - 1
    return component_of(mesh, Address(chunk, region)) if region >= 0 else 0


@kernel
def is_covered_over(surface: Surface) -> bool:
    """Say whether a surface has another over it."""
    above = surface.index + CHUNK_AREA
    return above < surface.chunk.layers * CHUNK_AREA and surface.chunk.height[above] < FAR / 2


@kernel
def level_below(mesh: Ref[Mesh], component: int, column: int, row: int, z: float, within: float) -> float:
    """Return the height of the next floor under a surface of a stretch, if that is of another stretch; or FAR."""
    surface = surface_at(mesh.view.grid, column, row, z, within)
    if not surface.chunk or surface.index < CHUNK_AREA:
        return FAR
    below = surface.index - CHUNK_AREA
    return surface.chunk.height[below] if stretch_at(mesh, column, row, below) != component else FAR


@kernel
def is_in_house(mesh: Ref[Mesh], column: int, row: int, z: float) -> bool:
    """Say whether a column has floor at a height that is well under cover, and is no storey of the floor below."""
    grid, lattice = mesh.view.grid, ref(mesh.view.grid.lattice)
    within, depth = ONWARD_HEADROOMS * lattice.headroom, to_int(INDOOR_HEADROOMS * lattice.headroom * lattice.per_cell)
    for way in range(9):
        surface = surface_at(grid, column + depth * (way % 3 - 1), row + depth * (way // 3 - 1), z, within)
        if not (surface.chunk and is_covered_over(surface)):
            return False
    surface = surface_at(grid, column, row, z, within)
    own = stretch_at(mesh, column, row, surface.index)
    return own > 0 and (surface.index < CHUNK_AREA or stretch_at(mesh, column, row, surface.index - CHUNK_AREA) != own)


@kernel
def is_by_house(mesh: Ref[Mesh], column: int, row: int, z: float) -> bool:
    """Say whether there is such floor near a column, along any of eight ways."""
    for gone in range(1, 1 + eaves_columns(mesh.view.grid)):
        for way in range(9):
            if is_in_house(mesh, column + gone * (way % 3 - 1), row + gone * (way // 3 - 1), z):
                return True
    return False


@kernel
def is_eave(mesh: Ref[Mesh], component: int, column: int, row: int, z: float) -> bool:
    """Say whether a stretch has other floor under it near a column, along any of eight ways."""
    lattice = ref(mesh.view.grid.lattice)
    for gone in range(1, 1 + eaves_columns(mesh.view.grid)):
        within = lattice.headroom / 2 + gone * lattice.cell  # a roof may be pitched
        for way in range(9):
            if (
                level_below(mesh, component, column + gone * (way % 3 - 1), row + gone * (way // 3 - 1), z, within)
                < FAR
            ):
                return True
    return False


@kernel
def add_overlook(mesh: Ref[Mesh], address: Address, column: int, row: int, counts: Ref[Overlook]) -> None:
    """Count one column of a region."""
    grid, layer = mesh.view.grid, region_at(mesh, address).layer
    chunk, index = chunk_at(grid, address.chunk), layer * CHUNK_AREA + row % CHUNK * CHUNK + column % CHUNK
    z, component = chunk.height[index], component_of(mesh, address)
    counts.samples, counts.lowest = counts.samples + 1, min(counts.lowest, z)
    counts.grounded += fabs(z - counts.zero) <= ONWARD_HEADROOMS * grid.lattice.headroom
    counts.is_housed = counts.is_housed or is_by_house(mesh, column, row, z)
    if is_covered_over(Surface(chunk, index)):
        return
    below = level_below(mesh, component, column, row, z, grid.lattice.headroom / 2)
    if below < FAR:
        counts.roofs, counts.lowest_below = counts.roofs + 1, min(counts.lowest_below, below)
        return
    if is_eave(mesh, component, column, row, z):
        counts.eaves += 1
    drops: int = 0
    nearest: float = FAR
    for side in range(4):
        east: int = 1 - side if side % 2 == 0 else 0
        north: int = 2 - side if side % 2 == 1 else 0
        distance = distance_to_drop(grid, column, row, z, east, north)
        if distance < FAR:
            drops, nearest = drops + 1, min(nearest, distance)
    if nearest <= grid.lattice.headroom:
        counts.rims += 1
    elif drops > 2:
        counts.tops += 1


def floor_stretches(mesh: RegionMesh) -> list[tuple[int, int, tuple[float, float, float]]]:
    """Return the columns, the component and a point of each stretch."""
    data = ref(mesh.data)
    mesh.number_components()
    sizes: Array[int] = allocate(int, data.component_count + 1)
    points: Array[Point] = allocate(Point, data.component_count + 1)
    for chunk in items_of(data.chunks):
        for region in range(data.pieces[chunk].patch.regions.size):
            address = Address(chunk, region)
            part = component_of(data, address)
            if sizes[part] == 0:
                points[part] = point_in(data, address, Vec(-FAR, -FAR))
            sizes[part] += columns_of_region(data, address)
    found = []
    for part in range(1, data.component_count + 1):
        found.append((sizes[part], part, (points[part].x, points[part].y, points[part].z)))
    free(sizes)
    free(points)
    return found


def overlook_of(mesh: RegionMesh, component: int, size: int, zero: float) -> tuple[float, float, float, float]:
    """Return the shares of a stretch of some columns that are roofs, eaves, rims and tops.

    Ground that comes down to the level of the floor under it, as hills do to a sheet of water, is no roof. Nor is
    ground that is mostly at `zero`, the height of its model's origin; nor, unless the floor under it is, ground that
    a house stands on. No shape tells a bare field on a basement from a roof.
    """
    data, counts = ref(mesh.data), Overlook(0, 0, 0, 0, 0, False, 0, zero, FAR, FAR)
    stride: float = max(1.0, size / (1.0 * STRETCH_SAMPLES))
    passed: int = 0
    wanted: int = 0
    for chunk in items_of(data.chunks):
        for region in range(data.pieces[chunk].patch.regions.size):
            address = Address(chunk, region)
            if component_of(data, address) != component:
                continue
            box, count = region_at(data, address).columns, columns_of_region(data, address)
            while wanted < passed + count:
                place, width = max(0, wanted - passed), box.right + 1 - box.left
                add_overlook(data, address, box.left + place % width, box.bottom + place // width, ref(counts))
                jitter = counts.samples * GOLDEN_SHARE
                wanted = to_int((counts.samples + jitter - floor(jitter)) * stride)
            passed += count
    headroom = data.view.grid.lattice.headroom
    dips = counts.lowest < counts.lowest_below + DIP_HEADROOMS * headroom
    is_built_on = counts.is_housed and fabs(counts.lowest_below - zero) > ONWARD_HEADROOMS * headroom
    if dips or is_built_on or 2 * counts.grounded > counts.samples:
        counts.roofs, counts.eaves = 0, 0
    each = 1.0 / counts.samples
    return counts.roofs * each, counts.eaves * each, counts.rims * each, counts.tops * each
