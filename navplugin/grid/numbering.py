"""Gives doors and links the numbers that kernels know them by."""

import heapq
from collections.abc import Hashable
from typing import Generic, TypeVar

_Thing = TypeVar("_Thing", bound=Hashable)


class Numbering(Generic[_Thing]):
    """Things by number. A number that is given up is used again."""

    def __init__(self) -> None:
        self.things: list[_Thing | None] = []
        self.numbers: dict[_Thing, int] = {}
        self._vacant: list[int] = []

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
