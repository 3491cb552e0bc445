"""Arrays of lines, and the pen with which the overlay's layers draw them on the floor."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from panda3d.core import BitMask32, ColorAttrib, Geom, GeomNode, NodePath

from navplugin._kernels import DebugLines, Polyline
from navplugin.panda.quads import Colour, painted
from navplugin.panda.viewer.surfaces import Floats

START, END, SIZE, VALUE = slice(0, 3), slice(3, 6), 6, 7  # the columns of an array of lines,
COLOUR, OPACITY, WIDTH, OVERHANG, LEAST = slice(8, 11), 11, 12, 13, 14  # and those that a pen adds
STEEP = 2.0  # a line that climbs this many times as far as it runs is drawn upright
RING_SIDES = 12
LEAST_SIZE = 1 / 80  # of the view's height: lines and dots are drawn as if no agent's radius were less
CASING: Colour = (0.03, 0.03, 0.06)  # round a line, so that it shows on any floor


class Heights(NamedTuple):
    """The heights of the floors on which things are drawn."""

    low: float = -math.inf
    high: float = math.inf

    def cut(self, lines: Floats) -> Floats:
        """Return the lines, or the parts of them, that lie within these heights."""
        if self == Heights():
            return lines
        z = lines[:, [2, 5]]
        lines = lines.compress((z.max(axis=1) >= self.low) & (z.min(axis=1) <= self.high), axis=0)
        start, along = lines[:, START].copy(), lines[:, END] - lines[:, START]
        sloped, z = along[:, 2] != 0, lines[:, [2, 5]].clip(self.low, self.high)
        for end, heights in zip((START, END), z.T, strict=True):
            shares = (heights - start[:, 2])[sloped] / along[sloped, 2]
            lines[sloped, end] = start[sloped] + shares[:, None] * along[sloped]
        return lines


def lines_of(found: DebugLines) -> Floats:
    """Return a row for each of a kernel's lines: its start, its end, its size and its value."""
    return np.frombuffer(found.packed()).reshape(-1, 8)


def lines_between(starts: ArrayLike, ends: ArrayLike, size: ArrayLike, value: ArrayLike = 0.0) -> Floats:
    """Return a line from each of some points to each of some others."""
    first = np.reshape(starts, (-1, 3))
    lines = np.empty((len(first), 8))
    lines[:, START], lines[:, END] = first, np.reshape(ends, (-1, 3))
    lines[:, SIZE], lines[:, VALUE] = size, value
    return lines


def lines_along(line: Polyline, size: float) -> Floats:
    """Return a line for each leg of a polyline."""
    points = np.frombuffer(line.packed()).reshape(-1, 3)
    return lines_between(points[:-1], points[1:], size)


def gathered(groups: Iterable[Floats]) -> Floats:
    """Return several arrays of lines as one."""
    return np.concatenate([np.zeros((0, 8)), *groups])


def rings(lines: Floats, radius: float) -> Floats:
    """Return lines round the end of each line, at a radius in its sizes. They keep its size and value."""
    angles = np.linspace(0, 2 * math.pi, RING_SIDES + 1)
    circle = np.stack([np.cos(angles), np.sin(angles), 0 * angles], axis=1)
    points = lines[:, None, END] + radius * lines[:, SIZE, None, None] * circle
    return lines_between(points[:, :-1], points[:, 1:], *lines[:, [SIZE, VALUE]].repeat(RING_SIDES, axis=0).T)


def dashed(lines: Floats, period: float) -> Floats:
    """Return a chain of lines as dashes, one for each period in its sizes."""
    if not len(lines):
        return lines
    points, size = np.vstack([lines[:1, START], lines[:, END]]), lines[:, SIZE].max()
    walked = np.concatenate([[0], np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()])
    starts = np.arange(0, walked[-1], period * size)
    ends = [np.stack([np.interp(at, walked, axis) for axis in points.T], axis=1) for at in (starts, starts + size)]
    return lines_between(ends[0], ends[1], size)


def styled(
    lines: Floats,
    colours: ArrayLike,
    opacity: ArrayLike,
    width: float,
    overhang: float = 0.3,
    least: float = LEAST_SIZE,
) -> Floats:
    """Return lines with the columns that a pen adds. The overhang at their ends is in widths."""
    made = np.empty((len(lines), LEAST + 1))
    made[:, :8], made[:, COLOUR], made[:, OPACITY], made[:, WIDTH:] = lines, colours, opacity, (width, overhang, least)
    return made


