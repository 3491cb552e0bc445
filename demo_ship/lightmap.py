"""The deck's picture, with lamps and shadows painted in: lighting it per pixel is too slow in software."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from panda3d.core import SamplerState, Texture

from demo_ship import plan
from demo_ship.geometry import Point, Segment, between, edges

WIDTH, DEPTH = 64, 32  # metres covered, centred on the origin
DETAIL = 32  # pixels a metre, which makes both sides powers of two, as Panda3D's software renderer needs
PLATE = 1  # metres: the side of a deck plate
GLOOM = (0.15, 0.17, 0.23)  # the colour far from any lamp
SHADOW_WIDTH = 0.8  # metres from a wall
SHADOW_DEPTH = 0.5  # the share of the light that is lost at the foot of a wall
ROOM_LAMP = (0.56, 4.6)  # brightness, and the metres at which that has fallen to a third
CORRIDOR_LAMP = (0.16, 2.0)
LAMP_SPACING = 3.0  # metres along a corridor

Pixels = NDArray[np.float32]


def paint_deck() -> Texture:
    """Return a texture of the whole deck."""
    picture: Pixels = np.full((DEPTH * DETAIL, WIDTH * DETAIL, 3), GLOOM, np.float32)
    for room in plan.ROOMS:
        x, y = np.mean(room.outline, axis=0)
        _add_lamp(picture, (x, y), room.lamp, *ROOM_LAMP)
    for corridor in plan.CORRIDORS:
        lamps = max(1, round(float(np.hypot(*np.subtract(corridor.end, corridor.start))) / LAMP_SPACING))
        for lamp in range(lamps):
            _add_lamp(picture, between(corridor.start, corridor.end, (lamp + 0.5) / lamps), plan.WHITE, *CORRIDOR_LAMP)
    casters = [*plan.WALLS, *(edge for fixture in plan.FIXTURES for edge in edges(fixture.outline))]
    picture *= (_shadows(casters) * _plates())[..., None]

    texture = Texture("deck")
    texture.setup_2d_texture(WIDTH * DETAIL, DEPTH * DETAIL, Texture.T_unsigned_byte, Texture.F_rgb)
    texture.set_ram_image_as((picture.clip(0, 1) * 255).astype(np.uint8).tobytes(), "RGB")
    texture.set_minfilter(SamplerState.FT_linear)
    return texture


def _patch(points: Sequence[Point], margin: float) -> tuple[tuple[slice, slice], Pixels, Pixels]:
    """Return the pixels within a margin of some points, with their x as a row and their y as a column."""
    size = np.array([WIDTH, DEPTH])
    low, high = (
        ((corner + size / 2).clip(0, size) * DETAIL).astype(int)
        for corner in (np.min(points, axis=0) - margin, np.max(points, axis=0) + margin)
    )
    x, y = (((np.arange(low[axis], high[axis]) + 0.5) / DETAIL - size[axis] / 2).astype(np.float32) for axis in (0, 1))
    return (slice(low[1], high[1]), slice(low[0], high[0])), x[None, :], y[:, None]


def _add_lamp(picture: Pixels, centre: Point, colour: plan.Colour, brightness: float, spread: float) -> None:
    pixels, x, y = _patch([centre], 2.2 * spread)
    light = brightness * np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / spread**2)
    picture[pixels] += light[..., None] * np.array(colour, np.float32)


def _shadows(casters: Sequence[Segment]) -> Pixels:
    nearest: Pixels = np.full((DEPTH * DETAIL, WIDTH * DETAIL), SHADOW_WIDTH, np.float32)
    for (ax, ay), (bx, by) in casters:
        pixels, x, y = _patch([(ax, ay), (bx, by)], SHADOW_WIDTH)
        share = (((x - ax) * (bx - ax) + (y - ay) * (by - ay)) / ((bx - ax) ** 2 + (by - ay) ** 2)).clip(0, 1)
        nearest[pixels] = np.minimum(nearest[pixels], np.hypot(x - ax - share * (bx - ax), y - ay - share * (by - ay)))
    return np.asarray(1 - SHADOW_DEPTH * (1 - nearest / SHADOW_WIDTH) ** 2, np.float32)


def _plates() -> Pixels:
    """Return the shade of the plates, which differ a little, and of the seams between them."""
    side = PLATE * DETAIL
    plate = np.ones((side, side), np.float32)
    plate[:2, :] = plate[:, :2] = 0.8
    shades = np.random.default_rng(0).uniform(0.94, 1.04, (DEPTH // PLATE, WIDTH // PLATE))
    return np.kron(shades, plate).astype(np.float32)
