"""Keeps a grid up to date with its layout, rebuilding only the chunks that an edit touches."""

import bisect
import functools
import itertools
import math
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from navplugin._kernels import (
    BYTES_PER_CHECK,
    CHUNKS_PER_CHECK,
    CLEARANCE_CELLS,
    DOOR_BARRED,
    DOOR_OPEN,
    DOOR_OPENABLE,
    BuiltChunk,
    GridView,
    Snapshot,
)
from navplugin.grid.chunks import (
    AROUND,
    Key,
    Laid,
    Scale,
    build_chunk,
    differing_walls,
    floors_of,
    packed,
    structure_walls,
)
from navplugin.grid.dirty import DirtyBoxes
from navplugin.grid.floors import Doorway, Floor
from navplugin.grid.numbering import Numbering
from navplugin.grid.slopes import Site, laid_on
from navplugin.grid.walls import DOOR_REACH_CELLS, HEADROOM_SHARE
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.memory import check_memory, memory_for
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Bounds, Line
from navplugin.layout.parts import (
    Area,
    BakedFloor,
    Door,
    Flooring,
    Link,
    Module,
    Obstacle,
    Part,
    Room,
    Switched,
    admits,
    bounds_of,
    has_z,
    is_ramp,
    levels_at,
)

Costs = tuple[tuple[str, float], ...]  # by the names of areas

FITTINGS = (Door, Obstacle, Area)
CHUNK_BYTES = 12 * 1024  # the least that one takes
MAX_NOTED = 256  # boxes of changes that have not been taken; more are kept as the one box round them all
MAX_KEPT = 256  # views, and sets of chunks for other costs; any beyond are made again when they are next asked for


class QueryFilter(NamedTuple):
    """What makes one agent's view of the grid differ from another's."""

    keys: frozenset[str] = frozenset()
    costs: Costs = ()


PLAIN = QueryFilter()


@dataclass
class Changes:
    """How the layout has changed."""

    everywhere: list[Bounds] = field(default_factory=list)
    opened: list[Bounds] = field(default_factory=list)  # those that may offer a better way
    links: bool = False
    rooms: bool = False
    floor_moves: list[FloorMove] = field(default_factory=list)


class GridNumbers(NamedTuple):
    """The numbers by which kernels know a grid, its doors and its links."""

    snapshot: int
    doors: list[Door | None]
    links: dict[Link, int]  # also those that have been removed, while anything still holds them
    last_link: int


def may_open(part: Part, present: bool) -> bool:
    """Say whether adding or removing a part can offer a better way than an agent has. A new area can: round it."""
    return not isinstance(part, Obstacle if present else Link)


def line_of(door: Door) -> Line:
    """Return a door's line, seen from above."""
    return (*door.start[:2], *door.end[:2])


def door_state(door: Door | None, keys: frozenset[str]) -> int:
    """Return what a door, or a vacant number, is to the holder of some keys."""
    return DOOR_OPEN if door is None or door.is_open else DOOR_OPENABLE if door.keys & keys else DOOR_BARRED


