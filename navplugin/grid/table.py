"""Keeps track of which shapes each chunk is made of. An edit replaces only the chunks that its shapes really touch."""

from typing import Any, Final

from navplugin.grid.building import OwnedChunk
from navplugin.grid.columns import KEY_ROWS, Lattice, Window, chunk_centres, chunk_key, window_of
from navplugin.grid.draping import deck_of
from navplugin.grid.edit_boxes import note_box, note_sweep
from navplugin.grid.floors import COARSEST, find_levels
from navplugin.grid.obstacles import common_box
from navplugin.grid.seams import DOOR_SEAM_CELLS
from navplugin.grid.shapes import (
    AREA_SHAPE,
    DOOR_SHAPE,
    MARGIN_CELLS,
    OBSTACLE_SHAPE,
    OwnedShape,
    Shape,
    ceiling_of,
    obstacle_shape,
    shape_meets,
    side_of_shape,
)
from navplugin.grid.sides import offset_across, point_of_line
from navplugin.grid.view import Snapshot
from navplugin.layout.baked_tables import ANCHOR_REACH
from navplugin.layout.index import BoxIndex
from navplugin.layout.sampling import Sampling
from navplugin.native.dialect import Long, Readable, Ref, direct, fabs, floor, items_of, kernel, ref
from navplugin.native.geometry import FAR, Box, Vec, boxes_meet, plus, turned, widened
from navplugin.native.sizes import CHUNK, CHUNK_BITS

FLOORED_CELLS: Final = 1.5  # there is a chunk wherever floor comes this near to its columns
DRAPED_CELLS: Final = 2.5  # an area or an obstacle is laid on the grounds whose columns are this near
MOST_PIECES: Final = 65536.0  # of one part
CELL_BYTES: Final = 12
WALL_BYTES: Final = 80  # a wall is repeated in each block that it touches


@kernel
def reach_of_shape(shape: Ref[Shape], lattice: Ref[Lattice]) -> float:
    """Return how far from its columns a shape bears on a chunk. A floor may have a seam, and a door a wider one."""
    if shape.kind == DOOR_SHAPE:
        return (MARGIN_CELLS + DOOR_SEAM_CELLS * COARSEST) * lattice.cell
    return (MARGIN_CELLS + (shape.kind < DOOR_SHAPE)) * lattice.cell


