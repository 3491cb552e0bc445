"""Ships made at random, and what is true of them by geometry that shares nothing with the package's."""

import itertools
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from navplugin import Layout

Points: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Xy: TypeAlias = tuple[float, float]

SPACING = 0.02  # between the points that stand for a wall
BESIDE = 0.004  # how far to either side of an edge to look for floor; the package heals cracks narrower than this
PIXEL = 0.1


def box(left: float, bottom: float, right: float, top: float) -> list[Xy]:
    """Return a rectangle's outline."""
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def turned(points: Sequence[Xy], degrees: float, scale: float = 1, shift: Xy = (0, 0)) -> list[Xy]:
    """Turn points about the origin, scale them and shift them."""
    factor = scale * complex(math.cos(math.radians(degrees)), math.sin(math.radians(degrees)))
    moved = [complex(*each) * factor + complex(*shift) for each in points]
    return [(each.real, each.imag) for each in moved]


def edges(outline: Sequence[Xy]) -> list[tuple[Xy, Xy]]:
    """Return an outline's edges."""
    return list(itertools.pairwise([*outline, outline[0]]))


def dots(a: Xy, b: Xy) -> Points:
    """Return points close together along a line, without its very ends."""
    return np.array(a) + np.linspace(1e-6, 1 - 1e-6, int(math.dist(a, b) / SPACING) + 2)[:, None] * np.subtract(b, a)


def flat(points: ArrayLike) -> NDArray[np.complex128]:
    """Return points, seen from above, as complex numbers."""
    given = np.asarray(points, float)
    return given[:, 0] + 1j * given[:, 1]


def inside(outline: Sequence[Xy], points: Points) -> Mask:
    """Say which points an outline winds round."""
    (left, bottom), (right, top), (x, y) = np.min(outline, axis=0), np.max(outline, axis=0), points.T
    found: Mask = (left <= x) & (x <= right) & (bottom <= y) & (y <= top)
    if found.any():
        spokes = flat([*outline, outline[0]])[:, None] - flat(points[found])
        found[found] = np.abs(np.angle(spokes[1:] * spokes[:-1].conj()).sum(axis=0)) > math.pi
    return found


def distances(line: ArrayLike, points: ArrayLike) -> Points:
    """Return each point's distance from a chain of points, seen from above."""
    chain, spots = flat(line), flat(points)
    least = np.abs(spots - chain[0])
    for a, b in itertools.pairwise(chain):
        shares = np.clip(((spots - a) * (b - a).conjugate()).real / (abs(b - a) ** 2 + 1e-300), 0, 1)
        least = np.minimum(least, np.abs(spots - a - shares * (b - a)))
    return least


def turns(line: ArrayLike) -> Points:
    """Return the degrees turned at each inner point of a chain."""
    legs = np.diff(flat(line))
    result: Points = np.abs(np.degrees(np.angle(legs[1:] * legs[:-1].conj())))
    return result


def tile_walls(walkable: Mask) -> Points:
    """Return points along every edge between an open tile and a blocked one."""
    padded = np.pad(walkable, 1)
    across = [dots((x - 1, y), (x, y)) for y, x in np.argwhere(padded[1:] != padded[:-1])]
    up = [dots((x, y - 1), (x, y)) for y, x in np.argwhere(padded[:, 1:] != padded[:, :-1])]
    return np.concatenate(across + up)


def flood(free: Mask) -> NDArray[np.int_]:
    """Number the four-connected parts of a mask, from 1."""
    labels = np.pad(free, (0, 1)).astype(int)
    rows, count = (-labels).tolist(), 0
    for seed in np.argwhere(free).tolist():
        stack, count = [seed], count + (rows[seed[0]][seed[1]] < 0)
        while stack:
            i, j = stack.pop()
            if rows[i][j] < 0:
                rows[i][j] = count
                stack += [(i + 1, j), (i - 1, j), (i, j + 1), (i, j - 1)]
    return np.array(rows)[:-1, :-1]


