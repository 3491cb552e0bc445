"""Draws a world's grid as faces. It shows what searches meet, which is not always what the layout's author meant."""

import math

import numpy as np

from navplugin._kernels import STRUCTURE, fits_at, ground
from navplugin.errors import NavError, Xyz
from navplugin.layout.parts import Area, Door, Link, Obstacle
from navplugin.panda.viewer_quads import Quads, beams, slab
from navplugin.panda.viewer_surfaces import Floats, surfaces_of
from navplugin.world.world import World

HEIGHT_COLOURS = np.array([(0.36, 0.56, 0.78), (0.38, 0.72, 0.66), (0.66, 0.78, 0.48), (0.9, 0.8, 0.56)])  # low to high
MARGIN_SHADE = 0.62  # of floor on which the agent's centre cannot be
WALL, OBSTACLE, AREA = (0.9, 0.92, 0.96), (0.55, 0.5, 0.48), (0.8, 0.55, 0.25)
OPEN_DOOR, SHUT_DOOR = (0.25, 0.95, 0.4), (1.0, 0.25, 0.2)
LINK, DISABLED_LINK = (0.85, 0.45, 1.0), (0.45, 0.38, 0.5)
WALL_HEADROOMS = 0.15  # walls are drawn this low, so that they hide little floor
WALL_CELLS = 0.3  # and this thick
LEAST_DECK_SHARE = 0.02  # of the floor
MAX_SINGLE_CELLS = 200_000  # with more, level runs of cells become one face each,
RUN_OVERLAP = 1.2  # a little enlarged, or hairline cracks would show between them
NEAR_MISS_CELLS = 2  # a click this near the floor, as on a wall, counts
CELL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])


