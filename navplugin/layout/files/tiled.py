"""Reads Tiled's maps, as XML or JSON.

No library is used. PyTMX reads no infinite maps; and pytiled-parser opens files itself, so that it cannot read from a
multifile, fails on a missing tileset, and unpacks layers without a limit. Neither gives the line of a fault.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from navplugin.errors import hint, shown
from navplugin.layout.files.limits import MAX_LAYER_TILES, MAX_PARTS, MAX_TILES, check_limit
from navplugin.layout.files.source import Source
from navplugin.layout.files.tile_floors import MapOptions, Walkable, tile_layout
from navplugin.layout.files.tiled_data import tile_ids
from navplugin.layout.files.tiled_nodes import LAYER_TYPES, Node, parse_tiled
from navplugin.layout.files.tiled_objects import Furnisher, Projection
from navplugin.layout.files.tiled_sets import Tilesets, collides
from navplugin.layout.layout import Layout
from navplugin.layout.outlines import Bounds, Xy

BLOCKING_WORD = re.compile(r"walls?|collisions?|collides?|colliders?|blocking|blocked|obstacles?|solids?")
DENYING_WORD = re.compile(r"no|non|not|(non|un)(blocking|blocked|solid|colliding)|decor\w*|shadows?")
MAX_NAMES_SHOWN = 12


class Layer(NamedTuple):
    """A layer, with what it takes from its groups."""

    node: Node
    path: str  # its name after those of its groups, with slashes between
    offset: Xy  # in pixels
    blocks: bool


class Piece(NamedTuple):
    """A whole layer of tiles, or one chunk of an infinite map. Its place and size are in tiles."""

    layer: Layer
    node: Node
    left: int
    top: int
    width: int
    height: int


def read_tiled(source: Source, options: MapOptions) -> Layout:
    """Return the layout of a map."""
    root = parse_tiled(source)
    _check_kind(root)
    pixels = root.whole("tilewidth", least=1), root.whole("tileheight", least=1)
    layers = list(_layers(Layer(root, "", (0, 0), False), options.blocking))
    _check_names(root, layers, options.blocking or [])
    with root.blamed():
        check_limit("objects", sum(len(layer.node.children("objects")) for layer in layers), MAX_PARTS)
    tilesets, heeds_properties = Tilesets(root), options.blocking is None
    pieces = [
        piece for layer in layers if layer.node.text("type") == "tilelayer" for piece in _pieces(root, layer, pixels)
    ]
    walkable, left, top = _floor(root, pieces, tilesets.verdicts if heeds_properties else {})

    width = options.tile_size or 1.0
    depth, per_pixel = width * pixels[1] / pixels[0], width / pixels[0]
    projection = Projection((per_pixel, per_pixel), 0.0)
    if options.flip_y:  # an infinite map has no last row, so it is mirrored about its origin
        rows = 0 if root.truth("infinite") else len(walkable)
        walkable, top = walkable[::-1], rows - top - len(walkable)
        projection = Projection((per_pixel, -per_pixel), rows * depth)
    with root.blamed():
        layout = tile_layout(walkable, (width, depth), (left * width, top * depth, 0.0), options.cell_size)
    furnisher = Furnisher(layout, tilesets, projection)
    for layer in layers:
        for thing in layer.node.children("objects"):
            furnisher.add(thing, layer.offset, layer.blocks, heeds_properties)

    says_nothing = not (tilesets.verdicts or any(layer.blocks for layer in layers) or len(list(layout)) > 1)
    if heeds_properties and says_nothing:
        lost = f" ({shown(tilesets.missing[0])} is missing, and might)" if tilesets.missing else ""
        raise root.error(
            f"nothing in the map says what blocks{lost}; give tiles or layers the property `collides`, or name some"
            f" of its layers as `blocking`: {_listing(layers)}"
        )
    return layout


def _check_kind(root: Node) -> None:
    if (kind := root.text("type")) in ("tileset", "template"):
        raise root.error(f"this is a Tiled {kind}; load a map that uses it")
    if kind not in ("map", "") or not root.values.keys() & {"orientation", "tilewidth"}:
        raise root.error("this is not a Tiled map")
    if (orientation := root.text("orientation").lower()) not in ("orthogonal", ""):
        raise root.error(f"the map's orientation is {shown(orientation)}, and only orthogonal maps can be loaded")


def _layers(group: Layer, blocking: list[str] | None) -> Iterator[Layer]:
    """Yield the layers and groups within a group."""
    for node in group.node.children("layers"):
        name = node.text("name")
        if node.text("type") not in LAYER_TYPES.values():
            raise node.error(f"layer {shown(name)} is of the unknown type {shown(node.text('type'))}")
        path = f"{group.path}/{name}" if group.path else name
        if blocking is not None:
            blocks = group.blocks or name in blocking or path in blocking
        else:
            blocks = next(each for each in (collides(node), _name_blocks(name), group.blocks) if each is not None)
        offset = group.offset[0] + node.number("offsetx", 0), group.offset[1] + node.number("offsety", 0)
        yield (layer := Layer(node, path, offset, blocks))
        yield from _layers(layer, blocking)


def _name_blocks(name: str) -> bool | None:
    """Return what a layer's name says about blocking, if anything."""
    words = [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]
    if any(map(DENYING_WORD.fullmatch, words)):
        return False
    return any(map(BLOCKING_WORD.fullmatch, words)) or None


