"""Finds things by where they are, at a cost that does not grow with how many there are elsewhere."""

from typing import Any, Final

from navplugin.layout.polygon import Polygon
from navplugin.native.buckets import bucket_of
from navplugin.native.dialect import List, Long, Ref, append, direct, kernel, pop, ref, resize, struct
from navplugin.native.geometry import Box, boxes_meet, round_down
from navplugin.native.heap import Entry, heap_pop, heap_push

MOST_SQUARES: Final = 256  # a thing that touches more is looked at by every query
FEWEST_BUCKETS: Final = 16


@struct
class SquareSpan:
    """The squares that a box touches, with both ends included."""

    left: int
    bottom: int
    right: int
    top: int


@struct
class Boxed:
    """A slot of an index."""

    box: Box
    rank: float
    is_used: bool
    found_by: Long  # the last query that did


@struct
class Bucket:
    """The slots in the squares that have one hash."""

    slots: List[int]


@kernel
def count_squares(squares: SquareSpan) -> float:
    """Return how many squares there are in a span."""
    return (squares.right + 1.0 - squares.left) * (squares.top + 1.0 - squares.bottom)


@kernel
def drop_slot(slots: Ref[List[int]], slot: int) -> None:
    """Take a slot out of a list that has it."""
    place = slots.size - 1
    while slots.items[place] != slot:
        place -= 1
    slots.items[place] = slots.items[slots.size - 1]
    slots.size -= 1


class BoxIndex:
    """Things with bounds, in a spatial hash of the squares that they touch."""

    per_side: float
    things: list[Any]  # by slot
    slots: dict[Any, int]
    boxes: List[Boxed]
    vacant: List[int]
    buckets: List[Bucket]
    wide: List[int]  # the slots that touch too many squares
    filings: int
    queries: Long
    found: List[Entry]

    def __init__(self, side: float) -> None:
        self.per_side, self.things, self.slots = 1 / side, [], {}
        resize(Bucket, ref(self.buckets), FEWEST_BUCKETS)

    def put(self, thing: object, bounds: tuple[float, float, float, float], rank: float) -> None:
        """File a thing, or move one that is filed. No two things have the same rank."""
        self.put_box(thing, Box(*bounds), rank)

    @direct
    def put_box(self, thing: object, box: Box, rank: float) -> None:
        """Do the same for a kernel source."""
        slot: int = self.slots.get(thing, -1)
        if slot < 0:
            slot = self.slots[thing] = self.new_slot()
            if slot == len(self.things):
                self.things.append(None)
            self.things[slot] = thing
        self.place(slot, box, rank)

    def move(self, thing: object, polygon: Polygon) -> None:
        """Give a thing that is filed the bounds of a polygon."""
        slot: int = self.slots[thing]
        self.place(slot, polygon.box, self.boxes.items[slot].rank)

    @direct
    def remove(self, thing: object) -> None:
        """Forget a thing."""
        slot: int = self.slots.pop(thing)
        self.file(slot, -1)
        self.things[slot], self.boxes.items[slot].is_used = None, False
        append(int, ref(self.vacant), slot)

    @direct
    def near(self, bounds: tuple[float, float, float, float]) -> list[Any]:
        """Return the things whose bounds meet a box, by rank."""
        self.look(Box(*bounds))
        things = []
        while self.found.size:
            things.append(self.things[self.next_found()])
        return things

    @kernel
    def look(self, box: Box) -> None:
        """Fill `found` with the slots whose bounds meet a box."""
        squares = self.squares_of(box)
        self.queries, self.found.size = self.queries + 1, 0
        if count_squares(squares) > MOST_SQUARES:
            for slot in range(self.boxes.size):
                self.consider(slot, box)
            return
        for index in range(self.wide.size):
            self.consider(self.wide.items[index], box)
        for up in range(squares.bottom, squares.top + 1):
            for across in range(squares.left, squares.right + 1):
                slots = ref(self.buckets.items[bucket_of(across, up, self.buckets.size)].slots)
                for index in range(slots.size):
                    self.consider(slots.items[index], box)

    @kernel
    def next_found(self) -> int:
        """Take the slot with the least rank out of `found`."""
        return heap_pop(ref(self.found)).item

    @kernel
    def consider(self, slot: int, box: Box) -> None:
        """Add a slot to `found`, if it meets a box and is not there."""
        entry = ref(self.boxes.items[slot])
        if entry.is_used and entry.found_by != self.queries and boxes_meet(entry.box, box):
            entry.found_by = self.queries
            heap_push(ref(self.found), entry.rank, slot)

    @kernel
    def squares_of(self, box: Box) -> SquareSpan:
        """Return the squares that a box touches."""
        left, right = round_down(box.left * self.per_side), round_down(box.right * self.per_side)
        return SquareSpan(left, round_down(box.bottom * self.per_side), right, round_down(box.top * self.per_side))

    @kernel
    def new_slot(self) -> int:
        """Return a slot that is not in use."""
        if self.vacant.size:
            return pop(int, ref(self.vacant))
        resize(Boxed, ref(self.boxes), self.boxes.size + 1)
        return self.boxes.size - 1

    @kernel
    def place(self, slot: int, box: Box, rank: float) -> None:
        """Give a slot its bounds, and add buckets if they have got full."""
        if self.boxes.items[slot].is_used:
            self.file(slot, -1)
        self.boxes.items[slot] = Boxed(box, rank, True, 0)
        self.file(slot, 1)
        if self.filings > 2 * self.buckets.size:
            for bucket in range(self.buckets.size):
                self.buckets.items[bucket].slots.size = 0
            resize(Bucket, ref(self.buckets), 4 * self.buckets.size)
            self.filings, self.wide.size = 0, 0
            for other in range(self.boxes.size):
                if self.boxes.items[other].is_used:
                    self.file(other, 1)

    @kernel
    def file(self, slot: int, change: int) -> None:
        """Put a slot in the buckets of its squares, or with a change of -1 take it out of them."""
        squares = self.squares_of(self.boxes.items[slot].box)
        is_wide = count_squares(squares) > MOST_SQUARES
        for up in range(squares.bottom, (squares.bottom if is_wide else squares.top) + 1):
            for across in range(squares.left, (squares.left if is_wide else squares.right) + 1):
                bucket = ref(self.buckets.items[bucket_of(across, up, self.buckets.size)])
                slots = ref(self.wide) if is_wide else ref(bucket.slots)
                self.filings += change
                if change > 0:
                    append(int, slots, slot)
                else:
                    drop_slot(slots, slot)
