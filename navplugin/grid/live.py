"""Keeps a grid up to date with its layout, rebuilding only the chunks that an edit touches."""

import itertools
import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from navplugin._kernels import (
    CHUNK,
    CLEARANCE_CELLS,
    DOOR_BARRED,
    DOOR_OPEN,
    DOOR_OPENABLE,
    OBSTACLE,
    BuiltChunk,
    ChunkRaster,
    GridView,
    Snapshot,
)
from navplugin.grid.walls import DOOR_REACH_CELLS, HEADROOM_SHARE, Doorway, Floor, Structure, is_ramp, stop_at
from navplugin.layout.layout import Layout
from navplugin.layout.outlines import Bounds, Line, Slab, sides
from navplugin.layout.parts import Area, Corridor, Door, Obstacle, Part, Room, Tiles

Key: TypeAlias = tuple[int, int]  # a chunk's coordinates
Box: TypeAlias = tuple[float, float, float, float]  # bounds, as kernels take them


@dataclass
class Changes:
    """Where the layout has changed."""

    everywhere: list[Box] = field(default_factory=list)
    opened: list[Box] = field(default_factory=list)  # those that may offer a better way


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


def line_of(door: Door) -> Line:
    """Return a door's line, seen from above."""
    return (*door.start[:2], *door.end[:2])


