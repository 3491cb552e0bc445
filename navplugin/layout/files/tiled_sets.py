"""What a Tiled map's tilesets and templates say, whether they are in the map, beside it, or lost."""

import bisect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from navplugin.layout.files.limits import MAX_SIDE_FILES, check_limit
from navplugin.layout.files.source import PlacedError, Source
from navplugin.layout.files.storage import path_of
from navplugin.layout.files.tiled_data import ID_BITS
from navplugin.layout.files.tiled_nodes import Node, parse_tiled

COLLIDES = ("collides", "collide", "collision", "solid", "blocked")  # names for one property


def collides(node: Node) -> bool | None:
    """Return what the properties of a tile, a layer or an object say about blocking, if anything."""
    properties = node.properties()
    said = (properties.truth(name) for name in COLLIDES if name == COLLIDES[0] or _is_truth(properties, name))
    return next((each for each in said if each is not None), None)


def _is_truth(properties: Node, name: str) -> bool:
    """Say whether a property is true or false. Games also use the rarer names for other things."""
    return str(properties.values.get(name)).lower() in ("true", "false")


def class_name(node: Node) -> str:
    """Return the class of an object or a tile. Tiled 1.9 alone calls it "class" in files."""
    return node.text("type") or node.text("class")


class Tilesets:
    """A map's tilesets and templates.

    Attributes:
        verdicts: Whether a tile blocks, by its id in the map, for those that say.
        missing: The files that the map refers to and that are not there.
    """

    def __init__(self, root: Node) -> None:
        self.verdicts: dict[int, bool] = {}
        self.missing: list[str] = []
        self._files: dict[Path, Node | None] = {}
        self._tiles: dict[int, Node] = {}  # by their ids in the map
        self._first_ids: dict[Node | None, int] = {}  # by tileset
        self._alignments: list[tuple[int, str]] = [(0, "")]  # each after the first id that it holds for
        with root.blamed():
            check_limit("tilesets", len(root.children("tilesets")), MAX_SIDE_FILES)
        for entry in root.children("tilesets"):
            first = entry.whole("firstgid", 1, least=1)
            tileset = self._beside(entry, "source") if entry.text("source") else entry
            self._first_ids[tileset] = first
            self._alignments.append((first, tileset.text("objectalignment") if tileset else ""))
            for number, tile in _tiles(tileset) if tileset else ():
                self._tiles[first + number] = tile
                if (verdict := collides(tile)) is not None or _has_shapes(tile):
                    self.verdicts[first + number] = verdict is not False
        self._alignments.sort()

    def alignment(self, tile: int) -> str:
        """Return which point of a tile object its position is."""
        index = bisect.bisect(self._alignments, tile & ID_BITS, key=lambda each: each[0]) - 1
        return self._alignments[index][1].replace("unspecified", "") or "bottomleft"

    def completed(self, thing: Node) -> Node | None:
        """Return an object with what it takes from its template and its tile; or None if the template is missing."""
        if thing.text("template"):
            template = self._beside(thing, "template")
            if template is None:
                return None
            model = template.child("object") or next(iter(template.children("objects")), None)
            if model is None:
                raise template.error("this template has no object")
            tile_id = {"gid": self._id_in_map(template, model)} if "gid" in model.values else {}
            thing = _with_defaults(thing, model, model.values | tile_id)
        if tile := self._tiles.get(thing.whole("gid", 0, least=0) & ID_BITS):
            thing = _with_defaults(thing, tile, {})
            thing.values["type"] = class_name(thing) or class_name(tile)
        return thing

    def _id_in_map(self, template: Node, model: Node) -> int:
        """Return the id of a template's tile, which counts in the template's own tileset; 0 if the map lacks that."""
        entry = template.child("tileset") or next(iter(template.children("tilesets")), None)
        tileset = self._beside(entry, "source") if entry and entry.text("source") else None
        if not (entry and tileset and tileset in self._first_ids):
            return 0
        return (model.whole("gid", least=0) & ID_BITS) - entry.whole("firstgid", 1, least=1) + self._first_ids[tileset]

    def _beside(self, node: Node, key: str) -> Node | None:
        """Return the root of a file that a node refers to, unless it is missing."""
        with node.blamed():
            # Normalised here, since a multifile has no folders to go up from.
            path = Path(os.path.normpath(node.source.path.parent / path_of(node.text(key).replace("\\", "/"))))
            if path not in self._files:
                check_limit("tilesets and templates", len(self._files) + 1, MAX_SIDE_FILES)
                try:
                    self._files[path] = parse_tiled(Source.read(path))
                except PlacedError as error:
                    if not isinstance(error.__cause__, FileNotFoundError | NotADirectoryError):
                        raise node.error(f"the {key} that it refers to is faulty: {error}") from None
                    self._files[path] = None
                    self.missing.append(node.text(key))
        return self._files[path]


def _with_defaults(thing: Node, model: Node, values: dict[str, Any]) -> Node:
    """Return an object with some values, and another node's properties, wherever it has none of its own."""
    properties = Node(thing.source, thing.line, model.properties().values | thing.properties().values)
    return Node(thing.source, thing.line, values | thing.values | {"properties": properties})


def _tiles(tileset: Node) -> Iterator[tuple[int, Node]]:
    """Yield the tiles that a tileset says anything about, after their numbers."""
    if not isinstance(tileset.values.get("tiles"), Node):
        yield from ((tile.whole("id", least=0), tile) for tile in tileset.children("tiles"))
    for key in ("tiles", "tileproperties"):  # before Tiled 1.2, JSON had objects with the numbers as keys
        if isinstance(table := tileset.values.get(key), Node):
            for name in table.values:
                number, tile = Node(table.source, table.line, {"id": name}).whole("id", least=0), table.child(name)
                if tile:
                    yield number, tile if key == "tiles" else Node(tile.source, tile.line, {"properties": tile})


def _has_shapes(tile: Node) -> bool:
    """Say whether anything has been drawn on a tile in Tiled's collision editor."""
    return any(group and group.children("objects") for group in [tile.child("objectgroup"), *tile.children("layers")])
