"""A deck's picture, with lamps, shadows and plates painted in: lighting it per pixel is too slow in software."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from panda3d.core import SamplerState, Texture

from demo_ship.decks import Deck
from demo_ship.geometry import Point, Segment, between, bounds, middle
from demo_ship.view.palette import WHITE, Colour, lamp_colour

COLUMNS, ROWS = 1024, 512  # pixels: powers of two, as Panda3D's software renderer needs
PLATE = 1  # metres: the side of a deck plate
PATTERN = 64  # plates after which their shades repeat
GLOOM = (0.11, 0.125, 0.18)  # the colour far from any lamp
SHADOW_WIDTH = 0.9  # metres from a wall
SHADOW_DEPTH = 0.55  # the share of the light that is lost at the foot of a wall
ROOM_LAMP = (0.5, 0.38)  # brightness, and the share of the room's diagonal at which that has fallen to a third
CORRIDOR_LAMP = (0.17, 1.9)  # brightness, and metres
LAMP_SPACING = 3.0  # metres along a corridor

Pixels = NDArray[np.float32]


class Lightmap:
    """A picture of a deck. It starts at the deck's low corner, and `covered` is its size in metres."""

    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._pixel = max((deck.high[0] - deck.low[0]) / COLUMNS, (deck.high[1] - deck.low[1]) / ROWS)  # metres
        self.covered = COLUMNS * self._pixel, ROWS * self._pixel
        self._x, self._y = (
            (low + (np.arange(count) + 0.5) * self._pixel).astype(np.float32)
            for low, count in zip(deck.low, (COLUMNS, ROWS), strict=True)
        )
        self._light: Pixels = np.empty((3, ROWS, COLUMNS), np.float32)
        self._light[:] = np.reshape(GLOOM, (3, 1, 1))
        for name, outline in deck.rooms.items():
            self._add_lamp(middle(outline), lamp_colour(name), ROOM_LAMP[0], ROOM_LAMP[1] * math.dist(*bounds(outline)))
        for leg in (leg for points, _ in deck.corridors for leg in itertools.pairwise(points)):
            lamps = max(1, round(math.dist(*leg) / LAMP_SPACING))
            for lamp in range(lamps):
                self._add_lamp(between(*leg, (lamp + 0.5) / lamps), WHITE, *CORRIDOR_LAMP)

    def light_at(self, point: Point) -> Colour:
        """Return the light of the lamps at a point within the hull."""
        column, row = (int((at - low) / self._pixel) for at, low in zip(point, self._deck.low, strict=True))
        red, green, blue = self._light[:, row, column].tolist()
        return red, green, blue

    def texture(self) -> Texture:
        """Return the picture as a texture."""
        picture = (self._light * (self._shadows(self._deck.solids) * self._plates() * 255)).clip(0, 255)
        texture = Texture("deck")
        texture.setup_2d_texture(COLUMNS, ROWS, Texture.T_unsigned_byte, Texture.F_rgb)
        texture.set_ram_image(np.dstack(list(picture.astype(np.uint8)[::-1])).tobytes())  # blue comes first
        texture.set_minfilter(SamplerState.FT_linear)
        return texture

    def _patch(self, points: Sequence[Point], margin: float) -> tuple[tuple[slice, slice], Pixels, Pixels]:
        """Return the pixels within a margin of some points, with their x as a row and their y as a column."""
        across, up = (
            slice(*np.searchsorted(axis, (min(values) - margin, max(values) + margin)))
            for axis, values in zip((self._x, self._y), zip(*points, strict=True), strict=True)
        )
        return (up, across), self._x[None, across], self._y[up, None]

    def _add_lamp(self, centre: Point, colour: Colour, brightness: float, spread: float) -> None:
        pixels, x, y = self._patch([centre], 2.2 * spread)
        light = np.exp(-(((x - centre[0]) / spread) ** 2)) * np.exp(-(((y - centre[1]) / spread) ** 2))
        for channel, share in zip(self._light, colour, strict=True):
            channel[pixels] += light * (brightness * share)

    def _shadows(self, casters: Sequence[Segment]) -> Pixels:
        nearest: Pixels = np.full((ROWS, COLUMNS), SHADOW_WIDTH, np.float32)
        for (ax, ay), (bx, by) in casters:
            pixels, x, y = self._patch([(ax, ay), (bx, by)], SHADOW_WIDTH)
            share = (((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2)).clip(0, 1)
            distance = np.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay))
            nearest[pixels] = np.minimum(nearest[pixels], distance)
        return np.asarray(1 - SHADOW_DEPTH * (1 - nearest / SHADOW_WIDTH) ** 2, np.float32)

    def _plates(self) -> Pixels:
        """Return the shade of the plates, which differ a little, and of the seams between them."""
        shades = np.random.default_rng(0).uniform(0.93, 1.06, (PATTERN, PATTERN)).astype(np.float32)
        rows, columns = ((axis // PLATE).astype(int) % PATTERN for axis in (self._y, self._x))
        from_seam = [np.abs((axis + PLATE / 2) % PLATE - PLATE / 2) / self._pixel for axis in (self._y, self._x)]
        down, across = (1 - 0.22 * (1.1 - each).clip(0, 1) for each in from_seam)
        return np.asarray(shades[rows][:, columns] * down[:, None] * across, np.float32)