class Sketch:
    """A world's floor and parts.

    Attributes:
        points: The centre of each surface.
        decks: The heights at which much of the floor lies, lowest first.
    """

    def __init__(self, world: World) -> None:
        self._world, self._layout = world, world.layout
        surfaces = surfaces_of(world._grid.view())
        if not len(surfaces):
            raise NavError("the level has no floor to show")
        cells = ((surfaces[:, :2] - self._layout._origin) / self._layout.cell_size).round().astype(np.int64)
        order = np.lexsort((cells[:, 0], surfaces[:, 2], cells[:, 1]))  # so that level runs along x are adjacent
        self.points, self._clearances, self._cells = surfaces[order, :3], surfaces[order, 3], cells[order]
        self._corner_heights = self._blended_heights()
        self.decks = self._find_decks()

    def quads(self, radius: float) -> Quads:
        """Return the whole picture, with the floor darker where an agent does not fit."""
        return Quads.joined([self._floor(radius), self._walls(), *map(self._part, self._layout._store.parts.values())])

    def hit(self, start: Floats, way: Floats, highest: float) -> Xyz | None:
        """Return where a downward ray first meets floor that is no higher than some height."""
        steps = (self.points[:, 2] - start[2]) / way[2]
        places = start + steps[:, None] * way
        misses = abs(places - self.points)[:, :2].max(axis=1) / self._layout.cell_size
        misses[self.points[:, 2] > highest] = math.inf
        # Taken as level, the cells of a slope have slits between them, through which a ray could slip.
        slack = 0.5 + np.ptp(self._corner_heights, axis=1) * math.hypot(*way[:2]) / abs(way[2]) / self._layout.cell_size
        met = np.flatnonzero(misses <= slack)
        first = met[steps[met].argmin()] if len(met) else misses.argmin()
        if not len(met) and misses[first] > NEAR_MISS_CELLS:
            return None
        x, y, z = (places if misses[first] <= 0.5 else self.points)[first].tolist()
        return x, y, z

    def _blended_heights(self) -> Floats:
        """Return the height at each surface's corners: the mean of the surfaces of its deck that meet there."""
        heights = np.repeat(self.points[:, 2], len(CELL_CORNERS))
        if np.ptp(heights):
            corners = ((self._cells[:, None] + CELL_CORNERS) @ (1, 2**32)).ravel()
            order = np.lexsort((heights, corners))
            parts = (np.diff(corners[order]) != 0) | (np.diff(heights[order]) > self._layout.headroom / 2)
            groups = np.concatenate([[0], parts.cumsum()])
            heights[order] = (np.bincount(groups, heights[order]) / np.bincount(groups))[groups]
        return heights.reshape(-1, len(CELL_CORNERS))

    def _find_decks(self) -> list[float]:
        headroom, heights, decks = self._layout.headroom, np.sort(self.points[:, 2]), list[float]()
        while len(heights):
            reach = np.searchsorted(heights, heights + headroom / 4) - np.arange(len(heights))
            if decks and reach.max() < LEAST_DECK_SHARE * len(self.points):
                break
            decks.append(float(heights[reach.argmax() + reach.max() // 2]))
            heights = heights[abs(heights - decks[-1]) >= 0.9 * headroom]
        return sorted(decks)

    def _floor(self, radius: float) -> Quads:
        view, heights, z = self._world._grid.view(), self._corner_heights, self.points[:, 2]
        fits = self._clearances >= radius
        doubtful = np.flatnonzero(~fits & (self._clearances >= 0))  # open doors, and its cap, make clearance too low
        fits[doubtful] = [fits_at(view, (x, y, z), radius) for x, y, z in self.points[doubtful].tolist()]
        is_level = np.ptp(heights, axis=1) < 1e-6 * self._layout.headroom
        follows = (np.diff(self._cells, axis=0) == (1, 0)).all(axis=1) & (np.diff(z) == 0) & (fits[1:] == fits[:-1])
        is_vast = len(z) > MAX_SINGLE_CELLS
        follows &= is_vast
        first = np.flatnonzero(np.concatenate([[True], ~(follows & is_level[1:] & is_level[:-1])]))
        last = np.append(first[1:], len(z)) - 1
        ends = np.stack([first, last, last, first], axis=1)
        side = self._layout.cell_size * (RUN_OVERLAP if is_vast else 1)
        corners = np.dstack([self.points[ends, :2] + (CELL_CORNERS - 0.5) * side, heights[first]])
        stops = np.linspace(z.min(), max(z.max(), z.min() + self._layout.headroom), len(HEIGHT_COLOURS))
        colours = np.stack([np.interp(z[first], stops, channel) for channel in HEIGHT_COLOURS.T], axis=1)
        return Quads(corners, colours * np.where(fits[first], 1, MARGIN_SHADE)[:, None], z[first])

    def _walls(self) -> Quads:
        headroom = self._layout.headroom
        walls = np.frombuffer(b"".join(self._world._grid._walls.values())).reshape(-1, 7)  # the kernels' Wall
        walls = walls[walls[:, 6] == STRUCTURE]
        z = walls[:, 5] - headroom / 2
        starts, ends = np.column_stack([walls[:, :2], z]), np.column_stack([walls[:, 2:4], z])
        if np.ptp(self._corner_heights, axis=1).any():  # a wall only knows the heights between which it stops feet
            for points in (starts, ends):
                points[:, 2] = [self.grounded((x, y, z), headroom)[2] for x, y, z in points.tolist()]
        return beams(starts, ends, WALL_CELLS * self._layout.cell_size, WALL_HEADROOMS * headroom, WALL, z)

    def grounded(self, point: Xyz, within: float) -> Xyz:
        """Return a point at the height of the nearest deck, or as it is if none is within some height."""
        found = ground(self._world._grid.view(), point, self._layout.cell_size / 8)
        return found if found and abs(found[2] - point[2]) < within else point

    def _part(self, part: object) -> Quads:
        cell, headroom = self._layout.cell_size, self._layout.headroom
        match part:
            case Obstacle():
                return slab(part.outline, part.z, min(part.height, 2 * WALL_HEADROOMS * headroom), OBSTACLE)
            case Area():
                return slab(part.outline, part.z, headroom / 200, AREA)
            case Door():
                x, y, z = np.mean([part.start, part.end], axis=0).tolist()
                z = self.grounded((x, y, z), headroom if part._has_z else math.inf)[2]
                height, colour = (0.3, OPEN_DOOR) if part.is_open else (1.5, SHUT_DOOR)
                ends = ((*end[:2], z) for end in (part.start, part.end))
                return beams(
                    next(ends), next(ends), 2 * WALL_CELLS * cell, height * WALL_HEADROOMS * headroom, colour, z
                )
            case Link():
                colour, (low, high) = (
                    LINK if part.is_enabled else DISABLED_LINK,
                    sorted([part.start, part.end], key=lambda end: end[2]),
                )
                pads = [beams(end, end, 2 * cell, 2 * WALL_HEADROOMS * headroom, colour, end[2]) for end in (low, high)]
                lift = (0, 0, 2 * WALL_HEADROOMS * headroom)
                return Quads.joined(
                    [*pads, beams(np.add(low, lift), np.add(high, lift), cell / 2, cell / 2, colour, low[2])]
                )
        return Quads.joined([])
