"""Finds a mesh's shells, which are its connected pieces, and the floor that is buried inside the solid ones."""

from typing import Final

from navplugin.baking.spans import Facet, Field, height_on, lowest_span, normal_of
from navplugin.native.dialect import (
    Array,
    List,
    Ref,
    Unsigned,
    allocate,
    append,
    contents,
    free,
    kernel,
    nogil,
    ref,
    sizeof,
    struct,
    to_int,
)
from navplugin.native.geometry import FAR, Point, Vec, leftness, round_down

OFF_CENTRE_X: Final = 0.5003183  # where in a column solids are probed: off its centre, where no side passes on purpose
OFF_CENTRE_Y: Final = 0.5007071


@struct
class Shell:
    """A connected piece of mesh. Python packs these as seven doubles."""

    low: Point
    high: Point
    is_solid: float  # it is closed, or open only at its foot


@struct
class Weld:
    """A triangle's corner, rounded so that those which should meet do, and the node that it is from."""

    x: int
    y: int
    z: int
    node: int


@kernel
def scrambled(value: Unsigned) -> Unsigned:
    """Hash a number."""
    factor: Unsigned = 1_540_483_477
    value = (value ^ (value >> 15)) * factor
    value = (value ^ (value >> 13)) * factor
    return value ^ (value >> 16)


@kernel
def weld_hash(weld: Ref[Weld]) -> Unsigned:
    """Hash a corner's place."""
    return scrambled(scrambled(scrambled(weld.x) + weld.y) + weld.z)


@kernel
def first_of_shell(joined: Array[int], triangle: int) -> int:
    """Return the first triangle of a shell, shortening the way there."""
    while joined[triangle] != triangle:
        joined[triangle] = joined[joined[triangle]]
        triangle = joined[triangle]
    return triangle


@kernel
def join_triangles(welds: Array[Weld], count: int, joined: Array[int]) -> None:
    """Join the triangles of one node that share a corner."""
    size: int = 16
    while size < 4 * count:
        size *= 2
    table = allocate(int, size)  # 1 + a corner, or 0
    for triangle in range(count):
        joined[triangle] = triangle
    for corner in range(3 * count):
        weld = ref(welds[corner])
        slot: int = (weld_hash(weld) + scrambled(weld.node)) & (size - 1)
        while table[slot]:
            other = ref(welds[table[slot] - 1])
            if other.x == weld.x and other.y == weld.y and other.z == weld.z and other.node == weld.node:
                first, second = first_of_shell(joined, (table[slot] - 1) // 3), first_of_shell(joined, corner // 3)
                joined[max(first, second)] = min(first, second)
                break
            slot = (slot + 1) & (size - 1)
        table[slot] = corner + 1
    free(table)


class ShellFinder:
    """Takes triangles as three Points each, and the same as three Welds each."""

    shells: List[Shell]
    numbers: List[int]  # by triangle

    def __init__(self, corners: bytes, welds: bytes, tolerance: float) -> None:
        points, rounded = contents(Point, corners), contents(Weld, welds)
        count: int = len(welds) // (3 * sizeof(Weld))
        with nogil:
            self.gather(points, rounded, count)
            self.find_solids(points, rounded, tolerance)

    def tables(self) -> tuple[bytes, bytes]:
        """Return each triangle's shell, and the Shells."""
        numbers, shells = bytes(self.numbers.size * sizeof(int)), bytes(self.shells.size * sizeof(Shell))
        for index in range(self.numbers.size):
            contents(int, numbers)[index] = self.numbers.items[index]
        for index in range(self.shells.size):
            contents(Shell, shells)[index] = self.shells.items[index]
        return numbers, shells

    @kernel
    def gather(self, points: Array[Point], welds: Array[Weld], count: int) -> None:
        """Number the shells, and find their bounds."""
        joined = allocate(int, count)
        join_triangles(welds, count, joined)
        for triangle in range(count):
            first = first_of_shell(joined, triangle)
            append(int, ref(self.numbers), self.shells.size if first == triangle else self.numbers.items[first])
            if first == triangle:
                append(Shell, ref(self.shells), Shell(Point(FAR, FAR, FAR), Point(-FAR, -FAR, -FAR), 0.0))
            shell = ref(self.shells.items[self.numbers.items[triangle]])
            for corner in range(3 * triangle, 3 * triangle + 3):
                p = points[corner]
                shell.low = Point(min(shell.low.x, p.x), min(shell.low.y, p.y), min(shell.low.z, p.z))
                shell.high = Point(max(shell.high.x, p.x), max(shell.high.y, p.y), max(shell.high.z, p.z))
        free(joined)

    @kernel
    def find_solids(self, points: Array[Point], welds: Array[Weld], tolerance: float) -> None:
        """Mark the shells in which every side, except along the foot, is matched by one that runs the other way."""
        unmatched = allocate(Unsigned, self.shells.size)  # a sum of hashes, in which such pairs cancel
        for corner in range(3 * self.numbers.size):
            number, other = self.numbers.items[corner // 3], corner - corner % 3 + (corner + 1) % 3
            if max(points[corner].z, points[other].z) > self.shells.items[number].low.z + tolerance:
                a, b = weld_hash(ref(welds[corner])), weld_hash(ref(welds[other]))
                unmatched[number] += scrambled(scrambled(a) + b) - scrambled(scrambled(b) + a)
        for number in range(self.shells.size):
            shell = ref(self.shells.items[number])
            shell.is_solid = unmatched[number] == 0 and shell.high.z > shell.low.z + tolerance
        free(unmatched)


@kernel
def encloses(outer: Ref[Shell], inner: Ref[Shell]) -> bool:
    """Say whether one shell's bounds hold another's."""
    return (
        outer.low.x <= inner.low.x <= inner.high.x <= outer.high.x
        and outer.low.y <= inner.low.y <= inner.high.y <= outer.high.y
        and outer.low.z <= inner.low.z <= inner.high.z <= outer.high.z
    )


@kernel
def bury_under(field: Ref[Field], facet: Ref[Facet], shells: Array[Shell]) -> None:
    """Count a triangle of a solid in the depth of the floor below it: one more if it faces up, one less if down.

    A floor that lies wholly within the solid's bounds is spared. It is a deck in a hull, not ground under a crate.
    """
    shell, normal = ref(shells[to_int(facet.shell)]), normal_of(facet)
    if shell.is_solid == 0 or normal.z == 0 or shell.high.z - shell.low.z < field.rules.gap / 2:
        return
    a, b, c, slope = facet.a, facet.b, facet.c, Vec(-normal.x / normal.z, -normal.y / normal.z)
    sign: int = 1 if normal.z > 0 else -1
    left, right = round_down(min(a.x, b.x, c.x)) - field.left, round_down(max(a.x, b.x, c.x)) - field.left
    bottom, top = round_down(min(a.y, b.y, c.y)) - field.bottom, round_down(max(a.y, b.y, c.y)) - field.bottom
    for y in range(max(bottom, 0), min(top + 1, field.depth)):
        for x in range(max(left, 0), min(right + 1, field.width)):
            p = Point(field.left + x + OFF_CENTRE_X, field.bottom + y + OFF_CENTRE_Y, 0.0)
            if sign * leftness(a, b, p) > 0 and sign * leftness(b, c, p) > 0 and sign * leftness(c, a, p) > 0:
                level, number = height_on(facet, slope, p.x, p.y), lowest_span(field, x, y)
                while number:
                    each = ref(field.spans.items[number])
                    chest = each.high + field.rules.gap / 2
                    if shell.low.z < chest < level and not encloses(shell, ref(shells[each.shell])):
                        each.depth += sign
                    number = each.above
