"""One tile of a Tiled tileset: whether it blocks, and where it does once it is placed."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from navplugin.layout.files.fences import runs
from navplugin.layout.files.limits import MAX_TILE_SQUARES, check_limit
from navplugin.layout.files.tiled_data import FLIPPED_ACROSS, FLIPPED_DIAGONALLY, FLIPPED_DOWN
from navplugin.layout.files.tiled_names import is_blocking_class
from navplugin.layout.files.tiled_nodes import Node
from navplugin.layout.files.tiled_properties import Properties, class_name
from navplugin.layout.files.tiled_shapes import Shape, pose_of, rectangle, shape_of
from navplugin.layout.outlines import Bounds, Xy, overlap

SLIP = 1 / 16  # of a square: how far a shape that was drawn by hand may stray into the next without blocking it


@dataclass(eq=False)
class Tile:
    """A tile. Its boxes are in pixels, with y downwards.

    Attributes:
        node: What the tileset says of it, which may be nothing.
        tileset: The tileset's root.
        grid: The size of the map's own tiles.
        own: The properties that are set on it.
        inherited: Those of its class, its terrains and its tileset.
    """

    node: Node
    tileset: Node
    grid: Xy
    own: Properties
    inherited: Properties

    @cached_property
    def verdict(self) -> bool | None:
        """Whether it blocks, if it says."""
        said = self.own.collides()
        if said is None and not self._shapes:  # shapes are drawn on this very tile, so they outrank a default
            said = self.inherited.collides()
        if said is None:
            return bool(self._shapes) or is_blocking_class(class_name(self.node)) or None
        return said

    @cached_property
    def size(self) -> Xy:
        """The width and the height of its picture."""
        width, height = (
            self.node.number(key, 0) or self.node.number(f"image{key}", 0) or self.tileset.number(f"tile{key}", usual)
            for key, usual in zip(("width", "height"), self.grid, strict=True)
        )
        if min(width, height) <= 0:
            raise self.node.error(f"a tile cannot be {width:g} by {height:g} pixels")
        return width, height

    @property
    def size_in_layer(self) -> Xy:
        """The size at which a tile layer draws it."""
        return self.grid if self.tileset.text("tilerendersize") == "grid" else self.size

    @property
    def anchor(self) -> Xy:
        """Where an object's position is in it, as shares of its width and height from the top left."""
        name = self.tileset.text("objectalignment").replace("unspecified", "") or "bottomleft"
        return (
            0 if "left" in name else 1 if "right" in name else 0.5,
            0 if "top" in name else 1 if "bottom" in name else 0.5,
        )

    def picture(self, gid: int, size: Xy) -> Bounds:
        """Return where it is drawn at some size, from the bottom left of its place. The top bits of `gid` flip it."""
        return self._placed(Bounds(0, 0, *self.size), gid, size)

    def solid(self, gid: int, size: Xy, heeds_shapes: bool) -> tuple[Bounds, ...]:
        """Return where it blocks, as `picture` does: all of it, or the squares that its collision shapes touch."""
        is_sized = self.node.values.keys() & {"width", "imagewidth"} or not self.node.text("image")
        if not is_sized and any(own > usual for own, usual in zip(self.size, self.grid, strict=True)):
            raise self.node.error("the size of this tile's image is missing; save the tileset again in Tiled")
        grid = self.tileset.child("grid")
        if not (heeds_shapes and self._shapes) or (grid and grid.text("orientation") == "isometric"):
            return (self.picture(gid, size),)
        return tuple(self._placed(box, gid, size) for box in self._touched)

    @cached_property
    def _shapes(self) -> list[Shape]:
        """What has been drawn on it in Tiled's collision editor."""
        groups = [group for group in (self.node.child("objectgroup"), *self.node.children("layers")) if group]
        return [
            shape.moved(pose_of(thing))
            for group in groups
            for thing in group.children("objects")
            if (shape := shape_of(thing))
            and Properties(self.own.project).with_own(thing).with_class(class_name(thing), "object").collides()
            is not False
        ]

    @cached_property
    def _touched(self) -> list[Bounds]:
        """The map's squares that its shapes touch, counted from its bottom left, and cut to it and to them."""
        across, down = self.size if self.size_in_layer != self.size else self.grid
        reach = Bounds.of_all([Bounds(0, 0, *self.size), *(Bounds.around(shape.points) for shape in self._shapes)])
        left, top = math.floor(reach.left / across), math.floor((reach.bottom - self.size[1]) / down)
        right, bottom = math.ceil(reach.right / across), math.ceil((reach.top - self.size[1]) / down)
        with self.node.blamed():
            check_limit("squares under one tile", (right - left) * (bottom - top), MAX_TILE_SQUARES)
        touched = np.zeros((bottom - top, right - left), np.bool_)
        for shape in self._shapes:
            points = tuple((x / across - left, (y - self.size[1]) / down - top) for x, y in shape.points)
            for column, row in _squares_under(Shape(points, shape.is_line), *touched.shape[::-1]):
                touched[row, column] = True
        xs = np.clip(np.arange(left, right + 1) * across, reach.left, reach.right).tolist()
        ys = np.clip(np.arange(top, bottom + 1) * down + self.size[1], reach.bottom, reach.top).tolist()
        boxes, row = [], 0
        for marks, alike in itertools.groupby(touched.tolist()):
            first, row = row, row + len(list(alike))
            boxes += [Bounds(xs[start], ys[first], xs[end], ys[row]) for _, start, end in runs(np.array([marks]))]
        return boxes

    def _placed(self, box: Bounds, gid: int, size: Xy) -> Bounds:
        """Take a box from the tile's own pixels to where Tiled draws it."""
        scale = np.divide(size, self.size)
        if self.tileset.text("fillmode") == "preserve-aspect-fit":
            scale[:] = scale.min()
        corners, middle = (np.reshape(box, (2, 2)) - np.divide(self.size, 2)) * scale, np.divide(size, 2)
        if gid & FLIPPED_DIAGONALLY:
            corners, middle = corners[:, ::-1], middle[::-1]
        corners = corners * (-1 if gid & FLIPPED_ACROSS else 1, -1 if gid & FLIPPED_DOWN else 1) + middle * (1, -1)
        if offset := self.tileset.child("tileoffset"):
            corners += scale * (offset.number("x", 0), offset.number("y", 0))
        return Bounds.around(corners.tolist())


def _squares_under(shape: Shape, columns: int, rows: int) -> Iterator[tuple[int, int]]:
    """Yield the column and row of each unit square that a shape touches, which is one at least."""
    for outline in itertools.pairwise(shape.points) if shape.is_line and shape.points[1:] else [shape.points]:
        left, low, right, high = Bounds.around(outline)
        across, down = _span(left, right, columns), _span(low, high, rows)
        for column, row in itertools.product(across, down):
            square = rectangle(Bounds(column, row, column + 1, row + 1).widened(-SLIP / 100)).points
            if min(len(across), len(down)) == 1 or overlap(square, outline):
                yield column, row


def _span(low: float, high: float, count: int) -> range:
    """Return which of some unit squares a stretch reaches well into, or else the one that holds its middle."""
    middle = min(math.floor((low + high) / 2), count - 1)
    return range(math.floor(low + SLIP), math.ceil(high - SLIP)) or range(middle, middle + 1)
