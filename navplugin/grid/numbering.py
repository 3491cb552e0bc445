"""Gives doors and links the numbers that kernels know them by."""

import heapq
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

_Thing = TypeVar("_Thing", bound=Hashable)


class Numbering(Generic[_Thing]):
    """Things by number. A number that is given up is used again."""

    def __init__(self, things: Iterable[_Thing | None] = ()) -> None:
        self.things = list(things)
        self.numbers = {thing: number for number, thing in enumerate(self.things) if thing is not None}
        self._vacant = [number for number, thing in enumerate(self.things) if thing is None]

    def add(self, thing: _Thing) -> None:
        """Give a thing a number."""
        if not self._vacant:
            self._vacant.append(len(self.things))
            self.things.append(None)
        number = self.numbers[thing] = heapq.heappop(self._vacant)
        self.things[number] = thing

    def remove(self, thing: _Thing) -> None:
        """Take a thing's number back."""
        number = self.numbers.pop(thing)
        self.things[number] = None
        heapq.heappush(self._vacant, number)
