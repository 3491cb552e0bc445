"""Measures the stretches of connected floor, and how much of each is the top of something that stands on another."""

from typing import Final

from navplugin.grid.surfaces import CHUNK_AREA, Grid, surface_at
from navplugin.native.dialect import Array, Ref, allocate, floor, free, kernel, ref, struct, to_int
from navplugin.native.geometry import FAR, Point, Vec
from navplugin.native.sizes import CHUNK
from navplugin.search.components import component_of, find_components
from navplugin.search.graph import Address, Mesh, point_in, region_at
from navplugin.search.mesh import RegionMesh

STRETCH_SAMPLES: Final = 128  # columns that stand for a stretch
GOLDEN_SHARE: Final = 0.6180339887498949  # its multiples spread samples evenly, and never in step with the chunks
ONWARD_HEADROOMS: Final = 0.25  # floor that is this near in height to that of the last column goes on from it
DROP_COLUMNS: Final = 3  # how far beyond an edge the floor below it is looked for
EDGE_COLUMNS: Final = 512  # and how far that edge is


@struct
class Overlook:
    """How many samples of a stretch lie under the open sky, and look down on other floor."""

    samples: int
    roofs: int  # with other floor straight below
    tops: int  # those, and those that have a drop to open floor close by, or on most sides


@kernel
def columns_of_region(mesh: Ref[Mesh], address: Address) -> int:
    """Return how many columns a region has."""
    box = region_at(mesh, address).columns
    return (box.right + 1 - box.left) * (box.top + 1 - box.bottom)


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
def add_overlook(mesh: Ref[Mesh], address: Address, column: int, row: int, counts: Ref[Overlook]) -> None:
    """Count one column of a region."""
    grid, layer = mesh.view.grid, region_at(mesh, address).layer
    chunk, index = grid.chunks[address.chunk], layer * CHUNK_AREA + (row & (CHUNK - 1)) * CHUNK + (column & (CHUNK - 1))
    counts.samples += 1
    if layer + 1 < chunk.layers and chunk.height[index + CHUNK_AREA] < FAR / 2:
        return
    if layer > 0:
        below = mesh.pieces[address.chunk].patch.region_of[index - CHUNK_AREA] - 1
        if below < 0 or component_of(mesh, Address(address.chunk, below)) != component_of(mesh, address):
            counts.roofs, counts.tops = counts.roofs + 1, counts.tops + 1
            return
    drops: int = 0
    nearest: float = FAR
    for side in range(4):
        east: int = 1 - side if side % 2 == 0 else 0
        north: int = 2 - side if side % 2 == 1 else 0
        distance = distance_to_drop(grid, column, row, chunk.height[index], east, north)
        if distance < FAR:
            drops, nearest = drops + 1, min(nearest, distance)
    if drops > 2 or nearest <= grid.lattice.headroom:
        counts.tops += 1


def floor_stretches(mesh: RegionMesh) -> list[tuple[int, int, tuple[float, float, float]]]:
    """Return the columns, the component and a point of each stretch."""
    data = ref(mesh.data)
    find_components(data)
    sizes: Array[int] = allocate(int, data.component_count + 1)
    points: Array[Point] = allocate(Point, data.component_count + 1)
    for chunk in range(data.view.grid.count):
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


def overlook_of(mesh: RegionMesh, component: int, size: int) -> tuple[float, float]:
    """Return the share of a stretch of some columns that is roof, and the share that is any kind of top."""
    data, counts = ref(mesh.data), Overlook(0, 0, 0)
    stride: float = max(1.0, size / (1.0 * STRETCH_SAMPLES))
    passed: int = 0
    wanted: int = 0
    for chunk in range(data.view.grid.count):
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
    return counts.roofs / (1.0 * counts.samples), counts.tops / (1.0 * counts.samples)
