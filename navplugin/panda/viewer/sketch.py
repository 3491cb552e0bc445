"""Draws a world's grid as faces. It shows what searches meet, which is not always what the layout's author meant."""

import math

import numpy as np

from navplugin._kernels import fits_at
from navplugin.errors import NavError, Xyz
from navplugin.layout.layout import store_of
from navplugin.layout.parts import Area, Door, Lift, Link, Obstacle
from navplugin.panda.quads import Quads, slab
from navplugin.panda.sketching import WALL_HEADROOMS, Cells, Fixtures
from navplugin.panda.viewer.surfaces import Floats, on_its_deck, surfaces_of
from navplugin.world.world import World, simulation_of

HEIGHT_COLOURS = np.array([(0.36, 0.56, 0.78), (0.38, 0.72, 0.66), (0.66, 0.78, 0.48), (0.9, 0.8, 0.56)])  # low to high
MARGIN_SHADE = 0.62  # of floor on which the agent's centre cannot be
OBSTACLE, AREA = (0.55, 0.5, 0.48), (0.8, 0.55, 0.25)
LEAST_DECK_SHARE = 0.02  # of the floor
MAX_SINGLE_CELLS = 200_000  # with more, level runs of cells become one face each,
RUN_OVERLAP = 1.2  # a little enlarged, or hairline cracks would show between them
NEAR_MISS_CELLS = 2  # a click this near the floor, as on a wall, counts


class Sketch:
    """A world's floor and parts.

    Attributes:
        points: The centre of each surface.
        decks: The heights at which much of the floor lies, lowest first.
    """

    def __init__(self, world: World) -> None:
        self._grid, self._layout = simulation_of(world).grid, world.layout
        surfaces = surfaces_of(self._grid.view())
        if not len(surfaces):
            raise NavError("the level has no floor to show")
        self._cells = Cells(surfaces[:, :3], self._layout)
        self.points, self._clearances = self._cells.points, surfaces[self._cells.order, 3]
        self.decks = self._find_decks()

    def quads(self, radius: float) -> Quads:
        """Return the whole picture, with the floor darker where an agent does not fit."""
        packed = b"".join(chunk.floor_walls() for chunk in self._grid.view().snapshot.chunks)
        walls = self._fixtures().walls(packed, WALL_HEADROOMS, on_slopes=self._cells.is_sloped)
        return Quads.joined([self._floor(radius), walls, *map(self._part, store_of(self._layout).parts.values())])

    def hit(self, start: Floats, way: Floats, highest: float) -> Xyz | None:
        """Return where a downward ray first meets floor that is no higher than some height."""
        steps = (self.points[:, 2] - start[2]) / way[2]
        places = start + steps[:, None] * way
        misses = abs(places - self.points)[:, :2].max(axis=1) / self._layout.cell_size
        misses[self.points[:, 2] > highest] = math.inf
        # Taken as level, the cells of a slope have slits between them, through which a ray could slip.
        rises = np.ptp(self._cells.corner_heights, axis=1)
        slack = 0.5 + rises * math.hypot(*way[:2]) / abs(way[2]) / self._layout.cell_size
        met = np.flatnonzero(misses <= slack)
        first = met[steps[met].argmin()] if len(met) else misses.argmin()
        if not len(met) and misses[first] > NEAR_MISS_CELLS:
            return None
        x, y, z = (places if misses[first] <= 0.5 else self.points)[first].tolist()
        return x, y, z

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
        view, z = self._grid.view(), self.points[:, 2]
        fits = self._clearances >= radius
        doubtful = np.flatnonzero(~fits & (self._clearances >= 0))  # open doors, and its cap, make clearance too low
        fits[doubtful] = [fits_at(view, (x, y, z), radius) for x, y, z in self.points[doubtful].tolist()]
        is_vast = len(z) > MAX_SINGLE_CELLS
        corners, first = self._cells.runs(fits, RUN_OVERLAP) if is_vast else self._cells.runs(np.arange(len(z)))
        stops = np.linspace(z.min(), max(z.max(), z.min() + self._layout.headroom), len(HEIGHT_COLOURS))
        colours = np.stack([np.interp(z[first], stops, channel) for channel in HEIGHT_COLOURS.T], axis=1)
        return Quads(corners, colours * np.where(fits[first], 1, MARGIN_SHADE)[:, None], z[first])

    def _fixtures(self) -> Fixtures:
        return Fixtures(self._layout, self._grid.view())

    def grounded(self, point: Xyz, within: float) -> Xyz:
        """Return a point at the height of the nearest deck, or as it is if none is within some height."""
        return self._fixtures().grounded(point, within)

    def _part(self, part: object) -> Quads:
        headroom = self._layout.headroom
        match part:
            case Obstacle():
                return slab(part.outline, part.z, min(part.height, 2 * WALL_HEADROOMS * headroom), OBSTACLE)
            case Area():
                return slab(part.outline, part.z, headroom / 200, AREA)
            case Door():
                return self._fixtures().door(on_its_deck(part, self._grid))
            case Lift():
                return self._fixtures().cabin(part)
            case Link():
                return self._fixtures().link(part)
        return Quads.joined([])