def ribbons(lines: Floats) -> Floats:
    """Return the corners of a flat face along each of a pen's lines. Its width is in its sizes."""
    start, end, size = lines[:, START], lines[:, END], lines[:, SIZE]
    along = end - start
    run = np.hypot(along[:, :1], along[:, 1:2])
    flat = np.where(STEEP * run > abs(along[:, 2:]), along * (1, 1, 0) / run.clip(1e-300), (math.sqrt(0.5),) * 2 + (0,))
    aside = flat[:, [1, 0, 2]] * (-1, 1, 0) * (size * lines[:, WIDTH] / 2)[:, None]
    beyond = flat * (size * lines[:, WIDTH] * lines[:, OVERHANG])[:, None]
    return np.stack([start - beyond - aside, end + beyond - aside, end + beyond + aside, start - beyond + aside], 1)


def blank_node(parent: NodePath, name: str) -> NodePath:
    """Add a node for geoms that have their own colours, and that no ray of the game's can hit."""
    node = GeomNode(name)
    node.set_attrib(ColorAttrib.make_vertex())
    node.set_into_collide_mask(BitMask32.all_off())
    return parent.attach_new_node(node)


class Pen:
    """Collects what one node is to show. What is drawn later lies on top, except that faces cover fine lines.

    All its lines are made into geometry at one go, since numpy's calls cost far more than a few lines do.

    Attributes:
        is_fine: Whether lines are a pixel wide, which costs a software renderer far less than faces do.
        gamma: The power that colours are raised to, so that they come out as the legend has them.
        view_height: How high the camera's view is at a point: the factors of its x, y and z, and a constant.
    """

    def __init__(
        self, heights: Heights, gamma: float = 1.0, *, is_fine: bool = False, view_height: ArrayLike = (0, 0, 0, 0)
    ) -> None:
        self.heights, self.gamma, self.is_fine, self.view_height = heights, gamma, is_fine, np.asarray(view_height)
        self._geoms: list[Geom] = []
        self._fine: list[Floats] = []
        self._wide: list[Floats] = []

    def lines(self, lines: Floats, colours: ArrayLike, width: float, opacity: float = 1.0) -> None:
        """Draw lines in one colour; or in several, of which each line's value picks one."""
        palette = np.asarray(colours)
        own = palette if palette.ndim == 1 else palette[lines[:, VALUE].astype(int)]
        (self._fine if self.is_fine else self._wide).append(styled(lines, own, opacity, width))

    def cased_lines(self, lines: Floats, colour: Colour, width: float, opacity: float = 1.0) -> None:
        """Draw lines with a dark edge."""
        if not self.is_fine:
            self.lines(lines, CASING, width + 0.14, opacity**2)
        self.lines(lines, colour, width, opacity)

    def dashes(self, lines: Floats, colour: Colour, width: float, opacity: float) -> None:
        """Draw a chain of lines as dashes with a dark edge."""
        self.cased_lines(dashed(self._enlarged(lines.copy(), LEAST_SIZE), 2.0), colour, width, opacity)

    def fading_bands(self, lines: Floats, colour: Colour, width: float, first: float, last: float) -> None:
        """Draw lines with gaps between them, and an opacity that goes from first to last as their values do to 1."""
        bands = styled(lines, colour, first + (last - first) * lines[:, VALUE], width, overhang=0.0, least=0.0)
        inset = 0.08 * (lines[:, END] - lines[:, START])
        bands[:, START], bands[:, END] = lines[:, START] + inset, lines[:, END] - inset
        (self._fine if self.is_fine else self._wide).append(bands)

    def dots(self, lines: Floats, colour: Colour, width: float, opacity: float = 1.0) -> None:
        """Draw a diamond at the end of each line."""
        self._wide.append(points := styled(lines, colour, opacity, width, overhang=0.5))
        points[:, START] = lines[:, END]

    def faces(self, corners: Floats, colours: ArrayLike, opacities: ArrayLike) -> None:
        """Draw faces of four corners, or fine lines of two, whatever their heights."""
        if len(corners):
            self._geoms.append(painted(corners, np.power(colours, self.gamma), opacities))

    def put_on(self, path: NodePath) -> None:
        """Replace what a node shows."""
        for group in filter(None, (self._fine, self._wide)):
            if len(lines := self.heights.cut(np.concatenate(group))):
                is_fine = group is self._fine
                corners = lines[:, :6].reshape(-1, 2, 3) if is_fine else ribbons(self._enlarged(lines, lines[:, LEAST]))
                self.faces(corners, lines[:, COLOUR], lines[:, OPACITY])
        node = path.node()
        assert isinstance(node, GeomNode)
        node.remove_all_geoms()
        for geom in self._geoms:
            node.add_geom(geom)

    def _enlarged(self, lines: Floats, least: Floats | float) -> Floats:
        """Give lines sizes that can be seen from where the camera is, and return them."""
        nearer = np.minimum(*(lines[:, end] @ self.view_height[:3] for end in (START, END))) + self.view_height[3]
        lines[:, SIZE] = np.maximum(lines[:, SIZE], least * nearer)
        return lines