def _check_names(root: Node, layers: list[Layer], blocking: list[str]) -> None:
    names = {name for layer in layers for name in (layer.path, layer.node.text("name"))}
    for name in blocking:
        if name not in names:
            raise root.error(f"no layer is named {shown(name)}{hint(name, names) or f'; it has {_listing(layers)}'}")


def _listing(layers: list[Layer]) -> str:
    names = [shown(layer.path) for layer in layers[:MAX_NAMES_SHOWN]]
    return ", ".join(names + ["..."] * (len(layers) > MAX_NAMES_SHOWN)) or "none"


def _pieces(root: Node, layer: Layer, pixels: tuple[int, int]) -> Iterator[Piece]:
    """Yield a layer's pieces. Its offset counts to the nearest whole tile."""
    across, down = (round(offset / size) for offset, size in zip(layer.offset, pixels, strict=True))
    is_chunked = root.truth("infinite") or "chunks" in layer.node.values
    for node in layer.node.children("chunks") if is_chunked else [layer.node]:
        width, height = (
            node.whole(key, None if is_chunked else root.whole(key), least=1) for key in ("width", "height")
        )
        yield Piece(layer, node, node.whole("x", 0) + across, node.whole("y", 0) + down, width, height)


def _floor(root: Node, pieces: list[Piece], verdicts: dict[int, bool]) -> tuple[Walkable, int, int]:
    """Return which tiles are open, and the column and row of the first."""
    is_infinite = root.truth("infinite")
    if is_infinite and not pieces:
        raise root.error("this infinite map has no tiles")
    boxes = [Bounds(each.left, each.top, each.left + each.width, each.top + each.height) for each in pieces]
    whole = Bounds.of_all(boxes) if is_infinite else (0, 0, root.whole("width", least=1), root.whole("height", least=1))
    left, top, right, bottom = map(int, whole)
    with root.blamed():
        check_limit("tiles", (right - left) * (bottom - top), MAX_TILES)
        check_limit("tiles in all its layers", sum(each.width * each.height for each in pieces), MAX_LAYER_TILES)
    blocked, painted = np.zeros((2, bottom - top, right - left), np.bool_)
    solid, clear = (np.array([tile for tile in verdicts if verdicts[tile] is each], np.int64) for each in (True, False))
    for piece in pieces:
        ids = tile_ids(piece.layer.node, piece.node, piece.width * piece.height).reshape(piece.height, piece.width)
        x, y = piece.left - left, piece.top - top
        ids = ids[max(0, -y) : max(0, bottom - piece.top), max(0, -x) : max(0, right - piece.left)]
        window = slice(max(0, y), max(0, y) + ids.shape[0]), slice(max(0, x), max(0, x) + ids.shape[1])
        painted[window] |= ids != 0
        if piece.layer.blocks:
            blocked[window] |= (ids != 0) & ~np.isin(ids, clear)
        elif collides(piece.layer.node) is not False:
            blocked[window] |= np.isin(ids, solid)
    if is_infinite and painted.any():  # chunks are padded, and the padding is not part of the level
        rows, columns = np.flatnonzero(painted.any(axis=1)), np.flatnonzero(painted.any(axis=0))
        return (
            ~blocked[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1],
            left + int(columns[0]),
            top + int(rows[0]),
        )
    return ~blocked, left, top
