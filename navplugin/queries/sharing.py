"""Shares points out among others, so that those on the left stay on the left and few have to cross."""

from navplugin.native.dialect import Array, kernel, struct, to_int
from navplugin.native.geometry import FAR, Box, Vec


@struct
class Numbered:
    """A point, and whose it is."""

    at: Vec
    number: int


@kernel
def comes_before(a: Numbered, b: Numbered, by_x: bool) -> bool:
    """Order points along one axis, then along the other, and then by number."""
    if a.at.x == b.at.x and a.at.y == b.at.y:
        return a.number < b.number
    if a.at.y == b.at.y or (by_x and a.at.x != b.at.x):
        return a.at.x < b.at.x
    return a.at.y < b.at.y


@kernel
def put_first(items: Array[Numbered], count: int, wanted: int, by_x: bool) -> None:
    """Move the points that come first along an axis to the front, in any order (quickselect)."""
    low, high = 0, count - 1
    while low < high:
        pivot, left, right = items[(low + high) // 2], low, high
        while left <= right:
            while comes_before(items[left], pivot, by_x):
                left += 1
            while comes_before(pivot, items[right], by_x):
                right -= 1
            if left <= right:
                moved = items[left]
                items[left] = items[right]
                items[right] = moved
                left, right = left + 1, right - 1
        if wanted <= right:
            high = right
        elif wanted >= left:
            low = left
        else:
            return


@kernel
def mean_of(items: Array[Numbered], count: int) -> Vec:
    """Return the middle of one or more points."""
    total = Vec(0.0, 0.0)
    for index in range(count):
        total = Vec(total.x + items[index].at.x, total.y + items[index].at.y)
    return Vec(total.x / count, total.y / count)


@kernel
def share_out(patch: Array[Numbered], size: int, starts: Array[Numbered], count: int, middles: Array[Vec]) -> None:
    """Give each start an equal part of a patch's points, and write out the middle of that under the start's number.

    Both are halved along the same axis, again and again. With as many points as starts, each gets one.
    """
    if count == 1 or size == 1:
        for index in range(count):
            middles[starts[index].number] = mean_of(patch, size)
        return
    box = Box(FAR, FAR, -FAR, -FAR)
    for index in range(size):
        at = patch[index].at
        box = Box(min(box.left, at.x), min(box.bottom, at.y), max(box.right, at.x), max(box.top, at.y))
    by_x, half = box.right - box.left >= box.top - box.bottom, count // 2
    cut: int = max(1, to_int(1.0 * size * half / count))
    put_first(patch, size, cut, by_x)
    put_first(starts, count, half, by_x)
    share_out(patch, cut, starts, half, middles)
    share_out(patch + cut, size - cut, starts + half, count - half, middles)
