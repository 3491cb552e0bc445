"""The tilesets and templates of a Tiled map, whether they are in it or beside it."""

import bisect
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from navplugin.errors import shown
from navplugin.layout.files.limits import MAX_SIDE_FILES, check_limit
from navplugin.layout.files.tiled_data import ID_BITS
from navplugin.layout.files.tiled_nodes import MissingFileError, Node, path_beside, read_referred
from navplugin.layout.files.tiled_properties import Properties, class_name
from navplugin.layout.files.tiled_tiles import Tile
from navplugin.layout.outlines import Xy


class Tileset:
    """A tileset's tiles, by their numbers."""

    def __init__(self, root: Node, grid: Xy, blank: Properties) -> None:
        self._root, self._grid, self._blank = root, grid, blank
        self._nodes = _tile_nodes(root)
        self._tiles: dict[int | None, Tile] = {}  # None stands for all those of which it says nothing

    def tile(self, number: int) -> Tile:
        """Return a tile."""
        key = number if number in self._nodes or number in self._terrains else None
        if key not in self._tiles:
            node = self._nodes.get(number) or Node(self._root.source, self._root.line, {})
            inherited = self._blank.with_class(class_name(node), "tile")
            # Where terrains meet in one tile, it blocks if any of them does.
            inherited = sum(sorted(self._terrains.get(number, ()), key=lambda each: not each.collides()), inherited)
            inherited = inherited.with_own(self._root).with_class(self._root.text("class"), "tileset")
            self._tiles[key] = Tile(node, self._root, self._grid, self._blank.with_own(node), inherited)
        return self._tiles[key]

    def says_what_blocks(self) -> bool:
        """Say whether any of its tiles has a verdict."""
        return any(self.tile(number).verdict is not None for number in (*self._nodes, *self._terrains, -1))

    @cached_property
    def _terrains(self) -> dict[int, list[Properties]]:
        """The properties of the terrains that each tile is marked with, where those say whether they block."""
        found: dict[int, list[Properties]] = {}
        for wang_set in self._root.children("wangsets"):
            common = self._blank.with_own(wang_set).with_class(wang_set.text("class"), "wangset")
            colours = [
                self._blank.with_own(each).with_class(each.text("class"), "wangcolor") + common
                for each in wang_set.children("colors")
            ]
            for tile in wang_set.children("wangtiles"):
                found.setdefault(tile.whole("tileid"), []).extend(_marked(tile, "wangid", colours, 1))
        terrains = [self._blank.with_own(each) for each in self._root.children("terrains")]  # before Tiled 1.5
        for number, tile in self._nodes.items():
            found.setdefault(number, []).extend(_marked(tile, "terrain", terrains, 0))
        return {number: marks for number, marks in found.items() if marks}


class Tilesets:
    """Finds a map's tiles and templates. A file that is missing is an error once something in it is asked for."""

    def __init__(self, root: Node, grid: Xy, blank: Properties) -> None:
        self._root, self._grid, self._blank = root, grid, blank
        self._files: dict[Path, Node | MissingFileError] = {}
        self._sets: dict[Node, Tileset] = {}
        self._none = Node(root.source, root.line, {})  # stands for the tileset of a tile that has none
        with root.blamed():
            check_limit("tilesets", len(root.children("tilesets")), MAX_SIDE_FILES)
        self._entries = sorted(root.children("tilesets"), key=_first_id)
        self._first_ids = list(map(_first_id, self._entries))

    def tile(self, gid: int) -> Tile:
        """Return a tile of the map. It is in the tileset with the greatest first id that is not above its own."""
        index = bisect.bisect(self._first_ids, gid & ID_BITS) - 1
        return self._tile_in(self._entries[index] if index >= 0 else self._none, gid)

    def tile_or_plain(self, gid: int) -> Tile:
        """Return a tile, or one that just fills its square if its tileset is missing."""
        try:
            return self.tile(gid)
        except MissingFileError:
            return self._tile_in(self._none, gid)

    def template(self, thing: Node) -> tuple[Node, Tile | None]:
        """Return the object that another is an instance of, and its tile, which counts in the template's tileset."""
        template = self._beside(thing, "template", "template")
        model = template.child("object") or next(iter(template.children("objects")), None)
        if model is None:
            raise thing.error(f"the template {shown(thing.text('template'))} has no object")
        if "gid" in thing.values or not (gid := model.whole("gid", 0, least=0)):
            return model, None
        entry = template.child("tileset") or next(iter(template.children("tilesets")), self._none)
        return model, self._tile_in(entry, gid)

    def say_what_blocks(self) -> bool:
        """Say whether any tile has a verdict, be it in the map or not."""
        return any(self._tileset(entry).says_what_blocks() for entry in self._entries)

    def _tile_in(self, entry: Node, gid: int) -> Tile:
        return self._tileset(entry).tile((gid & ID_BITS) - _first_id(entry))

    def _tileset(self, entry: Node) -> Tileset:
        if entry not in self._sets:
            root = self._beside(entry, "source", "tileset") if entry.text("source") else entry
            self._sets[entry] = self._sets[root] = self._sets.get(root) or Tileset(root, self._grid, self._blank)
        return self._sets[entry]

    def _beside(self, node: Node, key: str, kind: str) -> Node:
        """Return the root of a file that a node refers to."""
        if (path := path_beside(node, key)) not in self._files:
            with node.blamed():
                check_limit("tilesets and templates", len(self._files) + 1, MAX_SIDE_FILES)
            try:
                self._files[path] = read_referred(node, kind, path)
            except MissingFileError as error:
                self._files[path] = error
        if isinstance(root := self._files[path], MissingFileError):
            raise root.with_traceback(None)
        is_old = not root.text("type") and bool(root.values.keys() & {"tiles", "tileproperties", "tilewidth", "object"})
        if root.text("type") != kind and not is_old:
            raise node.error(f"{shown(node.text(key))} is not a Tiled {kind}")
        return root


def _first_id(entry: Node) -> int:
    return entry.whole("firstgid", 1, least=1)


def _tile_nodes(tileset: Node) -> dict[int, Node]:
    """Return the tiles that a tileset says anything about, by their numbers."""
    tiles = {}
    if not isinstance(tileset.values.get("tiles"), Node):
        tiles = {tile.whole("id", least=0): tile for tile in tileset.children("tiles")}
    for key in ("tiles", "tileproperties"):  # before Tiled 1.2, JSON had objects with the numbers as keys
        if isinstance(table := tileset.values.get(key), Node):
            for name in table.values:
                number, tile = Node(table.source, table.line, {"id": name}).whole("id", least=0), table.child(name)
                if tile:
                    known = tiles.setdefault(number, Node(tile.source, tile.line, {}))
                    known.values.update(tile.values if key == "tiles" else {"properties": tile})
    return tiles


def _marked(tile: Node, key: str, terrains: list[Properties], first: int) -> Iterator[Properties]:
    """Yield those of some terrains, numbered from `first`, that a tile lists and that say whether they block."""
    listed = tile.values.get(key)
    marks = listed if isinstance(listed, list) else str(listed).split(",")
    for mark in sorted({str(each).strip() for each in marks}):
        index = int(mark) - first if mark.isdecimal() and len(mark) < 4 else -1
        if 0 <= index < len(terrains) and terrains[index].collides() is not None:
            yield terrains[index]
