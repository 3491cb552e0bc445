"""A binary min-heap of numbered items."""

from navplugin.native.dialect import List, Ref, append, kernel, pop, struct


@struct
class Entry:
    """An item, and the key that it is sorted by."""

    key: float
    item: int


@kernel
def heap_push(heap: Ref[List[Entry]], key: float, item: int) -> None:
    """Add an item."""
    index = heap.size
    append(Entry, heap, Entry(key, item))
    while index > 0 and heap.items[(index - 1) >> 1].key > key:
        heap.items[index] = heap.items[(index - 1) >> 1]
        index = (index - 1) >> 1
    heap.items[index] = Entry(key, item)


@kernel
def heap_pop(heap: Ref[List[Entry]]) -> Entry:
    """Remove and return the entry with the least key. The heap must not be empty."""
    least = heap.items[0]
    last = pop(Entry, heap)
    if heap.size == 0:
        return least
    index: int = 0
    child: int = 1
    while child < heap.size:
        if child + 1 < heap.size:
            child += heap.items[child + 1].key < heap.items[child].key
        if heap.items[child].key >= last.key:
            break
        heap.items[index] = heap.items[child]
        index, child = child, 2 * child + 1
    heap.items[index] = last
    return least
