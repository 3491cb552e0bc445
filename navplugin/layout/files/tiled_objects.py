"""Turns the objects of a Tiled map into obstacles, doors, areas and links."""

import itertools
import math
from dataclasses import dataclass

from navplugin.errors import NavError, shown
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.files.schema import KINDS
from navplugin.layout.files.tiled_data import ID_BITS
from navplugin.layout.files.tiled_nodes import Node
from navplugin.layout.files.tiled_sets import Tilesets, class_name, collides
from navplugin.layout.layout import Layout
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Xy

CLASSES = ("obstacle", "door", "area", "link")
ELLIPSE_CORNERS = 16
FENCE_CELLS = 0.1  # the thickness of the obstacle that a line becomes
SQUARE_ENOUGH = 1.2  # a door that is no more oblong than this could run either way


@dataclass(frozen=True)
class Projection:
    """Takes a map's pixels to the layout's units."""

    scale: Xy
    top: float  # the y of pixel row 0

    def of(self, pixel: Xy) -> Xy:
        """Return where a pixel is."""
        return pixel[0] * self.scale[0], self.top + pixel[1] * self.scale[1]


@dataclass
class Furnisher:
    """Adds a map's objects to its layout."""

    layout: Layout
    tilesets: Tilesets
    projection: Projection

    def add(self, given: Node, offset: Xy, layer_blocks: bool, heeds_properties: bool) -> None:
        """Add an object, if it is of a known class or blocks."""
        thing = self.tilesets.completed(given)
        if thing is None and (layer_blocks or _class_of(given)):
            raise given.error(
                f"this object's shape is in the template {shown(given.text('template'))}, which is missing"
            )
        if thing is None:
            return
        said = collides(thing) if heeds_properties else None
        if said is None and heeds_properties:
            said = self.tilesets.verdicts.get(thing.whole("gid", 0, least=0) & ID_BITS)
        kind = _class_of(thing) or ("obstacle" if (layer_blocks if said is None else said) else "")
        if kind and (points := self._points(thing, offset)):
            with thing.blamed():
                self._add_part(kind, thing, points)
                check_limit("parts", len(self.layout._store.parts), MAX_PARTS)

    def _add_part(self, kind: str, thing: Node, points: list[Xy]) -> None:
        layout, name, is_line = self.layout, self._free_name(kind, thing), "polyline" in thing.values
        properties = thing.properties()
        keys = [key.strip() for key in properties.text("keys").split(",") if key.strip()]

        def setting(key: str) -> float:
            return properties.number(key, KINDS[kind][key].default)

        if kind == "door":
            ends = (points[0], points[-1]) if is_line else self._doorway(name, points)
            door = layout.add_door(name, *ends, keys, setting("open_time"))
            if properties.truth("open") is False:
                door.close()
        elif kind == "link":
            if not is_line:
                raise NavError(f"link {name!r} must be a line from its start to its end")
            two_way = properties.truth("two_way") is not False
            link = layout.add_link(name, points[0], points[-1], setting("duration"), two_way, keys=keys)
            if properties.truth("enabled") is False:
                link.disable()
        elif kind == "area":
            layout.add_area(name, points, setting("cost"))
        elif is_line:
            for a, b in itertools.pairwise(each for each, _ in itertools.groupby(points)):
                layout.add_obstacle(self._free_name(kind, thing), _fence(a, b, FENCE_CELLS * layout.cell_size))
        else:
            layout.add_obstacle(name, points)

    def _free_name(self, kind: str, thing: Node) -> str:
        """Return an object's name, with its id if it has no name or shares it."""
        numbered = f"{thing.text('name') or kind} {thing.whole('id', 0) or ''}".strip()
        later = (f"{numbered}.{count}" for count in itertools.count(len(self.layout._store.parts)))
        return next(
            name for name in itertools.chain([thing.text("name"), numbered], later) if name and name not in self.layout
        )

    def _points(self, thing: Node, offset: Xy) -> list[Xy]:
        """Return an object's corners in the layout. A point or a text has none."""
        corners = [
            (each.number("x"), each.number("y")) for key in ("polygon", "polyline") for each in thing.children(key)
        ]
        width, height = thing.number("width", 0), thing.number("height", 0)
        if not corners and width and height and not thing.values.get("text"):
            shares: list[Xy] = [(0, 0), (1, 0), (1, 1), (0, 1)]
            if thing.truth("ellipse"):
                angles = (math.tau * corner / ELLIPSE_CORNERS for corner in range(ELLIPSE_CORNERS))
                shares = [((1 + math.cos(angle)) / 2, (1 + math.sin(angle)) / 2) for angle in angles]
            anchor = self.tilesets.alignment(thing.whole("gid", least=0)) if "gid" in thing.values else "topleft"
            left = 0 if "left" in anchor else 1 if "right" in anchor else 0.5
            top = 0 if "top" in anchor else 1 if "bottom" in anchor else 0.5
            corners = [((across - left) * width, (down - top) * height) for across, down in shares]
        x, y = thing.number("x", 0) + offset[0], thing.number("y", 0) + offset[1]
        place = Motion(x, y, 0, thing.number("rotation", 0) % 360)  # clockwise, since a map's y points down
        return [self.projection.of(place.of_xy(corner)) for corner in corners]

    def _doorway(self, name: str, corners: list[Xy]) -> tuple[Xy, Xy]:
        """Return the line along a rectangle's middle: the longer, or in a square the one from wall to wall."""
        if len(corners) != 4:
            raise NavError(f"door {name!r} must be a rectangle or a line")
        middles = [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) for a, b in itertools.pairwise([*corners, corners[0]])]
        long, short = sorted([(middles[3], middles[1]), (middles[0], middles[2])], key=lambda line: -math.dist(*line))
        is_square = math.dist(*long) < SQUARE_ENOUGH * math.dist(*short)
        return short if is_square and self._walled_ends(*short) > self._walled_ends(*long) else long

    def _walled_ends(self, start: Xy, end: Xy) -> int:
        """Count the ends of a line that have a blocked tile a little way beyond them."""
        beyond = [(b[0] + (b[0] - a[0]) / 4, b[1] + (b[1] - a[1]) / 4) for a, b in ((start, end), (end, start))]
        return sum(not self.layout["tiles"]._levels_at(*each) for each in beyond)


def _class_of(thing: Node) -> str:
    """Return an object's class if it is one of ours."""
    name = class_name(thing).strip().lower()
    return name if name in CLASSES else ""


def _fence(start: Xy, end: Xy, thickness: float) -> list[Xy]:
    """Return the thin rectangle round a line."""
    along = Motion(*start, 0, math.degrees(math.atan2(end[1] - start[1], end[0] - start[0])) % 360)
    half, length = thickness / 2, math.dist(start, end)
    return list(along.of_outline(((-half, -half), (length + half, -half), (length + half, half), (-half, half))))
