"""Turns the parts in and around one chunk into its surfaces."""

import itertools
import math
import struct
from array import array
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from navplugin._kernels import CHUNK, BuiltChunk, ChunkRaster, tile_walls
from navplugin.grid.ceilings import ceiling_walls
from navplugin.grid.floors import Doorway, Floor, Terrain, frame_of
from navplugin.grid.obstacles import Solid
from navplugin.grid.seams import with_seams
from navplugin.grid.walls import Structure, stop_at
from navplugin.layout.motion import AT_REST
from navplugin.layout.outlines import Bounds, Slab
from navplugin.layout.parts import (
    Area,
    BakedFloor,
    Corridor,
    Obstacle,
    Part,
    Room,
    TileFloor,
    bounds_of,
    is_ramp,
    map_of,
    slabs_of,
)
from navplugin.layout.tiles import TileMap

Key: TypeAlias = tuple[int, int]  # a chunk's coordinates

AROUND = tuple(itertools.product((-1, 0, 1), repeat=2))  # a chunk and its neighbours
WALL_ROW = struct.Struct("8d")  # a line, and its `Stop`


class Laid(NamedTuple):
    """How an area or an obstacle lies on the uneven floor of one chunk."""

    deck: bytes  # a `Drape`'s levels, or none
    walls: bytes


class Scale(NamedTuple):
    """A layout's measures."""

    cell: float
    origin: float  # the centre of column 0 and row 0
    headroom: float

    def window(self, bounds: Bounds) -> tuple[range, range]:
        """Return the chunk coordinates that a box touches."""
        left, bottom, right, top = (math.floor((each - self.origin) / self.cell + 0.5) // CHUNK for each in bounds)
        return range(left, right + 1), range(bottom, top + 1)

    def box(self, key: Key) -> Bounds:
        """Return the ground that a chunk covers."""
        left, bottom = (self.origin + (each * CHUNK - 0.5) * self.cell for each in key)
        return Bounds(left, bottom, left + CHUNK * self.cell, bottom + CHUNK * self.cell)


def packed(rows: Iterable[Iterable[float]]) -> bytes:
    """Pack rows of numbers as the doubles that kernels read."""
    return array("d", list(itertools.chain.from_iterable(rows))).tobytes()


def floors_of(part: Part) -> list[tuple[Floor, Bounds]]:
    """Return a part's pieces of floor, with the bounds of each."""
    if isinstance(part, TileFloor | BakedFloor):
        return [(Floor(part, Terrain(map_of(part)) if isinstance(part, BakedFloor) else map_of(part)), bounds_of(part))]
    slabs = (
        slabs_of(part) if isinstance(part, Corridor) else [Slab(part.outline, part.z)] if isinstance(part, Room) else []
    )
    return [(Floor(part, slab), Bounds.around(slab.outline)) for slab in slabs]


def structure_walls(box: Bounds, scale: Scale, floors: Sequence[Floor], doors: Sequence[Doorway]) -> bytes:
    """Return the walls that floors have within a chunk's box."""
    shape = floors[0].shape if len(floors) == 1 else None
    if isinstance(shape, TileMap) and shape.pose == AT_REST:
        return tile_walls(shape.walkable, shape.columns, shape.tile_size, box, stop_at(0.0, scale.headroom))
    structure = Structure(with_seams(floors, doors, scale.cell, scale.headroom), doors, scale.cell, scale.headroom)
    walls = list(structure.walls_in(box))
    return packed([*walls, *ceiling_walls(structure, box, walls)])


def differing_walls(first: bytes, second: bytes) -> list[Bounds]:
    """Return the bounds of each wall that only one of two results of `structure_walls` has."""
    if first == second:
        return []
    rows = set(WALL_ROW.iter_unpack(first)) ^ set(WALL_ROW.iter_unpack(second))
    return [Bounds.around([row[:2], row[2:4]]) for row in rows]


def paint_tiles(raster: ChunkRaster, tiles: TileMap) -> None:
    """Paint a tile map."""
    raster.add_tiles(tiles.walkable, tiles.columns, frame_of(tiles.pose, tiles.tile_size))


def paint_floors(raster: ChunkRaster, columns: Bounds, floors: Sequence[Floor]) -> None:
    """Paint floors in the order that lets each corridor cut away what `cuts_away` says that it does."""
    corridors = [(part, shape) for part, shape in floors if isinstance(part, Corridor) and isinstance(shape, Slab)]
    terrains = [shape for _, shape in floors if isinstance(shape, Terrain)]
    for terrain in terrains:
        raster.add_baked(terrain.sampler(columns), frame_of(terrain.pose, terrain.cell))
    for _, slab in corridors if terrains else ():
        raster.cut_well(packed(slab.outline), slab.z, *slab.slope)
    for part, shape in floors:
        if isinstance(shape, TileMap):
            paint_tiles(raster, shape)
        elif isinstance(part, Room) and isinstance(shape, Slab):
            raster.add_floor(packed(shape.outline), shape.z, *shape.slope)
    for part, slab in corridors:
        if is_ramp(part):
            raster.cut_well(packed(slab.outline), slab.z, *slab.slope)
    for _, slab in corridors:
        raster.add_floor(packed(slab.outline), slab.z, *slab.slope)


def build_chunk(
    key: Key,
    scale: Scale,
    floors: Sequence[Floor],
    walls: Sequence[bytes],
    fittings: Sequence[Part | Doorway],
    laid: Mapping[Part, Mapping[Key, Laid]],
    costs: Mapping[str, float],
) -> BuiltChunk:
    """Build a chunk.

    Args:
        key: Which one.
        scale: The layout's.
        floors: Those that touch it.
        walls: From `structure_walls`, for it and its neighbours.
        fittings: The obstacles, areas and doors within the clearance's reach.
        laid: How those of them that are on uneven floor lie there.
        costs: What some areas cost, by name, in place of their own.
    """
    raster, headroom, walls = ChunkRaster(*key, *scale), scale.headroom, list(walls)
    if len(floors) == 1 and isinstance(shape := floors[0].shape, TileMap):
        paint_tiles(raster, shape)
    else:
        doors = [fitting for fitting in fittings if isinstance(fitting, Doorway)]
        left, bottom = (scale.origin + each * CHUNK * scale.cell for each in key)
        columns = Bounds(left, bottom, left + (CHUNK - 1) * scale.cell, bottom + (CHUNK - 1) * scale.cell)
        paint_floors(raster, columns, with_seams(floors, doors, scale.cell, headroom))
    raster.settle()
    for fitting in fittings:
        if isinstance(fitting, Doorway):
            walls.append(packed([(*fitting.line, *stop_at(fitting.z, headroom, fitting.number))]))
            continue
        pieces = laid.get(fitting, {})
        deck = pieces[key].deck if key in pieces else b""
        if isinstance(fitting, Obstacle):
            solid = Solid.of(fitting, headroom)
            raster.cover(packed(fitting.outline), solid.low, solid.high, deck)
            if pieces:
                walls += [pieces[near].walls for i, j in AROUND if (near := (key[0] + i, key[1] + j)) in pieces]
            else:
                walls.append(packed(solid.level_walls()))
        elif isinstance(fitting, Area):
            cost = costs.get(fitting.name, fitting.cost)
            raster.price(packed(fitting.outline), fitting.z - headroom / 2, fitting.z + headroom / 2, deck, cost)
    return raster.finish(b"".join(walls))
