"""The places that are still to be rebuilt, in memory that does not grow with the number of edits."""

from collections.abc import Callable, Hashable, Iterator

from navplugin.layout.outlines import Bounds


class DirtyBoxes:
    """Boxes, of which those that touch the same chunks are kept as one."""

    def __init__(self, chunks_of: Callable[[Bounds], Hashable]) -> None:
        self._chunks_of = chunks_of
        self._boxes: dict[Hashable, Bounds] = {}

    def __iter__(self) -> Iterator[Bounds]:
        return iter(self._boxes.values())

    def __len__(self) -> int:
        return len(self._boxes)

    def add(self, box: Bounds) -> None:
        """Note a box."""
        known = self._boxes.setdefault(key := self._chunks_of(box), box)
        if known != box:
            self._boxes[key] = Bounds.of_all([known, box])

    def clear(self) -> None:
        """Forget them all."""
        self._boxes.clear()
