"""The form in which a baked floor is stored.

It is `HEADER` and then one zlib stream: the length of a JSON text, that text (the recipe, the marks and the
number of patches), and five tables of little-endian 32-bit integers. The first has a row for each patch; the others
hold all patches' anchors, walls, seams and islands. A table is stored as the differences between its rows, column by
column and byte by byte, since floors change little from one column to the next.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from navplugin._kernels import MAX_LAYERS, OPEN_EDGE, PATCH, WALL_TICKS
from navplugin.errors import NavError, point, shown
from navplugin.layout.baked import (
    ANCHOR_WIDTH,
    MAX_PATCHES,
    MAX_QUANTA,
    SEAM_WIDTH,
    WALL_WIDTH,
    BakedMap,
    Mark,
    Patch,
    PatchKey,
    Recipe,
    Table,
    table_of,
)
from navplugin.layout.motion import Motion
from navplugin.layout.parts import BakedFloor, called, map_of
from navplugin.layout.store import MAX_OFFSET, MAX_SPAN

HEADER = struct.Struct("<4sHI")  # the signature, the version, and the size of the stream once inflated
SIGNATURE = b"NAVB"
VERSION = 2
TICKS_BY_VERSION = {1: 6, 2: WALL_TICKS}  # to a cell, in the ends of walls; version 1 also has no open edges
MAX_STORED_BYTES = 1 << 29  # once inflated
MAX_WALL_CLIMB = 64  # agent heights, from one end of a wall to the other: more than a patch has room for
MARK_POINTS = {"seed": 1, "door": 2, "link": 2, "obstacle": 3, "area": 3}  # the fewest that each kind has


def floor_data(floor: BakedFloor) -> bytes:
    """Return a floor as compact bytes, without its name and its pose."""
    baked = map_of(floor)
    keys = sorted(baked.patches)
    patches = [baked.patches[key] for key in keys]
    widths = (ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH)
    index = [
        (*key, *(len(rows) // (4 * width) for rows, width in zip(patch, widths, strict=False)), len(patch.kept))
        for key, patch in zip(keys, patches, strict=True)
    ]
    tables = [np.array(index, np.int32)]
    tables += [table_of(b"".join(patch[n] for patch in patches), width) for n, width in enumerate(widths)]
    tables.append(np.frombuffer(b"".join(patch.kept for patch in patches), np.uint8).astype(np.int32)[:, None])
    text = json.dumps({"recipe": baked.recipe, "marks": baked.marks, "patches": len(keys)}).encode()
    body = b"".join([len(text).to_bytes(4, "little"), text, *map(_flattened, tables)])
    if len(body) > MAX_STORED_BYTES:
        raise NavError(f"{called(floor)} is too large to store: the limit is {MAX_STORED_BYTES:,} bytes")
    return HEADER.pack(SIGNATURE, VERSION, len(body)) + zlib.compress(body)


def floor_from_data(name: str, data: bytes, pose: Motion) -> BakedFloor:
    """Return the floor that `floor_data` made some bytes of. Every number is checked, as kernels check none."""
    try:
        body, version = _inflated(data)
        start = 4 + int.from_bytes(body[:4], "little")
        recipe, marks, count = _described(body[4:start])
        patches = dict(_patches_in(memoryview(body)[start:], count, recipe, TICKS_BY_VERSION[version]))
        if len(patches) != count:
            raise NavError("it has a patch twice")
        return BakedFloor(name, BakedMap.of(recipe, patches, marks, pose))
    except NavError as error:
        raise NavError(f"the data of baked floor {name!r} cannot be read: {error}") from None


def _flattened(table: Table) -> bytes:
    steps = np.diff(table, axis=0, prepend=np.zeros((1, table.shape[1]), np.int32)).astype("<i4")
    return steps.view(np.uint8).T.tobytes()


def _restored(data: memoryview, rows: int, width: int) -> Table:
    planes = np.frombuffer(data, np.uint8, 4 * rows * width).reshape(4 * width, rows)
    return np.cumsum(np.ascontiguousarray(planes.T).view("<i4").reshape(rows, width), axis=0, dtype=np.int32)


def _inflated(data: bytes) -> tuple[bytes, int]:
    """Return the stream, and its version."""
    if len(data) < HEADER.size or not data.startswith(SIGNATURE):
        raise NavError("it does not start as baked data does; bake the model again")
    _, version, size = HEADER.unpack_from(data)
    if version not in TICKS_BY_VERSION:
        raise NavError(f"it is of version {version}, and this navplugin reads up to {VERSION}; upgrade navplugin")
    if size > MAX_STORED_BYTES:
        raise NavError(f"it inflates to {size:,} bytes, and the limit is {MAX_STORED_BYTES:,}")
    stream = zlib.decompressobj()
    try:
        body = stream.decompress(data[HEADER.size :], size + 1)
    except zlib.error:
        raise NavError("it is corrupt; bake the model again") from None
    if len(body) != size or not stream.eof or stream.unused_data:
        raise NavError("it is cut short or corrupt; bake the model again")
    return body, version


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


def _patches_in(data: memoryview, count: int, recipe: Recipe, cell_ticks: int) -> Iterator[tuple[PatchKey, Patch]]:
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
        if not _is_sound(anchors, walls, seams, kept, recipe, cell_ticks):
            raise NavError(f"its patch {tuple(key)} holds numbers that no bake gives")
        walls[:, [0, 1, 3, 4]] *= WALL_TICKS // cell_ticks
        yield tuple(key), Patch(anchors.tobytes(), walls.tobytes(), seams.tobytes(), kept.astype(np.uint8).tobytes())


def _is_sound(anchors: Table, walls: Table, seams: Table, kept: Table, recipe: Recipe, cell_ticks: int) -> bool:
    height, ticks, island = (-MAX_QUANTA, MAX_QUANTA), (-cell_ticks, (PATCH + 1) * cell_ticks), (0, len(kept) - 1)
    ranges = [
        (anchors, [(0, PATCH * PATCH - 1), height, island]),
        (walls, [ticks, ticks, height, ticks, ticks, height, (0, OPEN_EDGE), island]),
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