class LiveGrid:
    """A layout's grid. Edits pile up until a view is asked for, which makes a new numbered snapshot of them."""

    def __init__(self, layout: Layout, is_inhabited: Callable[[], bool] = lambda: True) -> None:
        self._is_inhabited = is_inhabited  # whether there is anyone whom a moved floor could take along
        self.number = 0
        self.doors = Numbering[Door]()
        self.links: dict[int, Link] = {}  # by number, from 1. A link keeps its number, and no other ever gets it
        self._link_numbers: weakref.WeakKeyDictionary[Link, int] = weakref.WeakKeyDictionary()
        self._last_link = 0
        self._store = store_of(layout)
        self._scale = Scale(layout.cell_size, self._store.origin, layout.headroom)
        self._floors: defaultdict[Key, list[Floor]] = defaultdict(list)
        self._door_heights: dict[Door, float] = {}
        self._shifted: dict[Door, float] = {}  # by an edit of their floor, from the height that agents know
        self._walls: dict[Key, bytes] = {}  # of the structure alone, so that moving a crate does not redo them
        self._chunks: dict[Key, BuiltChunk] = {}
        self._laid: dict[Part, dict[Key, Laid]] = {}  # the areas and obstacles that are on uneven floor
        self._unlaid: dict[Area | Obstacle, None] = {}  # those that have come since the last rebuild
        self._uneven_count = 0  # of ramps and baked floors
        self._repriced: dict[Costs, dict[Key, BuiltChunk]] = {}  # the chunks that differ for those costs
        self._edited, self._restructured = DirtyBoxes(self._scale.window), DirtyBoxes(self._scale.window)
        self._changes: Changes | None = Changes(rooms=True)
        self._views: dict[QueryFilter, GridView] = {}
        self._snapshots: dict[Costs, Snapshot] = {}
        self._door_lines: bytes | None = None
        self._plain: Snapshot | None = None  # None if chunks have come or gone since it was made
        self._door_states: dict[frozenset[str], bytearray] = {}  # by keys
        self._link_rows: dict[frozenset[str], bytes] = {}
        self._fitting_count, self._builds = 0, itertools.count(1)
        for part in self._store.parts.values():
            if not isinstance(part, Module):
                self.part_changed(part, True, None)
        self._store.watchers.add(self)

    @property
    def scale(self) -> Scale:
        """The layout's measures."""
        return self._scale

    @property
    def chunk_count(self) -> int:
        """How many chunks the last view has."""
        return len(self._chunks)

    @property
    def walls(self) -> Mapping[Key, bytes]:
        """The packed walls of the last view by chunk, without those of obstacles."""
        return self._walls

    @property
    def door_heights(self) -> Mapping[Door, float]:
        """The height at which the last view stands each door."""
        return self._door_heights

    @property
    def noted(self) -> Changes | None:
        """The changes that have not been taken. Unlike `changes`, it rebuilds nothing, and so misses shifted doors."""
        return self._changes

    def part_changed(self, part: Part, present: bool, within: Bounds | None) -> None:
        """Note that a part was added or removed."""
        cell, changes = self._scale.cell, self._note(part, within, opens=may_open(part, present))
        changes.rooms = changes.rooms or isinstance(part, Room)
        self._fitting_count += isinstance(part, FITTINGS) * (1 if present else -1)
        if isinstance(part, Link):
            self._last_link += part not in self._link_numbers
            number = self._link_numbers.setdefault(part, self._last_link)
            if present:
                self.links[number] = part
            else:
                del self.links[number]
        elif isinstance(part, Door):
            (self.doors.add if present else self.doors.remove)(part)
            self._door_heights.pop(part, None)
            self._shifted.pop(part, None)
            self._door_lines, self._door_states = None, {}
            self._restructured.add(bounds_of(part).widened(3 * cell))  # as far as its seam may reach
        elif isinstance(part, Flooring):
            for floor, bounds in floors_of(part):
                self._file_floor(floor, bounds, present)
                self._restructured.add(within or bounds)
            self._uneven_count += (is_ramp(part) or isinstance(part, BakedFloor)) * (1 if present else -1)
            self._note_tall_obstacles(within or bounds_of(part))
        elif isinstance(part, Area | Obstacle):
            self._edited.add(bounds_of(part).widened(cell))
            self._laid.pop(part, None)
            if present:
                self._unlaid[part] = None
            else:
                self._unlaid.pop(part, None)

    def part_switched(self, part: Switched, is_on: bool) -> None:
        """Note that a door was opened or shut, or a link enabled or disabled."""
        self._note(part, None, opens=is_on)
        if isinstance(part, Door) and part in self.doors.numbers:
            for keys, states in self._door_states.items():
                states[self.doors.numbers[part]] = door_state(part, keys)

    def floors_moved(self, move: FloorMove, undoes: FloorMove | None) -> None:
        """Note that whoever stood on some floors goes with them."""
        floor_moves = self._pending().floor_moves
        if floor_moves and floor_moves[-1] is undoes:
            floor_moves.pop()
        elif self._is_inhabited():
            floor_moves.append(move)

    def changes(self) -> Changes | None:
        """Return what has changed since changes were last taken. Asking for views meanwhile makes no difference."""
        if (known := self._changes) is None:
            return None
        self._refresh()
        doors = [door for door, height in self._shifted.items() if height != self._door_heights[door]]
        boxes = sorted(map(self._reach_of, doors))
        return replace(known, everywhere=known.everywhere + boxes, opened=known.opened + boxes) if boxes else known

    def take_changes(self) -> Changes | None:
        """Return what has changed since this was last called, if anything."""
        changes, self._changes, self._shifted = self.changes(), None, {}
        return changes

    def numbers(self) -> GridNumbers:
        """Return the numbers that a saved game must keep."""
        return GridNumbers(self.number, list(self.doors.things), dict(self._link_numbers), self._last_link)

    def restore(self, numbers: GridNumbers, changes: Changes | None) -> None:
        """Take on the numbers and the untaken changes of a saved game's grid, whose parts this one has."""
        self.number, self._last_link, self._changes = numbers.snapshot, numbers.last_link, changes
        self._link_numbers = weakref.WeakKeyDictionary(numbers.links)
        self.renumber(list(numbers.doors))

    def renumber(self, doors: list[Door | None]) -> None:
        """Give doors these numbers, and links those in `_link_numbers`, as they had in a saved game."""
        for number, door in enumerate(doors):
            if door and self.doors.numbers[door] != number:
                self._restructured.add(bounds_of(door).widened(self._scale.cell))
        self.doors, self.links = Numbering(doors), {self._link_numbers[link]: link for link in self.links.values()}
        self._views, self._door_lines, self._door_states, self._link_rows = {}, None, {}, {}

    def view(self, query_filter: QueryFilter = PLAIN) -> GridView:
        """Return the layout as it is now, as one kind of agent meets it."""
        if query_filter not in self._views:
            self._refresh()
            if len(self._views) > MAX_KEPT:
                del self._views[next(each for each in self._views if each != PLAIN)]
            self._views[query_filter] = self._new_view(query_filter)
        return self._views[query_filter]

    def _pending(self) -> Changes:
        self._changes = self._changes or Changes()
        return self._changes

    def _reach_of(self, part: Part) -> Bounds:
        return bounds_of(part).widened(DOOR_REACH_CELLS * self._scale.cell if isinstance(part, Door) else 0)

    def _note(self, part: Part, within: Bounds | None, *, opens: bool) -> Changes:
        changes = self._pending()
        if self._views:
            self._views, self.number = {}, self.number + 1
        bounds = within or self._reach_of(part)
        if isinstance(part, Link):
            changes.links, self._link_rows = True, {}
        else:
            changes.everywhere.append(bounds)
        if opens:
            changes.opened.append(bounds)
        for boxes in (changes.everywhere, changes.opened):
            if len(boxes) > MAX_NOTED:
                boxes[:] = [Bounds.of_all(boxes)]
        return changes

    def _note_tall_obstacles(self, box: Bounds) -> None:
        """Note that the deck of one may now lead elsewhere, since floor has changed in a box."""
        for part in self._store.near(box) if self._uneven_count else ():
            if isinstance(part, Obstacle) and part.height > self._scale.headroom:
                self._note(part, None, opens=True)

    def _file_floor(self, floor: Floor, bounds: Bounds, present: bool) -> None:
        for key in self._keys_in(bounds.widened(self._scale.cell)):
            others = [each for each in self._floors[key] if present or each.part is not floor.part]
            if present:  # by age, so that the grid depends on the layout alone, and not on the edits that led to it
                bisect.insort(others, floor, key=lambda each: self._store.age_of(each.part))
            self._floors[key] = others
            if not others:
                del self._floors[key]
                if key not in self._chunks:  # memory ran short before it was built
                    self._walls.pop(key, None)

    def _new_view(self, query_filter: QueryFilter) -> GridView:
        """Return a view for a query filter, which is another's if they meet the layout alike."""
        keys, snapshot = query_filter.keys, self._snapshot(query_filter.costs)
        states, links = self._states_for(keys), self._links_for(keys)
        for view in self._views.values():
            if view.snapshot is snapshot and view.door_states == states and view.links == links:
                return view
        if self._door_lines is None:
            self._door_lines = packed(
                (*line_of(door), self._door_heights[door], door.open_time) if door else (0, 0, 0, 0, math.inf, 0)
                for door in self.doors.things
            )
        return GridView(snapshot, self.number, self._door_lines, states, links)

    def _states_for(self, keys: frozenset[str]) -> bytes:
        if keys not in self._door_states:
            if len(self._door_states) >= MAX_KEPT:
                self._door_states.clear()
            self._door_states[keys] = bytearray(door_state(door, keys) for door in self.doors.things)
        return bytes(self._door_states[keys])

    def _links_for(self, keys: frozenset[str]) -> bytes:
        if keys not in self._link_rows:
            if len(self._link_rows) >= MAX_KEPT:
                self._link_rows.clear()
            self._link_rows[keys] = packed(
                (*start, *end, link.duration, sign * number)
                for number, link in sorted(self.links.items())
                if admits(link, keys)
                for start, end, sign in [(link.start, link.end, 1), (link.end, link.start, -1)][: 1 + link.two_way]
            )
        return self._link_rows[keys]

    def _snapshot(self, costs: Costs) -> Snapshot:
        """Return the table of chunks for some costs. Those that the costs do not touch are shared."""
        parts = self._store.parts
        areas = [area for name, cost in costs if isinstance(area := parts.get(name), Area) and area.cost != cost]
        if self._plain is None:
            self._plain = Snapshot([self._chunks[key] for key in sorted(self._chunks)], *self._scale)
        if not areas:
            return self._plain
        if costs not in self._snapshots:
            known = self._repriced.pop(costs, {})
            keys = self._keys_near([bounds_of(area) for area in areas], self._scale.cell)
            own = self._repriced[costs] = {key: known.get(key) or self._build(key, costs) for key in keys}
            if len(self._repriced) > MAX_KEPT:
                oldest = next(iter(self._repriced))
                self._snapshots.pop(oldest, None)
                del self._repriced[oldest]
            self._snapshots[costs] = self._plain.replacing(list(own.values()))
        return self._snapshots[costs]

    def _keys_in(self, bounds: Bounds) -> Iterator[Key]:
        return itertools.product(*self._scale.window(bounds))

    def _keys_near(self, boxes: Iterable[Bounds], margin: float) -> set[Key]:
        """Return the chunks near some boxes that have floor, or had it."""
        found: set[Key] = set()
        for bounds in boxes:
            across, up = self._scale.window(bounds.widened(margin))
            if len(across) * len(up) <= len(self._floors):
                keys: Iterable[Key] = itertools.product(across, up)
            else:  # an obstacle may be far larger than the ship
                keys = (key for key in (*self._floors, *self._chunks) if key[0] in across and key[1] in up)
            found.update(key for key in keys if key in self._floors or key in self._chunks)
        return found

    def _fittings_at(self, key: Key) -> list[Part | Doorway]:
        """Return the obstacles, areas and doors within the clearance's reach of a chunk."""
        if not self._fitting_count:
            return []
        near = self._store.near(self._scale.box(key).widened((CLEARANCE_CELLS + 1) * self._scale.cell))
        return [
            Doorway(line_of(part), self._door_heights[part], self.doors.numbers[part])
            if isinstance(part, Door)
            else part
            for part in near
            if isinstance(part, FITTINGS)
        ]

    def _refresh(self) -> None:
        """Rebuild the chunks that edits have touched."""
        if self._restructured or self._edited:
            with memory_for("the grid"):
                self._rebuild()

    def _rebuild(self) -> None:
        """If memory runs short this stops part of the way, and the edits are still there for the next try."""
        self._place_doors()
        reshaped = self._keys_near(self._restructured, self._scale.cell)
        if fresh := sum(key not in self._chunks for key in reshaped):
            check_memory("the grid", fresh * CHUNK_BYTES)
        for key in reshaped:
            if key in self._floors:  # taking floor away must never fail, as it is the cure
                self._mind_memory()
            doors = [each for each in self._fittings_at(key) if isinstance(each, Doorway)]
            walls = structure_walls(self._scale.box(key), self._scale, self._floors.get(key, []), doors)
            # A wall whose far end has moved is rounded differently all along, also in the chunks that copy it.
            for bounds in differing_walls(self._walls.get(key, walls), walls):
                self._edited.add(bounds)
            self._walls[key] = walls
        if self._uneven_count or self._laid:
            self._lay_fittings(reshaped)
        rebuilt = self._keys_near([*self._restructured, *self._edited], (CLEARANCE_CELLS + 1) * self._scale.cell)
        for key in sorted(rebuilt, key=self._floors.__contains__):  # first those that only free memory
            if (key in self._floors) != (key in self._chunks):
                self._plain = None
            if key in self._floors:
                self._chunks[key] = self._build(key, ())
            else:
                del self._chunks[key], self._walls[key]
            for chunks in self._repriced.values():
                chunks.pop(key, None)
        if self._plain is not None:
            self._plain = self._plain.replacing([self._chunks[key] for key in rebuilt])
        self._unlaid.clear()
        self._edited.clear()
        self._restructured.clear()
        self._snapshots = {}

    def _lay_fittings(self, reshaped: set[Key]) -> None:
        """Lay the areas and obstacles that are new, or whose floor has changed. That may change any of their chunks."""
        scale, margin = self._scale, 2 * self._scale.cell

        @functools.cache
        def chunk_at(key: Key) -> BuiltChunk:
            if key not in reshaped:
                return self._chunks[key]
            self._mind_memory()
            doors = [each for each in self._fittings_at(key) if isinstance(each, Doorway)]
            return build_chunk(key, scale, self._floors[key], [], doors, {}, {})

        near = (part for key in reshaped for part in self._store.near(scale.box(key).widened(margin)))
        for part in {*self._unlaid, *(part for part in near if isinstance(part, Area | Obstacle))}:
            keys = sorted(self._keys_near([bounds_of(part)], margin) & self._floors.keys())
            site = Site(scale, {key: self._floors[key] for key in keys}, chunk_at)
            before, now = self._laid.get(part, {}), laid_on(part, site)
            for key in () if part in self._unlaid else before.keys() | now.keys():
                if before.get(key) != now.get(key):
                    self._edited.add(scale.box(key))
            if now:
                self._laid[part] = now
            else:
                self._laid.pop(part, None)

    def _place_doors(self) -> None:
        """Stand each door near an edit on the floor nearest the height that it was given, and never on another deck."""
        cell, _, headroom = self._scale
        near = (part for bounds in self._restructured for part in self._store.near(bounds.widened(cell)))
        for door in [part for part in dict.fromkeys(near) if isinstance(part, Door)]:
            x, y, z = ((a + b) / 2 for a, b in zip(door.start, door.end, strict=True))
            around = [(x + cell / 2, y), (x - cell / 2, y), (x, y + cell / 2), (x, y - cell / 2)]
            floors = [part for part in self._store.near(Bounds.around(around)) if isinstance(part, Flooring)]
            levels = [level for floor in floors for spot in around for level in levels_at(floor, *spot)]
            levels = [level for level in levels if not has_z(door) or abs(level - z) < headroom * HEADROOM_SHARE]
            height = min([(abs(level - z), level) for level in levels], default=(0, z))[1]
            if height != self._door_heights.get(door):
                if door in self._door_heights:
                    self._shifted.setdefault(door, self._door_heights[door])
                self._door_heights[door], self._door_lines = height, None
                self._restructured.add(bounds_of(door).widened(3 * cell))

    def _mind_memory(self) -> None:
        if next(self._builds) % CHUNKS_PER_CHECK == 0:
            check_memory("the grid", BYTES_PER_CHECK)

    def _build(self, key: Key, costs: Costs) -> BuiltChunk:
        self._mind_memory()
        walls = [self._walls.get((key[0] + i, key[1] + j), b"") for i, j in AROUND]
        return build_chunk(key, self._scale, self._floors[key], walls, self._fittings_at(key), self._laid, dict(costs))
