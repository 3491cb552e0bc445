"""The deck's picture, with lamps and shadows painted in: lighting it per pixel is too slow in software."""

import itertools
import math
import zlib
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from panda3d.core import SamplerState, Texture

from demo_ship.geometry import Point, Segment, between
from demo_ship.mesh import Colour
from demo_ship.plan import Plan

AMBER: Colour = (1.0, 0.68, 0.36)
BLUE: Colour = (0.45, 0.68, 1.0)
CYAN: Colour = (0.4, 0.95, 1.0)
GREEN: Colour = (0.5, 0.95, 0.55)
ROSE: Colour = (1.0, 0.52, 0.48)
VIOLET: Colour = (0.75, 0.6, 1.0)
WHITE: Colour = (0.9, 0.95, 1.0)
LAMPS = {  # a room of any other name gets one of these colours by chance
    AMBER: ("cargo", "mess"),
    BLUE: ("bridge", "pumps"),
    CYAN: ("reactor",),
    GREEN: ("lab", "garden"),
    ROSE: ("engines", "airlock"),
    VIOLET: ("workshop", "shields"),
    WHITE: ("medbay", "quarters"),
}

COLUMNS, ROWS = 2048, 1024  # pixels: powers of two, as Panda3D's software renderer needs
SEAM_WIDTH, SEAM_SHADE = 0.06, 0.8  # between deck plates: in metres, and as a share of the light
PLATE = 1  # metres: the side of a deck plate
PATTERN = 64  # plates after which their shades repeat
GLOOM = (0.15, 0.17, 0.23)  # the colour far from any lamp
SHADOW_WIDTH = 0.8  # metres from a wall
SHADOW_DEPTH = 0.5  # the share of the light that is lost at the foot of a wall
ROOM_LAMP = (0.56, 4.6)  # brightness, and the metres at which that has fallen to a third
CORRIDOR_LAMP = (0.16, 2.0)
LAMP_SPACING = 3.0  # metres along a corridor

Pixels = NDArray[np.float32]


class Lightmap:
    """A picture of a ship's deck. It starts at the plan's low corner, and `covered` is its size in metres."""

    def __init__(self, plan: Plan) -> None:
        pixel = max((plan.high[0] - plan.low[0]) / COLUMNS, (plan.high[1] - plan.low[1]) / ROWS)  # metres
        self.covered = COLUMNS * pixel, ROWS * pixel
        self._x, self._y = (
            (low + (np.arange(count) + 0.5) * pixel).astype(np.float32)
            for low, count in zip(plan.low, (COLUMNS, ROWS), strict=True)
        )
        self._picture: Pixels = np.full((ROWS, COLUMNS, 3), GLOOM, np.float32)
        for room in plan.rooms:
            x, y = np.mean(room.outline, axis=0)
            self._add_lamp((x, y), _lamp_colour(room.name), *ROOM_LAMP)
        for leg in (leg for points, _ in plan.corridors for leg in itertools.pairwise(points)):
            lamps = max(1, round(math.dist(*leg) / LAMP_SPACING))
            for lamp in range(lamps):
                self._add_lamp(between(*leg, (lamp + 0.5) / lamps), WHITE, *CORRIDOR_LAMP)
        self._picture *= (self._shadows(plan.solids) * self._plates())[..., None]

    def texture(self) -> Texture:
        """Return the picture as a texture."""
        texture = Texture("deck")
        texture.setup_2d_texture(COLUMNS, ROWS, Texture.T_unsigned_byte, Texture.F_rgb)
        texture.set_ram_image_as((self._picture.clip(0, 1) * 255).astype(np.uint8).tobytes(), "RGB")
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
        light = brightness * np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / spread**2)
        self._picture[pixels] += light[..., None] * np.array(colour, np.float32)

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
        shades = np.random.default_rng(0).uniform(0.94, 1.04, (PATTERN, PATTERN)).astype(np.float32)
        rows, columns = ((axis // PLATE).astype(int) % PATTERN for axis in (self._y, self._x))
        plates: Pixels = shades[rows][:, columns]
        plates[(self._y % PLATE < SEAM_WIDTH)[:, None] | (self._x % PLATE < SEAM_WIDTH)] *= SEAM_SHADE
        return plates


def _lamp_colour(room: str) -> Colour:
    by_chance = list(LAMPS)[zlib.crc32(room.encode()) % len(LAMPS)]
    return next((colour for colour, rooms in LAMPS.items() if room in rooms), by_chance)
