"""The floor that baking makes, and the form in which it is stored.

Stored, it is `HEADER` and then one zlib stream: the length of a JSON text, that text (the recipe, the marks and the
number of patches), and five tables of little-endian 32-bit integers. The first has a row for each patch; the others
hold all patches' anchors, walls, seams and islands. A table is stored as the differences between its rows, column by
column and byte by byte, since floors change little from one column to the next.
"""

import itertools
import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from navplugin._kernels import MAX_LAYERS, PATCH, WALL_TICKS, FloorSampler
from navplugin.errors import NavError, Xyz, at_least, number, point, positive, shown
from navplugin.layout.motion import AT_REST, Motion
from navplugin.layout.outlines import Bounds
from navplugin.layout.parts import Fields, Flooring
from navplugin.layout.store import MAX_OFFSET, MAX_SPAN

PatchKey: TypeAlias = tuple[int, int]
Table: TypeAlias = NDArray[np.int32]

HEADER = struct.Struct("<4sHI")  # the signature, the version, and the size of the stream once inflated
SIGNATURE = b"NAVB"
VERSION = 1
MAX_STORED_BYTES = 1 << 29  # once inflated
MAX_PATCHES = 25_000
MAX_QUANTA = 1 << 30  # from z = 0
MAX_WALL_CLIMB = 64  # agent heights, from one end of a wall to the other: more than a patch has room for
ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH = 3, 8, 4  # the kernels' Anchor, BakedWall and Seam, in integers
SAMPLE_MARGIN = 3  # columns round a point that its heights depend on
UP_AXES = ("z", "y")
GEOMETRIES = ("visible", "collision", "both")
MARK_POINTS = {"seed": 1, "door": 2, "link": 2, "obstacle": 3, "area": 3}  # the fewest that each kind has


class Recipe(NamedTuple):
    """The options that a floor was baked with."""

    cell_size: float
    agent_height: float
    max_step: float
    max_slope: float
    up: str
    geometry: str

    def checked(self) -> "Recipe":
        """Return the recipe with plain numbers, if it makes sense."""
        cell, height = positive("cell_size", self.cell_size), positive("agent_height", self.agent_height)
        step, slope = at_least("max_step", self.max_step, 0), number("max_slope", self.max_slope)
        if step >= height / 2:
            raise NavError(f"max_step is {step:g}, but must be less than half of agent_height, which is {height:g}")
        if not 0 <= slope < 90:
            raise NavError(f"max_slope is in degrees, and must be from 0 to less than 90, not {slope:g}")
        for what, value, choices in (("up", self.up, UP_AXES), ("geometry", self.geometry, GEOMETRIES)):
            if not isinstance(value, str) or value.lower() not in choices:
                raise NavError(f"{what} must be {' or '.join(map(repr, choices))}, not {shown(value)}")
        return Recipe(cell, height, step, slope, self.up.lower(), self.geometry.lower())

    @property
    def quantum(self) -> float:
        """The unit of stored heights. It is a power of two, so that round heights stay exact."""
        return math.ldexp(1, math.frexp(self.agent_height)[1] - 12)


class Mark(NamedTuple):
    """A door, obstacle, area, link or seed that came with a model."""

    kind: str
    name: str  # empty for a seed that was given as an option
    points: tuple[Xyz, ...]
    options: str = "{}"  # JSON


class Patch(NamedTuple):
    """A square of baked floor, as the kernels' tables. An island is a connected piece of it."""

    anchors: bytes
    walls: bytes
    seams: bytes  # where its islands meet those of the patches beside it
    kept: bytes  # by island. Pruned ones stay, since baking again elsewhere may open a way to them


def table_of(rows: bytes, width: int) -> Table:
    """Return a view of one of a patch's tables."""
    return np.frombuffer(rows, np.int32).reshape(-1, width)


def extent_of(patches: Mapping[PatchKey, Patch]) -> Bounds:
    """Return the bounds of some patches' walls, in cells."""
    boxes = []
    outermost = Bounds.around(list(patches)).widened(-1)  # a wall may reach a little way out of its patch
    for (across, up), patch in patches.items():
        if not (outermost.left < across < outermost.right and outermost.bottom < up < outermost.top):
            ends = table_of(patch.walls, WALL_WIDTH)[:, [0, 1, 3, 4]].reshape(-1, 2) / WALL_TICKS
            if len(ends):
                corners = np.array([ends.min(0), ends.max(0)]) + np.array([across, up]) * PATCH - 0.5
                boxes.append(Bounds.around(corners.tolist()))
    if not boxes:
        raise NavError("its floor has no edge")
    return Bounds.of_all(boxes)


