"""Picks points that stand for a floor. It reads a chunk at a time, so that a large level takes no more memory."""

import itertools
from collections.abc import Iterator

import numpy as np

from navplugin._kernels import CHUNK, OwnedChunk, Snapshot
from navplugin.errors import Xyz
from navplugin.grid.chunks import Scale
from navplugin.layout.outlines import contains
from navplugin.layout.parts import Room, bounds_of
from navplugin.native.matrices import Floats

MAX_SAMPLES = 100_000  # about how many surfaces stand for the whole floor
ROOM_SAMPLES = 200  # and for one room


class Sampler:
    """Draws the same points each time, from the surfaces that no obstacle covers."""

    def __init__(self, snapshot: Snapshot, scale: Scale) -> None:
        self._snapshot, self._scale, self._random = snapshot, scale, np.random.default_rng(0)
        self._chunks = {(chunk.across, chunk.up): chunk for chunk in snapshot.chunks}

    def spread(self) -> Floats:
        """Return rows of x, y and z, spread evenly over the floor and in no order."""
        total = sum(len(self._surfaces(chunk)) for chunk in self._chunks.values())
        chunks = map(self._surfaces, self._chunks.values())
        chosen = [each[self._random.random(len(each)) * total < MAX_SAMPLES, :3] for each in chunks]
        return self._random.permutation(np.concatenate([np.zeros((0, 3)), *chosen]))

    def in_room(self, room: Room) -> list[Xyz]:
        """Return points in a room, the clearest first."""
        best: list[list[float]] = []
        for surfaces in self._surfaces_near(room):
            ranks = np.column_stack([-surfaces[:, 3], self._random.random(len(surfaces)), surfaces[:, :3]])
            rows = ranks[np.lexsort((ranks[:, 1], ranks[:, 0]))]
            if len(best) == ROOM_SAMPLES:
                rows = rows[(rows[:, 0] < best[-1][0]) | ((rows[:, 0] == best[-1][0]) & (rows[:, 1] < best[-1][1]))]
            inside = (row for row in rows.tolist() if contains(room.outline, row[2], row[3]))
            best = sorted([*best, *itertools.islice(inside, ROOM_SAMPLES)])[:ROOM_SAMPLES]
        return [(x, y, z) for _, _, x, y, z in best]

    def _surfaces(self, chunk: OwnedChunk) -> Floats:
        rows = np.frombuffer(self._snapshot.surfaces_in(chunk)).reshape(-1, 4)
        return rows[rows[:, 3] > 0]

    def _surfaces_near(self, room: Room) -> Iterator[Floats]:
        """Yield, by chunk, those at a room's height and within its bounds."""
        (cell, origin, headroom), box = self._scale, bounds_of(room)
        left, bottom, right, top = (round((each - origin) / cell) // CHUNK for each in box)
        for key in itertools.product(range(left, right + 1), range(bottom, top + 1)):
            if key in self._chunks:
                x, y, z, _ = (rows := self._surfaces(self._chunks[key])).T
                is_within = (x >= box.left) & (x < box.right) & (y > box.bottom) & (y < box.top)
                yield rows[is_within & (abs(z - room.z) < headroom / 2)]