def corridor_pieces(line: Sequence[Xy], width: float) -> list[list[Xy]]:
    """Return a corridor's rectangles, and the wedge on the outside of each bend."""
    spine = [complex(*each) for each in line]
    lefts = [(b - a) / abs(b - a) * 0.5j * width for a, b in itertools.pairwise(spine)]
    pieces = [[a + n, a - n, b - n, b + n] for (a, b), n in zip(itertools.pairwise(spine), lefts, strict=True)]
    for joint, (before, after) in zip(spine[1:-1], itertools.pairwise(lefts), strict=True):
        angle = float(np.angle(after / before))
        out = -math.copysign(1, angle)
        mitre = [joint + out * before * complex(1, math.tan(angle / 2))] if abs(angle) <= math.radians(120) else []
        pieces += [[joint, joint + out * before, *mitre, joint + out * after]] if abs(angle) > 1e-9 else []
    return [[(each.real, each.imag) for each in piece] for piece in pieces]


@dataclass
class Ship:
    """One flat deck."""

    rooms: list[list[Xy]] = field(default_factory=list)
    corridors: list[tuple[list[Xy], float]] = field(default_factory=list)
    doors: list[tuple[Xy, Xy, bool]] = field(default_factory=list)  # with whether each is open
    crates: list[list[Xy]] = field(default_factory=list)
    cell: float = 0.25

    @classmethod
    def at_random(cls, rng: random.Random) -> "Ship":
        """Return four square rooms that touch, at any angle, under a jumble of other rooms, corridors and crates."""
        angle, is_tidy = rng.choice([0, rng.uniform(0, 360)]), rng.random() < 0.5

        def spot() -> Xy:
            return (rng.randint(-9, 9), rng.randint(-9, 9)) if is_tidy else (rng.uniform(-9, 9), rng.uniform(-9, 9))

        def star(size: float) -> list[Xy]:
            count, middle = rng.randint(3, 7), spot()
            spokes = [turned([(rng.uniform(0.4, 1) * size, 0)], 360 * n / count, 1, middle)[0] for n in range(count)]
            return spokes[:: rng.choice([1, -1])]

        ship = cls([turned(box(x, y, x + 6, y + 6), angle) for x in (-6, 0) for y in (-6, 0)])
        ship.rooms += [turned(star(5), angle) for _ in range(rng.randint(0, 2))]
        ship.crates += [turned(star(1.5), angle) for _ in range(rng.randint(0, 6))]
        for _ in range(rng.randint(1, 3)):
            line = [each for each, _ in itertools.groupby(spot() for _ in range(rng.randint(2, 4)))]
            if len(line) > 1:
                ship.corridors.append((turned(line, angle), rng.choice([1, 2, rng.uniform(1, 3)])))
        for side in range(4):
            start, end = turned([(1.5, 0), (1.5 + rng.uniform(0.7, 3), 0)], angle + 90 * side)
            ship.doors.append((start, end, rng.random() < 0.7))
        return ship

    def layout(self) -> Layout:
        """Author the ship."""
        layout = Layout(self.cell)
        for number, (start, end, is_open) in enumerate(self.doors):
            door = layout.add_door(f"door {number}", start, end)
            if not is_open:
                door.close()
        for number, outline in enumerate(self.rooms):
            layout.add_room(f"room {number}", outline)
        for number, (line, width) in enumerate(self.corridors):
            layout.add_corridor(f"corridor {number}", line, width)
        for number, outline in enumerate(self.crates):
            layout.add_obstacle(f"crate {number}", outline)
        return layout

    def is_floor(self, points: Points) -> Mask:
        """Say which points are in a room or a corridor."""
        pieces = [piece for corridor in self.corridors for piece in corridor_pieces(*corridor)]
        return _in_any(self.rooms + pieces, points)

    def walls(self) -> Points:
        """Return points along every wall, shut door and crate."""
        corridors = [corridor_pieces(*corridor) for corridor in self.corridors]
        ends = [
            end
            for (line, _), pieces in zip(self.corridors, corridors, strict=True)
            for end in (pieces[0][:2], pieces[len(line) - 2][2:])
        ]
        found = [dots(a, b) for a, b, is_open in self.doors if not is_open]
        found += [dots(*edge) for crate in self.crates for edge in edges(crate)]
        for outline in self.rooms + list(itertools.chain(*corridors)):
            for a, b in edges(outline):
                points, aside = dots(a, b), np.array([a[1] - b[1], b[0] - a[0]]) * BESIDE / math.dist(a, b)
                is_open = self.is_floor(points + aside) & self.is_floor(points - aside)
                if outline in self.rooms:
                    openings = [_in_any(each, points + aside) & _in_any(each, points - aside) for each in corridors]
                    openings += [distances(each, points) < 1e-9 for each in ends]
                    openings += [_in_doorway(door[:2], points, self.cell) for door in self.doors if door[2]]
                    is_open &= np.any(openings, axis=0)
                found.append(points[~is_open])
        return np.concatenate(found)

    def regions(self, radius: float) -> list[Points]:
        """Return groups of points; a disc of this radius can certainly get between any two of one group."""
        walls = self.walls()
        reach = math.ceil(radius / PIXEL) + 1
        corner = walls.min(axis=0) - (reach + 1) * PIXEL
        pixels = np.unique(np.rint((walls - corner) / PIXEL).astype(int), axis=0)
        free = np.ones(pixels.max(axis=0) + reach + 2, bool)
        for i, j in itertools.product(range(-reach, reach + 1), repeat=2):
            if math.hypot(i, j) <= radius / PIXEL + 1:
                free[pixels[:, 0] + i, pixels[:, 1] + j] = False
        labels = flood(free)
        groups = [corner + PIXEL * np.argwhere(labels == label) for label in range(1, labels.max() + 1)]
        return [each for each in groups if self.is_floor(each[:1])[0] and not _in_any(self.crates, each[:1])[0]]


