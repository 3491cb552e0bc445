"""A spatial hash of numbered points."""

from navplugin.native.dialect import List, Ref, Unsigned, append, kernel, ref, refs_of, resize, struct
from navplugin.native.geometry import Box, Point, round_down


@struct
class Filed:
    """An item, its square, and the next in its bucket."""

    item: int
    across: int
    up: int
    following: int  # 1 + its index, or 0


@struct
class Buckets:
    """Points by square."""

    per_side: float  # 1 / a square's side
    first: List[int]  # by bucket: 1 + an index into `filed`, or 0
    filed: List[Filed]


@kernel
def bucket_of(across: Unsigned, up: Unsigned, count: int) -> int:
    """Hash a square into one of `count` buckets, which is a power of two."""
    return (across * 73856093 ^ up * 19349663) & (count - 1)


@kernel
def reset_buckets(buckets: Ref[Buckets], side: float, count: int) -> None:
    """Empty the buckets, to take about `count` points in squares of a given side."""
    size: int = 16
    while size < 2 * count:
        size *= 2
    buckets.per_side, buckets.first.size, buckets.filed.size = 1 / side, 0, 0
    resize(int, ref(buckets.first), size)


@kernel
def file_point(buckets: Ref[Buckets], item: int, p: Point) -> None:
    """Add an item."""
    across, up = round_down(p.x * buckets.per_side), round_down(p.y * buckets.per_side)
    bucket = bucket_of(across, up, buckets.first.size)
    append(Filed, ref(buckets.filed), Filed(item, across, up, buckets.first.items[bucket]))
    buckets.first.items[bucket] = buckets.filed.size


@kernel
def find_in(buckets: Ref[Buckets], box: Box, found: Ref[List[int]]) -> None:
    """Append every item in a box, and some near it."""
    left, right = round_down(box.left * buckets.per_side), round_down(box.right * buckets.per_side)
    bottom, top = round_down(box.bottom * buckets.per_side), round_down(box.top * buckets.per_side)
    if (right - left + 1.0) * (top - bottom + 1.0) > buckets.filed.size:
        for entry in refs_of(buckets.filed):
            if left <= entry.across <= right and bottom <= entry.up <= top:
                append(int, found, entry.item)
        return
    for up in range(bottom, top + 1):
        for across in range(left, right + 1):
            link = buckets.first.items[bucket_of(across, up, buckets.first.size)]
            while link:
                entry = ref(buckets.filed.items[link - 1])
                if entry.across == across and entry.up == up:
                    append(int, found, entry.item)
                link = entry.following
