"""Finds things by where they are, at a cost that does not grow with how many there are elsewhere."""

from typing import Any, Final

from navplugin.native.dialect import Long, kernel
from navplugin.native.geometry import Box, boxes_meet, round_down

MOST_SQUARES: Final = 256  # a thing that touches more is looked at by every query
SQUARE_ROWS: Final = 1073741824  # far more than a layout can have


@kernel
def square_key(across: Long, up: Long) -> Long:
    """Return one number for a square. Keys sort by `across`, and then by `up`."""
    return across * SQUARE_ROWS + up


class Boxed:
    """A thing in an index."""

    thing: object
    box: Box
    rank: Long
    squares: list[int]  # none if they are too many


def rank_of_boxed(entry: Boxed) -> int:
    """Return what a query's results are sorted by."""
    return entry.rank


class BoxIndex:
    """Things with bounds, filed by the squares that they touch."""

    per_side: float
    entries: dict[Any, Boxed]
    by_square: dict[int, set[Boxed]]
    wide: set[Boxed]

    def __init__(self, side: float) -> None:
        self.per_side, self.entries, self.by_square, self.wide = 1 / side, {}, {}, set()

    def put(self, thing: object, bounds: tuple[float, float, float, float], rank: Long) -> None:
        """File a thing, or move one that is filed. No two things have the same rank."""
        entry: Boxed = self.entries.get(thing) or Boxed()
        squares = self.squares_of(bounds)
        if squares != entry.squares:
            if thing in self.entries:
                self.remove(thing)
            self.entries[thing], entry.thing, entry.squares = entry, thing, squares
            for square in squares:
                self.by_square.setdefault(square, set()).add(entry)
            if not squares:
                self.wide.add(entry)
        entry.box, entry.rank = Box(bounds[0], bounds[1], bounds[2], bounds[3]), rank

    def remove(self, thing: object) -> None:
        """Forget a thing."""
        entry: Boxed = self.entries.pop(thing)
        self.wide.discard(entry)
        for square in entry.squares:
            self.by_square[square].remove(entry)
            if not self.by_square[square]:
                del self.by_square[square]

    def near(self, bounds: tuple[float, float, float, float]) -> list[Any]:
        """Return the things whose bounds meet a box, by rank."""
        entry: Boxed
        box, squares = Box(bounds[0], bounds[1], bounds[2], bounds[3]), self.squares_of(bounds)
        groups: list[Any] = [self.wide] if squares else [self.entries.values()]
        for square in squares:
            groups.append(self.by_square.get(square, ()))
        found = []
        for group in groups:
            for entry in group:
                if boxes_meet(entry.box, box):
                    found.append(entry)
        if len(found) > 1:
            found = list(set(found)) if len(squares) > 1 else found
            found.sort(key=rank_of_boxed)
        return [entry.thing for entry in found]

    def squares_of(self, bounds: tuple[float, float, float, float]) -> list[int]:
        """Return the squares that a box touches, or none if they are too many."""
        box, squares = Box(bounds[0], bounds[1], bounds[2], bounds[3]), []
        left, right = round_down(box.left * self.per_side), round_down(box.right * self.per_side)
        bottom, top = round_down(box.bottom * self.per_side), round_down(box.top * self.per_side)
        if (right + 1.0 - left) * (top + 1.0 - bottom) <= MOST_SQUARES:
            for across in range(left, right + 1):
                for up in range(bottom, top + 1):
                    squares.append(square_key(across, up))
        return squares
