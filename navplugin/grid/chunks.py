"""Turns the parts in and around one chunk into its surfaces."""

import itertools
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from navplugin._kernels import OBSTACLE, BuiltChunk, ChunkRaster
from navplugin.grid.walls import HEADROOM_SHARE, Doorway, Floor, Structure, is_ramp, stop_at
from navplugin.layout.outlines import Bounds, Slab, sides
from navplugin.layout.parts import Area, Corridor, Obstacle, Part, Room, Tiles

Key: TypeAlias = tuple[int, int]  # a chunk's coordinates


class Scale(NamedTuple):
    """A layout's measures."""

    cell: float
    origin: float  # the centre of column 0 and row 0
    headroom: float


def packed(rows: Iterable[Iterable[float]]) -> bytes:
    """Pack rows of numbers as the doubles that kernels read."""
    return array("d", list(itertools.chain.from_iterable(rows))).tobytes()


def floors_of(part: Part) -> list[tuple[Floor, Bounds]]:
    """Return a part's pieces of floor, with the bounds of each."""
    if isinstance(part, Tiles):
        return [(Floor(part, part), part._bounds())]
    slabs = (
        part._slabs if isinstance(part, Corridor) else [Slab(part.outline, part.z)] if isinstance(part, Room) else []
    )
    return [(Floor(part, slab), Bounds.around(slab.outline)) for slab in slabs]


def structure_walls(box: Bounds, scale: Scale, floors: Sequence[Floor], doors: Sequence[Doorway]) -> bytes:
    """Return the walls that floors have within a chunk's box."""
    return packed(Structure(floors, doors, scale.cell, scale.headroom).walls_in(box))


def build_chunk(
    key: Key,
    scale: Scale,
    floors: Sequence[Floor],
    walls: Sequence[bytes],
    fittings: Sequence[Part | Doorway],
    costs: Mapping[str, float],
) -> BuiltChunk:
    """Build a chunk.

    Args:
        key: Which one.
        scale: The layout's.
        floors: Those that touch it.
        walls: From `structure_walls`, for it and its neighbours.
        fittings: The obstacles, areas and doors within the clearance's reach.
        costs: What some areas cost, by name, in place of their own.
    """
    raster, headroom, walls = ChunkRaster(*key, *scale), scale.headroom, list(walls)
    corridors = []
    for part, shape in floors:
        if isinstance(shape, Tiles):
            raster.add_tiles(shape._walkable, shape.columns, shape.tile_size)
        elif isinstance(part, Room):
            raster.add_floor(packed(shape.outline), shape.z, *shape.slope)
        else:
            corridors.append(shape)
    for part, shape in floors:
        if is_ramp(part) and isinstance(shape, Slab):
            raster.cut_well(packed(shape.outline), shape.z, *shape.slope)
    for slab in corridors:
        raster.add_floor(packed(slab.outline), slab.z, *slab.slope)
    raster.settle()
    for fitting in fittings:
        if isinstance(fitting, Obstacle):
            low = fitting.z - headroom * HEADROOM_SHARE
            high = fitting.z + min(fitting.height, headroom) * HEADROOM_SHARE
            raster.cover(packed(fitting.outline), low, high)
            walls.append(packed((*side, low, high, OBSTACLE) for side in sides(fitting.outline)))
        elif isinstance(fitting, Area):
            cost = costs.get(fitting.name, fitting.cost)
            raster.price(packed(fitting.outline), fitting.z - headroom / 2, fitting.z + headroom / 2, cost)
        elif isinstance(fitting, Doorway):
            walls.append(packed([(*fitting.line, *stop_at(fitting.z, headroom, fitting.number))]))
    return raster.finish(b"".join(walls))
