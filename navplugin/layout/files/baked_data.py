"""The form in which a baked floor is stored.

It is `HEADER` and then one zlib stream: the length of a JSON text, that text (the recipe, the marks and the
number of patches), and eight tables of little-endian 32-bit integers. The first has a row for each patch; the others
hold all patches' anchors, walls, seams, islands, ceilings, leaps and occluders. A table is stored as the differences
between its rows, column by column and byte by byte, since floors change little from one column to the next.
"""

import json
import struct
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np

from navplugin._kernels import ALL_VOXELS, MAX_LAYERS, OPEN_EDGE, PATCH, WALL_TICKS
from navplugin.errors import NavError, point, shown
from navplugin.layout.baked import (
    ANCHOR_WIDTH,
    CEILING_WIDTH,
    LEAP_WIDTH,
    LEAPS,
    MAX_LEAP_CELLS,
    MAX_PATCHES,
    MAX_QUANTA,
    OCCLUDER_WIDTH,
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
from navplugin.native.matrices import product

HEADER = struct.Struct("<4sHI")  # the signature, the version, and the size of the stream once inflated
SIGNATURE = b"NAVB"
VERSION = 3
EARLY_VERSION = 1  # the only other that a release wrote. It has no open edges,
EARLY_TABLES = 4  # so few tables for each patch,
EARLY_TICKS = 6  # and so many ticks to a cell in the ends of walls
PACKING = 3  # zlib's default takes nearly three times as long, in mid-play, to save about a seventh
MAX_STORED_BYTES = 1 << 29  # once inflated
MAX_WALL_CLIMB = 64  # agent heights, from one end of a wall to the other: more than a patch has room for
# The fewest points of each kind of mark.
MARK_POINTS = {"seed": 1, "door": 2, "link": 2, "drop": 2, "jump": 2, "obstacle": 3, "area": 3, "room": 3, "lift": 3}
WIDTHS = (ANCHOR_WIDTH, WALL_WIDTH, SEAM_WIDTH, 1, CEILING_WIDTH, LEAP_WIDTH, OCCLUDER_WIDTH)


def floor_data(floor: BakedFloor) -> bytes:
    """Return a floor as compact bytes, without its name and its pose. They are made once, for all its copies."""
    if not (baked := map_of(floor)).stored:
        keys, found = zip(*sorted(baked.patches.items()), strict=True)
        patches = [each._replace(kept=struct.pack(f"{len(each.kept)}i", *each.kept)) for each in found]
        sizes = np.array([[*map(len, patch)] for patch in patches]) // WIDTHS // 4
        tables = [np.hstack([keys, sizes]), *map(table_of, map(b"".join, zip(*patches, strict=True)), WIDTHS)]
        text = json.dumps({"recipe": baked.recipe, "marks": baked.marks, "patches": len(keys)}).encode()
        body = b"".join([len(text).to_bytes(4, "little"), text, *map(_flattened, tables)])
        if len(body) > MAX_STORED_BYTES:
            raise NavError(f"{called(floor)} is too large to store: the limit is {MAX_STORED_BYTES:,} bytes")
        baked.stored[:] = HEADER.pack(SIGNATURE, VERSION, len(body)) + zlib.compress(body, PACKING)
    return bytes(baked.stored)


def floor_from_data(name: str, data: bytes, pose: Motion) -> BakedFloor:
    """Return the floor that `floor_data` made some bytes of. Every number is checked, as kernels check none."""
    try:
        body, is_early = _inflated(data)
        start = 4 + int.from_bytes(body[:4], "little")
        recipe, marks, count = _described(body[4:start], is_early)
        patches = dict(_patches_in(memoryview(body)[start:], count, recipe, is_early))
        if len(patches) != count:
            raise NavError("it has a patch twice")
        baked = BakedMap.of(recipe, patches, marks, pose)
        baked.stored.extend(b"" if is_early else data)
        return BakedFloor(name, baked)
    except NavError as error:
        raise NavError(f"the data of baked floor {name!r} cannot be read: {error}") from None


def _flattened(table: Table) -> bytes:
    steps = table.astype("<i4")
    steps[1:] -= table[:-1]
    return steps.view(np.uint8).T.tobytes()


def _restored(data: memoryview, rows: int, width: int) -> Table:
    planes = np.frombuffer(data, np.uint8, 4 * rows * width).reshape(4 * width, rows)
    return np.cumsum(np.ascontiguousarray(planes.T).view("<i4").reshape(rows, width), axis=0, dtype=np.int32)


def _inflated(data: bytes) -> tuple[bytes, bool]:
    """Return the stream, and whether it is of the early version."""
    if len(data) < HEADER.size or not data.startswith(SIGNATURE):
        raise NavError("it does not start as baked data does; bake the model again")
    _, version, size = HEADER.unpack_from(data)
    if version not in (EARLY_VERSION, VERSION):
        known = f"this navplugin reads versions {EARLY_VERSION} and {VERSION}"
        raise NavError(f"it is of version {version}, and {known}; upgrade navplugin, or bake the model again")
    if size > MAX_STORED_BYTES:
        raise NavError(f"it inflates to {size:,} bytes, and the limit is {MAX_STORED_BYTES:,}")
    stream = zlib.decompressobj()
    try:
        body = stream.decompress(data[HEADER.size :], size + 1)
    except zlib.error:
        raise NavError("it is corrupt; bake the model again") from None
    if len(body) != size or not stream.eof or stream.unused_data:
        raise NavError("it is cut short or corrupt; bake the model again")
    return body, version == EARLY_VERSION


def _described(text: bytes, is_early: bool) -> tuple[Recipe, tuple[Mark, ...], int]:
    try:
        described = json.loads(text)
        options = described["recipe"]
        if is_early:  # its min_height is its agent_height, and it has no leaps and no occluders
            options = [*options, options[1], 0, 0, False]
        recipe, count = Recipe(*options).checked(), described["patches"]
        marks = tuple(_checked_mark(*each) for each in described["marks"])
    except (ValueError, TypeError, LookupError, RecursionError):
        raise NavError("its description is corrupt") from None
    if type(count) is not int or not 0 < count <= MAX_PATCHES:
        raise NavError(f"it has {shown(count)} patches, but must have from 1 to {MAX_PATCHES:,}")
    return recipe, marks, count


def _checked_mark(kind: str, name: Any, points: Any, options: Any) -> Mark:
    mark = Mark(kind, name, tuple(point("a mark's point", each) for each in points), options)
    places = {each if kind in ("link", *LEAPS) else each[:2] for each in mark.points[: MARK_POINTS[kind]]}
    if len(places) < MARK_POINTS[kind] or not isinstance(name, str) or not isinstance(options, str):
        raise NavError(f"its mark {shown(name)} is corrupt")
    return mark


def _patches_in(data: memoryview, count: int, recipe: Recipe, is_early: bool) -> Iterator[tuple[PatchKey, Patch]]:
    widths, cell_ticks = (WIDTHS[:EARLY_TABLES], EARLY_TICKS) if is_early else (WIDTHS, WALL_TICKS)
    start = 4 * count * (2 + len(widths))
    if len(data) < start:
        raise NavError("its list of patches is cut short")
    index = _restored(data, count, 2 + len(widths)).astype(np.int64)
    keys, sizes = index[:, :2], index[:, 2:]
    if sizes.min() < 0 or len(data) != start + 4 * int(product(sizes.sum(0), widths)):
        raise NavError("its tables are not the size that it says")
    if np.abs(keys).max() * PATCH > MAX_OFFSET or np.ptp(keys, axis=0).max() * PATCH > MAX_SPAN + PATCH:
        raise NavError("its patches lie too far apart, or too far from the origin")
    tables = []
    for rows, width in zip(sizes.sum(0).tolist(), widths, strict=True):
        tables.append(_restored(data[start:], rows, width))
        start += 4 * rows * width
    ends = sizes.cumsum(0)
    for key, first, last in zip(keys.tolist(), (ends - sizes).tolist(), ends.tolist(), strict=True):
        own = [table[a:b] for table, a, b in zip(tables, first, last, strict=True)]
        own += [table_of(b"", width) for width in WIDTHS[len(own) :]]
        if not _is_sound(own, recipe, cell_ticks):
            raise NavError(f"its patch {tuple(key)} holds numbers that no bake gives")
        own[1][:, [0, 1, 3, 4]] *= WALL_TICKS // cell_ticks
        patch = Patch(*(table.tobytes() for table in own))
        yield tuple(key), patch._replace(kept=own[3].astype(np.uint8).tobytes())


def _is_sound(tables: list[Table], recipe: Recipe, cell_ticks: int) -> bool:
    anchors, walls, seams, kept, ceilings, leaps, occluders = tables
    beyond = (-2 * MAX_LEAP_CELLS * cell_ticks, (PATCH + 2 * MAX_LEAP_CELLS) * cell_ticks)
    use = (0, 2 * MAX_LEAP_CELLS * cell_ticks + 1)
    height, ticks, island = (-MAX_QUANTA, MAX_QUANTA), (-cell_ticks, (PATCH + 1) * cell_ticks), (0, len(kept) - 1)
    ranges = [
        (anchors, [(0, PATCH * PATCH - 1), height, island]),
        (walls, [ticks, ticks, height, ticks, ticks, height, (0, OPEN_EDGE), island]),
        (seams, [(0, 3), ticks, height, island]),
        (kept, [(0, 1)]),
        (ceilings, [(0, PATCH * PATCH - 1), (1, PATCH), height, height, height]),
        (leaps, [beyond, beyond, height, beyond, beyond, height, use, (0, MAX_QUANTA)]),
        (occluders[:, [0, 2, 3]], [(0, PATCH * PATCH - 1), height, height]),
        (np.c_[np.divmod(occluders[:, 1], 1 << 16)], [(0, ALL_VOXELS - 1), (1, PATCH)]),  # its two shorts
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
