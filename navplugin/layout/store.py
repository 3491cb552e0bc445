"""What is behind a layout. It keeps the parts within the limits, tells the watchers, and can take edits back."""

import contextlib
import functools
import operator
import threading
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NoReturn

from navplugin._kernels import CHUNK, BoxIndex, Polygon
from navplugin.errors import NavError, Xyz, check_thread, positive
from navplugin.layout.moving_floors import FloorContact, FloorMove
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import (
    AnyPart,
    Fields,
    Flooring,
    Module,
    Obstacle,
    Part,
    Switched,
    age_of,
    bears,
    bounds_of,
    called,
    changed,
    pieces_of,
    polygon_of,
    rewrite,
    set_age,
    set_flip,
    set_solid,
)

MAX_CELLS = 100_000_000  # within the bounds of each piece of floor, all told; a cell takes 12 bytes, and 3 a size
MAX_SPAN = 50_000  # cells from one side of all floors to the other
MAX_OFFSET = 100_000_000  # cells from the origin, or headrooms from z = 0


class Watcher:
    """Something that keeps up with a layout. A subclass overrides the methods for what it cares about."""

    def part_changed(self, part: Part, was: Bounds | None, now: Bounds | None, former: Fields, is_local: bool) -> None:
        """Note that a part has been added, changed or removed.

        Args:
            part: As it is now.
            was: Its bounds before, or None if it is new.
            now: Its bounds now, or None if it has been removed.
            former: What its changed fields were.
            is_local: Whether the bounds are not the part's, but only hold all of it that differs.
        """

    def obstacle_moving(self, obstacle: Obstacle, polygon: Polygon, z: float, height: float) -> None:
        """Note the shape that an obstacle is about to be given by `place`, which does not call `part_changed`."""

    def part_switched(self, part: Switched, is_on: bool) -> None:
        """Note that a door was opened or shut, or a link enabled or disabled."""

    def floors_moved(self, move: FloorMove, undoes: FloorMove | None, parts: Collection[Part]) -> None:
        """Note that whoever stood on some floors goes with them. `part_changed` is next called for each of `parts`."""


class Watchers:
    """Those who watch a layout, for as long as something else keeps them."""

    def __init__(self) -> None:
        self._refs: list[weakref.ref[Watcher]] = []

    def alive(self) -> Iterator[Watcher]:
        """Iterate over them, oldest first."""
        return filter(None, map(operator.call, self._refs))

    def add(self, watcher: Watcher) -> None:
        """Add one."""
        self._refs = [weakref.ref(each) for each in (*self.alive(), watcher)]

    def discard(self, watcher: Watcher) -> None:
        """Remove one, if it is there."""
        self._refs = [weakref.ref(each) for each in self.alive() if each is not watcher]