def _in_doorway(door: tuple[Xy, Xy], wall: Points, cell: float) -> Mask:
    """Say which points of a wall a door opens: those within half a cell, if the two point much the same way."""
    start, end = flat(door)
    shares = (flat(wall) - start) / (end - start)
    is_aligned = abs(math.cos(np.angle(shares[-1] - shares[0]))) >= 0.9
    return is_aligned & (np.abs(shares.real - 0.5) <= 0.5) & (np.abs(shares.imag * abs(end - start)) <= cell / 2)


def _in_any(outlines: Sequence[Sequence[Xy]], points: Points) -> Mask:
    found = np.zeros(len(points), bool)
    for outline in outlines:
        found |= inside(outline, points)
    return found


def serpentine(size: int) -> Mask:
    """Return a square tile map, of odd size, that is one passage winding from the first row to the last."""
    walkable = np.ones((size, size), bool)
    walkable[1::4, :-1] = walkable[3::4, 1:] = False
    return walkable


def stairwell() -> Layout:
    """Return two stacked rooms, with a ramp between them."""
    layout = Layout()
    layout.add_room("lower", box(0, 0, 14, 8))
    layout.add_room("upper", box(0, 0, 14, 8), z=3.3)
    layout.add_corridor("stairs", [(3, 4, 0), (11, 4, 3.3)])
    return layout


def duct_ship(**duct: float) -> Layout:
    """Return two rooms, joined by a duct along y = 2 from x = 6 to 14, and by a long way round."""
    layout = Layout()
    layout.add_room("fore", box(0, 0, 6, 16))
    layout.add_room("aft", box(14, 0, 20, 16))
    layout.add_corridor("duct", [(5, 2), (15, 2)], width=1.4, **duct)
    layout.add_corridor("long way", [(5, 14), (15, 14)])
    return layout