@dataclass(frozen=True, eq=False)
class BakedFloor(Flooring):
    """The floor that `bake` makes of a model."""

    _recipe: Recipe = field(repr=False)
    _patches: Mapping[PatchKey, Patch] = field(repr=False)
    _extent: Bounds = field(repr=False)  # from `extent_of`
    _marks: tuple[Mark, ...] = field(default=(), repr=False)
    _pose: Motion = field(default=AT_REST, repr=False)  # takes the model's space to the layout's
    _mended: Mapping[PatchKey, int] = field(
        default_factory=dict, repr=False
    )  # by which bake each patch was last redone

    def _bounds(self) -> Bounds:
        return self._pose.of_bounds(Bounds(*(each * self._recipe.cell_size for each in self._extent)))

    def _moved(self, motion: Motion) -> Fields:
        return {"_pose": self._pose.then(motion)}

    def _levels_at(self, x: float, y: float) -> list[float]:
        u, v = (each / self._recipe.cell_size for each in self._pose.undone().of_xy((x, y)))
        return [level + self._pose.z for level in self._sampler(Bounds(u, v, u, v)).levels_at(u, v)]

    def _sampler(self, cells: Bounds) -> FloorSampler:
        """Return a sampler for a box that is given in the floor's own cells."""
        box, whole = cells.widened(SAMPLE_MARGIN), self._extent.widened(1)
        if not box.meets(whole):
            box = Bounds(whole.left, whole.bottom, whole.left, whole.bottom)
        left, bottom = math.floor(max(box.left, whole.left)), math.floor(max(box.bottom, whole.bottom))
        right, top = math.ceil(min(box.right, whole.right)), math.ceil(min(box.top, whole.top))
        sampler = FloorSampler(left, bottom, right, top, self._recipe.agent_height, self._recipe.quantum)
        across, up = range(left // PATCH, right // PATCH + 1), range(bottom // PATCH, top // PATCH + 1)
        is_small = len(across) * len(up) <= len(self._patches)
        for key in itertools.product(across, up) if is_small else sorted(self._patches):
            if key[0] in across and key[1] in up and (patch := self._patches.get(key)):
                sampler.add_patch(*key, patch.anchors, patch.walls, patch.kept)
        return sampler

    def _stored(self) -> bytes:
        """Return the floor as compact bytes, without its name and its pose."""
        keys = sorted(self._patches)
        patches = [self._patches[key] for key in keys]
        widths = (ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH)
        index = [
            (*key, *(len(rows) // (4 * width) for rows, width in zip(patch, widths, strict=False)), len(patch.kept))
            for key, patch in zip(keys, patches, strict=True)
        ]
        tables = [np.array(index, np.int32)]
        tables += [table_of(b"".join(patch[n] for patch in patches), width) for n, width in enumerate(widths)]
        tables.append(np.frombuffer(b"".join(patch.kept for patch in patches), np.uint8).astype(np.int32)[:, None])
        text = json.dumps({"recipe": self._recipe, "marks": self._marks, "patches": len(keys)}).encode()
        body = b"".join([len(text).to_bytes(4, "little"), text, *map(_flattened, tables)])
        if len(body) > MAX_STORED_BYTES:
            raise NavError(f"{self._called()} is too large to store: the limit is {MAX_STORED_BYTES:,} bytes")
        return HEADER.pack(SIGNATURE, VERSION, len(body)) + zlib.compress(body)

    @classmethod
    def _from_stored(cls, name: str, data: bytes, pose: Motion) -> "BakedFloor":
        """Return the floor that `_stored` made some bytes of. Every number is checked, as kernels check none."""
        try:
            body = _inflated(data)
            start = 4 + int.from_bytes(body[:4], "little")
            recipe, marks, count = _described(body[4:start])
            patches = dict(_patches_in(memoryview(body)[start:], count, recipe))
            if len(patches) != count:
                raise NavError("it has a patch twice")
            return cls(name, recipe, patches, extent_of(patches), marks, pose)
        except NavError as error:
            raise NavError(f"the data of baked floor {name!r} cannot be read: {error}") from None


def _flattened(table: Table) -> bytes:
    steps = np.diff(table, axis=0, prepend=np.zeros((1, table.shape[1]), np.int32)).astype("<i4")
    return steps.view(np.uint8).T.tobytes()


def _restored(data: memoryview, rows: int, width: int) -> Table:
    planes = np.frombuffer(data, np.uint8, 4 * rows * width).reshape(4 * width, rows)
    return np.cumsum(np.ascontiguousarray(planes.T).view("<i4").reshape(rows, width), axis=0, dtype=np.int32)


def _inflated(data: bytes) -> bytes:
    if len(data) < HEADER.size or not data.startswith(SIGNATURE):
        raise NavError("it does not start as baked data does; bake the model again")
    _, version, size = HEADER.unpack_from(data)
    if version != VERSION:
        raise NavError(f"it is of version {version}, and this navplugin reads version {VERSION}; upgrade navplugin")
    if size > MAX_STORED_BYTES:
        raise NavError(f"it inflates to {size:,} bytes, and the limit is {MAX_STORED_BYTES:,}")
    stream = zlib.decompressobj()
    try:
        body = stream.decompress(data[HEADER.size :], size + 1)
    except zlib.error:
        raise NavError("it is corrupt; bake the model again") from None
    if len(body) != size or not stream.eof or stream.unused_data:
        raise NavError("it is cut short or corrupt; bake the model again")
    return body


def _described(text: bytes) -> tuple[Recipe, tuple[Mark, ...], int]:
    try:
        described = json.loads(text)
        recipe, count = Recipe(*described["recipe"]).checked(), described["patches"]
        marks = tuple(_checked_mark(*each) for each in described["marks"])
    except (ValueError, TypeError, KeyError, RecursionError):
        raise NavError("its description is corrupt") from None
    if type(count) is not int or not 0 < count <= MAX_PATCHES:
        raise NavError(f"it has {shown(count)} patches, but must have from 1 to {MAX_PATCHES:,}")
    return recipe, marks, count


def _checked_mark(kind: str, name: Any, points: Any, options: Any) -> Mark:
    mark = Mark(kind, name, tuple(point("a mark's point", each) for each in points), options)
    places = {each if kind == "link" else each[:2] for each in mark.points[: MARK_POINTS[kind]]}
    if len(places) < MARK_POINTS[kind] or not isinstance(name, str) or not isinstance(options, str):
        raise NavError(f"its mark {shown(name)} is corrupt")
    return mark


def _patches_in(data: memoryview, count: int, recipe: Recipe) -> Iterator[tuple[PatchKey, Patch]]:
    widths = (ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH, 1)
    start = 4 * count * (2 + len(widths))
    if len(data) < start:
        raise NavError("its list of patches is cut short")
    index = _restored(data, count, 2 + len(widths)).astype(np.int64)
    keys, sizes = index[:, :2], index[:, 2:]
    if sizes.min() < 0 or len(data) != start + 4 * int(sizes.sum(0) @ widths):
        raise NavError("its tables are not the size that it says")
    if np.abs(keys).max() * PATCH > MAX_OFFSET or np.ptp(keys, axis=0).max() * PATCH > MAX_SPAN + PATCH:
        raise NavError("its patches lie too far apart, or too far from the origin")
    tables = []
    for rows, width in zip(sizes.sum(0).tolist(), widths, strict=True):
        tables.append(_restored(data[start:], rows, width))
        start += 4 * rows * width
    ends = sizes.cumsum(0)
    for key, first, last in zip(keys.tolist(), (ends - sizes).tolist(), ends.tolist(), strict=True):
        anchors, walls, seams, kept = (table[a:b] for table, a, b in zip(tables, first, last, strict=True))
        if not _is_sound(anchors, walls, seams, kept, recipe):
            raise NavError(f"its patch {tuple(key)} holds numbers that no bake gives")
        yield tuple(key), Patch(anchors.tobytes(), walls.tobytes(), seams.tobytes(), kept.astype(np.uint8).tobytes())


def _is_sound(anchors: Table, walls: Table, seams: Table, kept: Table, recipe: Recipe) -> bool:
    height, ticks, island = (-MAX_QUANTA, MAX_QUANTA), (-WALL_TICKS, (PATCH + 1) * WALL_TICKS), (0, len(kept) - 1)
    ranges = [
        (anchors, [(0, PATCH * PATCH - 1), height, island]),
        (walls, [ticks, ticks, height, ticks, ticks, height, (0, 1), island]),
        (seams, [(0, 3), ticks, height, island]),
        (kept, [(0, 1)]),
    ]
    for table, limits in ranges:
        low, high = np.array(limits).T
        if ((table < low) | (table > high)).any():
            return False
    climbs = np.abs(walls[:, 5].astype(np.int64) - walls[:, 2]) * recipe.quantum
    return bool(
        np.bincount(anchors[:, 0], minlength=1).max() <= MAX_LAYERS
        and (climbs <= MAX_WALL_CLIMB * recipe.agent_height).all()
        and (walls[:, :2] != walls[:, 3:5]).any(axis=1).all()
    )