class LiveGrid:
    """A layout's grid. Edits pile up until `update`, which makes a new numbered snapshot of them."""

    def __init__(self, layout: Layout) -> None:
        self.number = 0
        self.doors: list[Door | None] = []  # by the number that kernels know them by
        self._cell, self._origin, self._headroom = layout.cell_size, layout._origin, layout.headroom
        self._floors: defaultdict[Key, list[Floor]] = defaultdict(list)
        self._fittings: dict[Part, Bounds] = {}  # doors, obstacles and areas, with the reach of each
        self._door_heights: dict[Door, float] = {}
        self._walls: dict[Key, bytes] = {}  # of the structure alone, so that moving a crate does not redo them
        self._chunks: dict[Key, BuiltChunk] = {}
        self._edited: list[Bounds] = []
        self._restructured: list[Bounds] = []
        self._changes: Changes | None = Changes()
        self._views: dict[frozenset[str], GridView] = {}
        self._snapshot = Snapshot([], self._cell, self._origin, self._headroom)
        self._door_lines = b""
        for name in layout:
            self.part_changed(layout[name], True)
        layout._watchers.add(self)

    def part_changed(self, part: Part, present: bool) -> None:
        """Note that a part was added or removed."""
        self._note(part, opens=not (present and isinstance(part, Obstacle)))
        floors = floors_of(part)
        for floor, bounds in floors:
            for key in self._keys_in(bounds.widened(self._cell)):
                others = [each for each in self._floors[key] if present or each.part is not part]
                self._floors[key] = [*others, floor] if present else others
                if not self._floors[key]:
                    del self._floors[key]
            self._restructured.append(bounds)
        if not floors:
            (self._restructured if isinstance(part, Door) else self._edited).append(part._bounds().widened(self._cell))
            if present:
                self._fittings[part] = part._bounds().widened((CLEARANCE_CELLS + 1) * self._cell)
            else:
                del self._fittings[part]
        if isinstance(part, Door):
            if present and None not in self.doors:
                self.doors.append(None)
            self.doors[self.doors.index(None if present else part)] = part if present else None

    def door_changed(self, door: Door) -> None:
        """Note that a door was opened or shut."""
        self._note(door, opens=door.is_open)

    def update(self) -> Changes | None:
        """Take in the edits since the last update, and return where they were; or None if there were none."""
        changes = self._changes
        if changes is not None:
            if self._restructured or self._edited:
                self._rebuild()
            self._changes, self._views = None, {}
            self.number += 1
        return changes

    def view(self, keys: frozenset[str] = frozenset()) -> GridView:
        """Return the latest snapshot as the holder of some keys meets it. There must be no edits since `update`."""
        if keys not in self._views:
            states = bytes(
                DOOR_OPEN if door is None or door.is_open else DOOR_OPENABLE if door.keys & keys else DOOR_BARRED
                for door in self.doors
            )
            alike = [view for view in self._views.values() if view.door_states == states]
            self._views[keys] = alike[0] if alike else GridView(self._snapshot, self.number, self._door_lines, states)
        return self._views[keys]

    def _note(self, part: Part, *, opens: bool) -> None:
        bounds = part._bounds().widened(DOOR_REACH_CELLS * self._cell if isinstance(part, Door) else 0)
        self._changes = self._changes or Changes()
        self._changes.everywhere.append(bounds)
        if opens:
            self._changes.opened.append(bounds)

    def _chunk_of(self, coordinate: float) -> int:
        return math.floor((coordinate - self._origin) / self._cell + 0.5) // CHUNK

    def _window(self, bounds: Bounds) -> tuple[range, range]:
        """Return the chunk coordinates that a box touches."""
        left, bottom, right, top = map(self._chunk_of, bounds)
        return range(left, right + 1), range(bottom, top + 1)

    def _keys_in(self, bounds: Bounds) -> Iterator[Key]:
        return itertools.product(*self._window(bounds))

    def _keys_near(self, boxes: Iterable[Bounds], margin: float) -> set[Key]:
        """Return the chunks near some boxes that have floor, or had it."""
        found: set[Key] = set()
        for bounds in boxes:
            across, up = self._window(bounds.widened(margin))
            if len(across) * len(up) <= len(self._floors):
                keys: Iterable[Key] = itertools.product(across, up)
            else:  # an obstacle may be far larger than the ship
                keys = (key for key in (*self._floors, *self._chunks) if key[0] in across and key[1] in up)
            found.update(key for key in keys if key in self._floors or key in self._chunks)
        return found

    def _box(self, key: Key) -> Bounds:
        left, bottom = (self._origin + (each * CHUNK - 0.5) * self._cell for each in key)
        return Bounds(left, bottom, left + CHUNK * self._cell, bottom + CHUNK * self._cell)

    def _fittings_at(self, key: Key) -> list[Part]:
        box = self._box(key)
        return [
            part
            for part, (left, bottom, right, top) in self._fittings.items()
            if left <= box.right and box.left <= right and bottom <= box.top and box.bottom <= top
        ]

    def _doorway(self, door: Door) -> Doorway:
        return Doorway(line_of(door), self._door_heights[door], self.doors.index(door))

    def _rebuild(self) -> None:
        if self._restructured:
            self._place_doors()
        for key in self._keys_near(self._restructured, self._cell):
            doors = [self._doorway(part) for part in self._fittings_at(key) if isinstance(part, Door)]
            structure = Structure(self._floors.get(key, []), doors, self._cell, self._headroom)
            self._walls[key] = packed(structure.walls_in(self._box(key)))
        for key in self._keys_near(self._restructured + self._edited, (CLEARANCE_CELLS + 1) * self._cell):
            if key in self._floors:
                self._chunks[key] = self._build(key)
            else:
                del self._chunks[key], self._walls[key]
        self._edited, self._restructured = [], []
        chunks = [self._chunks[key] for key in sorted(self._chunks)]
        self._snapshot = Snapshot(chunks, self._cell, self._origin, self._headroom)

    def _place_doors(self) -> None:
        """Stand each door on the floor nearest the height that it was given, and never on another deck."""
        heights, changed = {}, self._keys_near(self._restructured, self._cell)
        for door in filter(None, self.doors):
            x, y, z = ((a + b) / 2 for a, b in zip(door.start, door.end, strict=True))
            key, known = (self._chunk_of(x), self._chunk_of(y)), self._door_heights.get(door)
            if known is not None and key not in changed:
                heights[door] = known
                continue
            floors, near = self._floors.get(key, []), self._cell / 2
            around = [(x + near, y), (x - near, y), (x, y + near), (x, y - near)]
            levels = [level for floor in floors for spot in around if (level := floor.height_at(*spot)) is not None]
            levels = [level for level in levels if not door._has_z or abs(level - z) < self._headroom * HEADROOM_SHARE]
            heights[door] = min([(abs(level - z), level) for level in levels], default=(0, z))[1]
            if heights[door] != known:
                self._restructured.append(door._bounds().widened(self._cell))
                self._note(door, opens=True)
        self._door_heights = heights
        self._door_lines = packed(
            (*line_of(door), heights[door], door.open_time) if door else (0, 0, 0, 0, math.inf, 0)
            for door in self.doors
        )

    def _build(self, key: Key) -> BuiltChunk:
        raster, headroom = ChunkRaster(*key, self._cell, self._origin, self._headroom), self._headroom
        corridors = []
        for part, shape in self._floors[key]:
            if isinstance(shape, Tiles):
                raster.add_tiles(shape._walkable, shape.columns, shape.tile_size)
            elif isinstance(part, Room):
                raster.add_floor(packed(shape.outline), shape.z, *shape.slope)
            else:
                corridors.append(shape)
        for part, shape in self._floors[key]:
            if is_ramp(part) and isinstance(shape, Slab):
                raster.cut_well(packed(shape.outline), shape.z, *shape.slope)
        for slab in corridors:
            raster.add_floor(packed(slab.outline), slab.z, *slab.slope)
        raster.settle()
        walls = [self._walls.get((key[0] + i, key[1] + j), b"") for i in (-1, 0, 1) for j in (-1, 0, 1)]
        for part in self._fittings_at(key):
            if isinstance(part, Obstacle):
                low, high = part.z - headroom * HEADROOM_SHARE, part.z + min(part.height, headroom) * HEADROOM_SHARE
                raster.cover(packed(part.outline), low, high)
                walls.append(packed((*side, low, high, OBSTACLE) for side in sides(part.outline)))
            elif isinstance(part, Area):
                raster.price(packed(part.outline), part.z - headroom / 2, part.z + headroom / 2, part.cost)
            elif isinstance(part, Door):
                line, z, number = self._doorway(part)
                walls.append(packed([(*line, *stop_at(z, headroom, number))]))
        return raster.finish(b"".join(walls))