class PartStore:
    """A layout's measures, and its parts by name, oldest first. Every change goes through here."""

    def __init__(self, cell_size: float, headroom: float, origin: float = 0.0) -> None:
        self.cell_size, self.headroom = positive("cell_size", cell_size), positive("headroom", headroom)
        self.origin = origin  # the centre of column 0 and row 0
        self.file = b""  # the layout file that it was loaded from, whose comments a new file gets too
        self.parts: dict[str, Part] = {}
        self.modules: dict[str, Module] = {}  # by the names of their parts
        self.watchers = Watchers()
        # For each foot of a part.
        self.floor_contacts: weakref.WeakKeyDictionary[Part, list[FloorContact]] = weakref.WeakKeyDictionary()
        self.pinned: set[Part] = set()  # those that follow nodes
        self.cabin_moves = 0  # how often any world has had a cabin leave or arrive
        self.next_age = 0
        self.thread = threading.get_ident()
        self._index = BoxIndex(2 * CHUNK * self.cell_size)
        self._floors: dict[Part, tuple[Bounds, int]] = {}  # with the cells that each takes
        self._cells = 0
        self._extent: list[Bounds] = []  # holds every floor, and may still hold those that were removed
        self._is_unsorted = False  # a part has been put back, and so comes last
        self._undo: list[Callable[[], None]] | None = None

    @property
    def is_editing(self) -> bool:
        """Whether edits are being made as one, and may yet be taken back."""
        return self._undo is not None

    def __deepcopy__(self, memo: dict[int, object]) -> NoReturn:
        """Refuse what `copy.deepcopy` would make of a door or a link, which knows its store."""
        raise NavError("a door or a link cannot be copied by itself; copy its layout, and look it up in that by name")

    def check_thread(self) -> None:
        """Refuse a call from any thread but the one that made the layout."""
        check_thread("a layout", self.thread)

    @contextlib.contextmanager
    def as_one(self) -> Iterator[None]:
        """Take back the changes made within, if an exception leaves it."""
        self.check_thread()
        outer, undo = self._undo, list[Callable[[], None]]()
        self._undo = undo
        try:
            yield
        except BaseException:
            self._undo = None
            for step in reversed(undo):
                step()
            if self._is_unsorted:
                self.parts = {part.name: part for part in sorted(self.parts.values(), key=age_of)}
                self._is_unsorted = False
            raise
        else:
            if outer is not None:
                outer += undo
        finally:
            self._undo = outer

    def near(self, box: Bounds) -> list[Part]:
        """Return the parts whose bounds meet a box, oldest first."""
        return self._index.near(box)

    def floors_under(self, p: Xyz, headroom: float, but: Collection[Part] = ()) -> list[Flooring]:
        """Return the floors that a point stands on, but for some."""
        near = self._index.near((p[0], p[1], p[0], p[1]))
        return [part for part in near if isinstance(part, Flooring) and part not in but and bears(part, p, headroom)]

    def is_pinned(self, part: Part) -> bool:
        """Say whether a part, or a module that it is in, follows a node."""
        module = self.modules.get(part.name)
        return part in self.pinned or (module is not None and self.is_pinned(module))

    def bounds_of(self, part: Part) -> Bounds | None:
        """Return the bounds of a part, or of all that a module holds, if it holds anything."""
        if not isinstance(part, Module):
            return bounds_of(part)
        boxes = [bounds for name in part.parts if (bounds := self.bounds_of(self.parts[name]))]
        return Bounds.of_all(boxes) if boxes else None

    def add(self, part: AnyPart) -> AnyPart:
        """Add a part whose name is free."""
        if not isinstance(part, Module):
            self._check({part: bounds_of(part)}, ())
        set_age(part, self.next_age)
        self.next_age += 1
        self._put(part)
        return part

    def with_parts(self, parts: Iterable[Part] = ()) -> "PartStore":
        """Return a store on the same grid, with copies of some parts."""
        twin = PartStore(self.cell_size, self.headroom, self.origin)
        for part in parts:
            twin.add(changed(part, {}))
        return twin

    def copy(self) -> "PartStore":
        """Return a store with copies of the parts, each fitting standing on the floors that it did."""
        self.check_thread()
        twin = self.with_parts(self.parts.values())
        twin.file = self.file
        twins: dict[Any, Any] = {part: twin.parts[name] for name, part in self.parts.items()}

        def among_twins(floors: Collection[Flooring]) -> list[Flooring]:
            return [twins[floor] for floor in floors if floor in twins]

        for part, feet in self.floor_contacts.items():
            if part in twins:
                twin.floor_contacts[twins[part]] = [
                    FloorContact(among_twins(foot.carrier), among_twins(foot.passed_by)) for foot in feet
                ]
        return twin

    def remove(self, part: Part) -> None:
        """Remove a part, and take it out of its module."""
        if module := self.modules.get(part.name):
            self.regroup(module, tuple(name for name in module.parts if name != part.name))
        self._take(part)

    def regroup(self, module: Module, names: tuple[str, ...]) -> None:
        """Change which parts a module holds."""
        former = rewrite(module, {"parts": names})["parts"]
        for name in former:
            del self.modules[name]
        self.modules.update(dict.fromkeys(names, module))
        self._record(lambda: self.regroup(module, former))

    def reshape(self, part: Part, fields: Fields, within: Bounds | None = None) -> None:
        """Change any part but a module in place. `within`, if given, holds all that differs."""
        self.reshape_all({part: fields}, within)

    def place(self, obstacle: Obstacle, polygon: Polygon, z: float, height: float) -> None:
        """Give an obstacle another shape. Unlike `reshape`, this is cheap enough to do to many in every frame."""
        if polygon.reach > MAX_OFFSET * self.cell_size:
            raise _too_far(obstacle)
        if self._undo is not None:
            former = polygon_of(obstacle), obstacle.z, obstacle.height
            self._undo.append(functools.partial(self.place, obstacle, *former))
        for watcher in self.watchers.alive():
            watcher.obstacle_moving(obstacle, polygon, z, height)
        self._index.move(obstacle, polygon)
        set_solid(obstacle, polygon, z, height)

    def reshape_all(
        self, changes: Mapping[Part, Fields], within: Bounds | None = None, move: FloorMove | None = None
    ) -> None:
        """Change several parts in place, or none if the result would be past a limit. `move` is given if it is one."""
        before, shifted = [], {}
        for part, fields in changes.items():
            was, former, now = bounds_of(part), rewrite(part, fields), bounds_of(part)
            before.append((part, was, now, former))
            if now != was:
                shifted[part] = now
        try:
            self._check(shifted, shifted)
        except BaseException:
            for part, _, _, former in before:
                rewrite(part, former)
            raise
        if move:
            self._announce(move, None, changes)
        for part, was, now, former in before:
            self._refile(part, was, now, former, within)

    def check_size(self, what: str | Part, pieces: Sequence[Bounds], replaced: Collection[Part] = ()) -> None:
        """Refuse pieces of floor that would make the grid too large, in place of some parts."""
        across = self._span([*self._extent, *pieces])
        if across > MAX_SPAN:
            self._extent = [bounds for bounds, _ in self._floors.values()]
            across = self._span([*(each[0] for part, each in self._floors.items() if part not in replaced), *pieces])
        cells = self._cells + self._cells_in(pieces) - sum(self._floors[p][1] for p in replaced if p in self._floors)
        if cells > MAX_CELLS or across > MAX_SPAN:
            what = called(what) if isinstance(what, Part) else what
            raise NavError(
                f"{what} makes the grid too large: {cells:,} cells (the limit is {MAX_CELLS:,}) and {across:,.0f}"
                f" across (the limit is {MAX_SPAN:,}) at cell_size {self.cell_size:g}; use a larger cell_size"
            )

    def _announce(self, move: FloorMove, undoes: FloorMove | None, parts: Collection[Part]) -> None:
        for watcher in self.watchers.alive():
            watcher.floors_moved(move, undoes, parts)
        if self._undo is not None:
            moved = {floor: changed(floor, {}) for floor in move.floors}
            self._undo.append(lambda: self._announce(FloorMove(moved, move.motion.undone(), move.headroom), move, ()))

    def _check(self, parts: Mapping[Part, Bounds], replaced: Collection[Part]) -> None:
        floors, limit = [], MAX_OFFSET * self.cell_size
        for part, (left, bottom, right, top) in parts.items():
            if left < -limit or bottom < -limit or right > limit or top > limit:
                raise _too_far(part)
            if isinstance(part, Flooring):
                floors.append(part)
        if floors:
            self.check_size(floors[0], [piece for part in floors for piece in pieces_of(part)], replaced)

    def _cells_in(self, pieces: Iterable[Bounds]) -> int:
        cell, area = self.cell_size, 0.0
        for left, bottom, right, top in pieces:
            area += (right - left + CHUNK * cell) * (top - bottom + CHUNK * cell)
        return round(area / (cell * cell))

    def _span(self, boxes: Iterable[Bounds]) -> float:
        """Return the cells from one side of some boxes to the other."""
        whole = Bounds.of_all(boxes)
        return max(whole.right - whole.left, whole.top - whole.bottom) / self.cell_size

    def _record(self, undo: Callable[[], None]) -> None:
        if self._undo is not None:
            self._undo.append(undo)

    def _put(self, part: Part) -> None:
        self.parts[part.name] = part
        self._is_unsorted |= age_of(part) < self.next_age - 1
        set_flip(part, self._flip)
        if isinstance(part, Module):
            self.modules.update(dict.fromkeys(part.parts, part))
        else:
            self._file(part, now := bounds_of(part))
            for watcher in self.watchers.alive():
                watcher.part_changed(part, None, now, {}, False)
        self._record(lambda: self._take(part))

    def _take(self, part: Part) -> None:
        del self.parts[part.name]
        set_flip(part, None)
        if isinstance(part, Module):
            for name in part.parts:
                del self.modules[name]
        else:
            self._index.remove(part)
            self._cells -= self._floors.pop(part)[1] if isinstance(part, Flooring) else 0
            for watcher in self.watchers.alive():
                watcher.part_changed(part, bounds_of(part), None, {}, False)
        self._record(lambda: self._put(part))

    def _refile(self, part: Part, was: Bounds, now: Bounds, former: Fields, within: Bounds | None) -> None:
        """Take in that a part has been rewritten."""
        if now != was:
            self._file(part, now)
        for watcher in self.watchers.alive():
            watcher.part_changed(part, within or was, within or now, former, within is not None)
        if self._undo is not None:
            self._undo.append(lambda: self._refile(part, now, was, rewrite(part, former), within))

    def _file(self, part: Part, bounds: Bounds) -> None:
        """File any part but a module where it is now."""
        self._index.put(part, bounds, age_of(part))
        if isinstance(part, Flooring):
            cells = self._cells_in(pieces_of(part))
            self._cells += cells - self._floors.get(part, (bounds, 0))[1]
            self._floors[part], self._extent = (bounds, cells), [Bounds.of_all([*self._extent, bounds])]

    def _flip(self, part: Switched, state: str, value: object) -> None:
        self.check_thread()
        if (former := getattr(part, state)) != value:
            vars(part)[state] = value
            if isinstance(value, bool):  # a lift's calls change no way
                for watcher in self.watchers.alive():
                    watcher.part_switched(part, value)
            self._record(lambda: self._flip(part, state, former))


def _too_far(part: Part) -> NavError:
    return NavError(f"{called(part)} is more than {MAX_OFFSET:,} cells from the origin; use a larger cell_size")
