"""Turns the objects of a Tiled map into obstacles, doors, areas and links."""

import itertools
from dataclasses import dataclass, field

from navplugin._kernels import dist
from navplugin.errors import NavError
from navplugin.layout.adding import add_area, add_door, add_link, add_obstacle
from navplugin.layout.files.fences import add_fence
from navplugin.layout.files.limits import MAX_PARTS, check_limit
from navplugin.layout.files.schema import KINDS
from navplugin.layout.files.tiled_layers import Layer
from navplugin.layout.files.tiled_names import is_blocking_class
from navplugin.layout.files.tiled_nodes import Node
from navplugin.layout.files.tiled_properties import Properties, class_name
from navplugin.layout.files.tiled_sets import Tilesets
from navplugin.layout.files.tiled_shapes import SHAPES, Shape, pose_of, rectangle, shape_of
from navplugin.layout.files.tiled_tiles import Tile
from navplugin.layout.motion import Motion
from navplugin.layout.outlines import Bounds, Outline, Xy, contains, distance_to_line, sides
from navplugin.layout.parts import Door, Obstacle, TileFloor, levels_at
from navplugin.layout.store import PartStore

CLASSES = ("obstacle", "door", "area", "link")
SQUARE_ENOUGH = 1.2  # a door that is no more oblong than this could run either way
NEAR_WALL = 0.25  # of a square door's side: how far from its end a wall may be
STRAIGHT_CELLS = 0.5  # by which a door's line may stray from straight

Ends = tuple[Xy, Xy]


@dataclass(frozen=True)
class Projection:
    """Takes a map's pixels to the layout's units."""

    scale: Xy
    top: float  # the y of pixel row 0

    def of(self, pixel: Xy) -> Xy:
        """Return where a pixel is."""
        return pixel[0] * self.scale[0], self.top + pixel[1] * self.scale[1]


@dataclass(frozen=True)
class Thing:
    """An object, with all that it takes from its template, its tile and its class."""

    node: Node
    tile: Tile | None
    class_name: str
    properties: Properties
    own: Properties  # those that it or its template sets

    def blocks(self) -> bool | None:
        """Say whether it blocks, if it says."""
        said = self.own.collides()
        if said is None and self.tile and self.class_name == class_name(self.tile.node):
            said = self.tile.verdict
        if said is None:
            said = self.properties.collides()
        if said is None:
            said = is_blocking_class(self.class_name) or (self.tile.verdict if self.tile else None)
        return said


