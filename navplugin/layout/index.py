"""Finds things by where they are, at a cost that does not grow with how many there are elsewhere."""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable
from typing import Generic, TypeAlias, TypeVar

from navplugin.layout.outlines import Bounds

Square: TypeAlias = tuple[int, int]

MAX_SQUARES = 256  # a thing that touches more is looked at by every query
ANYWHERE = (2**62, 2**62)  # the square in which those are kept

_Thing = TypeVar("_Thing", bound=Hashable)


class BoxIndex(Generic[_Thing]):
    """Things with bounds, filed by the squares that they touch."""

    def __init__(self, side: float) -> None:
        self._side = side
        self._things: dict[_Thing, tuple[int, Bounds]] = {}  # with when each was added
        self._squares: defaultdict[Square, set[_Thing]] = defaultdict(set)
        self._clock = itertools.count()

    def add(self, thing: _Thing, bounds: Bounds) -> None:
        """File a thing that is not in the index."""
        self._things[thing] = next(self._clock), bounds
        for square in self._touched(bounds) or [ANYWHERE]:
            self._squares[square].add(thing)

    def remove(self, thing: _Thing) -> None:
        """Forget a thing."""
        for square in self._touched(self._things.pop(thing)[1]) or [ANYWHERE]:
            self._squares[square].remove(thing)
            if not self._squares[square]:
                del self._squares[square]

    def near(self, box: Bounds) -> list[_Thing]:
        """Return the things whose bounds meet a box, in the order in which they were added."""
        found = set(self._things) if not (squares := self._touched(box)) else set()
        for square in (*squares, ANYWHERE):
            found.update(self._squares.get(square, ()))
        return sorted((each for each in found if self._things[each][1].meets(box)), key=self._things.__getitem__)

    def _touched(self, box: Bounds) -> list[Square]:
        """Return the squares that a box touches, or none if they are too many."""
        left, bottom, right, top = (math.floor(each / self._side) for each in box)
        if (right + 1 - left) * (top + 1 - bottom) > MAX_SQUARES:
            return []
        return list(itertools.product(range(left, right + 1), range(bottom, top + 1)))