@kernel
def centres_at(lattice: Ref[Lattice], key: Long) -> Box:
    """Return the box round the centres of the columns of the chunk with a `chunk_key`."""
    across: Long = (key + KEY_ROWS // 2) // KEY_ROWS
    return chunk_centres(lattice, across, key - across * KEY_ROWS)


@kernel
def follows_deck(shape: Ref[Shape]) -> bool:
    """Say whether a shape is an area, or an obstacle that blocks more of its own deck than of others."""
    return shape.kind == AREA_SHAPE or shape.solid.highest > shape.solid.high


@kernel
def weight_of(shape: Ref[Shape], cell: float) -> float:
    """Return about how many bytes a shape's cells and walls take."""
    first, doubled = shape.corners[0], 0.0
    for corner in range(shape.corner_count if shape.kind < DOOR_SHAPE else 0):
        doubled += offset_across(side_of_shape(shape, corner), first.x, first.y)
    return floor(fabs(doubled) / (2 * cell * cell) + 0.5) * CELL_BYTES + shape.wall_count * WALL_BYTES


@kernel
def is_limiting(shape: Ref[Shape], headroom: float) -> bool:
    """Say whether a shape is forbidden, or may be too low for an agent that is as tall as the headroom."""
    return shape.is_forbidden or ceiling_of(shape) < headroom


class ChunkTable:
    """A layout's shapes by part, and its chunks by `chunk_key`. Call `put` for each edit, then `update`."""

    lattice: Lattice
    sampling: Sampling
    snapshot: Readable[Snapshot]
    shapes: dict[int, list[Any]]
    floors: BoxIndex
    doors: BoxIndex
    fittings: BoxIndex  # obstacles and areas
    chunks: dict[int, Any]
    reshaped: set[int]  # chunks whose floors or doors have changed,
    refitted: set[int]  # and those whose fittings have
    unsettled: set[int]  # the parts, of doors and of those that follow decks, whose floor may have changed
    dropped: list[Any]  # chunks that have lost their floor
    is_outdated: Readable[bool]  # there has been a `put` since the last `update`
    limiting: Readable[int]  # how many shapes may bar an agent of the usual build
    weight: Readable[float]  # about how many bytes all chunks take once they are built

    def __init__(self, cell: float, origin: float, headroom: float) -> None:
        self.lattice, self.snapshot = Lattice(cell, 1 / cell, origin, headroom), Snapshot(cell, origin, headroom)
        side = 2 * CHUNK * cell
        self.floors, self.doors, self.fittings = BoxIndex(side), BoxIndex(side), BoxIndex(side)
        self.shapes, self.chunks, self.dropped = {}, {}, []
        self.reshaped, self.refitted, self.unsettled = set(), set(), set()

    def holds(self, part: int) -> bool:
        """Say whether a part has shapes."""
        return part in self.shapes

    @direct
    def put(self, part: int, shapes: list[Any], within: tuple[float, float, float, float] | None) -> None:
        """Give a part its shapes, or none. `within`, if given, holds all that differs from those that it had."""
        shape: OwnedShape
        index: BoxIndex
        rank, self.is_outdated = part * MOST_PIECES, True
        for shape in self.shapes.pop(part, ()):
            index = self.index_of(shape)
            index.remove(shape)
            self.outdate(shape, within)
            self.limiting -= is_limiting(ref(shape.data), self.lattice.headroom)
            self.weight -= weight_of(ref(shape.data), self.lattice.cell)
        for shape in shapes:
            box = widened(shape.data.box, reach_of_shape(ref(shape.data), ref(self.lattice)))
            index = self.index_of(shape)
            index.put_box(shape, box, rank)
            self.outdate(shape, within)
            self.limiting += is_limiting(ref(shape.data), self.lattice.headroom)
            rank, self.weight = rank + 1, self.weight + weight_of(ref(shape.data), self.lattice.cell)
            if shape.data.kind == DOOR_SHAPE or follows_deck(ref(shape.data)):
                self.unsettled.add(part)
        if shapes:
            self.shapes[part] = shapes
        else:
            self.unsettled.discard(part)

    def put_obstacle(self, part: int, polygon: Any, z: float, height: float, edited: Any, opened: Any) -> None:
        """Give an obstacle its shape, or with no `Polygon` none. List the boxes that it has swept, and has left."""
        shapes = [obstacle_shape(part, polygon, z, height, self.lattice.headroom)] if polygon else []
        former: OwnedShape = self.shapes[part][0] if part in self.shapes else shapes[0]
        shape: OwnedShape = shapes[0] if shapes else former
        if part in self.shapes:
            note_box(opened, former.data.box)
        note_sweep(edited, former.data.box, shape.data.box)
        self.put(part, shapes, None)

    def tall_near(self, bounds: tuple[float, float, float, float]) -> list[tuple[float, float, float, float]]:
        """Return the bounds of the obstacles in a box that follow their decks, oldest first."""
        shape: OwnedShape
        box, found = Box(*bounds), []
        for shape in self.fittings.near(bounds):
            own = shape.data.box
            if shape.data.kind == OBSTACLE_SHAPE and follows_deck(ref(shape.data)) and boxes_meet(own, box):
                found.append((own.left, own.bottom, own.right, own.top))
        return found

    def update(self) -> list[tuple[int, float]]:
        """Make the snapshot anew. Return the number and the height of each door that may have come or shifted."""
        chunk: OwnedChunk
        heights, changed = self.stand_doors(), []
        for key in self.reshaped:
            self.renew_ground(key)
        self.lay_fittings()
        for key in self.reshaped | self.refitted:
            if key in self.chunks:
                chunk = self.chunks[key]
                chunk = self.chunks[key] = chunk.fitted(self.shapes_at(self.fittings, key))
                changed.append(chunk)
        if changed or self.dropped:
            self.snapshot = self.snapshot.replacing(changed, self.dropped)
        self.reshaped, self.refitted, self.unsettled = set(), set(), set()
        self.dropped, self.is_outdated = [], False
        return heights

    @direct
    def index_of(self, shape: OwnedShape) -> BoxIndex:
        """Return the index for a shape's kind."""
        if shape.data.kind == DOOR_SHAPE:
            return self.doors
        return self.floors if shape.data.kind < DOOR_SHAPE else self.fittings

    @direct
    def keys_near(self, shape: OwnedShape, reach: float, within: tuple[float, float, float, float] | None) -> list[int]:
        """Return the chunks whose columns are within reach of a shape, and of a box if one is given."""
        lattice, keys, found = ref(self.lattice), [], []
        box = Box(*within) if within else shape.data.box
        window: Window = window_of(lattice, widened(box, reach), CHUNK_BITS)
        size = (window.right + 1.0 - window.left) * (window.top + 1.0 - window.bottom)
        if shape.data.kind >= DOOR_SHAPE and size > len(self.chunks):  # it may be far larger than the ship
            keys = list(self.chunks)
        else:
            for across in range(window.left, window.right + 1):
                for up in range(window.bottom, window.top + 1):
                    if shape_meets(ref(shape.data), widened(chunk_centres(lattice, across, up), reach)):
                        found.append(chunk_key(across, up))
        for key in keys:
            if shape_meets(ref(shape.data), widened(centres_at(lattice, key), reach)):
                found.append(key)
        return found

    @direct
    def outdate(self, shape: OwnedShape, within: tuple[float, float, float, float] | None) -> None:
        """Note that a shape has come or gone, and which doors may have stood on it."""
        door: OwnedShape
        keys = self.keys_near(shape, reach_of_shape(ref(shape.data), ref(self.lattice)), within)
        (self.reshaped if shape.data.kind <= DOOR_SHAPE else self.refitted).update(keys)
        reach = self.lattice.cell + ANCHOR_REACH * shape.data.pose.unit  # within which `height_for` may find it
        for index in range(len(keys) if shape.data.kind < DOOR_SHAPE else 0):
            self.doors.look(common_box(centres_at(ref(self.lattice), keys[index]), widened(shape.data.box, reach)))
            while self.doors.found.size:
                door = self.doors.things[self.doors.next_found()]
                if shape_meets(ref(shape.data), widened(door.data.box, reach)):
                    self.unsettled.add(door.data.part)

    @direct
    def shapes_at(self, index: BoxIndex, key: Long) -> list[Any]:
        """Return those of an index's shapes that bear on a chunk, oldest first."""
        shape: OwnedShape
        box, found = centres_at(ref(self.lattice), key), []
        index.look(box)
        while index.found.size:
            shape = index.things[index.next_found()]
            if shape_meets(ref(shape.data), widened(box, reach_of_shape(ref(shape.data), ref(self.lattice)))):
                found.append(shape)
        return found

    def stand_doors(self) -> list[tuple[int, float]]:
        """Stand each door that is new, or near floor that has changed. Return their numbers and heights."""
        door: OwnedShape
        heights = []
        for part in list(self.unsettled):
            door = self.shapes[part][0]
            if door.data.kind == DOOR_SHAPE:
                z: float = self.height_for(door)
                if z != door.data.z:
                    door = door.twin()
                    door.data.z = z
                    self.put(part, [door], None)
                heights.append((door.data.door, z))
        return heights

    @direct
    def height_for(self, door: OwnedShape) -> float:
        """Return the height of the floor that is nearest the one that a door was given, or else that."""
        shape: OwnedShape
        middle, way = point_of_line(side_of_shape(ref(door.data), 0), 0.5), Vec(self.lattice.cell / 2, 0.0)
        wanted, best = door.data.wanted_z, FAR
        for shape in self.floors.near((middle.x, middle.y, middle.x, middle.y)):
            for _ in range(4):
                levels = find_levels(ref(shape.data), plus(middle, way, 1.0), ref(self.sampling))
                for level in items_of(levels):
                    is_tied = fabs(level - wanted) == fabs(best - wanted) and level < best
                    best = level if is_tied or fabs(level - wanted) < fabs(best - wanted) else best
                way = turned(way, Vec(0.0, 1.0))
        return best if best < FAR and fabs(best - wanted) < door.data.z_reach else wanted

    @direct
    def renew_ground(self, key: Long) -> None:
        """Give a chunk a new ground, or drop it if it has no floor."""
        shape: OwnedShape
        former: OwnedChunk
        floors, centres, has_floor = self.shapes_at(self.floors, key), centres_at(ref(self.lattice), key), False
        for shape in floors:
            has_floor = has_floor or shape_meets(ref(shape.data), widened(centres, FLOORED_CELLS * self.lattice.cell))
        if has_floor:
            ground, window = OwnedChunk(), window_of(ref(self.lattice), centres, CHUNK_BITS)
            ground.data.lattice, ground.data.across, ground.data.up = self.lattice, window.left, window.bottom
            ground.make_ground(floors + self.shapes_at(self.doors, key))
            if ground.data.traits.is_uneven and key in self.chunks:
                former = self.chunks[key]
                ground.take_stamps(former.bare())
            self.chunks[key] = ground
        elif key in self.chunks:
            self.dropped.append(self.chunks.pop(key))

    def lay_fittings(self) -> None:
        """Find the deck of each area and tall obstacle that is new, or whose ground is."""
        shape: OwnedShape
        for key in self.reshaped:
            for shape in self.shapes_at(self.fittings, key):
                if follows_deck(ref(shape.data)):
                    self.unsettled.add(shape.data.part)
        for part in list(self.unsettled):
            shape = self.shapes[part][0]
            if shape.data.kind != DOOR_SHAPE:
                keys = sorted(self.keys_near(shape, DRAPED_CELLS * self.lattice.cell, None))
                deck = deck_of(shape, [self.chunks[key].bare() for key in keys if key in self.chunks])
                if deck != (shape.source or b""):
                    self.put(part, [shape.lying_on(deck)], None)