@dataclass
class Furnisher:
    """Adds a map's objects to its layout."""

    store: PartStore
    tilesets: Tilesets
    projection: Projection
    blank: Properties
    heeds_properties: bool
    _square_doors: dict[Door, tuple[Ends, Ends]] = field(default_factory=dict)  # with both ways that each could run

    def furnish(self, layers: list[Layer]) -> None:
        """Add each object that is of a known class, or blocks."""
        for layer in layers:
            for given in layer.node.children("objects"):
                self._add(self._completed(given), layer)
        for door, ways in self._square_doors.items():  # now that all walls are there
            start, end = max(ways, key=lambda way: self._walled_ends(door, way))
            self.store.reshape(door, {"start": (*start, 0.0), "end": (*end, 0.0)})

    def _completed(self, given: Node) -> Thing:
        values, tile, name, own = given.values, None, class_name(given), self.blank.with_own(given)
        if given.text("template"):
            model, tile = self.tilesets.template(given)
            is_reshaped = any(values.get(key) for key in SHAPES)
            defaults = {key: value for key, value in model.values.items() if not (is_reshaped and key in SHAPES)}
            unset = [key for key in ("name", "width", "height") if values.get(key) in ("", "0", 0)]
            values = defaults | {key: value for key, value in values.items() if key not in unset}
            name, own = name or class_name(model), own.with_own(model)
        if gid := given.whole("gid", 0, least=0):
            tile = self.tilesets.tile(gid) if self.heeds_properties else self.tilesets.tile_or_plain(gid)
        properties = own.with_class(name, "object")
        if tile:
            name = name or class_name(tile.node)
            properties = (own + tile.own).with_class(name, "object") + tile.inherited
        return Thing(Node(given.source, given.line, values), tile, name, properties, own)

    def _add(self, thing: Thing, layer: Layer) -> None:
        if not (thing.tile or shape_of(thing.node)):
            return
        if (kind := thing.class_name.strip().lower()) not in CLASSES:
            said = thing.blocks() if self.heeds_properties else None
            if layer.is_off and thing.tile and self.heeds_properties:
                said = thing.own.collides() or False
            if not (layer.decides_for(thing.node, thing.properties) if said is None else said):
                return
            kind = "obstacle"
        layer.check_fixed()
        pose = pose_of(thing.node).then(Motion(*layer.offset))
        with thing.node.blamed():
            for shape in self._shapes(thing, kind):
                points = tuple(map(self.projection.of, shape.moved(pose).points))
                self._add_part(kind, thing, Shape(points, shape.is_line))
                check_limit("parts", len(self.store.parts), MAX_PARTS)

    def _shapes(self, thing: Thing, kind: str) -> list[Shape]:
        """Return an object's shapes, from its position and before it is turned."""
        node, tile = thing.node, thing.tile
        if not tile:
            if kind == "door":  # it runs along its middle, however round its ends are
                node = Node(node.source, node.line, node.values | {"capsule": False})
            return [shape] if (shape := shape_of(node)) else []
        size = node.number("width", 0) or tile.size[0], node.number("height", 0) or tile.size[1]
        boxes = tile.solid(node.whole("gid"), size, kind == "obstacle" and self.heeds_properties)
        corner = Motion(-tile.anchor[0] * size[0], (1 - tile.anchor[1]) * size[1])
        return [rectangle(box).moved(corner) for box in boxes]

    def _add_part(self, kind: str, thing: Thing, shape: Shape) -> None:
        store, points, properties = self.store, shape.points, thing.properties
        name = self._free_name(kind, thing.node)

        def setting(key: str) -> float:
            return properties.number(key, KINDS[kind][key].default)

        if kind == "door":
            ways = self._doorways(name, shape)
            door = add_door(store, name, *ways[0], properties.names("keys"), setting("open_time"))
            if len(ways) == 2:
                self._square_doors[door] = ways[0], ways[1]
            if not properties.truth("open", True):
                door.close()
        elif kind == "link":
            if not shape.is_line:
                raise NavError(f"link {name!r} must be a line from its start to its end")
            two_way, keys = properties.truth("two_way", True), properties.names("keys")
            link = add_link(store, name, points[0], points[-1], setting("duration"), two_way, keys)
            if not properties.truth("enabled", True):
                link.disable()
        elif kind == "area":
            add_area(store, name, points, setting("cost"), 0)
        elif shape.is_line:
            for a, b in itertools.pairwise(each for each, _ in itertools.groupby(points)):
                add_fence(store, self._free_name(kind, thing.node), a, b)
        else:
            add_obstacle(store, name, points, 0, store.headroom)

    def _free_name(self, kind: str, thing: Node) -> str:
        """Return an object's name, with its id if it has no name or shares it."""
        numbered = f"{thing.text('name') or kind} {thing.whole('id', 0) or ''}".strip()
        later = (f"{numbered}.{count}" for count in itertools.count(len(self.store.parts)))
        return next(
            name
            for name in itertools.chain([thing.text("name"), numbered], later)
            if name and name not in self.store.parts
        )

    def _doorways(self, name: str, shape: Shape) -> list[Ends]:
        """Return the line that a door runs along: its own, or a rectangle's longer middle, or both of a square's."""
        points = shape.points
        if shape.is_line:
            strays = (distance_to_line((*points[0], *points[-1]), *each) for each in points)
            if max(strays) > STRAIGHT_CELLS * self.store.cell_size:
                raise NavError(f"door {name!r} must be straight; make a door of each stretch")
            return [(points[0], points[-1])]
        if len(points) != 4:
            raise NavError(f"door {name!r} must be a rectangle or a line")
        middles = [((ax + bx) / 2, (ay + by) / 2) for ax, ay, bx, by in sides(points)]
        long, short = sorted([(middles[3], middles[1]), (middles[0], middles[2])], key=lambda line: -dist(*line))
        return [long, short] if dist(*long) < SQUARE_ENOUGH * dist(*short) else [long]

    def _walled_ends(self, door: Door, way: Ends) -> int:
        """Count the ends of a line that meet a blocked tile, an obstacle or the next leaf of a door."""
        count, reach = 0, NEAR_WALL * dist(*way)
        for (x, y), (u, v) in (way, way[::-1]):
            beyond = u + (u - x) * NEAR_WALL, v + (v - y) * NEAR_WALL
            near = self.store.near(Bounds(u, v, u, v).widened(2 * dist(*way)))
            leaves = (
                ways
                for part in near
                if isinstance(part, Door) and part is not door
                for ways in self._square_doors.get(part, ())
            )
            count += (
                not any(levels_at(part, *beyond) for part in near if isinstance(part, TileFloor))
                or any(_is_within(part.outline, (u, v), reach) for part in near if isinstance(part, Obstacle))
                or any(dist(end, (u, v)) < reach for ends in leaves for end in ends)
            )
        return count


def _is_within(outline: Outline, point: Xy, reach: float) -> bool:
    return contains(outline, *point) or any(distance_to_line(side, *point) < reach for side in sides(outline))
