"""Keeps a grid up to date with its layout, and notes what agents must be told of."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

from navplugin._kernels import (
    DOOR_REACH_CELLS,
    ChunkTable,
    FilteredGrid,
    GridView,
    OwnedShape,
    Polygon,
    Snapshot,
    note_boxes,
    swept_boxes,
    tangent,
)
from navplugin.errors import NavError, at_least, cost_table, key_set, positive_or_none
from navplugin.grid.chunks import Scale, shapes_of
from navplugin.grid.doors import DoorTable
from navplugin.grid.lifts import LiftTable
from navplugin.grid.links import LinkTable, LinkUser
from navplugin.layout.layout import Layout, store_of
from navplugin.layout.memory import check_memory, memory_for
from navplugin.layout.moving_floors import FloorMove
from navplugin.layout.outlines import Bounds, Rect
from navplugin.layout.parts import (
    Area,
    Corridor,
    Door,
    Fields,
    Flooring,
    Lift,
    Link,
    Module,
    Obstacle,
    Part,
    Switched,
    age_of,
    bounds_of,
    polygon_of,
    slabs_of,
)
from navplugin.layout.store import Watcher

Costs = tuple[tuple[str, float], ...]  # by the names of areas

SLACK_CELLS = 16  # how far the boxes of a slanting corridor stray from it
GRADE_ROUNDING = 0.005  # so that floor of just an agent's max_slope passes, also with baked heights
UNUSED_EDITS = 32  # rounds of edits, after which a filter's chunks are dropped unless it has been asked for
MAX_KEPT = 256  # views, and sets of chunks for query filters; any beyond are made again when they are next asked for


class QueryFilter(NamedTuple):
    """What makes one agent's view of the grid differ from another's."""

    keys: frozenset[str] = frozenset()
    costs: Costs = ()
    height: float | None = None  # the headroom, by default
    max_slope: float | None = None  # in degrees
    kind: Literal["agent", "body", "ray"] = "agent"  # no area stops a body, and only ceilings stop a ray


PLAIN = QueryFilter()
USUAL_BODY = QueryFilter(kind="body")
UNBARRED = QueryFilter(height=0.0, kind="ray")  # all the floor that there is


def checked_filter(keys: Any, costs: Any, height: Any, max_slope: Any) -> QueryFilter:
    """Return the query filter for what a game has given."""
    if type(keys) is tuple and not keys and costs is None and height is None and max_slope is None:
        return PLAIN
    slope = None if max_slope is None else at_least("max_slope", max_slope, 0)
    if slope is not None and slope > 90:
        raise NavError(f"max_slope is in degrees, and must be from 0 to 90, not {slope:g}")
    return QueryFilter(key_set("keys", keys), cost_table("costs", costs), positive_or_none("height", height), slope)


def body_filter(height: Any, max_slope: Any) -> QueryFilter:
    """Return the query filter of a disc that the game moves."""
    is_usual = height is None and max_slope is None
    return USUAL_BODY if is_usual else checked_filter((), None, height, max_slope)._replace(kind="body")


@dataclass(eq=False, repr=False)
class Changes:
    """How the layout has changed. The boxes of the parts that a move took along are kept with that move alone."""

    everywhere: list[Rect] = field(default_factory=list)
    opened: list[Rect] = field(default_factory=list)  # those that may offer a better way
    links: bool = False
    were_open: dict[Door | Link | Lift, bool] = field(default_factory=dict)  # of those that have been switched
    floor_moves: dict[FloorMove, list[Rect]] = field(default_factory=dict)


class GridNumbers(NamedTuple):
    """The numbers by which kernels know a grid, its doors and its links."""

    snapshot: int
    doors: list[Door | None]
    links: dict[Link, int]  # also those that have been removed, while anything still holds them
    last_link: int


class LiveGrid(Watcher):
    """A layout's grid. Edits pile up until a view is asked for, which makes a new numbered snapshot of them."""

    def __init__(self, layout: Layout, is_inhabited: Callable[[], bool] = lambda: True) -> None:
        self._is_inhabited = is_inhabited  # whether there is anyone whom a moved floor could take along
        self.number = 0
        self.doors, self.link_table = DoorTable(), LinkTable()
        self._store = store_of(layout)
        self.lifts = LiftTable(self._store, self.link_table)
        self.scale = Scale(layout.cell_size, self._store.origin, layout.headroom)
        self._table = ChunkTable(*self.scale)
        # The parts that the table has yet to take, by age: each or None, and bounds that hold all that differs or None.
        self._edited: dict[int, tuple[Part | None, Bounds | None]] = {}
        self._granted = 0.0  # the bytes of cells for which there was memory
        self._shifted: dict[Door, float] = {}  # by an edit of their floor, from the height that agents know
        self._changes: Changes | None = Changes()
        self._taken_along: dict[Part, list[Rect]] = {}  # by the move being made, with its boxes
        self._views: dict[QueryFilter, GridView] = {}
        self._filtered: dict[QueryFilter, tuple[FilteredGrid, int]] = {}  # with when each was last used, oldest first
        for part in self._store.parts.values():
            if not isinstance(part, Module):
                self.part_changed(part, None, bounds_of(part), {}, False)
        self._store.watchers.add(self)

    @property
    def chunk_count(self) -> int:
        """How many chunks the last view has."""
        return self._table.snapshot.chunk_count()

    @property
    def links(self) -> Mapping[int, Link]:
        """The layout's links, by number."""
        return self.link_table.present

    @property
    def door_heights(self) -> Mapping[Door, float]:
        """The height at which the last view stands each door."""
        return self.doors.heights

    @property
    def noted(self) -> Changes | None:
        """The changes that have not been taken. Unlike `changes`, it makes no snapshot, and so misses shifted doors."""
        return self._changes

    def part_changed(self, part: Part, was: Bounds | None, now: Bounds | None, former: Fields, is_local: bool) -> None:
        """Note that a part has been added, changed or removed."""
        changes, swept = self._begin_edit(), self._taken_along.pop(part, None)
        edited, opened = (changes.everywhere, changes.opened) if swept is None else (swept, [])
        if isinstance(part, Obstacle):
            self._table.put_obstacle(age_of(part), now and polygon_of(part), part.z, part.height, edited, opened)
            return
        if isinstance(part, Link):
            changes.links = True
            self.link_table.note(part, now is not None)
            if now:
                note_boxes(changes.opened, [now])
            return
        if isinstance(part, Switched):
            if isinstance(part, Door):
                self.doors.note(part, now is not None)
                self._shifted.pop(part, None)
            elif isinstance(part, Lift):
                self.lifts.note(part, now is not None, former)
                changes.links |= now is None
            was, now = was and self.reach_of(was), now and self.reach_of(now)
        self._outdate(part, now is not None, now if is_local else None)
        boxes = swept_boxes(was or now, now or was)
        if isinstance(part, Corridor) and not (was and now):  # its bounds may hold all of the level
            boxes = [box for slab in slabs_of(part) for box in slab.boxes(SLACK_CELLS * self.scale.cell)]
        if isinstance(part, Flooring):  # the deck of a tall obstacle there may now lead elsewhere
            boxes += [each for box in boxes for each in self._table.tall_near(box)]
            if self.lifts.berths and not isinstance(part, Lift):
                self.lifts.note_floor(boxes)
        note_boxes(opened, boxes)  # even a new area may offer a better way than an agent has: round it
        note_boxes(edited, boxes)

    def obstacle_moving(self, obstacle: Obstacle, polygon: Polygon, z: float, height: float) -> None:
        """Note the shape that an obstacle is about to be given."""
        changes = self._begin_edit()
        self._table.put_obstacle(age_of(obstacle), polygon, z, height, changes.everywhere, changes.opened)

    def part_switched(self, part: Switched, is_on: bool) -> None:
        """Note that a door was opened or shut, or a link enabled or disabled."""
        changes, box = self._begin_edit(), bounds_of(part)
        if isinstance(part, Door):
            note_boxes(changes.everywhere, [box := self.reach_of(box)])
        else:
            changes.links = True
        if isinstance(part, Door | Link | Lift):
            changes.were_open.setdefault(part, not is_on)
        if is_on:
            note_boxes(changes.opened, [box])
        if isinstance(part, Door) and part in self.doors.numbers:
            self.doors.note_state(self.doors.numbers[part])
        elif isinstance(part, Link) and self.link_table.numbers.get(part) in self.links:
            self.link_table.note(part, True)
        elif isinstance(part, Lift):
            self.lifts.note(part, True, {})

    def floors_moved(self, move: FloorMove, undoes: FloorMove | None, parts: Collection[Part]) -> None:
        """Note that whoever stood on some floors goes with them."""
        floor_moves = self._begin_edit().floor_moves
        if floor_moves and next(reversed(floor_moves)) is undoes:
            floor_moves.popitem()
        elif self._is_inhabited():
            self._taken_along = dict.fromkeys(parts, floor_moves.setdefault(move, []))

    def changes(self) -> Changes | None:
        """Return what has changed since changes were last taken. Asking for views meanwhile makes no difference."""
        if (known := self._changes) is None:
            return None
        self._refresh()
        if not self._shifted:
            return known
        doors = [door for door, height in self._shifted.items() if height != self.doors.heights[door]]
        note_boxes(boxes := list[Rect](), sorted(self.reach_of(bounds_of(door)) for door in doors))
        return replace(known, everywhere=known.everywhere + boxes, opened=known.opened + boxes)

    def take_changes(self) -> Changes | None:
        """Return what has changed since this was last called, if anything."""
        changes, self._changes, self._shifted = self.changes(), None, {}
        return changes

    def numbers(self) -> GridNumbers:
        """Return the numbers that a saved game must keep."""
        return GridNumbers(self.number, list(self.doors.things), dict(self.link_table.numbers), self.link_table.last)

    def restore(self, numbers: GridNumbers, changes: Changes | None) -> None:
        """Take on the numbers and the untaken changes of a saved game's grid, whose parts this one has."""
        self.number, self._changes, self._views = numbers.snapshot, changes, {}
        self.link_table.renumber(numbers.links, numbers.last_link)
        known, self.doors = self.doors, DoorTable(numbers.doors)
        for door, number in self.doors.numbers.items():
            if door in known.heights:
                self.doors.stand(door, known.heights[door])
            if number != known.numbers[door]:
                self._outdate(door, True, None)

    def view(self, query_filter: QueryFilter = PLAIN) -> GridView:
        """Return the layout as it is now, as one kind of agent meets it."""
        if (view := self._views.get(query_filter)) is None:
            self._refresh()
            if len(self._views) > MAX_KEPT:
                del self._views[next(each for each in self._views if each != PLAIN)]
            view = self._views[query_filter] = self._new_view(query_filter)
        return view

    def sight(self, height: float = 0.0) -> GridView:
        """Return the layout as it meets a ray at some height: no floor is barred, but for what is lower than that."""
        plain = self._views.get(PLAIN) or self.view()
        return self.view(UNBARRED._replace(height=min(height, self.scale.headroom))) if self._table.limiting else plain

    def link_user(self, query_filter: QueryFilter) -> LinkUser:
        """Return what links ask of a kind of agent."""
        return query_filter.keys, query_filter.height or self.scale.headroom

    def bar_alike(self, first: QueryFilter, second: QueryFilter) -> bool:
        """Say whether two query filters surely bar the same floor."""

        def exceptions(costs: Costs) -> set[str]:
            areas = ((self._store.parts.get(name), cost) for name, cost in costs)
            return {
                each.name
                for each, cost in areas
                if isinstance(each, Area) and math.isinf(cost) != math.isinf(each.cost)
            }

        return first[2:] == second[2:] and exceptions(first.costs) == exceptions(second.costs)

    def _begin_edit(self) -> Changes:
        if self._views:
            self._views, self.number = {}, self.number + 1
        self._changes = self._changes or Changes()
        return self._changes

    def reach_of(self, door: Bounds) -> Bounds:
        """Return where it matters whether a door is open."""
        return door.widened(DOOR_REACH_CELLS * self.scale.cell)

    def _outdate(self, part: Part, is_present: bool, within: Bounds | None) -> None:
        age = age_of(part)
        if within and age in self._edited:
            known = self._edited[age][1]
            within = known and Bounds.of_all([known, within])
        if is_present or self._table.holds(age):
            self._edited[age] = (part if is_present else None), within
        else:
            self._edited.pop(age, None)

    def _note_lift(self, lift: Lift, has_new_berths: bool, has_new_rides: bool) -> None:
        changes = self._changes = self._changes or Changes()
        changes.links |= has_new_rides
        if has_new_berths:
            self._outdate(lift, True, None)
            for boxes in (changes.everywhere, changes.opened):
                note_boxes(boxes, [self.reach_of(bounds_of(lift))])

    def _shapes_of(self, part: Part, age: int) -> list[OwnedShape]:
        if isinstance(part, Lift):
            return self.lifts.shapes_of(part, age)
        return shapes_of(part, age, self.scale.headroom, self.doors.numbers[part] if isinstance(part, Door) else 0)

    def _refresh(self) -> None:
        """Give the table the edited parts. If memory is short for them, they are still there for the next try."""
        for lift, has_new_berths, has_new_rides in self.lifts.renew() if self.lifts.stale else ():
            self._note_lift(lift, has_new_berths, has_new_rides)
        if not (self._edited or self._table.is_outdated):
            return
        with memory_for("the grid"):
            for age, (part, within) in self._edited.items():
                self._table.put(age, self._shapes_of(part, age) if part else [], within)
            self._edited = {}
            if self._filtered:  # each keeps an old grid alive
                self._filtered = {
                    key: each for key, each in self._filtered.items() if each[1] > self.number - UNUSED_EDITS
                }
            if self._table.weight > self._granted:
                check_memory("the grid", self._table.weight - self._granted)
            self._granted = self._table.weight
            for number, height in self._table.update():
                if (door := self.doors.things[number]) and height != self.doors.heights.get(door):
                    if door in self.doors.heights:
                        self._shifted.setdefault(door, self.doors.heights[door])
                    self.doors.stand(door, height)

    def _new_view(self, query_filter: QueryFilter) -> GridView:
        """Return a view for a query filter, which is another's if they meet the layout alike."""
        keys, table = query_filter.keys, self._table
        snapshot = table.snapshot if query_filter is PLAIN and not table.limiting else self._snapshot_for(query_filter)
        states, links = self.doors.states_for(keys), self.link_table.rows_for(self.link_user(query_filter))
        for view in self._views.values():
            if view.snapshot is snapshot and view.door_states == states and view.links == links:
                return view
        return GridView(snapshot, self.number, self.doors.lines(), states, links)

    def _snapshot_for(self, query_filter: QueryFilter) -> Snapshot:
        """Return the table of chunks for a query filter. Those that it makes no difference to are shared."""
        _, costs, height, max_slope, kind = query_filter
        table, parts = self._table, self._store.parts
        if (height is None or kind == "ray") and max_slope is None and not (costs or table.limiting):
            return table.snapshot
        key = query_filter._replace(keys=frozenset())
        if key in self._filtered:
            filtered = self._filtered.pop(key)[0]
        else:
            grade = math.inf if max_slope is None else tangent(math.radians(max_slope)) + GRADE_ROUNDING
            height = self.scale.headroom if height is None else height
            filtered = FilteredGrid(table.snapshot, height, grade, kind == "agent", kind == "ray")
        self._filtered[key] = filtered, self.number
        if len(self._filtered) > MAX_KEPT:
            del self._filtered[next(iter(self._filtered))]
        areas = {part: cost for name, cost in costs if isinstance(part := parts.get(name), Area)}
        return filtered.update(
            table.snapshot, {age_of(area): cost for area, cost in areas.items() if cost != area.cost}
        )
