"""Turns parts into the shapes that chunks are made of."""

import itertools
import math
from array import array
from collections.abc import Iterable
from typing import NamedTuple

from navplugin._kernels import (
    AREA_SHAPE,
    BAKED_SHAPE,
    CORRIDOR_SHAPE,
    DOOR_SHAPE,
    HEADROOM_SHARE,
    ROOM_SHAPE,
    TILES_SHAPE,
    OwnedShape,
)
from navplugin.layout.outlines import Bounds, Slab
from navplugin.layout.parts import (
    Area,
    BakedFloor,
    Corridor,
    Door,
    Part,
    Room,
    TileFloor,
    has_z,
    is_ramp,
    map_of,
    slabs_of,
)


class Scale(NamedTuple):
    """A layout's measures."""

    cell: float
    origin: float  # the centre of column 0 and row 0
    headroom: float


def packed(rows: Iterable[Iterable[float]]) -> bytes:
    """Pack rows of numbers as the doubles that kernels read."""
    return array("d", list(itertools.chain.from_iterable(rows))).tobytes()


def shapes_of(part: Part, age: int, headroom: float, door_number: int) -> list[OwnedShape]:
    """Return the shapes of any part but an obstacle or a lift. Kernels know it by its age."""
    match part:
        case Area():
            return [OwnedShape(AREA_SHAPE, age, part.outline, part.z).costing(part.cost)]
        case Room():
            return [OwnedShape(ROOM_SHAPE, age, part.outline, part.z).under(part.height)] if part.has_floor else []
        case Corridor():
            return [_slab_shape(slab, age, is_ramp(part)).under(part.height) for slab in slabs_of(part)]
        case Door():
            door = OwnedShape(DOOR_SHAPE, age, (part.start, part.end), (part.start[2] + part.end[2]) / 2)
            return [
                door.as_door(door_number, headroom * HEADROOM_SHARE if has_z(part) else math.inf).under(part.height)
            ]
        case TileFloor():
            tiles = map_of(part)
            shape = OwnedShape(TILES_SHAPE, age, Bounds(0, 0, tiles.columns, tiles.rows).corners(), tiles.pose.z)
            return [shape.as_map(*tiles.tile, tiles.pose).of_tiles(tiles.walkable, tiles.columns, tiles.edge_count)]
        case BakedFloor():
            baked = map_of(part)
            shape, cell = OwnedShape(BAKED_SHAPE, age, baked.extent.corners(), baked.pose.z), baked.recipe.cell_size
            return [shape.as_map(cell, cell, baked.pose).of_tables(baked.tables)]
    return []


def _slab_shape(slab: Slab, age: int, climbs: bool) -> OwnedShape:
    starts = [end[:2] for end in slab.ends]
    shape = OwnedShape(CORRIDOR_SHAPE, age, slab.outline, slab.z, slab.slope)
    return shape.as_corridor(climbs, slab.outline[0] in starts, slab.outline[-1] in starts)
